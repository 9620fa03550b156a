"""Taking decisions. Each is checked and appended under the writers' lock, with what it posts."""

import getpass
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial

import msgspec
from msgspec.structs import replace

from recon.ledger import Poster
from recon.ledger.poster import refuse_external
from recon.ledger.transactions import text_of, unknown_account
from recon.matching.inputs import Unmatched
from recon.matching.result import Result
from recon.matching.story import gather
from recon.model.errors import InputError, RefusedError
from recon.model.sql import Connection
from recon.review import adjustments, rules, staleness
from recon.review.log import KIND, NOTES, Case, Decision, differences, parts_of
from recon.review.notes import choose, steps
from recon.review.view import View, changed_error, listed

_ROUTINE, _MOST_ROUTINE = ("fx_rounding", "fx_rate"), 500


def person(who: str | None) -> str:
    """The name given, or else the one that the environment knows. Nothing proves it."""
    names = (who, os.environ.get("RECON_USER"), os.environ.get("JUPYTERHUB_USER"))
    for name in names:
        if name := text_of(name, "who"):
            return name
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        raise InputError("This login has no name. Say who you are in $RECON_USER.") from None


class Actions:
    def __init__(self, view: View, poster: Poster, who: str) -> None:
        self.view, self.poster, self.who = view, poster, who

    def settle(self, action: str, ids: Sequence[str], why: str) -> Decision:
        """Accept or write off. Each case stands or lapses alone."""
        cases = [replace(case, part=n) for n, case in enumerate(self.view.cases(ids))]
        rules.check_settle(cases)
        return self._take(self._draft(action, _reason(why), cases))

    def match(
        self,
        groups: Sequence[Sequence[str]],
        why: str,
        remainder: str | None,
        account: str | None,
        suggested_as: Sequence[str] = (),
    ) -> Decision:
        ids = [break_id for group in groups for break_id in group]
        part_of = {break_id: n for n, group in enumerate(groups) for break_id in group}
        if len(part_of) < len(ids):
            raise InputError("Two of these matches claim the same item. Choose one of them.")
        cases = [replace(case, part=part_of[case.break_id]) for case in self.view.cases(ids)]
        rules.check_match(cases, remainder)
        if not any(n for part in parts_of(cases) for n in differences(part).values()):
            remainder = None
        if remainder == "adjust":
            account = account or self.view.seen.snapshot.settings.review.write_off_account
            self._check_account(account)
        draft = self._draft("match", _reason(why) if remainder else why, cases)
        return self._take(replace(draft, remainder=remainder, account=account), suggested_as)

    def adjust(self, ids: Sequence[str] | None, why: str) -> Decision | None:
        refuse_external(self.view.store.settings)
        draft = self._adjustment(ids, why)
        return draft and self._take(draft)

    def choose_for_export(self, ids: Sequence[str] | None) -> Connection:
        """Another ledger will book these adjustments, so they pass the checks of a post."""
        if draft := self._adjustment(ids, ""):
            self.view.check(draft.cases, partial(staleness.of_decision, self.view, draft))
            staleness.refuse_overtaken(self.view, draft)
        return adjustments.select(self.view, draft.break_ids if draft else [])

    def unmatch(self, any_id: str, why: str) -> Decision:
        why, items = _reason(why), _pairs(self.view.seen, any_id)
        if not items:
            raise InputError(
                f"{any_id!r} names no entry and line that the matcher has paired by reference. To "
                "take back a match by hand, undo its decision."
            )

        def changes() -> list[str]:
            is_same = _pairs(self.view.result, any_id) == items
            return [] if is_same else [f"{any_id} is no longer matched as it was"]

        with self.view.deciding([], changes):
            return self._append(replace(self._draft("unmatch", why, []), items=items))

    def note(self, action: str, ids: Sequence[str], text: str, owner: str | None) -> Decision:
        cases = self.view.cases(ids)
        if action == "comment" and not text_of(text, "The comment"):
            raise InputError("The comment is empty. Write something.")
        draft = replace(self._draft(action, text, cases), owner=text_of(owner, "The owner"))
        with self.view.deciding(cases, None, lambda other: action == other.action == "assign"):
            return self._append(draft)

    def approve(self, number: int, why: str) -> Decision:
        log, target = self.view.log, self.find(number)
        if target.is_by(self.who) and target.is_pending:
            raise RefusedError(f"{target.who} took decision {number}, so another must approve it.")
        with (
            self._posting(target),
            self.view.deciding(
                target.cases,
                partial(staleness.of_decision, self.view, target),
                lambda other: other.number != number and other.action not in NOTES,
            ),
        ):
            if number in log.undoings or log.effect(target):
                raise RefusedError(f"Decision {number} awaits no approval: {self._fate(target)}.")
            if changed := staleness.of_cases(self.view, target):
                raise RefusedError(
                    f"Decision {number} cannot be approved: {listed(changed, '; ')}. Undo it, and "
                    "decide again."
                )
            done = self._carry_out(target)
            return self._append(
                replace(
                    self._draft("approve", why, done.cases if target.remainder == "adjust" else []),
                    target=number,
                    transactions=done.transactions,
                    posted_after=done.posted_after,
                )
            )

    def undo(self, number: int, why: str) -> Decision:
        log, target = self.view.log, self.find(number)
        if target.target is not None:
            raise InputError(
                f"Decision {number} only {target.action}s decision {target.target}. "
                + ("Undo that one." if target.action == "approve" else "Take that one again.")
            )
        reverses = target.posts and log.effect(target)
        changes = partial(staleness.of_closes, self.view) if reverses else None
        with (
            self._posting(target),
            self.view.deciding(target.cases, changes, lambda other: other.number == number),
        ):
            if number in log.undoings:
                raise RefusedError(f"Decision {number} cannot be undone: {self._fate(target)}.")
            rejects = not log.effect(target) and not target.is_by(self.who)
            draft = replace(self._draft("undo", why, []), target=number, rejects=rejects)
            if (effect := log.effect(target)) and effect.transactions:
                head = self.view.store.journal.head()
                keys = adjustments.reverse(self.view, self.poster, effect.transactions)
                draft = replace(draft, transactions=keys, posted_after=head)
            return self._append(draft)

    def _take(self, draft: Decision, suggested_as: Sequence[str] = ()) -> Decision:
        def changes() -> list[str]:
            found = staleness.of_decision(self.view, draft)
            return found or staleness.of_suggestions(self.view, suggested_as)

        with self._posting(draft), self.view.deciding(draft.cases, changes):
            self._refuse_taken(draft.cases)
            stakes = rules.stakes(draft.action, draft.cases)
            if self.view.store.settings.review.needs_approval(stakes):
                return self._append(replace(draft, is_pending=True))
            return self._append(self._carry_out(draft))

    @contextmanager
    def _posting(self, decision: Decision) -> Iterator[None]:
        """The slow work before and after a post, which stays outside the lock."""
        if decision.posts:
            self.view.prepare(adjustments.sort_ledger)
            self.view.later()
        yield
        if decision.posts:
            self.poster.tidy()

    def _carry_out(self, decision: Decision) -> Decision:
        head = self.view.store.journal.head()
        if decision.posts:
            staleness.refuse_overtaken(self.view, decision)
        if decision.action == "adjust":
            keys = adjustments.post(self.view, self.poster, decision.cases)
            if len(keys) < len(decision.cases):
                raise changed_error(["one of these adjustments is booked already"])
            # Every run reads every decision, and the entries themselves record routine residue.
            is_long = len(decision.cases) > _MOST_ROUTINE
            cases = tuple(c for c in decision.cases if not (is_long and c.bucket in _ROUTINE))
            return replace(decision, cases=cases, transactions=keys, posted_after=head)
        if decision.remainder == "adjust":
            self._check_account(decision.account)
            done = adjustments.post_remainders(self.view, self.poster, decision)
            return replace(done, posted_after=head)
        return decision

    def _draft(self, action: str, why: str, cases: Sequence[Case]) -> Decision:
        why = text_of(why, "The reason") or ""
        return Decision(action=action, who=self.who, why=why, cases=tuple(cases))

    def _append(self, decision: Decision) -> Decision:
        journal = self.view.store.journal
        number = journal.append(KIND, decision)
        [(at,)] = journal.execute("SELECT at FROM events WHERE seq = ?", (number,))
        return replace(decision, number=number, at=datetime.fromisoformat(at))

    def _adjustment(self, ids: Sequence[str] | None, why: str) -> Decision | None:
        if not (wanted := adjustments.proposed(self.view, ids)):
            return None
        self.view.prepare(adjustments.propose, self.view.seen)
        cases = self.view.cases(wanted, "adjustable")
        return self._draft("adjust", why, [replace(case, part=n) for n, case in enumerate(cases)])

    def _refuse_taken(self, cases: Sequence[Case]) -> None:
        choose(self.view.con, [case.break_id for case in cases])
        for taken in steps.rows(self.view.con, "taken"):
            name = next(case.name for case in cases if case.break_id == taken["break_id"])
            state = "awaits approval in" if taken["is_waiting"] else "is settled by"
            raise RefusedError(
                f"{name} {state} decision {taken['decision']} by {taken['who']} "
                f"({taken['summary']}). Undo that first."
            )

    def _check_account(self, account: str | None) -> None:
        settings = self.view.store.settings
        refuse_external(settings)
        account = account or settings.review.write_off_account
        gateways = settings.gateways.values()
        if account not in settings.chart:
            raise InputError(unknown_account(account))
        checked = [(g.clearing_account, *g.bank_accounts, *g.fee_accounts) for g in gateways]
        if any(account in accounts for accounts in checked):
            raise InputError(
                f"{account} is an account that the matcher checks, so the difference would only "
                "move there. Name an income or expense account."
            )

    def find(self, number: int) -> Decision:
        if number not in self.view.log.decisions:
            self.view.catch_up()
        if number not in self.view.log.decisions:
            raise InputError(f"There is no decision {number!r}. `history()` lists them.")
        return self.view.log.decisions[number]

    def _fate(self, decision: Decision) -> str:
        log = self.view.log
        if undoing := log.undoings.get(decision.number):
            return f"{undoing.who} has {'rejected' if undoing.rejects else 'undone'} it"
        approval = log.approvals.get(decision.number)
        return f"{approval.who} has approved it" if approval else "it needed none"


def _pairs(result: Result, any_id: str) -> tuple[Unmatched, ...]:
    gather(result, any_id)
    return tuple(msgspec.convert(steps.rows(result.con, "unmatchable"), list[Unmatched]))


def _reason(why: str) -> str:
    if not text_of(why, "The reason"):
        raise InputError("This decision needs a reason. Say why, for whoever reads it later.")
    return why
