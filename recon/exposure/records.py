"""The nouns. Amounts are Python integers of atomic units; times are whole Unix seconds."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from tx402 import ReservationRef

Ref = ReservationRef


class Verdict(StrEnum):
    SETTLED = "settled"
    NOT_SETTLED = "not_settled"
    LIKELY_SETTLED = "likely_settled"
    AMBIGUOUS = "ambiguous"
    TOO_EARLY = "too_early"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Exposure:
    ref: Ref
    amount_atomic: int
    created_at_ms: int

    @property
    def created_at(self) -> int:
        return self.created_at_ms // 1000


@dataclass(frozen=True)
class Link:
    """What an agent signed for a reservation, as its recorder wrote it down."""

    ref: Ref
    amount_atomic: int
    payer: str
    pay_to: str
    authorization: str
    signed_at: int
    valid_before: int | None = None


@dataclass(frozen=True)
class Claim:
    """A merchant's word that a transaction paid a reservation made at about ``made_at``."""

    ref: Ref
    amount_atomic: int
    made_at: int
    transaction_hash: str


@dataclass(frozen=True)
class Transfer:
    """``authorizations`` are the nonces or signatures behind it; None if the source omits them."""

    transaction: str
    position: int
    payer: str
    pay_to: str | None
    amount_atomic: int
    time: int
    authorizations: tuple[str, ...] | None


@dataclass(frozen=True)
class Finding:
    """An exposure's verdict, with what it rests on."""

    exposure: Exposure
    verdict: Verdict
    explanation: str
    in_flight_until: int
    window: tuple[int, int]
    source: str
    final_through: int | None
    payers: tuple[str, ...]
    links: tuple[Link, ...]
    settlement_id: str | None
    transfers: tuple[Transfer, ...]
    transfer_count: int


def utc_text(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S} UTC"


def age_text(seconds: int) -> str:
    for unit, length in (("d", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= length * (2 if unit == "d" else 1):
            return f"{seconds // length} {unit}"
    return f"{max(seconds, 0)} s"
