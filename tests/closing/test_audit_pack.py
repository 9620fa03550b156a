import contextlib
import csv
import io
import json
import re
import runpy
import shutil
import subprocess
import sys

import polars as pl
import pytest

from recon import InputError
from recon.model.errors import DamagedBookError
from recon.model.export import write_table
from recon.model.sql import connect
from tests import scenario
from tests.closing.conftest import copy_of, ingest_october
from tests.scenario import END

AWKWARD = ['a,"b"\nc', "'=1+1", "é\r\n漢", "-1", "\\N", "'plain"]


@pytest.fixture(scope="module")
def full_book(september, tmp_path_factory):
    """In October's pack of it, every table has rows."""
    book = copy_of(september, tmp_path_factory.mktemp("full") / "book")
    book.ingest_bank(scenario.bank("04 +2813 po_1\n10-09 -5 =rent"), through="2026-10-31")
    book.close("2026-09", END)
    ingest_october(book)
    book.ingest_ledger(scenario.ledger("t9 - 15 rent +40 bank -40"))
    book.carry("rent came late", "tester")
    rows = scenario.ledger(
        """
        t6 ch_6 10-06T01:02:03.000450 clearing +1 revenue -1
        t7 ch_7 10-31 clearing +9 revenue -9
        t8 - 10-07 rent +1 bank -1 corrects=t9
        """
    )
    book.ingest_ledger(rows.with_columns(memo=pl.Series(AWKWARD)))
    desk = book.review("tester", "2026-10-31")
    desk.accept(desk.run.breaks["break_id"].to_list(), 'a "test", charge')
    book.close("2026-10", "2026-10-31")
    return book


@pytest.fixture
def pack(full_book, tmp_path):
    full_book.audit_pack("2026-10", tmp_path / "pack")
    return tmp_path / "pack"


def check(pack, *arguments):
    # -S and -I leave the script nothing but the standard library.
    command = [sys.executable, "-S", "-I", pack / "check.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_script_recomputes_checksum_and_seal(pack, full_book):
    september, october = full_book.closes
    done = check(pack, october.seal)
    assert (done.returncode, done.stdout.split()) == (
        0,
        ["checksum", october.checksum, "seal", october.seal, "OK"],
    )
    assert check(pack, september.seal).returncode == 1
    assert "'=rent" in (pack / "bank.csv").read_text()
    (pack / "bank.csv").unlink()
    assert "FAILED" in check(pack).stdout


def nudged(value):
    """The nearest other value of the same form."""
    digit = re.search(r"\d(?=(\+00)?$)", value.removesuffix("+00"))
    if not digit:
        return value + "1"
    return value[: digit.start()] + str((int(digit[0]) + 1) % 10) + value[digit.end() :]


def edits(path):
    """Each way of changing one value of the file, or one of its rows."""
    if path.suffix == ".json":
        text = path.read_text()
        for value in re.finditer(r'(?<=: )("[^"]*"|-?\d+)', text):
            old = json.loads(value[0])
            new = json.dumps(old + 1 if isinstance(old, int) else nudged(old))
            yield text[: value.start()] + new + text[value.end() :]
        return
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    assert len(rows) > 1, f"{path.name} has no row to change"
    versions = [rows[:-1], [*rows, rows[-1]]]
    for n, row in enumerate(rows):
        for column, value in enumerate(row):
            changed = [*row[:column], nudged(value), *row[column + 1 :]]
            versions.append([*rows[:n], changed, *rows[n + 1 :]])
    for version in versions:
        csv.writer(out := io.StringIO()).writerows(version)
        yield out.getvalue()


def test_the_script_fails_when_any_one_value_changes(pack):
    faults = runpy.run_path(str(pack / "check.py"))["faults"]

    def passes():
        with contextlib.suppress(ValueError), contextlib.redirect_stdout(io.StringIO()):
            return not list(faults(pack, ""))
        return False

    files = [*pack.glob("*.csv"), *pack.glob("*.json")]
    assert len(files) == 10
    for path in files:
        original = path.read_bytes()
        for text in list(edits(path)):
            path.write_bytes(text.encode())
            assert not passes(), f"{path.name} passes as {text}"
        path.write_bytes(original)
        assert passes()


def test_a_pack_is_the_same_after_later_changes(pack, full_book, tmp_path):
    book = copy_of(full_book, tmp_path / "book")
    book.retract(book.ingests()[0].batch)
    shutil.rmtree(book.folder / "cache")
    book.audit_pack("2026-10", tmp_path / "again")
    for path in pack.rglob("*.*"):
        assert (tmp_path / "again" / path.relative_to(pack)).read_bytes() == path.read_bytes()


def test_a_pack_needs_a_closed_period_and_an_empty_folder(closed, tmp_path):
    with pytest.raises(InputError, match="not a closed period"):
        closed.audit_pack("2026-10", tmp_path / "pack")
    with pytest.raises(InputError, match="not empty"):
        closed.audit_pack("2026-09", closed.folder)


def test_the_exposure_settings_stay_out_of_the_pack(closed, tmp_path):
    closed.audit_pack("2026-09", tmp_path / "pack")
    assert "exposure" not in json.loads((tmp_path / "pack/settings.json").read_text())


def test_the_command_adds_the_report(closed, cli, tmp_path):
    pack = tmp_path / "pack"
    assert cli("audit-pack", "2026-09", pack)[0] == 0
    page = (pack / "report.html").read_text()
    assert closed.closes[0].seal in page
    assert check(pack).returncode == 0
    (pack / "report.html").write_text(page.replace("44.00", "45.00"))
    assert "report.html has changed" in check(pack).stdout


def test_a_table_that_several_threads_write_keeps_its_order(tmp_path):
    con = connect()
    con.execute("SET threads = 4; CREATE TABLE t AS SELECT 'n' || range AS name FROM range(600000)")
    write_table(con, "FROM t ORDER BY name DESC", tmp_path / "t.csv", "t")
    assert pl.read_csv(tmp_path / "t.csv")["name"].is_sorted(descending=True)


def test_a_book_that_does_not_verify_gives_no_pack(closed, tmp_path):
    (closed.folder / closed.snapshot().parts("ledger")[0].rows.path).unlink()
    with pytest.raises(DamagedBookError, match="does not verify"):
        closed.audit_pack("2026-09", tmp_path / "out/pack", lambda into: into / "absent.html")
    assert not any((tmp_path / "out").iterdir())
