"""Write a company's files, and the breaks that were planted in them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from recon.demo.company import BANK_FAULTS, PAYMENT_FAULTS, PAYOUT_FAULTS, Company
from recon.model.calendars import add_business_days
from recon.model.settings import FILE_NAME
from recon.model.sql import Connection, Steps, bind, connect, quoted

STEPS = Steps(__file__)
_MEMORY_LIMIT = "3GB"  # past this DuckDB spills to disk, so any size fits
_MILLION = 1_000_000


class Planted(NamedTuple):
    """A break that a right matcher must report."""

    bucket: str
    gateway: str
    external_ref: str | None
    currency: str
    difference: int


class Balance(NamedTuple):
    """What a gateway said it held at the end of a day."""

    gateway: str
    day: date
    amount: int
    currency: str


@dataclass(frozen=True)
class Generated:
    company: Company
    settings: Path
    ledger: Path
    settlements: dict[str, Path]  # by gateway
    bank: Path | None
    balances: list[Balance]
    expected: list[Planted]
    in_transit: int  # movements that the gateway has yet to report
    converted_apart: int  # converted lines that the ledger rounds or rates differently
    payouts: int

    @property
    def as_of(self) -> date:
        """The day at which ``expected`` holds."""
        return self.company.last_day

    @property
    def breaks(self) -> dict[str, int]:
        """The expected count by bucket, as ``recon run --json`` gives it."""
        return dict(Counter(planted.bucket for planted in self.expected))


def generate(company: Company, folder: Path | str) -> Generated:
    """Write recon.toml and canonical Parquet files into ``folder``."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    settings = folder / FILE_NAME
    settings.write_text(company.settings_text(), encoding="utf-8")
    alone = len(company.gateways) == 1
    settlements = {
        gateway: folder / ("settlements.parquet" if alone else f"settlements-{gateway}.parquet")
        for gateway in company.gateways
    }
    ledger = folder / "ledger.parquet"
    bank = folder / "bank.parquet" if company.bank else None
    with connect() as con:
        con.execute(f"SET memory_limit = '{_MEMORY_LIMIT}'")
        _describe(con, company)
        for step in ("dice", "days", "payments", "events", "payouts", "overheads", "balances"):
            STEPS.run(con, step)
        _write(con, "ledger", ledger)
        for number, path in enumerate(settlements.values(), start=1):
            bind(con, gateway=number)
            _write(con, "settlements", path, without=_unused_columns(company))
        if bank:
            _write(con, "bank", bank)
        balances = [Balance(*row) for row in STEPS.run(con, "reported").fetchall()]
        expected = [Planted(*row) for row in STEPS.run(con, "expected").fetchall()]
        [counts] = STEPS.rows(con, "innocent")
    return Generated(company, settings, ledger, settlements, bank, balances, expected, **counts)


def _describe(con: Connection, company: Company) -> None:
    days = [company.first_day + timedelta(days=offset) for offset in range(company.days)]

    def later(count: int) -> list[date]:
        return [add_business_days(day, count, company.calendar) for day in days]

    # An item is overdue only once the other feed reaches its due day, and a sparse feed ends early.
    sure_payments = max(company.payments - 4 * len(company.gateways), 0)
    reached = company.days * sure_payments // company.payments - company.skew_hours // 24 - 1
    monthly = company.fees == "monthly"
    rates = ("refund", "dispute", "converted", "hold", "service_fee")
    bind(
        con,
        seed=company.seed,
        payments=company.payments,
        first_day=company.first_day,
        last_day=company.last_day,
        reached=company.first_day + timedelta(days=reached),
        days=days,
        due_days=later(company.window_days),
        payout_days=later(company.payout_lag_days),
        next_days=later(1),
        gateways=list(company.gateways),
        currencies=[list(codes) for codes in company.gateways.values()],
        clearing_accounts=[company.clearing_account(name) for name in company.gateways],
        fees=company.fees,
        ids=company.ids,
        fault_stride=round(1 / company.fault_rate) if company.fault_rate else 1,
        faults_from=max(company.faults_from, company.first_day),
        payment_faults=company.planted(PAYMENT_FAULTS),
        struck=[n for numbers in company.incidents.values() for n in numbers],
        struck_by=[kind for kind, numbers in company.incidents.items() for _ in numbers],
        payout_faults=company.planted(
            (PAYOUT_FAULTS[:1] if monthly else PAYOUT_FAULTS) + BANK_FAULTS * company.bank
        ),
        wrong_invoice=monthly and bool(company.planted(("fee_mismatch",))),
        wrong_balance=bool(company.planted(("balance_mismatch",))),
        shared_reference=company.shared_reference,
        skew_seconds=company.skew_hours * 3600,
        fx_tolerance_percent=company.fx_tolerance_percent,
        in_transit=company.in_transit,
        bank=company.bank,
        balances=company.balances,
        **{f"{name}_ppm": round(getattr(company, f"{name}_rate") * _MILLION) for name in rates},
    )


def _unused_columns(company: Company) -> list[str]:
    faults = company.planted(PAYMENT_FAULTS)
    converted = company.converted_rate or "fx_difference" in faults
    used = {
        "original_amount": converted,
        "original_currency": converted,
        "original_ref": company.refund_rate or company.dispute_rate or "over_refund" in faults,
        "arrives_on": company.bank,
    }
    return [column for column, is_used in used.items() if not is_used]


def _write(con: Connection, step: str, path: Path, without: list[str] | None = None) -> None:
    excluded = f"EXCLUDE ({', '.join(map(quoted, without))})" if without else ""
    query = f"SELECT * {excluded} FROM ({STEPS.text(step)})"
    con.execute(f"COPY ({query}) TO $path (FORMAT parquet)", {"path": str(path)})
