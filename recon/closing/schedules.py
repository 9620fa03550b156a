"""The schedules behind a period's figures, which its report shows and its audit pack holds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from recon.closing.fee_rates import fee_rates
from recon.closing.periods import Period
from recon.closing.records import Close, closes_of
from recon.matching import stored
from recon.matching.result import Result
from recon.model.sql import Steps, bind
from recon.review.log import Log
from recon.review.notes import open_notes
from recon.store.snapshot import Snapshot

if TYPE_CHECKING:
    import polars as pl

Judge = Callable[[Snapshot, datetime], Result]

_steps = Steps(__file__)


@dataclass(frozen=True)
class Schedules:
    """Money is in minor units. docs/audit.md describes each."""

    roll_forward: pl.DataFrame
    fee_rates: pl.DataFrame
    bridge: pl.DataFrame
    bridge_items: pl.DataFrame
    decisions: pl.DataFrame


NAMES = [field.name for field in fields(Schedules)]


class Evidence:
    """A period in one snapshot, judged at its last instant and again at its close."""

    def __init__(
        self, snapshot: Snapshot, period: Period, judge: Judge, close: Close | Result
    ) -> None:
        """For a period that is still open, ``close`` is a fresh run as of now."""
        self._snapshot, self._period, self._judge, self._close = snapshot, period, judge, close

    @cached_property
    def at_end(self) -> Result:
        return self._judge(self._snapshot, self._period.ends_at)

    @cached_property
    def at_close(self) -> Result:
        if isinstance(self._close, Close):
            return self._judge(self._snapshot, self._close.closed_at)
        return self._close

    @cached_property
    def schedules(self) -> Schedules:
        """Those of a closed period never change, so its pack and its report share them."""
        import polars as pl

        if not isinstance(self._close, Close):
            return self._drawn_up()

        def write(paths: Mapping[str, Path]) -> None:
            made = self._drawn_up()
            for name, path in paths.items():
                getattr(made, name).write_parquet(path)

        queries = [path.read_bytes() for path in sorted(_steps.folder.glob("schedules/*.sql"))]
        recipe = self._close.seal, stored.recipe(self._snapshot.settings), queries
        paths = self._snapshot.cache.get_all("closed", NAMES, recipe, write)
        return Schedules(
            **{name: pl.read_parquet(path.read_bytes()) for name, path in paths.items()}
        )

    def _drawn_up(self) -> Schedules:
        period, snapshot = self._period, self._snapshot
        end, later = self.at_end.with_explained(), self.at_close.con
        for name in ("end_items", "end_rows"):
            later.register(name, end.sql(_steps.text(f"schedules/{name}")).to_arrow_table())
        _steps.run(later, "schedules/end_texts")
        self.at_close.finder.seek("end_texts")
        open_notes(self.at_close, Log(snapshot.journal).read(snapshot.seq))
        earlier = [c.journal_seq for c in closes_of(snapshot) if c.period_end < period.first_day]
        bind(later, starts_at=period.starts_at, ends_at=period.ends_at, last_day=period.last_day)
        return Schedules(
            _steps.frame(end, "schedules/roll_forward", first_day=period.first_day),
            fee_rates(self.at_end.tables, period.ends_at),
            _steps.frame(end, "schedules/bridge"),
            _steps.frame(later, "schedules/bridge_items"),
            _steps.frame(later, "schedules/decisions", since_seq=max(earlier, default=0)),
        )
