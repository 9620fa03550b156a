"""What a report of the clearing account can show, and ledgers that quote ids or none."""

import pytest

import recon
from tests import scenario
from tests.packages.books import balance, book_of, breaks, report, write

HEADER = "settlement_line_id,external_ref,kind,amount,fee,currency,reported_at,payout_id\n"
SALES = HEADER + "".join(
    f"l{n},INV-{n},charge,9900,317,USD,2026-09-1{n}T10:00:00Z,po_1\n" for n in (1, 2, 3)
)
PAID = SALES + "l4,,payout,-28749,0,USD,2026-09-16T10:00:00Z,po_1\n"
PAYOUT, FEES = "09/17/2026,Transfer,,,,{},-287.49", "09/17/2026,Expense,,,,{},{}"


def payments(*amounts):
    return [f"09/1{n}/2026,Payment,INV-{n},,,A/R,{amount}" for n, amount in enumerate(amounts, 1)]


def amounts(book):
    found = book.reconcile("2026-09-25").breaks
    return found.select("bucket", "ledger_amount", "gateway_amount").rows()


@pytest.mark.parametrize("ledger", ["", "extract = true"])
def test_no_fee_is_invented_in_a_gross_book(tmp_path, ledger):
    entries = payments("99.00", "99.00", "90.00")
    book = book_of(tmp_path, SALES, report(*entries), ledger=ledger)
    assert amounts(book) == [("amount_mismatch", 9000, 9900)]
    book.ingest_ledger(write(tmp_path, report(*entries, "09/16/2026,Journal,INV-3,,,A/R,5.83")))
    assert amounts(book) == [("fee_netted", 9583, 9900)]


def test_a_net_book_is_held_against_the_lines_net(tmp_path):
    book = book_of(tmp_path, SALES, report(*payments("95.83", "95.83", "90.00")))
    assert amounts(book) == [("amount_mismatch", 9000, 9583)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([PAYOUT.format("Checking"), FEES.format("Stripe Fees", "-9.51")], []),
        (["09/17/2026,Deposit,,,,Checking,-297.00"], []),
        ([PAYOUT.format("Checking")], [("fee_mismatch", -951)]),
        ([PAYOUT.format(""), FEES.format("", "-8.51")], [("fee_mismatch", -100)]),
        (
            [PAYOUT.format("Checking"), FEES.format("Rent", "-9.51")],
            [("missing_in_gateway", -951)],
        ),
    ],
    ids=["right", "one deposit", "no fees", "short", "fees as rent"],
)
@pytest.mark.parametrize("number", ["", "po_1"])
def test_the_split_column_checks_fees_and_payouts(tmp_path, rows, expected, number):
    rows = [row.replace("Transfer,", f"Transfer,{number}") for row in rows]
    rows = [row.replace("Expense,", f"Expense,{number and 'E-7'}") for row in rows]
    book = book_of(tmp_path, PAID, report(*payments(*["99.00"] * 3), *rows))
    assert [(bucket, difference) for bucket, _, difference in breaks(book)] == expected


@pytest.mark.parametrize("number", ["", "po_1"])
def test_the_split_column_shows_a_payout_that_missed_the_bank(tmp_path, number):
    payout = PAYOUT.format("Sales").replace("Transfer,", f"Transfer,{number}")
    rows = [payout, FEES.format("Stripe Fees", "-9.51")]
    book = book_of(tmp_path, PAID, report(*payments(*["99.00"] * 3), *rows))
    (alert,) = book.reconcile("2026-10-09").alerts
    assert "Sales" in alert.message
    assert "bank_account" in alert.message


def test_the_ledgers_balance_is_the_reports(tmp_path):
    book = book_of(tmp_path, SALES, report(*payments(*["99.00"] * 3), opening="7262.00"))
    assert balance(book) == 755900
    assert ("Stripe Clearing", 755900) in book.balances().select("account", "balance").rows()
    assert breaks(book) == [("opening_difference", "opening", 726200)]
    with pytest.raises(recon.RefusedError):
        book.close("2026-09", "2026-10-09")


@pytest.mark.parametrize(("opening", "left"), [("100.00", []), ("600.00", [50000])])
def test_the_first_payout_proves_the_opening_balance(tmp_path, opening, left):
    rows = [PAYOUT.format("Checking").replace("287", "387"), FEES.format("Stripe Fees", "-9.51")]
    entries = report(*payments(*["99.00"] * 3), *rows, opening=opening)
    book = book_of(tmp_path, PAID.replace("28749", "38749"), entries)
    assert [difference for *_, difference in breaks(book)] == left


@pytest.mark.parametrize(("opening", "alerts"), [("297.00", []), ("306.00", ["statement_gap"])])
def test_a_later_report_must_open_where_the_book_stands(tmp_path, opening, alerts):
    book = book_of(tmp_path, SALES, report(*payments(*["99.00"] * 3)))
    later = report("10/08/2026,Payment,INV-9,,,A/R,5.00", period="October 2026", opening=opening)
    book.ingest_ledger(write(tmp_path, later))
    assert [alert.kind for alert in book.reconcile("2026-10-09").alerts] == alerts


BY_AMOUNT = '[gateways.default]\nmatch_by = "amount"'


def test_equal_amounts_pair_within_the_window_oldest_first(tmp_path):
    entries = """
        t1  -    02  clearing +500  revenue -500
        t2  JE7  03  clearing +500  revenue -500
        t3  -    16  clearing +700  revenue -700
    """
    lines = """
        l1  ch_1  01  charge +500
        l2  -     02  charge +500
        l3  ch_3  03  charge +500
        l4  ch_4  03  charge +700
    """
    book = scenario.new_book(tmp_path, BY_AMOUNT, entries, lines)
    run = book.reconcile(scenario.END)
    pairs = run.sql("SELECT transaction_id, settlement_line_id FROM matches ORDER BY 1").rows()
    assert pairs == [("t1", "l1"), ("t2", "l2")]
    assert scenario.breaks(run) == [
        ("missing_in_gateway", None, 700),
        ("missing_in_ledger", "ch_3", -500),
        ("missing_in_ledger", "ch_4", -700),
    ]
    book.review("Ana", scenario.END).unmatch("l1", "Another customer's")
    assert len(book.reconcile(scenario.END).breaks) == 5


@pytest.mark.parametrize(
    ("memo", "advice"),
    [
        ("Order {} paid", r"reference_pattern = '\b\d{4}\b' under [ledger]"),
        ("Card sale", 'match_by = "amount" under [gateways.default]'),
    ],
)
def test_the_alert_names_the_setting_that_would_work(tmp_path, memo, advice):
    numbers = range(1001, 1013)
    lines = HEADER + "".join(
        f"l{n},{n},charge,{n}00,0,USD,2026-09-14T10:00:00Z,\n" for n in numbers
    )
    rows = (f"09/14/2026,Payment,,,{memo.format(n)},A/R,{n}.00" for n in numbers)
    (alert,) = book_of(tmp_path, lines, report(*rows)).reconcile("2026-10-09").alerts
    assert (alert.kind, alert.message.endswith(f" Set {advice}.")) == ("wrong_reference", True)
