"""One person's view of a book: a run, the decisions over it, and the test that it is not stale."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from recon.matching.result import Result
from recon.matching.story import hold_case_rows
from recon.model.errors import InputError, RefusedError
from recon.model.sql import Connection, bind_rows
from recon.review import notes
from recon.review.log import KIND, NOTES, Case, Decision, Log
from recon.store.store import Store

_MOST_NAMED = 5
_SUMS = ("fee_mismatch", "payout_mismatch")  # cases that span references


class View:
    """``judge`` runs the matcher on the book as it is now."""

    def __init__(self, store: Store, judge: Callable[[], Result]) -> None:
        self.store, self.log, self._judge = store, Log(store.journal), judge
        self.reload()

    @property
    def con(self) -> Connection:
        return self.result.con

    def reload(self) -> None:
        self.result = self._judge()
        self.log.read(self.result.snapshot.seq)
        self._prepared: set[object] = set()
        notes.open_notes(self.result, list(self.log.decisions.values()))

    def prepare(self, work: Callable[[Result], object]) -> Connection:
        """Do ``work`` on this run, unless it has been done."""
        if work not in self._prepared:
            work(self.result)
            self._prepared.add(work)
        return self.con

    def forget(self, work: Callable[[Result], object]) -> None:
        self._prepared.discard(work)

    def catch_up(self) -> None:
        """Take in the journal's new decisions. Few change what the matcher would find."""
        news = self.log.read(self.store.journal.head())
        if any(map(self._changes_pairing, news)):
            self.reload()
            return
        notes.add_notes(self.con, news)
        if any(self.log.subject(decision).action not in NOTES for decision in news):
            self.result.rule(self.log.rulings(posted_after=self.result.snapshot.seq))

    def refresh(self) -> None:
        self.catch_up()
        if self.rows_moved() or self._posts() or any(map(self._is_hand_match, self._unseen())):
            self.reload()

    @property
    def is_behind(self) -> bool:
        return self.store.journal.head() > self.log.seq or self.rows_moved()

    def rows_moved(self, cases: Sequence[Case] = ()) -> bool:
        """Whether something written since the run may have changed it, or these cases of it."""
        snapshot = self.result.snapshot
        if self.store.settings != snapshot.settings:
            return True
        posts = self._posts()
        # An adjustment is known to touch only its own reference, and the sums over references.
        known = {seq for d in posts for seq in range((d.posted_after or 0) + 1, d.number)}
        written = self.store.journal.execute(
            "SELECT seq FROM events WHERE seq > ? AND kind <> ?", (snapshot.seq, KIND)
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
        found = notes.read_cases(self.con, source, ids)
        if not ids:
            raise InputError("Nothing is chosen. Give at least one break_id.")
        if unknown := set(ids) - {case.break_id for case in found}:
            raise InputError(
                f"This run has no open item {listed(sorted(map(repr, unknown)))}. Give a break_id "
                "from run.breaks or run.in_transit; refresh if the book has changed."
            )
        return found

    def changes(self, cases: Sequence[Case], source: str) -> list[str]:
        return notes.changes(self.con, cases, source)

    @contextmanager
    def deciding(
        self,
        cases: Sequence[Case],
        *,
        rivals: Callable[[Decision], bool] = lambda other: other.action not in NOTES,
        source: Callable[[], str] | None = lambda: "cases",
    ) -> Iterator[None]:
        """Hold the writers' lock over a decision, unless its cases are not as they were seen.

        ``rivals`` picks the decisions of others that make the view stale. ``source`` names the
        table in which the cases must be unchanged, if they must.
        """
        seen, result = self.log.seq, self.result
        # A run is slow, so the first of these two, outside the lock, almost always does the work.
        self._update(cases, needs_rows=source is not None)
        with self.store.journal.locked():
            self._update(cases, needs_rows=source is not None)
            changes = self._decided_since(seen, cases, rivals)
            if source and not changes and self.result is not result:
                changes = self.changes(cases, source())
            if changes:
                raise RefusedError(
                    f"The book has changed since you looked: {listed(changes, '; ')}. "
                    "Nothing was recorded, and your view is now up to date: look again."
                )
            yield
        self.catch_up()

    def _unseen(self) -> list[Decision]:
        return [d for d in self.log.decisions.values() if d.number > self.result.snapshot.seq]

    def _posts(self) -> list[Decision]:
        """The decisions whose entries the run has not seen."""
        return [decision for decision in self._unseen() if decision.transactions]

    def _update(self, cases: Sequence[Case], needs_rows: bool) -> None:
        self.catch_up()
        if needs_rows and self.rows_moved(cases):
            self.reload()

    def _decided_since(
        self, seen: int, cases: Sequence[Case], rivals: Callable[[Decision], bool]
    ) -> list[str]:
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

    def _is_hand_match(self, decision: Decision) -> bool:
        subject = self.log.subject(decision)
        return subject.action == "match" and self.log.effect(subject) is not None

    def _moves_fees(self, decision: Decision) -> bool:
        """Whether the fee check, which takes a match by hand as a pair, has more to say."""
        if not self._is_hand_match(decision):
            return False
        gateways = self.result.snapshot.settings.gateways
        monthly = [name for name, gateway in gateways.items() if gateway.fees_booked == "monthly"]
        bind_rows(self.con, "monthly_gateways", monthly, "VARCHAR")
        bind_rows(self.con, "matched_ids", self.log.subject(decision).break_ids, "VARCHAR")
        return bool(notes.steps.rows(self.con, "moves_fees"))


def listed(things: Sequence[str], separator: str = ", ") -> str:
    more = len(things) - _MOST_NAMED
    return separator.join([*things[:_MOST_NAMED], *[f"and {more:,} more"] * (more > 0)])
