"""What each click does. A method here moves about, or makes one call of the public API."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from recon.model.errors import InputError
from recon.review.view import changed_error
from recon.views.html import counted
from recon.views.workbench import pages, queue
from recon.views.workbench.forms import FORMS
from recon.views.workbench.markup import local_time
from recon.views.workbench.reader import Reader
from recon.views.workbench.state import Filters, Notice, Place, Question, State

if TYPE_CHECKING:
    from recon.api import Book
    from recon.api.desk import Desk
    from recon.review.log import Decision

Written = TypeVar("Written")


@dataclass
class Controls:
    book: Book
    desk: Desk
    state: State
    reader: Callable[[], Reader]
    send_file: Callable[[str, bytes], None]

    def tab(self, page: str, **arguments: str) -> None:
        self.state.trail = [Place(page, arguments)]

    def open(self, page: str, instead: bool = False, **arguments: Any) -> None:
        """A page from which Back returns here, or with ``instead``, to where this one would."""
        trail = self.state.trail
        self.state.trail = [*(trail[:-1] if instead else trail), Place(page, arguments)]

    def back(self) -> None:
        self.state.trail = self.state.trail[:-1] or self.state.trail

    def turn(self, offset: int) -> None:
        self.state.trail = [*self.state.trail[:-1], replace(self.state.place, offset=offset)]

    def queue(self, **filters: Any) -> None:
        """The queue with these filters and no others."""
        self.state.filters = Filters(**filters)
        self.tab("queue")

    def filter(self, **filters: Any) -> None:
        self.state.filters = replace(self.state.filters, **filters)
        self.tab("queue")

    def sort(self, by: str) -> None:
        now = self.state.filters
        descending = not now.descending if now.sort == by else by in ("amount", "age")
        self.filter(sort=by, descending=descending)

    def pick(self, ids: list[str]) -> None:
        """Tick these, or untick them if all are ticked. Ticks outlast a change of filter."""
        picked = self.state.picked
        self.state.picked = picked - set(ids) if picked.issuperset(ids) else picked | set(ids)

    def pick_all(self) -> None:
        reader = self.reader()
        self.state.picked |= set(reader.column(queue.query(reader, self.state.filters), "break_id"))

    def pick_none(self) -> None:
        self.state.picked = set()

    def ask(self, form: str, ids: list[str] | None = None, pattern: str | None = None) -> None:
        """Open a form on these cases, or on a pattern's, or else on those that are ticked."""
        ids = self._chosen(ids, pattern)
        names = self.reader().names(ids)
        more = f" and {len(ids) - len(names):,} more" * (len(ids) > len(names))
        self._ask(form, ids, ", ".join(names) + more, ids, posts=form == "adjust")

    def ask_about(self, form: str, target: Any, about: str) -> None:
        """Open a form on a decision, suggestions or a matched reference."""
        ids, posts = [], False
        if form == "approve":
            named = self.reader().rows("decision_items", decision=target)
            ids, posts = [row["break_id"] for row in named], any(row["posts"] for row in named)
        elif form in ("suggestion", "uneven_suggestion"):
            found = self.desk.suggestions().select("suggestion_id", "break_ids").rows()
            chosen = set(target)
            ids = [break_id for name, group in found if name in chosen for break_id in group]
        self._ask(form, target, about, ids, posts)

    def ask_confident(self) -> None:
        ids = pages.confident(self.desk)
        self.ask_about("suggestion", ids, counted(len(ids), "confident suggestion"))

    def ask_close(self, period: str, as_of: str, name: str, last_day: str) -> None:
        target, shown = (period, as_of, last_day), self._to_seal(last_day)
        self.state.question = Question("close", target, name, shown)

    def cancel(self) -> None:
        self.state.question = None

    def confirm(self, **answers: str) -> None:
        question = self.state.question
        assert question
        if question.form == "close":
            self._close(question)
            return
        if question.shown is not self.desk.run:
            raise changed_error(["the workbench has taken in a newer run"])
        decision = FORMS[question.form].call(self.desk, question.target, answers)
        self.state.question = None
        if decision:
            self.state.picked -= set(decision.break_ids)
        self.state.notice = _told(decision) if decision else Notice("It is booked already.")

    def refresh(self) -> None:
        self.desk.refresh()
        run = self.desk.run
        self.state.notice = Notice(f"Up to date with the book, as of {local_time(run.as_of, run)}.")

    def export(self) -> None:
        run, is_behind = self.desk.run, self.desk.is_behind
        name = f"breaks-{run.as_of.astimezone(run.settings.zone):%Y-%m-%d}.xlsx"
        count = self._download(name, lambda path: run.export("breaks", path))
        text = f"Downloaded {name}, with {counted(count, 'open break')}."
        stale = " The book has changed since this run: refresh, and export again."
        self.state.notice = Notice(text + stale, "warning") if is_behind else Notice(text)

    def export_adjustments(self, ids: list[str] | None = None, pattern: str | None = None) -> None:
        chosen, name = self._chosen(ids, pattern), "adjustments.csv"
        keys = self._download(name, lambda path: self.desk.export_adjustments(path, chosen))
        self.state.notice = Notice(
            f"Downloaded {name}, with {counted(len(keys), 'adjustment')}. The breaks clear once "
            "your ledger has booked them and its export is ingested."
        )

    def check_close(self, period: str, as_of: str) -> None:
        self.tab("close", period=period.strip(), as_of=as_of.strip())

    def dismiss(self) -> None:
        self.state.notice = None

    def _ask(self, form: str, target: Any, about: str, ids: list[str], posts: bool) -> None:
        totals = self.reader().totals(ids) if form not in ("assign", "comment") else []
        legs = []
        if posts:
            unbooked = self.desk.adjustments(ids).remove(status="booked")
            sums = unbooked.select("currency", "account", "amount").group_by("currency", "account")
            legs = sums.sum().sort("currency", "account").to_dicts()
        self.state.question = Question(form, target, about, self.desk.run, totals, legs)

    def _chosen(self, ids: list[str] | None, pattern: str | None) -> list[str]:
        ids = self.desk.pattern_breaks(pattern) if pattern else ids or sorted(self.state.picked)
        if not ids:
            raise InputError("Nothing is selected. Tick at least one row.")
        return ids

    def _download(self, name: str, write: Callable[[Path], Written]) -> Written:
        with tempfile.TemporaryDirectory(prefix="recon-") as folder:
            written = write(Path(folder, name))
            self.send_file(name, Path(folder, name).read_bytes())
        return written

    def _to_seal(self, last_day: str) -> object:
        """Entries after the period, which a live ledger adds all the time, change none of this."""
        return self.book.settings, self.book.balances(last_day).rows()

    def _close(self, question: Question) -> None:
        period, as_of, last_day = question.target
        if self._to_seal(last_day) != question.shown:
            raise changed_error([f"{period} has other entries or settings"])
        marker = self.book.close(period, as_of or None)
        self.state.question, self.state.notice = None, Notice(f"{marker.period} is closed.")
        self.check_close(period, as_of)
        self.desk.refresh()


def _told(decision: Decision) -> Notice:
    text = f"Decision {decision.number} is recorded: {decision.summary}."
    if decision.is_pending:
        text += " It takes effect when a second person approves it."
    tone = "warning" if decision.is_pending else "good"
    return Notice(text, tone, decision.number if decision.target is None else None)
