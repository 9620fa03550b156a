"""Who closes a period. Where approvals are set, one person asks and another approves."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, date, datetime

import msgspec
from msgspec import Struct

from recon.closing.blockers import Blocker
from recon.closing.periods import Period
from recon.ledger.balances import balances
from recon.store.snapshot import Snapshot

KIND = "close_request"


class Request(Struct, frozen=True, kw_only=True):
    """The ``close_request`` event. It stands while the trial balance is the one that was seen."""

    period_start: date
    period_end: date
    who: str
    at: datetime
    trial_balance: str

    @property
    def message(self) -> str:
        return f"{self.who} has asked for this close, and a second person must approve it."


@dataclass(frozen=True)
class Signer:
    """Whoever acts now: to close or ask for a close, or to approve one."""

    who: str
    approves: bool = False

    def request(self, snapshot: Snapshot, period: Period) -> Request:
        return Request(
            period_start=period.first_day,
            period_end=period.last_day,
            who=self.who,
            at=datetime.now(UTC),
            trial_balance=_seen(snapshot, period),
        )

    def obstacle(self, request: Request | None, period: Period) -> Blocker | None:
        """Why this person cannot give the second signature."""
        if not request:
            return Blocker(
                "not_requested",
                f"No close of {period} awaits approval: nobody has asked, or the trial balance "
                f"has changed since. Start with `recon close {period}`.",
            )
        if self.approves and request.who.casefold() != self.who.casefold():
            return None
        return Blocker(
            "awaiting_approval", f"{request.message} They run `recon close {period} --approve`."
        )


def needs_approval(snapshot: Snapshot) -> bool:
    return bool(snapshot.settings.review.approval_above)


def standing_request(snapshot: Snapshot, period: Period) -> Request | None:
    events = snapshot.journal.events(KIND, upto=snapshot.seq)
    requests = (msgspec.convert(event.body, Request) for event in events)
    own = [r for r in requests if (r.period_start, r.period_end) == period.days]
    return own[-1] if own and own[-1].trial_balance == _seen(snapshot, period) else None


def _seen(snapshot: Snapshot, period: Period) -> str:
    rows = balances(snapshot, period.ends_at)
    sums = sorted((row.account, row.currency, row.debits, row.credits) for row in rows)
    return hashlib.sha256(msgspec.json.encode(sums)).hexdigest()
