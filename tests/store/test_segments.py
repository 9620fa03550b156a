"""Many small parts share their derived files, and that changes no result."""

import os

import pytest

import recon
from recon import Leg, Transaction
from recon.store.ingest import ingest
from tests.matching.test_properties import outcome
from tests.scenario import END, gateway, ledger, new_book, reconcile, when


def sale(n, amount=900):
    entries = ledger(f"t{n} ch_{n} {n + 1:02d} clearing +{amount} revenue -{amount}")
    return entries.with_columns(ledger_entry_id=f"t{n}" + entries["account"])


@pytest.fixture
def book(tmp_path):
    """Eight ledger parts, of which the last replaces the first, and eight of lines."""
    book = new_book(tmp_path, "")
    for n in range(7):
        book.ingest_ledger(sale(n, 900 + (n == 0)), through=END)
        book.ingest_settlements(gateway(f"l{n} ch_{n} {n + 1:02d} charge +900"), through=END)
    book.reconcile(END)
    book.ingest_ledger(sale(0), supersede=True)
    book.ingest_settlements(gateway("l7 ch_7 08 charge +5"))
    return book


def test_a_replaced_transaction_is_not_added_to_its_successor(book):
    assert book.reconcile(END).line_counts == {"matched": 7, "missing_in_ledger": 1}
    legs = [Leg("cash_in_transit", -901), Leg("refunds", 901)]
    with pytest.raises(recon.RefusedError):
        book.post(Transaction("r", when("09"), legs, currency="USD", external_ref="ch_0"))


def test_the_files_of_joined_parts_are_swept_after_a_week(book):
    run = book.reconcile(END)
    expected, folders = outcome(run), book.folder / "cache" / "parts"
    for folder in folders.iterdir():
        os.utime(folder, (0, 0))
    book.ingest_settlements(gateway("l7 ch_7 08 charge +5\nl8 ch_8 12-01 charge +5"))
    assert len([folder for folder in folders.iterdir() if any(folder.glob("totals-*"))]) <= 4
    assert outcome(book.reconcile(END)) == expected


def test_an_index_follows_the_settings_that_it_rests_on(book):
    book.ingest_ledger(ledger("t7 ch_7 08 clearing +4 card_fees +1 revenue -5"))
    assert book.reconcile(END).break_counts == {"amount_mismatch": 1}
    (book.folder / "recon.toml").write_text('[gateways.default]\nfee_accounts = ["card_fees"]')
    assert book.reconcile(END).line_counts == {"matched": 8}


def test_a_pair_keeps_its_days_in_the_books_zone():
    entries, lines = "t a 01T06:59:59 clearing +9 revenue -9", "l a 01T07:00:00 charge +9"
    run = reconcile(entries, lines, timezone="America/Los_Angeles")
    assert run.sql("SELECT days, lines FROM lags").rows() == [(1, 1)]
    assert run.sql("FROM items").is_empty()


def test_a_nightly_run_tells_apart_two_tables_parts_of_one_number(tmp_path):
    """Writers to two tables at once number their parts from the same snapshot."""
    book = new_book(tmp_path, "", "t1 a 01 clearing +900 revenue -900", "l0 z 01 charge +1")

    def meanwhile(*_):
        entries = "t2 b 01 clearing +500 revenue -500\nt3 d 20 clearing +70 revenue -70"
        book.ingest_ledger(ledger(entries))
        return lambda _: True

    lines = gateway("l2 c 01 charge +400")
    ingest(book.store, "settlements", lines, gateway="default", guard=meanwhile)
    parts = book.snapshot().parts
    assert parts("ledger")[-1].number == parts("settlements")[-1].number
    book.reconcile("2026-09-10")
    assert outcome(book.reconcile(END)) == outcome(book.reconcile(END, from_scratch=True))
