"""Account balances at any instant, from each part's daily totals."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING

from recon.ledger.transactions import Entry
from recon.model.calendars import TICK, end_of
from recon.model.errors import InputError
from recon.model.money import LIMIT_MINOR
from recon.model.sql import Steps, create_table
from recon.store.reported import brought_forward
from recon.store.snapshot import Snapshot
from recon.store.totals import load_totals

if TYPE_CHECKING:
    import polars as pl

_steps = Steps(__file__)


@dataclass(frozen=True)
class AccountBalance:
    """``kind`` is None for an ingested account that the chart lacks. Credits are negative."""

    account: str
    kind: str | None
    currency: str
    entries: int
    debits: int
    credits: int
    balance: int


def balances(snapshot: Snapshot, as_of: datetime) -> list[AccountBalance]:
    tables, zone = snapshot.tables(), snapshot.settings.zone
    day = as_of.astimezone(zone).date()
    # Only a time in the middle of a day needs any row to be read.
    cut = None if as_of == end_of(day, zone) else as_of
    load_totals(tables, "ledger", "account_days", snapshot.parts("ledger"), cut)
    chart = [{"account": code, "kind": kind} for code, kind in snapshot.settings.chart.items()]
    create_table(tables.con, "chart", chart, {"account": "VARCHAR", "kind": "VARCHAR"})
    first_day, brought = brought_forward(snapshot.settings, snapshot.manifest)
    rows = [{"account": a, "currency": c, "amount": amount} for (a, c), amount in brought.items()]
    shape = {"account": "VARCHAR", "currency": "VARCHAR", "amount": "HUGEINT"}
    create_table(tables.con, "brought", rows if (first_day - day).days <= 1 else [], shape)
    return [AccountBalance(**row) for row in _steps.rows(tables.con, "balances", last_day=day)]


def trial_balance(snapshot: Snapshot, as_of: datetime) -> list[AccountBalance]:
    if snapshot.settings.ledger.extract:
        raise InputError(
            "There is no trial balance: the book holds an extract of the ledger, such as a report "
            "of the clearing account. Take it from the system that keeps the ledger."
        )
    return balances(snapshot, as_of)


def as_frame(rows: list[AccountBalance]) -> pl.DataFrame:
    import polars as pl

    names = dict.fromkeys(("account", "kind", "currency"), pl.String)
    sums = dict.fromkeys(("entries", "debits", "credits", "balance"), pl.Int64)
    return pl.DataFrame([vars(row) for row in rows], names | sums)


def in_two_columns(rows: list[AccountBalance]) -> pl.DataFrame:
    frame = as_frame(rows)
    debit, credit = frame["balance"].clip(0), (-frame["balance"]).clip(0)
    return frame.select("account", "kind", "currency", debit=debit, credit=credit)


def movements(snapshot: Snapshot, first: datetime, last: datetime) -> list[AccountBalance]:
    """What the entries from one instant to another come to, on the accounts that have any."""
    eve = first - TICK
    before = {(row.account, row.currency): row for row in balances(snapshot, eve)}
    moved = []
    for row in balances(snapshot, last):
        if old := before.get((row.account, row.currency)):
            sums = ("entries", "debits", "credits", "balance")
            row = replace(row, **{name: getattr(row, name) - getattr(old, name) for name in sums})
        if row.entries:
            moved.append(row)
    return moved


def entries_by_day(snapshot: Snapshot) -> dict[date, int]:
    tables = snapshot.tables()
    load_totals(tables, "ledger", "account_days", snapshot.parts("ledger"))
    return dict(_steps.run(tables.con, "entries_by_day").fetchall())


def refuse_overflow(snapshot: Snapshot, legs: list[Entry]) -> None:
    """A post cannot be taken back, so none may leave an account that no longer adds up."""
    sums: Counter[tuple[str, str, bool]] = Counter()
    for row in balances(snapshot, datetime(3000, 1, 2, tzinfo=UTC)):
        sums[row.account, row.currency, True] = row.debits
        sums[row.account, row.currency, False] = -row.credits
    for leg in legs:
        sums[side := (leg.account, leg.currency, leg.amount > 0)] += abs(leg.amount)
        if sums[side] > LIMIT_MINOR:
            raise InputError(
                f"Transaction {leg.transaction_id!r} was not posted: with it the {leg.currency} "
                f"amounts on {leg.account} add up past 64 bits. Check the amounts' unit."
            )
