import json
import shutil

import pytest
from click.testing import CliRunner

import recon
from recon.cli import main
from tests import scenario

LEDGER = """
t1 ch_1 01 clearing +2900 revenue -2900 memo==SUM(A1)
t2 ch_2 02 clearing +1000 revenue -1000
t3 po_1 04 bank +2813 fees +87 clearing -2900
t4 ch_4 30T23:59:59 clearing +500 revenue -500
"""
LINES = """
l1 ch_1 01 charge +2900 fee=87 payout=po_1
l2 ch_2 02 charge +1000
l3 po_1 04 payout -2813 payout=po_1
"""


def copy_of(book, folder):
    return recon.open(shutil.copytree(book.folder, folder))


@pytest.fixture(scope="session")
def september(tmp_path_factory):
    """September is in order, and ch_4 is in transit at its end. Tests change only copies."""
    return scenario.new_book(tmp_path_factory.mktemp("september"), "", LEDGER, LINES)


@pytest.fixture(scope="session")
def closed_september(september, tmp_path_factory):
    book = copy_of(september, tmp_path_factory.mktemp("closed") / "book")
    book.close("2026-09", scenario.END)
    return book


@pytest.fixture
def book(request, tmp_path):
    original = "closed_september" if "closed" in request.fixturenames else "september"
    return copy_of(request.getfixturevalue(original), tmp_path / "book")


@pytest.fixture
def closed(book):
    return book


@pytest.fixture
def cli(book):
    """Run a command on the book, and give its exit status and JSON."""

    def run(*words):
        done = CliRunner().invoke(
            main, [*map(str, words), "--book", str(book.folder), "--json"], catch_exceptions=False
        )
        return done.exit_code, json.loads(done.stdout)

    return run


def ingest_october(book):
    """Bring the feeds to the end of October, with the line that September waits for."""
    book.ingest_ledger(
        scenario.ledger("t5 ch_5 10-05 clearing +700 revenue -700"), through="2026-10-31"
    )
    lines = "l4 ch_4 10-01T00:00:01 charge +500\nl5 ch_5 10-05 charge +700"
    book.ingest_settlements(scenario.gateway(lines), through="2026-10-31")


@pytest.fixture
def october(book):
    return lambda: ingest_october(book)
