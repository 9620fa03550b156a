"""Decisions as the journal keeps them, and which of them stand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from recon.matching.inputs import Ruling, Unmatched
from recon.model.money import format_money
from recon.store.journal import Journal

KIND = "decision"
# What settles a case, and the row of the bridge that then holds it.
OUTCOMES = {"match": "matched_by_hand", "accept": "accepted", "write_off": "written_off"}
NOTES = ("comment", "assign")
_VERBS = {
    "match": "Match {} by hand",
    "accept": "Accept {}",
    "write_off": "Write off {}",
    "adjust": "Adjust {}",
    "comment": "Comment on {}",
}


class Case(Struct, frozen=True, omit_defaults=True):
    """A break or open item as the person saw it. The cases of one ``part`` lapse together."""

    break_id: str
    state: str
    bucket: str
    currency: str
    difference: int
    occurred_at: datetime
    gateway: str | None = None
    external_ref: str | None = None
    part: int = 0
    # Only a currency mismatch has these. ``sides`` is ledger minus gateway, by currency.
    gateway_currency: str | None = None
    sides: dict[str, int] = {}

    @property
    def differences(self) -> dict[str, int]:
        return self.sides or {self.currency: self.difference}

    @property
    def name(self) -> str:
        return self.external_ref or self.break_id


class Decision(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One event. ``number`` and ``at`` are the journal's own, and are filled in on reading."""

    action: str
    who: str
    why: str = ""
    cases: tuple[Case, ...] = ()
    items: tuple[Unmatched, ...] = ()
    remainder: str | None = None  # what a match does with its difference
    account: str | None = None
    owner: str | None = None
    target: int | None = None  # the decision that this one approves or undoes
    rejects: bool = False  # an undoing, by another person, of what awaited approval
    is_pending: bool = False  # when it was taken, it needed a second person
    transactions: tuple[str, ...] = ()  # what it posted
    posted_after: int | None = None  # the events from here to this one are those posts
    number: int = 0
    at: datetime = datetime.fromtimestamp(0, UTC)

    @property
    def break_ids(self) -> list[str]:
        return [case.break_id for case in self.cases]

    @property
    def posts(self) -> bool:
        return "adjust" in (self.action, self.remainder)

    @property
    def chosen(self) -> list[Case]:
        """The cases that the person chose, without the entries that booked a match's remainder."""
        added = set(self.transactions if self.remainder else ())
        return [case for case in self.cases if case.external_ref not in added]

    @property
    def summary(self) -> str:
        if self.target is not None:
            verb = "Reject" if self.rejects else self.action.capitalize()
            return f"{verb} decision {self.target}"
        if self.action == "unmatch":
            return f"Unmatch {self.items[0].external_ref}"
        cases = self.chosen
        names = list(dict.fromkeys(case.name for case in cases))
        if self.action == "adjust" and len(self.transactions) > len(self.cases):
            return f"Adjust {len(self.transactions):,} items"
        what = ", ".join(names) if len(names) <= 3 else f"{len(cases):,} items"
        if self.action == "assign":
            return f"Assign {what} to {self.owner or 'nobody'}"
        text = _VERBS.get(self.action, self.action + " {}").format(what)
        amounts = self._amounts(cases) if self.action != "comment" else ""
        return f"{text} ({amounts})" if amounts else text

    def is_by(self, who: str) -> bool:
        return self.who.casefold() == who.casefold()

    def _amounts(self, cases: list[Case]) -> str:
        """Differences that cancel are told apart, since both are at stake."""
        if self.action != "match":
            return _money(*by_sign([case.differences for case in cases]))
        if not (left := _money(*by_sign([differences(part) for part in parts_of(cases)]))):
            return _money(by_sign([case.differences for case in cases])[0])
        if self.remainder == "adjust":
            return f"booking {left} to {self.account}"
        return f"writing off {left}"

    def __repr__(self) -> str:
        waiting = ", for a second person to approve" * self.is_pending
        return f"Decision {self.number} by {self.who}{waiting}: {self.summary}."


def differences(cases: Sequence[Case]) -> Counter[str]:
    """Ledger minus gateway, by currency."""
    sums: Counter[str] = Counter()
    for case in cases:
        sums.update(case.differences)
    return sums


def by_sign(amounts: Sequence[Mapping[str, int]]) -> tuple[Counter[str], Counter[str]]:
    """By currency, the sum of those above zero, and the size of the sum of those below."""
    ups: Counter[str] = Counter()
    downs: Counter[str] = Counter()
    for by_currency in amounts:
        for code, amount in by_currency.items():
            (ups if amount > 0 else downs)[code] += abs(amount)
    return ups, downs


def _money(ups: Counter[str], downs: Counter[str] | None = None) -> str:
    signed = [*sorted(ups.items()), *((code, -n) for code, n in sorted((downs or {}).items()))]
    return " and ".join(format_money(n, code) for code, n in signed if n)


def parts_of(cases: Sequence[Case]) -> list[list[Case]]:
    parts: dict[int, list[Case]] = {}
    for case in cases:
        parts.setdefault(case.part, []).append(case)
    return list(parts.values())


class Log:
    """The decisions up to ``seq``. Reading on costs only what is new."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.seq = 0
        self.decisions: dict[int, Decision] = {}
        self.approvals: dict[int, Decision] = {}  # both by the number of their target
        self.undoings: dict[int, Decision] = {}
        self._rulings: dict[int, list[list[Ruling]]] = {}

    def read(self, upto: int) -> list[Decision]:
        """Read on to ``upto``, and return what is new."""
        news = [
            msgspec.convert(event.body | {"number": event.seq, "at": event.at}, Decision)
            for event in self._journal.events(KIND, after=self.seq, upto=upto)
        ]
        self.seq = max(self.seq, upto)
        for decision in news:
            self.decisions[decision.number] = decision
            if decision.target is not None and decision.action in ("approve", "undo"):
                index = self.approvals if decision.action == "approve" else self.undoings
                index[decision.target] = decision
        return news

    def subject(self, decision: Decision) -> Decision:
        """The decision itself, or the one that it approves or undoes."""
        return decision if decision.target is None else self.decisions[decision.target]

    def effect(self, decision: Decision) -> Decision | None:
        """The event by which a decision took effect: itself, or its approval."""
        return self.approvals.get(decision.number) if decision.is_pending else decision

    def in_force(self) -> list[tuple[Decision, Decision]]:
        """Each decision that has taken effect and is not undone, with that event; newest first."""
        return [
            (decision, effect)
            for number, decision in reversed(self.decisions.items())
            if number not in self.undoings and (effect := self.effect(decision))
        ]

    def unmatched(self) -> list[Unmatched]:
        return [item for decision, _ in self.in_force() for item in decision.items]

    def rulings(self, posted_after: int | None = None) -> list[Ruling]:
        """What to lay over a run. A later decision on a case replaces one that had lapsed.

        A run made at ``posted_after`` lacks the adjustments posted since, so they stand in as
        rulings until the next.
        """
        rulings: list[Ruling] = []
        taken: set[str] = set()
        for decision, effect in self.in_force():
            is_unseen = posted_after is not None and effect.number > posted_after
            if decision.action in OUTCOMES or (decision.action == "adjust" and is_unseen):
                if decision.number not in self._rulings:
                    self._rulings[decision.number] = _rulings(decision, effect)
                for part in self._rulings[decision.number]:
                    ids = [ruling.break_id for ruling in part]
                    if taken.isdisjoint(ids):
                        taken.update(ids)
                        rulings += part
        return rulings


def _rulings(decision: Decision, effect: Decision) -> list[list[Ruling]]:
    rulings = []
    # An approval that books a match's remainder adds that entry to the cases.
    for part in parts_of(effect.cases or decision.cases):
        writes_off = decision.remainder == "write_off" and any(differences(part).values())
        outcome = OUTCOMES.get("write_off" if writes_off else decision.action, "adjusted")
        rulings.append(
            [
                Ruling(
                    decision.number,
                    outcome,
                    c.break_id,
                    c.state,
                    c.part,
                    c.currency,
                    c.gateway_currency,
                )
                for c in part
            ]
        )
    return rulings
