"""A ledger's budget, and what a resolution does to it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from tx402 import BudgetState

from recon.exposure.records import Exposure
from recon.exposure.store import Ledger

HOUR_MS = 3_600_000


@dataclass(frozen=True)
class Budget:
    """In atomic units. A limit is None unless an operator has stored one: agents hold their own."""

    ledger: Ledger
    exposed: int
    committed: int
    cumulative: int
    this_hour: int
    hour_limit: int | None
    cumulative_limit: int | None
    frozen: bool

    @classmethod
    def of(cls, ledger: Ledger, state: BudgetState, now_ms: int) -> "Budget":
        recent = sum(
            int(r.amount_atomic)
            for r in state.reservations
            if r.state == "exposed" and _in_this_hour(r.created_at_epoch_ms, now_ms)
        )
        hour_limit, cumulative_limit = state.per_hour_limit_atomic, state.cumulative_limit_atomic
        return cls(
            ledger=ledger,
            exposed=int(state.exposed_atomic or 0),
            committed=int(state.cumulative_committed_atomic or 0),
            cumulative=int(state.cumulative_consumed_atomic or 0),
            this_hour=int(state.committed_atomic) + int(state.reserved_atomic) + recent,
            hour_limit=None if hour_limit is None else int(hour_limit),
            cumulative_limit=None if cumulative_limit is None else int(cumulative_limit),
            frozen=bool(state.frozen),
        )

    @property
    def hour_headroom(self) -> int | None:
        return None if self.hour_limit is None else max(self.hour_limit - self.this_hour, 0)

    @property
    def cumulative_headroom(self) -> int | None:
        limit = self.cumulative_limit
        return None if limit is None else max(limit - self.cumulative, 0)

    def after(
        self, commits: Iterable[Exposure], releases: Iterable[Exposure], now_ms: int
    ) -> "Budget":
        """An exposure leaves the hour as it ages, and committing it charges the hour again."""
        committed = released = hour_change = 0
        for exposure in commits:
            committed += exposure.amount_atomic
            if not _in_this_hour(exposure.created_at_ms, now_ms):
                hour_change += exposure.amount_atomic
        for exposure in releases:
            released += exposure.amount_atomic
            if _in_this_hour(exposure.created_at_ms, now_ms):
                hour_change -= exposure.amount_atomic
        return replace(
            self,
            exposed=self.exposed - committed - released,
            committed=self.committed + committed,
            cumulative=self.cumulative - released,
            this_hour=self.this_hour + hour_change,
        )


def _in_this_hour(created_at_ms: int, now_ms: int) -> bool:
    return created_at_ms >= now_ms - HOUR_MS
