"""Counterparts for items with no reference, or a damaged one. None matches by itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recon.matching.result import Result
from recon.matching.story import hold_case_rows
from recon.model.errors import InputError
from recon.model.sql import Connection, create_table, frame
from recon.review.notes import steps
from recon.review.view import View, listed

if TYPE_CHECKING:
    import polars as pl


def suggest(result: Result) -> None:
    """The tables ``suggested`` and ``suggestion_members``."""
    hold_case_rows(result)
    # Left to itself, the planner may join both sides on their dates first, which is quadratic.
    result.con.execute("SET disabled_optimizers = 'join_order'")
    try:
        for step in ("pool", "references", "amounts", "sums", "worded"):
            steps.run(result.with_rows(), f"suggesting/{step}")
    finally:
        result.con.execute("RESET disabled_optimizers")


def open_ones(view: View, break_id: str | None) -> pl.DataFrame:
    return frame(_current(view), steps.text("suggesting/open"), {"break_id": break_id})


def members(view: View, ids: Sequence[str]) -> list[list[str]]:
    """The break ids of each of these suggestions."""
    con = _current(view)
    create_table(con, "asked_suggestions", [{"id": name} for name in ids], {"id": "VARCHAR"})
    query = "SELECT id, break_ids FROM asked_suggestions LEFT JOIN suggested ON id = suggestion_id"
    found = dict(con.execute(query).fetchall())
    if unknown := [repr(name) for name in ids if not found[name]]:
        raise InputError(
            f"This run has no suggestion {listed(unknown)}. Look at its suggestions again: "
            "they are worked out anew when the rows change."
        )
    return [found[name] for name in ids]


def _current(view: View) -> Connection:
    con = view.prepare(suggest)
    if con.execute("FROM left_out ANTI JOIN decided USING (break_id) LIMIT 1").fetchall():
        view.forget(suggest)
    return view.prepare(suggest)
