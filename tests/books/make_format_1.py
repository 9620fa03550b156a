"""Make tests/books/format-1, with one of each kind of event: python -m tests.books.make_format_1

The book stands for those that users hold. Once format 1 is released it is never made again: if a
change cannot open it, the change is wrong.
"""

import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import recon
from tests.scenario import bank, gateway, ledger, when

TARGET = Path(__file__).resolve().with_name("format-1")
AS_OF = "2026-10-31"
LEDGER = """
    t1 txn_1    01 clearing +2900 revenue -2900
    t2 txn_2    02 clearing +1500 revenue -1500
    t3 po_1     04 bank +4268 fees +132 clearing -4400
    t4 txn_4    08 clearing +701 revenue -701
    t5 txn_5    09 clearing +770 revenue -770
    t6 po_2     11 bank +770 fees +30 clearing -800
    t7 order_7  15 clearing +70 revenue -70
"""
STRIPE = """\
balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,automatic_payout_id
txn_1,2026-09-01 10:00:00,usd,29.00,0.87,28.13,charge,ch_1,{payout}
txn_2,2026-09-02 10:00:00,usd,15.00,0.45,14.55,charge,ch_2,{payout}
"""
STRIPE_LATER = """\
txn_3,2026-09-04 10:00:00,usd,-42.68,0.00,-42.68,payout,po_1,
txn_4,2026-09-08 10:00:00,usd,7.00,0.00,7.00,charge,ch_4,
txn_5,2026-09-09 10:00:00,usd,8.00,0.30,7.70,charge,ch_5,po_2
txn_0,2026-09-11 10:00:00,usd,-7.70,0.00,-7.70,payout,po_2,
txn_6,2026-09-10 10:00:00,usd,0.60,0.00,0.60,charge,ch_6,
txn_7,2026-09-15 10:00:00,usd,0.70,0.00,0.70,charge,ch_7,
txn_8,2026-09-16 10:00:00,usd,0.05,0.00,0.05,charge,ch_8,
txn_9,2026-09-17 10:00:00,usd,0.90,0.00,0.90,charge,ch_9,
"""


def take_in(book):
    """Files are named relative to the current folder, so the journal holds no machine's path."""
    ledger(LEDGER).write_csv("ledger.csv")
    book.ingest_ledger("ledger.csv", through=AS_OF)
    wrong = ledger(LEDGER).filter(transaction_id="t4")
    wrong.with_columns(amount=wrong["amount"].sign() * 700).write_parquet("mended.parquet")
    book.ingest_ledger("mended.parquet", supersede=True)
    Path("stripe-early.csv").write_text(STRIPE.format(payout=""))
    book.ingest_settlements("stripe-early.csv")
    Path("stripe.csv").write_text(STRIPE.format(payout="po_1") + STRIPE_LATER)
    book.ingest_settlements("stripe.csv", through=AS_OF)
    book.retract(book.ingest_settlements(gateway("x ch_x 20 charge +999")).batch)
    bank("07 +4268 STRIPE po_1\n14 +770 STRIPE po_2").write_csv("bank.csv")
    book.ingest_bank("bank.csv", through=AS_OF)
    book.record_balance("2026-09-30", 925, "USD")


def sell(book, reference, amount, day):
    postings = book.postings()
    book.post(postings.payment_succeeded(reference, amount, "USD", day, account="revenue"))


def decide(book):
    desk = book.review("preparer", AS_OF)
    ids = dict(desk.run.breaks.select("external_ref", "break_id").rows())
    desk.comment(ids["txn_8"], "Asked the gateway.")
    desk.undo(desk.write_off(ids["txn_8"], "Too small to chase."))
    desk.accept(ids["txn_8"], "A test charge.")
    desk.match([ids["order_7"], ids["txn_7"]], "Booked under the order's number.")
    desk.post_adjustment(ids["txn_5"], "The fee was netted.")
    desk.undo(desk.unmatch("txn_4", "In doubt."))


def make():
    Path("book").mkdir()
    Path("book/recon.toml").write_text('company = "Format One"\ntimezone = "Europe/Berlin"\n')
    book = recon.init("book")
    take_in(book)
    sell(book, "txn_6", 60, when("10"))
    book.post(ledger("p9 txn_9 17 clearing +90 revenue -90"))
    decide(book)
    book.close("2026-09", AS_OF)
    book.ingest_ledger(ledger("t0 - 20 rent +9 equity -9"))
    book.carry("Booked late.", "preparer")
    sell(book, "ch_10", 250, when("10-02"))  # this one is in the journal alone


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        make()
        shutil.rmtree(TARGET, ignore_errors=True)
        shutil.copytree("book", TARGET, ignore=shutil.ignore_patterns("cache", "*-journal"))
