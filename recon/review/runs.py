"""Running the matcher under people's decisions, and choosing when the last run will do."""

from datetime import UTC, datetime

import msgspec

from recon.matching import stored
from recon.matching.inputs import pairings
from recon.matching.pipeline import match
from recon.matching.result import Result
from recon.model.calendars import epoch_us
from recon.model.settings import Settings
from recon.review.log import Log
from recon.store import ingest
from recon.store.manifest import Batch
from recon.store.snapshot import Snapshot
from recon.store.store import Store


class Runs:
    def __init__(self, store: Store) -> None:
        self._store, self._log = store, Log(store.journal)

    def log_at(self, snapshot: Snapshot) -> Log:
        log = self._log if self._log.seq <= snapshot.seq else Log(self._store.journal)
        log.read(snapshot.seq)
        return log

    def judge(self, snapshot: Snapshot, as_of: datetime, **options: bool) -> Result:
        log = self.log_at(snapshot)
        return match(snapshot, as_of, log.rulings(), log.unmatched(), **options)

    def last(self) -> Result:
        last = stored.latest(self._store.snapshot())
        if not last:
            return self.judge(ingest.current(self._store), datetime.now(UTC))
        settings = msgspec.json.decode(last.settings, type=Settings)
        return self._repeat(self._store.snapshot(last.seq, settings), last)

    def current(self) -> Result:
        snapshot, now = ingest.current(self._store), datetime.now(UTC)
        last = stored.latest(snapshot)
        if not last or last.settings != msgspec.json.encode(snapshot.settings):
            return self.judge(snapshot, now)
        then = self._store.snapshot(last.seq)
        if _ingested(then) != _ingested(snapshot):
            return self.judge(snapshot, now)
        if (then.pending, then.manifest) == (snapshot.pending, snapshot.manifest):
            return self._repeat(snapshot, last)
        # Only posts or reported balances are new, so the moment that was asked for still stands,
        # unless one of the posts lies after it.
        posts = [
            snapshot.pending,
            *(b.part for b in snapshot.manifest.of("ledger") if b.id > last.seq),
        ]
        newest = max((part.last_us for part in posts if part), default=0)
        return self.judge(snapshot, now if newest > epoch_us(last.as_of) else last.as_of)

    def last_name(self) -> str | None:
        """It changes with every run that is stored, even on the same rows."""
        last = stored.latest(self._store.snapshot())
        return last.name if last else None

    def has_changed(self) -> bool:
        """Whether anything has been written, or the settings edited, since the last run."""
        snapshot = self._store.snapshot()
        if not (last := stored.latest(snapshot)):
            return False
        # A run journals its own settings once it has been stored.
        own = snapshot.journal.events("settings", after=last.seq, upto=snapshot.seq)
        now = snapshot.seq - len(own), msgspec.json.encode(snapshot.settings)
        return (last.seq, last.settings) != now

    def _repeat(self, snapshot: Snapshot, last: stored.StoredRun) -> Result:
        log = self.log_at(snapshot)
        stands = pairings(log.rulings(), log.unmatched()) == last.pairings
        result = Result.load(snapshot, last, log.rulings()) if stands else None
        return result or self.judge(snapshot, last.as_of)


def _ingested(snapshot: Snapshot) -> list[Batch]:
    return [batch for batch in snapshot.manifest.batches.values() if not batch.posted]
