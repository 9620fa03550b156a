"""The log as tables beside a run, so that history, owners and lapses can be queried."""

from collections.abc import Sequence

import msgspec

from recon.matching.result import Result
from recon.model.sql import Connection, Steps, create_table
from recon.review.log import Case, Decision

steps = Steps(__file__)
_TEXT = "VARCHAR"
_CASE = dict.fromkeys(["break_id", "state", "bucket", "currency", "external_ref"], _TEXT) | {
    "gateway_currency": _TEXT,
    "difference": "BIGINT",
    "occurred_at": "TIMESTAMPTZ",
    "part": "BIGINT",
}
_DECISION = dict.fromkeys(["who", "action", "why", "summary", "owner"], _TEXT) | {
    "number": "BIGINT",
    "at": "TIMESTAMPTZ",
    "target": "BIGINT",
    "is_pending": "BOOLEAN",
    "rejects": "BOOLEAN",
    "transactions": "VARCHAR[]",
}


def open_notes(result: Result, decisions: Sequence[Decision]) -> None:
    """The views ``decisions``, ``decision_cases`` and ``case_notes``."""
    steps.run(result.con, "notes")
    add_notes(result.con, decisions)


def has_notes(result: Result) -> bool:
    return bool(result.con.execute("FROM duckdb_tables WHERE table_name = 'logged'").fetchall())


def add_notes(con: Connection, decisions: Sequence[Decision]) -> None:
    if not decisions:
        return
    rows = [{name: getattr(decision, name) for name in _DECISION} for decision in decisions]
    create_table(con, "new_decisions", rows, _DECISION)
    cases = [{"number": d.number, "cases": d.cases} for d in decisions if d.target is None]
    create_table(con, "new_cases", cases, {"number": "BIGINT", "cases": _list_of(_CASE)})
    steps.run(con, "add_notes")


def changes(con: Connection, seen: Sequence[Case], now: str) -> list[str]:
    """In words, how each case that is not as it was ``seen`` differs in the table ``now``."""
    create_table(con, "seen_cases", seen, _CASE)
    query = f"SELECT change FROM changes_of('seen_cases', '{now}') ORDER BY break_id"
    return [change for (change,) in con.execute(query).fetchall()]


def choose(con: Connection, ids: Sequence[str]) -> None:
    """Table ``chosen``."""
    create_table(con, "chosen", [{"break_id": break_id} for break_id in ids], {"break_id": _TEXT})


def read_cases(con: Connection, source: str, ids: Sequence[str]) -> list[Case]:
    choose(con, ids)
    [(text,)] = steps.run(con, "chosen_cases", source=source).fetchall()
    return msgspec.json.decode(text or "[]", type=list[Case])


def _list_of(shape: dict[str, str]) -> str:
    return f"STRUCT({', '.join(f'{name} {kind}' for name, kind in shape.items())})[]"
