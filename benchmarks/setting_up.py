"""``recon init`` with files, against an ingest and a run with the settings known."""

import argparse
import shutil
from collections import Counter
from functools import partial
from pathlib import Path

import polars as pl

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
from recon.demo import Generated, benchmark_company, generate

TABLES = ("ledger", "settlements")
QUIET = {"RECON_QUIET": "1"}


def as_exported(folder: Path) -> list[Path]:
    """CSV, with each reference inside a memo."""
    ledger, lines = (pl.scan_parquet(folder / f"{table}.parquet") for table in TABLES)
    memo = pl.format("Card payment {}, web shop", "external_ref")
    quoting = ledger.with_columns(memo=memo, external_ref=pl.lit(None, pl.String))
    quoting.sink_csv(folder / "ledger.csv")
    lines.sink_csv(folder / "settlements.csv")
    return [folder / f"{table}.csv" for table in TABLES]


def set_up(made: Generated, files: list[Path], book: Path) -> Measured:
    shutil.rmtree(book, ignore_errors=True)
    options = ("--set", "timezone=UTC", "--as-of", made.as_of, "--json")
    return measure(RECON, "init", book, *files, *options, env=QUIET)


def known(made: Generated, files: list[Path], book: Path, settings: Path) -> Measured:
    shutil.rmtree(book, ignore_errors=True)
    measure(RECON, "init", book)
    shutil.copy(settings, book)
    took = Measured(0, 0)
    for table, file in zip(TABLES, files, strict=True):
        took += measure(RECON, "ingest", table, file, "--book", book, env=QUIET)
    return took + measure(RECON, "run", "--as-of", made.as_of, "--book", book, "--json", env=QUIET)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with workspace() as folder:
        made = generate(benchmark_company(options.payments, options.seed), folder)
        forms = {
            "canonical Parquet": [folder / f"{table}.parquet" for table in TABLES],
            "CSV, with ids inside memos": as_exported(folder),
        }
        for form, files in forms.items():
            title(f"{options.payments:,} payments, {form}")
            contestants = {
                "recon init": partial(set_up, made, files, folder / "new"),
                "ingest and run": partial(
                    known, made, files, folder / "known", folder / "new" / "recon.toml"
                ),
            }
            results = in_turn(contestants, options.runs)
            for name, result in results.items():
                check(name, Counter(result.answer["breaks"]), Counter(made.breaks))
            show(results)
            ratio = results["recon init"].seconds / results["ingest and run"].seconds
            target("init against ingest and run", ratio, at_most=2)


if __name__ == "__main__":
    main()
