"""Ways in which real companies book, and faults that hide behind them."""

import pytest

from tests.matching.test_checks import LATE, LINES, PAYOUT, PAYOUT_LINE, SALES
from tests.matching.test_summary_books import BY_PAYOUT
from tests.matching.test_summary_books import LINES as SUMMARY_LINES
from tests.scenario import breaks, bridge, new_book, reconcile

PAID = LINES + PAYOUT_LINE + "\n"
UNLISTED = LINES.replace("payout=po_1", "") + PAYOUT_LINE + "\n"
NET_PAYOUT = "t9  po_1  03  bank +3783  clearing -3783\n"
NET_SALE = NET_PAYOUT + "t1  ch_1  01  clearing +2813  fees +87  revenue -2900\n"
FAILED = PAID + "la  txn_a  08  adjustment +3783  of=po_1\n"
DAYS = "d1 - 01 clearing +2000 revenue -2000\nd2 - 02 clearing +1000 revenue -1000\n"
CLOSED_LINES = SUMMARY_LINES.split("l5")[0]

CORRECT = {
    "a payout booked on its arrival": (
        SALES + "t9  JE7  09  bank +3783  fees +117  clearing -3900",
        LINES + PAYOUT_LINE + "  arrives=09",
    ),
    "a payout's fees as a journal of their own": (
        SALES + NET_PAYOUT + "t8  JE2  03  fees +117  clearing -117",
        PAID,
    ),
    "a payout entered, reversed and entered again": (
        SALES
        + """
        t7  JE1  03  bank +3783  fees +117  clearing -3900
        t8  JE1  03  bank -3783  fees -117  clearing +3900
        t9  JE2  04  bank +3783  fees +117  clearing -3900
        """,
        PAID,
    ),
    "equal weekly payouts under journal numbers": (
        """
        t1  a    01  clearing +500  revenue -500
        t2  b    07  clearing +500  revenue -500
        t3  JE1  07  bank +500  clearing -500
        t4  JE2  14  bank +500  clearing -500
        """,
        """
        l1  a  01  charge +500  payout=po_1
        l2  b  07  charge +500  payout=po_2
        l3  -  07  payout -500  payout=po_1  arrives=09
        l4  -  14  payout -500  payout=po_2  arrives=16
        """,
    ),
    "a failed payout under a journal number": (
        SALES + PAYOUT + "\nta  JE2  08  bank -3783  clearing +3783  corrects=t9",
        FAILED,
    ),
    "fees with manual payouts, across a month's end": (
        """
        t1  ch_1  21     clearing +1000  revenue -1000
        t2  po_1  23     bank +970  fees +30  clearing -1000
        t3  ch_2  29     clearing +2000  revenue -2000
        t4  po_2  10-02  bank +1940  fees +60  clearing -2000
        """,
        """
        l1  ch_1  21     charge +1000  fee=30
        l2  -     23     payout -970  payout=po_1
        l3  ch_2  29     charge +2000  fee=60
        l4  -     10-02  payout -1940  payout=po_2
        """,
    ),
    "two sales booked net, with one fee leg": (
        "t1 - 01 clearing@ch_1 +2813 clearing@ch_2 +970 fees +117 revenue -3900\n" + NET_PAYOUT,
        PAID,
    ),
    "a dispute that was held first": (
        "t1 o1 01 clearing +1000 revenue -1000\nt2 o1 20 clearing -1000 chargebacks +1000",
        "l1 o1 01 charge +1000\nl2 o1 18 hold -1000\nl3 o1 20 hold +1000\nl4 o1 20 dispute -1000",
    ),
    "a sale in its own currency, with its fee and its conversion": (
        """
        t1  ch_1  01  clearing +1000  revenue -1000  EUR
        t1  ch_1  01  fees +30  clearing -30
        t2  ch_1  01  clearing -1000  trading +1000  EUR
        t2  ch_1  01  clearing +1100  trading -1100
        """,
        "l1  ch_1  01  charge +1100  fee=30  paid=1000EUR",
    ),
}

FAULTY = {
    "a fee that no payout ever holds": (
        SALES + PAYOUT,
        PAID + "l5  fee_1  02  fee -5000",
        [("fee_mismatch", "2026-09", -5000)],
    ),
    "a wrong fee beside a missing line": (
        SALES
        + """
        t3  ch_3  01  clearing +9000  revenue -9000
        t9  po_1  03  bank +12783  fees +5117  clearing -17900
        """,
        LINES + "l9  -  03  payout -12783  payout=po_1",
        [("fee_mismatch", "po_1", 5000), ("missing_in_gateway", "ch_3", 9000)],
    ),
    "a wrong fee on a manual payout that emptied the balance": (
        "t1 ch_1 21 clearing +1000 revenue -1000\nt2 po_1 23 bank +970 fees +29 clearing -999",
        "l1 ch_1 21 charge +1000 fee=30\nl2 - 23 payout -970 payout=po_1",
        [("fee_mismatch", "2026-09", -1)],
    ),
    "fees never booked, beside a withdrawal's own fee": (
        """
        t1  ch_1  01  clearing +9700  fees +300  revenue -10000
        t2  po_1  03  bank +5000  fees +25  clearing -5025
        t3  ch_2  10  clearing +9000  revenue -9000
        """,
        """
        l1  ch_1  01  charge +10000  fee=300
        l2  -     03  payout -5000   fee=25  payout=po_1
        l3  ch_2  10  charge +9000   fee=270
        """,
        [("fee_mismatch", "2026-09", -270)],
    ),
    "a wrong line before a manual payout": (
        SALES + PAYOUT,
        UNLISTED.replace("+1000", "+999"),
        [("amount_mismatch", "ch_2", 1)],
    ),
    "a missing line before a manual payout": (
        SALES + PAYOUT,
        UNLISTED.replace("l2  ch_2  01  charge +1000  fee=30", ""),
        [("missing_in_gateway", "ch_2", 1000)],
    ),
    "a doubled refund line before one manual payout, and too much in the next": (
        SALES
        + """
        t3  re_1  02  clearing -100  refunds +100
        t8  po_1  03  bank +3683  fees +117  clearing -3800
        t9  po_2  08  bank +100  clearing -100
        """,
        UNLISTED.replace("3783", "3683")
        + "l3 re_1 02 refund -100\nl4 re_1 02 refund -100\nl5 - 08 payout -100 payout=po_2",
        [("duplicate_line", "re_1", 100), ("payout_mismatch", "po_2", -100)],
    ),
    "a fee line that the export lacks": (
        SALES + "t8 fee_1 02 fees +50 clearing -50\nt9 po_1 03 bank +3733 fees +117 clearing -3850",
        PAID.replace("3783", "3733"),
        [("payout_mismatch", "po_1", 50)],
    ),
    "a fee line on another account": (
        SALES + "t5  fee_1  02  software +200  clearing -200",
        LINES + "l5  fee_1  02  fee -200  payout=po_1",
        [("fee_netted", "fee_1", -200)],
    ),
    "a duplicate that equals a hold's release": (
        "t1 o1 01 clearing +1000 revenue -1000\nt2 o1 01 clearing +1000 revenue -1000",
        "l1 o1 01 charge +1000\nl2 o1 01 hold -1000\nl3 o1 22 hold +1000",
        [("duplicate_entry", "o1", 1000)],
    ),
    "a sale and a refund that only look like a conversion": (
        SALES + "t3 ch_9 02 clearing +5000 revenue -5000\nt3 re_9 02 clearing -70 refunds +70 EUR",
        LINES,
        [("missing_in_gateway", "ch_9", 5000), ("missing_in_gateway", "re_9", -70)],
    ),
}


@pytest.mark.parametrize("name", CORRECT)
def test_correct_books(name):
    run = reconcile(*CORRECT[name], **LATE)
    assert (breaks(run), run.alerts, bridge(run)) == ([], [], {})


@pytest.mark.parametrize("name", FAULTY)
def test_faults(name):
    *tables, expected = FAULTY[name]
    assert breaks(reconcile(*tables, **LATE)) == expected


@pytest.mark.parametrize(
    ("match_by", "ledger"),
    [("day", DAYS), ("payout", "j1  po_1  04  clearing +3000  revenue -3000\n")],
)
def test_summary_books_with_a_bank_feed_and_a_monthly_invoice(match_by, ledger):
    ledger += (
        "p1 - 04 bank +2873 bank_charges +10 clearing -2883\ni inv 10-02 fees +117 clearing -117"
    )
    run = reconcile(ledger, CLOSED_LINES, match_by=match_by, fees_booked="monthly", **LATE)
    assert (breaks(run), bridge(run)) == ([], {})


def test_by_payout_a_line_that_no_payout_takes_falls_due():
    run = reconcile(BY_PAYOUT, SUMMARY_LINES, match_by="payout", **LATE)
    assert breaks(run) == [("missing_in_ledger", None, -700)]


@pytest.mark.parametrize(
    ("reversed_too", "statement", "expected"),
    [
        (False, "04 +3783 po_1\n10 -3768 RETURN po_1", [("returned_payout", "po_1", 3768)]),
        (False, "04 +3783 po_1\n04 -15 charge for po_1", []),
        (True, "04 +3783 po_1\n07 -3783 a return with no name", []),
        (True, "04 +3783 po_1", [("bank_mismatch", "po_1", -3783)]),
    ],
)
def test_returns_and_charges_at_the_bank(reversed_too, statement, expected):
    ledger = SALES + PAYOUT + "\nta po_1 08 bank -3783 clearing +3783 corrects=t9" * reversed_too
    run = reconcile(ledger, FAILED if reversed_too else PAID, f"01 -5 rent\n{statement}", **LATE)
    assert breaks(run) == expected


def test_a_mistyped_statement_account_does_not_turn_the_bank_off_in_silence():
    run = reconcile(SALES + PAYOUT, PAID, "01 -5 rent", statement_account="DE89")
    assert [alert.kind for alert in run.alerts] == ["statement_gap"]


def test_history_from_before_the_start_hides_nothing():
    run = reconcile(
        """
        t1  monthly   01-05  clearing +900  revenue -900
        t2  refunded  08-05  clearing +900  revenue -900
        t3  refunded  05     clearing -900  revenue +900  corrects=t2
        """,
        "l1  monthly  05  charge +900",
        start_date="2026-09-01",
    )
    assert breaks(run) == [
        ("missing_in_gateway", "refunded", -900),
        ("missing_in_ledger", "monthly", -900),
    ]


@pytest.mark.parametrize("opening", [{}, {"USD": {"gateway_balance": 2813, "unbooked_fees": 87}}])
def test_an_export_that_begins_before_the_start(opening):
    run = reconcile(
        "t1 ch_1 08-31 clearing +2900 revenue -2900\nt9 po_1 03 bank +2813 fees +87 clearing -2900",
        "l1 ch_1 08-31 charge +2900 fee=87 payout=po_1\nl9 - 03 payout -2813 payout=po_1",
        start_date="2026-09-01",
        opening=opening,
        **LATE,
    )
    assert (breaks(run), bridge(run)) == ([], {})


@pytest.mark.parametrize(("fee", "expected"), [(117, []), (110, [("fee_mismatch", "po_1", -7)])])
def test_a_payout_matched_by_hand_still_has_its_fees_checked(tmp_path, fee, expected):
    late = f"t9  JE7  21  bank +3783  fees +{fee}  clearing -{3783 + fee}"
    book = new_book(tmp_path, "", SALES + late, PAID)
    both = book.reconcile("2026-09-30").breaks["break_id"].to_list()
    desk = book.review("analyst")
    decision = desk.match(both, "booked late")
    assert breaks(desk.run) == breaks(book.current_run()) == expected
    assert breaks(book.reconcile("2026-09-30")) == expected
    desk.undo(decision)
    assert sorted(desk.run.breaks["break_id"]) == sorted(both)


@pytest.mark.parametrize(
    ("entries", "runs_again", "expected"),
    [
        (SALES.replace("ch_2", "typo") + PAYOUT, False, []),
        (NET_SALE + "t2 typo 01 clearing +970 fees +30 revenue -1000", False, []),
        (NET_SALE + "t2 typo 01 clearing +975 fees +25 revenue -1000", True, [-5]),
        (NET_SALE + "t2 typo 01 clearing +1000 revenue -1000", True, [-30]),
    ],
)
def test_a_sale_matched_by_hand_has_its_fee_checked_at_once(
    tmp_path, entries, runs_again, expected
):
    desk = new_book(tmp_path, "", entries, PAID).review("analyst", "2026-09-30")
    before = desk.run
    desk.match(before.breaks["break_id"].to_list(), "a typo")
    assert breaks(desk.run) == [("fee_mismatch", "po_1", amount) for amount in expected]
    assert (desk.run is not before) == runs_again


def test_a_small_credit_that_names_a_payout_does_not_excuse_its_deposit():
    run = reconcile(
        SALES + PAYOUT + "\nta  txn_a  08  clearing +15  other -15",
        PAID + "la  txn_a  08  adjustment +15  of=po_1",
        "01 -5 rent",
    )
    assert breaks(run) == [("missing_in_bank", "po_1", 3783)]


def test_reversing_a_duplicate_is_not_taken_for_a_refund(tmp_path):
    twice = "t1  o  01  clearing +100  revenue -100\nt2  o  01  clearing +100  revenue -100"
    book = new_book(tmp_path, "", twice, "l1  o  01  charge +100\nl2  o  20  refund -100")
    book.review("analyst", "2026-09-30").post_adjustment()
    assert breaks(book.reconcile("2026-09-30")) == [("missing_in_ledger", "o", 100)]
