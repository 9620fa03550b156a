"""The rate that each gateway charged each month. It needs no schedule and no run."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from recon.model.money import decimal_text
from recon.model.sql import Steps
from recon.store.tables import Tables
from recon.store.totals import load_totals

if TYPE_CHECKING:
    import polars as pl

_steps = Steps(__file__)


def fee_rates(tables: Tables, as_of: datetime) -> pl.DataFrame:
    load_totals(tables, "settlements", "rated_lines", tables.parts("settlements"), as_of)
    return _steps.frame(tables.con, "schedules/fee_rates")


def percent(basis_points: int | None) -> str:
    return "" if basis_points is None else f"{decimal_text(basis_points, 2)}%"
