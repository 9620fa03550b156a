"""Alerts speak of a run as a whole, where one break for each item would bury the cause."""

from collections.abc import Iterator

from recon.matching.inputs import steps
from recon.matching.stored import Alert
from recon.model.money import format_money
from recon.model.sql import Connection, records
from recon.store.tables import Tables


def row_alerts(tables: Tables, has_bank: bool) -> list[Alert]:
    """The alerts that no decision can change."""
    con = tables.con
    gaps = [*_unknown_accounts(con), *_statement_gaps(con)] if has_bank else []
    return [*_wrong_references(tables), *gaps, *_drifts(con), *_old_holds(con)]


def stale_feeds(con: Connection) -> Iterator[Alert]:
    for feed in steps.rows(con, "alerts/stale_feed"):
        name = {"gateway": f"The {feed['gateway']} gateway's feed", "ledger": "The ledger"}.get(
            feed["waits_on"], "The bank's feed"
        )
        reach = f"reaches only {feed['reach']}" if feed["reach"] else "is behind"
        items = f"{feed['items']:,} item{'s' * (feed['items'] != 1)}"
        yield Alert(
            "stale_feed",
            f"{name} {reach}, so {items} past due cannot be judged. Ingest a file that reaches "
            f"{feed['needed']}, or if nothing happened since, ingest it with --through "
            f"{feed['needed']}.",
        )


def _drifts(con: Connection) -> Iterator[Alert]:
    for drift in steps.rows(con, "alerts/fx_drift"):
        yield Alert(
            "fx_drift",
            f"Rounding residue at {drift['gateway']} leans one way: "
            f"{format_money(drift['total'], drift['currency'])} over {drift['items']:,} items is "
            "more than chance explains. Check whether the ledger truncates when it converts.",
        )


def _old_holds(con: Connection) -> Iterator[Alert]:
    for hold in steps.rows(con, "alerts/old_hold"):
        held = format_money(hold["held"], hold["currency"])
        yield Alert(
            "old_hold",
            f"The {hold['gateway']} gateway has held {held} "
            f"for more than {hold['hold_days']} days. Ask for its release, or raise hold_days if "
            "that is the agreed term.",
        )


def _wrong_references(tables: Tables) -> Iterator[Alert]:
    con = tables.con
    for feed in steps.rows(con, "alerts/mostly_unmatched"):
        steps.run(con, "alerts/unmatched_sample", gateway=feed["gateway"])
        tables.fetch("settlements", "sampled_rows", "sample")
        for column in steps.rows(con, "alerts/wrong_reference"):
            yield Alert(
                "wrong_reference",
                f"Few {feed['gateway']} lines match, but {column['hits']:,} of "
                f"{column['sampled']:,} unmatched ones would by {column['name']}. Set "
                f'reference_column = "{column["name"]}" under [gateways.{feed["gateway"]}].',
            )


def _statement_gaps(con: Connection) -> Iterator[Alert]:
    for gap in records(con.execute("FROM statement_gaps ORDER BY ALL")):
        closed, opened = (
            format_money(gap[key], gap["currency"]) for key in ("closed_at", "opening")
        )
        yield Alert(
            "statement_gap",
            f"The bank account {gap['account'] or 'in ' + gap['currency']} closed at {closed} on "
            f"{gap['first_day']} and opened at {opened} on {gap['last_day']}. Ingest the "
            "statement that lies between.",
        )


def _unknown_accounts(con: Connection) -> Iterator[Alert]:
    for gateway in steps.rows(con, "alerts/unknown_account"):
        held = ", ".join(account or "one with no name" for account in gateway["accounts"] or ())
        yield Alert(
            "statement_gap",
            f"No statement is for {gateway['statement_account']}, so no payout of "
            f"{gateway['name']} is held against the bank. The book has: {held or 'none yet'}. "
            "Ingest that account's statements, or correct statement_account.",
        )
