"""Movements and the three pairing rules. Each reference is one case, named for what it shows."""

import pytest

from tests.scenario import breaks, bridge, buckets, reconcile


@pytest.fixture(params=[False, True], ids=["plain pairs summed", "every row"])
def run_of(request):
    return lambda *tables, **options: reconcile(*tables, every_row=request.param, **options)


def test_every_booking_style_equals_its_line(run_of):
    run = run_of(
        """
        t1  gross      01  clearing +2900  revenue -2900
        t2  with_fee   01  clearing +2813  fees +87  revenue -2900
        t3  two_legs   01  clearing +2900  clearing -87  fees +87  revenue -2900
        t4  -          01  clearing +2900  revenue@inherited -2900
        t5  invoiced   01  clearing +2900  receivable@inv_7 -2900
        t6  po_1       03  bank +14239  fees +87  clearing -14326
        """,
        """
        l1  gross      01  charge +2900  fee=87  payout=po_1
        l2  with_fee   01  charge +2900  fee=87  payout=po_1
        l3  two_legs   01  charge +2900  fee=87  payout=po_1
        l4  inherited  01  charge +2900  payout=po_1
        l5  invoiced   01  charge +2900  payout=po_1
        l6  -          03  payout -14239  payout=po_1
        """,
    )
    assert run.line_counts == {"matched": 6}
    assert (breaks(run), run.alerts, bridge(run)) == ([], [], {})
    assert run.payouts["status"].to_list() == ["proven"]
    assert run.matches.select("transaction_id", "settlement_line_id").sort(
        "transaction_id"
    ).rows() == [(f"t{n}", f"l{n}") for n in range(1, 7)]


def test_each_fault_is_one_break(run_of):
    run = run_of(
        """
        t1  one_off     01  clearing +1001  revenue -1001
        t2  netted      01  clearing +971   revenue -971
        t3  no_line     01  clearing +500   revenue -500
        t4  twice       01  clearing +700   revenue -700
        t5  twice       02  clearing +700   revenue -700
        t6  line_twice  01  clearing +800   revenue -800
        t7  euros       01  clearing +900   revenue -900  EUR
        t8  weeks_apart 01  clearing +300   revenue -300
        t9  weeks_apart 21  clearing +300   revenue -300
        """,
        """
        l1  one_off     01  charge +1000
        l2  netted      01  charge +1000  fee=29
        l3  no_entry    01  charge +600
        l4  twice       01  charge +700
        l5  line_twice  01  charge +800
        l6  line_twice  01  charge +800
        l7  euros       01  charge +900
        l8  weeks_apart 22  charge +300
        """,
    )
    assert breaks(run) == [
        ("amount_mismatch", "one_off", 1),
        ("currency_mismatch", "euros", 900),
        ("duplicate_entry", "twice", 700),
        ("duplicate_line", "line_twice", -800),
        ("fee_netted", "netted", -29),
        ("missing_in_gateway", "no_line", 500),
        ("missing_in_gateway", "weeks_apart", 300),
        ("missing_in_ledger", "no_entry", -600),
    ]
    culprits = dict(run.breaks.select("external_ref", "transaction_id").rows())
    assert (culprits["twice"], culprits["weeks_apart"]) == ("t5", "t8")
    assert (buckets(run)["l5"], buckets(run)["l6"]) == ("matched", "duplicate_line")
    assert bridge(run, "EUR") == {"currency_mismatch": 900}
    assert run.breaks["explanation"].null_count() == 0


def test_nothing_matches_falsely(run_of):
    run = run_of(
        """
        t1  -       01  clearing +100  revenue -100
        t2  Case    01  clearing +200  revenue -200
        t3  cancel  01  clearing +1001  revenue -1001
        t4  cancel  02  clearing -401   refunds +401
        t5  signs   01  clearing +300  revenue -300
        t6  INV-0001000000000xxxx  01  clearing +400  revenue -400
        """,
        """
        l1  -       01  charge +100
        l2  case    01  charge +200
        l3  cancel  01  charge +1000
        l4  cancel  02  refund -400
        l5  signs   01  refund -300
        l6  INV-0000000000001xxxx  01  charge +400
        """,
    )
    assert "matched" not in run.line_counts
    assert run.break_counts == {
        "amount_mismatch": 2,
        "missing_in_gateway": 4,
        "missing_in_ledger": 4,
    }


def test_sums_and_netting(run_of):
    run = run_of(
        """
        t1  split     01  clearing +1000  revenue -1000
        t2  voided    01  clearing +500   revenue -500
        t3  voided    02  clearing -500   revenue +500
        t4  refunded  01  clearing +500   revenue -500
        t5  refunded  02  clearing -500   refunds +500
        t6  fixed     01  clearing +1100  revenue -1100
        t7  fixed     02  clearing -100   revenue +100
        t8  misstated 01  clearing +1100  revenue -1100
        t9  misstated 02  clearing -100   refunds +100
        ta  partial   01  clearing +9000  revenue -9000
        tb  partial   02  clearing -1000  refunds +1000
        tc  partial   03  clearing -1500  refunds +1500
        """,
        """
        l1  split     01  charge +600
        l2  split     02  charge +400
        l3  fixed     01  charge +1000
        l4  misstated 01  charge +1000
        l5  partial   01  charge +9000
        l6  partial   02  refund -1000
        l7  partial   03  refund -1499
        """,
    )
    assert breaks(run) == [
        ("amount_mismatch", "misstated", 100),
        ("amount_mismatch", "partial", -1),
        ("missing_in_gateway", "misstated", -100),
        ("missing_in_gateway", "refunded", -500),
        ("missing_in_gateway", "refunded", 500),
    ]
    assert "reversed" in run.explain("voided")


def test_corrections_fold(run_of):
    run = run_of(
        """
        t1  undone    01  clearing +500   revenue -500
        t2  JE-9      02  clearing -500   other +500     corrects=t1
        t3  chain     01  clearing +1000  revenue -1000
        t4  chain     02  clearing +50    other -50      corrects=t3
        t5  -         03  clearing -20    other +20      corrects=t4
        t6  refund    01  clearing +700   revenue -700
        t7  refund    02  clearing -700   revenue +700   corrects=t6
        t8  netted    01  clearing +971   revenue -971
        t9  netted    02  fees +29        revenue -29    memo=recon-corrects:t8
        ta  typo      01  clearing +300   revenue -300
        tb  typo      02  clearing -300   clearing@retyped +300  corrects=ta
        tc  circle    01  clearing +10    revenue -10    corrects=td
        td  circle    01  clearing +20    revenue -20    corrects=tc
        te  double    01  clearing +900   revenue -900
        tf  double    02  clearing -900   refunds +900
        tg  double    02  clearing -900   refunds +900
        th  double    03  clearing +900   refunds -900   corrects=tg
        """,
        """
        l1  chain     01  charge +1030
        l2  refund    01  charge +700
        l3  refund    02  refund -700
        l4  netted    01  charge +1000  fee=29
        l5  retyped   01  charge +300
        l6  circle    01  charge +30
        l7  double    01  charge +900
        l8  double    02  refund -900
        """,
    )
    assert (breaks(run), run.line_counts, bridge(run)) == ([], {"matched": 8}, {})
    assert [entry["transaction_id"] for entry in run.explain("undone").facts.entries][::2] == [
        "t1",
        "t2",
    ]


def test_a_refund_booked_as_a_reversal_has_time_for_its_line(run_of):
    tables = (
        """
        t1  ch_1  01  clearing +700  revenue -700
        t2  ch_1  21  clearing -700  revenue +700  corrects=t1
        """,
        "l1  ch_1  01  charge +700",
    )
    assert bridge(run_of(*tables, as_of="2026-09-24")) == {"in_transit": -700}
    assert breaks(run_of(*tables, as_of="2026-09-25")) == [("missing_in_ledger", "ch_1", -700)]


def test_converted_lines(run_of):
    run = run_of(
        """
        t1  rounding  01  clearing +1101  revenue -1101
        t2  rate      01  clearing +1111  revenue -1111
        t3  far       01  clearing +1112  revenue -1112
        t4  original  01  clearing +1000  revenue -1000  EUR
        t5  orig_off  01  clearing +1001  revenue -1001  EUR
        t6  two_lines 01  clearing +2202  revenue -2202
        """,
        """
        l1  rounding  01  charge +1100  paid=1000EUR
        l2  rate      01  charge +1100  paid=1000EUR
        l3  far       01  charge +1100  paid=1000EUR
        l4  original  01  charge +1100  paid=1000EUR
        l5  orig_off  01  charge +1100  paid=1000EUR
        l6  two_lines 01  charge +1100  paid=1000EUR
        l7  two_lines 01  charge +1100  paid=1000EUR
        """,
        fx_tolerance_percent=1,
    )
    assert list(buckets(run).values()) == [
        "fx_rounding", "fx_rate", "fx_difference", "matched", "amount_mismatch",
        "fx_rounding", "fx_rounding",
    ]  # fmt: skip
    assert breaks(run) == [("amount_mismatch", "orig_off", 1), ("fx_difference", "far", 12)]
    assert bridge(run) == {
        "conversion": -2200,
        "fx_difference": 12,
        "fx_rate": 11,
        "fx_rounding": 3,
    }
    assert bridge(run, "EUR") == {"amount_mismatch": 1, "conversion": 2000}
    rounded = run.sql("FROM explained WHERE external_ref = 'rounding'")
    assert rounded.select("transaction_id", "line_id", "difference").rows() == [("t1", "l1", 1)]
    assert rounded["explanation"][0] in run.explain(rounded["break_id"][0])


def test_holds_conversions_and_fees_are_no_breaks(run_of):
    run = run_of(
        """
        t1  -     02  clearing -1000  trading +1000  EUR
        t1  -     02  clearing +1100  trading -1100
        t2  ch_1  01  clearing +5001  revenue -5001
        """,
        """
        l1  -     01  hold -250
        l2  cv_1  02  conversion -1000  EUR
        l3  cv_1  02  conversion +1100
        l4  -     03  fee -30
        l5  ch_1  01  charge +5000
        l6  ch_1  01  hold +40
        """,
    )
    assert run.line_counts == {"amount_mismatch": 1, "conversion": 2, "fee": 1, "held": 2}
    assert bridge(run) == {"amount_mismatch": 1, "fees_not_booked": 30, "held": 210}


def test_equal_amounts_prefer_the_window_then_age(run_of):
    run = run_of(
        """
        t1  sub  01  clearing +900  revenue -900
        t2  sub  08  clearing +900  revenue -900
        t3  sub  15  clearing +900  revenue -900
        t4  sub  16  clearing +900  revenue -900
        t5  sub  22  clearing +900  revenue -900
        """,
        """
        l1  sub  09  charge +900
        l2  sub  16  charge +900
        l3  sub  21  charge +900
        l4  sub  30  charge +900
        """,
    )
    pairs = dict(run.matches.select("settlement_line_id", "transaction_id").rows())
    assert pairs == {"l1": "t2", "l2": "t3", "l3": "t4", "l4": "t1"}
    assert run.breaks.select("bucket", "transaction_id").rows() == [("missing_in_gateway", "t5")]


def test_gateways_keep_their_references_apart():
    import recon
    from tests.scenario import END, gateway, ledger

    run = recon.reconcile(
        ledger("""
            t1  1  01  stripe +100  revenue -100
            t2  2  01  stripe +97  adyen@3 +200  fees +3  revenue -300
        """),
        {
            "stripe": gateway("l2  2  01  charge +100  fee=3"),
            "adyen": gateway("l1  1  01  charge +100\nl2  3  01  charge +200"),
        },
        as_of=END,
        through=END,
        gateways={"stripe": {"clearing_account": "stripe"}, "adyen": {"clearing_account": "adyen"}},
    )
    assert sorted(run.breaks.select("gateway", "bucket", "external_ref").rows()) == [
        ("adyen", "missing_in_ledger", "1"),
        ("stripe", "missing_in_gateway", "1"),
    ]


def test_a_correction_takes_the_reference_of_an_entry_that_missed_clearing(run_of):
    run = run_of(
        """
        t1  ch_1  01  receivable +900  revenue -900
        t2  je_1  02  clearing +900  receivable -900  corrects=t1
        t3  -     03  bank +900  receivable -900
        t4  je_2  03  receivable +900  clearing -900  corrects=t3
        """,
        """
        l1  ch_1  01  charge +900  payout=po_1
        l2  -     03  payout -900  payout=po_1
        """,
    )
    assert (breaks(run), buckets(run)) == ([], {"l1": "matched", "l2": "matched"})


def test_an_entry_does_not_net_against_an_opening_item_whose_accounts_are_unknown(run_of):
    item = {"side": "ledger", "external_ref": "a", "amount": 9, "currency": "USD"}
    run = run_of(
        "t1 a 02 clearing -9 refunds +9",
        "l1 b 02 charge +5",
        start_date="2026-09-01",
        opening_items=[item | {"date": "2026-08-30"}],
    )
    assert [found[1:] for found in breaks(run) if found[1] == "a"] == [("a", -9), ("a", 9)]


def test_an_extract_may_show_a_fee_leg_after_all(run_of):
    run = run_of(
        """
        t1  ch_1  01  clearing +900  revenue -900
        t2  ch_1  01  clearing -33  fees +3  other +30
        t3  po_1  03  clearing -875  fees +5  bank +870
        """,
        """
        l1  ch_1  01  charge +900  fee=30  payout=po_1
        l2  -     03  payout -870  payout=po_1
        """,
        settings={"ledger": {"extract": True}},
    )
    assert sum(bridge(run).values()) == -8
