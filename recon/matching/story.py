"""Gather one reference's story from any id: its rows on every side, and what became of them."""

from dataclasses import dataclass
from typing import Any

from recon.matching.inputs import SIDES, steps
from recon.matching.result import Result
from recon.model.errors import InputError
from recon.model.sql import bind, records
from recon.store import indexes

MOST_ROWS = 50
Row = dict[str, Any]


@dataclass(frozen=True)
class Facts:
    """Each list holds at most ``MOST_ROWS``; the two counts are of all that there are."""

    asked: str
    references: list[str]
    entries: list[Row]
    entry_count: int
    lines: list[Row]
    line_count: int
    bank: list[Row]
    verdicts: list[Row]
    cases: list[Row]
    payouts: list[Row]


def gather(result: Result, asked: str) -> Facts:
    result.snapshot.check_ahead(reversed(SIDES), "rows", newest=1)
    con, tables = result.worded(), result.tables
    bind(con, asked=asked.strip(), most=MOST_ROWS)
    con.execute("SET VARIABLE asked_key = key_of(getvariable('asked'))")
    if not steps.value(con, "story/by_reference") and not _by_id(result):
        tables.rows("settlements", "searched")
        steps.run(con, "story/by_other_refs")
        _by_id(result)
    steps.run(con, "story/related_rows")
    _fetch(result)
    steps.run(con, "story/rows")

    def first(table: str) -> list[Row]:
        return records(con.execute(f"SELECT * EXCLUDE (row_id) FROM {table} LIMIT {MOST_ROWS}"))

    def count(table: str) -> int:
        return int(con.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0])

    facts = Facts(
        asked=asked,
        references=[
            r for (r,) in con.execute("SELECT DISTINCT * FROM asked_refs ORDER BY 1").fetchall()
        ],
        entries=first("story_entries"),
        entry_count=count("story_entries"),
        lines=first("story_lines"),
        line_count=count("story_lines"),
        bank=_bank(result),
        verdicts=records(
            con.execute("SELECT DISTINCT bucket, rule FROM story_outcomes ORDER BY ALL")
        ),
        cases=steps.rows(con, "story/cases"),
        payouts=steps.rows(con, "story/payouts"),
    )
    if not (facts.entries or facts.lines or facts.bank or facts.cases or facts.payouts):
        raise InputError(
            f"Nothing in the book has the id {asked!r}. Give a reference, or the id of an entry, "
            "transaction, line, payout or break; letter case counts."
        )
    return facts


def _by_id(result: Result) -> bool:
    tables = result.tables
    indexes.ids_view(tables, "ledger", "entry_ids", tables.parts("ledger"))
    indexes.ids_view(tables, "settlements", "line_ids", tables.parts("settlements"))
    steps.run(result.con, "story/id_rows")
    _fetch(result)
    return bool(steps.value(result.con, "story/by_id"))


def _fetch(result: Result) -> None:
    result.tables.fetch("ledger", "wanted_entries", "story_entries")
    result.tables.fetch("settlements", "wanted_lines", "story_lines")


def _bank(result: Result) -> list[Row]:
    if not result.tables.parts("bank"):
        return []
    result.tables.rows("bank", "stored_bank")
    return steps.rows(result.con, "story/bank")
