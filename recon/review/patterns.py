"""Breaks that share a cause, grouped and named."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recon.matching.result import Result
from recon.model.errors import InputError
from recon.model.sql import frame
from recon.review.notes import steps
from recon.review.view import View

if TYPE_CHECKING:
    import polars as pl


def find(result: Result) -> None:
    """The views ``patterns`` and ``pattern_members``."""
    steps.run(result.con, "patterns")


def open_ones(view: View) -> pl.DataFrame:
    return frame(view.prepare(find), "FROM patterns ORDER BY breaks DESC, pattern_id")


def members(view: View, pattern_id: str) -> list[str]:
    query = "SELECT break_id FROM pattern_members WHERE pattern_id = $id ORDER BY break_id"
    if not (rows := view.prepare(find).execute(query, {"id": str(pattern_id)}).fetchall()):
        raise InputError(f"This run has no pattern {pattern_id!r}. Look at its patterns again.")
    return [break_id for (break_id,) in rows]
