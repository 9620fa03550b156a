"""The scope of a run that builds on a stored one.

Parts are *recent* if they are new, changed or reach past either run's as_of, and otherwise *older*.
Older parts are searched by key alone, and only those that have a hit are then read whole.
"""

from datetime import datetime

from recon.matching.inputs import SIDES, steps
from recon.matching.stored import StoredRun
from recon.model.calendars import epoch_us
from recon.model.schemas import TableName
from recon.model.sql import bind, bind_rows
from recon.store import indexes
from recon.store.manifest import PENDING
from recon.store.tables import Tables


def select_keys(tables: Tables, as_of: datetime, before: StoredRun) -> None:
    """Leave ``scope``, and the index rows under its keys, on the connection."""
    con, since = tables.con, min(before.as_of, as_of)
    bind(con, before=before.as_of, since=since)
    for side in SIDES:
        _open_changes(tables, side, before, since)
    steps.run(con, "nightly/seeds")
    _open_hits(tables, "settlements", "seeded_hits")
    steps.run(con, "nightly/seeded_lines")
    steps.run(con, "scope/families")
    steps.run(con, "nightly/scope")
    for side in SIDES:
        _open_hits(tables, side, f"{side}_hits")
    steps.run(con, "nightly/rows_in_scope")


def _open_changes(tables: Tables, side: TableName, before: StoredRun, since: datetime) -> None:
    parts, seen = tables.parts(side), before.parts[side]
    new = [part for part in parts if part.number == PENDING or part.number not in seen]
    recent = {number for part in new for number in (part.number, *part.replaces)}
    recent |= {part.number for part in parts if part.last_us > epoch_us(since)}
    bind_rows(tables.con, f"{side}_new", [part.number for part in new], "BIGINT")
    bind_rows(tables.con, f"{side}_recent", sorted(recent), "BIGINT")
    tables.replaced(f"{side}_replaced_since", new)
    tables.replaced(f"{side}_replaced_before", [part for part in parts if part.number in seen])
    for name, is_recent in (("recent", True), ("older", False)):
        chosen = [part for part in parts if (part.number in recent) == is_recent]
        indexes.index_view(tables, side, f"{name}_{side}", chosen, live=False)


def _open_hits(tables: Tables, side: TableName, hits: str) -> None:
    numbers = {n for (n,) in tables.con.execute(f"SELECT DISTINCT part FROM {hits}").fetchall()}
    parts = [part for part in tables.parts(side) if part.number in numbers]
    indexes.index_view(tables, side, f"{hits}_parts", parts, live=False)
