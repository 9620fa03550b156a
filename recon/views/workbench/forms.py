"""What the analyst can decide. Each form is a dialog, and one call of the public API."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recon.api.desk import Desk
    from recon.review.log import Decision

Answers = Mapping[str, str]


@dataclass(frozen=True)
class Form:
    title: str
    effect: str
    fields: tuple[str, ...]
    call: Callable[[Desk, Any, Answers], Decision | None] = lambda *_: None


FORMS = {
    "accept": Form(
        "Accept",
        "The difference stays in the books, with your reason and its own row in the bridge.",
        ("why",),
        lambda desk, ids, answers: desk.accept(ids, answers["why"]),
    ),
    "write_off": Form(
        "Write off",
        "The difference is given up as lost, and keeps a row in the bridge. Nothing is posted.",
        ("why",),
        lambda desk, ids, answers: desk.write_off(ids, answers["why"]),
    ),
    "match": Form(
        "Match by hand",
        "These items settle each other. Say what becomes of any difference that remains.",
        ("remainder", "account", "note"),
        lambda desk, ids, answers: desk.match(
            ids,
            answers.get("why", ""),
            remainder=answers.get("remainder") or None,
            account=answers.get("account", "").strip() or None,
        ),
    ),
    "adjust": Form(
        "Post adjustment",
        "The proposed correcting entries are posted.",
        ("note",),
        lambda desk, ids, answers: desk.post_adjustment(ids, answers.get("why", "")),
    ),
    "suggestion": Form(
        "Accept suggestion",
        "The items are matched by hand, in your name.",
        ("note",),
        lambda desk, ids, answers: desk.accept_suggestion(ids, answers.get("why", "")),
    ),
    "uneven_suggestion": Form(
        "Accept and write off",
        "The items are matched by hand, and the difference that they leave is written off.",
        ("why",),
        lambda desk, ids, answers: desk.accept_suggestion(ids, answers["why"], "write_off"),
    ),
    "unmatch": Form(
        "Unmatch",
        "Both sides become open items. The book is matched again, which takes longer.",
        ("why",),
        lambda desk, any_id, answers: desk.unmatch(any_id, answers["why"]),
    ),
    "comment": Form(
        "Comment",
        "Everyone who opens this book will see it.",
        ("text",),
        lambda desk, ids, answers: desk.comment(ids, answers["text"]),
    ),
    "assign": Form(
        "Assign",
        "Leave the name blank to unassign.",
        ("owner",),
        lambda desk, ids, answers: desk.assign(ids, answers["owner"].strip() or None),
    ),
    "approve": Form(
        "Approve",
        "The decision takes effect. Whoever made it cannot approve it.",
        ("note",),
        lambda desk, number, answers: desk.approve(number, answers.get("why", "")),
    ),
    "undo": Form(
        "Undo",
        "Whatever it posted is reversed. The journal keeps both the decision and its undoing.",
        ("note",),
        lambda desk, number, answers: desk.undo(number, answers.get("why", "")),
    ),
    "close": Form(  # the book's to do, not the desk's
        "Close the period",
        "A close is for good. The period's entries are sealed, and nothing can be posted to it.",
        (),
    ),
    "reject": Form(
        "Reject",
        "The decision never takes effect, and its items stay open.",
        ("note",),
        lambda desk, number, answers: desk.undo(number, answers.get("why", "")),
    ),
}
