"""What every command shares: the book's folder, ``--json`` and the exit status."""

import functools
import io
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
    callback=lambda _context, _option, folder: folder.expanduser(),
    metavar="DIR",
    help="The book's folder. Default: $RECON_BOOK, or the current one.",
)
as_of_option = click.option(
    "--as-of", metavar="WHEN", help="A time, or a date for its end. Default: now."
)
who_option = click.option("--who", metavar="NAME", help="Default: $RECON_USER, or your login.")


def answers(command: Callable[..., Outcome]) -> Callable[..., None]:
    """Give a command ``--json``, and turn its outcome or error into output and an exit status."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
    @functools.wraps(command)
    def wrapper(as_json: bool, **arguments: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a reference's letters
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            outcome = command(**arguments)
        except Exception as raised:
            if not (error := _foreseen(raised)):
                raise
            click.echo(f"Error: {error}", err=True)
            if as_json:
                click.echo(json.dumps({"error": str(error)} | getattr(error, "details", {})))
            sys.exit(error.exit_status)
        click.echo(json.dumps(outcome.data, default=_plain) if as_json else outcome.text)
        sys.exit(3 if outcome.needs_attention else 0)

    return wrapper


def _foreseen(error: Exception) -> ReconError | None:
    """Our own errors and the machine's get a message. Anything else is a bug."""
    if isinstance(error, ReconError):
        return error
    import duckdb

    from recon.store.files import disk_full

    is_shortage = isinstance(error, OSError | duckdb.IOException | duckdb.OutOfMemoryException)
    return disk_full(error, "what this command writes") or (
        ReconError(str(error)) if is_shortage else None
    )


def _plain(value: Any) -> str:
    return str(value.isoformat() if hasattr(value, "isoformat") else value)
