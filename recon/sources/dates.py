"""Dates and times as people write them, respelled as ISO 8601 or refused.

SQL cuts each time into its day, clock and zone. A file has few different days and zones, so those
are judged here, and together: one 25/03 settles how every 03/04 is read.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

from recon.model.errors import InputError
from recon.model.sql import Connection
from recon.sources import cells, zones
from recon.sources.plan import STEPS, TIMES, Plan, Table, key
from recon.sources.reading import Request, bad_row, feed_table, shown

_MONTHS = (
    "january januar janvier janv enero ene",
    "february februar fevrier fevr febrero",
    "march marz mrz mars marzo",
    "april avril avr abril abr",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet juil julio",
    "august aout agosto ago",
    "september sept septembre septiembre",
    "october oktober okt octobre octubre",
    "november novembre noviembre",
    "december dezember dez decembre diciembre dic",
)
_MONTH_NUMBERS = {
    name: str(number)
    for number, names in enumerate(_MONTHS, 1)
    for name in (*names.split(), names[:3])
}
_FILLERS = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th)\b", re.I)
_ORDERS = {"dmy": "%d/%m/%Y", "mdy": "%m/%d/%Y", "ymd": "%y/%m/%d"}
_PARTS = {"d": "day", "m": "month", "y": "year"}
_ISO = re.compile(r"\d{4}-\d\d-\d\d")


def swaps_iso(table: Table, plan: Plan) -> bool:
    """Whether 2026-03-04 is 3 April. Not in a workbook or Parquet, whose dates we spell."""
    is_written = table.is_text or plan.header.is_json
    return is_written and _order_of(plan.options.date_format or "") == "ydm"


def respell(con: Connection, request: Request, table: Table, plan: Plan) -> None:
    """Make ``read_iso``: each different time of ``read_text``, beside its plain spelling."""
    times = " UNION ALL ".join(
        f"SELECT source_row, {name} AS spelled FROM read_text"
        for name, cell in cells.bound(plan).items()
        if cell.type in TIMES
    )
    con.execute(
        f"CREATE OR REPLACE TEMP TABLE read_times AS WITH times AS ({times}) "
        f"FROM ({STEPS.text('time_parts')}\n)"
    )
    days = _days(request, table, plan, _distinct(con, "day"))
    offsets = {}
    for zone, row, spelled in _distinct(con, "zone"):
        offsets[zone] = zones.resolve(zone, plan.options.source_timezone)
        if offsets[zone] is None:
            chosen = plan.options.source_timezone
            problem = f"is not one of {chosen}" if chosen else "is unknown or names several zones"
            raise bad_row(
                request,
                row,
                f"the zone {shown(zone)} of {shown(spelled)} {problem}. "
                f"Set source_timezone in {feed_table(request)} to the one that is meant, such as "
                '"America/Chicago" or "Asia/Shanghai" for CST.',
                wants="source_timezone",
            )
    con.execute(
        STEPS.text("iso_times"),
        {
            "days": list(days),
            "iso_days": [day.isoformat() for day in days.values()],
            "zones": list(offsets),
            "meanings": [str(meaning) for meaning in offsets.values()],
        },
    )


def _distinct(con: Connection, part: str) -> list[tuple[str, int, str]]:
    return con.execute(
        f"SELECT {part}, min(source_row) AS first, arg_min(spelled, source_row) FROM read_times "
        f"WHERE {part} IS NOT NULL GROUP BY {part} ORDER BY first, {part}"
    ).fetchall()


def _days(
    request: Request, table: Table, plan: Plan, found: list[tuple[str, int, str]]
) -> dict[str, date]:
    declared = plan.options.date_format
    readings = {}
    orders = set(_ORDERS)
    for day, row, spelled in found:
        is_iso = _ISO.fullmatch(day) and not swaps_iso(table, plan)
        readings[day] = _readings(day, None if is_iso else declared)
        if not readings[day]:
            raise _unreadable(request, row, spelled, declared)
        if "" not in readings[day]:
            orders &= readings[day].keys()
        if not orders:
            raise bad_row(
                request,
                row,
                f"{shown(spelled)} has day and month in another order than the rows above it. "
                "Write all dates one way, and say which with date_format.",
            )
    days = {}
    for day, row, spelled in found:
        meant = {value: order for order, value in readings[day].items() if order in {"", *orders}}
        if len(meant) > 1:
            firsts = " or ".join(f"{_PARTS[order[0]]} first" for order in meant.values())
            dates = " or ".join(f"{value.day} {value:%B %Y}" for value in meant)
            formats = " or ".join(f'"{_ORDERS[order]}"' for order in meant.values())
            raise bad_row(
                request,
                row,
                f"{shown(spelled)} can be read {firsts} ({dates}), and no other row settles it. "
                f"Set date_format = {formats} in {feed_table(request)}.",
                wants="date_format",
            )
        days[day] = next(iter(meant))
    return days


def _unreadable(request: Request, row: int, spelled: str, declared: str | None) -> InputError:
    if re.fullmatch(r"\d{5}([.,]\d+)?", spelled):
        problem = "is a spreadsheet's day number. Format the column as dates, and save it again."
        return bad_row(request, row, f"{shown(spelled)} {problem}")
    how = f" in the date_format {declared!r}" if declared else ""
    return bad_row(
        request,
        row,
        f"{shown(spelled)} is not a date from 1900 to 2999{how}. Write it like 2026-09-30, or "
        f'give its spelling in {feed_table(request)}, like date_format = "%d/%m/%Y".',
    )


def _readings(day: str, declared: str | None) -> dict[str, date]:
    """The dates that the text could be, by the order of its parts; "" where that is certain."""
    words = re.findall(r"[0-9]+|[^\W\d]+", _FILLERS.sub("", day[:60]))
    parts = [word if word.isdigit() else _MONTH_NUMBERS.get(key(word), "?") for word in words]
    orders = _orders(day, words) if len(words) == 3 else {}
    if declared:
        pattern = re.split(r"[ T,]*%[HI]", declared)[0]
        with suppress(ValueError, re.error):
            return _in_range({"": datetime.strptime(day, pattern).replace(tzinfo=UTC).date()})
        # A spreadsheet changes separators and the year's length, but keeps the order.
        order = _order_of(pattern)
        if len(order) == 3 and ("" not in orders or orders[""][0] == order[0] == "y"):
            orders = {"": order}
    elif re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])\d\d", day):
        parts, orders = [day[:4], day[4:6], day[6:]], {"": "ymd"}
    readings = {}
    for name, order in orders.items():
        with suppress(ValueError, KeyError, OverflowError):
            year, month, number = (dict(zip(order, parts, strict=True))[part] for part in "ymd")
            century = (2000 if int(year) < 69 else 1900) if len(year) == 2 else 0
            readings[name] = date(century + int(year), int(month), int(number))
    return _in_range(readings)


def _order_of(date_format: str) -> str:
    return "".join(re.findall(r"%-?([dmyY])", date_format)).lower()


def _orders(day: str, words: list[str]) -> dict[str, str]:
    if len(words[0]) == 4 and words[0].isdigit():
        return {"": "ymd"}
    if not words[0].isdigit():
        return {"": "mdy"}
    if not words[1].isdigit():
        return {"": "dmy"}
    if "." in day:  # no locale writes the month first with dots, nor a short year
        return {"dmy": "dmy"}
    may_start_with_year = len(words[0]) == len(words[2]) == 2
    return {order: order for order in _ORDERS if order != "ymd" or may_start_with_year}


def _in_range(readings: dict[str, date]) -> dict[str, date]:
    return {order: day for order, day in readings.items() if 1900 <= day.year <= 2999}
