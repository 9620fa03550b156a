"""The result of a fee audit."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recon.api.page import Block, Page, Table, counted
from recon.matching.result import Result
from recon.model.export import write_table
from recon.model.money import format_money
from recon.model.sql import frame, records

if TYPE_CHECKING:
    import polars as pl


class FeeAudit(Page):
    """The lines that were charged more than the gateways' ``fee_schedule`` allows."""

    def __init__(self, result: Result) -> None:
        self._con = result.con
        gateways = result.snapshot.settings.gateways
        self.gateways = [name for name, gateway in gateways.items() if gateway.fee_schedule]

    @property
    def lines(self) -> pl.DataFrame:
        return frame(self._con, "FROM audit_lines")

    @property
    def months(self) -> pl.DataFrame:
        """Those lines' totals, one row a month, gateway and currency."""
        return frame(self._con, "FROM audit_months")

    def export(self, path: str | PathLike[str]) -> int:
        """Write the lines to .parquet, .csv or .xlsx, and count them."""
        return write_table(self._con, "FROM audit_lines", Path(path), "overcharged")

    def summary(self) -> dict[str, Any]:
        return {
            "gateways": self.gateways,
            "months": records(self._con.execute("FROM audit_months")),
        }

    def blocks(self) -> list[Block]:
        if not self.gateways:
            return ["No fees were audited. Add a [[gateways.NAME.fee_schedule]] to recon.toml."]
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
        return [Table(f"{title}:", headers, rows, [2, 3, 4, 5]) if rows else f"{title}."]
