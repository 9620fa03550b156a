"""Commands that close a period and prove it."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

import recon
from recon.cli.common import Outcome, answers, as_of_option, book_option, who_option


def _confirm(consequence: str) -> None:
    """Say it before it happens, and where a person is there to answer, ask."""
    click.echo(consequence, err=True)
    if sys.stdin.isatty() and not click.confirm("This cannot be undone. Go on?", err=True):
        raise recon.InputError("Stopped, and nothing was changed.")


@click.command()
@click.argument("period")
@as_of_option
@click.option("--preview", is_flag=True, help="Say whether it can be closed, and change nothing.")
@click.option("--approve", is_flag=True, help="As the second person, where approvals are set.")
@who_option
@book_option
@answers
def close(
    period: str, as_of: str | None, preview: bool, approve: bool, who: str | None, folder: Path
) -> Outcome:
    """Close a period for good, or list what stands in the way.

    PERIOD is 2026-09, 2026-09-01..2026-09-28 or last-month. Closing again gives the same marker.
    """
    status = recon.open(folder).close_status(
        period, as_of, close=not preview, who=who, approve=approve, confirm=_confirm
    )
    return Outcome(status.to_dict(), str(status), bool(status.blockers))


@click.command()
@click.argument("period", required=False)
@click.option(
    "--against",
    metavar="FILE_OR_URL",
    multiple=True,
    help="Also compare a fresh export of your own ledger, or its postgresql:// URL.",
)
@book_option
@answers
def verify(period: str | None, against: tuple[str, ...], folder: Path) -> Outcome:
    """Recompute the closes, and name what has changed.

    With PERIOD, only that one.
    """
    found = recon.open(folder).verify(period, against=against or None)
    return Outcome(found.to_dict(), str(found), not found.ok)


@click.command()
@click.option("--why", required=True, metavar="REASON", help="Kept with the entries, and sealed.")
@who_option
@book_option
@answers
def carry(why: str, who: str | None, folder: Path) -> Outcome:
    """Carry late changes to closed periods into the open one.

    They become its prior-period adjustment. `recon verify` lists them beforehand.
    """
    from recon.api.closing_status import changes_table
    from recon.api.page import as_text
    from recon.closing.changes import Changes

    def confirm(late: Changes) -> None:
        if sys.stdin.isatty():
            _confirm(as_text([changes_table("To carry into the open period", late)]))

    changes = recon.open(folder).carry(why, who, confirm=confirm)
    table = changes_table("Carried into the open period", changes)
    text = as_text([table]) if changes else "No closed period has changed: nothing to carry."
    return Outcome(asdict(changes), text)


@click.command("audit-pack")
@click.argument("period")
@click.argument("out", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--sample", default=25, metavar="N", help="Payments to trace. Default: 25.")
@click.option("--seed", metavar="TEXT", help="What chooses them. Default: the seal.")
@book_option
@answers
def audit_pack(period: str, out: Path, sample: int, seed: str | None, folder: Path) -> Outcome:
    """Write a closed period's folder for an auditor.

    DIR gets its report, rows, schedules and marker, and a script that checks them. PERIOD may be a
    run of closed periods, such as 2026-Q3 or 2026-01..2026-12.
    """

    def render(into: Path) -> Path:
        from recon.views.notebooks_report import write_report

        return write_report("close_report", folder, {"period": into.name}, into).path

    marker = recon.open(folder).audit_pack(period, out, render, sample=sample, seed=seed)
    return Outcome(
        marker.to_dict() | {"folder": str(out)},
        f"Wrote the audit pack of {period} to {out}.\n"
        f"Check it with: python3 {out / 'check.py'} {marker.seal}",
    )


@click.command("trial-balance")
@as_of_option
@book_option
@answers
def trial_balance(as_of: str | None, folder: Path) -> Outcome:
    """Print every account's balance, as a debit or a credit."""
    from recon.api.page import Block, Table, as_text
    from recon.model.money import format_money

    rows = recon.open(folder).trial_balance(as_of)
    blocks: list[Block] = []
    for (currency,), accounts in rows.group_by("currency", maintain_order=True):
        lines = accounts.select("account", "kind", "debit", "credit").rows()
        lines.append(("total", "", sum(accounts["debit"]), sum(accounts["credit"])))
        cells = [
            (account, kind, *(format_money(n, currency) if n else "" for n in sides))
            for account, kind, *sides in lines
        ]
        blocks.append(Table(currency, ("account", "kind", "debit", "credit"), cells, [2, 3]))
    return Outcome({"accounts": rows.to_dicts()}, as_text(blocks or ["No entries by then."]))
