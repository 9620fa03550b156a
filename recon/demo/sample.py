"""The sample company of ``recon demo`` and data/, as the CSV files that a user would be handed."""

import tempfile
from dataclasses import replace
from datetime import date
from pathlib import Path

from recon.demo.company import Company
from recon.demo.generator import STEPS, Generated, generate
from recon.model.settings import FILE_NAME
from recon.model.sql import bind, connect

# August is correct, so that it closes. September holds every kind of fault.
SAMPLE = Company(
    seed=7,
    payments=900,
    gateways={"stripe": ("USD",), "adyen": ("EUR",)},
    fault_rate=0.03,
    faults_from=date(2026, 9, 1),
    # A release that booked sales net of their fees, and some hours of lost webhooks.
    incidents={"fee_netted": (754, 756, 758), "missing_in_ledger": (699, 701, 703)},
    converted_rate=0.15,
    bank=True,
    balances=True,
)
_STRIPE_TABLE = "[gateways.stripe]\n"
# The gateway goes on charging the old rate after a lower one was agreed.
_FEE_SCHEDULE = """
[[gateways.stripe.fee_schedule]]
currency = "USD"
percent = 2.9
fixed = 30

[[gateways.stripe.fee_schedule]]
currency = "USD"
percent = 2.7
fixed = 30
effective_from = 2026-09-28
"""


def write_sample(folder: Path) -> Generated:
    """Write the settings, a ledger, a Stripe report, canonical lines and a bank statement."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="recon-") as scratch, connect() as con:

        def as_csv(source: Path, name: str, query: str | None = None) -> Path:
            bind(con, source=str(source))
            query = query or "FROM read_parquet(getvariable('source'))"
            con.execute(f"COPY ({query}) TO $path (FORMAT csv)", {"path": str(folder / name)})
            return folder / name

        made = generate(SAMPLE, scratch)
        stripe, adyen = made.settlements.values()
        settings = SAMPLE.settings_text().replace(
            _STRIPE_TABLE, _STRIPE_TABLE + 'reference_column = "source_id"\n'
        )
        (folder / FILE_NAME).write_text(settings + _FEE_SCHEDULE, encoding="utf-8")
        return replace(
            made,
            settings=folder / FILE_NAME,
            ledger=as_csv(made.ledger, "ledger.csv"),
            settlements={
                "stripe": as_csv(stripe, "stripe_balance_report.csv", STEPS.text("stripe_export")),
                "adyen": as_csv(adyen, "adyen_lines.csv"),
            },
            bank=made.bank and as_csv(made.bank, "bank.csv"),
        )
