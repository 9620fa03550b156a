"""A period as a user names it, and the two instants that bound it."""

import re
from dataclasses import dataclass
from datetime import date, datetime

from recon.model.calendars import DAY, end_of, start_of
from recon.model.errors import InputError
from recon.model.zones import Zone


@dataclass(frozen=True)
class Period:
    """Both days, and both instants, belong to it."""

    first_day: date
    last_day: date
    starts_at: datetime
    ends_at: datetime

    @classmethod
    def of(cls, first_day: date, last_day: date, zone: Zone) -> "Period":
        return cls(first_day, last_day, start_of(first_day, zone), end_of(last_day, zone))

    @classmethod
    def to_month_end(cls, first_day: date, zone: Zone) -> "Period":
        next_month = (first_day.replace(day=28) + 4 * DAY).replace(day=1)
        return cls.of(first_day, next_month - DAY, zone)

    @property
    def days(self) -> tuple[date, date]:
        return self.first_day, self.last_day

    @property
    def is_month(self) -> bool:
        after = self.last_day + DAY
        return self.first_day == self.last_day.replace(day=1) and after.day == 1

    def before(self, zone: Zone) -> "Period":
        """The month before a month; before any other period, as many days."""
        eve = self.first_day - DAY
        first = eve.replace(day=1) if self.is_month else eve - (self.last_day - self.first_day)
        return Period.of(first, eve, zone)

    def __str__(self) -> str:
        return f"{self.first_day:%Y-%m}" if self.is_month else f"{self.first_day}..{self.last_day}"


def parse_period(text: str, now: datetime, zone: Zone) -> Period:
    """``2026-09``, ``2026-09-01..2026-09-28``, or ``last-month`` counted from ``now``."""
    name = str(text).strip()
    if name == "last-month":
        return Period.to_month_end(now.astimezone(zone).date().replace(day=1), zone).before(zone)
    try:
        if re.fullmatch(r"(19|2\d)\d\d-\d\d", name):
            return Period.to_month_end(date.fromisoformat(f"{name}-01"), zone)
        first, last = map(date.fromisoformat, name.split(".."))
        if date(1900, 1, 1) <= first <= last <= date(2999, 12, 31):
            return Period.of(first, last, zone)
    except ValueError:
        pass
    raise InputError(
        f"{text!r} is not a period. Write 2026-09, 2026-09-01..2026-09-28 or last-month."
    )
