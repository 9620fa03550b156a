"""Every other command, frame and report, on a small book and a large one."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import RECON, Measured, check, measure, show, title, workspace
from recon.demo import Generated, benchmark_company, generate
from recon.demo.book import load

# A notebook's kernel has its libraries loaded, so only the call itself is timed.
FRAME = """
import json, sys, time, polars, pyarrow, recon
run = recon.open(sys.argv[1]).last_run()
start = time.perf_counter()
rows = len(getattr(run, sys.argv[2]))
print(json.dumps([time.perf_counter() - start, rows]))
"""


def timings(made: Generated, folder: Path) -> Iterator[tuple[str, Measured]]:
    book, day = load(made, folder / "book"), made.as_of
    run = book.reconcile(day)
    check("the run", Counter(run.break_counts), Counter(made.breaks))
    rows = {"breaks": len(made.expected), "lines": sum(run.line_counts.values())}
    case = run.breaks.filter(bucket="amount_mismatch").row(0, named=True)
    commands = {
        "run, with nothing new": ("run", "--as-of", day),
        "batches": ("batches",),
        "trial-balance": ("trial-balance",),
        "explain, by a line's id": ("explain", case["line_id"]),
        "export breaks, to CSV": ("export", "breaks", folder / "breaks.csv"),
        "export breaks, to Excel": ("export", "breaks", folder / "breaks.xlsx"),
        "export lines, to Parquet": ("export", "lines", folder / "lines.parquet"),
        "export lines, to CSV": ("export", "lines", folder / "lines.csv"),
        "adjust --out": ("adjust", "--out", folder / "adjustments.csv"),
        "close, refused": ("close", f"{day:%Y-%m}", "--as-of", day),
        "verify, with no close": ("verify",),
        "report discrepancy_report": ("report", "discrepancy_report", "-p", "as_of", day),
    }
    for name, words in commands.items():
        done = measure(RECON, *words, "--book", book.folder, "--json", env={"RECON_QUIET": "1"})
        if words[0] == "export":
            check(name, done.answer["rows"], rows[words[1]])
        yield f"recon {name}", done
    for name in ("breaks", "bridge", "payouts", "lines", "matches"):
        done = measure(sys.executable, "-c", FRAME, book.folder, name, ok=(0,))
        seconds, count = done.answer
        if name in rows:
            check(name, count, rows[name])
        yield f"run.{name}", Measured(seconds, done.peak_bytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, nargs="+", default=[20_000, 5_000_000])
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for payments in options.payments:
        title(f"{payments:,} payments, once each")
        with workspace() as folder:
            made = generate(benchmark_company(payments, options.seed), folder / "files")
            for name, done in timings(made, folder):
                show({name: done})


if __name__ == "__main__":
    main()
