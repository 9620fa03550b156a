"""The book as something that people work on: their decisions, and the desk that takes them."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from recon.api.posting import Posting
from recon.api.review_desk import Desk
from recon.api.run import Run
from recon.matching.inputs import Ruling, Unmatched
from recon.model.calendars import When
from recon.review.log import Log
from recon.review.notes import has_notes, open_notes
from recon.store.snapshot import Snapshot

if TYPE_CHECKING:
    import polars as pl


class Review(Posting):
    def review(self, who: str | None = None, as_of: When | None = None) -> Desk:
        """A desk on the current run, or on a run as of a moment. Opening one changes nothing."""

        def judge() -> Run:
            return self.current_run() if as_of is None else self.reconcile(as_of, remember=False)

        return Desk(self.store, self.poster, judge, who)

    @property
    def decisions(self) -> pl.DataFrame:
        """Every decision, newest first, with its status in the current run."""
        return self.decisions_of(self.current_run())

    def decisions_of(self, run: Run) -> pl.DataFrame:
        """The decisions that a run rests on, with their status in it."""
        if not has_notes(run.result):  # a desk keeps those of its own run up to date
            open_notes(run.result, list(self._log_at(run.result.snapshot).decisions.values()))
        return run.sql("FROM decisions ORDER BY decision DESC")

    def _decisions(self, snapshot: Snapshot) -> tuple[list[Ruling], list[Unmatched]]:
        log = self._log_at(snapshot)
        return log.rulings(), log.unmatched()

    @cached_property
    def _log(self) -> Log:
        return Log(self.store.journal)

    def _log_at(self, snapshot: Snapshot) -> Log:
        log = self._log if self._log.seq <= snapshot.seq else Log(self.store.journal)
        log.read(snapshot.seq)
        return log
