"""Find the rows under a case or any other id, and tell what became of them."""

from dataclasses import dataclass
from typing import Any

from recon.matching.inputs import steps
from recon.matching.result import Result
from recon.model.errors import InputError
from recon.model.schemas import TableName
from recon.model.sql import Connection, bind, records

MOST_ROWS = 50
Row = dict[str, Any]
_ROWS: dict[TableName, str] = {"ledger": "entries", "settlements": "lines"}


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


def hold_case_rows(result: Result) -> None:
    """Tables ``case_entries`` and ``case_lines``: the rows of every case's story, in memory."""
    if not _holds_case_rows(result.con):
        _ask_cases(result.with_rows(), "cases")
        _find_rows(result, "case", in_memory=False)


def gather(result: Result, asked: str) -> Facts:
    """It leaves the rows in the tables ``story_entries`` and ``story_lines``."""
    con = result.with_rows()
    bind(con, asked=asked.strip(), most=MOST_ROWS)
    is_case = _ask_cases(con, "cases WHERE break_id = getvariable('asked')")
    if not is_case:
        _ask_by_name(result, asked.strip())
    _find_rows(result, "story", in_memory=is_case and _holds_case_rows(con))
    # Only a converted line can differ by rounding, and listing those differences is slow.
    is_converted = con.execute("FROM story_lines WHERE original_currency <> currency").fetchall()
    if is_converted:
        result.with_explained()
    steps.run(
        con, "story/rows", judged_items="outcomes_with_rounding" if is_converted else "outcomes"
    )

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
        bank=steps.rows(con, "story/bank"),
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


def _ask_cases(con: Connection, source: str) -> bool:
    [(count,)] = con.execute(f"CREATE OR REPLACE TABLE asked_cases AS FROM {source}").fetchall()
    steps.run(con, "story/of_cases")
    return bool(count)


def _ask_by_name(result: Result, asked: str) -> None:
    con = result.con
    if asked.startswith("brk_"):
        source = "explained_cases WHERE break_id = getvariable('asked')"
        if _ask_cases(result.with_explained(), source):
            return
    if not steps.value(con, "story/by_reference") and not steps.value(con, "story/by_id"):
        steps.run(con, "story/by_other_refs")
        steps.run(con, "story/by_id")


def _find_rows(result: Result, name: str, in_memory: bool) -> None:
    """Tables NAME_entries and NAME_lines, for ``asked_refs`` and ``asked_ids``."""
    con = result.con
    entries = "case_entries" if in_memory else "stored_ledger"
    lines = "case_lines" if in_memory else "stored_settlements"
    steps.run(con, "story/related_rows", searched_entries=entries, searched_lines=lines)
    for table, rows in _ROWS.items():
        if in_memory:
            found = f"FROM case_{rows} SEMI JOIN wanted_{rows} USING (row_id)"
            con.execute(f"CREATE OR REPLACE TABLE {name}_{rows} AS {found}")
        else:
            result.tables.fetch(table, f"wanted_{rows}", f"{name}_{rows}")


def _holds_case_rows(con: Connection) -> bool:
    return bool(con.execute("FROM duckdb_tables WHERE table_name = 'case_lines'").fetchall())
