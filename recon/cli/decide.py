"""``recon decide``: the workbench's decisions, at a terminal."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import recon
from recon.cli.common import Outcome, answers, book_option, who_option
from recon.model.errors import InputError, ReconError

if TYPE_CHECKING:
    from recon.api.desk import Desk
    from recon.review.log import Decision

_MOST_SHOWN = 50
_as_of_option = click.option(
    "--as-of", metavar="WHEN", help="Default: that of the last run, if it is current."
)


@click.group()
def decide() -> None:
    """Accept, write off, match or unmatch; approve or undo.

    An ID is a break's id, or a reference that has one open item. To approve or undo, it is a
    decision's number, which `recon decide list` shows.
    """


def _action(name: str, kind: type = str) -> Callable[[Callable[..., Outcome]], click.Command]:
    """A command that is given its desk, its ids and the reason."""

    def register(act: Callable[..., Outcome]) -> click.Command:
        @click.argument("ids", metavar="ID...", nargs=-1, required=True, type=kind)
        @click.option("--why", default="", metavar="TEXT", help="The reason, kept in the journal.")
        @who_option
        @_as_of_option
        @book_option
        @answers
        def command(folder: Path, who: str | None, as_of: str | None, **given: Any) -> Outcome:
            return act(recon.open(folder).review(who, as_of), **given)

        return decide.command(name, help=act.__doc__)(command)

    return register


@_action("accept")
def accept(desk: "Desk", ids: tuple[str, ...], why: str) -> Outcome:
    """Let differences stand, as understood."""
    return _told([desk.accept(desk.break_ids(ids), why)])


@_action("write-off")
def write_off(desk: "Desk", ids: tuple[str, ...], why: str) -> Outcome:
    """Give differences up as lost. Nothing is posted."""
    return _told([desk.write_off(desk.break_ids(ids), why)])


@click.option("--account", metavar="NAME", help="Where --remainder adjust posts the difference.")
@click.option(
    "--remainder",
    type=click.Choice(["write-off", "adjust"]),
    help="What becomes of a difference between the items.",
)
@_action("match")
def match(
    desk: "Desk", ids: tuple[str, ...], why: str, remainder: str | None, account: str | None
) -> Outcome:
    """Match open items with each other."""
    if account and remainder != "adjust":
        raise InputError("--account is where a difference is posted. Add --remainder adjust.")
    fate = remainder and remainder.replace("-", "_")
    return _told([desk.match(desk.break_ids(ids), why, fate, account)])


@_action("unmatch")
def unmatch(desk: "Desk", ids: tuple[str, ...], why: str) -> Outcome:
    """Part what the matcher paired under a reference."""
    return _each(desk.unmatch, ids, why)


@_action("approve", int)
def approve(desk: "Desk", ids: tuple[int, ...], why: str) -> Outcome:
    """As a second person, put pending decisions into effect."""
    return _each(desk.approve, ids, why)


@_action("undo", int)
def undo(desk: "Desk", ids: tuple[int, ...], why: str) -> Outcome:
    """Take decisions back, or reject pending ones."""
    return _each(desk.undo, ids, why)


@decide.command("list")
@_as_of_option
@book_option
@answers
def listing(as_of: str | None, folder: Path) -> Outcome:
    """List the decisions: those that await approval, then the newest."""
    from recon.api.page import Table, as_text, counted

    taken = recon.open(folder).review(as_of=as_of).history().to_dicts()
    shown = sorted(taken, key=lambda row: row["status"] != "pending")[:_MOST_SHOWN]
    rows = [
        [row[name] for name in ("decision", "status", "who", "summary", "why")] for row in shown
    ]
    title = counted(len(taken), "decision") + f", first {len(rows)}" * (len(rows) < len(taken))
    table = Table(f"{title}:", ("number", "status", "who", "what", "why"), rows, [0])
    return Outcome({"decisions": taken}, as_text([table if rows else "Nothing is decided yet."]))


def _each(act: "Callable[[Any, str], Decision]", ids: tuple[Any, ...], why: str) -> Outcome:
    """One decision an id. After the first, a refusal must not pass for "nothing changed"."""
    taken: list[Decision] = []
    for name in dict.fromkeys(ids):
        try:
            taken.append(act(name, why))
        except ReconError as error:
            if not taken:
                raise
            return _told(taken, f"Stopped at {name}: {error}")
    return _told(taken)


def _told(taken: "list[Decision]", error: str | None = None) -> Outcome:
    from recon.api.page import as_text

    lines = []
    for decision in taken:
        lines.append(repr(decision))
        if decision.transactions:
            account = f" against {decision.account}" if decision.account else ""
            lines.append(f"Posted {', '.join(decision.transactions)}{account}.")
        if decision.is_pending:
            lines.append(f"Next, as another person: `recon decide approve {decision.number}`.")
    fields = ("action", "who", "why", "summary", "break_ids", "is_pending", "transactions")
    rows = [{"decision": d.number} | {name: getattr(d, name) for name in fields} for d in taken]
    return Outcome(
        {"decisions": rows} | ({"error": error} if error else {}),
        as_text([*lines, *filter(None, [error])]),
        bool(error) or any(decision.is_pending for decision in taken),
    )
