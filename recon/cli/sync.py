"""``recon sync``."""

from pathlib import Path

import click

import recon
from recon.cli.common import Outcome, answers, as_of_option, book_option


@click.command()
@as_of_option
@book_option
@answers
def sync(as_of: str | None, folder: Path) -> Outcome:
    """Fetch what is new, ingest it, run, report and notify.

    recon.toml names each feed's source, and whom to notify.
    """
    synced = recon.open(folder).sync(as_of)
    return Outcome(synced.summary(), str(synced), synced.needs_attention)
