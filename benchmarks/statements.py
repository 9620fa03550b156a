"""Is each bank statement reader linear in time and memory, up to ten times a usual file?"""

import argparse
import json
import random
import sys
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from benchmarks.harness import check, in_turn, measure, show, target, title, workspace
from benchmarks.statement_files import WRITERS, Sheet


def year_of(entries: int) -> Sheet:
    dice, first = random.Random(entries), date(2026, 1, 1)
    lines = [
        (
            first + timedelta(days=n * 365 // entries),
            dice.randint(-500_000, 500_000),
            f"REF{n:012d}",
            f"Transfer from customer {dice.randrange(9999)} for order {dice.getrandbits(200):x}",
        )
        for n in range(entries)
    ]
    return Sheet(lines, first, date(2026, 12, 31))


def read_one(path: Path) -> None:
    from recon.model.schemas import BANK
    from recon.model.sql import connect
    from recon.sources import Request, read

    con = connect()
    rows = read(con, Request(BANK, path, path.name, path.with_suffix(".parquet"))).rows
    totals = con.read_parquet(str(rows)).aggregate("count(DISTINCT bank_line_id), sum(amount)")
    print(json.dumps(totals.fetchall()[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=20_000, help="in a usual file")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--read", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.read:
        return read_one(options.read)
    sheets = {f"{n:,} entries": year_of(n) for n in (options.entries, 10 * options.entries)}
    command = (sys.executable, "-m", "benchmarks.statements", "--read")
    for name, write in WRITERS.items():
        with workspace() as folder:
            contestants = {}
            for number, (size, sheet) in enumerate(sheets.items()):
                (path := folder / f"{number}.txt").write_text(write(sheet), encoding="utf-8")
                contestants[size] = partial(measure, *command, path)
            results = in_turn(contestants, options.runs)
        for size, sheet in sheets.items():
            check(name, results[size].answer, [len(sheet.lines), sheet.closing])
        usual, large = results.values()
        title(name)
        show(results)
        target("time at ten times the size", large.seconds / usual.seconds, at_most=12)
        target("memory at ten times the size", large.peak_bytes / usual.peak_bytes, at_most=10)
    return None


if __name__ == "__main__":
    main()
