"""Find the rows under a case or any other id, and tell what became of them."""

from dataclasses import dataclass, replace
from typing import Any

from recon.matching.inputs import SIDES
from recon.matching.result import Result
from recon.matching.work import sql
from recon.model.buckets import BUCKETS
from recon.model.errors import InputError
from recon.model.sql import Connection, bind, records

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
    bridge_items: list[Row]


def hold_case_rows(result: Result) -> None:
    """Tables ``case_entries`` and ``case_lines``: the rows of every case's story, in memory."""
    if not _has_table(result.con, "case_lines"):
        _ask_cases(result.con, "cases")
        _find_rows(result, "case")


def hold_case_words(result: Result) -> None:
    """Table ``case_words``. Wording one case takes as long as all the rest of its story."""
    result.worded().execute("CREATE TABLE IF NOT EXISTS case_words AS FROM worded(cases)")


def gather(result: Result, asked: str) -> Facts:
    """It leaves the rows in the tables ``story_entries`` and ``story_lines``."""
    result.snapshot.check_ahead(SIDES, rows=True)
    con = result.with_pairs()
    bind(con, asked=asked.strip(), most=MOST_ROWS)
    # A decision changes no story's rows, and the story is told again after each.
    if not con.execute("SELECT getvariable('gathered') = getvariable('asked')").fetchall()[0][0]:
        if not _ask_cases(con, "cases WHERE break_id = getvariable('asked')"):
            _ask_by_name(result, asked.strip())
        _find_rows(result, "story")
        sql.run(con, "story/rows")
        _word_cases(con)
        bind(con, gathered=asked.strip())
    result.tables.rows("bank", "stored_bank")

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
        bank=sql.rows(con, "story/bank"),
        verdicts=records(
            con.execute("SELECT DISTINCT bucket, rule FROM story_outcomes ORDER BY ALL")
        ),
        cases=sql.rows(con, "story/cases"),
        payouts=sql.rows(con, "story/payouts"),
        bridge_items=[],
    )
    if facts.entries or facts.lines or facts.bank or facts.cases or facts.payouts:
        return facts
    if asked.strip() in BUCKETS:
        if items := sql.rows(result.with_explained(), "story/bridge_row"):
            return replace(facts, bridge_items=items)
        raise InputError(f"No bridge has a row {asked!r} in this run. `recon run` shows the rows.")
    raise InputError(
        f"Nothing in the book has the id {asked!r}. Give a reference, the id of an entry, "
        "transaction, line, payout or break, or a row of the bridge; letter case counts."
    )


def _has_table(con: Connection, name: str) -> bool:
    return bool(con.execute("FROM duckdb_tables WHERE table_name = ?", [name]).fetchall())


def _word_cases(con: Connection) -> None:
    """Table ``story_words``."""
    source, lacking = (
        "worded(story_cases)",
        "FROM story_cases ANTI JOIN case_words USING (break_id)",
    )
    if _has_table(con, "case_words") and not con.execute(lacking).fetchall():
        source = "case_words SEMI JOIN story_cases USING (break_id)"
    con.execute(f"CREATE OR REPLACE TABLE story_words AS FROM {source}")


def _ask_cases(con: Connection, source: str) -> bool:
    con.execute("RESET VARIABLE gathered")
    [(count,)] = con.execute(f"CREATE OR REPLACE TABLE asked_cases AS FROM {source}").fetchall()
    sql.run(con, "story/of_cases")
    return bool(count)


def _ask_by_name(result: Result, asked: str) -> None:
    con = result.con
    if asked.startswith("brk_"):
        source = "explained_cases WHERE break_id = getvariable('asked')"
        if _ask_cases(result.with_explained(), source):
            return
    con.execute("INSERT INTO asked_ids VALUES (getvariable('asked'))")
    result.finder.seek("asked_texts")
    if not sql.value(con, "story/by_reference"):
        sql.run(con, "story/by_id")
    if not sql.value(con, "story/is_judged"):
        sql.run(result.with_rows(), "story/by_other_refs")
        result.finder.seek("asked_texts")
        sql.run(con, "story/by_id")


def _find_rows(result: Result, name: str) -> None:
    """Tables NAME_entries and NAME_lines, for ``asked_refs`` and ``asked_ids``."""
    for step in ("item_ids", "refund_refs"):
        sql.run(result.con, f"story/{step}")
        result.finder.seek("asked_texts")
    sql.run(result.con, "story/related_transactions")
    for rows in ("entries", "lines"):
        query = sql.text(f"story/related_{rows}")
        result.con.execute(f"CREATE OR REPLACE TABLE {name}_{rows} AS {query}")
