"""The close, its audit pack, single posts and the close report, on a month of 10M entries."""

import argparse
import os
import shutil
import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

import recon
from benchmarks.harness import (
    RECON,
    Measured,
    check,
    in_turn,
    measure,
    show,
    target,
    title,
    workspace,
)
from recon.demo import benchmark_company, generate
from recon.demo.book import load

PERIOD, AS_OF = "2026-09", "2026-09-30"
BARE_SORT = """
import duckdb, sys
query = "CREATE TABLE sorted AS FROM read_parquet(?) ORDER BY occurred_at, ledger_entry_id"
duckdb.execute("SET enable_progress_bar = false")
duckdb.execute(query, sys.argv[1:])
print(duckdb.execute("SELECT count(*) FROM sorted").fetchone()[0])
"""


def command(book: Path, *words: object, ok: tuple[int, ...] = (0,)) -> Measured:
    return measure(RECON, *words, "--book", book, "--json", env={"RECON_QUIET": "1"}, ok=ok)


def twin(book: Path, folder: Path) -> Path:
    """A second book over the same immutable files, since a period closes only once."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(book, folder, copy_function=os.link)
    (folder / "journal.sqlite").unlink()
    shutil.copyfile(book / "journal.sqlite", folder / "journal.sqlite")
    return folder


def closing(book: Path, ledger: Path, closed: Path, runs: int) -> None:
    title("Closing the month, after its last nightly run")
    command(book, "run", "--as-of", AS_OF)
    sort, close, pack = "a bare DuckDB sort of the entries", "recon close", "recon audit-pack"

    def write_pack() -> Measured:
        shutil.rmtree(out := closed.with_name("pack"), ignore_errors=True)
        return command(closed, "audit-pack", PERIOD, out)

    results = in_turn(
        {
            sort: lambda: measure(sys.executable, "-c", BARE_SORT, ledger),
            close: lambda: command(twin(book, closed), "close", PERIOD, "--as-of", AS_OF),
            pack: write_pack,
        },
        runs,
    )
    check(close, results[close].answer["entry_count"], results[sort].answer)
    show({"entries": f"{results[sort].answer:,}"} | results)
    target("close against the sort", results[close].seconds / results[sort].seconds, at_most=2)
    target("its peak memory", results[close].peak_bytes / 1e9, "GB", at_most=4)
    check(pack, results[pack].answer["seal"], recon.open(closed).closes[0].seal)
    target("the pack against the close", results[pack].seconds / results[close].seconds, at_most=2)
    show({"recon verify": command(closed, "verify")})


def reports(book: Path, closed: Path) -> None:
    title("The close report")
    for name, folder in (("preview", book), ("closed", closed)):
        values = ("-p", "period", PERIOD, "-p", "as_of", AS_OF)
        target(name, command(folder, "report", "close_report", *values).seconds, "s", at_most=10)


def posts(folder: Path, settlements: Path, count: int) -> None:
    import polars as pl

    title(f"{count:,} single posts on that book, half of them refunds of its own charges")
    lines = pl.scan_parquet(settlements)
    charges = (
        lines.filter(pl.col("kind") == "charge", pl.col("original_currency").is_null())
        .head(count)
        .join(lines, left_on="external_ref", right_on="original_ref", how="anti")
        .head(count // 2)
        .collect()["external_ref"]
    )

    def read() -> Measured:
        return command(folder, "trial-balance") + command(folder, "run", "--as-of", AS_OF)

    before = in_turn({"": read})[""]
    book, when = recon.open(folder), "2026-10-01T12:00Z"
    made = book.postings()
    seconds: dict[str, list[float]] = {"a payment": [], "a refund": []}
    for n, charge in enumerate(charges):
        payment = made.payment_succeeded(f"ch_{n}", 2900, "USD", when, fee=87)
        refund = made.refund(f"re_{n}", 1, "USD", when, charge=charge)
        for name, transaction in zip(seconds, (payment, refund), strict=True):
            start = time.perf_counter()
            check(name, book.post(transaction).added, 1)
            seconds[name].append(time.perf_counter() - start)
    for name, (first, *times) in seconds.items():
        target(f"{name}, median", 1000 * statistics.median(times), "ms", at_most=20)
        slow = 1000 * statistics.quantiles(times, n=100)[-1]
        show({"  99th percentile": f"{slow:7.2f} ms"})
        show({"  the first, which indexes the book": f"{first:7.2f} s"})
    after = in_turn({"": read})[""]
    show({"trial balance and run, before": before, "trial balance and run, after": after})
    target("after against before", after.seconds / before.seconds, at_most=1.25)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, default=5_000_000, help="about two entries each")
    parser.add_argument("--posts", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    os.environ["RECON_QUIET"] = "1"
    with workspace() as folder:
        made = generate(replace(benchmark_company(options.payments), fault_rate=0), folder / "in")
        book = load(made, folder / "book").folder
        closing(book, made.ledger, folder / "closed", options.runs)
        reports(book, folder / "closed")
        posts(folder / "closed", made.settlements["default"], options.posts)


if __name__ == "__main__":
    main()
