"""The short version of ``python -m tests.faults``, and threads that share one book."""

import re
import resource
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import recon
from tests.faults.story import WRITES


def harness(options):
    """In a process of its own, since this one has threads and so cannot fork safely."""
    command = [sys.executable, "-m", "tests.faults", *options.split()]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_writes_that_are_killed_or_find_the_disk_full():
    said = harness(f"--kills {len(WRITES)} --fills 3 --stride 7")
    assert re.search("Killed: .*with nothing committed", said)
    assert re.search("Refused: [1-9]", said)


def test_an_export_that_finds_no_room_says_so_and_leaves_nothing(warm, tmp_path):
    (out := tmp_path / "out").mkdir()
    done = subprocess.run(
        [sys.executable, "-m", "recon", "export", "lines", out / "lines.csv", "--book", warm],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("Error: There is no room to write")
    assert not any(out.iterdir())


def test_four_writers_beside_two_readers():
    assert "20 writes" in harness("--rounds 1")


def test_a_threads_write_is_not_undone_with_that_of_another(tmp_path):
    book, has_begun = recon.init(tmp_path), threading.Event()

    def write():
        has_begun.set()
        return book.record_balance("2026-09-30", 1, "USD")

    with ThreadPoolExecutor(1) as pool:
        with suppress(recon.RefusedError), book.store.journal.locked():
            other = pool.submit(write)
            has_begun.wait()
            with suppress(TimeoutError):
                other.result(0.3)  # time enough to get in, were it let in
            raise recon.RefusedError
        balance = other.result()
    assert list(recon.open(tmp_path).snapshot().manifest.balances.values()) == [balance]
