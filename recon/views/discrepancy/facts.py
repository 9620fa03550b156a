"""The report's small queries on a run, and its words for what they return."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import Any

from recon.api import Run
from recon.model.sql import Steps
from recon.views.html import words

Row = dict[str, Any]
_STEPS = Steps(__file__)

_NAMES = {
    "fees_not_booked": "Fees not yet booked",
    "held": "Held by the gateway",
    "before_start": "Brought forward",
    "conversion": "Currency conversion",
    "deposit_in_transit": "On its way to the bank",
    "no_statement": "No statement covers it",
    "over_refund": "Over-refund",
    "fx_rate": "FX rate, within tolerance",
    "failed": "Failed and returned",
}
MEANINGS = {
    "missing_in_ledger": "The gateway has it, and it was never booked",
    "missing_in_gateway": "Booked, and never seen by the gateway",
    "duplicate_entry": "Booked twice",
    "duplicate_line": "Reported twice by the gateway",
    "amount_mismatch": "Booked at another amount",
    "fee_netted": "Booked net, which understates sales and fees",
    "fx_difference": "Converted at another rate",
    "currency_mismatch": "Booked in another currency",
    "over_refund": "More refunded than was charged",
    "payout_mismatch": "A payout is not the sum of its lines",
    "fee_mismatch": "Fees booked are not the fees charged",
    "balance_mismatch": "A reported balance is not the sum of the lines",
    "opening_difference": "The opening balances disagree",
    "missing_in_bank": "Paid out, and never deposited",
    "bank_mismatch": "Deposited at another amount",
    "returned_payout": "Deposited, then sent back",
}


def rows(run: Run, step: str, **values: object) -> list[Row]:
    # DuckDB's wide sums arrive as whole decimals.
    return [
        {name: int(value) if isinstance(value, Decimal) else value for name, value in row.items()}
        for row in run.sql(_STEPS.text(step), **values).iter_rows(named=True)
    ]


def grouped(found: list[Row], *keys: str) -> Iterator[list[Row]]:
    """Neighbouring rows that share these columns."""
    return (list(group) for _, group in groupby(found, itemgetter(*keys)))


def name_of(bucket: str) -> str:
    return _NAMES.get(bucket) or words(bucket)


def account_name(run: Run, row: Row) -> str:
    """``'Stripe, USD'``, or the currency alone where the book has one unnamed gateway."""
    if list(run.settings.gateways) == ["default"]:
        return str(row["currency"])
    return f"{words(row['gateway'])}, {row['currency']}"


def share(part: int, whole: int) -> str:
    """Rounded down, so that 100% means every one."""
    if part == whole:
        return "100%"
    return "{}.{}%".format(*divmod(1000 * part // whole, 10))
