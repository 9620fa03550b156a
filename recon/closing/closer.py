"""Judge a period, seal it outside the lock, and commit the marker if nothing moved meanwhile."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import msgspec

from recon.closing import approval
from recon.closing.approval import Request, Signer
from recon.closing.blockers import Blocker, calendar_blockers, first_close, run_blockers
from recon.closing.changes import Changes, late_changes
from recon.closing.periods import Period
from recon.closing.records import Close, close_of, closes_of, sealed_settings
from recon.closing.schedules import Judge
from recon.closing.sections import Sealed
from recon.closing.verify import check_files
from recon.ledger.balances import movements
from recon.matching.result import Result
from recon.model.calendars import TICK, epoch_us
from recon.model.errors import InputError, RefusedError
from recon.model.progress import progress
from recon.model.sql import Steps
from recon.store import ingest
from recon.store.files import staging
from recon.store.snapshot import Snapshot
from recon.store.store import Store
from recon.store.tables import write_parquet

_ATTEMPTS_MAX = 5
IN_TRANSIT = Steps(__file__).text("in_transit")  # for a run as of the period's last instant


@dataclass(frozen=True)
class Standing:
    """Where a period stands. A closed one has a ``close``; an open one, the run that judged it."""

    period: Period
    snapshot: Snapshot
    blockers: list[Blocker]
    changes: Changes
    close: Close | None = None
    result: Result | None = None
    unsealed: str | None = None  # what a first close would leave out
    request: Request | None = None  # a close that awaits its second person
    today: Result | None = None  # the run that sees every row held


def assess(store: Store, period: Period, as_of: datetime | None, judge: Judge) -> Standing:
    if as_of and as_of > datetime.now(UTC):
        raise InputError(
            f"A close cannot be judged as of {as_of:%Y-%m-%d %H:%M} UTC, which has not come. "
            "Leave --as-of out to judge as of now."
        )
    snapshot = ingest.current(store)
    changes = late_changes(store, snapshot)
    blockers = [Blocker("closed_period_changed", changes.message)] if changes else []
    if done := close_of(snapshot, period):
        return Standing(done.period, snapshot, blockers, changes, close=done)
    for last in closes_of(snapshot)[-1:]:
        # Were the time zone changed in between, some hours would fall in two periods or in none.
        if (period.first_day - last.period_end).days == 1:
            period = replace(period, starts_at=last.ends_at + TICK)
    today = judge(snapshot, datetime.now(UTC))
    result = judge(snapshot, as_of) if as_of else today
    empty, unsealed = first_close(snapshot, period)
    blockers += (*calendar_blockers(snapshot, period, result.as_of), *empty)
    blockers += run_blockers(result, today, period)
    request = approval.standing_request(snapshot, period)
    return Standing(period, snapshot, blockers, changes, None, result, unsealed, request, today)


def close(
    store: Store,
    period: Period,
    as_of: datetime | None,
    judge: Judge,
    signer: Signer,
    confirm: Callable[[str], object] | None = None,
) -> Standing:
    """Close the period unless something blocks it. One journal commit does it, or nothing does.

    ``confirm`` is told beforehand what a first close leaves unsealed, and stops it by raising.
    """
    for _ in range(_ATTEMPTS_MAX):
        ingest.move_posts(store)  # so that no later move looks like a change to the period
        standing = assess(store, period, as_of, judge)
        if standing.blockers or not standing.result:
            return standing
        names = signer.who, ""
        if signer.approves or approval.needs_approval(standing.snapshot):
            request = standing.request
            if not request and not signer.approves:
                request = signer.request(standing.snapshot, standing.period)
                store.journal.append(approval.KIND, request)
            if blocker := signer.obstacle(request, standing.period):
                return replace(standing, blockers=[blocker], request=request)
            assert request
            names = request.who, signer.who
        if confirm and standing.unsealed:
            confirm(standing.unsealed)
        sealed = _seal(standing.result, standing.period, judge, *names)
        with store.journal.locked():
            if _still_stands(store, standing.snapshot, standing.period):
                store.journal.append("close", sealed)
                return replace(standing, close=sealed, request=None)
    raise RefusedError(
        f"{period} was not closed: the book kept changing meanwhile. Close it once the ingests, "
        "decisions and posts into the period have stopped."
    )


def _seal(result: Result, period: Period, judge: Judge, closed_by: str, approved_by: str) -> Close:
    snapshot, settings = result.snapshot, sealed_settings(result.snapshot.settings)
    with progress(f"Closing {period}") as state, staging(snapshot.folder) as stage:
        state.step = "checking files"
        check_files(snapshot)
        ends_at = period.ends_at
        at_end = result if result.as_of == ends_at else judge(snapshot, ends_at)
        write_parquet(at_end.con, IN_TRANSIT, path := stage.new_path())
        del at_end  # its memory is needed for sorting
        digests, entry_count = Sealed(snapshot, period, path).digests(state)
        stage.publish([in_transit := stage.add(path)])
    clearing = {gateway.clearing_account for gateway in snapshot.settings.gateways.values()}
    net: dict[str, int] = {}
    for row in movements(snapshot, period.starts_at, period.ends_at):
        if row.account in clearing:
            net[row.currency] = net.get(row.currency, 0) + row.balance
    draft = Close(
        period_start=period.first_day,
        period_end=period.last_day,
        starts_at=period.starts_at,
        ends_at=period.ends_at,
        closed_at=datetime.now(UTC),
        as_of=result.as_of,
        journal_seq=snapshot.seq,
        entry_count=entry_count,
        net_minor_units=net,
        checksum=digests.pop("entries"),
        digests=digests | {"settings": hashlib.sha256(settings.encode()).hexdigest()},
        previous_seal="".join(last.seal for last in closes_of(snapshot)[-1:]),
        closed_by=closed_by,
        approved_by=approved_by,
        settings=settings,
        in_transit=in_transit,
    )
    return msgspec.structs.replace(draft, seal=draft.computed_seal())


def _still_stands(store: Store, then: Snapshot, period: Period) -> bool:
    """Posts dated after the period may go on arriving. Any other write means judging again."""
    journal, last_us = store.journal, epoch_us(period.ends_at)
    early = "SELECT 1 FROM posted WHERE seq > ? AND occurred_us <= ? LIMIT 1"
    news = [b for b in store.snapshot().manifest.batches.values() if b.id > then.seq]
    return not (
        store.settings != then.stated
        or journal.events("rewrite", "balance", "decision", "close", "carry", after=then.seq)
        or journal.execute(early, (then.seq, last_us))
        or any(not b.posted or (b.part and b.part.first_us <= last_us) for b in news)
    )
