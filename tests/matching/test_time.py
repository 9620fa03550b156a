"""Windows, calendars, feeds, as_of and the start date."""

import pytest

from tests.scenario import breaks, bridge, reconcile

OTHER = "l0  ch_0  07-01  charge +1"
LEDGER = "t0  ch_0  07-01  clearing +1  revenue -1\n"


@pytest.mark.parametrize(
    ("booked", "options", "due"),
    [
        ("03", {}, "2026-09-08"),
        ("03", {"calendar": "every-day"}, "2026-09-06"),
        ("03", {"calendar": "US"}, "2026-09-09"),  # Labor Day
        ("07-02", {"calendar": "US", "window_days": 1}, "2026-07-03"),  # the Fed is open
        ("08-28", {"calendar": "GB", "window_days": 1}, "2026-09-01"),
        ("03T23:30", {"timezone": "Asia/Tokyo"}, "2026-09-09"),
        ("03", {"window_days": 0}, "2026-09-03"),
    ],
)
def test_an_item_is_overdue_the_day_after_it_is_due(booked, options, due):
    tables = LEDGER + f"t1  ch_1  {booked}  clearing +500  revenue -500", OTHER
    assert bridge(reconcile(*tables, as_of=due, **options)) == {"in_transit": 500}
    next_day = f"{due[:-2]}{int(due[-2:]) + 1:02d}T00:00"
    late = reconcile(*tables, as_of=next_day, **options)
    assert breaks(late) == [("missing_in_gateway", "ch_1", 500)]


def test_a_feed_that_is_behind_is_one_alert():
    run = reconcile(
        LEDGER + "\n".join(f"t{n}  ch_{n}  0{n}  clearing +5  revenue -5" for n in (1, 2, 3)),
        OTHER,
        through=None,
    )
    assert breaks(run) == []
    assert [alert.kind for alert in run.alerts] == ["stale_feed"]
    assert "reaches only 2026-07-01, so 3 items" in run.alerts[0].message


def test_rows_after_as_of_do_not_exist():
    tables = (
        "t1  ch_1  30T23:59:59  clearing +500  revenue -500",
        "l1  ch_1  10-01T00:00:01  charge +500",
    )
    assert bridge(reconcile(*tables)) == {"in_transit": 500}
    assert reconcile(*tables, as_of="2026-10-01").line_counts == {"matched": 1}
    assert reconcile(*tables, as_of="2026-09-30T12:00").summary()["bridge"] == []


def test_a_break_keeps_its_id_from_transit_on():
    tables = LEDGER + "t1  ch_1  03  clearing +500  revenue -500", OTHER
    waiting = reconcile(*tables, as_of="2026-09-04").in_transit
    assert reconcile(*tables).breaks.select("break_id", "age_days").rows() == [
        (waiting["break_id"][0], 27)
    ]


YEARS_OF_LEDGER = """
    t1  old     03-01  clearing +9000  revenue -9000
    t2  eve     08-31  clearing +500   revenue -500
    t3  ch_1    02     clearing +1000  revenue -1000
    t4  po_1    04     bank +10200  fees +300  clearing -10500
"""
ONE_MONTH_OF_LINES = """
    l1  eve     01  charge +500   fee=10  payout=po_1
    l2  ch_1    02  charge +1000  fee=20  payout=po_1
    l3  -       04  payout -10200  payout=po_1
"""


def test_rows_before_the_start_date_raise_no_break_and_still_pair():
    run = reconcile(
        YEARS_OF_LEDGER,
        ONE_MONTH_OF_LINES,
        as_of="2026-10-30",
        through="2026-10-30",
        start_date="2026-09-01",
        opening={"USD": {"gateway_balance": 8730, "unbooked_fees": 270}},
    )
    assert (breaks(run), bridge(run), run.line_counts) == ([], {}, {"matched": 3})
    assert run.payouts["status"].to_list() == ["opening"]


def test_without_an_opening_balance_the_payout_cannot_be_proven():
    run = reconcile(YEARS_OF_LEDGER, ONE_MONTH_OF_LINES, start_date="2026-09-01")
    assert breaks(run) == [("payout_mismatch", "po_1", -8730)]
    assert bridge(run)["before_start"] == 9000


def test_opening_items_explain_the_opening_balances():
    item = {"side": "ledger", "currency": "USD", "date": "2026-08-31"}
    run = reconcile(
        "t1  ch_1  02  clearing +1000  revenue -1000",
        "l1  eve  01  charge +500\nl2  ch_1  02  charge +1000",
        start_date="2026-09-01",
        opening={"USD": {"gateway_balance": 4000, "ledger_balance": 4857, "held": 50}},
        opening_items=[
            item | {"external_ref": "eve", "amount": 500},
            item | {"external_ref": "lost", "amount": 300},
        ],
    )
    assert breaks(run) == [
        ("missing_in_gateway", "lost", 300),
        ("opening_difference", "opening", 7),
    ]
    assert bridge(run) == {"held": 50, "missing_in_gateway": 300, "opening_difference": 7}
    assert run.summary()["bridge"][0]["ledger_balance"] == 5857
