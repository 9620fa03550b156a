import polars as pl
import pytest

import recon
from recon import InputError, Leg, RefusedError, Transaction
from tests import scenario
from tests.scenario import when

LINES = """
l1 ch_1  01 charge  +2900 fee=87   payout=po_1
l2 ch_2  01 charge  +9000 fee=270  payout=po_1
l3 re_1  02 refund  -500           payout=po_1 of=ch_1
l4 dp_1  02 dispute -4000 fee=1500 payout=po_1 of=ch_2
l5 fee_1 02 fee     -200           payout=po_1
l6 po_1  03 payout  -5343          payout=po_1
l7 ch_3  03 charge  +1000 fee=30
"""


@pytest.fixture
def book(tmp_path):
    book = recon.init(tmp_path / "book")
    book.post(book.postings().payment_succeeded("ch_1", 2900, "USD", when("01"), fee=87))
    return book


def refund(book, ref, amount, charge="ch_1", currency="USD"):
    return book.post(book.postings().refund(ref, amount, currency, when("02"), charge=charge))


def a_month(book, each):
    """``each`` is 1 if fees are booked with each event, and 0 if with the payout."""
    made = book.postings()
    book.post(
        [
            made.invoice_finalized("in_1", 12900, "USD", when("01"), tax=900),
            made.payment_succeeded("ch_1", 2900, "USD", when("01"), fee=87 * each),
            made.payment_succeeded("ch_2", 9000, "USD", when("01"), fee=270 * each),
            made.refund("re_1", 500, "USD", when("02"), charge="ch_1"),
            made.dispute("dp_1", 4000, "USD", when("02"), charge="ch_2", fee=1500 * each),
            made.fee("fee_1", 200, "USD", when("02")),
            made.payout("po_1", 5343, "USD", when("03"), fee=1857 * (1 - each)),
            made.payment_succeeded("ch_3", 1000, "USD", when("03"), fee=30 * each),
        ]
    )
    book.ingest_settlements(scenario.gateway(LINES), through=scenario.END)


@pytest.mark.parametrize("each", [0, 1], ids=["fees with the payout", "fees with each event"])
def test_ready_made_postings_reconcile_and_keep_revenue_gross(tmp_path, each):
    book = recon.init(tmp_path)
    a_month(book, each)
    run = book.reconcile(scenario.END)
    assert not run.needs_attention
    assert run.line_counts == {"fee": 1, "matched": 6}
    assert dict(book.balances().select("account", "balance").rows()) == {
        "accounts_receivable": 0,
        "bank": 5343,
        "cash_in_transit": 1000 - 30 * each,
        "tax_payable": -900,
        "refunds": 500,
        "revenue": -12000,
        "disputes": 4000,
        "processor_fees": 2057 + 30 * each,
    }
    assert book.at_gateways().rows() == [("default", "USD", 1000 - 30 * each, 970)]


def test_one_minor_unit_changed_on_a_line_is_a_break(tmp_path):
    book = recon.init(tmp_path)
    a_month(book, 1)
    book.ingest_settlements(scenario.gateway("l7 ch_3 03 charge +1001 fee=30"), supersede=True)
    assert scenario.breaks(book.reconcile(scenario.END)) == [("amount_mismatch", "ch_3", -1)]


def test_refunds_may_use_up_the_gross_charge_and_no_more(book):
    refund(book, "re_1", 2000)
    with pytest.raises(RefusedError, match=r"takes 9\.01 USD from 'ch_1', of which 9\.00 USD"):
        refund(book, "re_2", 901)
    assert refund(book, "re_2", 900).added == 1
    assert refund(book, "re_2", 900).added == 0


def test_refunds_in_one_call_count_together(book):
    made = book.postings()
    with pytest.raises(RefusedError):
        book.post([made.refund(f"re_{n}", 1500, "USD", when("02"), charge="ch_1") for n in "ab"])
    assert refund(book, "re_c", 2900).added == 1


@pytest.mark.parametrize(("charge", "currency"), [("ch_9", "USD"), ("ch_1", "EUR")])
def test_a_refund_needs_its_charge(book, charge, currency):
    with pytest.raises(RefusedError, match="no charge"):
        refund(book, "re_1", 1, charge, currency)


def test_a_dispute_uses_up_the_charge_but_is_never_refused(book):
    made = book.postings()
    refund(book, "re_1", 100)
    book.post(made.dispute("dp_1", 2900, "USD", when("02"), charge="ch_1", fee=1500))
    with pytest.raises(RefusedError, match=r"0\.00 USD is left"):
        refund(book, "re_2", 1)


def test_reversals_give_back_a_failed_refund_and_take_away_a_charge(book):
    refund(book, "re_1", 2900)
    book.reverse("refund/default/re_1")
    refund(book, "re_2", 100)
    book.reverse("payment/default/ch_1")
    with pytest.raises(RefusedError):
        refund(book, "re_3", 1)


def test_a_refund_written_by_hand_under_the_charges_reference_is_held_to_it(book):
    legs = [Leg("cash_in_transit", -2901), Leg("accounts_receivable", 2901)]
    with pytest.raises(RefusedError, match=r"29\.00 USD is left"):
        book.post(Transaction("evt", when("02"), legs, currency="USD", external_ref="ch_1"))


def test_a_refund_under_the_charges_own_reference_needs_a_key(book):
    with pytest.raises(InputError, match="Pass key="):
        refund(book, "ch_1", 100)
    made = book.postings()
    for key in ("evt_1", "evt_2"):
        book.post(made.refund("ch_1", 1450, "USD", when("02"), charge="ch_1", key=key))
    with pytest.raises(RefusedError):
        refund(book, "re_3", 1)


def test_a_frame_of_refunds_is_held_to_its_charges(book):
    def frame(amount):
        table = f"r{amount} re_1 02 clearing -{amount} refunds@ch_1 +{amount}"
        return scenario.ledger(table)

    with pytest.raises(RefusedError, match=r"29\.00 USD is left"):
        book.post(frame(2901))
    book.post(frame(2900))
    with pytest.raises(RefusedError):
        refund(book, "re_2", 1)


@pytest.mark.parametrize(
    ("earlier", "lines"),
    [
        ("t2 ch_1 02 clearing -900 revenue +900", None),
        ("t2 re_0 02 clearing -900 revenue +900 corrects=t1", None),
        ("t2 re_0 02 clearing -900 refunds +900", "l1 re_0 02 refund -900 of=ch_1"),
        ("t2 re_0 02 clearing -900 refunds@ch_1 +900", "l1 re_0 02 refund -900 of=ch_1"),
        ("t2 ch_1 02 clearing -900 revenue +900 corrects=t1", "l1 ch_1 02 refund -900 of=ch_1"),
    ],
    ids=["same reference", "corrects", "gateway's link", "two links", "three links"],
)
def test_ingested_refunds_count_once_however_they_are_linked(tmp_path, earlier, lines):
    book = scenario.new_book(tmp_path, "", "t1 ch_1 01 clearing +2900 revenue -2900", lines)
    book.ingest_ledger(scenario.ledger(earlier))
    with pytest.raises(RefusedError, match=r"20\.00 USD is left"):
        refund(book, "re_1", 2001)
    with pytest.raises(RefusedError, match=r"20\.00 USD is left"):
        book.post(scenario.ledger("t3 re_1 02 clearing -2001 refunds@ch_1 +2001"))
    assert refund(book, "re_1", 2000).added == 1


def test_a_superseded_post_counts_as_it_now_stands(book):
    entries = book.reconcile().entries.drop("source_file", "source_row")
    book.ingest_ledger(entries.with_columns(pl.col("amount") * 2), supersede=True)
    with pytest.raises(RefusedError, match=r"58\.00 USD is left"):
        refund(book, "re_1", 5801)
