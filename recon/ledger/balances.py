"""Account balances at any instant, from each part's daily totals."""

from dataclasses import dataclass
from datetime import datetime

from recon.model.errors import InputError
from recon.model.sql import Steps, create_table
from recon.store import indexes
from recon.store.snapshot import Snapshot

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
    tables = snapshot.tables()
    indexes.totals_view(tables, "ledger", "account_days", snapshot.parts("ledger"), as_of)
    chart = [{"account": code, "kind": kind} for code, kind in snapshot.settings.chart.items()]
    create_table(tables.con, "chart", chart, {"account": "VARCHAR", "kind": "VARCHAR"})
    return [AccountBalance(**row) for row in _steps.rows(tables.con, "balances")]


def trial_balance(snapshot: Snapshot, as_of: datetime) -> list[AccountBalance]:
    if snapshot.settings.ledger.extract:
        raise InputError(
            "There is no trial balance: with extract = true under [ledger], the book holds the "
            "clearing account alone. Take it from the system that keeps the ledger."
        )
    return balances(snapshot, as_of)
