"""Read-only queries on one run, and the working tables that make them quick."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from recon.api import Run
from recon.matching.story import MOST_ROWS, hold_case_rows, hold_case_words
from recon.model.buckets import BUCKETS, label_of
from recon.model.sql import Steps, bind_rows, create_table, records
from recon.views.workbench.state import PAGE_ROWS

Row = dict[str, Any]
steps = Steps(__file__)
_PARAMETER = re.compile(r"\$(\w+)")


@dataclass(frozen=True)
class Query:
    """SQL with ``$name`` parameters, as ``run.sql`` takes it."""

    text: str
    values: Mapping[str, object]

    @classmethod
    def of(cls, step: str, /, **values: object) -> Query:
        """A step without its ``AND`` lines whose value is None, so it shows only what applies."""
        given = {name for name, value in values.items() if value is not None}
        text = "\n".join(
            line
            for line in steps.text(step).splitlines()
            if not line.lstrip().startswith("AND ") or given.issuperset(_PARAMETER.findall(line))
        )
        return cls(text, {name: values[name] for name in _PARAMETER.findall(text)})

    @property
    def python(self) -> str:
        """A line for the next cell that gives the same rows."""
        values = "".join(f", {name}={value!r}" for name, value in self.values.items())
        return f'workbench.run.sql("""\n{self.text}\n"""{values})'


@dataclass(frozen=True)
class Paged:
    """``total`` is None where counting would read every row of the book."""

    rows: list[Row]
    offset: int
    total: int | None
    has_more: bool


class Reader:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.con = run.result.worded()
        self._made: set[str] = set()
        self.decisions = -1  # how many it has taken in
        self._counts: Row = {}

    @cached_property
    def has_previous(self) -> bool:
        """Whether there is an earlier run. Either way, ``previous_breaks`` exists afterwards."""
        return self.run.result.load_previous()

    @cached_property
    def facets(self) -> Row:
        return self.rows("facets")[0]

    def catch_up(self) -> Row:
        """Take in any new decisions, and return the counts that stand beside the tabs."""
        [(decisions,)] = self.con.execute("SELECT count(*) FROM logged").fetchall()
        if decisions != self.decisions:
            steps.run(self.con, "notes")
            self._counts, self.decisions = self.rows("header")[0], decisions
        return self._counts

    def rows(self, step: str, /, **values: object) -> list[Row]:
        return self.fetch(Query.of(step, **values))

    def fetch(self, query: Query, ending: str = "") -> list[Row]:
        return records(self.con.execute(f"{query.text}\n{ending}", query.values))

    def column(self, query: Query, expression: str) -> list[Any]:
        found = self.con.execute(f"SELECT {expression} FROM ({query.text}\n)", query.values)
        return [value for (value,) in found.fetchall()]

    def page(self, query: Query, offset: int, *, count: bool = True) -> Paged:
        rows = self.fetch(query, f"LIMIT {PAGE_ROWS + 1} OFFSET {offset:d}")
        if offset and not rows:  # decisions have emptied the page that was open
            return self.page(query, max(self._count(query) - 1, 0) // PAGE_ROWS * PAGE_ROWS)
        if len(rows) <= PAGE_ROWS:
            return Paged(rows, offset, offset + len(rows), has_more=False)
        return Paged(rows[:-1], offset, self._count(query) if count else None, has_more=True)

    def still_open(self, break_ids: set[str]) -> set[str]:
        bind_rows(self.con, "workbench_picked", list(break_ids), "VARCHAR")
        return set(self.column(Query.of("still_open"), "break_id"))

    def need_words(self) -> None:
        """Table ``worded_cases``. Decisions are joined to it when it is read, so it stays true."""
        if "words" not in self._made:
            hold_case_words(self.run.result)
            steps.run(self.con, "worded_cases")
            self._made.add("words")

    def need_rows(self) -> None:
        hold_case_rows(self.run.result)

    def need_text(self) -> None:
        """Column ``text`` of ``worded_cases``, for searching."""
        if "text" not in self._made:
            self.need_words()
            self.need_rows()
            labels = [{"bucket": name, "label": label_of(name)} for name in BUCKETS]
            create_table(self.con, "bucket_labels", labels, dict.fromkeys(labels[0], "VARCHAR"))
            self.run.result.tables.rows("bank", "stored_bank")
            steps.run(self.con, "case_text", most_rows=MOST_ROWS)
            self._made.add("text")

    def _count(self, query: Query) -> int:
        return int(self.column(query, "count(*)")[0])
