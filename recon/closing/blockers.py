"""Every reason why a period cannot be closed yet."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from recon.closing.periods import Period
from recon.closing.records import closes_of, next_period
from recon.ledger.balances import entries_by_day
from recon.matching.alerts import reading_alerts
from recon.matching.result import Result
from recon.model.buckets import label_of
from recon.model.calendars import DAY, TICK
from recon.model.errors import RefusedError
from recon.model.money import format_money
from recon.model.sql import Steps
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
    explanations: tuple[str, ...] = ()


class CloseRefusedError(RefusedError):
    def __init__(self, period: Period, blockers: list[Blocker]) -> None:
        self.period, self.blockers = period, blockers
        super().__init__(
            "\n- ".join([f"The close of {period} is refused:", *(b.message for b in blockers)])
        )


def calendar_blockers(snapshot: Snapshot, period: Period, as_of: datetime) -> Iterator[Blocker]:
    if as_of < period.ends_at:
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


def first_close(snapshot: Snapshot, period: Period) -> tuple[list[Blocker], str | None]:
    """Its blockers, and what it leaves unsealed: nothing before a first close can be closed."""
    if closes_of(snapshot):
        return [], None
    days = entries_by_day(snapshot)
    if not any(period.first_day <= day <= period.last_day for day in days):
        message = (
            f"The ledger has no entry in {period}, so it cannot be the first period closed. "
            f"Start with {next_period(snapshot)}."
        )
        return [Blocker("no_entries", message)], None
    if not (earlier := {day: count for day, count in days.items() if day < period.first_day}):
        return [], None
    count = sum(earlier.values())
    return [], (
        f"This first close leaves {count:,} earlier {'entry' if count == 1 else 'entries'}, from "
        f"{min(earlier)} on, unsealed for good. To seal them too, close "
        f"{min(earlier)}..{period.first_day - DAY} first."
    )


def run_blockers(judged: Result, today: Result, period: Period) -> Iterator[Blocker]:
    """Both are fresh runs, which have the bank's working tables. ``today`` sees every row held.

    An earlier ``as_of`` can excuse a feed that is behind on later days, but never a break.
    """
    yield from _feed_blockers(today, period)
    for alert in reading_alerts(today.snapshot, today.tables, period.ends_at - TICK):
        yield Blocker(alert.kind, alert.message)
    cases = list(_case_blockers(judged, period))
    if today is not judged:
        breaks = {b.bucket: b for b in (*cases, *_case_blockers(today, period)) if b.bucket}
        cases = [*breaks.values(), *(b for b in cases if not b.bucket)]
    yield from cases


def _feed_blockers(result: Result, period: Period) -> Iterator[Blocker]:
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


def _case_blockers(result: Result, period: Period) -> Iterator[Blocker]:
    for row in _steps.rows(result.worded(), "blocking_cases", ends_at=period.ends_at):
        count, oldest, plural = row["items"], row["oldest"], "s" * (row["items"] != 1)
        more = f" And {count - len(oldest):,} more." * (count > len(oldest))
        if bucket := row["bucket"]:
            names = tuple(case["external_ref"] or case["break_id"] for case in oldest)
            told = tuple(map(_explained, oldest))
            message = f"{label_of(bucket)}, {count:,} open break{plural}: {' '.join(told)}{more}"
            yield Blocker("open_breaks", message, bucket, count, names, told)
        else:
            feed = f"{row['gateway']} gateway" if row["gateway"] else row["waits_on"]
            yield Blocker(
                "stale_feed",
                f"{count:,} item{plural} past due cannot be judged until the {feed}'s feed "
                f"reaches {row['needed']}: {', '.join(map(_named, oldest))}.{more}",
            )


def _explained(case: dict[str, Any]) -> str:
    """With no reference, only its id lets a person act on it."""
    return str(case["explanation"]) + f" [{case['break_id']}]" * (not case["external_ref"])


def _named(case: dict[str, Any]) -> str:
    amount = format_money(abs(case["difference"]), case["currency"])
    return str(case["external_ref"] or f"{amount} on {case['day']}")


def _reaches(result: Result, period: Period) -> Iterator[tuple[str, date | None]]:
    feeds = result.con.execute("SELECT gateway, gateway_reach, ledger_reach FROM feeds").fetchall()
    yield "The ledger", feeds[0][2]
    for gateway, reach, _ in sorted(feeds):
        yield f"The {gateway} gateway's feed", reach
    if result.snapshot.manifest.of("bank"):
        accounts = _steps.run(result.con, "bank_reach", first_day=period.first_day).fetchall()
        for account, reach in accounts:
            yield f"The bank's feed{f' for {account}' if account else ''}", reach
