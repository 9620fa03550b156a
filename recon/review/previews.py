"""What could be decided about some cases, and what a decision would post. Nothing is written."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from recon.ledger import Poster
from recon.model.errors import InputError
from recon.review import adjustments, notes, rules
from recon.review.log import Case, Decision, by_sign, differences, parts_of
from recon.review.view import View


class Posting(NamedTuple):
    """The sum of the debits, which are positive, or of the credits on one account."""

    account: str
    currency: str
    amount: int


@dataclass(frozen=True)
class Preview:
    """Cases, and the entries that deciding them posts. ``ups`` and ``downs`` have no sign."""

    cases: list[Case]
    postings: list[Posting]
    ups: Counter[str]
    downs: Counter[str]

    @classmethod
    def of(cls, cases: Sequence[Case], legs: Iterable[Posting] = ()) -> "Preview":
        sums: Counter[tuple[str, bool, str]] = Counter()
        for leg in legs:
            sums[leg.currency, leg.amount < 0, leg.account] += leg.amount
        postings = [Posting(account, code, n) for (code, _, account), n in sorted(sums.items())]
        return cls(list(cases), postings, *by_sign([case.differences for case in cases]))

    @property
    def net(self) -> dict[str, int]:
        return dict(sorted(differences(self.cases).items()))


class Options:
    """Of some cases, the ids that each kind of decision can take."""

    def __init__(self, view: View, ids: Sequence[str]) -> None:
        self._view, self._cases, self.ids = view, view.cases(ids), list(ids)
        notes.choose(view.con, ids)
        self._taken = {row["break_id"] for row in notes.steps.rows(view.con, "taken")}

    @property
    def settleable(self) -> list[str]:
        """Those that can be accepted or written off."""
        free = (case for case in self._cases if case.break_id not in self._taken)
        return [case.break_id for case in free if rules.is_settleable(case.bucket)]

    @cached_property
    def adjustable(self) -> list[str]:
        query = f"SELECT DISTINCT break_id {adjustments.QUERY} WHERE status = 'proposed' ORDER BY 1"
        found = adjustments.select(self._view, self.ids).execute(query).fetchall()
        return [break_id for (break_id,) in found]

    @cached_property
    def why_no_match(self) -> str | None:
        """A match takes them all, or none."""
        if self._taken:
            return "One of these is settled already, or awaits approval."
        return _refusal(self._cases, "write_off")


def of_adjustments(view: View, cases: Sequence[Case]) -> Preview:
    con = adjustments.select(view, [case.break_id for case in cases])
    query = f"SELECT account, currency, amount {adjustments.QUERY} WHERE status <> 'booked'"
    return Preview.of(cases, (Posting(*leg) for leg in con.execute(query).fetchall()))


def of_match(view: View, groups: Sequence[Sequence[str]]) -> Preview:
    """It has postings only where the remainder can be booked."""
    part_of = {break_id: n for n, group in enumerate(groups) for break_id in group}
    cases = [replace(case, part=part_of[case.break_id]) for case in view.cases(list(part_of))]
    rules.check_match(cases, "write_off")
    ledger = view.seen.snapshot.settings.ledger
    if ledger.external or ledger.extract or _refusal(cases, "adjust"):
        return Preview.of(cases)
    return _of_remainders(view, cases, None)


def of_approval(view: View, decision: Decision) -> Preview:
    if decision.action == "adjust":
        return of_adjustments(view, decision.cases)
    if decision.posts:
        return _of_remainders(view, decision.cases, decision.account)
    return Preview.of(decision.cases)


def of_undoing(view: View, poster: Poster, decision: Decision) -> Preview:
    effect = view.log.effect(decision)
    held = poster.held(effect.transactions) if effect and effect.transactions else {}
    legs = (Posting(e.account, e.currency, -e.amount) for each in held.values() for e in each)
    return Preview.of(decision.chosen, legs)


def _of_remainders(view: View, cases: Sequence[Case], account: str | None) -> Preview:
    settings = view.seen.snapshot.settings
    legs = [
        Posting(leg.account, currency, leg.amount)
        for part in parts_of(cases)
        for currency, left in differences(part).items()
        if left
        for leg in adjustments.remainder_legs(settings, part[0].gateway, left, account)
    ]
    return Preview.of(cases, legs)


def _refusal(cases: Sequence[Case], remainder: str) -> str | None:
    try:
        rules.check_match(cases, remainder)
    except InputError as error:
        return str(error)
    return None
