"""The period in a report's title, such as "September 1-30, 2026"."""

import re
from calendar import monthrange
from datetime import date

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_ENDINGS = "(?:r?uary|ch|il|e|y|ust|t|(?:t?em|o)ber)?"
_END = (
    r"(?:(\d\d?) )?(?:("
    + "|".join(_MONTHS)
    + r")"
    + _ENDINGS
    + r"\.? ?)?(?:(\d\d?)\b)?,? ?(?:(\d{4}))?"
)
_PERIOD = re.compile(rf"(?:for the period |from )?{_END}(?: ?(?:-|\u2013|to|through) ?{_END})?")


def period_in(title: str) -> tuple[date, date] | None:
    """Its first and last day. Each end takes the month or year that it lacks from the other."""
    found = _PERIOD.fullmatch(" ".join(title.lower().split()))
    if not found:
        return None
    first, last = found.groups()[:4], found.groups()[4:]
    last = last if any(last) else first
    try:
        return _day(first, last, is_last=False), _day(last, first, is_last=True)
    except (ValueError, TypeError):
        return None


def _day(end: tuple[str, ...], other: tuple[str, ...], *, is_last: bool) -> date:
    year, month = int(end[3] or other[3]), _MONTHS.index(end[1] or other[1]) + 1
    return date(
        year, month, int(end[0] or end[2] or (monthrange(year, month)[1] if is_last else 1))
    )
