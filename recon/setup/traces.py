"""What the ledger's accounts show of one gateway's lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from recon.model.calendars import DAY, start_of
from recon.model.sql import Connection, Steps
from recon.model.zones import Zone
from recon.setup.exports import Export, view

_steps = Steps(__file__)
_SAMPLE_SIZE = 2000


@dataclass(frozen=True)
class Books:
    """The ledger's files together. Their rows are the view ``legs``."""

    accounts: list[str]
    first_day: date
    last_day: date
    opened: frozenset[str]  # the accounts whose opening balance a report states
    has_reports: bool
    takes_imports: bool  # of recon's adjustments, which come back with a reference in the memo
    zone: Zone

    @classmethod
    def of(cls, con: Connection, exports: Sequence[Export], zone: Zone) -> "Books | None":
        view(con, "legs", "ledger", [export.ways[0] for export in exports])
        if not (rows := _steps.rows(con, "ledger_extent")):
            return None
        reports = [export.reading.report for export in exports if export.reading.report]
        return cls(
            [row["account"] for row in rows],
            min([*(row["first_day"] for row in rows), *(r.first_day for r in reports)]),
            max(row["last_day"] for row in rows),
            frozenset(account for report in reports for account, *_ in report.openings),
            bool(reports),
            any(e.reading.format.startswith(("quickbooks-", "xero-")) for e in exports),
            zone,
        )


class Traces:
    """The tables of traces.sql stay as they are until the next one is made."""

    def __init__(self, con: Connection, books: Books, exports: Sequence[Export]) -> None:
        view(con, "listed_lines", "settlements", [export.ways[0] for export in exports])
        distinct = "DISTINCT ON (settlement_line_id)" * (len(exports) > 1)  # files may overlap
        con.execute(f"CREATE OR REPLACE VIEW lines AS SELECT {distinct} * FROM listed_lines")
        _steps.run(
            con,
            "traces",
            ledger_from=start_of(books.first_day, books.zone),
            ledger_until=start_of(books.last_day + DAY, books.zone),
            sample_size=_SAMPLE_SIZE,
        )
        self._rows = _steps.rows(con, "tallies")

    def items(self, kind: str) -> int:
        return next((row["items"] for row in self._rows if row["kind"] == kind), 0)

    def shown(self, kind: str, side: Literal["same", "opposite"] = "same") -> dict[str, int]:
        """How many of those items each account has, most first."""
        counts = {r["account"]: r[side] for r in self._rows if r["kind"] == kind and r[side]}
        return dict(sorted(counts.items(), key=lambda item: -item[1]))

    def currencies(self, kind: str, account: str) -> set[str]:
        """The currencies of those that it has with the opposite sign."""
        own = (r for r in self._rows if (r["kind"], r["account"]) == (kind, account))
        return {code for row in own for code in row["currencies"] or ()}

    def share(self, kind: str, account: str) -> str:
        return f"{self.shown(kind).get(account, 0):,} of {self.items(kind):,}"


def leader(counts: dict[str, int]) -> str | None:
    """The one with over twice as many as any other."""
    first, second, *_ = [*sorted(counts.values(), reverse=True), 0, 0]
    return max(counts, key=counts.__getitem__) if first > 2 * second else None
