"""Faults that users of other reconciliation tools have reported. Each reference is one case."""

import polars as pl
import pytest

from tests.scenario import END, breaks, bridge, buckets, new_book, reconcile


def balances(run):
    return {
        found["currency"]: (found["ledger_balance"], found["gateway_balance"])
        for found in run.summary()["bridge"]
    }


@pytest.fixture(scope="module")
def payments():
    return reconcile(
        """
        t1  once       01  clearing +2000   revenue -2000
        t2  acme       01  clearing +5000   revenue -5000
        t3  a12b3      01  clearing +700    revenue -700
        t4  -          01  clearing +300    revenue -300
        t5  -          01  clearing +300    revenue -300
        t6  order      01  clearing +9000   revenue -9000
        t7  order      02  clearing -1000   refunds +1000
        t8  order      03  clearing -1500   refunds +1500
        t9  disputed   01  clearing +10000  revenue -10000
        ta  disputed   08  clearing -4000   disputes +4000
        tb  disputed   09  clearing -4000   disputes +4000
        tc  part_lost  01  clearing +10000  revenue -10000
        td  part_lost  08  clearing -10000  refunds +10000
        te  webhook    01  clearing +1000   revenue -1000
        tf  webhook    01  clearing +1000   revenue -1000
        """,
        """
        l1  once       01  charge +2000
        l2  once       01  charge +2000
        l3  zenith     04  charge +5000
        l4  x1y23      01  charge +700
        l5  -          01  charge +300
        l6  order      01  charge +9000
        l7  order      02  refund -1000
        l8  order      03  refund -1499
        l9  disputed   01  charge +10000
        la  disputed   08  dispute -4000
        lb  disputed   09  dispute -4000
        lc  part_lost  01  charge +10000
        ld  part_lost  08  dispute -4000
        le  webhook    01  charge +1000
        """,
    )


@pytest.mark.parametrize(
    ("references", "expected"),
    [
        (["once"], [("duplicate_line", -2000)]),
        (["acme", "zenith"], [("missing_in_gateway", 5000), ("missing_in_ledger", -5000)]),
        (["a12b3", "x1y23"], [("missing_in_gateway", 700), ("missing_in_ledger", -700)]),
        ([None], [("missing_in_gateway", 300)] * 2 + [("missing_in_ledger", -300)]),
        (["order"], [("amount_mismatch", -1)]),
        (["disputed"], []),
        (["part_lost"], [("amount_mismatch", -6000)]),
        (["webhook"], [("duplicate_entry", 1000)]),
    ],
    ids=[
        "two lines cannot claim one entry",
        "an equal amount is no match",
        "equal digits are no match",
        "no reference is no key",
        "refunds under the order number stay apart from the charge",
        "two disputes of one charge",
        "a partly lost dispute booked as a full refund",
        "a sale posted twice",
    ],
)
def test_wrong_and_missed_matches(payments, references, expected):
    assert [(bucket, gap) for bucket, ref, gap in breaks(payments) if ref in references] == expected


def test_two_disputes_do_not_double_their_charge(payments):
    for frame in (payments.lines, payments.matches):
        assert sorted(frame.filter(external_ref="disputed")["amount"]) == [-4000, -4000, 10000]


def test_matched_and_unmatched_rows_can_both_be_queried(payments):
    rows = payments.sql(
        "SELECT settlement_line_id, bucket FROM lines WHERE external_ref = $ref", ref="once"
    )
    assert sorted(rows.rows()) == [("l1", "matched"), ("l2", "duplicate_line")]


@pytest.fixture(scope="module")
def payouts():
    return reconcile(
        """
        t1  ch_1    01  clearing +1000  revenue -1000
        t2  ch_2    01  clearing +2000  revenue -2000
        t3  ch_3    01  clearing +3000  revenue -3000
        t4  weekly  02  bank +6000  clearing -6000
        t5  ch_4    07  clearing +7755  revenue -7755
        t6  short   08  bank +6028  clearing -6028
        t7  ch_5    14  clearing +4000  revenue -4000
        t8  early   15  bank +4000  clearing -4000
        t9  ch_6    21  clearing +2500  revenue -2500
        ta  1814    22  bank +2500  clearing -2500
        """,
        """
        l1  ch_1  01  charge +1000  payout=weekly
        l2  ch_2  01  charge +2000  payout=weekly
        l3  ch_3  01  charge +3000  payout=weekly
        l4  -     02  payout -6000  payout=weekly
        l5  ch_4  07  charge +7755  payout=short
        l6  -     08  payout -6028  payout=short
        l7  ch_5  14  charge +4000  payout=early
        l8  -     15  payout -4000  payout=early
        l9  ch_6  21  charge +2500  payout=1814
        la  -     22  payout -2500  payout=1814
        """,
        """
        01  -5000  rent
        03  +6000  transfer
        09  +6028  transfer
        22  +4000  transfer
        29  +2500  payment (918145)
        """,
    )


def test_a_payout_that_differs_from_its_lines_shows_what_is_unexplained(payouts):
    (found,) = payouts.breaks.filter(external_ref="short").iter_rows(named=True)
    assert (found["bucket"], found["difference"]) == ("payout_mismatch", 1727)
    assert "17.27 USD unexplained" in found["explanation"]


@pytest.mark.parametrize(
    "payout", ["early", "1814"], ids=["the same amount a week later", "a number inside another"]
)
def test_a_deposit_that_only_looks_like_the_payouts(payouts, payout):
    assert payouts.payouts.filter(payout_id=payout)["bank_status"].item() == "missing_in_bank"


def test_the_sales_behind_a_deposit_can_be_exported(payouts, tmp_path):
    payouts.export("matches", tmp_path / "matches.csv")
    sales = pl.read_csv(tmp_path / "matches.csv").filter(payout_id="weekly", kind="charge")
    assert sales["transaction_id"].to_list() == ["t1", "t2", "t3"]
    assert payouts.payouts.filter(payout_id="weekly")["bank_status"].item() == "deposited"


@pytest.fixture(scope="module")
def currencies():
    return reconcile(
        """
        t1  yen       01  clearing +100    revenue -100    JPY
        t2  dollar    01  clearing +88     revenue -88     EUR
        t3  cents     01  clearing +5      revenue -5      CHF
        t4  abroad    02  clearing -1000   refunds +1000   GBP
        t5  abroad    02  clearing +1000   trading -1000   GBP
        t5  abroad    02  clearing -1150   trading +1150   EUR
        t6  in_yen    08  clearing -8200   fees +1500  disputes +6700
        """,
        """
        l1  yen     01  charge +10000  JPY
        l2  dollar  01  charge +88  paid=100USD  EUR
        l3  cents   01  charge +2   paid=1GBP    CHF
        l4  cents   01  charge +2   paid=1GBP    CHF
        l5  cents   01  charge +2   paid=1GBP    CHF
        l6  abroad  02  refund -1000      GBP
        l7  cv_1    02  conversion +1000  GBP
        l8  cv_2    02  conversion -1150  EUR
        l9  in_yen  08  dispute -6700  fee=1500  paid=-10000JPY
        """,
    )


def test_yen_scaled_by_a_hundred_is_the_only_break_and_says_so(currencies):
    assert breaks(currencies) == [("amount_mismatch", "yen", -9900)]
    assert "100 times" in currencies.breaks["explanation"].item()


def test_a_converted_charge_is_shown_with_both_of_its_amounts(currencies):
    assert "0.88 EUR (paid 1.00 USD)" in currencies.explain("dollar")


def test_lines_rounded_one_by_one_leave_rounding(currencies):
    assert bridge(currencies, "CHF") == {"fx_rounding": -1}


def test_a_foreign_refund_and_its_two_conversions_are_all_accounted_for(currencies):
    found = buckets(currencies)
    assert [found[line] for line in ("l6", "l7", "l8")] == ["matched", "conversion", "conversion"]
    assert (bridge(currencies, "GBP"), bridge(currencies, "EUR")) == ({}, {})


def test_a_dispute_fee_is_in_the_settlement_currency(currencies):
    assert balances(currencies)["USD"] == (-8200, -8200)
    assert "15.00 USD" in currencies.explain("in_yen")


def test_the_bridge_shows_true_balances_and_opens_onto_rows(tmp_path):
    book = new_book(
        tmp_path,
        "",
        """
        t1  ch_1  01  clearing +9700   fees +300  revenue -10000
        t2  ch_2  29  clearing +10000  revenue -10000
        """,
        """
        l1  ch_1  01  charge +10000  fee=300
        l2  ch_2  30  charge +10000  fee=320
        """,
    )
    cleared, waiting, settled = map(book.reconcile, ["2026-09-28", "2026-09-29", END])
    assert (balances(cleared), bridge(cleared)) == ({"USD": (9700, 9700)}, {})
    assert bridge(waiting) == {"in_transit": 10000}
    assert waiting.in_transit.select("transaction_id", "difference").rows() == [("t2", 10000)]
    assert (breaks(settled), bridge(settled)) == ([], {"fees_not_booked": 320})


def test_years_reconciled_elsewhere_are_not_open():
    run = reconcile(
        """
        t1  old_1  01-05  clearing +5000  revenue -5000
        t2  old_2  01-07  bank +5000  clearing -5000
        t3  ch_1   08-31  clearing +900  revenue -900
        """,
        "l1  ch_1  01  charge +900",
        start_date="2026-09-01",
        opening={"USD": {"gateway_balance": 0}},
    )
    assert (breaks(run), bridge(run), balances(run)) == ([], {}, {"USD": (900, 900)})
