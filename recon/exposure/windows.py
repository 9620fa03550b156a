"""When a payment can have moved money."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from recon.exposure.assets import Asset
from recon.exposure.records import Claim, Exposure, Link, Ref

# The SDK signs within a reservation's 120 s, and an EVM signature lasts at most 60 s.
SIGNING_SECONDS = 120
EVM_LIFETIME_SECONDS = 60
# Solana expires by block height. This usual duration never serves as proof of expiry.
SOLANA_USUAL_LIFETIME_SECONDS = 120

Span = tuple[int, int]
Tie = TypeVar("Tie", Link, Claim)


@dataclass(frozen=True)
class Window:
    """``deadline`` is the last moment to settle on EVM, and the last to sign on Solana."""

    start: int
    deadline: int
    usual_end: int
    in_flight_until: int


@dataclass(frozen=True)
class Case:
    exposure: Exposure
    window: Window
    links: tuple[Link, ...] = ()
    settlement_id: str | None = None


def window_of(asset: Asset, created_at: int, skew: int, links: Sequence[Link] = ()) -> Window:
    """A recording can widen the window that the SDK's limits give, and never narrows it."""
    start = min([created_at, *(link.signed_at for link in links)]) - skew
    signed_by = max([created_at + 1 + SIGNING_SECONDS, *(link.signed_at for link in links)]) + skew
    if not asset.is_evm:
        usual_end = signed_by + SOLANA_USUAL_LIFETIME_SECONDS
        return Window(start, signed_by, usual_end, usual_end)
    expiries = (link.valid_before + skew for link in links if link.valid_before)
    deadline = max([signed_by + EVM_LIFETIME_SECONDS, *expiries])
    return Window(start, deadline, deadline, deadline)


def consistent(ties: Iterable[Tie], exposures: Sequence[Exposure]) -> list[Tie]:
    """Without those that bear an exposure's id and disagree with it.

    Left in, such a record would pass for another payment's and take the exposure's own transfer.
    """
    ids = {e.ref.reservation_id.strip().casefold() for e in exposures}
    amounts = {e.ref: e.amount_atomic for e in exposures}
    return [
        tie
        for tie in ties
        if tie.ref.reservation_id.strip().casefold() not in ids
        or amounts.get(tie.ref) == tie.amount_atomic
    ]


def links_by_ref(links: Iterable[Link]) -> dict[Ref, tuple[Link, ...]]:
    grouped: dict[Ref, list[Link]] = defaultdict(list)
    for link in links:
        grouped[link.ref].append(link)
    return {ref: tuple(found) for ref, found in grouped.items()}


def observed_skew(exposures: Iterable[Exposure], links: dict[Ref, tuple[Link, ...]]) -> int:
    """The least that some agent's clock must differ from the store's."""
    return max(
        (
            max(e.created_at - link.signed_at, link.signed_at - e.created_at - SIGNING_SECONDS)
            for e in exposures
            for link in links.get(e.ref, ())
        ),
        default=0,
    )


def merged(spans: Iterable[Span], bridging: int = 1) -> list[Span]:
    """Sorted and disjoint; spans no more than ``bridging`` seconds apart become one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1] + bridging:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        elif start <= end:
            result.append((start, end))
    return result
