"""A book that follows a live ledger."""

import subprocess
import sys

import pytest

import recon
from recon.model.errors import InputError, RefusedError
from tests.postgres import PASSWORD, database, postgres_server  # noqa: F401

# ruff: noqa: F811


def command(*words):
    done = subprocess.run([sys.executable, "-m", "recon", *words], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def folder(tmp_path, database):
    assert command("init", tmp_path / "book")[0] == 0
    for day in (1, 10, 20):
        database.charge(f"ch_{day}", 100 * day, f"2026-09-{day} 12:00Z")
    return tmp_path / "book"


def test_new_late_changed_and_deleted_rows(folder, database):
    book = recon.open(folder)
    assert book.ingest_ledger(database.url).added == 6
    assert book.ingest_ledger(database.url).added == 0

    database.charge("ch_late", 5, "2026-09-02 12:00Z")
    database.charge("ch_new", 5, "2026-09-21 12:00Z")
    assert book.ingest_ledger(database.url).added == 4

    database.execute("UPDATE ledger_entries SET amount = 2 * amount WHERE external_ref = 'ch_1'")
    with pytest.raises(InputError, match=r"two versions.*100.*200.*--supersede"):
        book.ingest_ledger(database.url)
    assert book.ingest_ledger(database.url, supersede=True).updated == 2
    assert book.ingest_ledger(database.url).updated == 0

    database.execute("DELETE FROM ledger_entries WHERE external_ref = 'ch_1'")
    with pytest.raises(RefusedError, match=r"no longer has 2 .*2\.00 USD"):
        book.ingest_ledger(database.url)


def test_the_command_neither_prints_nor_stores_the_password(folder, database):
    status, printed = command("ingest", "ledger", database.url, "--book", folder)
    assert (status, database.name in printed) == (0, True)
    wrong = database.url.replace("Tide", "Ebb")
    status, complaint = command("ingest", "ledger", wrong, "--book", folder)
    assert (status, "password authentication failed" in complaint) == (2, True)
    stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert database.name.encode() in stored
    assert PASSWORD[:4].encode() not in stored + printed.encode() + complaint.encode()
