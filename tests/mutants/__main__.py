"""Make every ordinary mistake in correct books of every style, and see what recon says."""

import argparse
import os
import sys

from tests.mutants.styles import STYLES
from tests.mutants.trial import trial

parser = argparse.ArgumentParser("python -m tests.mutants", description=__doc__)
parser.add_argument("styles", nargs="*", metavar="STYLE", help=f"of: {'; '.join(STYLES)}")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--sample", type=int, help="how many mutants of each style, if not all")
parser.add_argument("--list", action="store_true", help="those that give several breaks, too")
options = parser.parse_args()
if unknown := set(options.styles) - set(STYLES):
    parser.error(f"no such style: {', '.join(unknown)}")
os.environ["RECON_QUIET"] = "1"

tally = trial(options.styles or STYLES, options.seed, options.sample)
for title, found in (
    ("Several breaks", tally.told_twice if options.list else ()),
    ("Not mended", tally.not_mended),
    ("Survived", tally.survivors),
):
    for mutant in found:
        print(f"{title}: {mutant}")
for what, count in sorted(tally.counts.items()):
    print(f"{count:7,} {what}")
print(f"{tally.told_once:7.1%} of the mistakes in one feed that give a break give just one")
mended = 1 - len(tally.not_mended) / max(tally.counts["remedies followed"], 1)
print(f"{mended:7.1%} of the remedies leave no break")
sys.exit(bool(tally.survivors or mended < 0.99 or tally.told_once <= 0.95))
