"""How what a decision rests on differs between the run that was seen and the newest, in words."""

from collections.abc import Sequence

from recon.ledger import first_open_day
from recon.matching.result import Result
from recon.model.errors import RefusedError
from recon.model.sql import Connection
from recon.review import adjustments, notes, suggestions
from recon.review.log import Decision
from recon.review.notes import steps
from recon.review.view import View, listed


def of_decision(view: View, decision: Decision) -> list[str]:
    changes = of_cases(view, decision)
    if not changes and decision.action == "adjust":
        changes = _of_legs(view, decision)
    return changes or (of_closes(view) if decision.posts else [])


def of_cases(view: View, decision: Decision) -> list[str]:
    if decision.action == "adjust":
        return notes.changes(view.prepare(adjustments.propose), decision.cases, "adjustable")
    return notes.changes(view.con, decision.cases, "cases")


def of_closes(view: View) -> list[str]:
    opens = first_open_day(view.result.snapshot)
    if opens == first_open_day(view.seen.snapshot):
        return []
    return [f"a period has been closed, so no entry can be dated before {opens}"]


def of_suggestions(view: View, ids: Sequence[str]) -> list[str]:
    def confident(result: Result) -> set[str]:
        con = view.prepare(suggestions.suggest, result)
        query = "SELECT suggestion_id FROM suggested WHERE confident"
        return {row[0] for row in con.execute(query).fetchall()} & set(ids)

    doubted = sorted(confident(view.seen) - confident(view.result)) if ids else []
    return [f"suggestion {name} is no longer confident" for name in doubted]


def refuse_overtaken(view: View, decision: Decision) -> None:
    """A run as of an earlier time may ask for a correction that later rows have made already."""
    if (later := view.later()) and (changes := of_cases(later, decision)):
        as_of = view.result.as_of.astimezone(view.result.snapshot.settings.zone)
        raise RefusedError(
            f"This run is as of {as_of:%Y-%m-%d %H:%M}, and with the rows dated after it "
            f"{listed(changes, '; ')}. Nothing was booked. Leave that out, or run as of now."
        )


def _of_legs(view: View, decision: Decision) -> list[str]:
    def legs(con: Connection) -> set[tuple[object, ...]]:
        notes.choose(con, decision.break_ids)
        return set(steps.run(con, "chosen_legs").fetchall())

    seen, now = (legs(view.prepare(adjustments.propose, run)) for run in (view.seen, view.result))
    changed = {leg[0] for leg in seen ^ now}
    return [f"{c.name} needs another entry" for c in decision.cases if c.break_id in changed]
