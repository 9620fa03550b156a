"""The peers, in an environment of their own, with their answers checked."""

import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.harness import ROOT, Measured, check, measure
from benchmarks.peers_books import copy_rows
from recon.demo import Generated

ENVIRONMENT = ROOT / ".venv-peers"
PYTHON = ENVIRONMENT / "bin" / "python"
LOCK = Path(__file__).with_name("peers.lock")
SCRIPTS = Path(__file__).with_name("contestants")


def install() -> None:
    installed = ENVIRONMENT / LOCK.name
    if installed.exists() and installed.read_text() == LOCK.read_text():
        return
    print(f"Installing the peers into {ENVIRONMENT.name}", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", "--clear", ENVIRONMENT], check=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "-r", LOCK], check=True)
    shutil.copy(LOCK, installed)


def peers(made: Generated) -> dict[str, Callable[[], Measured]]:
    """They compare by key, so items in transit, rounding and payouts' fees count as differences."""
    folder, lines = made.ledger.parent, made.settlements["default"]
    narrow = "SELECT external_ref, amount, currency FROM read_parquet($source)"
    filtered = (
        copy_rows(f"{narrow} WHERE account = 'cash_in_transit'", made.ledger, folder / "a.parquet"),
        copy_rows(narrow, lines, folder / "b.parquet"),
    )
    planted = Counter(made.breaks)
    unequal = ("amount_mismatch", "fee_netted", "fx_difference", "currency_mismatch")
    joined = Counter(
        ledger_only=planted["missing_in_gateway"] + made.in_transit,
        gateway_only=planted["missing_in_ledger"],
        different=sum(planted[bucket] for bucket in unequal) + made.converted_apart + made.payouts,
    )
    copies = Counter(ledger_only=planted["duplicate_entry"], gateway_only=planted["duplicate_line"])
    return {
        "fastrecon": partial(_peer, "fastrecon_compare", filtered, joined + copies),
        "datacompy": partial(_peer, "datacompy_compare", (made.ledger, lines), joined + copies),
        "bare DuckDB join": partial(_peer, "bare_join", (made.ledger, lines), joined),
    }


def _peer(script: str, files: tuple[Path, Path], expected: Counter[str]) -> Measured:
    done = measure(PYTHON, SCRIPTS / f"{script}.py", *files, ok=(0,))
    check(script, Counter(done.answer), expected)
    return done
