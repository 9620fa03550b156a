"""From payout to deposit."""

import pytest

from tests.scenario import breaks, reconcile

LEDGER = """
    t1  ch_1  01  clearing +1000  revenue -1000
    t2  po_1  03  bank +1000  clearing -1000
"""
LINES = """
    l1  ch_1  01  charge +1000  payout=po_1
    l2  -     03  payout -1000  payout=po_1  bank_ref=TX77XT
"""
RENT = "01  -5000  rent\n"


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("04 +1000 STRIPE PO_1/EREF", []),
        ("25 +1000 late, but it names tx77xt", []),
        ("08 +1000 no name, inside the window", []),
        ("09 +1000 no name, outside it", [("missing_in_bank", "po_1", 1000)]),
        ("04 +1000 one of two\n04 +1000 two of two", [("missing_in_bank", "po_1", 1000)]),
        ("04 +990 po_12 is another token", [("missing_in_bank", "po_1", 1000)]),
        ("04 +990 po_1", [("bank_mismatch", "po_1", 10)]),
        ("04 +1000 po_1\n04 +1000 po_1", [("bank_mismatch", "po_1", -1000)]),
        ("04 +1000 po_1\n10 -1000 RETURN po_1", [("returned_payout", "po_1", 1000)]),
        ("04 +1000 no name\n10 -1000 RETURN po_1", [("returned_payout", "po_1", 1000)]),
    ],
)
def test_a_payout_and_its_deposit(statement, expected):
    run = reconcile(LEDGER, LINES, RENT + statement)
    assert breaks(run) == expected
    bank = run.summary()["bridge"][0]["bank"]
    assert bank["paid_out"] - bank["received"] == sum(bank["rows"].values())


def test_payouts_before_the_first_statement_are_not_judged():
    run = reconcile(LEDGER, LINES, "20  -5000  rent")
    assert (breaks(run), run.payouts["bank_status"].to_list()) == ([], ["no_statement"])


def test_the_window_counts_from_the_expected_arrival():
    lines = LINES.replace("bank_ref", "arrives=14 bank_ref")
    assert breaks(reconcile(LEDGER, lines, RENT, as_of="2026-09-17")) == []
    assert reconcile(LEDGER, lines, RENT, as_of="2026-09-18").break_counts == {"missing_in_bank": 1}


def test_statements_that_end_early_are_an_alert():
    run = reconcile(LEDGER, LINES, RENT, through=None)
    assert (breaks(run), [alert.kind for alert in run.alerts]) == ([], ["stale_feed"])


def test_a_return_that_the_gateway_reported_is_no_break():
    run = reconcile(
        LEDGER + "t3  po_1  10  bank -1000  clearing +1000  corrects=t2",
        LINES + "l3  txn_3  10  adjustment +1000  of=po_1",
        RENT + "04 +1000 po_1\n10 -1000 RETURN po_1",
    )
    assert (breaks(run), run.payouts["bank_status"].to_list()) == ([], ["failed"])


def test_one_deposit_for_two_payouts_is_left_to_a_person():
    run = reconcile(
        LEDGER + "t3 ch_2 01 clearing +500 revenue -500\nt4 po_2 03 bank +500 clearing -500",
        LINES + "l3 ch_2 01 charge +500 payout=po_2\nl4 - 03 payout -500 payout=po_2",
        RENT + "04 +1500 po_1 po_2",
    )
    assert run.break_counts == {"missing_in_bank": 2}
    assert run.bank["bucket"].to_list() == ["other", "other"]


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        ("04 +1000 po_1", "open_item"),
        ("04 +1000 no name", "open_item"),
        ("04 +1001 no name", "deposited"),
        ("04 +999 po_1", "bank_mismatch"),
    ],
)
def test_a_payout_line_that_alone_is_wrong_is_one_break(statement, status):
    run = reconcile(LEDGER, LINES.replace("-1000", "-1001"), RENT + statement)
    at_the_bank = [("bank_mismatch", "po_1", 2)] * (status == "bank_mismatch")
    assert breaks(run) == [("amount_mismatch", "po_1", 1), *at_the_bank]
    assert run.payouts["bank_status"].item() == status
    bank = run.summary()["bridge"][0]["bank"]
    assert bank["paid_out"] - bank["received"] == sum(bank["rows"].values())


def test_a_short_deposit_is_a_break_although_a_missing_line_makes_it_fit():
    entries = LEDGER.replace("bank +1000  clearing -1000", "bank +1200  clearing -1200")
    run = reconcile(
        entries + "t3  ch_2  01  clearing +200  revenue -200",
        LINES.replace("-1000", "-1200"),
        RENT + "04 +1000 po_1",
    )
    assert breaks(run) == [("bank_mismatch", "po_1", 200), ("missing_in_gateway", "ch_2", 200)]
