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
from recon.store.store import Store

if TYPE_CHECKING:
    import polars as pl

Judge = Callable[[Snapshot, datetime], Result]

_steps = Steps(__file__)


@dataclass(frozen=True)
class Schedules:
    """Money is in minor units. docs/closing.md describes each."""

    roll_forward: pl.DataFrame
    fee_rates: pl.DataFrame
    bridge: pl.DataFrame
    bridge_items: pl.DataFrame
    decisions: pl.DataFrame


NAMES = [field.name for field in fields(Schedules)]


class Evidence:
    """A period, judged at its last instant, at its close, and at the close after that."""

    def __init__(self, store: Store, period: Period, judge: Judge, close: Close | Result) -> None:
        """For a period that is still open, ``close`` is a fresh run as of now."""
        self._store, self._period, self._judge, self._close = store, period, judge, close
        self._snapshot = close.snapshot(store) if isinstance(close, Close) else close.snapshot
        closes = closes_of(store.snapshot()) if isinstance(close, Close) else []
        self._next = next((c for c in closes if c.period_start > period.last_day), None)

    @cached_property
    def at_end(self) -> Result:
        return self._judge(self._snapshot, self._period.ends_at)

    @cached_property
    def at_close(self) -> Result:
        if isinstance(self._close, Close):
            return self._judge(self._snapshot, self._close.closed_at)
        return self._close

    @cached_property
    def afterwards(self) -> Result:
        """Where carried items are followed to. It is sealed, so that a pack can be made again."""
        if self._next:
            return self._judge(self._next.snapshot(self._store), self._next.closed_at)
        return self.at_close

    @cached_property
    def schedules(self) -> Schedules:
        """Those of a closed period rest on seals alone, so its pack and its report share them."""
        import polars as pl

        if not isinstance(self._close, Close):
            return self._drawn_up()

        def write(paths: Mapping[str, Path]) -> None:
            made = self._drawn_up()
            for name, path in paths.items():
                getattr(made, name).write_parquet(path)

        queries = [path.read_bytes() for path in sorted(_steps.folder.glob("schedules/*.sql"))]
        recipe = (
            (self._next or self._close).seal,
            self._period.days,
            stored.recipe(self._snapshot.settings),
            queries,
        )
        paths = self._snapshot.cache.get_all("closed", NAMES, recipe, write)
        return Schedules(
            **{name: pl.read_parquet(path.read_bytes()) for name, path in paths.items()}
        )

    def _drawn_up(self) -> Schedules:
        period, snapshot = self._period, self._snapshot
        end, later = self.at_end.with_explained(), self.afterwards.con
        for name in ("end_items", "end_rows"):
            later.register(name, end.sql(_steps.text(f"schedules/{name}")).to_arrow_table())
        _steps.run(later, "schedules/end_texts")
        self.afterwards.finder.seek("end_texts")
        for run in {self.at_close, self.afterwards}:
            open_notes(run, Log(snapshot.journal).read(run.snapshot.seq))
        earlier = [c.journal_seq for c in closes_of(snapshot) if c.period_end < period.first_day]
        bind(self.at_close.con, starts_at=period.starts_at, ends_at=period.ends_at)
        return Schedules(
            _steps.frame(end, "schedules/roll_forward", first_day=period.first_day),
            fee_rates(self.at_end.tables, period.ends_at),
            _steps.frame(end, "schedules/bridge"),
            _steps.frame(later, "schedules/bridge_items", last_day=period.last_day),
            _steps.frame(
                self.at_close.con, "schedules/decisions", since_seq=max(earlier, default=0)
            ),
        )
