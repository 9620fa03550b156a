"""recon and its peers in turn on the same files, every answer held against the generator's."""

import argparse
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import recon
from benchmarks import peers_others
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
from benchmarks.peers_books import (
    check_every_break,
    copy_rows,
    ingest,
    new_book,
    run,
    split,
    without_references,
)
from recon.demo import Generated, benchmark_company, generate
from recon.demo.sample import SAMPLE

CASES = ("compare", "latency", "hard", "daily", "history")
LEG_ORDERS = {
    "adjacent": None,
    "the bank's apart": "account = 'bank', file_row_number",
    "by account": "account, occurred_at",
    "shuffled": "hash(ledger_entry_id)",
}
SCRATCH, WHOLE, NO_BOOK = "recon run, from scratch", "recon ingest, then run", "recon.reconcile"


@dataclass(frozen=True)
class Bench:
    """The usual company and its ingested book, which the other cases are measured against."""

    made: Generated
    book: Path
    runs: int

    def from_scratch(self) -> Measured:
        return run(self.book, self.made.as_of, self.made.breaks, "--from-scratch")


def compare(bench: Bench) -> None:
    peers_others.install()
    for name, order in LEG_ORDERS.items():
        made = bench.made
        title(f"{made.company.payments:,} payments, {len(made.expected):,} faults; legs {name}")
        if order:
            query = f"FROM read_parquet($source) ORDER BY {order}"
            ledger = copy_rows(query, made.ledger, bench.book.with_name("ordered.parquet"))
            made = replace(made, ledger=ledger)
        _against_peers(made, bench.book.with_name("fresh"), bench.runs)


def _against_peers(made: Generated, book: Path, runs: int) -> None:
    def whole() -> Measured:
        return ingest(made, new_book(made, book)) + run(book, made.as_of, made.breaks)

    def no_book() -> Measured:
        script = peers_others.SCRIPTS / "recon_reconcile.py"
        done = measure(sys.executable, script, made.ledger, made.settlements["default"], made.as_of)
        check(NO_BOOK, Counter(done.answer), Counter(made.breaks))
        return done

    scratch = partial(run, book, made.as_of, made.breaks, "--from-scratch")
    ours = {WHOLE: whole, SCRATCH: scratch, NO_BOOK: no_book}
    results = in_turn(ours | peers_others.peers(made), runs)
    check_every_break(made, book)
    shutil.rmtree(book)
    show(results)
    for name, peer, factor in (
        (WHOLE, "datacompy", 2),
        (SCRATCH, "fastrecon", 2),
        (NO_BOOK, "datacompy", 2.5),
    ):
        speed = results[peer].seconds / results[name].seconds
        target(f"{name}: speed against {peer}", speed, at_least=factor)
    target(f"{WHOLE}: peak memory", results[WHOLE].peak_bytes / 1e9, "GB", at_most=2)


def latency(bench: Bench) -> None:
    title("Short commands")
    demo = bench.book.with_name("demo")
    measure(RECON, "demo", demo, ok=(0,))
    bench.from_scratch()
    planted = next(p for p in bench.made.expected if p.bucket == "amount_mismatch")

    def explain() -> Measured:
        done = measure(RECON, "explain", planted.external_ref, "--json", "--book", bench.book)
        check("recon explain", planted.bucket in done.stdout, True)
        return done

    on_demo = partial(run, demo, SAMPLE.last_day, generate(SAMPLE, demo.with_name("s")).breaks)
    limits = {
        "recon --help": (partial(measure, RECON, "--help"), 0.15),
        "recon run on the demo": (on_demo, 0.6),
        "recon run --from-scratch on the demo": (partial(on_demo, "--from-scratch"), 0.6),
        "recon explain on the large book": (explain, 0.5),
    }
    results = in_turn({name: command for name, (command, _) in limits.items()}, bench.runs)
    for name, (_, limit) in limits.items():
        target(name, results[name].seconds, "s", at_most=limit)


def hard(bench: Bench) -> None:
    title("Hard books, run from scratch")
    for name, made, breaks in _hard_books(bench):
        book = new_book(made, bench.book.with_name("hard"))
        ingest(made, book)
        contestants = {
            "the usual book": bench.from_scratch,
            name: partial(run, book, made.as_of, breaks, "--from-scratch"),
        }
        results = in_turn(contestants, bench.runs)
        show(results)
        slower = results[name].seconds / results["the usual book"].seconds
        target(f"{name}: time against the usual book", slower, at_most=4)
        shutil.rmtree(book)
        shutil.rmtree(made.ledger.parent)


def _hard_books(bench: Bench) -> Iterator[tuple[str, Generated, dict[str, int]]]:
    usual, folder = bench.made.company, bench.book.with_name("hard-files")
    # The last week's faults are not yet breaks, so a quarter planted leaves a fifth broken.
    made = generate(replace(usual, fault_rate=0.25), folder)
    yield f"{len(made.expected) / usual.payments:.0%} broken", made, made.breaks
    shared = min(100_000, usual.payments // 2)
    made = generate(replace(usual, shared_reference=shared), folder)
    yield f"one reference on {shared:,} rows", made, made.breaks
    yield "no references", *without_references(generate(replace(usual, fault_rate=0), folder))


def daily(bench: Bench) -> None:
    title("A day of 50 payments, ingested and run, in a book of daily files")
    usual, folder, rounds = bench.made.company, bench.book.with_name("daily"), max(bench.runs, 8)
    nights = {}
    for held in (10, 400):
        days = held + rounds
        first_day = usual.last_day - timedelta(days - 1)
        company = replace(usual, payments=50 * days, first_day=first_day, days=days)
        made = generate(replace(company, fault_rate=0, skew_hours=0), folder / f"files-{held}")
        book, files = new_book(made, folder / f"{held}-days"), split(made, "%Y-%m-%d")
        opened = recon.open(book)
        for day in files[:held]:
            opened.ingest_ledger(day.ledger)
            opened.ingest_settlements(day.settlements["default"])
        dates = (first_day + timedelta(n) for n in range(held - 1, days))
        run(book, next(dates), {})
        nights[f"after {held} days"] = _nights(book, files[held:], dates).__next__
    # Eight rounds take in a night on which small files are joined.
    results = in_turn(nights, rounds)
    show(results)
    early, late = results.values()
    target("400 days against 10", late.seconds / early.seconds, at_most=1.25)
    show({"files in the book": sum(path.is_file() for path in book.rglob("*"))})
    shutil.rmtree(folder)


def _nights(book: Path, files: list[Generated], dates: Iterator[date]) -> Iterator[Measured]:
    for day, as_of in zip(files, dates, strict=False):
        yield ingest(day, book) + run(book, as_of, {})


def history(bench: Bench) -> None:
    usual, folder = bench.made.company, bench.book.with_name("history")
    monthly, daily = usual.payments // 5, usual.payments // 50
    title(f"A day of {daily:,} payments, ingested and run, after months of {monthly:,}")
    settled = replace(usual, in_transit=False, faults_from=usual.first_day)
    books = {}
    for months, first_day in ((1, usual.first_day), (24, date(2024, 10, 1))):
        days = (usual.last_day - first_day).days + 1
        past = replace(settled, payments=monthly * months, first_day=first_day, days=days)
        made = generate(past, folder / "files")
        book = new_book(made, folder / f"{months}-months")
        for month in split(made, "%Y-%m"):
            ingest(month, book)
        run(book, made.as_of, made.breaks)
        shutil.rmtree(folder / "files")
        books[book] = Counter(made.breaks)

    # Each round takes the next day. After three, the last lines would be overdue for a payout.
    rounds = min(bench.runs, 3)
    one_day = replace(settled, payments=daily, days=1)
    new_days = [
        generate(
            replace(one_day, seed=usual.seed + n, first_day=usual.last_day + timedelta(days=n)),
            folder / f"day-{n}",
        )
        for n in range(1, rounds + 1)
    ]

    def nights(book: Path) -> Iterator[Measured]:
        for made in new_days:
            books[book] += made.breaks
            yield ingest(made, book) + run(book, made.as_of, books[book])

    names = ("on a book of one month", "on a book of 24 months")
    results = in_turn({n: nights(b).__next__ for n, b in zip(names, books, strict=True)}, rounds)
    show(results)
    target(
        "24 months against one", results[names[1]].seconds / results[names[0]].seconds, at_most=1.25
    )
    shutil.rmtree(folder)


def tenfold(bench: Bench) -> None:
    usual, cap = bench.made.company, {"RECON_MEMORY_LIMIT": "3GB"}
    title(f"{usual.payments * 10:,} payments, once, with DuckDB held to 3 GB")
    large = generate(
        replace(usual, payments=usual.payments * 10), bench.book.with_name("large-files")
    )
    results = {}
    for made in (bench.made, large):
        book = new_book(made, bench.book.with_name("capped"))
        ingested = ingest(made, book, cap)
        ran = run(book, made.as_of, made.breaks, "--from-scratch", env=cap)
        results[made.company.payments] = {"ingest, then run": ingested + ran, "run alone": ran}
    small, big = results.values()
    for work in small:
        show({f"{work}, {size:,} payments": result[work] for size, result in results.items()})
        target(f"{work}: ten times the size", big[work].seconds / small[work].seconds, at_most=12)
    target("peak memory", big["ingest, then run"].peak_bytes / 1e9, "GB", at_most=4)


def main() -> None:
    cases = {case.__name__: case for case in (compare, latency, hard, daily, history, tenfold)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, default=5_000_000, help="every size follows this")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3, help="the median of so many is shown")
    parser.add_argument(
        "--only", nargs="+", choices=cases, default=CASES, help="tenfold runs only when named"
    )
    options = parser.parse_args()
    with workspace() as folder:
        made = generate(benchmark_company(options.payments, options.seed), folder / "files")
        bench = Bench(made, new_book(made, folder / "book"), options.runs)
        ingest(made, bench.book)
        for name in options.only:
            cases[name](bench)


if __name__ == "__main__":
    main()
