"""Alerts speak of a run as a whole, where one break for each item would bury the cause."""

from collections.abc import Iterator
from datetime import datetime

from recon.matching.reference_advice import wrong_references
from recon.matching.stored import Alert
from recon.matching.work import Work
from recon.model.money import format_money
from recon.model.sql import bind_rows, records
from recon.store import rereading, unclassed
from recon.store.finding import Finder
from recon.store.snapshot import Snapshot
from recon.store.tables import Tables


def row_alerts(work: Work, tables: Tables) -> list[Alert]:
    """The alerts that no decision can change."""
    gaps = [*_unknown_accounts(work), *_statement_gaps(work)] if "a bank" in work.present else []
    settings = [
        *wrong_references(work, tables),
        *_ledger_gaps(work),
        *_wrong_bank_accounts(work, tables),
    ]
    settings += _unused_gateways(work, tables)
    return [*settings, *gaps, *_drifts(work), *_old_holds(work)]


def reading_alerts(snapshot: Snapshot, tables: Tables, as_of: datetime) -> Iterator[Alert]:
    """Rows up to ``as_of`` that may not mean what the book takes them to."""
    for message in rereading.refusals(snapshot, as_of):
        yield Alert("unreadable_file", message)
    for message in unclassed.possible_payouts(snapshot, tables, as_of):
        yield Alert("unclassed_money", message)


def stale_feeds(work: Work) -> Iterator[Alert]:
    for feed in work.rows("stale_feed"):
        name = _feed_name(feed["waits_on"], feed["gateway"])
        reach = f"reaches only {feed['reach']}" if feed["reach"] else "is behind"
        items = f"{feed['items']:,} item{'s' * (feed['items'] != 1)}"
        yield Alert(
            "stale_feed",
            f"{name} {reach}, so {items} past due cannot be judged. Ingest a file that reaches "
            f"{feed['needed']}, or if nothing happened since, ingest it with --through "
            f"{feed['needed']}.",
        )
    for feed in work.rows("silent_feed"):
        table = f"gateways.{feed['gateway']}" if feed["gateway"] else feed["feed"]
        yield Alert(
            "stale_feed",
            f"{_feed_name(feed['feed'], feed['gateway'])} reaches only {feed['reach']}, and so "
            "nothing since has been checked. Ingest a newer file, or if nothing happened since, "
            "ingest the last one with --through. If such pauses are usual, set "
            f"expected_every_days under [{table}].",
        )


def _feed_name(feed: str, gateway: str | None) -> str:
    names = {"gateway": f"The {gateway} gateway's feed", "ledger": "The ledger"}
    return names.get(feed, "The bank's feed")


def _unused_gateways(work: Work, tables: Tables) -> Iterator[Alert]:
    fed = {part.gateway for part in tables.parts("settlements")}
    bind_rows(work.con, "fed_gateways", list(fed), "VARCHAR")
    for gateway in work.rows("unused_gateway"):
        yield Alert(
            "unused_gateway",
            f"The {gateway['name']} gateway has no lines, and its clearing account "
            f"{gateway['clearing_account']!r} never appears in the ledger, so nothing of it is "
            f"checked. Correct clearing_account under [gateways.{gateway['name']}] and ingest its "
            "export, or remove that table until it trades.",
        )


def _drifts(work: Work) -> Iterator[Alert]:
    for drift in work.rows("fx_drift"):
        yield Alert(
            "fx_drift",
            f"Rounding residue at {drift['gateway']} leans one way: "
            f"{format_money(drift['total'], drift['currency'])} over {drift['items']:,} items is "
            "more than chance explains. Check whether the ledger truncates when it converts.",
        )


def _old_holds(work: Work) -> Iterator[Alert]:
    for hold in work.rows("old_hold"):
        held = format_money(hold["held"], hold["currency"])
        yield Alert(
            "old_hold",
            f"The {hold['gateway']} gateway has held {held} "
            f"for more than {hold['hold_days']} days. Ask for its release, or raise hold_days if "
            "that is the agreed term.",
        )


def _ledger_gaps(work: Work) -> Iterator[Alert]:
    for gap in work.rows("ledger_gap"):
        stated, held = (format_money(gap[key], gap["currency"]) for key in ("opening", "held"))
        yield Alert(
            "statement_gap",
            f"The ledger's report opens {gap['account']} at {stated} on {gap['first_day']}, but "
            f"the book leads to {held}. An earlier entry has changed or is missing: export the "
            "ledger again from the start, or correct ledger_balance if you have stated one.",
        )


def _wrong_bank_accounts(work: Work, tables: Tables) -> Iterator[Alert]:
    work.need("unbanked_payouts")
    if "unbanked_payouts" not in work.present:
        return
    work.con.execute("CREATE VIEW payout_ids AS SELECT transaction_id FROM unbanked_payouts")
    Finder(tables).seek("payout_ids")
    work.con.execute("CREATE TABLE payout_entries AS FROM found_entries")
    for found in work.rows("wrong_bank_account"):
        yield Alert(
            "wrong_bank_account",
            f"No payout of {found['gateway']} is booked to {' or '.join(found['bank_accounts'])}: "
            f"they go to {', '.join(found['accounts'])}. If that is right, name it in "
            f"bank_account under [gateways.{found['gateway']}]; otherwise correct those entries.",
        )


def _statement_gaps(work: Work) -> Iterator[Alert]:
    work.need("statement_gaps")
    for gap in records(work.con.execute("FROM statement_gaps ORDER BY ALL")):
        closed, opened = (
            format_money(gap[key], gap["currency"]) for key in ("closed_at", "opening")
        )
        yield Alert(
            "statement_gap",
            f"The bank account {gap['account'] or 'in ' + gap['currency']} closed at {closed} on "
            f"{gap['first_day']} and opened at {opened} on {gap['last_day']}. Ingest the "
            "statement that lies between.",
        )


def _unknown_accounts(work: Work) -> Iterator[Alert]:
    for gateway in work.rows("unknown_account"):
        held = ", ".join(account or "one with no name" for account in gateway["accounts"] or ())
        yield Alert(
            "statement_gap",
            f"No statement is for {gateway['statement_account']}, so no payout of "
            f"{gateway['name']} is held against the bank. The book has: {held or 'none yet'}. "
            "Ingest that account's statements, or correct statement_account.",
        )
