"""The operator's console. Building and showing it resolves nothing: only Confirm does."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.display import display
from markupsafe import Markup

from recon.exposure import Decision, Desk, Finding, Outcome, Plan, Verdict
from recon.exposure.plans import SUPPORTED, why_not_releasable
from recon.exposure.records import Ref, age_text
from recon.model.errors import ReconError
from recon.views import html
from recon.views.exposure import confirming, parts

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
        self._build(operator or "")
        self._refresh()

    def _ipython_display_(self) -> None:
        bundle = self.widget._repr_mimebundle_() | {"text/plain": "<Exposure console>"}
        display(bundle, raw=True)  # type: ignore[no-untyped-call]

    def _build(self, operator: str) -> None:
        self._overview, self._evidence, self._history = (widgets.HTML() for _ in range(3))
        self._notice, self._hint, self._position = (widgets.HTML() for _ in range(3))
        self._filter = widgets.Dropdown(
            description="Show",
            options=[("All verdicts", ""), *((html.words(v), v) for v in Verdict)],
        )
        self._filter.observe(lambda _: self._turn(-self._page), "value")
        self._previous = self._button("Previous", partial(self._turn, -1))
        self._next = self._button("Next", partial(self._turn, 1))
        self._reload = self._button("Refresh", self._refresh)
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
        self._all = self._button("", lambda: self._propose(self._review.proven), "primary")
        self._override = widgets.Checkbox(description="Override the verdict", indent=False)
        self._override.observe(lambda _: self._show_pending(), "value")
        self._confirm = self._button("Confirm", self._resolve, "danger")
        cancel = self._button("Cancel", lambda: None)
        self._confirming = _box("rc-bar", self._confirm, cancel, self._override)
        self._lookup = _box("rc-bar", self._settlement_id, self._check)
        paging = (self._filter, self._position, self._previous, self._next, self._reload)
        headers = widgets.HTML()
        _show(headers, html.lines("Scope", "Reservation", "Age", "Amount", "Verdict"))
        self.widget = widgets.VBox(
            [
                widgets.HTML(_STYLE),
                self._overview,
                _box("rc-bar", *paging),
                _box("rc-row", headers).add_class("rc-head"),
                *self._lines,
                self._evidence,
                self._lookup,
                self._hint,
                _box("rc-bar", self._operator, self._reason),
                _box("rc-bar", self._commit, self._release, self._all),
                self._notice,
                self._confirming,
                self._history,
            ]
        ).add_class("rc-console")

    def _button(self, label: str, action: Callable[[], None], style: str = "") -> Any:
        def clicked(_: object) -> None:
            # Any other click withdraws the question, so Confirm only does what is on the screen.
            if label != "Confirm":
                self._pending = None
                _show(self._notice)
            try:
                action()
            except ReconError as error:
                self._pending = None
                _show(self._notice, html.verdict("That did not work", str(error), tone="attention"))
            self._show_pending()

        button = widgets.Button(description=label, button_style=style)
        button.on_click(clicked)
        return button

    def _refresh(self) -> None:
        self._reload.description = "Reading…"
        try:
            self._review = review = self._desk.review()
        except ReconError:
            _show(self._position, html.badge("Out of date: see the message below", "attention"))
            raise
        finally:
            self._reload.description = "Refresh"
            _show(self._history, parts.history(self._desk.history(), HISTORY_ROWS))
        next_step = "Open one's evidence in the list below, or resolve all proven ones under it."
        overview = parts.overview("Exposure console", self._desk, review, next_step)
        _show(self._overview, overview, html.section("Each exposure"))
        count = f"{len(review.proven):,} " if review.proven else ""
        self._all.description = f"Resolve all {count}proven…"
        self._all.disabled = bool(review.why_read_only) or not review.proven
        self._turn(0)
        self._show_selected()
        self._show_pending()

    def _turn(self, pages: int) -> None:
        found = [f for f in self._review.findings if self._filter.value in ("", f.verdict)]
        last = max(len(found) - 1, 0) // PAGE_ROWS
        self._page = min(max(self._page + pages, 0), last)
        first = self._page * PAGE_ROWS
        self._shown = found[first : first + PAGE_ROWS]
        self._previous.disabled, self._next.disabled = self._page == 0, self._page == last
        count = f"{first + 1:,} to {first + len(self._shown):,} of {len(found):,}, oldest first"
        _show(self._position, count if found else "None")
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

    def _finding(self) -> Finding | None:
        return next((f for f in self._review.findings if f.exposure.ref == self._selected), None)

    def _show_selected(self) -> None:
        finding, read_only = self._finding(), self._review.why_read_only
        now = self._review.listing.now_ms // 1000
        held = why_not_releasable(finding, now) if finding else None
        _show(self._evidence, finding and parts.evidence(finding))
        _reveal(self._lookup, finding is not None)
        self._settlement_id.value = (finding.settlement_id if finding else None) or ""
        self._commit.disabled = bool(read_only) or finding is None
        self._release.disabled = self._commit.disabled or bool(held)
        if read_only:
            hint = html.paragraph(html.badge("Read-only", "warning"), " ", read_only)
        elif held:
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
            self._refresh()

    def _propose_one(self, outcome: Outcome) -> None:
        if finding := self._finding():
            self._propose([Decision(finding, outcome)])

    def _propose(self, decisions: list[Decision]) -> None:
        # Planned as if overridden, to show the effects. Confirm sends what the checkbox says.
        self._override.value = False
        self._pending = self._desk.plan(
            decisions, operator=self._operator.value, reason=self._reason.value, override=True
        )
        _show(self._notice, confirming.confirmation(self._pending))

    def _show_pending(self) -> None:
        plan = self._pending
        overrides = plan is not None and any(d.overrides_verdict for d in plan.decisions)
        _reveal(self._confirming, plan is not None)
        _reveal(self._override, overrides)
        self._confirm.disabled = plan is None or (overrides and not self._override.value)

    def _resolve(self) -> None:
        plan, self._pending = self._pending, None
        if plan is None:
            return
        self._show_pending()
        results = self._desk.resolve(replace(plan, override=self._override.value))
        shown = confirming.outcome(results)
        _show(self._notice, shown)
        self._reason.value = ""
        try:
            self._refresh()
        except ReconError as error:
            _show(self._notice, shown, html.paragraph(f"The list above is out of date. {error}"))


def _show(widget: Any, *content: object) -> None:
    widget.value = html.join(*content)._repr_html_()


def _reveal(widget: Any, visible: bool) -> None:
    widget.layout.display = None if visible else "none"


def _box(css_class: str, *children: Any) -> Any:
    return widgets.HBox(children).add_class(css_class)
