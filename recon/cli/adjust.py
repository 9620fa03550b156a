"""Commands that act on a run's findings: adjustments, and the fee audit."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import recon
from recon.cli.common import Outcome, answers, book_option
from recon.model.errors import InputError

if TYPE_CHECKING:
    from recon.api.page import Block

_MOST_SHOWN = 50
_HOW_TO_BOOK = {
    None: "Keep each memo when you book it.",
    "quickbooks": "Import it as journal entries, with account numbers switched off. A line on "
    "receivables needs its customer under Name. Then export the ledger again.",
    "xero": "Import it as manual journals and post the drafts. Then export the ledger again.",
}


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--post", is_flag=True, help="Book them in this book's ledger.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write them as a journal for another ledger: .csv, .xlsx or .parquet.",
)
@click.option(
    "--for",
    "package",
    type=click.Choice(["quickbooks", "xero"], case_sensitive=False),
    help="Write --out as this package's journal import.",
)
@click.option("--as-of", metavar="WHEN", help="Default: that of the last run, if it is current.")
@click.option("--why", default="", metavar="TEXT", help="A reason to record with --post.")
@book_option
@answers
def adjust(
    ids: tuple[str, ...],
    post: bool,
    out: Path | None,
    package: str | None,
    as_of: str | None,
    why: str,
    folder: Path,
) -> Outcome:
    """List, post or export correcting entries.

    They clear rounding, rate, fee and duplicate items.

    IDS are ids of adjustments or of breaks. With none, all are meant.
    """
    from recon.api.page import as_text, counted

    if post and out:
        raise InputError("--post and --out would book each entry twice. Choose one.")
    if package and not out:
        raise InputError(f"--for {package} writes a file. Name it with --out FILE.")
    desk, chosen = recon.open(folder).review(as_of=as_of), ids or None
    entries = desk.list_adjustments(chosen)
    data: dict[str, Any] = {"adjustments": entries}
    if out:
        keys = desk.export_adjustments(out, chosen, package=package)
        text = f"Wrote {counted(len(keys), 'adjustment')} to {out}. {_HOW_TO_BOOK[package]}"
        return Outcome(data | {"file": str(out), "written": len(keys)}, text)
    if not post:
        return Outcome(data, as_text(_listing(entries)))
    decision = desk.post_adjustment(chosen, why)
    posted = len(decision.transactions) if decision else 0
    data = {"adjustments": desk.list_adjustments(chosen), "posted": posted}
    text = f"Posted {counted(posted, 'adjustment')}."
    if waiting := sum(entry["status"] == "pending" for entry in data["adjustments"]):
        text += f" Awaiting a second person's approval, in `recon decide list`: {waiting:,}."
    data |= {"pending": waiting, "decision": decision and decision.number}
    return Outcome(data, text, bool(waiting))


def _listing(entries: list[dict[str, Any]]) -> "list[Block]":
    from recon.api.page import Table, counted
    from recon.model.buckets import label_of
    from recon.model.money import format_money

    if not entries:
        return ["There is nothing to adjust."]
    rows = [
        (
            *(heads if number == 0 else [None] * len(heads)),
            leg["account"],
            format_money(leg["amount"], leg["currency"]),
        )
        for entry in entries[:_MOST_SHOWN]
        for heads in [
            [entry["adjustment_id"], label_of(entry["bucket"]), entry["status"], entry["date"]]
        ]
        for number, leg in enumerate(entry["legs"])
    ]
    title = counted(len(entries), "adjustment") + (
        f", first {_MOST_SHOWN}:" if len(entries) > _MOST_SHOWN else ":"
    )
    headers = ("id", "for", "status", "date", "account", "debit")
    return [
        Table(title, headers, rows, [5]),
        "Nothing was posted. Next: `recon adjust --post`, or `recon adjust --out FILE`.",
    ]


@click.command()
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write the lines too: .csv, .xlsx or .parquet.",
)
@book_option
@answers
def fees(out: Path | None, folder: Path) -> Outcome:
    """Show the fee rates, and total the fees above the agreed schedule."""
    from recon.api.fee_audit import NO_SCHEDULE

    audit = recon.open(folder).review().fee_audit()
    if out and not audit.gateways:
        raise InputError(f"--out writes the lines that cost more than agreed. {NO_SCHEDULE}")
    written = f"\n\nWrote {audit.export(out):,} lines to {out}." if out else ""
    return Outcome(audit.summary(), f"{audit}{written}")
