"""Each step that writes acts on what the person saw, or is refused."""

import json

import polars as pl
import pytest
from click.testing import CliRunner

from recon import RefusedError
from recon.cli import main
from tests.review.desks import ids, open_desk, statuses
from tests.scenario import END, breaks, gateway, ledger, new_book

LEDGER = """
    t1  a  01  clearing +1005  revenue -1005
    t2  b  01  clearing +2005  revenue -2005
    t3  c  02  clearing +300   revenue -300
    t4  c  03  clearing +300   revenue -300
"""
LINES = "l1 a 01 charge +1000\nl2 b 01 charge +2000\nl3 c 02 charge +300"
REVERSAL = "t9 c 10-05 clearing -300 revenue +300 corrects=t4"


@pytest.fixture
def book(tmp_path):
    return new_book(tmp_path / "book", "", LEDGER, LINES)


def test_one_decision_does_not_bring_in_unseen_rows_for_the_next(book):
    desk = open_desk(book)
    first, second = ids(desk, "a"), ids(desk, "b")
    book.ingest_settlements(gateway("l2 b 01 charge +5"), supersede=True)
    desk.write_off(first, "Small")
    with pytest.raises(RefusedError, match=r"b differed by 0\.05 USD and now differs by 20\.00"):
        desk.write_off(second, "Small")
    assert "20.00 USD" in desk.write_off(second, "Seen now").summary


def test_posting_all_adjustments_posts_none_that_was_not_seen(book):
    desk = open_desk(book)
    small = ids(desk, "a")
    book.ingest_ledger(ledger("t5 c 04 clearing +300 revenue -300"))
    desk.write_off(small, "Small")
    with pytest.raises(RefusedError, match="c is new"):
        desk.post_adjustment()
    assert len(desk.post_adjustment().transactions) == 2


def test_an_adjustment_whose_legs_have_changed_is_neither_posted_nor_approved(book):
    (book.folder / "recon.toml").write_text("[review]\napproval_above = { USD = 1 }\n")
    ana, stale = open_desk(book), open_desk(book, "Cleo")
    assert "revenue" in stale.adjustments()["account"]

    def rebook(account):
        entries = ledger(LEDGER).tail(1).with_columns(account=pl.lit(account))
        book.ingest_ledger(entries, supersede=True)

    rebook("refunds")
    with pytest.raises(RefusedError, match="c needs another entry"):
        stale.post_adjustment()
    ana.refresh()
    pending, ben = ana.post_adjustment(), open_desk(book, "Ben")
    rebook("write_offs")
    with pytest.raises(RefusedError, match="c needs another entry"):
        ben.approve(pending)
    assert statuses(book) == [("adjust", "pending")]


def test_a_run_of_an_earlier_day_cannot_book_what_later_rows_corrected(book, tmp_path):
    book.ingest_ledger(ledger(REVERSAL))
    desk, head = open_desk(book), book.store.journal.head()
    assert ("duplicate_entry", "c", 300) in breaks(desk.run)
    for attempt in (
        desk.post_adjustment,
        lambda: desk.export_adjustments(tmp_path / "out.csv"),
        lambda: desk.match(ids(desk, "c"), "Twice", remainder="adjust"),
    ):
        with pytest.raises(RefusedError, match="with the rows dated after it c is no longer open"):
            attempt()
    assert book.store.journal.head() == head and not (tmp_path / "out.csv").exists()


def test_adjustments_are_not_exported_from_a_stale_view(book, tmp_path):
    desk = open_desk(book)
    book.ingest_ledger(ledger(REVERSAL.replace("10-05", "05")))
    with pytest.raises(RefusedError, match="c is no longer open"):
        desk.export_adjustments(tmp_path / "out.csv")
    assert desk.export_adjustments(tmp_path / "out.csv") == []


def test_a_close_that_moves_an_entrys_date_refuses_a_post_and_an_undo(tmp_path):
    entries = "t1 a 01 clearing +1001 revenue -1001\nt2 b 01 clearing +501 revenue -501"
    lines = "l1 a 01 charge 1000 paid=900EUR\nl2 b 01 charge 500 paid=450EUR"
    book = new_book(tmp_path, "", entries, lines)
    first, second = open_desk(book).adjustments()["break_id"].unique()
    posted = open_desk(book).post_adjustment(first)
    ana, ben = open_desk(book), open_desk(book, "Ben")
    book.close("2026-09")
    for attempt in (lambda: ana.post_adjustment(second), lambda: ben.undo(posted)):
        with pytest.raises(RefusedError, match="no entry can be dated before 2026-10-01"):
            attempt()
        assert attempt().transactions


def test_a_remainder_goes_to_the_account_that_its_proposer_saw(book):
    settings = "[review]\napproval_above = { USD = 1 }\n"
    (book.folder / "recon.toml").write_text(settings)
    ana = open_desk(book)
    pending = ana.match(ids(ana, "a"), "A tip", remainder="adjust")
    (book.folder / "recon.toml").write_text(settings + 'write_off_account = "refunds"\n')
    open_desk(book, "Ben").approve(pending)
    assert book.balances().filter(account="write_offs")["balance"].to_list() == [5]


def test_a_suggestion_that_has_gained_a_rival_is_refused(tmp_path):
    entry = "t1 ch_7Hq2LmX9Rt4v 01 clearing +4321 revenue -4321"
    book = new_book(tmp_path, "", entry, "l1 ch_7Hq2LmX9Rt4w 01 charge +4321")
    desk = open_desk(book)
    confident = desk.suggestions().filter(confident=True)["suggestion_id"].item()
    book.ingest_settlements(gateway("l2 ch_7Hq2LmX9Rt4x 01 charge +4321"))
    with pytest.raises(RefusedError, match="no longer confident"):
        desk.accept_suggestion(confident)


def test_a_pair_that_has_changed_is_not_unmatched(book):
    desk = open_desk(book)
    small = ids(desk, "a")
    book.ingest_ledger(ledger("t8 b 05 clearing -400 refunds +400"))
    book.ingest_settlements(gateway("l8 b 05 refund -400"))
    desk.accept(small, "Small")
    with pytest.raises(RefusedError, match="b is no longer matched as it was"):
        desk.unmatch("b", "Another customer's")


def test_refresh_takes_in_a_newer_run_on_the_same_rows(book):
    book.reconcile("2026-09-02")
    desk = book.review("Ana")
    newer = book.reconcile(END)
    assert desk.is_behind
    desk.refresh()
    assert desk.run.as_of == newer.as_of and not desk.is_behind


def test_an_export_follows_the_book_and_says_that_it_has_changed(book, tmp_path):
    def export(*options):
        arguments = ["export", "breaks", str(tmp_path / "b.csv"), "--book", str(book.folder)]
        return CliRunner().invoke(main, [*arguments, *options]).stdout

    book.reconcile(END)
    assert "Wrote 3 rows" in (said := export()) and "changed" not in said
    book.ingest_ledger(ledger(REVERSAL))
    assert "The book has changed since the last run" in export()
    assert set(pl.read_csv(tmp_path / "b.csv")["external_ref"]) == {"a", "b"}
    assert json.loads(export("--json"))["book_changed"]
