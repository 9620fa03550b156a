"""Ordinary mistakes that leave the bridge whole. Each is one break, and its remedy clears it."""

import pytest

from tests import scenario
from tests.scenario import END, breaks, new_book

LEDGER = """
    t1  ch_1  01  clearing +1000  revenue -1000
    p1  po_1  03  bank +1000  clearing -1000
    t3  ch_3  14  clearing +700  revenue -700
    p3  po_3  16  bank +700  clearing -700
"""
LINES = """
    l1  ch_1  01  charge +1000  payout=po_1
    m1  -     03  payout -1000  payout=po_1
    l3  ch_3  14  charge +700   payout=po_3
    m3  -     16  payout -700   payout=po_3
"""
BANK = """01  -5000  rent
    04  +1000  ACME PAY TRANSFER ST-A1B2
    17  +700   ACME PAY TRANSFER ST-C3D4
"""
SALE, NAMED = "t2 ch_2 07 clearing +500 revenue -500\n", "l2 ch_2 07 charge +500 payout=po_2\n"
PAID = "m2 - 09 payout -500 payout=po_2\n"


def run_of(entries="", lines="", bank=None, **options):
    statement = None if bank is None else BANK + bank
    return scenario.reconcile(LEDGER + entries, LINES + lines, statement, **options)


def found(run):
    """Each break and each alert. The bridge's rows must open onto items that add up to them."""
    assert run.breaks["explanation"].is_not_null().all()
    return [*breaks(run), *(alert.kind for alert in run.alerts)]


def test_lines_that_name_a_payout_which_never_came():
    run = run_of(SALE, NAMED)
    assert found(run) == [("missing_payout", "po_2", 500)]
    assert run.payouts.filter(payout_id="po_2")["status"].item() == "missing"
    assert "own row is overdue" in run.explain(run.breaks["break_id"].item())
    assert found(run_of(SALE, NAMED, as_of="2026-09-21")) == []
    assert found(run_of(SALE + "p2 po_2 09 bank +500 clearing -500", NAMED + PAID)) == []


def test_the_last_payout_is_missing_after_31_days():
    late = SALE.replace(" 07 ", " 18 "), NAMED.replace(" 07 ", " 18 ")
    assert found(run_of(*late, as_of="2026-10-22", through="2026-10-22")) == []
    assert found(run_of(*late, as_of="2026-10-23", through="2026-10-23")) == [
        ("missing_payout", "po_2", 500)
    ]


def test_a_payout_that_only_the_export_lacks_is_one_break():
    entries, deposit = SALE + "p2 po_2 09 bank +500 clearing -500", "10 +500 ACME PAY TRANSFER"
    assert found(run_of(entries, NAMED, deposit)) == [("missing_in_gateway", "po_2", -500)]
    assert found(run_of(SALE, NAMED, deposit)) == [("missing_payout", "po_2", 500)]
    announced = NAMED.replace("payout=", "arrives=09 payout=")
    assert found(run_of(entries, announced, deposit)) == [("missing_payout", "po_2", 500)]


@pytest.mark.parametrize(
    ("legs", "bank", "difference"),
    [
        ("revenue +500", None, 500),
        ("bank +50 suspense +450", None, 450),
        ("bank +485 bank_charges +15", None, 15),
        ("bank +500 bank -40 rent +40", None, None),
        ("bank +300 bank +200", None, None),
        ("bank +50 suspense +450", "10 +500 po_2", 450),
    ],
)
def test_a_payout_that_misses_the_bank_account(legs, bank, difference):
    run = run_of(f"{SALE}p2 po_2 09 {legs} clearing -500", NAMED + PAID, bank)
    assert found(run) == [("payout_misbooked", "po_2", difference)] * bool(difference)


def test_a_payout_may_be_booked_at_what_the_bank_received():
    entries = SALE + "p2 po_2 09 bank +485 bank_charges +15 clearing -500"
    assert found(run_of(entries, NAMED + PAID, "10 +485 po_2")) == [("bank_mismatch", "po_2", 15)]
    assert found(run_of(entries, NAMED + PAID, "10 +485 ACME PAY")) == [
        ("missing_in_bank", "po_2", 500)
    ]


def test_a_misbooked_payout_is_cleared_by_a_correction_or_a_second_bank_account():
    entries = SALE + "p2 po_2 09 savings +500 clearing -500\n"
    assert (
        found(run_of(entries + "c2 je 25 bank +500 savings -500 corrects=p2", NAMED + PAID)) == []
    )
    assert found(run_of(entries, NAMED + PAID, bank_account=["bank", "savings"])) == []


def test_a_bank_account_that_no_payout_uses_is_one_alert():
    run = run_of(bank_account="1200")
    assert found(run) == ["wrong_bank_account"]
    assert "booked to 1200: they go to bank" in run.alerts[0].message
    assert "po_1" in run.explain("p1")


@pytest.mark.parametrize(
    ("line", "is_break"),
    [
        ("10 +4000 ACME PAY TRANSFER ST-E5F6", True),
        ("10 +1000 ACME PAY TRANSFER ST-A1B2", True),
        ("10 -4000 ACME PAY TRANSFER ST-E5F6", True),
        ("10 +4000 Stripe Payments UK Ltd", True),
        ("10 -4000 STRIPE ATLAS", False),
        ("10 +4000 TRANSFER FROM A CUSTOMER", False),
        ("10 +4000 PINSTRIPE LTD", False),
        ("28 +4000 ACME PAY TRANSFER ST-E5F6", False),
        ("02 +4000 ACME PAY TRANSFER ST-E5F6", False),
    ],
)
def test_a_deposit_with_no_payout(line, is_break):
    run = run_of(bank=line, settings={"gateways": {"stripe_eu": {}}})
    amount = int(line.split()[1])
    assert found(run) == [("unexplained_deposit", None, -amount)] * is_break
    bank = run.summary()["bridge"][0]["bank"]
    assert bank["rows"] == ({"unexplained_deposit": -amount} if is_break else {})


def test_words_that_any_deposit_has_point_to_nobody():
    statement = BANK.replace("ACME PAY", "ACH") + "10 +4000 ACH TRANSFER 99"
    assert found(scenario.reconcile(LEDGER, LINES, statement)) == []


def test_a_top_up_is_no_unexplained_debit():
    run = run_of(
        "u1 tu_1 09 clearing +4000 bank -4000",
        "v1 tu_1 10 adjustment +4000",
        "10 -4000 ACME PAY TRANSFER",
    )
    assert found(run) == []


def test_an_unexplained_deposit_can_be_accepted(tmp_path):
    book = new_book(tmp_path, "", LEDGER, LINES)
    book.ingest_bank(scenario.bank(BANK + "10 +4000 ACME PAY TRANSFER"), through=END)
    desk = book.review("ana", END)
    (name,) = desk.run.breaks["break_id"]
    assert "ACME PAY TRANSFER" in desk.run.explain(name)
    desk.accept([name], "A referral bonus")
    run = book.reconcile(END)
    assert (found(run), run.summary()["bridge"][0]["bank"]["rows"]) == ([], {"accepted": -4000})


@pytest.mark.parametrize("every_row", [False, True])
def test_a_pair_whose_dates_are_far_apart(tmp_path, every_row):
    early = "t2 ch_2 08-02 clearing +500 revenue -500\n"
    book = new_book(tmp_path, "", LEDGER + early, LINES + "l2 ch_2 07 charge +500")
    run = book.reconcile(END, every_row=every_row)
    assert found(run) == [("misdated", "ch_2", 0)]
    assert "on 2026-08-02 and the gateway on 2026-09-07" in run.breaks["explanation"].item()
    assert found(book.reconcile(END)) == found(run)
    undone = "r2 ch_2 08-02 clearing -500 revenue +500\n" + SALE.replace("t2", "n2")
    book.ingest_ledger(scenario.ledger(undone), through=END)
    assert found(book.reconcile(END, every_row=every_row)) == []


def test_max_lag_days_is_the_last_lag_that_passes():
    rows = "t2 ch_2 08-02 clearing +500 revenue -500", "l2 ch_2 07 charge +500"
    assert found(run_of(*rows, max_lag_days=36)) == []
    assert found(run_of(*rows, window_days=30)) == []


def test_what_a_closed_period_lacked_may_be_booked_late(tmp_path):
    book = new_book(tmp_path, "", LEDGER, LINES + "l2 ch_2 07 charge +500")
    desk = book.review("ana", END)
    desk.accept(desk.run.breaks["break_id"].to_list(), "To be booked later")
    book.close("2026-09", as_of=END)
    book.ingest_ledger(scenario.ledger(SALE.replace(" 07 ", " 11-02 ")))
    assert breaks(book.reconcile("2026-11-02")) == []
