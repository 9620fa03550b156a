"""Commands that judge a book and show the result."""

from pathlib import Path

import click

import recon
from recon.cli.common import Outcome, answers, as_of_option, book_option

_TABLES = (
    "breaks", "lines", "entries", "payouts", "bank", "matches", "in_transit", "bridge_items",
    "bank_bridge_items",
)  # fmt: skip


@click.command()
@as_of_option
@click.option("--from-scratch", is_flag=True, help="Ignore the stored run. The result is the same.")
@book_option
@answers
def run(as_of: str | None, from_scratch: bool, folder: Path) -> Outcome:
    """Reconcile, and print the breaks, alerts and bridge."""
    return verdict(recon.open(folder).reconcile(as_of, from_scratch=from_scratch))


def verdict(judged: "recon.Run") -> Outcome:
    from recon.api.page import as_text
    from recon.api.run import summary_blocks

    summary = judged.summary() | judged.changes()
    blocks = summary_blocks(summary)
    if summary["breaks"]:
        blocks.append("Next: `recon lab`, `recon export breaks FILE` or `recon explain ID`.")
    return Outcome(summary, as_text(blocks), bool(summary["breaks"] or summary["alerts"]))


@click.command()
@click.argument("any_id")
@book_option
@answers
def explain(any_id: str, folder: Path) -> Outcome:
    """Tell the story of one reference.

    ANY_ID is a reference, or the id of an entry, transaction, line, payout, bank line or break.
    The name of a row of the bridge, such as held, lists its items.
    """
    story = recon.open(folder).current_run().explain(any_id)
    return Outcome(story.to_dict(), str(story))


@click.command()
@click.argument(
    "what",
    type=click.Choice(_TABLES),
)
@click.argument("file", type=click.Path(path_type=Path))
@book_option
@answers
def export(what: str, file: Path, folder: Path) -> Outcome:
    """Write a table of the current run to a file.

    That is the last run, or a new one if the book has changed since. FILE ends in .parquet, .csv
    or .xlsx.
    """
    book = recon.open(folder)
    current = book.current_run()
    rows, has_changed = current.export(what, file), book.has_changed
    as_of = current.as_of.astimezone(current.settings.zone)
    text = f"Wrote {rows:,} rows of {what} to {file}, as of {as_of:%Y-%m-%d %H:%M}."
    if has_changed:
        text += " The book has changed since the last run, so it was judged again."
    data = {"file": str(file), "rows": rows, "as_of": as_of, "book_changed": has_changed}
    return Outcome(data, text)
