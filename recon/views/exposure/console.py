"""The operator's console. Building and showing it resolves nothing: only Confirm does."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.core.getipython import get_ipython
from IPython.display import display
from markupsafe import Markup

from recon.exposure import Decision, Desk, Finding, Outcome, Plan, Review, Verdict
from recon.exposure.plans import SUPPORTED, proven, why_not_releasable
from recon.exposure.records import Ref, age_text
from recon.exposure.scans import Progress
from recon.model.errors import InputError, ReconError
from recon.views import html
from recon.views.exposure import confirming, parts
from recon.views.exposure.scroller import Scroller

PAGE_ROWS = 10
HISTORY_ROWS = 25
_ADVICE = {
    Outcome.COMMITTED: "This verdict supports a commit.",
    Outcome.RELEASED: "This verdict supports a release.",
    None: "This verdict supports neither, so either takes an override.",
}
_STYLE = Markup("<style>{}</style>").format(
    Markup(Path(__file__).with_name("console.css").read_text(encoding="utf-8"))
)


class Console:
    def __init__(self, desk: Desk, operator: str | None = None) -> None:
        self._desk = desk
        self._selected: Ref | None = None
        self._pending: Plan | None = None
        self._page = 0
        self._out_of_date = False
        self._build(operator or "")
        self._review = _first_review(desk)
        self._show_review()
        self._enable()

    def _ipython_display_(self) -> None:
        bundle = self.widget._repr_mimebundle_() | {"text/plain": "<Exposure console>"}
        display(bundle, raw=True)  # type: ignore[no-untyped-call]

    def _build(self, operator: str) -> None:
        self._overview, self._evidence, self._history = (widgets.HTML() for _ in range(3))
        self._notice, self._hint, self._position = (widgets.HTML() for _ in range(3))
        self._status, self._signature, self._scroller = widgets.HTML(), widgets.HTML(), Scroller()
        self._buttons: list[Any] = []
        self._filter = widgets.Dropdown(
            description="Show",
            options=[("All verdicts", ""), *((html.words(v), v) for v in Verdict)],
        )
        self._filter.observe(lambda _: self._act(lambda: self._turn(-self._page)), "value")
        self._previous = self._button("Previous", partial(self._turn, -1))
        self._next = self._button("Next", partial(self._turn, 1))
        reload = self._button("Refresh", self._reload)
        self._rows = [widgets.HTML() for _ in range(PAGE_ROWS)]
        self._lines = [
            _box("rc-row", row, self._button("Evidence", partial(self._select, index)))
            for index, row in enumerate(self._rows)
        ]
        self._settlement_id = widgets.Text(
            description="Settlement id", placeholder="The transaction that the merchant names"
        )
        self._operator = widgets.Text(operator, description="Operator", placeholder="Your name")
        self._reason = widgets.Text(description="Reason", placeholder="Kept in the journal")
        self._check = self._button("Check on chain", self._enter_settlement_id)
        self._commit = self._button("Commit…", partial(self._propose_one, Outcome.COMMITTED))
        self._release = self._button("Release…", partial(self._propose_one, Outcome.RELEASED))
        self._all = self._button("", lambda: self._propose(proven(self._found)), "primary")
        self._override = widgets.Checkbox(description="Override the verdict", indent=False)
        for field in (self._operator, self._reason, self._override):
            field.observe(lambda _: self._enable(), "value")
        self._confirm = widgets.Button(description="Confirm", button_style="danger")
        self._confirm.on_click(lambda _: self._confirmed())
        # Confirm is at the far end, where a double click on the button that asked cannot land.
        answers = (self._override, self._button("Cancel", lambda: None), self._confirm)
        self._confirming = _box("rc-bar", self._signature, *answers)
        self._lookup = _box("rc-bar", self._settlement_id, self._check)
        paging = (self._filter, self._position, self._previous, self._next, reload)
        headers = widgets.HTML()
        _show(headers, html.lines("Scope", "Reservation", "Age", "Amount", "Verdict"))
        self.widget = widgets.VBox(
            [
                widgets.HTML(_STYLE),
                self._scroller,
                self._overview,
                _box("rc-bar", *paging),
                self._status.add_class("rc-status"),
                _box("rc-row", headers).add_class("rc-head"),
                *self._lines,
                widgets.VBox([self._evidence, self._lookup]).add_class("rc-evidence"),
                self._hint,
                _box("rc-bar", self._operator, self._reason),
                _box("rc-bar", self._commit, self._release, self._all),
                widgets.VBox([self._notice, self._confirming]).add_class("rc-notice"),
                self._history,
            ]
        ).add_class("rc-console")

    def _button(self, label: str, action: Callable[[], object], style: str = "") -> Any:
        button = widgets.Button(description=label, button_style=style)
        button.on_click(lambda _: self._act(action))
        self._buttons.append(button)
        return button

    def _act(self, action: Callable[[], object]) -> None:
        # Any action withdraws the question, so Confirm only does what is on the screen.
        self._pending = None
        _show(self._notice)
        try:
            action()
        except ReconError as error:
            self._tell(_failure(error))
        finally:
            self._enable()

    def _enable(self, busy: bool = False) -> None:
        """What can be pressed follows from the console's state, here alone."""
        finding, plan = self._finding(), self._pending
        locked = self._out_of_date or bool(self._review.why_read_only)
        overrides = plan is not None and any(d.overrides_verdict for d in plan.decisions)
        unusable = {
            self._previous: self._page == 0,
            self._next: (self._page + 1) * PAGE_ROWS >= len(self._found),
            self._settlement_id: locked,
            self._check: locked,
            self._commit: locked or finding is None,
            self._release: locked or finding is None or bool(self._why_held(finding)),
            self._all: locked or not proven(self._found),
            self._confirm: plan is None or (overrides and not self._override.value),
        }
        for control in {*self._buttons, self._filter, *unusable}:
            control.disabled = busy or unusable.get(control, False)
        _reveal(self._confirming, plan is not None)
        _reveal(self._override, overrides)
        signed = f"As {self._operator.value}, because “{self._reason.value}”"
        _show(self._signature, plan and signed)

    def _busy(self, place: Any) -> Progress:
        """Disable everything until the action ends, and tell its progress in this place."""
        self._enable(busy=True)

        def tell(text: str) -> None:
            _show(place, _working(text))

        tell("Reading the store and the evidence.")
        return tell

    def _tell(self, *content: object) -> None:
        _show(self._notice, *content)
        self._scroller.reveal("rc-notice")

    def _reload(self) -> None:
        self._scroller.reveal("rc-status")
        self._refresh()
        self._scroller.reveal("rc-status")

    def _refresh(self) -> None:
        """If it fails, the last review stays up, marked, until one succeeds."""
        self._out_of_date, why = True, "The last review did not finish."
        try:
            self._review = self._desk.review(self._busy(self._status))
            self._out_of_date = False
        except ReconError as error:
            why = str(error)
        finally:
            warning = html.verdict("Out of date", why, tone="attention")
            _show(self._status, warning if self._out_of_date else None)
        self._show_review()

    def _show_review(self) -> None:
        next_step = "Open one's evidence in the list below, or resolve all proven ones under it."
        overview = parts.overview("Exposure console", self._desk, self._review, next_step)
        _show(self._overview, overview, html.section("Each exposure"))
        self._turn(0)
        self._show_selected()
        _show(
            self._history,
            parts.history(self._desk.history(), HISTORY_ROWS),
            parts.settlement_ids(self._review.settlement_ids, HISTORY_ROWS),
        )

    def _turn(self, pages: int) -> None:
        found = [f for f in self._review.findings if self._filter.value in ("", f.verdict)]
        last = max(len(found) - 1, 0) // PAGE_ROWS
        self._page = min(max(self._page + pages, 0), last)
        first = self._page * PAGE_ROWS
        self._found, self._shown = found, found[first : first + PAGE_ROWS]
        count = f"{first + 1:,} to {first + len(self._shown):,} of {len(found):,}, oldest first"
        _show(self._position, count if found else "None")
        ready = len(proven(found))
        self._all.description = f"Resolve all {f'{ready:,} ' if ready else ''}proven…"
        for index, line in enumerate(self._lines):
            _reveal(line.remove_class("rc-chosen"), index < len(self._shown))
        for row, line, finding in zip(self._rows, self._lines, self._shown, strict=False):
            exposure = finding.exposure
            cells = html.lines(
                exposure.ref.policy_scope,
                html.code(exposure.ref.reservation_id),
                age_text(self._review.listing.age_seconds(exposure)),
                parts.amount(exposure.amount_atomic, exposure.ref.asset_id),
                parts.badge(finding.verdict),
            )
            _show(row, cells)
            if exposure.ref == self._selected:
                line.add_class("rc-chosen")

    def _select(self, index: int) -> None:
        if index < len(self._shown):
            self._selected = self._shown[index].exposure.ref
        self._turn(0)
        self._show_selected()
        self._scroller.reveal("rc-evidence")

    def _finding(self) -> Finding | None:
        return next((f for f in self._review.findings if f.exposure.ref == self._selected), None)

    def _why_held(self, finding: Finding) -> str | None:
        return why_not_releasable(finding, self._review.listing.now_ms // 1000)

    def _show_selected(self) -> None:
        finding, read_only = self._finding(), self._review.why_read_only
        _show(self._evidence, finding and parts.evidence(finding, self._review.settlement_ids))
        _reveal(self._lookup, finding is not None)
        self._settlement_id.value = (finding.settlement_id if finding else None) or ""
        if self._out_of_date:
            advice = " Nothing can be resolved until Refresh succeeds."
            hint = html.paragraph(html.badge("Out of date", "attention"), advice)
        elif read_only:
            hint = html.paragraph(html.badge("Read-only", "warning"), " ", read_only)
        elif finding and (held := self._why_held(finding)):
            hint = html.paragraph(f"This payment cannot be released. {held}", muted=True)
        else:
            advice = "Commit a payment whose money moved. Release one whose money never can. "
            step = (
                _ADVICE[SUPPORTED.get(finding.verdict)] if finding else "Open its evidence first."
            )
            hint = html.paragraph(advice, step, muted=True)
        _show(self._hint, html.section("Resolve", hint))

    def _enter_settlement_id(self) -> None:
        if finding := self._finding():
            text = self._settlement_id.value.strip() or None
            self._desk.enter_settlement_id(finding, text, operator=self._operator.value)
            self._reload()
            if not self._out_of_date:
                self._scroller.reveal("rc-evidence")

    def _propose_one(self, outcome: Outcome) -> None:
        if finding := self._finding():
            self._propose([Decision(finding, outcome)])

    def _propose(self, decisions: list[Decision]) -> None:
        # A click can be on its way when its button is disabled.
        if self._out_of_date or not decisions:
            return
        finding = self._finding()
        if finding and self._settlement_id.value.strip() != (finding.settlement_id or ""):
            raise InputError("The settlement id was edited. Press Check on chain first.")
        # Planned as if overridden, to show the effects. Confirm sends what the checkbox says.
        self._override.value = False
        self._pending = self._desk.plan(
            decisions, operator=self._operator.value, reason=self._reason.value, override=True
        )
        self._tell(confirming.confirmation(self._pending))

    def _confirmed(self) -> None:
        # The second click of a double click finds no plan, and leaves the result up.
        if self._pending is not None:
            self._act(partial(self._resolve, self._pending))

    def _resolve(self, plan: Plan) -> None:
        plan = replace(
            plan,
            operator=self._operator.value,
            reason=self._reason.value,
            override=self._override.value,
        )
        try:
            shown = confirming.outcome(self._desk.resolve(plan, self._busy(self._notice)))
            self._reason.value = ""
        except ReconError as error:
            shown = _failure(error)
        # The result is up while the list is read again, which can take as long as the check did.
        self._tell(shown)
        self._refresh()
        self._scroller.reveal("rc-notice")


def _first_review(desk: Desk) -> Review:
    """The console is not on the page yet, so progress gets an output of its own."""
    output: Any = None

    def tell(text: str) -> None:
        nonlocal output
        if output:
            output.update(_working(text))
        elif get_ipython():
            output = display(_working(text), display_id=True)  # type: ignore[no-untyped-call]

    try:
        return desk.review(tell)
    finally:
        if output:
            output.update({"text/plain": ""}, raw=True)


def _working(text: str) -> html.Html:
    return html.paragraph(html.badge("Working", "warning"), " ", text)


def _failure(error: ReconError) -> html.Html:
    return html.verdict("That did not work", str(error), tone="attention")


def _show(widget: Any, *content: object) -> None:
    widget.value = html.join(*content)._repr_html_()


def _reveal(widget: Any, visible: bool) -> None:
    widget.layout.display = None if visible else "none"


def _box(css_class: str, *children: Any) -> Any:
    return widgets.HBox(children).add_class(css_class)
