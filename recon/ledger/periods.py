"""Where the closed past ends. The journal's ``close`` events say so."""

from datetime import date, datetime

from recon.model.calendars import DAY, TICK, epoch_us, start_of
from recon.model.errors import RefusedError
from recon.model.sql import Steps
from recon.store.snapshot import Snapshot

_steps = Steps(__file__)


def first_open_instant(snapshot: Snapshot) -> datetime | None:
    """The earliest time at which an entry may be posted, or None if nothing is closed."""
    last = snapshot.journal.execute(_steps.text("last_close"), {"upto": snapshot.seq})
    return datetime.fromisoformat(last[0][0]) + TICK if last else None


def first_open_day(snapshot: Snapshot) -> date | None:
    """The first day that is open from its start, or None if nothing is closed."""
    if not (instant := first_open_instant(snapshot)):
        return None
    zone = snapshot.settings.zone
    day = instant.astimezone(zone).date()
    return day if start_of(day, zone) == instant else day + DAY


def refuse_closed(snapshot: Snapshot, what: str, occurred_us: int) -> None:
    opens = first_open_instant(snapshot)
    if opens and occurred_us < epoch_us(opens):
        raise RefusedError(
            f"{what} is dated in a closed period, so nothing was posted. "
            f"Date it {first_open_day(snapshot)} or later."
        )
