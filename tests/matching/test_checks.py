"""The checks across references, and the alerts."""

import pytest

import recon
from recon.matching.work import sql
from tests.scenario import END, breaks, bridge, gateway, new_book, reconcile

SALES = """
    t1  ch_1  01  clearing +2900  revenue -2900
    t2  ch_2  01  clearing +1000  revenue -1000
"""
LINES = """
    l1  ch_1  01  charge +2900  fee=87  payout=po_1
    l2  ch_2  01  charge +1000  fee=30  payout=po_1
"""
PAYOUT = "t9  po_1  03  bank +3783  fees +117  clearing -3900"
PAYOUT_LINE = "l9  -  03  payout -3783  payout=po_1"
LATE = {"as_of": "2026-11-30", "through": "2026-11-30"}


def test_a_payout_that_differs_from_its_lines():
    run = reconcile(
        SALES + "t9  po_1  03  bank +3700  fees +117  clearing -3817",
        LINES + "l9  -  03  payout -3700  payout=po_1",
    )
    assert breaks(run) == [("payout_mismatch", "po_1", 83)]


def test_a_payout_is_not_judged_before_its_own_line():
    run = reconcile(SALES + PAYOUT, LINES + PAYOUT_LINE, as_of="2026-09-02")
    assert (breaks(run), run.payouts["status"].to_list()) == ([], ["pending"])
    assert bridge(run) == {"fees_not_booked": 117}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (LINES.replace("l2", "#").split("#")[0], ("missing_in_gateway", "ch_2", 1000)),
        (LINES.replace("+1000", "+1001"), ("amount_mismatch", "ch_2", -1)),
        (LINES + "l3 ch_2 01 charge +1000 fee=30 payout=po_1\n", ("duplicate_line", "ch_2", -1000)),
        (LINES.replace("fee=30", "fee=31"), ("payout_mismatch", "po_1", -1)),
    ],
)
def test_a_gap_that_is_one_items_is_reported_once(lines, expected):
    assert breaks(reconcile(SALES + PAYOUT, lines + PAYOUT_LINE, **LATE)) == [expected]


@pytest.mark.parametrize(
    "ledger",
    [
        "t1  ch_1  01  clearing +2900  revenue -2900\n" + PAYOUT,
        "t1 ch_1 01 clearing +2813 fees +87 revenue -2900\nt9 po_1 03 bank +3783 clearing -3783",
    ],
    ids=["fees with the payout", "fees with each charge"],
)
def test_an_open_items_fee_is_no_second_break(ledger):
    assert breaks(reconcile(ledger, LINES + PAYOUT_LINE)) == [("missing_in_ledger", "ch_2", -1000)]


def test_fees_that_differ_for_a_payout():
    short = SALES + "t9  po_1  03  bank +3783  fees +110  clearing -3893\n"
    run = reconcile(short, LINES + PAYOUT_LINE)
    assert (breaks(run), bridge(run)) == ([("fee_mismatch", "po_1", -7)], {"fee_mismatch": 7})
    assert (
        breaks(reconcile(short + "ta  po_1  09  fees +7  clearing -7", LINES + PAYOUT_LINE)) == []
    )


def test_a_fee_line_booked_without_its_reference():
    run = reconcile(
        SALES
        + "t8  -  02  fees +50  clearing -50\nt9  po_1  03  bank +3733  fees +117  clearing -3850",
        LINES + "l8  fee_1  02  fee -50  payout=po_1\nl9  -  03  payout -3733  payout=po_1",
        **LATE,
    )
    assert (breaks(run), bridge(run)) == ([], {})


@pytest.mark.parametrize(
    ("invoice", "as_of", "expected"),
    [
        ("", "2026-10-05", []),
        ("", "2026-10-06", [("fee_mismatch", "2026-09", -117)]),
        ("ti  inv  30     fees +117  clearing -117", "2026-11-30", []),
        ("ti  inv  10-20  fees +117  clearing -117", "2026-11-30", []),
        (
            "ti  inv  10-02  fees +118  clearing -118",
            "2026-11-30",
            [("fee_mismatch", "2026-09", 1)],
        ),
    ],
)
def test_fees_booked_monthly(invoice, as_of, expected):
    ledger = SALES + "t9  po_1  03  bank +3783  clearing -3783\n" + invoice
    run = reconcile(ledger, LINES + PAYOUT_LINE, as_of=as_of, through=as_of, fees_booked="monthly")
    assert breaks(run) == expected


def test_a_payout_under_another_reference_pairs_by_amount_if_unique():
    journal = "t{0}  JE-{0}  0{0}  bank +500  clearing -500\n"
    sales = "t1  ch_1  01  clearing +1000  revenue -1000\n"
    lines = "l1  ch_1  01  charge +1000\nl3  -  03  payout -500  payout=po_3\n"
    run = reconcile(sales + journal.format(4), lines)
    assert (breaks(run), run.payouts["status"].to_list()) == ([], ["covered"])
    assert "only two of that amount" in run.explain("t4")
    tied = reconcile(sales + journal.format(2) + journal.format(4), lines)
    assert tied.break_counts == {"missing_in_gateway": 2, "missing_in_ledger": 1}


def test_a_payout_with_no_list_is_held_against_the_running_balance():
    run = reconcile(
        """
        t1  ch_1  01  clearing +1000  revenue -1000
        t2  po_1  02  bank +1200  clearing -1200
        t3  ch_2  03  clearing +500  revenue -500
        t4  po_2  04  bank +500  clearing -500
        """,
        """
        l1  ch_1  01  charge +1000
        l2  -     02  payout -1200  payout=po_1
        l3  ch_2  03  charge +500
        l4  -     04  payout -500  payout=po_2
        """,
    )
    assert breaks(run) == [("payout_mismatch", "po_1", -200)]


def test_payouts_are_implied_until_their_row_comes():
    lines = LINES.replace("po_1", "po_1 arrives=14")
    waiting = reconcile(SALES + PAYOUT, lines, as_of="2026-09-13")
    assert (breaks(waiting), waiting.payouts["status"].to_list()) == ([], ["pending"])
    implied = reconcile(SALES + PAYOUT, lines)
    assert implied.payouts.select("status", "amount").rows() == [("implied", 3783)]
    assert (breaks(implied), implied.summary()["bridge"][0]["gateway_balance"]) == ([], 0)
    assert reconcile(SALES + PAYOUT, lines + PAYOUT_LINE).payouts["status"].to_list() == ["proven"]
    assert breaks(reconcile(SALES, lines)) == [("missing_in_ledger", "po_1", 3783)]


def test_a_failed_payout_booked_as_a_reversal():
    run = reconcile(
        SALES + PAYOUT + "\nta  po_1  08  bank -3783  clearing +3783  corrects=t9",
        LINES + PAYOUT_LINE + "\nla  txn_a  08  adjustment +3783  of=po_1",
    )
    assert (breaks(run), run.line_counts) == ([], {"matched": 4})


def test_over_refunds():
    run = reconcile(
        """
        t1  ch_1  01  clearing +1000  revenue -1000
        t2  re_1  02  clearing -600   refunds +600
        t3  re_2  03  clearing -600   refunds +600
        t4  ch_2  01  clearing +1000  revenue -1000
        t5  ch_2  02  clearing -1000  refunds +1000
        t6  ch_2  03  clearing +1000  refunds -1000
        t7  ch_2  04  clearing -1000  refunds +1000
        t8  ch_3  01  clearing +1100  revenue -1100
        t9  ch_3  02  clearing -1150  refunds +1150
        """,
        """
        l1  ch_1  01  charge +1000
        l2  re_1  02  refund -600  of=ch_1
        l3  re_2  03  refund -600  of=ch_1
        l4  ch_2  01  charge +1000
        l5  ch_2  02  refund -1000
        l6  ch_2  03  adjustment +1000
        l7  ch_2  04  refund -1000
        l8  ch_3  01  charge +1100  paid=1000EUR
        l9  ch_3  02  refund -1150  paid=-1000EUR
        """,
    )
    assert breaks(run) == [("over_refund", "ch_1", 200)]
    story = run.explain("ch_1").facts
    assert (story.line_count, story.entry_count) == (3, 6)


def test_reported_balances(tmp_path):
    book = new_book(tmp_path, "", SALES + PAYOUT, LINES + PAYOUT_LINE)
    book.record_balance("2026-09-02", 3783, "usd")
    book.record_balance("2026-09-10", 5, "USD")
    book.record_balance("2026-09-20", 5, "USD")
    assert breaks(book.reconcile(END)) == [("balance_mismatch", "2026-09-10", -5)]
    book.record_balance("2026-09-10", 0, "USD")
    assert breaks(book.reconcile(END)) == [("balance_mismatch", "2026-09-20", -5)]


@pytest.mark.parametrize(
    ("residues", "booked", "alerts"),
    [([1, -1] * 15, False, []), ([1] * 30, False, ["fx_drift"]), ([1] * 30, True, ["fx_drift"])],
)
def test_fx_drift(residues, booked, alerts):
    ledger = [
        f"t{n} ch_{n} 01 clearing {900 + r} revenue {-900 - r}" for n, r in enumerate(residues)
    ]
    if booked:
        ledger += [f"a{n} ch_{n} 02 clearing -1 fx_rounding +1 corrects=t{n}" for n in range(30)]
    lines = [f"l{n}  ch_{n}  01  charge +900  paid=800EUR" for n in range(30)]
    run = reconcile("\n".join(ledger), "\n".join(lines))
    assert (breaks(run), [alert.kind for alert in run.alerts]) == ([], alerts)


def test_old_holds():
    holds = "l7  -  01-05  hold -300\nl8  -  02-05  hold +200\nl9  -  01  hold -900"
    (alert,) = reconcile(SALES, LINES + holds).alerts
    assert alert.kind == "old_hold"
    assert "held 1.00 USD for more than 180 days" in alert.message


def test_wrong_reference():
    lines = """
        l1  txn_1  01  charge +2900  other=charge_id=ch_1
        l2  txn_2  01  charge +1000  other=charge_id=ch_2
    """
    (alert,) = reconcile(SALES, lines).alerts
    assert alert.kind == "wrong_reference"
    assert 'reference_column = "charge_id"' in alert.message


def test_a_ledger_without_the_clearing_account_is_refused():
    with pytest.raises(recon.InputError, match=r"'stripe' never appears.*cash_in_transit, revenue"):
        reconcile(SALES, LINES, clearing_account="stripe")


@pytest.mark.parametrize(
    "corruption",
    [
        "UPDATE bridge_sums SET amount = amount + 1 WHERE name = 'fees_not_booked'",
        "UPDATE bridge_sums SET lines = lines + 1 WHERE name = 'matched'",
        "UPDATE bridge_sums SET name = 'matched'",
        "UPDATE bridge_sums SET name = 'unheard_of' WHERE name = 'fees_not_booked'",
    ],
)
def test_the_proof_fails_on_a_corrupted_result(corruption):
    con = reconcile(SALES, LINES).result.con
    assert not sql.rows(con, "checks/proof")
    con.execute(corruption)
    assert sql.rows(con, "checks/proof")


def test_a_stray_fee_beside_an_open_item_is_told_at_its_own_size():
    run = reconcile(
        """
        t1  ch_1  01  clearing +2813  fees +87  revenue -2900
        t9  po_1  03  bank +3783  fees +20  clearing -3803
        """,
        LINES + PAYOUT_LINE,
    )
    assert breaks(run) == [("fee_mismatch", "po_1", 20), ("missing_in_ledger", "ch_2", -1000)]


def test_a_fee_in_transit_does_not_take_a_line_that_is_booked():
    run = reconcile(
        SALES
        + """
        t7  fee_1  02  fees +50  clearing -50
        t8  fee_2  03  fees +50  clearing -50
        t9  po_1   03  bank +3733  fees +117  clearing -3850
        """,
        LINES + "l8  fee_1  02  fee -50  payout=po_1\nl9  -  03  payout -3733  payout=po_1",
        as_of="2026-09-03",
    )
    assert breaks(run) == []


DISPUTE = "l3  dp_1  02  dispute -1000  fee=150  payout=po_1\n"
DISPUTE_AND_FEE = "l3 dp_1 02 dispute -1000 payout=po_1\nl4 dp_1 02 fee -150 payout=po_1\n"
FEE_APART = (
    "t3 dp_1 02 clearing -1000 chargebacks +1000\nt4 dp_1 02 clearing -150 dispute_fees +150\n"
)
FEE_WITHIN = "t3  dp_1  02  clearing -1150  chargebacks +1000  dispute_fees +150\n"
ADJUSTMENT = "l3  adj_1  02  adjustment -200  payout=po_1\n"


def paid_out(entries, lines, net, fees=117):
    """The two sales and these rows, in a payout that is booked with ``fees``."""
    return (
        f"{SALES}{entries}t9  po_1  03  bank +{net}  fees +{fees}  clearing -{net + fees}",
        f"{LINES}{lines}l9  -  03  payout -{net}  payout=po_1",
    )


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        (paid_out(FEE_APART, DISPUTE, 2633), [("missing_in_gateway", "dp_1", -150)]),
        (paid_out(FEE_WITHIN, DISPUTE_AND_FEE, 2633), [("amount_mismatch", "dp_1", -150)]),
        (
            paid_out(
                FEE_APART
                + FEE_APART.replace("dp_1", "dp_2").replace("t3", "t5").replace("t4", "t6"),
                DISPUTE + DISPUTE.replace("l3  dp_1", "l4  dp_2"),
                1483,
            ),
            [("missing_in_gateway", "dp_1", -150), ("missing_in_gateway", "dp_2", -150)],
        ),
        (
            paid_out("t3 po_1 03 card_fees +117 clearing -117\n", "", 3783, fees=0),
            [("missing_in_gateway", "po_1", -117)],
        ),
        (
            paid_out("t3 adj_1 02 fees +200 clearing -200\n", ADJUSTMENT, 3583),
            [("missing_in_ledger", "adj_1", 200)],
        ),
        (
            paid_out("t3 JE1 02 fees +200 clearing -200\n", ADJUSTMENT, 3583),
            [("missing_in_ledger", "adj_1", 200)],
        ),
        (paid_out("", ADJUSTMENT, 3583, fees=317), [("missing_in_ledger", "adj_1", 200)]),
    ],
    ids=[
        "a dispute's fee on its own account",
        "a dispute's fee line on its own account",
        "two such fees in one payout",
        "a payout's fees on their own account",
        "an adjustment booked as a fee",
        "the same under a journal number",
        "the same among the payout's fees",
    ],
)
def test_money_that_is_a_fee_on_one_side_only_is_one_break(tables, expected):
    run = reconcile(*tables, **LATE)
    assert breaks(run) == expected
    assert run.breaks["explanation"].str.contains("the fees for .* are off the same way").all()
    assert run.breaks["remedy"].str.contains("It seems to be").all()


def test_such_a_fee_is_cleared_by_moving_it_or_by_naming_its_account():
    entries, lines = paid_out(FEE_APART, DISPUTE, 2633)
    named = reconcile(entries, lines, fee_accounts=["processor_fees", "dispute_fees"])
    moved = reconcile(entries + "\nta dp_1 09 fees +150 dispute_fees -150 corrects=t4", lines)
    assert (breaks(named), bridge(named), breaks(moved), bridge(moved)) == ([], {}, [], {})


@pytest.mark.parametrize(
    ("tables", "buckets"),
    [
        (paid_out(FEE_APART, DISPUTE, 2633, fees=110), "missing_in_gateway"),
        (paid_out(FEE_APART.replace("t4 dp_1", "t4 re_7"), DISPUTE, 2633), "missing_in_gateway"),
        (paid_out("", ADJUSTMENT, 3583, fees=316), "missing_in_ledger"),
    ],
    ids=["another fee is wrong too", "only the amount is the same", "the amount is not the same"],
)
def test_an_item_excuses_no_other_fee(tables, buckets):
    assert reconcile(*tables, **LATE).break_counts == {"fee_mismatch": 1, buckets: 1}


def test_one_adjustment_excuses_one_fee():
    run = reconcile(*paid_out("t3 JE1 02 fees +200 clearing -200\n", ADJUSTMENT, 3583, 317), **LATE)
    assert run.break_counts == {"fee_mismatch": 1, "missing_in_ledger": 1}


def test_a_wrong_fee_in_the_export_is_not_told_again_for_its_month():
    entries = SALES + "t9 po_1 03 bank +3783 clearing -3783\nti inv 30 fees +117 clearing -117"
    lines = LINES.replace("fee=30", "fee=31") + PAYOUT_LINE
    run = reconcile(entries, lines, fees_booked="monthly", **LATE)
    assert breaks(run) == [("payout_mismatch", "po_1", -1)]


def test_a_line_that_lacks_its_payout_id_is_one_break():
    lines = LINES.replace("fee=30  payout=po_1", "fee=30") + PAYOUT_LINE
    assert breaks(reconcile(SALES + PAYOUT, lines, **LATE)) == [("payout_mismatch", "po_1", -970)]
    unbooked = reconcile(SALES + PAYOUT, lines + "\nl5  fee_1  02  fee -5", **LATE)
    assert unbooked.break_counts == {"fee_mismatch": 1, "payout_mismatch": 1}


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (SALES + PAYOUT, ("missing_in_gateway", "ch_2", 1000)),
        (SALES.split("t2")[0] + PAYOUT, ("payout_mismatch", "po_1", -970)),
    ],
)
def test_a_reported_balance_over_a_missing_line_is_no_second_break(tmp_path, entries, expected):
    book = new_book(tmp_path, "", entries, LINES.split("l2")[0] + PAYOUT_LINE)
    book.record_balance("2026-09-02", 3783, "USD")
    book.record_balance("2026-09-10", 0, "USD")
    assert breaks(book.reconcile(END)) == [expected]
    book.record_balance("2026-09-20", 970, "USD")
    assert breaks(book.reconcile(END)) == [("balance_mismatch", "2026-09-20", -1940), expected]


def test_a_break_from_before_a_balance_that_was_right_excuses_no_later_one(tmp_path):
    book = new_book(tmp_path, "", SALES, LINES.split("l2")[0])
    book.record_balance("2026-09-10", 2813, "USD")
    book.record_balance("2026-09-20", 3813, "USD")
    assert book.reconcile(END).break_counts == {"balance_mismatch": 1, "missing_in_gateway": 1}


def test_a_reported_balance_past_the_feeds_reach_waits_for_its_lines(tmp_path):
    book = new_book(tmp_path, "", SALES + "t3 ch_3 10-05 clearing +500 revenue -500", LINES)
    book.record_balance("2026-10-05", 4268, "USD")
    for as_of in ("2026-10-06", "2026-10-20"):
        run = book.reconcile(as_of)
        assert (breaks(run), [alert.kind for alert in run.alerts]) == ([], ["stale_feed"])
    book.ingest_settlements(gateway("l3 ch_3 10-05 charge +500 fee=16"))
    assert breaks(book.reconcile("2026-10-06")) == [("balance_mismatch", "2026-10-05", -1)]
