"""What each click does. A method here moves about, or makes one call of the public API."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from recon.closing.blockers import CloseRefusedError
from recon.model.calendars import parse_when, refuse_future
from recon.model.errors import InputError
from recon.model.money import format_money
from recon.review.view import changed_error
from recon.views.html import counted
from recon.views.workbench import closing, pages, queue
from recon.views.workbench.forms import FORMS, Answers
from recon.views.workbench.markup import local_time, posting_name
from recon.views.workbench.reader import Reader
from recon.views.workbench.state import Filters, Notice, Place, Question, State

if TYPE_CHECKING:
    from recon.api import Book
    from recon.api.desk import Desk
    from recon.closing.changes import Changes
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

    def open_row(self, id: str) -> None:
        """A row of the queue, from which Next goes on through all of its pages."""
        self.state.walk = self._queued()
        self.open("detail", id=id)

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
        self.state.picked |= set(self._queued())

    def pick_none(self) -> None:
        self.state.picked = set()

    def ask(self, form: str, ids: list[str] | None = None, pattern: str | None = None) -> None:
        """Open a form on these cases, or on a pattern's, or else on those that are ticked."""
        chosen = self._chosen(ids, pattern)
        taken = self._able(form, chosen)
        rest = len(chosen) - len(taken)
        left_out = f"Left out: {counted(rest, 'item')} to which this does not apply."
        self.ask_about(form, taken, left_out if rest else "")

    def ask_about(self, form: str, target: Any = None, about: str = "") -> None:
        """Open a form on whatever its call takes: cases, a decision, suggestions, a reference."""
        method = FORMS[form].method
        preview = self.desk.preview(method, target) if method else None
        self.state.question = Question(form, target, about, self.desk.run, preview)

    def ask_confident(self) -> None:
        ids = pages.confident(self.desk)
        self.ask_about("suggestion", ids, counted(len(ids), "confident suggestion"))

    def ask_close(self, form: str, period: str, name: str, last_day: str) -> None:
        target = period, closing.moment(self.desk.run), last_day
        self.state.question = Question(form, target, name, self._to_seal(last_day))

    def ask_carry(self) -> None:
        self.state.question = Question("carry", None, "", self.book.late_changes())

    def cancel(self) -> None:
        self.state.question = None

    def confirm(self, **answers: str) -> None:
        question = self.state.question
        assert question
        if question.form == "as_of":
            self.move(answers["day"])
        elif question.form == "carry":
            self._carry(question, answers["why"])
        elif question.form.endswith("close"):
            self._close(question)
        else:
            self._decide(question, answers)
        self.state.question = None

    def move(self, as_of: str | None) -> None:
        """Judge the book as of a day, a time or "now". With None, follow its runs and ingests."""
        moment = None
        if as_of is not None:
            zone = self.book.settings.zone
            moment = parse_when(None if as_of == "now" else as_of, zone)
            refuse_future("As of", moment.astimezone(zone).date(), zone)
        self.desk.move_to(moment)

    def refresh(self) -> None:
        self.desk.refresh()
        run = self.desk.run
        text = f"Up to date with the book, as of {local_time(run.as_of, run)}."
        if any(alert.kind == "closed_period_changed" for alert in run.alerts):
            late = " Entries of a closed period have changed: the Close tab lists them."
            self.state.notice = Notice(text + late, "warning")
        else:
            self.state.notice = Notice(text)

    def export(self) -> None:
        run, is_behind = self.desk.run, self.desk.is_behind
        name = f"breaks-{run.as_of.astimezone(run.settings.zone):%Y-%m-%d}.xlsx"
        count = self._download(name, lambda path: run.export("breaks", path))
        text = f"Downloaded {name}, with {counted(count, 'open break')}."
        stale = " The book has changed since this run: refresh, and export again."
        self.state.notice = Notice(text + stale, "warning") if is_behind else Notice(text)

    def export_adjustments(self, ids: list[str] | None = None, pattern: str | None = None) -> None:
        chosen, name = self._able("adjust", self._chosen(ids, pattern)), "adjustments.csv"
        keys = self._download(name, lambda path: self.desk.export_adjustments(path, chosen))
        self.state.notice = Notice(
            f"Downloaded {name}, with {counted(len(keys), 'adjustment')}. The breaks clear once "
            "your ledger has booked them and its export is ingested."
        )

    def check_close(self, period: str) -> None:
        self.tab("close", period=period.strip())

    def dismiss(self) -> None:
        self.state.notice = None

    def _queued(self) -> list[str]:
        reader = self.reader()
        return reader.column(queue.query(reader, self.state.filters), "break_id")

    def _able(self, form: str, ids: list[str]) -> list[str]:
        """Those of the chosen that this form can take."""
        if form not in ("accept", "write_off", "adjust"):
            return ids
        options = self.desk.options(ids)
        if not (able := options.adjustable if form == "adjust" else options.settleable):
            raise InputError(f"“{FORMS[form].title}” applies to none of these.")
        return able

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

    def _decide(self, question: Question, answers: Answers) -> None:
        if question.shown is not self.desk.run:
            raise changed_error(["the workbench has taken in a newer run"])
        decision = FORMS[question.form].call(self.desk, question.target, answers)
        if decision:
            self.state.picked -= set(decision.break_ids)
        self.state.notice = (
            _told(decision, question) if decision else Notice("It is booked already.")
        )

    def _close(self, question: Question) -> None:
        period, as_of, last_day = question.target
        if self._to_seal(last_day) != question.shown:
            raise changed_error([f"{period} has other entries or settings"])
        approve = question.form == "approve_close"
        status = self.book.close_status(
            period, as_of, close=True, who=self.desk.who, approve=approve
        )
        self.state.question = None
        if status.marker:
            self.state.notice = Notice(f"{status.period} is closed.")
        elif not (status.request and question.form == "request_close"):
            raise CloseRefusedError(status.period, status.blockers)
        self.check_close(period)
        self.desk.refresh()

    def _carry(self, question: Question, why: str) -> None:
        def check(changes: Changes) -> None:
            if changes != question.shown:
                raise changed_error(["other entries of a closed period have changed"])

        carried = self.book.carry(why, self.desk.who, confirm=check)
        self.state.notice = Notice(f"Carried {counted(carried.count, 'entry')} forward.")
        self.desk.refresh()


def _told(decision: Decision, question: Question) -> Notice:
    lines = [f"Decision {decision.number} is recorded: {decision.summary}."]
    if decision.target is not None:
        lines.append(question.about)
    # A match's summary names its account, which the dialog may have changed.
    if decision.transactions and decision.action != "match" and question.preview:
        lines += [
            f"{posting_name(posting)}: {format_money(abs(posting.amount), posting.currency)}"
            for posting in question.preview.postings
        ]
    if decision.is_pending:
        lines.append("It takes effect when a second person approves it.")
    tone = "warning" if decision.is_pending else "good"
    return Notice("\n".join(lines), tone, decision.number if decision.target is None else None)
