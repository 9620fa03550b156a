"""A ledger that is put right at its source and exported again."""

import pytest

import recon
from tests.packages.books import HEADER, JOURNAL_HEADER, balance, book_of, breaks, report, write

LINES = """settlement_line_id,external_ref,kind,amount,currency,reported_at
l1,INV-1,charge,4900,USD,2026-09-14T10:00:00Z
l2,INV-2,charge,9900,USD,2026-09-15T10:00:00Z
"""
FIRST = "09/14/2026,Payment,INV-1,A,,A/R,49.00"
WRONG, RIGHT = (f"09/15/2026,Payment,INV-2,B,,A/R,{amount}" for amount in ("90.00", "99.00"))
TWICE = "09/30/2026,Payment,INV-2,B,,A/R,99.00"


def test_an_edited_entry_is_named_and_then_replaced(tmp_path):
    book = book_of(tmp_path, LINES, report(FIRST, WRONG))
    again = write(tmp_path, report(FIRST, RIGHT))
    told = "90.00 USD on Stripe Clearing, 2026-09-15 (INV-2) is now 99.00 USD"
    with pytest.raises(recon.InputError, match="--supersede") as refusal:
        book.ingest_ledger(again)
    assert told in str(refusal.value)
    assert balance(book) == 13900
    taken = book.ingest_ledger(again, supersede=True)
    assert (taken.changes, taken.removed, told in str(taken)) == ([told], 2, True)
    assert (balance(book), breaks(book)) == (14800, [])
    book.retract(taken.batch)
    assert balance(book) == 13900


@pytest.mark.parametrize("left", [(FIRST, RIGHT), (FIRST,)])
def test_the_title_says_that_the_last_entry_was_deleted(tmp_path, left):
    book = book_of(tmp_path, LINES, report(FIRST, RIGHT, TWICE), ledger="supersede = true")
    book.reconcile("2026-10-09")
    taken = book.ingest_ledger(write(tmp_path, report(*left)))
    assert taken.changes[-1] == "99.00 USD on Stripe Clearing, 2026-09-30 (INV-2) is gone"
    assert balance(book) == (14800 if RIGHT in left else 4900)


def test_a_report_says_nothing_of_other_days(tmp_path):
    book = book_of(tmp_path, LINES, report(FIRST, RIGHT), ledger="supersede = true")
    october = report(TWICE.replace("09/30", "10/13"), period="October 2026")
    assert book.ingest_ledger(write(tmp_path, october)).removed == 0


def test_an_old_export_does_not_undo_a_newer_one(tmp_path):
    book = book_of(tmp_path, LINES, report(WRONG), ledger="supersede = true")
    book.ingest_ledger(write(tmp_path, report(RIGHT)))
    with pytest.raises(recon.InputError, match=r"is now 90\.00"):
        book.ingest_ledger(write(tmp_path, report(WRONG)))
    with pytest.raises(recon.InputError, match="only the later"):
        book.ingest_ledger([write(tmp_path, report(FIRST, row)) for row in (WRONG, RIGHT)])
    assert balance(book) == 9900


def test_reading_the_kept_files_again_keeps_the_edit(tmp_path):
    book = book_of(tmp_path, LINES, report(FIRST, WRONG))
    book.ingest_ledger(write(tmp_path, report(FIRST, RIGHT)), supersede=True)
    with (book.folder / "recon.toml").open("a") as settings:
        settings.write("reference_pattern = 'INV-\\d+'\n")
    assert (balance(book), breaks(book)) == (14800, [])


def test_an_extract_follows_edits_too(tmp_path):
    book = book_of(tmp_path, LINES, HEADER + f",{WRONG},90.00\n", ledger="extract = true")
    book.ingest_ledger(write(tmp_path, HEADER + f",{RIGHT},99.00\n"), supersede=True)
    assert balance(book) == 9900


def test_a_reclassified_leg_of_a_journal_report(tmp_path):
    text = JOURNAL_HEADER + ",09/15/2026,Payment,INV-2,,,Stripe Clearing,99.00,\n,,,,,,{},,99.00\n"
    book = book_of(tmp_path, LINES, text.format("Sales"))
    taken = book.ingest_ledger(write(tmp_path, text.format("A/R")), supersede=True)
    assert taken.changes == ["-99.00 USD on Sales, 2026-09-15 (INV-2) is now on A/R"]
    assert set(book.balances()["account"]) == {"A/R", "Stripe Clearing"}


def canonical(*sales, account="Sales"):
    rows = [
        f"t{day}/{name},t{day},{name},{amount},USD,r{day},2026-09-{day:02}T09:00:00Z"
        for day in sales
        for name, amount in (("Stripe Clearing", 100), (account, -100))
    ]
    header = "ledger_entry_id,transaction_id,account,amount,currency,external_ref,occurred_at"
    return "\n".join([header, *rows]) + "\n"


def test_a_plain_file_is_an_export_made_again_if_it_repeats_most_of_its_dates(tmp_path):
    book = book_of(tmp_path, LINES, canonical(1, 2, 3, 4, 5, 6))
    assert book.ingest_ledger(write(tmp_path, canonical(1, 6, 7))).added == 2
    again = write(tmp_path, canonical(1, 2, 4, 5))
    with pytest.raises(recon.InputError, match=r"2026-09-03 \(r3\) is gone"):
        book.ingest_ledger(again)
    assert book.ingest_ledger(again, supersede=True).removed == 2
    assert balance(book) == 600


def test_a_plain_file_may_come_twice_after_a_backdated_entry(tmp_path):
    book = book_of(tmp_path, LINES, canonical(1, 2, 4))
    book.ingest_ledger(write(tmp_path, canonical(3)))
    assert book.ingest_ledger(write(tmp_path, canonical(1, 2, 4))).skipped == 6
    assert balance(book) == 400


def test_a_reclassified_leg_of_a_plain_file(tmp_path):
    book = book_of(tmp_path, LINES, canonical(1, 2))
    again = write(tmp_path, canonical(2, account="Fees"))
    with pytest.raises(recon.InputError, match=r"on Sales, 2026-09-02 \(r2\) is now on Fees"):
        book.ingest_ledger(again)
    book.ingest_ledger(again, supersede=True)
    found = dict(book.balances().select("account", "balance").rows())
    assert found == {"Fees": -100, "Sales": -100, "Stripe Clearing": 200}


@pytest.mark.parametrize("rows", [(FIRST, WRONG), (FIRST,)], ids=["edited", "deleted"])
def test_a_change_in_a_closed_period_raises_its_alert(tmp_path, rows):
    book = book_of(tmp_path, LINES, report(FIRST, RIGHT), ledger="supersede = true")
    book.close("2026-09", "2026-10-09")
    book.ingest_ledger(write(tmp_path, report(*rows)))
    assert "closed_period_changed" in [alert.kind for alert in book.reconcile("2026-10-09").alerts]
