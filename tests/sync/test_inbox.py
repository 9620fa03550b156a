"""Which files a sync takes, and what it does about those that it cannot."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import recon
from recon.closing.closer import sealed_settings
from recon.sync import intake
from tests.scenario import ledger, new_book
from tests.sync.inbox import DAY, SOURCES, assert_kept_out, call, failures, inbox_book, sale, taken


@pytest.fixture
def book(tmp_path):
    return inbox_book(tmp_path / "acme")


def test_a_night_from_files_to_report_and_message(tmp_path, chat, real_report):
    book = inbox_book(tmp_path, f'notify = "$CHAT"\n{SOURCES}[bank]\nsource = "$BANK_URL"')
    sale(book, 2, settled=2800)
    said = call(book, "sync", "--as-of", DAY, status=3)
    assert [batch["added"] for batch in said["ingested"]] == [4, 2]
    assert said["breaks"] == {"amount_mismatch": 1}
    assert [(b["external_ref"], b["difference"]) for b in said["new_breaks"]] == [("ch_2", 100)]
    assert [alert["kind"] for alert in said["alerts"]] == ["source_failed"]
    page = (tmp_path / "reports" / "discrepancy_report.html").read_text()
    assert said["report"].endswith("discrepancy_report.html")
    assert "ch_2" in page and "$BANK_URL is not set" in page
    (message,) = chat.messages
    assert "ch_2: Amount mismatch, 1.00 USD" in message["message"]
    assert "[bank] source $BANK_URL" in message["message"]
    assert_kept_out("T0KEN", book, said, message)


def test_a_book_with_no_source_is_told_so_and_judged(tmp_path):
    book = new_book(
        tmp_path, "", "t1 ch_1 01 clearing 2900 revenue -2900", "l1 ch_1 01 charge 2900"
    )
    said = str(book.sync("2026-09-01"))
    assert said.startswith("No feed has a source") and "Reconciled" in said


def test_a_file_is_read_once(book, monkeypatch):
    assert taken(book.sync(DAY)) == ["inbox/ledger1.csv", "inbox/lines1.csv"]
    sale(book, 2)
    assert taken(book.sync(DAY)) == ["inbox/ledger2.csv", "inbox/lines2.csv"]
    head = book.store.journal.head()
    monkeypatch.setattr(intake, "_hash", lambda path: pytest.fail(f"{path} was read"))
    assert call(book, "sync", "--as-of", DAY)["ingested"] == []
    assert book.store.journal.head() == head


@pytest.mark.parametrize("lost", [False, True])
def test_a_retracted_or_superseded_file_stays_out(book, tmp_path, lost):
    book.sync(DAY)
    sale(book, 2, booked=2800)
    book.sync(DAY)
    sale(book, 3, settled=None)
    book.retract(book.sync(DAY).ingested[0].batch)
    right = ledger("t2 ch_2 01 clearing 2800 revenue -2800")
    book.ingest_ledger(right.with_columns(amount=right["amount"] // 28 * 29), supersede=True)
    shutil.copy(book.folder / "inbox/ledger3.csv", book.folder / "inbox/ledger3 (copy).csv")
    if lost:
        (book.folder / "sync.json").write_text("{")
        shutil.rmtree(book.folder / "cache")
    synced = book.sync(DAY)
    assert (taken(synced), synced.needs_attention) == ([], False)


@pytest.mark.parametrize("supersede", ["false", "true"])
def test_an_export_made_again_that_lacks_a_sale(tmp_path, supersede):
    book = inbox_book(tmp_path, SOURCES.replace("[ledger]", f"[ledger]\nsupersede = {supersede}"))
    for age, numbers in enumerate(("2345", "235")):
        rows = "\n".join(f"t{n} ch_{n} 0{n} clearing 2900 revenue -2900" for n in numbers)
        ledger(rows).write_csv(path := tmp_path / f"inbox/ledger-{numbers}.csv")
        os.utime(path, (age, age))
    book.sync(DAY)
    synced = book.sync(DAY)
    is_taken = supersede == "true"
    assert ("t4" in synced.run.entries["transaction_id"]) != is_taken
    assert ["ledger-235.csv" in said for said in failures(synced)] == ([] if is_taken else [True])


def test_a_journal_from_a_backup_takes_the_later_files_again(book):
    book.sync(DAY)
    backup = (book.folder / "journal.sqlite").read_bytes()
    sale(book, 2)
    book.sync(DAY)
    (book.folder / "journal.sqlite").write_bytes(backup)
    assert taken(recon.open(book.folder).sync(DAY)) == ["inbox/ledger2.csv", "inbox/lines2.csv"]


def test_a_file_that_is_written_again_is_taken_again(book):
    book.sync(DAY)
    path = book.folder / "inbox/ledger1.csv"
    was = path.stat()
    path.write_text(path.read_text().replace("t1", "t9").replace("ch_1", "ch_9"))
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert taken(book.sync(DAY)) == ["inbox/ledger1.csv"]


def test_a_bad_file_stops_nothing_else_and_is_named_until_mended(book):
    for number in range(2, 6):
        sale(book, number)
    bad = book.folder / "inbox/lines3.csv"
    good = bad.read_text()
    bad.write_text(good.replace("2900", "lots"))
    synced = book.sync(DAY)
    assert len(taken(synced)) == 9 and "inbox/lines3.csv" not in taken(synced)
    (failure,) = failures(synced)
    assert "inbox/lines3.csv" in failure and "lots" in failure
    assert call(book, "run", "--as-of", DAY, status=3)["alerts"][0]["message"] == failure
    bad.write_text(good)
    assert call(book, "sync", "--as-of", DAY)["lines"] == {"matched": 5}


def test_legs_may_lie_in_several_files_and_exports_of_one_day_go_in_turn(book):
    inbox = book.folder / "inbox"
    legs = ledger("t2 ch_2 01 clearing 2900 revenue -2900")
    sale(book, 2, booked=None)
    (inbox / "ledger1b.csv").write_text((inbox / "ledger1.csv").read_text() + "\n")
    legs.head(1).write_csv(inbox / "ledger-clearing.csv")
    (inbox / "ledger1c.csv").write_text((inbox / "ledger1.csv").read_text() + "\n\n")
    legs.tail(1).write_csv(inbox / "ledger-revenue.csv")
    for age, path in enumerate(["1", "1b", "-clearing", "1c", "-revenue"]):
        os.utime(inbox / f"ledger{path}.csv", (age, age))
    synced = book.sync(DAY)
    assert not synced.needs_attention
    assert [len(b.files) for b in synced.ingested if b.table == "ledger"] == [1, 1, 1, 2]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("inbx/*.xml", "folder cannot be read"),
        ("inbox", "no such file"),
        ("$UNSET", "$UNSET is not set"),
        ("ftp://127.0.0.1:1/*.xml", "not like s3://"),
        ("stripe:$SECRET", "only a gateway"),
        ("$SECRET", "no such file"),
        ("$ADDRESS", "not like s3://"),
        ("postgresql://u:$SECRET@127.0.0.1:1/x", "only the ledger"),
        ("sftp://u:hunter2@127.0.0.1:1/*.xml", "Put that in the environment"),
        ("stripe:rk_test_hunter2", "Put that in the environment"),
    ],
)
def test_a_wrong_source_is_named_without_its_secret(tmp_path, monkeypatch, source, said):
    monkeypatch.setenv("SECRET", "hunter2")
    monkeypatch.setenv("ADDRESS", "sftp://u:1/hunter2@127.0.0.1:1/*.xml")
    book = inbox_book(tmp_path, f'{SOURCES}[bank]\nsource = "{source}"')
    answer = call(book, "sync", "--as-of", DAY, status=3)
    (alert,) = answer["alerts"]
    assert alert["message"].startswith("[bank] source") and said in alert["message"]
    assert answer["lines"] == {"matched": 1}
    assert_kept_out("hunter2", book, answer)


@pytest.mark.parametrize(("settings", "as_of"), [("notify = 3", DAY), (SOURCES, "soon")])
def test_bad_usage_changes_nothing(book, settings, as_of):
    (book.folder / "recon.toml").write_text(settings)
    call(book, "sync", "--as-of", as_of, status=2)
    assert book.store.journal.head() == 0


def test_two_syncs_at_once_take_and_tell_once(tmp_path, chat):
    book = inbox_book(tmp_path, f'notify = "$CHAT"\n{SOURCES}')
    sale(book, 2, settled=2800)
    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(lambda _: recon.open(tmp_path).sync(DAY), range(2)))
    assert sorted(len(taken(synced)) for synced in both) == [0, 4]
    assert (len(book.ingests()), len(chat.messages)) == (2, 1)


def test_source_and_notify_bear_on_no_batch_run_or_seal(tmp_path):
    tables = "t1 ch_1 01 clearing 2900 revenue -2900", "l1 ch_1 01 charge 2900"
    book = new_book(tmp_path, "", *tables)
    book.close("2026-09-01..2026-09-15")
    book.reconcile()
    sealed, head = sealed_settings(book.settings), book.store.journal.head()
    (tmp_path / "recon.toml").write_text(
        f'notify = "json://u:hunter2@127.0.0.1:1"\n{SOURCES}[bank]\nsource = "sftp://u:hunter2@h/*"'
    )
    assert not book.has_changed and sealed_settings(book.settings) == sealed
    call(book, "verify")
    book.reconcile()
    assert book.store.journal.head() == head
    book.close("2026-09-16..2026-09-30")
    book.audit_pack("2026-09-16..2026-09-30", tmp_path / "pack")
    assert_kept_out("hunter2", book)


def test_run_lists_the_new_and_the_cleared_breaks(book):
    def changes():
        book.ingest_ledger(book.folder / "inbox/ledger*")
        book.ingest_settlements(book.folder / "inbox/lines*")
        said = call(book, "run", "--as-of", DAY, status=3)
        return [[b["external_ref"] for b in said[k]] for k in ("new_breaks", "cleared_breaks")]

    sale(book, 2, settled=None)
    assert changes() == [["ch_2"], []]
    assert changes() == [[], []]
    sale(book, 2)
    sale(book, 3, booked=None)
    assert changes() == [["ch_3"], ["ch_2"]]
