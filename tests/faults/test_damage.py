"""What is missing or damaged is named, and never read as other or fewer rows."""

import random
import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest
from click.testing import CliRunner

import recon
from recon.cli import main
from recon.closing.records import carries_of, closes_of
from recon.model.schemas import SCHEMAS
from tests.books.make_format_1 import AS_OF
from tests.matching.test_properties import outcome
from tests.scenario import gateway, ledger


def flip(data, bit=None):
    byte, bit = divmod(len(data) * 4 if bit is None else bit, 8)
    return data[:byte] + bytes([data[byte] ^ 1 << bit]) + data[byte + 1 :]


def neighbour(path):
    """Another file of the book, as like this one as any."""
    others = (other for other in path.parents[1].glob("*/*") if other.is_file() and other != path)
    size = path.stat().st_size
    return min(others, key=lambda o: (o.suffix != path.suffix, abs(o.stat().st_size - size)))


HARMS = {
    "flipped": lambda path: path.write_bytes(flip(path.read_bytes())),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-1]),
    "swapped": lambda path: path.write_bytes(neighbour(path).read_bytes()),
    "missing": lambda path: path.unlink(),
}


@contextmanager
def harmed(path, harm):
    whole = path.read_bytes()
    HARMS[harm](path)
    yield
    path.write_bytes(whole)


def row_files(folder):
    snapshot = recon.open(folder).store.snapshot()
    parts = [part for table in SCHEMAS for part in snapshot.manifest.parts(table)]
    return sorted({folder / file.path for part in parts for file in part.files})


def all_files(folder):
    snapshot = recon.open(folder).store.snapshot()
    files = [file for batch in snapshot.manifest.batches.values() for file in batch.files]
    files += [close.in_transit for close in closes_of(snapshot)]
    files += [carry.changes for carry in carries_of(snapshot)]
    return sorted({folder / file.path for file in files})


@pytest.mark.parametrize("harm", HARMS)
def test_a_run_names_the_file_of_rows_that_it_cannot_trust(folder, harm):
    for path in row_files(folder)[list(HARMS).index(harm) % 2 :: 2]:
        shutil.rmtree(folder / "cache", ignore_errors=True)
        with harmed(path, harm), pytest.raises(recon.DamagedBookError, match=path.name):
            recon.open(folder).reconcile(AS_OF)


def test_a_nightly_run_is_right_or_names_the_file(warm, expected):
    for path in row_files(warm)[::3]:
        with harmed(path, "flipped"):
            book = recon.open(warm)
            try:
                assert book.reconcile(AS_OF).summary() == expected[0]
            except recon.DamagedBookError as error:
                assert path.name in str(error)
            with pytest.raises(recon.DamagedBookError, match=path.name):
                book.last_run().sql("SELECT count(*) FROM entries, lines, bank")


def test_verify_names_any_file(warm):
    for number, path in enumerate(all_files(warm)):
        with harmed(path, list(HARMS)[number % len(HARMS)]):
            result = CliRunner().invoke(main, ["verify", "--book", warm])
        assert (result.exit_code, path.name in result.output) == (3, True), path
    assert recon.open(warm).verify().ok


def test_a_close_checks_files_that_no_run_reads(warm):
    book = recon.open(warm)
    desk = book.review("tester", AS_OF)
    desk.accept(desk.run.breaks["break_id"].to_list(), "seen")
    (sealed,) = closes_of(book.snapshot())
    for path in (min(warm.glob("files/*.csv")), warm / sealed.in_transit.path):
        with harmed(path, "flipped"), pytest.raises(recon.DamagedBookError, match=path.name):
            book.close("2026-10", AS_OF)
    assert len(book.closes) == 1
    assert book.close("2026-10", AS_OF).entry_count == 2


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("where", ["parts/*/*", "runs/*/*.parquet"])
def test_the_cache_is_made_again(warm, expected, where, harm):
    for path in sorted((warm / "cache").glob(where)):
        HARMS["missing" if harm == "swapped" and "posted" in str(path) else harm](path)
    assert outcome(recon.open(warm).last_run()) == expected


def test_an_older_run_never_passes_for_a_damaged_last_one(warm):
    book = recon.open(warm)
    book.ingest_settlements(gateway("new ch_new 10-05 charge +7"))
    book.reconcile(AS_OF)
    HARMS["flipped"](max(warm.glob("cache/runs/*/run.json")))
    assert "new" in book.last_run().lines["settlement_line_id"]


def test_a_run_is_the_last_though_an_earlier_one_had_a_clock_that_ran_ahead(warm, monkeypatch):
    book = recon.open(warm)
    with monkeypatch.context() as patch:
        patch.setattr("time.time_ns", lambda: 2**62)
        book.reconcile(AS_OF)
    assert book.reconcile("2026-10-01").as_of == book.last_run().as_of


def test_a_restored_journal_does_not_inherit_the_runs_of_the_one_it_replaces(warm):
    backup, book = (warm / "journal.sqlite").read_bytes(), recon.open(warm)
    book.ingest_settlements(gateway("lost ch_lost 10-05 charge +7"))
    book.reconcile(AS_OF)
    (warm / "journal.sqlite").write_bytes(backup)
    book = recon.open(warm)
    book.ingest_ledger(ledger("t20 ch_20 10-05 clearing +1 revenue -1"))
    assert sorted(book.last_run().breaks["external_ref"]) == ["ch_10", "ch_20"]


def journal_as_read(folder):
    snapshot = recon.open(folder).store.snapshot()
    journal = snapshot.journal
    others = [journal.events(kind) for kind in ("decision", "close", "carry")]
    return snapshot.seq, snapshot.manifest, others, journal.legs(0, snapshot.seq)


def test_no_flipped_bit_in_the_journal_changes_what_is_read(folder):
    path, rng = folder / "journal.sqlite", random.Random(1)
    whole, read, named = path.read_bytes(), journal_as_read(folder), 0
    in_use = [n for n, byte in enumerate(whole) if byte]
    page_heads = [n for n in range(len(whole)) if n % 4096 < 16 or n < 116]
    for byte in rng.sample(in_use, 500) + page_heads:
        path.write_bytes(flip(whole, byte * 8 + rng.randrange(8)))
        try:
            assert journal_as_read(folder) == read, byte
            recon.open(folder).store.journal.check()
        except recon.ReconError as error:
            assert str(path) in str(error)
            named += 1
    assert named > 400


@pytest.mark.parametrize(
    "harm",
    [
        HARMS["missing"],
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-4096]),
        lambda path: path.write_text("a,b\n" * 100),
        lambda path: path.write_bytes(path.read_bytes().replace(b":925}", b":924}")),
        lambda path: edit(path, "UPDATE posted SET amount = 251 * sign(amount)"),
        lambda path: edit(path, "DELETE FROM events WHERE kind = 'rewrite'"),
        lambda path: edit(path, "DELETE FROM events WHERE seq = (SELECT max(seq) FROM events)"),
    ],
)
@pytest.mark.parametrize("command", ["run", "verify"])
def test_a_damaged_journal_is_named(folder, harm, command):
    harm(folder / "journal.sqlite")
    result = CliRunner().invoke(main, [command, "--book", folder], catch_exceptions=False)
    assert result.exit_code == 3
    assert f"The journal {folder / 'journal.sqlite'} is" in result.output


def edit(path, statement):
    with closing(sqlite3.connect(path)) as db:
        for trigger in ("events_stay", "posted_keep"):
            db.execute(f"DROP TRIGGER {trigger}")
        db.executescript(statement)


def test_a_newer_format_is_refused_and_left_alone(folder):
    edit(path := folder / "journal.sqlite", "PRAGMA user_version = 2")
    before = path.read_bytes()
    for command in (["run", "--book", folder], ["init", str(folder)]):
        result = CliRunner().invoke(main, command)
        assert result.exit_code == 2
        assert "format 2, and this recon reads up to format 1. Upgrade recon" in result.stderr
    assert path.read_bytes() == before
