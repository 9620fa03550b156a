"""Books with one journal a day or a payout, and no payment references."""

import pytest

from tests.scenario import breaks, bridge, buckets, reconcile

LINES = """
    l1  ch_1  01  charge +2900  fee=87  payout=po_1
    l2  re_1  01  refund -900   payout=po_1
    l3  ch_2  02  charge +1000  fee=30  payout=po_1
    l4  -     04  payout -2883  payout=po_1
    l5  ch_3  30  charge +700   fee=20
"""
DAILY = """
    d1  -  01  clearing +1913  fees +87  revenue -2900  refunds +900
    d2  -  02  clearing +970   fees +30  revenue -1000
    p1  -  04  bank +2883  clearing -2883
"""
DAILY_GROSS = """
    d1  JE1  01  clearing +2900  revenue -2900
    r1  JE2  01  clearing -900   refunds +900
    d2  JE3  02  clearing +1000  revenue -1000
    p1  JE4  04  bank +2883  fees +117  clearing -3000
"""
BY_PAYOUT = """
    j1  po_1  04  clearing +2883  fees +117  revenue -3000
    p1  po_1  04  bank +2883  clearing -2883
"""
ONE_JOURNAL = "j1  JE1  04  clearing +3000  revenue -3000  clearing -3000  bank +2883  fees +117"


@pytest.mark.parametrize(
    ("match_by", "ledger"),
    [
        ("day", DAILY),
        ("day", DAILY_GROSS),
        ("payout", BY_PAYOUT),
        ("payout", BY_PAYOUT.replace("po_1", "-")),
        ("payout", ONE_JOURNAL),
    ],
)
def test_correct_summary_books_raise_no_break(match_by, ledger):
    run = reconcile(ledger, LINES, match_by=match_by)
    assert (breaks(run), run.alerts) == ([], [])
    assert list(buckets(run).values()) == ["matched"] * 4 + ["in_transit"]
    assert bridge(run) == {"fees_not_booked": 20, "in_transit": -700}
    assert "total of its day or payout" in run.explain("ch_1")


@pytest.mark.parametrize(
    ("match_by", "ledger", "expected"),
    [
        (
            "day",
            DAILY.replace("+970 ", "+971 ").replace("-1000", "-1001"),
            ("amount_mismatch", "2026-09-02", 1),
        ),
        (
            "day",
            DAILY.replace("+970   fees +30", "+975 fees +25"),
            ("fee_mismatch", "2026-09-02", -5),
        ),
        (
            "day",
            DAILY.replace("+970   fees +30  revenue -1000", "+970 revenue -970"),
            ("fee_netted", "2026-09-02", -30),
        ),
        (
            "day",
            DAILY.replace("d1  -  01  clearing +1913  fees +87  revenue -2900  refunds +900", ""),
            ("missing_in_ledger", "2026-09-01", -2000),
        ),
        (
            "payout",
            BY_PAYOUT.replace("po_1", "-")
            .replace("+2883  fees", "+2884 fees")
            .replace("-3000", "-3001"),
            ("amount_mismatch", "po_1", 1),
        ),
        (
            "payout",
            BY_PAYOUT.replace("+2883  fees +117", "+2890 fees +110"),
            ("fee_mismatch", "po_1", -7),
        ),
    ],
)
def test_a_fault_in_a_group_is_one_break(match_by, ledger, expected):
    assert breaks(reconcile(ledger, LINES, match_by=match_by)) == [expected]


@pytest.mark.parametrize(
    ("match_by", "entries"),
    [
        ("day", "- 01 +1913; - 02 +970; - 04 -2883"),
        ("day", "- 01 +2000; - 02 +1000; - 04 -3000"),
        ("day", "- 01 +2000; - 01 -87; - 02 +1000; - 02 -30; - 04 -2883"),
        ("payout", "- 04 +3000; - 04 -117; - 04 -2883"),
        ("reference", "ch_1 01 +2813; re_1 01 -900; ch_2 02 +970; po_1 04 -2883"),
        ("reference", "ch_1 01 +2900; ch_1 01 -87; re_1 01 -900; ch_2 02 +970; JE7 04 -2883"),
    ],
)
def test_an_extract_of_the_clearing_account_alone(match_by, entries):
    def run_of(text):
        rows = (entry.split() for entry in text.split(";"))
        extract = "\n".join(
            f"t{n} {ref} {day} clearing {a}" for n, (ref, day, a) in enumerate(rows)
        )
        settings = {"ledger": {"extract": True}, "gateways": {"default": {"match_by": match_by}}}
        return reconcile(extract, LINES, settings=settings)

    run = run_of(entries)
    assert (breaks(run), run.line_counts) == ([], {"in_transit": 1, "matched": 4})
    assert bridge(run) == {"fees_not_booked": 20, "in_transit": -700}
    assert "Not checked: that transactions balance" in str(run)
    one_more = run_of(
        entries.replace("+970", "+971").replace("+1000", "+1001").replace("+3000", "+3001")
    )
    assert [(bucket, gap) for bucket, _, gap in breaks(one_more)] == [("amount_mismatch", 1)]


RESERVED = LINES.replace("-2883", "-2683") + "l6  rs_1  02  hold -200  payout=po_1\n"
DAILY_RESERVED = DAILY.replace("2883", "2683").replace("+970 ", "+770  reserve +200")


@pytest.mark.parametrize(
    ("match_by", "ledger", "held"),
    [
        ("day", DAILY_RESERVED, {}),
        ("day", DAILY.replace("2883", "2683") + "h1  JE9  02  reserve +200  clearing -200", {}),
        ("day", DAILY.replace("2883", "2683") + "h1  rs_1  03  reserve +200  clearing -200", {}),
        ("day", DAILY.replace("+2883", "+2683  reserve +200"), {}),
        ("day", DAILY.replace("2883", "2683"), {"held": 200}),
        ("payout", BY_PAYOUT.replace("2883", "2683").replace("fees", "reserve +200 fees"), {}),
        ("payout", ONE_JOURNAL.replace("+2883", "+2683  reserve +200"), {}),
    ],
)
def test_a_reserve_may_be_booked_in_the_journal_or_apart_or_not_at_all(match_by, ledger, held):
    run = reconcile(ledger, RESERVED, match_by=match_by)
    assert (breaks(run), bridge(run)) == ([], {"fees_not_booked": 20, "in_transit": -700} | held)


def test_a_release_that_is_all_of_its_day():
    release = "r1  -  15  clearing +200  reserve -200"
    run = reconcile(DAILY_RESERVED + release, RESERVED + "l7  -  15  hold +200", match_by="day")
    assert (breaks(run), buckets(run)["l7"]) == ([], "matched")


@pytest.mark.parametrize(
    ("journal", "difference"),
    [("+771  fees +30  reserve +200  revenue -1001", 1), ("+770  fees +30  revenue -800", -200)],
    ids=["a fault beside the reserve", "sales booked net of it"],
)
def test_a_reserve_hides_no_fault(journal, difference):
    ledger = DAILY.replace("2883", "2683").replace("+970   fees +30  revenue -1000", journal)
    run = reconcile(ledger, RESERVED, match_by="day")
    assert breaks(run) == [("amount_mismatch", "2026-09-02", difference)]


@pytest.mark.parametrize(("day", "payout"), [(770, 2683), (800, 2800)], ids=["net", "gross"])
def test_a_reserve_in_an_extract(day, payout):
    first = 1913 if day == 770 else 2000
    extract = f"d1 - 01 clearing {first}\nd2 - 02 clearing {day}\np1 - 04 clearing -{payout}"
    settings = {"ledger": {"extract": True}, "gateways": {"default": {"match_by": "day"}}}
    run = reconcile(extract, RESERVED, settings=settings)
    assert (breaks(run), buckets(run)["l6"]) == ([], "matched")
