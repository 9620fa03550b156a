"""Small parts are taken together, so that years of daily files have few derived files."""

from collections import defaultdict
from collections.abc import Iterable

from recon.store.files import fingerprint
from recon.store.manifest import PENDING, Part

Segment = tuple[Part, ...]  # parts of one feed that share their derived files

_JOINED_AT_ONCE = 8
_MOST_ROWS = 500_000


def segments_of(parts: Iterable[Part]) -> list[Segment]:
    """Eight segments of equal length become one, so a new part seldom changes an older segment."""
    feeds: defaultdict[object, list[Segment]] = defaultdict(list)
    for part in parts:
        stack = feeds[part.gateway, part.number == PENDING]
        stack.append((part,))
        while len(stack) >= _JOINED_AT_ONCE and len(stack[-_JOINED_AT_ONCE]) == len(stack[-1]):
            joined = sum(stack[-_JOINED_AT_ONCE:], ())
            if sum(member.count for member in joined) > _MOST_ROWS:
                break
            stack[-_JOINED_AT_ONCE:] = [joined]
    return [segment for stack in feeds.values() for segment in stack]


def name_of(segment: Segment) -> str:
    return fingerprint([(part.number, part.rows.digest, part.gateway) for part in segment])
