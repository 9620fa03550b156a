"""The zones that exports name: offsets, IANA names and abbreviations."""

import re
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from recon.model.zones import is_zone

# In minutes east of UTC, commonest first. CST, IST and AST each name several zones in which
# merchants trade, so they are absent: the source_timezone setting says which is meant.
_ABBREVIATIONS = {
    "CET": 60, "CEST": 120, "UTC": 0, "GMT": 0, "BST": 60, "PST": -480, "PDT": -420, "EST": -300,
    "EDT": -240, "CDT": -300, "MST": -420, "MDT": -360, "Z": 0, "WET": 0, "WEST": 60, "EET": 120,
    "EEST": 180, "MEZ": 60, "MESZ": 120, "MSK": 180, "SAST": 120, "AKST": -540, "AKDT": -480,
    "HST": -600, "ADT": -180, "NST": -210, "NDT": -150, "BRT": -180, "SGT": 480, "HKT": 480,
    "MYT": 480, "JST": 540, "KST": 540, "AWST": 480, "ACST": 570, "ACDT": 630, "AEST": 600,
    "AEDT": 660, "NZST": 720, "NZDT": 780,
}  # fmt: skip
_OFFSET = re.compile(r"(?![+-][0-9]$)(?:GMT|UTC)? ?([+-])([01]?[0-9])(?::?([0-5][0-9]))?(?: .*)?")


@cache
def abbreviations(source_timezone: str | None) -> dict[str, int]:
    """The common abbreviations, and above them those of the feed's own zone."""
    own = {}
    if source_timezone:
        for month in (1, 7):
            moment = datetime(2025, month, 15, tzinfo=ZoneInfo(source_timezone))
            own[moment.tzname() or ""] = (moment.utcoffset() or timedelta()) // timedelta(minutes=1)
    return _ABBREVIATIONS | own


def resolve(zone: str, source_timezone: str | None) -> int | str | None:
    """Minutes east of UTC, or an IANA name, or None where the text does not settle it."""
    if offset := _OFFSET.fullmatch(zone):
        return int(offset[1] + "1") * (60 * int(offset[2]) + int(offset[3] or 0))
    if "/" not in zone:
        known = abbreviations(source_timezone)
        # The zone database has no letters for Dubai, Istanbul or Bangkok, though exports do.
        is_unlettered = any(name[0] in "+-" for name in known)
        is_own = is_unlettered and re.fullmatch(r"[A-Za-z]{2,4}T", zone)
        return known.get(zone.upper(), source_timezone if is_own else None)
    return zone if is_zone(zone) else None
