"""Closing periods, carrying late changes forward, and proving that closed periods stand."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

from recon.api.closing_status import CloseStatus
from recon.api.review import Review
from recon.api.run import Run
from recon.api.verification import Verification
from recon.closing import changes, closer, verify
from recon.closing.blockers import CloseRefusedError
from recon.closing.changes import Changes
from recon.closing.pack import write_pack
from recon.closing.periods import Period, parse_period
from recon.closing.records import Close, Marker, carries_of, close_of, closes_of
from recon.matching.pipeline import match
from recon.matching.result import Result
from recon.matching.stored import Alert
from recon.model.calendars import DAY, When, from_epoch_us, parse_when
from recon.model.errors import DamagedBookError, InputError
from recon.review.actions import person
from recon.store.inputs import Inputs
from recon.store.snapshot import Snapshot


class Closing(Review):
    @property
    def closes(self) -> list[Marker]:
        """The closed periods, oldest first."""
        return [close.marker for close in closes_of(self.store.snapshot())]

    def close(self, period: str, as_of: When | None = None) -> Marker:
        """Close a period, or return its marker if it is closed. A refusal lists ``blockers``."""
        status = self.close_status(period, as_of, close=True)
        if status.blockers or not status.marker:
            raise CloseRefusedError(status.period, status.blockers)
        return status.marker

    def close_status(
        self, period: str | None = None, as_of: When | None = None, *, close: bool = False
    ) -> CloseStatus:
        """Where a period stands; by default, the next to close. Only ``close`` changes the book."""
        if close and not period:
            raise InputError("Name the period to close, such as 2026-09: a close is for good.")
        moment = parse_when(as_of, self.settings.zone)
        chosen = parse_period(period, moment, self.settings.zone) if period else self._next()
        act = closer.close if close else closer.assess
        return CloseStatus(self.store, act(self.store, chosen, moment, self._judge), self._run_at)

    def late_changes(self) -> Changes:
        """Entries of closed periods that have changed, and that nobody has carried forward."""
        return changes.late_changes(self.store, self.snapshot())

    def carry(self, why: str, who: str | None = None) -> Changes:
        """Carry the late changes into the open period, as a prior-period adjustment."""
        return changes.carry(self.store, person(who), why)

    def verify(self, period: str | None = None, *, against: Inputs | None = None) -> Verification:
        """Recompute every close, or one. ``against`` is a fresh export of the ledger, or a URL."""
        snapshot = self.store.snapshot()
        closes = [self._closed(period)] if period else closes_of(snapshot)
        if against is not None and not closes:
            raise InputError("No period is closed, so there is nothing to hold the export against.")
        faults, late, differences = [], Changes(), None
        try:
            snapshot = self.snapshot()
            verify.check_files(snapshot)
            late = changes.late_changes(self.store, snapshot, cached=False)
            if against is not None:
                differences = verify.compare(self.store, snapshot, closes, against)
        except DamagedBookError as error:
            faults.append(str(error))
        periods = [verify.recompute(self.store, close) for close in closes]
        carried = sum(carry.entry_count for carry in carries_of(snapshot))
        return Verification(periods, faults, late, differences, carried)

    def audit_pack(
        self,
        period: str,
        folder: str | PathLike[str],
        report: Callable[[Path], Path] | None = None,
    ) -> Marker:
        """Write a closed period's pack. ``report`` renders its HTML into the folder it is given."""
        from recon.api.export import write_table

        close = self._closed(period)
        write_pack(self.store, close, Path(folder).expanduser().absolute(), write_table, report)
        return close.marker

    def _closed(self, text: str) -> Close:
        period = parse_period(text, datetime.now(UTC), self.settings.zone)
        if close := close_of(self.store.snapshot(), period):
            return close
        closed = ", ".join(str(marker.period) for marker in self.closes) or "none"
        raise InputError(f"{period} is not a closed period. Closed so far: {closed}.")

    def _next(self) -> Period:
        zone = self.settings.zone
        if closes := self.closes:
            return Period.to_month_end(closes[-1].period_end + DAY, zone)
        times = [part.first_us for part in self.snapshot().parts("ledger")]
        first = from_epoch_us(min(times)) if times else datetime.now(UTC)
        day = self.settings.start_date or first.astimezone(zone).date()
        return Period.to_month_end(day.replace(day=1), zone)

    def _judge(self, snapshot: Snapshot, as_of: datetime) -> Result:
        return match(snapshot, as_of, *self._decisions(snapshot))

    def _run_at(self, snapshot: Snapshot, as_of: datetime) -> Run:
        return Run(self._judge(snapshot, as_of), owner=self)

    def _standing(self, as_of: When | None) -> tuple[Snapshot, datetime]:
        """A closed date keeps the balances that it was closed with."""
        snapshot, moment = super()._standing(as_of)
        for close in closes_of(snapshot):
            if moment <= close.ends_at:
                return self.store.snapshot(close.journal_seq), moment
        return snapshot, moment

    def _book_alerts(self, snapshot: Snapshot) -> list[Alert]:
        late = changes.late_changes(self.store, snapshot)
        alerts = [Alert("closed_period_changed", late.message)] if late else []
        return [*alerts, *super()._book_alerts(snapshot)]
