"""A person's desk: one run, what can be done about its breaks, and the doing of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recon.api.fee_audit import FeeAudit
from recon.api.page import Block, Page
from recon.api.run import Run
from recon.ledger import Poster
from recon.matching import stored
from recon.matching.result import Result
from recon.model.calendars import When, parse_when
from recon.model.errors import InputError
from recon.model.export import write_table
from recon.model.sql import frame
from recon.review import adjustments, fees, journal_imports, naming, patterns, previews, suggestions
from recon.review.actions import Actions, person
from recon.review.log import Decision
from recon.review.notes import steps
from recon.review.view import View

if TYPE_CHECKING:
    import polars as pl

Ids = str | Iterable[str]


class Desk(Page):
    """``ids`` is one ``break_id`` or several. Each action returns the decision that it recorded.

    A decision is about what the person last read from the desk, and is refused if that has changed.
    """

    def __init__(
        self, view: View, poster: Poster, as_run: Callable[[Result], Run], who: str | None
    ) -> None:
        self.who = person(who)
        self._view, self._poster, self._as_run = view, poster, as_run
        self._run = as_run(view.result)

    @property
    def run(self) -> Run:
        """It shows a decision at once, and is replaced whenever the matcher has to run again."""
        if self._run.result is not self._view.look().result:
            self._run = self._as_run(self._view.result)
        return self._run

    @property
    def is_behind(self) -> bool:
        """Whether someone else has written to the book, or run it, since this desk looked."""
        return self._view.is_behind

    @property
    def is_pinned(self) -> bool:
        """Whether it was given a moment of its own, which no ingest or run moves."""
        return self._view.as_of is not None

    @property
    def last_as_of(self) -> datetime | None:
        """The moment as of which the book was last run, if it ever was."""
        last = stored.latest(self._view.store.snapshot())
        return last.as_of if last else None

    def refresh(self) -> None:
        """Take in all that has been written since, and the newest run."""
        self._view.refresh()

    def break_ids(self, names: Ids) -> list[str]:
        """These ids, with a reference that has one open item replaced by that item's id."""
        return naming.break_ids(self._view.seen.con, _listed(names))

    def move_to(self, as_of: When | None) -> None:
        """Judge the book as of another moment from here on; with None, show the current run."""
        zone = self._view.store.settings.zone
        self._view.move_to(None if as_of is None else parse_when(as_of, zone))

    def options(self, ids: Ids) -> previews.Options:
        """Which decisions these items can take."""
        return previews.Options(self._view.look(), _listed(ids))

    def preview(self, action: str, target: Any) -> previews.Preview:
        """The items and postings of the method named ``action``, given its first argument.

        A match shows what it posts if its remainder is booked to the default account.
        """
        view = self._view.look()
        if action == "approve":
            return previews.of_approval(view, self._actions.find(_number(target)))
        if action == "undo":
            return previews.of_undoing(view, self._poster, self._actions.find(_number(target)))
        if action == "accept_suggestion":
            return previews.of_match(view, suggestions.members(view, _listed(target)))
        if action == "match":
            return previews.of_match(view, [_listed(target)])
        cases = view.cases(_listed(target))
        if action == "post_adjustment":
            return previews.of_adjustments(view, cases)
        return previews.Preview.of(cases)

    def accept(self, ids: Ids, why: str) -> Decision:
        """Let differences stand, as understood."""
        return self._actions.settle("accept", _listed(ids), why)

    def write_off(self, ids: Ids, why: str) -> Decision:
        """Give differences up as lost. Nothing is posted."""
        return self._actions.settle("write_off", _listed(ids), why)

    def match(
        self, ids: Ids, why: str = "", remainder: str | None = None, account: str | None = None
    ) -> Decision:
        """Match any number of open items with each other.

        A difference needs a ``remainder``: "write_off", or "adjust" to post it to ``account``.
        """
        return self._actions.match([_listed(ids)], why, remainder, account)

    def unmatch(self, any_id: str, why: str) -> Decision:
        """Part what the matcher paired under a reference, or one line or transaction of it."""
        return self._actions.unmatch(str(any_id).strip(), why)

    def post_adjustment(self, ids: Ids | None = None, why: str = "") -> Decision | None:
        """Book the adjustments of these breaks, or all. None if they are booked already."""
        return self._actions.adjust(None if ids is None else _listed(ids), why)

    def accept_suggestion(
        self, ids: Ids, why: str = "", remainder: str | None = None, account: str | None = None
    ) -> Decision:
        """Match by hand what these suggestions propose. Each stands or lapses alone."""
        chosen, why = _listed(ids), why or ("" if remainder else "As suggested")
        groups = suggestions.members(self._view, chosen)
        return self._actions.match(groups, why, remainder, account, chosen)

    def comment(self, ids: Ids, text: str) -> Decision:
        return self._actions.note("comment", _listed(ids), text, None)

    def assign(self, ids: Ids, owner: str | None) -> Decision:
        return self._actions.note("assign", _listed(ids), "", owner)

    def approve(self, decision: int | Decision, why: str = "") -> Decision:
        """As a second person, put a pending decision into effect."""
        return self._actions.approve(_number(decision), why)

    def undo(self, decision: int | Decision, why: str = "") -> Decision:
        """Take a decision back, or reject a pending one. What it posted is reversed."""
        return self._actions.undo(_number(decision), why)

    def history(self, break_id: str | None = None) -> pl.DataFrame:
        """The decisions on one break, or all, newest first."""
        return frame(self._view.con, steps.text("history"), {"break_id": break_id})

    def adjustments(self, ids: Ids | None = None) -> pl.DataFrame:
        """One row a leg of the entries that clear these breaks, or all that have one."""
        con = adjustments.select(self._view.look(), None if ids is None else _listed(ids))
        return frame(con, adjustments.QUERY)

    def list_adjustments(self, ids: Ids | None = None) -> list[dict[str, Any]]:
        """The same as plain data, one dictionary an adjustment. An unknown id is refused."""
        chosen = None if ids is None else _listed(ids)
        adjustments.proposed(self._view.look(), chosen)
        return steps.rows(self._view.con, "adjustment_list")

    def export_adjustments(
        self, path: str | PathLike[str], ids: Ids | None = None, *, package: str | None = None
    ) -> list[str]:
        """Write the unbooked adjustments as a journal for another ledger, and return their ids.

        With a ``package``, "quickbooks" or "xero", it is that package's journal import.
        """
        con = self._actions.choose_for_export(None if ids is None else _listed(ids))
        if package:
            result = self._view.result
            journal_imports.write(result.with_rows(), result.snapshot.settings, Path(path), package)
        else:
            write_table(con, adjustments.JOURNAL, Path(path), "adjustments")
        keys = con.execute(
            f"SELECT DISTINCT transaction_id FROM ({adjustments.JOURNAL}) ORDER BY 1"
        )
        return [key for (key,) in keys.fetchall()]

    def suggestions(self, break_id: str | None = None) -> pl.DataFrame:
        """Counterparts for one open item, or for all, best first."""
        return suggestions.open_ones(self._view.look(), break_id)

    def patterns(self) -> pl.DataFrame:
        """Groups of open breaks that share a cause, largest first."""
        return patterns.open_ones(self._view.look())

    def pattern_breaks(self, pattern_id: str) -> list[str]:
        """A pattern's break ids, to give to any action."""
        return patterns.members(self._view, pattern_id)

    def fee_audit(self) -> FeeAudit:
        self._view.prepare(fees.audit)
        return FeeAudit(self._view.result)

    def prepare(self) -> None:
        """Do now the work that the first adjustment, suggestion and pattern would wait for."""
        for work in (adjustments.propose, suggestions.suggest, patterns.find):
            self._view.prepare(work)
        if self._view.con.execute("FROM remedies LIMIT 1").fetchall():
            self._view.prepare(adjustments.sort_ledger)

    def blocks(self) -> list[Block]:
        return [f"The desk of {self.who}.", *self.run.blocks()]

    @property
    def _actions(self) -> Actions:
        return Actions(self._view, self._poster, person(self.who))


def _listed(ids: Ids) -> list[str]:
    names = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"{ids!r} is not an id or a list of ids. Give text such as 'brk_...'.")
    return list(dict.fromkeys(name.strip() for name in names))


def _number(decision: int | Decision) -> int:
    return decision.number if isinstance(decision, Decision) else decision
