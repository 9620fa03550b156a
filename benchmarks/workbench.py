"""The workbench on a large book: the first screen, then every kind of click.

Each time is the kernel's, from the click's message to the finished HTML.
"""

import argparse
import random
import statistics
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import recon
from benchmarks.harness import check, measure, show, target, title, workspace
from recon.demo import benchmark_company, generate
from recon.demo.book import load
from recon.views.workbench import Workbench

# A ready kernel has imported IPython, and nothing of recon.
FIRST_SCREEN = """
import sys, time, ipykernel.ipkernel
start = time.perf_counter()
import recon
from recon.views.workbench import Workbench
assert "Open breaks" in Workbench(recon.open(sys.argv[1]), "bench").html
print(time.perf_counter() - start)
"""
BREAKS_A_FAULT = 0.8  # faults that are planted too near the end are still in transit


def build(folder: Path, payments: int, breaks: int) -> Path:
    rate = min(breaks / payments / BREAKS_A_FAULT, 1)
    made = generate(replace(benchmark_company(payments), fault_rate=rate), folder / "files")
    run = load(made, folder / "book").reconcile(made.as_of)
    check("the run", run.break_counts, made.breaks)
    return folder / "book"


class Analyst:
    """Clicks at random, and keeps the time of each click under its kind."""

    def __init__(self, workbench: Workbench) -> None:
        self.workbench, self.dice = workbench, random.Random(1)
        self.times: dict[str, list[float]] = defaultdict(list)
        self.breaks = workbench.run.sql("FROM known_breaks ORDER BY break_id").to_dicts()
        self.dice.shuffle(self.breaks)

    def click(self, kind: str | None, action: str, /, **arguments: object) -> str:
        start = time.perf_counter()
        self.workbench.act(action, **arguments)
        if kind:
            self.times[kind].append(1000 * (time.perf_counter() - start))
        notice = self.workbench.state.notice
        check(action, notice.text if notice and notice.tone == "attention" else None, None)
        return self.workbench.html

    def look(self) -> None:
        case, dice = self.breaks.pop(), self.dice
        filters = [{"bucket": case["bucket"]}, {"min_age": "9"}, {"min_amount": "50"}]
        self.click("filter or sort", "queue", **dice.choice(filters))
        self.click("filter or sort", "sort", by=dice.choice(["amount", "reference", "owner"]))
        self.click(None, "queue")
        self.click("page", "turn", offset=15 * dice.randrange(len(self.breaks) // 15))
        found = self.click("search", "queue", search=case["external_ref"])
        check("a search", case["break_id"] in found, True)
        self.click("search", "queue", search=dice.choice(["49.00", "netted", "2026-09-1"]))
        self.click(None, "queue")
        self.click("tick", "pick", ids=[case["break_id"]])
        self.click(None, "pick_none")
        opened = self.click("drill-down", "open_row", id=case["break_id"])
        check("a drill-down", case["external_ref"] in opened, True)

    def decide(self) -> None:
        case = self.breaks.pop()
        forms = ["accept", "write_off", "comment", "assign"]
        if self.workbench.desk.adjustments(case["break_id"]).height:
            forms = ["adjust"]
        self.click(None, "open", page="detail", id=case["break_id"])
        self.click("dialog", "ask", form=self.dice.choice(forms), ids=[case["break_id"]])
        self.click("decision", "confirm", why="Benchmark", text="Benchmark", owner="bench")

    def read_every_row(self) -> None:
        for figure in ("lines", "entries"):
            place = {"figure": figure, "gateway": "default", "currency": "USD"}
            self.click(f"all {figure} behind a balance", "open", page="figure", **place)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, default=5_000_000)
    parser.add_argument("--breaks", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=60)
    options = parser.parse_args()
    with workspace() as folder:
        report(build(folder, options.payments, options.breaks), options.payments, options.rounds)


def report(book: Path, payments: int, rounds: int) -> None:
    first = [measure(sys.executable, "-c", FIRST_SCREEN, book).answer for _ in range(3)]
    workbench = Workbench(recon.open(book), "bench")
    title(
        f"The workbench: {payments:,} payments, {sum(workbench.run.break_counts.values()):,} breaks"
    )
    target("first screen, median of 3", statistics.median(first), "s", at_most=2)
    start = time.perf_counter()
    while workbench.prepare():
        pass
    show({"preparing, between the first clicks": f"{time.perf_counter() - start:7.2f} s"})

    analyst, run = Analyst(workbench), workbench.run
    for _ in range(rounds):
        analyst.look()
        analyst.decide()
    reruns = workbench.run is not run
    for kind, times in analyst.times.items():
        slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
        what = f"{kind}, 95th percentile of {len(times)} (median {statistics.median(times):.0f} ms)"
        target(what, slow, "ms", at_most=200)
    show({"matched again after a decision": "YES" if reruns else "never"})
    analyst.times.clear()
    analyst.read_every_row()
    show({kind: f"{times[0]:7.0f} ms" for kind, times in analyst.times.items()})


if __name__ == "__main__":
    main()
