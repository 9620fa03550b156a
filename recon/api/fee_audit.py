"""The result of a fee audit."""

from __future__ import annotations

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recon.api.page import Block, Page, Table, counted
from recon.closing.fee_rates import fee_rates, percent
from recon.matching.result import Result
from recon.model.export import write_table
from recon.model.money import format_money
from recon.model.sql import frame, records

if TYPE_CHECKING:
    import polars as pl

NO_SCHEDULE = "To check each line's fee, add a [[gateways.NAME.fee_schedule]] to recon.toml."


class FeeAudit(Page):
    """The rates that were charged, and the lines that cost more than ``fee_schedule`` allows."""

    def __init__(self, result: Result) -> None:
        self._result, self._con = result, result.con
        gateways = result.snapshot.settings.gateways
        self.gateways = [name for name, gateway in gateways.items() if gateway.fee_schedule]

    @property
    def lines(self) -> pl.DataFrame:
        return frame(self._con, "FROM audit_lines")

    @property
    def months(self) -> pl.DataFrame:
        """Those lines' totals, one row a month, gateway and currency."""
        return frame(self._con, "FROM audit_months")

    @cached_property
    def rates(self) -> pl.DataFrame:
        """All fees against sales, in ``basis_points``: one row a gateway, currency and month."""
        return fee_rates(self._result.tables, self._result.as_of)

    def export(self, path: str | PathLike[str]) -> int:
        """Write the lines to .parquet, .csv or .xlsx, and count them."""
        return write_table(self._con, "FROM audit_lines", Path(path), "overcharged")

    def summary(self) -> dict[str, Any]:
        return {
            "gateways": self.gateways,
            "months": records(self._con.execute("FROM audit_months")),
            "rates": self.rates.to_dicts(),
        }

    def blocks(self) -> list[Block]:
        return [self._charged(), self._overcharged() if self.gateways else NO_SCHEDULE]

    def _charged(self) -> Block:
        rows = [
            (
                rate["gateway"],
                rate["month"],
                f"{rate['payments']:,}",
                *(format_money(rate[name], rate["currency"]) for name in ("sales", "fees")),
                percent(rate["basis_points"]),
            )
            for rate in self.rates.to_dicts()
        ]
        headers = ("gateway", "month", "payments", "sales", "fees", "rate")
        table = Table("All fees charged, against sales:", headers, rows, [2, 3, 4, 5])
        return table if rows else "No gateway has reported a sale or a fee yet."

    def _overcharged(self) -> Block:
        months = self.summary()["months"]
        count = counted(sum(month["lines"] for month in months), "line")
        title = f"{count} charged more than agreed at {', '.join(self.gateways)}"
        sums = ("charged", "agreed", "excess")
        rows = [
            (
                m["month"],
                m["gateway"],
                f"{m['lines']:,}",
                *(format_money(m[name], m["currency"]) for name in sums),
            )
            for m in months
        ]
        headers = ("month", "gateway", "lines", *sums)
        return Table(f"{title}:", headers, rows, [2, 3, 4, 5]) if rows else f"{title}."
