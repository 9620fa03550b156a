"""Running the matcher on a book, and choosing when the last run will do."""

import msgspec

from recon.api.ingesting import Ingesting
from recon.api.run import Run
from recon.matching import stored
from recon.matching.inputs import Ruling, Unmatched, pairings
from recon.matching.pipeline import match
from recon.matching.result import Result
from recon.matching.stored import Alert
from recon.model.calendars import When, epoch_us, parse_when
from recon.model.settings import Settings
from recon.store.manifest import Batch
from recon.store.snapshot import Snapshot


class Running(Ingesting):
    def reconcile(
        self,
        as_of: When | None = None,
        *,
        remember: bool = True,
        from_scratch: bool = False,
        every_row: bool = False,
    ) -> Run:
        """Judge the book as of now, or of a time, or of the end of a date.

        With ``remember`` it becomes the last run. ``from_scratch`` ignores the stored run, and
        ``every_row`` also sends the plain pairs through every step, so that ``run.sql`` shows them
        there. Neither changes the result.
        """
        snapshot = self.snapshot()
        moment = parse_when(as_of, snapshot.settings.zone)
        result = match(
            snapshot,
            moment,
            *self._decisions(snapshot),
            from_scratch=from_scratch or every_row,
            remember=remember and not every_row,
            every_row=every_row,
        )
        return self._run(result)

    def last_run(self) -> Run:
        """The last run, on the rows and settings that it had. With none yet, a run as of now."""
        last = stored.latest(self.store.snapshot())
        if not last:
            return self.reconcile(remember=False)
        settings = msgspec.json.decode(last.settings, type=Settings)
        return self._repeat(self.store.snapshot(last.seq, settings), last)

    def current_run(self) -> Run:
        """The last run with today's decisions; or a new one, if rows or settings have changed.

        It is what to look at between runs, and leaves the last run as it is.
        """
        snapshot = self.snapshot()
        last = stored.latest(snapshot)
        if not last or last.settings != msgspec.json.encode(snapshot.settings):
            return self.reconcile(remember=False)
        then = self.store.snapshot(last.seq)
        if _ingested(then) != _ingested(snapshot):
            return self.reconcile(remember=False)
        if (then.pending, then.manifest) == (snapshot.pending, snapshot.manifest):
            return self._repeat(snapshot, last)
        # Only posts or reported balances are new, so the moment that was asked for still stands,
        # unless one of the posts lies after it.
        posts = [
            snapshot.pending,
            *(b.part for b in snapshot.manifest.of("ledger") if b.id > last.seq),
        ]
        newest = max((part.last_us for part in posts if part), default=0)
        is_later = newest > epoch_us(last.as_of)
        return self.reconcile(None if is_later else last.as_of, remember=False)

    def _repeat(self, snapshot: Snapshot, last: stored.StoredRun) -> Run:
        rulings, unmatched = self._decisions(snapshot)
        stands = pairings(rulings, unmatched) == last.pairings
        result = Result.load(snapshot, last, rulings) if stands else None
        return self._run(result or match(snapshot, last.as_of, rulings, unmatched))

    def _run(self, result: Result) -> Run:
        return Run(result, self._book_alerts(result.snapshot), self)

    def _decisions(self, snapshot: Snapshot) -> tuple[list[Ruling], list[Unmatched]]:
        """People's decisions that stand in this snapshot. The review side supplies them."""
        return [], []

    def _book_alerts(self, snapshot: Snapshot) -> list[Alert]:
        """Alerts about the book beyond matching. The closing side supplies them."""
        return []


def _ingested(snapshot: Snapshot) -> list[Batch]:
    return [batch for batch in snapshot.manifest.batches.values() if not batch.posted]
