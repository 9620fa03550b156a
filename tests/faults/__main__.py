"""Kill recon in the middle of its writes, fill its disk, and crowd one book with processes."""

import argparse
import importlib
import os
import pkgutil
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import recon
from recon.matching import stored
from tests.faults.crowd import crowd
from tests.faults.full_disk import fill
from tests.faults.kills import kill, rehearse

parser = argparse.ArgumentParser("python -m tests.faults", description=__doc__)
parser.add_argument("--kills", type=int, default=0, help="how many processes to kill")
parser.add_argument("--fills", type=int, default=0, help="how many writes to deny room")
parser.add_argument("--rounds", type=int, default=0, help="of four writers beside two readers")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--first", type=int, default=0, help="the number of the first kill and fill")
parser.add_argument("--stride", type=int, default=1, help="from one number to the next")
options = parser.parse_args()
stored.FEWEST_ROWS = 0  # so that this small book has nightly runs too
if not (options.kills or options.fills or options.rounds):
    parser.error("give --kills, --fills or --rounds")


def report(title, work, *arguments):
    began = time.perf_counter()
    counts = ", ".join(f"{n:,} {what}" for what, n in sorted(work(*arguments).items()))
    print(f"{title}: {counts}. All is well ({time.perf_counter() - began:.0f} s).", flush=True)


def numbers(count):
    return range(options.first, options.first + count * options.stride, options.stride)


# Imported once, here, so that no fork pays for it.
for layer in ("api", "sources"):
    for module in pkgutil.walk_packages([f"{recon.__path__[0]}/{layer}"], f"recon.{layer}."):
        importlib.import_module(module.name)
importlib.import_module("pyarrow")
os.environ["RECON_QUIET"] = "1"

with tempfile.TemporaryDirectory(prefix="recon-faults-") as scratch, chdir(scratch):
    work = Path(scratch).resolve()
    tempfile.tempdir = scratch  # what the killed leave behind goes with it
    writes = rehearse(work) if options.kills or options.fills else []
    if options.kills:
        report("Killed", kill, writes, work, options.seed, numbers(options.kills))
    if options.fills:
        report("Refused", fill, writes, work, options.seed, numbers(options.fills))
    if options.rounds:
        report("Crowded", crowd, work, options.seed, options.rounds)
