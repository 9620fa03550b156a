"""The report's small queries on a run, and its words for what they return."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import Any

from recon.api import Run
from recon.api.closing_status import CloseStatus
from recon.model.sql import Steps
from recon.views.html import words

Row = dict[str, Any]
_STEPS = Steps(__file__)


def rows(run: Run, step: str, **values: object) -> list[Row]:
    # DuckDB's wide sums arrive as whole decimals.
    return [
        {name: int(value) if isinstance(value, Decimal) else value for name, value in row.items()}
        for row in run.sql(_STEPS.text(step), **values).iter_rows(named=True)
    ]


def grouped(found: list[Row], *keys: str) -> Iterator[list[Row]]:
    """Neighbouring rows that share these columns."""
    return (list(group) for _, group in groupby(found, itemgetter(*keys)))


def account_name(run: Run | CloseStatus, row: Row) -> str:
    """``'Stripe, USD'``, or the currency alone where the book has one unnamed gateway."""
    if list(run.settings.gateways) == ["default"]:
        return str(row["currency"])
    return f"{words(row['gateway'])}, {row['currency']}"


def share(part: int, whole: int) -> str:
    """Rounded down, so that 100% means every one."""
    if part == whole:
        return "100%"
    return "{}.{}%".format(*divmod(1000 * part // whole, 10))
