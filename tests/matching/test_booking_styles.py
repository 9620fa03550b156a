"""Correct books whose rows do not answer the gateway's one for one."""

import pytest

from tests.scenario import breaks, bridge, reconcile

LATE = {"as_of": "2026-11-30", "through": "2026-11-30"}
LINES = """
    l1  ch_1  14     charge +10000  fee=320  payout=po_1
    l2  -     15     fee -700       payout=po_1
    l3  dp_1  15     dispute -2000  fee=1500  payout=po_1
    l4  -     17     payout -5480   payout=po_1
    l5  ch_2  29     charge +5000   fee=175  payout=po_2
    l6  -     29     fee -40        payout=po_2
    l7  ch_3  10-01  charge +3000   fee=117  payout=po_2
    l8  -     10-05  payout -7668   payout=po_2
"""
GROSS = """
    t1  ch_1  14     clearing +10000  revenue -10000
    t2  dp_1  15     clearing -2000  chargebacks +2000
    t3  po_1  17     bank +5480  clearing -5480
    t4  ch_2  29     clearing +5000  revenue -5000
    t5  ch_3  10-01  clearing +3000  revenue -3000
    t6  po_2  10-05  bank +7668  clearing -7668
"""
MIXES = {
    "fee lines apart, the rest by payout": "- 15 700; - 17 1820; - 29 40; - 10-05 292",
    "a dispute's fee apart too": "- 16 700; - 16 1500; - 17 320; - 10-05 332",
    "fee lines by month": "po_1 17 1820; po_2 10-05 292; - 10-02 740",
    "the rest by month": "- 15 700; - 29 40; inv 10-05 1995; inv 11-03 117",
    "a change of habit": "ch_1 14 320; dp_1 15 1500; - 15 700; JE9 10-06 332",
    "by day": "- 14 320; - 15 2200; - 29 215; - 10-01 117",
    "in round sums": "- 18 1000; - 25 1000; - 30 735; - 10-30 117",
}


def with_fees(bookings, off=None):
    rows = (booking.split() for booking in bookings.split(";"))
    return GROSS + "\n".join(
        f"f{n} {ref} {day} fees {int(fee) + (n == off)} clearing {-int(fee) - (n == off)}"
        for n, (ref, day, fee) in enumerate(rows)
    )


@pytest.mark.parametrize("fees_booked", ["payout", "monthly"])
@pytest.mark.parametrize("mix", MIXES)
def test_fees_may_be_booked_in_any_mix_of_styles(mix, fees_booked):
    run = reconcile(with_fees(MIXES[mix]), LINES, fees_booked=fees_booked, **LATE)
    assert (breaks(run), run.alerts, bridge(run)) == ([], [], {})


@pytest.mark.parametrize(
    ("mix", "booking", "group"),
    [
        ("fee lines apart, the rest by payout", 0, "po_1"),
        ("fee lines apart, the rest by payout", 3, "po_2"),
        ("a dispute's fee apart too", 1, "po_1"),
        ("fee lines by month", 1, "po_2"),
        ("fee lines by month", 2, "2026-09"),
        ("the rest by month", 2, "2026-09"),
    ],
)
def test_a_fee_that_is_off_by_one_is_one_break_which_its_remedy_clears(mix, booking, group):
    ledger = with_fees(MIXES[mix], booking)
    assert breaks(reconcile(ledger, LINES, **LATE)) == [("fee_mismatch", group, 1)]
    for ref in (group, "-"):
        assert not breaks(reconcile(f"{ledger}\nx {ref} 11-20 fees -1 clearing +1", LINES, **LATE))


CAPTURE = """
    l1  ch_1  01  charge +15000  fee=465  payout=po_1
    l2  re_1  01  adjustment -3000  fee=-87  of=ch_1  payout=po_1
    l3  -     03  payout -11622  payout=po_1
"""
PAID = "\nt9  po_1  03  bank +11622  fees +378  clearing -12000"


@pytest.mark.parametrize("ref", ["ch_1", "re_1"])
@pytest.mark.parametrize(
    ("ledger", "expected"),
    [
        ("t1 ch_1 01 clearing +12000 revenue -12000", []),
        ("t1 ch_1 01 clearing +15000 revenue -15000\nt2 re_1 01 clearing -3000 revenue +3000", []),
        ("t1 ch_1 01 clearing +12001 revenue -12001", [("amount_mismatch", "ch_1", 1)]),
        ("t1 ch_1 01 clearing +15000 revenue -15000", [("missing_in_ledger", "re_1", 3000)]),
        ("", [("missing_in_ledger", "ch_1", -12000)]),
    ],
)
def test_a_partial_capture_is_booked_as_one_event_or_as_two(ref, ledger, expected):
    run = reconcile((ledger + PAID).replace("re_1", ref), CAPTURE.replace("re_1", ref))
    assert breaks(run) == [(name, at.replace("re_1", ref), gap) for name, at, gap in expected]


def test_a_refund_is_not_netted_off_its_sale():
    lines = CAPTURE.replace("adjustment", "refund")
    run = reconcile("t1 ch_1 01 clearing +12000 revenue -12000" + PAID, lines)
    assert run.break_counts == {"amount_mismatch": 1, "missing_in_ledger": 1}


STRADDLING = """
    l1  a  24     charge +10000  fee=320  payout=881  arrives=10-02
    l2  b  10-01  charge +5000   fee=175  payout=881  arrives=10-02
"""
SPLIT = """
    j1  A-881  24     clearing +9680  fees +320  sales -10000
    j2  B-881  10-01  clearing +4825  fees +175  sales -5000
    p1  -      10-02  bank +14505  clearing -14505
"""
CARRIED = SPLIT.replace("clearing +9680", "carried +9680").replace("+4825", "+14505 carried -9680")


@pytest.mark.parametrize("suffix", ["-881", ""])
@pytest.mark.parametrize(
    ("ledger", "expected"),
    [
        (SPLIT, []),
        (CARRIED, []),
        (SPLIT.replace("+9680", "+9681").replace("-10000", "-10001"), [("amount_mismatch", 1)]),
        (SPLIT.replace("+9680  fees +320", "+9679  fees +321"), [("fee_mismatch", 1)]),
        (CARRIED.replace("+320", "+321").replace("-10000", "-10001"), [("amount_mismatch", 1)]),
        (CARRIED.replace("fees +320  sales -10000", "sales -9680"), [("amount_mismatch", -320)]),
    ],
)
def test_a_payout_may_have_one_journal_for_each_month(suffix, ledger, expected):
    run = reconcile(ledger.replace("-881", suffix), STRADDLING, match_by="payout", **LATE)
    assert breaks(run) == [(bucket, "881", difference) for bucket, difference in expected]
