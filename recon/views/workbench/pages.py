"""What each page shows, fetched only when it is opened."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from recon.api.fee_audit import NO_SCHEDULE
from recon.review.rules import is_settleable
from recon.views.workbench import closing, detail, figures, overview, queue
from recon.views.workbench.reader import Paged, Query, Reader
from recon.views.workbench.state import PAGE_ROWS, State

if TYPE_CHECKING:
    import polars as pl

    from recon.api import Book
    from recon.api.desk import Desk

Context = dict[str, Any]
TABS = {
    "overview": "Overview",
    "queue": "Queue",
    "patterns": "Patterns",
    "suggestions": "Suggestions",
    "decisions": "Decisions",
    "fees": "Fee audit",
    "close": "Close",
}
_MOST_SUGGESTIONS = 5  # beside one break


@dataclass(frozen=True)
class Sources:
    book: Book
    desk: Desk
    reader: Reader
    state: State

    def paged(self, frame: pl.DataFrame) -> Paged:
        last_page = max(frame.height - 1, 0) // PAGE_ROWS * PAGE_ROWS
        offset = min(self.state.place.offset, last_page)
        rows = frame.slice(offset, PAGE_ROWS).to_dicts()
        return Paged(rows, offset, frame.height, has_more=offset < last_page)


def _overview(at: Sources) -> Context:
    return overview.context(at.reader)


def _queue(at: Sources) -> Context:
    filters, title = at.state.filters, None
    if filters.pattern:
        titles = at.desk.patterns().filter(pattern_id=filters.pattern)["title"]
        title = titles[0] if len(titles) else "A pattern that has no open break left"
    return queue.context(at.reader, filters, at.state.place.offset) | {"pattern": title}


def _figure(at: Sources, figure: str, **filters: str) -> Context:
    return figures.context(at.reader, at.state.place.offset, figure, **filters)


def _detail(at: Sources, id: str) -> Context:
    found: Context = detail.context(at.reader, id)
    found |= {"history": at.reader.rows("case_history", break_id=id), "legs": [], "suggestions": []}
    is_walked = [place.page for place in at.state.trail] == ["queue", "detail"]
    found["position"] = at.state.walk.index(id) if is_walked and id in at.state.walk else None
    if found["case"] and not found["case"]["outcome"]:
        found["can_settle"] = not found["case"]["pending"] and is_settleable(
            found["case"]["bucket"]
        )
        found["legs"] = at.desk.adjustments(id).to_dicts()
        found["suggestions"] = at.desk.suggestions(id).head(_MOST_SUGGESTIONS).to_dicts()
    return found


def _patterns(at: Sources) -> Context:
    paged = at.paged(at.desk.patterns())
    at.desk.adjustments([])  # which makes the table of remedies
    options = at.reader.rows("pattern_options")
    return {"paged": paged, "options": {row["pattern_id"]: row for row in options}}


def _suggestions(at: Sources) -> Context:
    return {"paged": at.paged(at.desk.suggestions()), "confident": len(confident(at.desk))}


def confident(desk: Desk) -> list[str]:
    """The suggestions that can be accepted together, with nothing left over to decide."""
    return desk.suggestions().filter(confident=True, difference=0)["suggestion_id"].to_list()


def _decisions(at: Sources, status: str = "") -> Context:
    query = Query.of("decisions", status=status or None)
    return {"paged": at.reader.page(query, at.state.place.offset), "status": status}


def _fees(at: Sources) -> Context:
    audit, query = at.desk.fee_audit(), Query.of("overcharged")
    paged = at.reader.page(query, at.state.place.offset)
    return audit.summary() | {"query": query, "paged": paged, "no_schedule": NO_SCHEDULE}


def _close(at: Sources, period: str | None = None) -> Context:
    return closing.context(at.book, at.reader, period)


PAGES: dict[str, Callable[..., Context]] = {
    "overview": _overview,
    "queue": _queue,
    "figure": _figure,
    "detail": _detail,
    "patterns": _patterns,
    "suggestions": _suggestions,
    "decisions": _decisions,
    "fees": _fees,
    "close": _close,
}
