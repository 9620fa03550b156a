"""A seeded sample of payments, each traced from its ledger entry to the bank."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from recon.closing.sections import Sealed
from recon.matching.result import Result
from recon.model.errors import InputError
from recon.model.sql import Steps, create_table

if TYPE_CHECKING:
    import polars as pl

SIZE = 25
_SIZE_MAX = 10_000
_steps = Steps(__file__)


@dataclass(frozen=True)
class Sample:
    size: int
    seed: str

    def __post_init__(self) -> None:
        if not 0 <= self.size <= _SIZE_MAX:
            raise InputError(f"A sample holds from 0 to {_SIZE_MAX:,} payments, not {self.size:,}.")

    def draw(self, sealed: Sealed, clearing_accounts: Sequence[str]) -> list[tuple[str, str]]:
        """The period's lowest lots, each with its entry's id."""
        values = {"seed": self.seed, "size": self.size, "clearing_accounts": clearing_accounts}
        return _steps.run(sealed.con, "sample_draw", **values).fetchall()

    def trace(self, lots: Sequence[tuple[str, str]], result: Result) -> pl.DataFrame:
        con, lowest = result.with_pairs(), sorted(lots)[: self.size]
        drawn = [{"draw": n, "ledger_entry_id": name} for n, (_, name) in enumerate(lowest, 1)]
        create_table(con, "drawn", drawn, {"draw": "BIGINT", "ledger_entry_id": "VARCHAR"})
        finder = result.finder
        _steps.run(con, "sample_texts")
        finder.seek("drawn_ids")
        finder.seek("drawn_refs")
        _steps.run(con, "sample_links")
        result.tables.fetch("settlements", "sample_links", "sample_lines")
        return _steps.frame(con, "sample", seed=self.seed)
