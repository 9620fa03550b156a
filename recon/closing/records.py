"""What the journal keeps of a close, and of late changes carried out of a closed period."""

import hashlib
from datetime import UTC, date, datetime
from typing import Any

import msgspec
from msgspec import Struct

from recon.closing.periods import Period, parse_period
from recon.model.calendars import DAY, from_epoch_us
from recon.model.errors import InputError
from recon.store import ingest
from recon.store.files import File
from recon.store.snapshot import Snapshot
from recon.store.store import Store


class Marker(Struct, frozen=True, kw_only=True):
    """A closed period. ``seal`` covers every other field; docs/audit.md gives the bytes."""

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

    @property
    def period(self) -> Period:
        return Period(self.period_start, self.period_end, self.starts_at, self.ends_at)

    def to_dict(self) -> dict[str, Any]:
        """What ``recon close --json`` prints, and what an audit pack's marker.json holds."""
        values = {name: getattr(self, name) for name in Marker.__struct_fields__}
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
        lines = (f"{len(k)}:{k},{len(str(v))}:{v},\n" for k, v in sorted(fields.items()))
        return hashlib.sha256("".join(lines).encode()).hexdigest()


class Close(Marker, frozen=True, kw_only=True):
    """The ``close`` event: the marker, with what it seals that the book's rows cannot give."""

    settings: str
    in_transit: File

    @property
    def marker(self) -> Marker:
        return Marker(**{name: getattr(self, name) for name in Marker.__struct_fields__})


class Carry(Struct, frozen=True, kw_only=True):
    """The ``carry`` event. It answers for every late change up to ``journal_seq``."""

    who: str
    why: str
    at: datetime
    journal_seq: int
    entry_count: int
    changes: File


def closes_of(snapshot: Snapshot) -> list[Close]:
    """Oldest first."""
    events = snapshot.journal.events("close", upto=snapshot.seq)
    return [msgspec.convert(event.body, Close) for event in events]


def carries_of(snapshot: Snapshot, after: int = 0) -> list[Carry]:
    events = snapshot.journal.events("carry", after=after, upto=snapshot.seq)
    return [msgspec.convert(event.body, Carry) for event in events]


def close_of(snapshot: Snapshot, period: Period) -> Close | None:
    return next((close for close in closes_of(snapshot) if close.period.days == period.days), None)


def closed_period(snapshot: Snapshot, text: str) -> Close:
    period = parse_period(text, datetime.now(UTC), snapshot.settings.zone)
    if close := close_of(snapshot, period):
        return close
    closed = ", ".join(str(close.period) for close in closes_of(snapshot)) or "none"
    raise InputError(f"{period} is not a closed period. Closed so far: {closed}.")


def next_period(snapshot: Snapshot) -> Period:
    zone = snapshot.settings.zone
    if closes := closes_of(snapshot):
        return Period.to_month_end(closes[-1].period_end + DAY, zone)
    times = [part.first_us for part in snapshot.parts("ledger")]
    first = from_epoch_us(min(times)) if times else datetime.now(UTC)
    day = snapshot.settings.start_date or first.astimezone(zone).date()
    return Period.to_month_end(day.replace(day=1), zone)


def snapshot_at(store: Store, moment: datetime) -> Snapshot:
    """The rows whose balances stand at a moment: a closed date keeps those of its close."""
    snapshot = ingest.current(store)
    close = next((close for close in closes_of(snapshot) if moment <= close.ends_at), None)
    return store.snapshot(close.journal_seq) if close else snapshot
