"""What every command shares: the book's folder, ``--json`` and the exit status."""

import functools
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from recon.model.errors import ReconError


@dataclass(frozen=True)
class Outcome:
    """A command's answer, once for programs and once for people."""

    data: dict[str, Any]
    text: str
    needs_attention: bool = False


book_option = click.option(
    "--book",
    "folder",
    type=click.Path(path_type=Path),
    default=".",
    envvar="RECON_BOOK",
    metavar="DIR",
    help="The book's folder. Default: $RECON_BOOK, or the current one.",
)


def answers(command: Callable[..., Outcome]) -> Callable[..., None]:
    """Give a command ``--json``, and turn its outcome or error into output and an exit status."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
    @functools.wraps(command)
    def wrapper(as_json: bool, **arguments: Any) -> None:
        try:
            outcome = command(**arguments)
        except Exception as error:
            if not isinstance(error, _foreseen()):
                raise
            click.echo(f"Error: {error}", err=True)
            if as_json:
                click.echo(json.dumps({"error": str(error)}))
            sys.exit(error.exit_status if isinstance(error, ReconError) else 2)
        click.echo(json.dumps(outcome.data, default=_plain) if as_json else outcome.text)
        sys.exit(3 if outcome.needs_attention else 0)

    return wrapper


def _foreseen() -> tuple[type[Exception], ...]:
    """Our own errors, and the machine's. DuckDB, slow to import, raises none unless loaded."""
    duckdb = sys.modules.get("duckdb")
    shortages = (duckdb.IOException, duckdb.OutOfMemoryException) if duckdb else ()
    return ReconError, OSError, *shortages


def _plain(value: Any) -> str:
    return str(value.isoformat() if hasattr(value, "isoformat") else value)
