"""Time zones by the rules that DuckDB bundles, which the SQL uses too.

Python's own rules come from the machine, and may put midnight elsewhere.
"""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

import duckdb

# One row a quarter hour of a day: its offset from UTC as a local time, and as a time in UTC.
_OFFSETS = """
SELECT
    clock - timezone('UTC', timezone($zone, clock)),
    timezone($zone, timezone('UTC', clock)) - clock
FROM range($day::TIMESTAMP, $day::TIMESTAMP + INTERVAL 1 DAY, INTERVAL 15 MINUTE) AS day(clock)
ORDER BY clock
"""


@dataclass(frozen=True)
class Zone(tzinfo):
    key: str

    def utcoffset(self, local: datetime | None) -> timedelta | None:
        return self._offsets(local)[0] if local else None

    def fromutc(self, utc: datetime) -> datetime:
        """With a fixed offset, so that an hour which comes twice is never in doubt."""
        offset = self._offsets(utc)[1]
        # DuckDB has no abbreviations such as CEST. Python's will do where its offset agrees.
        labelled = utc.replace(tzinfo=UTC).astimezone(ZoneInfo(self.key))
        name = labelled.tzname() if labelled.utcoffset() == offset else None
        return (utc + offset).replace(tzinfo=timezone(offset, name) if name else timezone(offset))

    def tzname(self, local: datetime | None) -> str:
        return self.key

    def dst(self, local: datetime | None) -> None:
        return None

    def _offsets(self, clock: datetime) -> tuple[timedelta, timedelta]:
        if self.key == "UTC":
            return timedelta(), timedelta()
        return _day_offsets(self.key, clock.date())[clock.hour * 4 + clock.minute // 15]


def is_zone(name: str) -> bool:
    """DuckDB alone would also take names that mislead, such as BST for Bangladesh."""
    try:
        ZoneInfo(name)
        datetime.now(Zone(name))
    except (KeyError, ValueError, OSError, duckdb.Error):
        return False
    return True


@lru_cache(maxsize=1000)
def _day_offsets(zone: str, day: date) -> list[tuple[timedelta, timedelta]]:
    with _connection().cursor() as con:
        return con.execute(_OFFSETS, {"zone": zone, "day": day}).fetchall()


@cache
def _connection() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
