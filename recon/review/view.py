"""One person's view of a book: a run, the decisions over it, and the test that it is not stale."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from weakref import WeakKeyDictionary

from recon.matching.inputs import SIDES
from recon.matching.result import Result
from recon.matching.story import hold_case_rows
from recon.model.calendars import epoch_us
from recon.model.errors import InputError, RefusedError
from recon.model.sql import Connection, bind_rows
from recon.review import notes
from recon.review.log import KIND, NOTES, Case, Decision, Log
from recon.review.runs import Runs
from recon.store import ingest
from recon.store.reported import completed
from recon.store.store import Store

_MOST_NAMED = 5
_SUMS = ("fee_mismatch", "payout_mismatch")  # cases that span references
Changes = Callable[[], list[str]] | None
Rivals = Callable[[Decision], bool]


def _settles(decision: Decision) -> bool:
    return decision.action not in NOTES


class View:
    """A run as of ``as_of``, or else the current run.

    Deciding may bring in a newer ``result`` that the person has not looked at. Their decisions
    are about ``seen`` until they do.
    """

    def __init__(self, store: Store, runs: Runs, as_of: datetime | None) -> None:
        self.store, self.log, self._runs, self.as_of = store, Log(store.journal), runs, as_of
        self._prepared: WeakKeyDictionary[Result, set[object]] = WeakKeyDictionary()
        self._later: View | None = None
        self.refresh()

    @property
    def con(self) -> Connection:
        return self.result.con

    def look(self) -> "View":
        self.seen = self.result
        return self

    def refresh(self) -> None:
        self._reload()
        self.look()

    def move_to(self, as_of: datetime | None) -> None:
        self.as_of = as_of
        self.refresh()

    def prepare(self, work: Callable[[Result], object], result: Result | None = None) -> Connection:
        """Do ``work`` on a run, by default the newest, unless it has been done."""
        result = result or self.result
        if work not in (done := self._prepared.setdefault(result, set())):
            work(result)
            done.add(work)
        return result.con

    def forget(self, work: Callable[[Result], object]) -> None:
        self._prepared[self.result].discard(work)

    def later(self) -> "View | None":
        """The book as of now, if it has entries or lines that this run is too early to see."""
        snapshot, as_of_us = self.result.snapshot, epoch_us(self.result.as_of)
        if not self._later and any(p.last_us > as_of_us for s in SIDES for p in snapshot.parts(s)):
            self._later = View(self.store, self._runs, max(datetime.now(UTC), self.result.as_of))
        return self._later

    def catch_up(self) -> None:
        """Take in the journal's new decisions. Few change what the matcher would find."""
        news = self.log.read(self.store.journal.head())
        if self._is_outdated or any(map(self._changes_pairing, news)):
            self._reload()
            return
        notes.add_notes(self.con, news)
        if any(self.log.subject(decision).action not in NOTES for decision in news):
            self.result.rule(self.log.rulings(posted_after=self.result.snapshot.seq))

    @property
    def is_behind(self) -> bool:
        has_newer_run = self.as_of is None and self._runs.last_name() != self._last_run
        return self.rows_moved() or has_newer_run or self.store.journal.head() > self.log.seq

    def rows_moved(self, cases: Sequence[Case] = ()) -> bool:
        """Whether something written since the run may have changed it, or these cases of it."""
        snapshot = self.result.snapshot
        if completed(self.store.settings, snapshot.manifest) != snapshot.settings:
            return True
        posts = self._posts()
        # An adjustment is known to touch only its own reference, and the sums over references.
        known = {seq for d in posts for seq in range((d.posted_after or 0) + 1, d.number)}
        written = self.store.journal.execute(
            "SELECT seq FROM events WHERE seq > ? AND kind NOT IN (?, 'settings')",
            (snapshot.seq, KIND),
        )
        if any(seq not in known for (seq,) in written):
            return True
        adjusted = [c for d in posts if cases for c in self.log.subject(d).cases]
        own = {case.break_id for case in cases}
        references = {case.external_ref for case in adjusted if case.break_id not in own}
        moves_sums = any(case.bucket in ("fee_netted", "duplicate_entry") for case in adjusted)
        if references and any(case.bucket == "over_refund" for case in cases):
            # An adjusted refund may now count against its charge.
            hold_case_rows(self.result)
            bind_rows(self.con, "adjusted_refs", list(references), "VARCHAR")
            references |= {row["charge"] for row in notes.steps.rows(self.con, "adjusted_charges")}
        return any(
            c.external_ref in references or (moves_sums and c.bucket in _SUMS) for c in cases
        )

    def cases(self, ids: Sequence[str], source: str = "cases") -> list[Case]:
        """These cases as the person saw them."""
        if not ids:
            raise InputError("Nothing is chosen. Give at least one break_id.")
        found = notes.read_cases(self.seen.con, source, ids)
        if unknown := sorted(set(ids) - {case.break_id for case in found}):
            if new := notes.read_cases(self.con, source, unknown):
                raise self._refusal([f"{case.name} is new" for case in new])
            raise InputError(
                f"This run has no open item {listed([repr(name) for name in unknown])}. Give the "
                "id of a break or of an item in transit; refresh if the book has changed."
            )
        return found

    def check(self, cases: Sequence[Case], changes: Changes, rivals: Rivals = _settles) -> None:
        """Refuse, unless these cases are as the person saw them.

        ``changes`` says in words what differs, once there is a newer run than the one seen; without
        it the rows do not matter. ``rivals`` picks the decisions that make the view stale.
        """
        seen_seq = self.log.seq
        self.catch_up()
        if changes and self.rows_moved(cases):
            self._reload()
        found = self._decided_since(seen_seq, cases, rivals)
        if changes and not found and self.result is not self.seen:
            found = changes()
        if found:
            raise self._refusal(found)

    @contextmanager
    def deciding(
        self, cases: Sequence[Case], changes: Changes, rivals: Rivals = _settles
    ) -> Iterator[None]:
        """Hold the writers' lock over a decision that passes ``check``."""
        # A run is slow, so the first of these two, outside the lock, almost always does the work.
        self.check(cases, changes, rivals)
        with self.store.journal.locked():
            self.check(cases, changes, rivals)
            has_seen_all = self.result is self.seen and not self.rows_moved()
            yield
            head = self.store.journal.head()
        self.catch_up()
        if has_seen_all and self.log.seq == head:  # nothing is new but what the person did
            self.look()

    def _reload(self) -> None:
        self._is_outdated = True  # and it stays so if the run fails
        last_run = self._runs.last_name()
        if self.as_of is None:
            self.result = self._runs.current()
        else:
            self.result = self._runs.judge(ingest.current(self.store), self.as_of)
        self.log.read(self.result.snapshot.seq)
        notes.open_notes(self.result, list(self.log.decisions.values()))
        self._later = None
        self._last_run, self._is_outdated = last_run, False

    def _refusal(self, changes: Sequence[str]) -> RefusedError:
        self.look()
        return changed_error(changes)

    def _unseen(self) -> list[Decision]:
        return [d for d in self.log.decisions.values() if d.number > self.result.snapshot.seq]

    def _posts(self) -> list[Decision]:
        """The decisions whose entries the run has not seen."""
        return [decision for decision in self._unseen() if decision.transactions]

    def _decided_since(self, seen: int, cases: Sequence[Case], rivals: Rivals) -> list[str]:
        ids, zone = {case.break_id for case in cases}, self.result.snapshot.settings.zone
        return [
            f"{other.who} took decision {number} at {other.at.astimezone(zone):%Y-%m-%d %H:%M} "
            f"({other.summary})"
            for number, other in self.log.decisions.items()
            if number > seen
            and rivals(subject := self.log.subject(other))
            and not ids.isdisjoint(subject.break_ids)
        ]

    def _changes_pairing(self, decision: Decision) -> bool:
        subject = self.log.subject(decision)
        if subject.action != "adjust":
            return bool(subject.items or decision.transactions) or self._moves_fees(decision)
        effect = self.log.effect(subject)  # undoing a post that the run has seen reopens its case
        return effect is not None and effect.number <= self.result.snapshot.seq

    def _moves_fees(self, decision: Decision) -> bool:
        """Whether the fee check, which takes a match by hand as a pair, has more to say."""
        subject = self.log.subject(decision)
        if subject.action != "match" or not self.log.effect(subject):
            return False
        gateways = self.result.snapshot.settings.gateways
        monthly = [name for name, gateway in gateways.items() if gateway.fees_booked == "monthly"]
        bind_rows(self.con, "monthly_gateways", monthly, "VARCHAR")
        bind_rows(self.con, "matched_ids", subject.break_ids, "VARCHAR")
        return bool(notes.steps.rows(self.con, "moves_fees"))


def changed_error(changes: Sequence[str]) -> RefusedError:
    return RefusedError(
        f"The book has changed since you looked: {listed(changes, '; ')}. "
        "Nothing was recorded, and your view is now up to date: look again."
    )


def listed(things: Sequence[str], separator: str = ", ") -> str:
    more = len(things) - _MOST_NAMED
    return separator.join([*things[:_MOST_NAMED], *[f"and {more:,} more"] * (more > 0)])
