"""``recon init``."""

import shlex
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

import recon
from recon.cli.common import Outcome, answers, as_of_option
from recon.cli.runs import verdict

if TYPE_CHECKING:
    from recon.api.setting_up import SetUp


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("files", metavar="[FILE...]", nargs=-1)
@click.option(
    "--set",
    "given",
    metavar="KEY=VALUE",
    multiple=True,
    help="A setting, such as timezone=Europe/Berlin or ledger.currency=EUR.",
)
@as_of_option
@answers
def init(
    folder: Path, files: tuple[str, ...], given: tuple[str, ...], as_of: str | None
) -> Outcome:
    """Make a book in DIR, from its first exports.

    FILE is any export of the ledger, a gateway or the bank. The settings are worked out from
    them, and they are ingested and run. With none, the book is empty.
    """
    from recon.views.notebooks import copy_notebooks

    if bare := [setting for setting in given if "=" not in setting]:
        raise recon.InputError(f"--set {bare[0]} has no value. Write it like timezone=UTC.")
    made = _answered(folder, files, dict(setting.split("=", 1) for setting in given), as_of)
    book, place = made.book, shlex.quote(str(folder))
    copy_notebooks(book.folder)
    if not made.run:
        text = (
            f"The book is ready in {folder}. Give it your ledger's, gateway's and bank's exports:\n"
            f"  recon init {place} FILE...\n"
            f"Or name your accounts in {folder / 'recon.toml'}, and use `recon ingest`."
        )
        return Outcome({"book": str(book.folder)}, text)
    ran = verdict(made.run)
    data = {
        "book": str(book.folder),
        "settings": [dict(zip(("key", "value", "why"), f, strict=True)) for f in made.findings],
        "batches": [asdict(batch) for batch in book.ingests()],
    }
    where = f"The settings are in {folder / 'recon.toml'}. Run further commands in that folder."
    return Outcome(data | ran.data, f"{made}\n\n{where}\n\n{ran.text}", ran.needs_attention)


def _answered(
    folder: Path, files: tuple[str, ...], settings: dict[str, str], as_of: str | None
) -> "SetUp":
    from recon.api.setting_up import set_up

    while True:
        try:
            return set_up(folder, files, settings, as_of=as_of)
        except recon.UnsettledError as error:
            if not _has_a_person():
                raise
            for question in error.questions:
                click.echo(f"\n{question}", err=True)
                settings[question.key] = click.prompt(question.key, err=True).strip()


def _has_a_person() -> bool:
    wants_json = click.get_current_context().params["as_json"]
    return sys.stdin.isatty() and sys.stderr.isatty() and not wants_json
