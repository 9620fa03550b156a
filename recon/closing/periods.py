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
        return cls.of(first_day, _month_end(first_day), zone)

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


def _month_end(day: date) -> date:
    return (day.replace(day=28) + 4 * DAY).replace(day=1) - DAY


def parse_period(text: str, now: datetime, zone: Zone) -> Period:
    """``2026-09``, ``2026-Q3``, a range of months or of days, or ``last-month`` from ``now``."""
    name = str(text).strip()
    if name == "last-month":
        return Period.to_month_end(now.astimezone(zone).date().replace(day=1), zone).before(zone)
    try:
        if re.fullmatch(r"(19|2\d)\d\d-\d\d", name):
            return Period.to_month_end(date.fromisoformat(f"{name}-01"), zone)
        if quarter := re.fullmatch(r"(\d{4})-?Q([1-4])", name, re.IGNORECASE):
            month = 3 * int(quarter[2])
            name = f"{quarter[1]}-{month - 2:02}..{quarter[1]}-{month:02}"
        if months := re.fullmatch(r"(\d{4}-\d\d)\.\.(\d{4}-\d\d)", name):
            first, last = (date.fromisoformat(f"{month}-01") for month in months.groups())
            last = _month_end(last)
        else:
            first, last = map(date.fromisoformat, name.split(".."))
        if date(1900, 1, 1) <= first <= last <= date(2999, 12, 31):
            return Period.of(first, last, zone)
    except (ValueError, OverflowError):
        pass
    raise InputError(
        f"{text!r} is not a period. Write 2026-09, 2026-Q3, 2026-09-01..2026-09-28 or last-month."
    )
