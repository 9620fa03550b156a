"""What the journal keeps of a close, and of late changes carried out of a closed period."""

import hashlib
from datetime import UTC, date, datetime
from typing import Any

import msgspec
from msgspec import Struct

from recon.closing.periods import Period, parse_period
from recon.ledger.balances import entries_by_day
from recon.model.calendars import DAY, When, end_of, parse_when
from recon.model.errors import InputError
from recon.model.settings import Settings
from recon.store import ingest
from recon.store.files import File
from recon.store.snapshot import Snapshot
from recon.store.store import Store


class Marker(Struct, frozen=True, kw_only=True):
    """A closed period. ``seal`` covers every other field; docs/closing.md gives the bytes."""

    format: int = 1
    period_start: date
    period_end: date
    starts_at: datetime
    ends_at: datetime
    closed_at: datetime
    as_of: datetime  # the moment as of which the books were judged
    journal_seq: int  # the snapshot that was sealed
    entry_count: int
    net_minor_units: dict[str, int]
    checksum: str
    digests: dict[str, str]
    previous_seal: str = ""
    seal: str = ""
    closed_by: str = ""
    approved_by: str = ""

    @property
    def period(self) -> Period:
        return Period(self.period_start, self.period_end, self.starts_at, self.ends_at)

    @property
    def signers(self) -> str:
        approval = f", approved by {self.approved_by}" * bool(self.approved_by)
        return (self.closed_by or "not recorded") + approval

    def to_dict(self) -> dict[str, Any]:
        """What ``recon close --json`` prints, and what an audit pack's marker.json holds."""
        values = {name: getattr(self, name) for name in Marker.__struct_fields__}
        for name in ("closed_by", "approved_by"):
            if not values[name]:  # a seal made without the name must not gain a field
                del values[name]
        return values | {
            name: f"{value:%Y-%m-%dT%H:%M:%S.%fZ}" if isinstance(value, datetime) else str(value)
            for name, value in values.items()
            if isinstance(value, date)
        }

    def computed_seal(self) -> str:
        fields: dict[str, object] = {}
        for name, value in self.to_dict().items():
            if isinstance(value, dict):
                fields |= {f"{name}.{key}": inner for key, inner in value.items()}
            elif name != "seal":
                fields[name] = value
        lines = (f"{len(k)}:{k},{len(str(v).encode())}:{v},\n" for k, v in sorted(fields.items()))
        return hashlib.sha256("".join(lines).encode()).hexdigest()


class Close(Marker, frozen=True, kw_only=True):
    """The ``close`` event: the marker, with what it seals that the book's rows cannot give."""

    settings: str
    in_transit: File

    @property
    def marker(self) -> Marker:
        return Marker(**{name: getattr(self, name) for name in Marker.__struct_fields__})

    @property
    def own_settings(self) -> Settings:
        return msgspec.json.decode(self.settings, type=Settings)

    def snapshot(self, store: Store) -> Snapshot:
        """The rows and the settings that were sealed."""
        return store.snapshot(self.journal_seq, self.own_settings)


class Carry(Struct, frozen=True, kw_only=True):
    """The ``carry`` event. It answers for every late change up to ``journal_seq``."""

    who: str
    why: str
    at: datetime
    journal_seq: int
    entry_count: int
    changes: File


def sealed_settings(settings: Settings) -> str:
    """All but [exposure], which has no bearing on the books and may hold keys."""
    tables = msgspec.to_builtins(settings)
    del tables["exposure"]
    return msgspec.json.format(msgspec.json.encode(tables, order="sorted")).decode() + "\n"


def closes_of(snapshot: Snapshot) -> list[Close]:
    """Oldest first."""
    events = snapshot.journal.events("close", upto=snapshot.seq)
    return [msgspec.convert(event.body, Close) for event in events]


def carries_of(snapshot: Snapshot, after: int = 0) -> list[Carry]:
    events = snapshot.journal.events("carry", after=after, upto=snapshot.seq)
    return [msgspec.convert(event.body, Carry) for event in events]


def close_of(snapshot: Snapshot, period: Period) -> Close | None:
    return next((close for close in closes_of(snapshot) if close.period.days == period.days), None)


def closed_periods(snapshot: Snapshot, text: str) -> list[Close]:
    """The close, or the run of closes, that covers exactly these days."""
    period = parse_period(text, datetime.now(UTC), snapshot.settings.zone)
    run = [c for c in closes_of(snapshot) if period.first_day <= c.period_start <= period.last_day]
    if run and (run[0].period_start, run[-1].period_end) == period.days:
        return run
    closed = ", ".join(str(close.period) for close in closes_of(snapshot)) or "none"
    raise InputError(f"{period} is not a closed period, or a run of them. Closed so far: {closed}.")


def next_period(snapshot: Snapshot) -> Period:
    zone = snapshot.settings.zone
    if closes := closes_of(snapshot):
        return Period.to_month_end(closes[-1].period_end + DAY, zone)
    start = snapshot.settings.start_date or date.min
    days = (day for day in entries_by_day(snapshot) if day >= start)
    return Period.to_month_end(min(days, default=datetime.now(zone).date()).replace(day=1), zone)


def standing_at(store: Store, as_of: When | None) -> tuple[Snapshot, datetime]:
    """The book whose balances stand then. A closed date keeps its sealed rows and instants."""
    snapshot = ingest.current(store)
    for close in closes_of(snapshot):
        zone = close.own_settings.zone
        moment = parse_when(as_of, zone)
        if moment == end_of(close.period_end, zone):  # the zone's rules may have changed since
            moment = close.ends_at
        if moment <= close.ends_at:
            return close.snapshot(store), moment
    return snapshot, parse_when(as_of, snapshot.settings.zone)
