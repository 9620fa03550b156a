"""What a source of evidence is asked about one asset, and what it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from recon.exposure.assets import Asset
from recon.exposure.records import Transfer
from recon.exposure.windows import Case, Span

# Told, in a sentence, how the reading of an endpoint is going.
Progress = Callable[[str], None]


def quiet(_: str) -> None:
    pass


@dataclass(frozen=True)
class Question:
    asset: Asset
    cases: Sequence[Case]
    declared_payers: frozenset[str]
    recorded_payers: frozenset[str]
    skew: int

    @property
    def payers(self) -> frozenset[str]:
        return self.declared_payers | self.recorded_payers

    @property
    def settlement_ids(self) -> list[str]:
        return sorted({case.settlement_id for case in self.cases if case.settlement_id})


@dataclass(frozen=True)
class Gap:
    start: int
    end: int
    reason: str


@dataclass
class Scan:
    """It starts out proving nothing: a source adds only what it has seen."""

    source: str
    # Why the source gave no answer at all.
    failure: str | None = None
    final_through: int | None = None
    # How long finality may take before a window that is still open means a stalled source.
    finality_seconds: int = 0
    # For each deadline known to have run out in final blocks, the last moment money could move.
    ends: dict[int, int] = field(default_factory=dict)
    covered: list[Span] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    transfers: list[Transfer] = field(default_factory=list)
    # Why a (payer, nonce) that the scan did not meet may have been spent all the same.
    doubts: dict[tuple[str, str], str] = field(default_factory=dict)
    # Why a settlement id could not be looked up.
    unchecked: dict[str, str] = field(default_factory=dict)
