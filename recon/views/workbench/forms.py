"""What the analyst can decide. Each form is a dialog, and one call of the public API."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recon.api.desk import Desk
    from recon.review.log import Decision

Answers = Mapping[str, str]
_FOR_GOOD = "A close is for good. The period's entries are sealed, and nothing can be posted to it."


@dataclass(frozen=True)
class Form:
    """``method`` is the desk's own name for the call, by which the dialog gets its preview."""

    title: str
    effect: str
    fields: tuple[str, ...]
    method: str | None = None
    call: Callable[[Desk, Any, Answers], Decision | None] = lambda *_: None


def _matching(answers: Answers) -> tuple[str, str | None, str | None]:
    """A match's reason, remainder and account."""
    remainder = answers.get("remainder") or None
    account = answers.get("account", "").strip() if remainder == "adjust" else None
    return answers.get("why", ""), remainder, account or None


FORMS = {
    "accept": Form(
        "Accept",
        "The difference stays in the books, with your reason and its own row in the bridge.",
        ("why",),
        "accept",
        lambda desk, ids, answers: desk.accept(ids, answers["why"]),
    ),
    "write_off": Form(
        "Write off",
        "The difference is given up as lost, and keeps a row in the bridge. Nothing is posted.",
        ("why",),
        "write_off",
        lambda desk, ids, answers: desk.write_off(ids, answers["why"]),
    ),
    "match": Form(
        "Match by hand",
        "These items settle each other.",
        ("remainder",),
        "match",
        lambda desk, ids, answers: desk.match(ids, *_matching(answers)),
    ),
    "adjust": Form(
        "Post adjustment",
        "The proposed correcting entries are posted.",
        ("note",),
        "post_adjustment",
        lambda desk, ids, answers: desk.post_adjustment(ids, answers.get("why", "")),
    ),
    "suggestion": Form(
        "Accept suggestion",
        "The items are matched by hand, in your name.",
        ("remainder",),
        "accept_suggestion",
        lambda desk, ids, answers: desk.accept_suggestion(ids, *_matching(answers)),
    ),
    "unmatch": Form(
        "Unmatch",
        "Both sides become open items. The book is matched again, which takes longer.",
        ("why",),
        None,
        lambda desk, any_id, answers: desk.unmatch(any_id, answers["why"]),
    ),
    "comment": Form(
        "Comment",
        "Everyone who opens this book will see it.",
        ("text",),
        "comment",
        lambda desk, ids, answers: desk.comment(ids, answers["text"]),
    ),
    "assign": Form(
        "Assign",
        "Leave the name blank to unassign.",
        ("owner",),
        "assign",
        lambda desk, ids, answers: desk.assign(ids, answers["owner"].strip() or None),
    ),
    "approve": Form(
        "Approve",
        "The decision takes effect. Whoever made it cannot approve it.",
        ("note",),
        "approve",
        lambda desk, number, answers: desk.approve(number, answers.get("why", "")),
    ),
    "undo": Form(
        "Undo",
        "Whatever it posted is reversed. The journal keeps both the decision and its undoing.",
        ("note",),
        "undo",
        lambda desk, number, answers: desk.undo(number, answers.get("why", "")),
    ),
    "reject": Form(
        "Reject",
        "The decision never takes effect, and its items stay open.",
        ("note",),
        "undo",
        lambda desk, number, answers: desk.undo(number, answers.get("why", "")),
    ),
    # The rest are about the book or the screen, and ``Controls`` carries them out.
    "close": Form("Close the period", _FOR_GOOD, ()),
    "request_close": Form(
        "Ask for the close", "The period is closed once a second person approves these figures.", ()
    ),
    "approve_close": Form("Approve the close", _FOR_GOOD, ()),
    "carry": Form(
        "Carry forward",
        "They count in the open period, as a prior-period adjustment. The seals stay as they are.",
        ("why",),
    ),
    "as_of": Form(
        "Show this day",
        "The book is judged as of the end of that day, on every tab. Nothing in it changes.",
        ("day",),
    ),
}
