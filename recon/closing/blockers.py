"""Every reason why a period cannot be closed yet."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime

from recon.closing.periods import Period
from recon.closing.records import closes_of
from recon.matching.result import Result
from recon.model.calendars import DAY, from_epoch_us
from recon.model.errors import RefusedError
from recon.model.sql import Steps
from recon.store.manifest import Part
from recon.store.snapshot import Snapshot

_steps = Steps(__file__)


@dataclass(frozen=True)
class Blocker:
    """Open breaks give one blocker a ``bucket``, which ``names`` the oldest of its ``items``."""

    kind: str
    message: str
    bucket: str | None = None
    items: int = 0
    names: tuple[str, ...] = ()


class CloseRefusedError(RefusedError):
    def __init__(self, period: Period, blockers: list[Blocker]) -> None:
        self.period, self.blockers = period, blockers
        super().__init__(
            "\n- ".join([f"The close of {period} is refused:", *(b.message for b in blockers)])
        )


def calendar_blockers(snapshot: Snapshot, period: Period, as_of: datetime) -> Iterator[Blocker]:
    if min(as_of, datetime.now(UTC)) < period.ends_at:
        yield Blocker(
            "not_ended", f"The period has not ended. Close it once {period.last_day} is over."
        )
    for last in closes_of(snapshot)[-1:]:
        opens = last.period_end + DAY
        remedy = f"The next period to close starts on {opens}."
        if period.first_day < opens:
            yield Blocker("overlap", f"The books are closed up to {last.period_end}. {remedy}")
        elif period.first_day > opens:
            yield Blocker("gap", f"It would leave a gap after {last.period}. {remedy}")


def run_blockers(result: Result, period: Period) -> Iterator[Blocker]:
    """``result`` must be a fresh run, which has the bank's working tables."""
    for feed, reach in _reaches(result, period):
        if reach is None or reach < period.last_day:
            yield Blocker(
                "feed_behind",
                f"{feed} {f'reaches only {reach}' if reach else 'is empty'}. Ingest a file that "
                f"reaches {period.last_day}, or if nothing happened since, ingest it with "
                f"--through {period.last_day}.",
            )
    if result.snapshot.manifest.of("bank"):
        gaps = _steps.run(result.con, "blocking_gaps", period_end=period.last_day)
        for first, last in gaps.fetchall():
            yield Blocker(
                "statement_gap",
                f"A bank statement is missing between {first} and {last}. Ingest it.",
            )
    for row in _steps.rows(result.con, "blocking_cases", ends_at=period.ends_at):
        count, more = row["items"], ", ..." * (row["items"] > len(row["first_names"]))
        names, plural = ", ".join(row["first_names"]) + more, "s" * (count != 1)
        if row["bucket"]:
            message = f"{count:,} open {row['bucket']} break{plural}: {names}"
            yield Blocker("open_breaks", message, row["bucket"], count, tuple(row["first_names"]))
        else:
            feed = f"{row['gateway']} gateway" if row["gateway"] else row["waits_on"]
            yield Blocker(
                "stale_feed",
                f"{count:,} item{plural} past due cannot be judged until the {feed}'s feed "
                f"reaches {row['needed']}: {names}",
            )


def _reaches(result: Result, period: Period) -> Iterator[tuple[str, date | None]]:
    """A run does not see rows after its ``as_of``, but they too show that a feed got that far."""
    snapshot, zone = result.snapshot, result.snapshot.settings.zone

    def latest(seen: date | None, parts: list[Part]) -> date | None:
        days = [from_epoch_us(p.last_us).astimezone(zone).date() for p in parts]
        return max(filter(None, (seen, *days)), default=None)

    feeds = result.con.execute("SELECT gateway, gateway_reach, ledger_reach FROM feeds").fetchall()
    yield "The ledger", latest(feeds[0][2], snapshot.parts("ledger"))
    for gateway, reach, _ in sorted(feeds):
        parts = [part for part in snapshot.parts("settlements") if part.gateway == gateway]
        yield f"The {gateway} gateway's feed", latest(reach, parts)
    if snapshot.manifest.of("bank"):
        accounts = _steps.run(result.con, "bank_reach", first_day=period.first_day).fetchall()
        for account, reach in accounts:
            yield f"The bank's feed{f' for {account}' if account else ''}", reach
