"""From evidence to verdicts. A wrong release lets money be spent twice, so ``not_settled`` is
what remains only when every doubt has been ruled out."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from recon.exposure.records import Claim, Finding, Link, Ref, Transfer, Verdict, utc_text
from recon.exposure.scans import Question, Scan
from recon.exposure.ties import could_be, tie
from recon.exposure.windows import Case, merged

TRANSFERS_SHOWN = 10
_time = attrgetter("time")


@dataclass(frozen=True)
class _Ruling:
    verdict: Verdict
    explanation: str
    transfers: Sequence[Transfer] = ()


def judge(
    question: Question, scan: Scan, links: Sequence[Link], claims: Iterable[Claim], now: int
) -> list[Finding]:
    """One finding for each case of one asset, in their order."""
    court = _Court(question, scan, links, claims, now)
    return [court.finding(case) for case in question.cases]


class _Court:
    def __init__(
        self,
        question: Question,
        scan: Scan,
        links: Sequence[Link],
        claims: Iterable[Claim],
        now: int,
    ) -> None:
        self.question, self.scan, self.now = question, scan, now
        self.payers = tuple(sorted(question.declared_payers))
        self.covered = merged(scan.covered)
        self.by_transaction: dict[str, list[Transfer]] = defaultdict(list)
        # A transfer met twice, in a range and under a settlement id, is still one transfer.
        seen = {(t.transaction, t.position, t.payer): t for t in scan.transfers}
        for transfer in seen.values():
            self.by_transaction[transfer.transaction].append(transfer)
        payers, final_through = question.payers, scan.final_through or 0
        final = sorted(
            (t for t in seen.values() if t.payer in payers and t.time <= final_through),
            key=attrgetter("time", "transaction", "position"),
        )
        self.ties = tie(question, scan, final, links, claims)
        # By amount, oldest first. A recorded payment can only be a transfer that is anonymous.
        self.unclaimed: dict[int, list[Transfer]] = defaultdict(list)
        self.anonymous: dict[tuple[int, str], list[Transfer]] = defaultdict(list)
        self.named: dict[int, list[Transfer]] = defaultdict(list)
        for transfer in final:
            if not self.ties.is_claimed(transfer):
                self.unclaimed[transfer.amount_atomic].append(transfer)
                if transfer.authorizations is None:
                    self.anonymous[transfer.amount_atomic, transfer.payer].append(transfer)
            elif transfer not in self.ties.signers:
                self.named[transfer.amount_atomic].append(transfer)
        self.contests = self._contests()

    def finding(self, case: Case) -> Finding:
        ruling = (
            self._tied(case)
            or self._unfinished(case)
            or self._stray_settlement(case)
            or self._contested(case)
            or self._given_away(case)
            or self._unproven(case)
            or self._absent(case)
        )
        explanation = ruling.explanation
        own = self.ties.transfer_of.get(case.exposure.ref)
        if case.settlement_id and ruling.verdict not in (Verdict.TOO_EARLY, Verdict.UNKNOWN):
            confirmed = own is not None and own.transaction == case.settlement_id
            explanation += "" if confirmed else " The settlement id entered was not confirmed."
        return Finding(
            exposure=case.exposure,
            verdict=ruling.verdict,
            explanation=explanation,
            in_flight_until=case.window.in_flight_until,
            window=(case.window.start, self._end(case)),
            source=self.scan.source,
            final_through=self.scan.final_through,
            payers=self.payers,
            links=case.links,
            settlement_id=case.settlement_id,
            transfers=tuple(ruling.transfers[:TRANSFERS_SHOWN]),
            transfer_count=len(ruling.transfers),
        )

    def _tied(self, case: Case) -> _Ruling | None:
        ref = case.exposure.ref
        transfer = self.ties.transfer_of.get(ref)
        if transfer is None:
            return None
        signers = self.ties.signers.get(transfer, set())
        claimants = self.ties.claimants.get(transfer, set())
        if signers == {ref}:
            ruling = Verdict.SETTLED, "A final transfer carries the recorded authorization."
        elif claimants == {ref}:
            ruling = (
                Verdict.SETTLED,
                "The merchant's settlement id names a final transfer of this amount, from a known "
                "payer, in the window, that no other payment claims.",
            )
        elif ref in signers | claimants:
            ruling = Verdict.AMBIGUOUS, "Another payment claims the same transfer. It moved once."
        else:
            ruling = (
                Verdict.AMBIGUOUS,
                "The recorded authorization was used, for another amount or payee than recorded.",
            )
        return _Ruling(*ruling, [transfer])

    def _unfinished(self, case: Case) -> _Ruling | None:
        """Nothing more can be said unless the signature has expired and the window was read."""
        scan, window, end = self.scan, case.window, self._end(case)
        if self.now <= window.in_flight_until:
            until = utc_text(window.in_flight_until)
            return _Ruling(Verdict.TOO_EARLY, f"It may be in flight until {until}.")
        if scan.failure or scan.final_through is None:
            return _Ruling(Verdict.UNKNOWN, scan.failure or "The source gave no final block.")
        for gap in scan.gaps:
            if gap.start <= end and window.start <= gap.end:
                return _Ruling(Verdict.UNKNOWN, f"Part of the window is unread. {gap.reason}")
        expired = window.deadline in scan.ends and end <= scan.final_through
        if not expired and self.now <= end + scan.finality_seconds:
            return _Ruling(Verdict.TOO_EARLY, "The signature's expiry is not yet in a final block.")
        if end > scan.final_through:
            return _Ruling(
                Verdict.UNKNOWN,
                f"The evidence stops at {utc_text(scan.final_through)}, before the window ends. "
                "Use a source that is up to date.",
            )
        index = bisect_right(self.covered, window.start, key=lambda span: span[0]) - 1
        if index < 0 or self.covered[index][1] < end:
            return _Ruling(
                Verdict.UNKNOWN,
                "The source does not cover the whole window. "
                f"Use one that holds every transfer from {utc_text(window.start)}.",
            )
        if problem := scan.unchecked.get(case.settlement_id or ""):
            return _Ruling(Verdict.UNKNOWN, f"The settlement id could not be checked. {problem}")
        return None

    def _stray_settlement(self, case: Case) -> _Ruling | None:
        """A merchant's transfer that fits all but our assumptions puts those in doubt."""
        strays = [
            t
            for t in self.by_transaction.get(case.settlement_id or "", ())
            if t.amount_atomic == case.exposure.amount_atomic
            and t not in self.ties.signers
            and could_be(t, case.links)
        ]
        if not strays:
            return None
        return _Ruling(
            Verdict.AMBIGUOUS,
            "The settlement id names a transfer of this amount, but from an undeclared wallet or "
            "outside the window. Check payers and clock_skew_seconds.",
            strays,
        )

    def _contested(self, case: Case) -> _Ruling | None:
        if case.exposure.ref not in self.contests:
            return None
        payments, transfers, enough = self.contests[case.exposure.ref]
        candidates = self._within(case, self.unclaimed[case.exposure.amount_atomic])
        if not enough:
            return _Ruling(
                Verdict.AMBIGUOUS,
                f"{payments} payments of this amount, counting any already committed, compete for "
                f"{transfers} unclaimed transfer{'s' * (transfers > 1)}. Nothing tells them apart.",
                candidates,
            )
        found = (
            "An unclaimed transfer of this amount lies in the window"
            if payments == 1
            else f"Each of {payments} payments of this amount has an unclaimed transfer to match"
        )
        return _Ruling(
            Verdict.LIKELY_SETTLED, f"{found}. It could belong to another payment.", candidates
        )

    def _given_away(self, case: Case) -> _Ruling | None:
        """A merchant can name any equal transfer as its own.

        Within one scope the budget is charged for it either way. Across two it would not be.
        """
        scope, claimants = case.exposure.ref.policy_scope, self.ties.claimants
        named = self._named(case)
        possible = [t for t in named if any(r.policy_scope != scope for r in claimants[t])]
        if not possible:
            return None
        return _Ruling(
            Verdict.AMBIGUOUS,
            "A transfer of this amount in the window is named by a settlement id of another scope. "
            "That is only a merchant's word: confirm it before you release this payment.",
            possible,
        )

    def _named(self, case: Case) -> list[Transfer]:
        """The transfers that could be this payment's, but for other payments' settlement ids."""
        named = self._within(case, self.named[case.exposure.amount_atomic])
        return [transfer for transfer in named if could_be(transfer, case.links)]

    def _unproven(self, case: Case) -> _Ruling | None:
        """No transfer was found. These are the reasons why that may not mean there was none."""
        question, scan = self.question, self.scan
        payers = {link.payer for link in case.links} or question.recorded_payers
        doubts = [scan.doubts.get((link.payer, link.authorization)) for link in case.links]
        if not question.declared_payers:
            reason = "No payers are declared. List every wallet that pays on this network."
        elif undeclared := sorted(payers - question.declared_payers):
            reason = f"Recordings show the undeclared payer {undeclared[0]}. Add it to payers."
        elif case.window.deadline not in scan.ends:
            reason = "This source does not show that the blockhash has expired by height."
        elif (scan.final_through or 0) > self.now + question.skew:
            reason = "Final blocks are ahead of the store's clock, so the window may be misplaced."
        elif any(doubts):
            reason = next(filter(None, doubts))
        else:
            return None
        return _Ruling(Verdict.UNKNOWN, f"No transfer was found, which proves nothing. {reason}")

    def _absent(self, case: Case) -> _Ruling:
        found = (
            "No transfer carries the recorded authorization."
            if case.links
            else "It holds no unclaimed transfer of this amount."
        )
        if named := self._named(case):
            found += " Those listed belong to other payments, by their settlement ids."
        return _Ruling(
            Verdict.NOT_SETTLED,
            f"The signature has expired, and the final window was read whole. {found}",
            named,
        )

    def _contests(self) -> dict[Ref, tuple[int, int, bool]]:
        """For each payment with a candidate: how many payments share how many transfers, and
        whether every one of those payments can have a transfer to itself."""
        rivals: dict[int, list[tuple[int, int, Ref]]] = defaultdict(list)
        for case in self.question.cases:
            amount, ref = case.exposure.amount_atomic, case.exposure.ref
            pools = [self.anonymous[amount, link.payer] for link in case.links]
            bounds = (self._bounds(case, pool) for pool in pools or [self.unclaimed[amount]])
            if ref not in self.ties.transfer_of and any(low < high for low, high in bounds):
                low, high = self._bounds(case, self.unclaimed[amount])
                rivals[amount].append((low, high - 1, ref))
        contests: dict[Ref, tuple[int, int, bool]] = {}
        for ranges in rivals.values():
            groups = merged(((low, high) for low, high, _ in ranges), bridging=0)
            members = defaultdict(list)
            for rival in ranges:
                members[groups[bisect_right(groups, rival[0], key=lambda g: g[0]) - 1]].append(
                    rival
                )
            for (first, last), group in members.items():
                summary = (len(group), last - first + 1, _each_has_one(group, first, last))
                contests |= {ref: summary for _, _, ref in group}
        return contests

    def _end(self, case: Case) -> int:
        return self.scan.ends.get(case.window.deadline, case.window.usual_end)

    def _bounds(self, case: Case, pool: list[Transfer]) -> tuple[int, int]:
        return (
            bisect_left(pool, case.window.start, key=_time),
            bisect_right(pool, self._end(case), key=_time),
        )

    def _within(self, case: Case, pool: list[Transfer]) -> list[Transfer]:
        return pool[slice(*self._bounds(case, pool))]


def _each_has_one(ranges: list[tuple[int, int, Ref]], first: int, last: int) -> bool:
    # For intervals, serving the one that ends first with its earliest free item is optimal.
    free = list(range(first, last + 1))
    for low, high, _ in sorted(ranges, key=lambda rival: rival[1]):
        index = bisect_left(free, low)
        if index == len(free) or free[index] > high:
            return False
        del free[index]
    return True
