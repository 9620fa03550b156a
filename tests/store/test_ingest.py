"""Taking rows in: what is added, skipped, filled, refused and taken back."""

import hashlib

import polars as pl
import pytest

import recon
from tests.scenario import END, breaks, gateway, ledger, new_book

SALE = "t1  ch_1  01  clearing +2900  revenue -2900"
LINE = "l1  ch_1  01T08:20:04  charge +2900  fee=87"


@pytest.fixture
def book(tmp_path):
    return new_book(tmp_path / "book", "", SALE, LINE)


def held(book):
    """Everything but the disposable cache."""
    files = (
        path for path in book.folder.rglob("*") if path.is_file() and "cache" not in path.parts
    )
    return {path: path.read_bytes() for path in files}


def lines(book, *columns):
    return book.reconcile(END, remember=False).lines.select(columns).rows()


def counts(done):
    return done.added, done.updated, done.skipped


def test_each_file_is_kept_under_its_sha256(book, tmp_path):
    folder = tmp_path / "exports [2026]"
    folder.mkdir()
    for n in (2, 3):
        gateway(f"l{n}  ch_{n}  02  charge +5").write_csv(folder / f"{n}.csv")
    done = book.ingest_settlements([folder / "2.csv", str(tmp_path / "*" / "3.csv")])
    assert counts(done) == (2, 0, 0)
    for path in folder.iterdir():
        kept = book.folder / "files" / f"{hashlib.sha256(path.read_bytes()).hexdigest()}.csv"
        assert kept.read_bytes() == path.read_bytes()
    assert lines(book, "source_file", "source_row")[1:] == [
        (str(folder / "2.csv"), 2),
        (str(folder / "3.csv"), 2),
    ]


def test_the_same_file_again_changes_nothing(book):
    before = held(book)
    assert counts(book.ingest_settlements(gateway(LINE), through=END)) == (0, 0, 1)
    assert held(book) == before


def test_a_later_export_fills_a_blank_and_an_earlier_one_does_not_undo_it(book):
    filled = "l1  ch_1  01T08:20  charge +2900  fee=87  payout=po_1\nl2  ch_2  02  charge +5"
    assert counts(book.ingest_settlements(gateway(filled))) == (1, 1, 0)
    assert counts(book.ingest_settlements(gateway(LINE))) == (0, 0, 1)
    (payout_id, reported_at), _ = lines(book, "payout_id", "reported_at")
    assert (payout_id, reported_at.second) == ("po_1", 4)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        (LINE.replace("2900", "2901"), "row 1, has amount 2900; .* row 1, has amount 2901"),
        (LINE.replace("fee=87", "fee=88"), "fee 87.*fee 88"),
        (LINE.replace("08:20:04", "08:21"), "08:20:04.*08:21:00"),
        (LINE.replace("ch_1", "ch_9"), "ch_1.*ch_9"),
    ],
)
def test_another_version_is_refused_until_superseded(book, changed, message):
    before, rows = held(book), lines(book, pl.exclude("bucket", "break_id"))
    with pytest.raises(
        recon.InputError, match=f"'l1' comes in two versions.*{message}.*--supersede"
    ):
        book.ingest_settlements(gateway(changed))
    assert held(book) == before
    done = book.ingest_settlements(gateway(changed), supersede=True)
    assert counts(done) == (0, 1, 0)
    assert lines(book, pl.exclude("bucket", "break_id")) != rows
    book.retract(done.batch)
    assert lines(book, pl.exclude("bucket", "break_id")) == rows


def test_two_versions_in_one_batch_cannot_be_superseded(book):
    twice = gateway("l2  ch_2  02  charge +5\nl2  ch_2  02  charge +6")
    with pytest.raises(
        recon.InputError, match=r"row 1, has amount 5.*row 2, has amount 6.*one row"
    ):
        book.ingest_settlements(twice, supersede=True)


def test_ids_whose_hashes_collide_are_still_told_apart(book):
    ids = [f"INV-000{a}0000000{b}xxxx" for a in "0123456789ABCDEFGH" for b in "0123456789ABCDEFGH"]
    entries = ledger("\n".join(f"{name} {name} 01 clearing +5 revenue -5" for name in ids))
    rows = gateway("\n".join(f"{name} {name} 01 charge +5" for name in ids))
    for half in (slice(0, 162), slice(162, None)):
        assert counts(book.ingest_settlements(rows[half])) == (162, 0, 0)
    assert counts(book.ingest_ledger(entries[:324])) == counts(book.ingest_ledger(entries[324:]))
    run = book.reconcile(END)
    assert run.line_counts == {"matched": 325}
    assert {entry["transaction_id"] for entry in run.explain(ids[7]).facts.entries} == {ids[7]}


def test_legs_that_lie_apart_are_told_apart_too(book):
    ids = [f"INV-000{a}0000000{b}xxxx" for a in "0123456789ABCDEFGH" for b in "0123456789ABCDEFGH"]
    entries = ledger("\n".join(f"{name} {name} 01 clearing -5 bank +5" for name in ids))
    book.ingest_ledger(entries.sort("account"), through=END)
    assert len(book.reconcile(END).sql("FROM movements WHERE gross = -5")) == len(ids)


def test_an_imbalance_is_found_among_legs_that_lie_apart(book):
    entries = ledger("t2 a 02 clearing +5 revenue -5\nt3 b 02 clearing +5 revenue -4")
    with pytest.raises(recon.InputError, match="'t3' does not balance"):
        book.ingest_ledger(entries.sort("account"))


def test_a_memory_limit_that_is_no_size_is_refused(book, monkeypatch):
    monkeypatch.setenv("RECON_MEMORY_LIMIT", "lots")
    with pytest.raises(recon.InputError, match="RECON_MEMORY_LIMIT"):
        book.reconcile(END)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("t2  ch_2  02  clearing +500  revenue -499", r"row 1: transaction 't2' .* 0\.01 USD"),
        ("t2 ch_2 02 clearing +500\nt2 ch_2 02 revenue -500 EUR", "'t2' does not balance"),
        ("t1  ch_1  01  fees +87", "'t1' does not balance"),
        (f"t2 a 02 bank {2**62} x {-(2**62)}\nt3 b 02 bank {2**62} y {-(2**62)}", "past 64 bits"),
    ],
)
def test_a_bad_ledger_leaves_the_book_unchanged(book, table, message):
    before = held(book)
    with pytest.raises(recon.InputError, match=message):
        book.ingest_ledger(ledger(table))
    assert held(book) == before


def test_legs_may_join_a_held_transaction(book):
    done = book.ingest_ledger(ledger("t1  ch_1  01  clearing -87  fees +87"))
    run = book.reconcile(END)
    assert (counts(done), len(run.entries), run.summary()["bridge"][0]["rows"]) == (
        (2, 0, 0),
        4,
        {},
    )


def test_retracting_keeps_the_rows_that_a_later_batch_brought_too(book):
    first = book.ingest_settlements(gateway("l2 ch_2 02 charge +5\nl3 ch_3 02 charge +6"))
    book.ingest_settlements(gateway("l3 ch_3 02 charge +6\nl4 ch_4 02 charge +7"))
    book.reconcile(END)
    book.retract(first.batch)
    assert lines(book, "settlement_line_id") == [("l1",), ("l3",), ("l4",)]
    assert len(book.last_run().lines) == 4
    with pytest.raises(recon.InputError, match="no batch 3"):
        book.retract(first.batch)


def test_changing_a_reading_setting_reads_the_kept_files_again(tmp_path):
    book = new_book(tmp_path / "book", "", SALE)
    export = tmp_path / "stripe.csv"
    export.write_text(
        "balance_transaction_id,created,currency,gross,fee,net,reporting_category,charge_id\n"
        "txn_1,2026-09-01 08:00:00,usd,29.00,0.87,28.13,charge,ch_1\n"
    )
    book.ingest_settlements(export, through=END)
    export.unlink()
    assert [alert.kind for alert in book.reconcile(END).alerts] == ["wrong_reference"]
    (book.folder / "recon.toml").write_text(
        '[gateways.default]\nreference_column = "charge_id"\nsource_timezone = "Asia/Tokyo"'
    )
    run = book.reconcile(END)
    assert (breaks(run), run.lines["reported_at"][0].hour) == ([], 23)


def test_the_same_id_at_two_gateways_is_two_lines(tmp_path):
    settings = '[gateways.a]\n[gateways.b]\nclearing_account = "b"'
    book = new_book(tmp_path, settings, SALE + "\nt2  ch_1  01  b +2900  revenue -2900")
    for name in "ab":
        assert book.ingest_settlements(gateway(LINE), gateway=name).added == 1
    assert book.reconcile(END).line_counts == {"matched": 2}
    with pytest.raises(recon.InputError, match=r"Say which gateway. recon.toml has a, b"):
        book.ingest_settlements(gateway(LINE))


def test_a_cell_that_reads_like_a_full_disk_is_only_a_bad_cell(tmp_path):
    (file := tmp_path / "bank.csv").write_text("Date,Amount,Currency\nFile too large,1.00,USD\n")
    with pytest.raises(recon.InputError, match="row 2: 'File too large' is not a date"):
        recon.init(tmp_path / "book").ingest_bank(file)
