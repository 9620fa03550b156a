"""A book is a folder, and works wherever it is put."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import recon
from tests.books.make_format_1 import AS_OF
from tests.matching.test_properties import outcome
from tests.scenario import bank, gateway, ledger


@pytest.mark.parametrize(
    "name", ['Bob\'s "books" é 100% #1?', "[w]a*m {a,b}/currency=EUR", "back\\slash $x"]
)
def test_a_moved_book_works_under_any_name(warm, folder, expected, tmp_path, name):
    target = tmp_path / name
    target.parent.mkdir(exist_ok=True)
    book = recon.open(warm.rename(target))
    assert outcome(book.last_run()) == expected
    shutil.rmtree(target / "cache")
    gateway("l10 ch_10 10-02 charge +250").write_csv(folder / "lines.csv")
    book.ingest_settlements(folder / "lines.csv")
    book.ingest_bank(bank("10-05 +1 interest"))
    book.post(ledger("t11 - 10-03 bank +1 revenue -1"))
    assert book.reconcile(AS_OF).break_counts == {}
    assert book.verify().ok


def test_a_copy_goes_its_own_way(used, warm, expected):
    book = recon.open(warm)
    book.ingest_settlements(gateway("l10 ch_10 10-02 charge +250"))
    assert book.reconcile(AS_OF).break_counts == {}
    assert outcome(recon.open(used[0]).last_run()) == expected


def test_a_read_only_book_can_be_judged_and_verified(warm, expected, tmp_path):
    # Root ignores permissions, unless it gives that right up.
    humble = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if humble and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to be held to a file's permissions")

    def run(*words):
        command = [*humble, sys.executable, "-m", "recon", *words, "--book", warm, "--json"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        return done.returncode, json.loads(done.stdout)

    subprocess.run(["chmod", "-R", "a-w", warm], check=True)
    try:
        status, answer = run("run", "--as-of", AS_OF)
        assert (len(answer.pop("new_breaks")), answer.pop("cleared_breaks")) == (1, [])
        assert (status, answer) == (3, json.loads(json.dumps(expected[0])))
        assert run("verify")[0] == 0
        gateway("l10 ch_10 10-02 charge +250").write_csv(tmp_path / "lines.csv")
        for words in (
            ("ingest", "settlements", tmp_path / "lines.csv"),
            ("balance", AS_OF, "0.01", "USD"),
        ):
            status, answer = run(*words)
            assert status == 2
            assert "read-only" in answer["error"] or "you may write" in answer["error"]
    finally:
        subprocess.run(["chmod", "-R", "u+w", warm], check=True)
