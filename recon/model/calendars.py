"""Business days, and the instants and dates that users type."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from functools import cache

from recon.model.errors import InputError
from recon.model.zones import Zone

When = str | date | datetime
DAY = timedelta(days=1)
TICK = timedelta(microseconds=1)  # the finest time that a book holds
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

# Banks do not keep the public calendar: the Fed opens on the Friday before a Saturday holiday, and
# Danish banks close on four days that are no holiday. They are closed when any of these is. Each is
# a market, or a country with a region or a category of the holidays library.
_EURO = "AT BE BG CY DE EE ES FI FR GR HR IE IT LT LU LV MT NL PT SI SK"
_BANK_CALENDARS = {code: f"{code} ECB" for code in _EURO.split()} | {
    "US": "FED", "GB": "GB-ENG", "UK": "GB-ENG", "CA": "CA:government XTSE", "CH": "CH-ZH CH-BE",
    "AU": "AU-NSW AU-NSW:bank", "DK": "XCSE", "SE": "XSTO", "NO": "XOSL", "JP": "JP JP:bank",
}  # fmt: skip


@cache
def business_calendar(name: str) -> Callable[[date], bool]:
    """The test for a business day under a ``calendar`` setting."""
    if name == "every-day":
        return lambda day: True
    if name == "weekdays":
        return lambda day: day.weekday() < 5
    country, _, region = name.partition("-")
    names = _BANK_CALENDARS.get(country, "").split()
    try:
        calendars = [_calendar(each) for each in names + [name] * bool(region or not names)]
    except (NotImplementedError, ValueError):
        raise InputError(
            f'has an unknown calendar {name!r}. Use "weekdays", "every-day", "ECB" or a '
            'country code such as "US", "GB" or "DE-BY".'
        ) from None
    return lambda day: all(is_open(day) for is_open in calendars)


def _calendar(name: str) -> Callable[[date], bool]:
    import holidays

    place, _, category = name.partition(":")
    code, _, region = place.partition("-")
    if len(code) != 2:
        return holidays.financial_holidays(code).is_working_day
    categories = (category,) if category else None
    return holidays.country_holidays(code, region or None, categories=categories).is_working_day


def add_business_days(day: date, count: int, calendar: str) -> date:
    is_open = business_calendar(calendar)
    step, left = DAY if count > 0 else -DAY, abs(count)
    while left:
        day += step
        left -= is_open(day)
    return day


def epoch_us(instant: datetime) -> int:
    return (instant - _EPOCH) // TICK


def from_epoch_us(microseconds: int) -> datetime:
    return _EPOCH + microseconds * TICK


def start_of(day: date, zone: Zone) -> datetime:
    start = datetime.combine(day, time.min, zone).astimezone(UTC)
    while (start - TICK).astimezone(zone).date() == day:  # clocks went back, so midnight came twice
        start -= timedelta(minutes=15)
    return start


def end_of(day: date, zone: Zone) -> datetime:
    return start_of(day + DAY, zone) - TICK


def refuse_future(what: str, day: date, zone: Zone) -> None:
    if day > (today := datetime.now(zone).date()):
        raise InputError(f"{what} names {day}, a day that has not come. Give {today} or earlier.")


def parse_date(value: str | date) -> date:
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    try:
        return date.fromisoformat(value.strip())
    except ValueError:
        raise InputError(f"{value!r} is not a date. Write it like 2026-09-30.") from None


def parse_when(value: When | None, zone: Zone) -> datetime:
    """An instant in UTC. None is now, a date is its end, and a bare time is read in ``zone``."""
    if value is None:
        return datetime.now(UTC)
    try:
        if isinstance(value, str):
            text = value.strip()
            value = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        if not 1900 <= value.year <= 2999:
            raise ValueError
        if not isinstance(value, datetime):
            return end_of(value, zone)
        return value.replace(tzinfo=value.tzinfo or zone).astimezone(UTC)
    except (ValueError, AttributeError):
        raise InputError(
            f"{str(value)!r} is not a date or time from 1900 to 2999. "
            "Write it like 2026-09-30 or 2026-09-30T18:00Z."
        ) from None
