"""Generated books, and recon's commands on them with their answers checked."""

import shutil
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from benchmarks.harness import RECON, Measured, check, measure
from recon.demo import Generated
from recon.model.calendars import add_business_days
from recon.model.sql import connect


def new_book(made: Generated, book: Path) -> Path:
    shutil.rmtree(book, ignore_errors=True)
    measure(RECON, "init", book)
    shutil.copy(made.settings, book)
    return book


def ingest(made: Generated, book: Path, env: dict[str, str] | None = None) -> Measured:
    ledger = measure(RECON, "ingest", "ledger", made.ledger, "--book", book, env=env)
    lines = made.settlements["default"]
    return ledger + measure(RECON, "ingest", "settlements", lines, "--book", book, env=env)


def run(
    book: Path,
    as_of: date,
    breaks: dict[str, int],
    *options: str,
    env: dict[str, str] | None = None,
) -> Measured:
    done = measure(RECON, "run", "--as-of", as_of, "--json", "--book", book, *options, env=env)
    check(f"recon run on {book.name}", +Counter(done.answer["breaks"]), Counter(breaks))
    return done


def check_every_break(made: Generated, book: Path) -> None:
    """The timed runs give counts. This holds the last one to each reference and difference."""
    path = book.parent / "breaks.parquet"
    measure(RECON, "export", "breaks", path, "--book", book)
    query = "SELECT bucket, gateway, external_ref, currency, difference FROM read_parquet(?)"
    found = Counter(connect().execute(query, [str(path)]).fetchall())
    expected = Counter(map(tuple, made.expected))
    wrong = [*(found - expected), *(expected - found)]
    check("recon export breaks", wrong[:5], [])


def copy_rows(query: str, source: Path, target: Path, options: str = "") -> Path:
    """``query`` reads ``$source``."""
    connect().execute(
        f"COPY ({query}) TO $target (FORMAT parquet {options})",
        {"source": str(source), "target": str(target)},
    )
    return target


def split(made: Generated, period: str) -> list[Generated]:
    """The same rows as one pair of files a period, which is how history arrives."""

    def parts(source: Path, time: str) -> list[Path]:
        query = f"SELECT *, strftime({time}, '{period}') AS period FROM read_parquet($source)"
        folder = copy_rows(query, source, source.with_suffix(""), ", PARTITION_BY period")
        source.unlink()
        return [part / "*.parquet" for part in sorted(folder.iterdir())]

    ledgers = parts(made.ledger, "occurred_at")
    lines = parts(made.settlements["default"], "reported_at")
    return [
        replace(made, ledger=ledger, settlements={"default": part})
        for ledger, part in zip(ledgers, lines, strict=True)
    ]


def without_references(made: Generated) -> tuple[Generated, dict[str, int]]:
    """Correct books in which only payouts keep a reference, and the breaks that follow."""
    folder, lines = made.ledger.parent, made.settlements["default"]
    ledger = copy_rows(
        """SELECT * REPLACE (CASE WHEN transaction_id IN (
               SELECT transaction_id FROM read_parquet($source) WHERE account = 'bank'
           ) THEN external_ref END AS external_ref) FROM read_parquet($source)""",
        made.ledger,
        folder / "blank-ledger.parquet",
    )
    lines = copy_rows(
        """SELECT * REPLACE (CASE kind WHEN 'payout' THEN external_ref END AS external_ref)
           FROM read_parquet($source)""",
        lines,
        folder / "blank-settlements.parquet",
    )
    company, overdue = made.company, made.as_of
    while add_business_days(overdue, company.window_days, company.calendar) >= made.as_of:
        overdue -= timedelta(days=1)
    counts = connect().execute(
        """SELECT
               (SELECT count(DISTINCT transaction_id) FROM read_parquet($1)
                WHERE external_ref IS NULL AND occurred_at::DATE <= $3),
               (SELECT count(*) FROM read_parquet($2)
                WHERE external_ref IS NULL AND reported_at::DATE <= $3)""",
        [str(ledger), str(lines), overdue],
    )
    breaks = dict(zip(("missing_in_gateway", "missing_in_ledger"), counts.fetchone(), strict=True))
    return replace(made, ledger=ledger, settlements={"default": lines}), breaks
