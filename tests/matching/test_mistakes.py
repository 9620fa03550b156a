"""Ordinary mistakes that leave the bridge whole. Each is one break, and its remedy clears it."""

import random

import polars as pl
import pytest

from recon import RefusedError
from recon.model.buckets import label_of
from recon.views import discrepancy
from tests import scenario
from tests.matching.test_properties import tangle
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
    items = run.bridge_items
    assert items["day"].is_not_null().all()
    sums = items.group_by("gateway", "currency", "row").agg(pl.sum("amount"))
    assert sorted(sums.rows()) == run.sql("FROM bridge ORDER BY ALL").rows()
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
        ("bank +499 suspense +1", None, 1),
        ("bank +485 bank_charges +15", None, None),
        ("bank +485 bank_charges +15", "10 +500 po_2", 15),
        ("bank +500 bank -40 rent +40", None, None),
        ("bank +300 bank +200", None, None),
        ("bank +50 suspense +450", "10 +500 po_2", 450),
    ],
)
def test_a_payout_that_misses_the_bank_account(legs, bank, difference):
    run = run_of(f"{SALE}p2 po_2 09 {legs} clearing -500", NAMED + PAID, bank)
    assert found(run) == [("payout_misbooked", "po_2", difference)] * bool(difference)


@pytest.mark.parametrize("account", ["bank", "revenue"])
def test_a_payout_that_came_back_must_leave_the_bank_account(account):
    run = run_of(f"b3 po_3 22 {account} -700 clearing +700", "f3 po_3 22 adjustment +700")
    assert found(run) == [("payout_misbooked", "po_3", -700)] * (account != "bank")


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


HOLD, RELEASE = "h1 rs_1 02 hold -500\n", "h2 rs_2 10 hold +500\n"
HELD = "r1 rs_1 02 reserve +500 clearing -500\n"
RELEASED = "r2 rs_2 10 reserve -500 clearing +500\n"


@pytest.mark.parametrize(
    ("entries", "lines", "expected"),
    [
        ("", HOLD + RELEASE, []),
        (HELD, HOLD, []),
        (HELD + RELEASED, HOLD + RELEASE, []),
        (HELD, HOLD + RELEASE.replace(" 10 ", " 28 "), []),
        (HELD, HOLD + RELEASE, [("hold_mismatch", "rs_2", -500)]),
        (RELEASED, HOLD + RELEASE, [("hold_mismatch", "rs_1", 500)]),
        ("", RELEASE, [("hold_mismatch", "rs_2", -500)]),
        ("", HOLD + RELEASE.replace("500", "800"), [("hold_mismatch", "rs_2", -300)]),
        (
            HELD,
            HOLD + RELEASE + "h3 x 11 hold -70\nh4 x 15 hold +70",
            [("hold_mismatch", "rs_2", -500)],
        ),
        (HELD.replace("500", "400") + RELEASED, HOLD + RELEASE, [("amount_mismatch", "rs_1", 100)]),
    ],
)
def test_a_hold_and_its_release_are_booked_both_or_neither(entries, lines, expected):
    assert found(run_of(entries, lines)) == expected


@pytest.mark.parametrize(
    ("entries", "lines", "words"),
    [
        (HELD, HOLD + RELEASE + "h3 x 11 hold -70", "released 5.00 USD .* but not its release"),
        (RELEASED, HOLD + RELEASE, "held back 5.00 USD .* but not the hold"),
        ("", RELEASE, "not known to have held"),
    ],
)
def test_a_hold_mismatch_says_which_half_is_missing(entries, lines, words):
    assert run_of(entries, lines).breaks["explanation"].str.contains(words).item()


@pytest.mark.parametrize("booked", [HELD, RELEASED])
def test_other_holds_do_not_hide_half_of_one_that_has_a_reference(booked):
    entries = booked.replace("rs_2", "rs_1") + "r3 rs_3 11 reserve +900 clearing -900"
    lines = HOLD + RELEASE.replace("rs_2", "rs_1") + "h3 rs_3 11 hold -900\nh4 rs_4 11 hold -900"
    difference = -500 if booked == HELD else 500
    assert found(run_of(entries, lines)) == [("hold_mismatch", "rs_1", difference)]


def test_a_hold_from_before_the_start_may_be_released():
    opening = {"USD": {"gateway_balance": 0, "ledger_balance": 500, "held": 500}}
    assert found(run_of("", RELEASE, start_date="2026-09-01", opening=opening)) == []
    earlier = HOLD.replace(" 02 ", " 08-02 ")
    for entries in ("", RELEASED):
        assert found(run_of(entries, earlier + RELEASE, start_date="2026-09-01")) == []


def exchange(name, day, out=10000, into=9000, currency="EUR", ref=None):
    head = f"{name} {ref or name} {day}"
    return (
        f"{head} clearing {-out} trading {out}\n{head} clearing {into} trading {-into} {currency}\n"
    )


OUT, IN = "c1 cv_1 08 conversion -10000\n", "c2 cv_2 08 conversion +9000 EUR\n"
AGAIN = "c3 - 09 conversion -5000\nc4 - 09 conversion +4400 EUR\n"
KEPT = "s1 ch_e 07 clearing +10000 revenue -10000\n"
SETTLED = "k1 ch_e 07 charge +9000 paid=10000USD EUR\n"


@pytest.mark.parametrize(
    ("entries", "lines", "differences"),
    [
        (exchange("x", "09"), OUT + IN, None),
        (exchange("x", "10", 15000, 13400), OUT + IN + AGAIN, None),
        (exchange("x", "08"), OUT + IN.replace(" 08 ", " 09 "), None),
        ("", (OUT + IN).replace(" 08 ", " 28 "), None),
        (exchange("x", "09", into=90000), OUT + IN, {"EUR": 81000}),
        (exchange("x", "09", into=90000, ref="cv_1"), OUT + IN, {"EUR": 81000}),
        (exchange("x", "09", 1000, 900), OUT + IN, {"EUR": -8100, "USD": 9000}),
        (exchange("x", "09", currency="GBP"), OUT + IN, {"EUR": -9000, "GBP": 9000}),
        (exchange("x", "09"), OUT, {"EUR": 9000}),
        (exchange("x", "09"), "", {"EUR": 9000, "USD": -10000}),
        (exchange("x", "09") + exchange("y", "09"), OUT + IN, {"EUR": 9000, "USD": -10000}),
        ("", OUT + IN, {"EUR": -9000, "USD": 10000}),
        ("", OUT, {"USD": 10000}),
        ("x cv_1 08 clearing -10000 trading +10000", OUT, {"USD": 0}),
        (
            exchange("x", "09", into=90000)
            + exchange("u", "20", -10000, -90000)
            + exchange("y", "20"),
            OUT + IN,
            None,
        ),
        (KEPT, SETTLED, None),
        (KEPT + exchange("x", "20"), SETTLED, None),
        (KEPT + exchange("x", "20", 5000, 4480), SETTLED, None),
        (KEPT + exchange("x", "20", into=8000, ref="ch_e"), SETTLED, {"EUR": -1000}),
        (KEPT + exchange("x", "20", into=90000), SETTLED, {"EUR": 81000}),
    ],
)
def test_a_conversion_is_booked_as_the_gateway_made_it(entries, lines, differences):
    run = run_of(entries, lines)
    assert [bucket for bucket, *_ in found(run)] == ["conversion_mismatch"] * bool(differences)
    query = "SELECT currency, difference FROM case_differences SEMI JOIN breaks USING (break_id)"
    assert dict(run.sql(query).rows()) == (differences or {})


def test_a_conversion_may_be_misdated():
    assert found(run_of(exchange("x", "08-01"), OUT + IN)) == [("misdated", "cv_2", 0)]


def test_a_summary_book_may_convert_under_a_journal_number():
    days = "d1 - 01 clearing +1000 revenue -1000\n", "l1 ch_1 01 charge +1000\n" + OUT + IN
    run = scenario.reconcile(days[0] + exchange("x", "09"), days[1], match_by="day")
    assert found(run) == []


def test_a_conversion_in_two_currencies_is_told_and_decided_whole(tmp_path):
    book = new_book(tmp_path, "", LEDGER, LINES + OUT + IN)
    book.reconcile(END)
    desk = book.review("ana")
    (name,) = desk.run.breaks["break_id"]
    assert "converted 90.00 EUR and -100.00 USD" in desk.run.explain(name)
    assert desk.run.explain(name).facts.line_count == 2
    desk.accept([name], "Kept in dollars")
    run = book.reconcile(END)
    assert found(run) == []
    assert scenario.bridge(run, "EUR") == {"accepted": -9000}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("21 -200 ACME PAY TRANSFER", []),
        ("", [("missing_in_bank", "po_4", -200)]),
        ("21 -900 po_4", [("bank_mismatch", "po_4", 700)]),
        ("21 -900 ACME PAY TRANSFER", [("missing_in_bank", "po_4", -200)]),
    ],
)
def test_a_payout_may_draw_on_the_bank(line, expected):
    entries = "t4 re_4 17 clearing -200 refunds +200\np4 po_4 21 bank -200 clearing +200"
    lines = "l4 re_4 17 refund -200 payout=po_4\nm4 - 21 payout +200 payout=po_4"
    assert found(run_of(entries, lines, line or "22 -1 rent")) == expected


def test_feeds_that_have_stopped_are_alerts_but_block_no_earlier_close(tmp_path):
    book = new_book(tmp_path, "", LEDGER, LINES)
    assert found(book.reconcile("2026-10-31")) == []
    run = book.reconcile("2026-12-31")
    assert found(run) == found(book.last_run()) == ["stale_feed"] * 2
    assert "reaches only 2026-09-30" in run.alerts[0].message
    assert book.close("2026-09", as_of="2026-12-31")


def test_a_feed_is_held_to_its_own_rhythm_or_the_stated_one():
    days = range(1, 9)
    entries = "\n".join(f"t{n} c{n} 0{n} clearing +5 revenue -5" for n in days)
    lines = "\n".join(f"l{n} c{n} 0{n} charge +5" for n in days)

    def alerts(as_of, **options):
        return found(scenario.reconcile(entries, lines, as_of=as_of, through=None, **options))

    assert alerts("2026-09-15") == []
    assert alerts("2026-09-16") == ["stale_feed"] * 2
    slow = {"gateways": {"default": {"expected_every_days": 30}}}
    assert alerts(END, settings=slow) == ["stale_feed"]
    assert alerts(END, settings=slow | {"ledger": {"expected_every_days": 30}}) == []


def in_2062(rows, column):
    return rows.with_columns(pl.col(column).dt.replace(year=2062))


def test_rows_dated_after_they_came_are_alerts_until_corrected(tmp_path):
    book = new_book(tmp_path, "", LEDGER, LINES)
    entries, lines = scenario.ledger(SALE), scenario.gateway("l2 ch_2 07 charge +500")
    book.ingest_ledger(in_2062(entries, "occurred_at"))
    book.ingest_settlements(in_2062(lines, "reported_at"))
    run = book.reconcile(END)
    assert found(run) == ["future_dated"] * 2
    assert "t2 of 5.00 USD" in run.alerts[1].message
    assert "dated 2062-09-07" in run.alerts[1].message
    book.ingest_ledger(entries, supersede=True)
    book.ingest_settlements(lines, supersede=True)
    assert found(book.reconcile(END)) == []


def test_a_gateway_with_no_lines_and_an_unknown_account_is_an_alert(tmp_path):
    settings = '[gateways.stripe]\n[gateways.paypal]\nclearing_account = "paypl"'
    book = new_book(tmp_path, settings, LEDGER + "t9 pp_1 02 paypal +80 revenue -80")
    book.ingest_settlements(scenario.gateway(LINES), gateway="stripe", through=END)
    assert found(book.reconcile(END)) == ["unused_gateway"]


def test_the_rows_of_a_bridge_open_onto_items_with_their_days(tmp_path):
    entries = LEDGER + KEPT + "t0 ch_0 08-03 clearing +40 revenue -40\nt5 ch_5 29 clearing +9 a -9"
    lines = LINES + SETTLED + HOLD + "l6 ch_6 29 charge +300 fee=8 payout=po_6 arrives=10-02"
    book = new_book(tmp_path, "start_date = 2026-09-01", entries, lines)
    book.ingest_bank(scenario.bank(BANK + "10 +4000 ACME PAY TRANSFER"), through=END)
    fresh = book.reconcile(END)
    for run in (fresh, book.last_run()):
        assert found(run) == [("unexplained_deposit", None, -4000)]
        items = run.bridge_items.filter(currency="USD").with_columns(
            pl.col("day", "due").dt.strftime("%m-%d")
        )
        assert items.select("row", "external_ref", "day", "due", "amount").rows() == [
            ("before_start", "ch_0", "08-03", None, 40),
            ("conversion", "ch_e", "09-07", None, 10000),
            ("fees_not_booked", "po_6", "09-29", "10-07", 8),
            ("held", "rs_1", "09-02", "03-01", 500),
            ("in_transit", "ch_5", "09-29", "10-02", 9),
            ("in_transit", "ch_6", "09-29", "10-02", -300),
        ]
    assert "held by the gateway, 5.00 USD, has 1 item" in run.explain("held")
    assert "2026-09-10  2026-09-15  ACME PAY TRANSFER" in run.explain("unexplained_deposit")
    assert run.export("bridge_items", tmp_path / "items.csv") == 7


WRONG = exchange("x", "09", into=90000)
UNDONE = exchange("u", "18", -10000, -90000, ref="x")


@pytest.mark.parametrize(
    ("entries", "lines"),
    [
        (HELD + "u1 rs_1 18 reserve -500 clearing +500 corrects=r1", HOLD + RELEASE),
        (RELEASED + "u2 rs_2 18 reserve +500 clearing -500 corrects=r2", HOLD + RELEASE),
        (WRONG + UNDONE + exchange("y", "18", ref="x"), OUT + IN),
        (WRONG + UNDONE.replace("\n", " corrects=x\n") + exchange("y", "18"), OUT + IN),
        (WRONG + "u x 18 clearing -81000 trading +81000 EUR corrects=x", OUT + IN),
    ],
)
def test_a_reversal_clears_a_hold_or_a_conversion(entries, lines):
    assert found(run_of(entries, lines)) == []


def test_a_conversion_booked_in_two_entries_can_be_matched_by_hand(tmp_path):
    entries = "a je1 09 clearing -10000 trading +10000\nb je2 09 clearing 9000 trading -9000 EUR"
    book = new_book(tmp_path, "", LEDGER + entries, LINES + OUT + IN)
    desk = book.review("ana", END)
    desk.match(desk.run.breaks["break_id"].to_list(), "One entry a currency")
    assert found(book.reconcile(END)) == []


def test_each_new_break_is_in_the_report_and_blocks_the_close_until_accepted(tmp_path):
    entries = LEDGER + SALE + HELD + WRONG + "t7 ch_7 07-02 clearing +300 revenue -300\n"
    entries += "p7 po_7 22 suspense +300 clearing -300"
    lines = LINES + NAMED + HOLD + RELEASE + OUT + IN
    lines += "l7 ch_7 18 charge +300 payout=po_7\nm7 - 22 payout -300 payout=po_7"
    book = new_book(tmp_path, "", entries, lines)
    book.ingest_bank(scenario.bank(BANK + "10 +40 ACME PAY\n23 +300 po_7"), through=END)
    desk = book.review("ana", END)
    names = desk.run.break_counts
    assert list(names.values()) == [1] * 6
    causes = discrepancy.breaks(desk.run).markup
    assert all(label_of(name) in causes for name in names)
    with pytest.raises(RefusedError) as refusal:
        book.close("2026-07-01..2026-09-30", as_of=END)
    assert {blocker.bucket for blocker in refusal.value.blockers} == set(names)
    desk.accept(desk.run.breaks["break_id"].to_list(), "Known, and to be corrected")
    assert found(book.reconcile(END)) == []
    assert book.close("2026-07-01..2026-09-30", as_of=END)


@pytest.mark.parametrize("seed", range(2))
def test_any_holds_and_conversions_give_one_result_by_every_route(tmp_path, seed):
    rng = random.Random(seed)
    entries, lines = (rows + "\n" for rows in tangle(rng, 30))
    for n in range(15):
        day, ref = f"{rng.randint(1, 28):02d}", rng.choice(["-", f"r{n}", f"cv{n}"])
        out, into = rng.choice([100, 200]), rng.choice([90, 180])
        lines += f"o{n} {ref} {day} conversion {-out}\n" * (rng.random() < 0.9)
        lines += f"i{n} {ref} {day} conversion {into} EUR\n" * (rng.random() < 0.9)
        entries += exchange(f"e{n}", day, out, rng.choice([into, 90]), ref=rng.choice([ref, None]))
    book = new_book(tmp_path, "start_date = 2026-09-03", entries, lines)
    book.reconcile("2026-09-20")
    runs = book.reconcile(END), book.reconcile(END, every_row=True), book.last_run()
    assert "conversion_mismatch" in runs[0].break_counts
    results = [(found(run), run.breaks.rows(), run.bridge_items.rows()) for run in runs]
    assert results[0] == results[1] == results[2]
