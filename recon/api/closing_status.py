"""Where a period stands, and the figures that its close report shows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from recon.api.page import Block, Page, Table, counted
from recon.api.run import Run
from recon.closing import closer
from recon.closing.approval import Signer, needs_approval
from recon.closing.changes import Changes
from recon.closing.closer import IN_TRANSIT, Standing
from recon.closing.figures import Figures, figures_of
from recon.closing.periods import Period, parse_period
from recon.closing.records import closes_of, next_period
from recon.closing.schedules import Evidence, Judge, Schedules
from recon.closing.sections import load_prior_period
from recon.closing.setting_changes import SettingChange, setting_changes
from recon.ledger.balances import AccountBalance, trial_balance
from recon.model.calendars import When, parse_when
from recon.model.errors import InputError
from recon.model.money import format_money
from recon.model.sql import frame
from recon.store import ingest
from recon.store.store import Store
from recon.store.tables import scan

if TYPE_CHECKING:
    import polars as pl

_SHOWN_MAX = 50


class CloseStatus(Page):
    """``marker`` is set once the period is closed, and all figures are then as they were sealed.

    Where a close ``needs_approval``, ``request`` says who has asked for it, and when.
    """

    def __init__(self, store: Store, standing: Standing, judge: Judge) -> None:
        self._store, self._standing = store, standing
        self.period, self.blockers = standing.period, standing.blockers
        self.changes, self.unsealed = standing.changes, standing.unsealed
        self.request, self.needs_approval = standing.request, needs_approval(standing.snapshot)
        close = standing.close
        self.marker = close.marker if close else None
        self.snapshot = close.snapshot(store) if close else standing.snapshot
        self.settings = self.snapshot.settings
        earlier = [c for c in closes_of(self.snapshot) if c.period_end < self.period.first_day]
        self._last = earlier[-1] if earlier else None
        self.since_seq = self._last.journal_seq if self._last else 0
        closing = close or standing.today
        assert closing
        self._evidence = Evidence(store, self.period, judge, closing)
        if standing.result and standing.result.as_of == self.period.ends_at:
            self._evidence.at_end = standing.result

    @property
    def as_of(self) -> datetime:
        """The moment as of which the period is judged, or was at its close, in the book's zone."""
        judged = self.marker or self._standing.result
        assert judged
        return judged.as_of.astimezone(self.settings.zone)

    @property
    def setting_changes(self) -> list[SettingChange]:
        """Those since the last close that can clear a break."""
        return setting_changes(self.snapshot, self.since_seq)

    @cached_property
    def judged(self) -> Run | None:
        """The run that judged the period just now. One closed before has none."""
        return Run(self._standing.result) if self._standing.result else None

    @cached_property
    def at_end(self) -> Run:
        """The books as of the period's last instant, whose bridge agrees with its trial balance."""
        return Run(self._evidence.at_end)

    @property
    def schedules(self) -> Schedules:
        """The roll-forward, fee rates, bridges, their items and the decisions, as frames."""
        return self._evidence.schedules

    @property
    def figures(self) -> dict[str, Figures]:
        return figures_of(self.snapshot, self.period)

    @property
    def last_period(self) -> tuple[Period, dict[str, Figures]]:
        """The period before, with its figures as closed if it was."""
        if self._last and (self.period.first_day - self._last.period_end).days == 1:
            snapshot = self._last.snapshot(self._store)
            return self._last.period, figures_of(snapshot, self._last.period)
        before = self.period.before(self.settings.zone)
        return before, figures_of(self.snapshot, before)

    @property
    def trial_balance(self) -> list[AccountBalance]:
        return trial_balance(self.snapshot, self.period.ends_at)

    @property
    def in_transit(self) -> pl.DataFrame:
        """The items on their way at the period's last instant, as they are or would be sealed."""
        if close := self._standing.close:
            tables = self.snapshot.tables()
            source = scan(tables.con, "carried", tables.locate([close.in_transit]))
            return frame(tables.con, f"FROM {source}")
        return frame(self._evidence.at_end.con, IN_TRANSIT)

    @property
    def prior_period(self) -> pl.DataFrame:
        """Late changes carried into this period: one row an old or new version of an entry."""
        tables = self.snapshot.tables()
        load_prior_period(tables, self.snapshot, self.since_seq)
        return frame(
            tables.con, "FROM sealed_prior_period ORDER BY seq, ledger_entry_id, version DESC"
        )

    def to_dict(self) -> dict[str, Any]:
        """What ``recon close --json`` prints."""
        days = {"period_start": str(self.period.first_day), "period_end": str(self.period.last_day)}
        blockers = [asdict(blocker) for blocker in self.blockers]
        marker = self.marker.to_dict() if self.marker else days
        notes = {"notes": self._notes()} if self._notes() else {}
        return marker | {"closed": bool(self.marker), "blockers": blockers} | notes

    def blocks(self) -> list[Block]:
        reasons = [(f"- {blocker.message}",) for blocker in self.blockers]
        as_of = f"{self.as_of:%Y-%m-%d %H:%M %Z}"
        if not (marker := self.marker):
            verdict = "cannot be closed:" if reasons else "can be closed."
            return [Table(f"As of {as_of}, {self.period} {verdict}", (), reasons), *self._notes()]
        net = [format_money(n, code) for code, n in sorted(marker.net_minor_units.items())]
        rows = [
            ("closed at", f"{marker.closed_at.astimezone(self.settings.zone):%Y-%m-%d %H:%M %Z}"),
            ("closed by", marker.signers),
            ("judged as of", as_of),
            ("entries", f"{marker.entry_count:,}"),
            ("net on clearing", ", ".join(net) or "nothing"),
            ("checksum", marker.checksum),
            ("seal", marker.seal),
        ]
        advice = "Keep a copy of the seal outside the book: it proves something only against that."
        notes = [blocker.message for blocker in self.blockers] or [advice]
        return [Table(f"{self.period} is closed.", (), rows), *notes]

    def _notes(self) -> list[str]:
        """What to know before closing, though it blocks nothing."""
        notes = [self.unsealed, *(f"Setting changed: {c}." for c in self.setting_changes)]
        if self.request and not self.blockers:
            notes.append(self.request.message)
        return [] if self.marker else [note for note in notes if note]


def close_status(
    store: Store,
    judge: Judge,
    period: str | None,
    as_of: When | None,
    signer: Signer | None,
    confirm: Callable[[str], object] | None,
) -> CloseStatus:
    """With a ``signer``, the period is closed if it can be."""
    if signer and not period:
        raise InputError("Name the period to close, such as 2026-09: a close is for good.")
    zone = store.settings.zone
    moment = parse_when(as_of, zone)
    chosen = parse_period(period, moment, zone) if period else next_period(ingest.current(store))
    act = partial(closer.close, signer=signer, confirm=confirm) if signer else closer.assess
    return CloseStatus(store, act(store, chosen, None if as_of is None else moment, judge), judge)


def changes_table(title: str, changes: Changes) -> Table:
    rows = [(c.ledger_entry_id, c.change, c.detail) for c in changes.listed[:_SHOWN_MAX]]
    first = f", the first {len(rows)}" if changes.count > len(rows) else ""
    return Table(f"{title} ({counted(changes.count, 'entry')}{first}):", (), rows)
