"""The shipped mappings, the user's own, and the identity of rows that have no id."""

import tomllib
from datetime import date

import pytest

from recon.sources import Statement

SALES = """
    When;Clock;What;Order;Total;Charge;Tax;Way;State
    03-04-26;10:00;Sale;0042;1.000;2,00;0,40;in;done
    03-04-26;10:00;Sale;0042;1.000;2,00;0,40;in;done
    03-04-26;11:00;Sale;0043;5,00;;;in;failed
    04-04-26;10:00;Gift back;0042;7,50;;;out;done
"""
OWN = {
    "columns": {
        "reported_at": "When", "clock": "Clock", "kind": "What", "external_ref": "Order",
        "amount": "Total", "fee": ["Charge", "Tax"], "direction": "Way",
    },
    "signs": {"in": 1, "out": -1},
    "kinds": {"Sale": "charge", "gift back": "refund"},
    "skip": {"State": ["Failed"]},
    "date_format": "%d-%m-%y",
    "decimal_mark": ",",
    "source_timezone": "Europe/Berlin",
    "currency": "eur",
}  # fmt: skip


def test_a_mapping_reads_any_table(lines):
    assert lines(SALES, own=OWN).of("external_ref", "kind", "amount", "fee", "reported_at") == [
        ("0042", "charge", 100000, 240, "2026-04-03 08:00:00"),
        ("0042", "charge", 100000, 240, "2026-04-03 08:00:00"),
        ("0042", "refund", -750, None, "2026-04-04 08:00:00"),
    ]


def test_identical_rows_are_both_real_whatever_the_settings(lines):
    ids = lines(SALES, own=OWN).of("settlement_line_id")
    assert len(set(ids)) == 3
    moved = lines(SALES, own=OWN | {"source_timezone": "UTC"}, reference_column="State")
    assert moved.of("settlement_line_id") == ids


def test_identity_can_be_declared(lines):
    own = OWN | {"identity": ["Order", "What"]}
    before, after = (lines(text, own=own) for text in (SALES, SALES.replace("7,50", "7,60")))
    assert before.of("settlement_line_id") == after.of("settlement_line_id")


def test_an_unknown_direction_is_refused(lines):
    assert "row 5: the direction 'away'" in lines.refusal(SALES.replace("out", "away"), own=OWN)


def test_minor_units_can_have_the_sources_own_decimals(lines):
    own = {
        "columns": {"reported_at": "at", "amount": "units", "currency": "code"},
        "units": "minor",
        "decimals": {"UGX": 2},
        "kinds": {"*": "charge"},
    }
    text = "at,units,code\n2026-01-01,100000,UGX\n2026-01-01,100000,JPY\n"
    assert lines(text, own=own).of("kind", "amount") == [("charge", 1000), ("charge", 100000)]


@pytest.mark.parametrize(
    ("change", "word"),
    [
        ({"columns": OWN["columns"] | {"gross": "Total"}}, "'gross'"),
        ({"columns": {"amount": "Total", "kind": "What"}}, "columns.reported_at"),
        ({"kinds": {"Sale": "sale"}}, "'sale'"),
        ({"negate": ["Charge"]}, "'Charge'"),
        ({"source_timezone": "Berlin"}, "'Berlin'"),
    ],
)
def test_a_wrong_mapping_is_named(lines, change, word):
    message = lines.refusal(SALES, own=OWN | change)
    assert message.startswith("[mappings.own]")
    assert word in message


def test_a_file_that_lacks_a_mapped_column_says_which(lines):
    assert "missing column 'Order'" in lines.refusal(SALES.replace("Order", "Ref"), own=OWN)
    assert "no settlements mapping 'other'" in lines.refusal(SALES, mapping="other")


def test_an_unknown_file_gets_a_mapping_to_start_from(lines):
    text = "Stamp,Type,Ticket,Amount,Cut,Currency\n2026-01-01,charge,T1,10.00,0.30,USD\n"
    message = lines.refusal(text)
    assert "'Stamp', 'Type', 'Ticket'" in message
    own = tomllib.loads(message[message.index("[mappings.") :])["mappings"]["my_export"]
    assert own["columns"]["amount"] == "Amount"
    own["columns"] |= {"reported_at": "Stamp", "external_ref": "Ticket", "fee": "Cut"}
    assert lines(text, own=own).of("external_ref", "amount", "fee") == [("T1", 1000, 30)]


def test_a_shopify_row_keeps_its_id_when_its_payout_is_filled_in(lines):
    text = """
        Transaction Date,Type,Order,Payout Status,Payout Date,Payout ID,Amount,Fee,Net,Currency
        2026-09-01 10:00:00 -0400,charge,#1001,{},2026-09-03,{},50.00,1.75,48.25,USD
    """
    pending, paid = lines(text.format("pending", "")), lines(text.format("paid", "77"))
    assert pending.of("settlement_line_id") == paid.of("settlement_line_id")
    assert (pending[0]["arrives_on"], paid[0]["arrives_on"]) == (None, "2026-09-03")
    assert paid.of("external_ref", "payout_id", "reported_at") == [
        ("#1001", "77", "2026-09-01 14:00:00")
    ]


JOURNAL = """
    Journal No,Date,Account,Debit,Credit,Currency,Reference
    7,2026-09-01,clearing,29.00,,USD,ch_1
    7,2026-09-01,revenue,,14.50,USD,ch_1
    7,2026-09-01,revenue,0.00,14.50,USD,ch_1
"""


def test_a_journal_with_debit_and_credit_columns(legs):
    assert legs(JOURNAL).of("ledger_entry_id", "transaction_id", "amount") == [
        ("7/clearing", "7", 2900),
        ("7/revenue", "7", -1450),
        ("7/revenue#2", "7", -1450),
    ]


def test_an_edited_journal_keeps_its_ids_so_that_the_edit_is_noticed(legs):
    edited = JOURNAL.replace("29.00", "30.00").replace("14.50", "15.00")
    assert legs(edited).of("ledger_entry_id") == legs(JOURNAL).of("ledger_entry_id")


def test_hledgers_positions_are_no_ids(legs):
    def export(*numbers):
        rows = "{0},2026-09-01,cash,5.00,$\n{0},2026-09-01,sales,-5.00,$\n"
        return "txnidx,date,account,amount,commodity\n" + "".join(map(rows.format, numbers))

    assert "set currency" in legs.refusal(export(1))
    first, again = legs(export(1, 2), currency="CAD"), legs(export(8, 9), currency="CAD")
    assert first == again
    assert (len(set(first.of("transaction_id"))), len(set(first.of("ledger_entry_id")))) == (2, 4)


def test_a_quickbooks_journal_dates_only_its_first_lines(legs):
    text = """
        Acme Inc
        Journal

        ,Date,Transaction Type,Num,Name,Memo/Description,Account,Debit,Credit
        ,09/13/2026,Payment,1001,,,Clearing,"1,000.00",
        ,,,,,,Sales,,"1,000.00"
        ,,,,,,,"$1,000.00","$1,000.00"

        ,09/14/2026,Transfer,,,,Checking,5.00,
        ,,,,,,Clearing,,5.00
        TOTAL,,,,,,,"$1,005.00","$1,005.00"
    """
    rows = legs(text, currency="USD")
    assert rows.of("account", "amount", "external_ref", "occurred_at") == [
        ("Clearing", 100000, "1001", "2026-09-13 00:00:00"),
        ("Sales", -100000, "1001", "2026-09-13 00:00:00"),
        ("Checking", 500, None, "2026-09-14 00:00:00"),
        ("Clearing", -500, None, "2026-09-14 00:00:00"),
    ]
    first, second, third, fourth = rows.of("transaction_id")
    assert first == second != third == fourth


QUICKBOOKS = """
    Acme Inc,,,,,,,,
    Account QuickReport,,,,,,,,
    ,Date,Transaction Type,Num,Name,Memo/Description,Split,Amount,Balance
    1200 - Stripe,,,,,,,,
    ,Beginning Balance,,,,,,,10.00
    ,09/13/2026,Sales Receipt,ch_1,,,Sales,"1,000.00","1,010.00"
    ,09/13/2026,Sales Receipt,ch_1,,,Sales,"1,000.00","2,010.00"
    ,09/14/2026,Transfer,po_1,,,Checking,(500.00),"1,510.00"
    Total for 1200 - Stripe,,,,,,,"$1,500.00",
    "Tuesday, Sep 15, 2026 10:00 AM - Accrual Basis"
"""
XERO = """
    Account Transactions
    Date,Source,Description,Reference,Debit,Credit,Running Balance

    1200 - Stripe
    Opening Balance,,,,10.00,0.00,10.00
    13 Sep 2026,Receive Money,,ch_1,"1,000.00",0.00,"1,010.00"
    13 Sep 2026,Receive Money,,ch_1,"1,000.00",0.00,"2,010.00"
    14 Sep 2026,Bank Transfer,,po_1,0.00,500.00,"1,510.00"
    Total 1200 - Stripe,,,,"2,000.00",500.00,"1,510.00"
    Closing Balance,,,,"1,510.00",0.00,"1,510.00"
"""


@pytest.mark.parametrize("text", [QUICKBOOKS, XERO], ids=["QuickBooks", "Xero"])
def test_a_report_of_one_account_has_a_transaction_a_row(legs, text):
    rows = legs(text, currency="USD")
    assert [leg for leg in rows.of("account", "external_ref", "amount") if "Stripe" in leg[0]] == [
        ("1200 - Stripe", "ch_1", 100000),
        ("1200 - Stripe", "ch_1", 100000),
        ("1200 - Stripe", "po_1", -50000),
    ]
    assert len(set(rows.of("transaction_id"))) == 3
    assert 'currency = "USD"' in legs.refusal(text)
    assert "running balance" in legs.refusal(text.replace("2,010", "2,011"), currency="USD")


def bank(*rows, header="Date,Description,Amount,Currency"):
    return "\n".join([header, *rows]) + "\n"


def test_identical_bank_rows_are_both_real_and_overlaps_share_ids(deposits):
    august, september = "2026-08-30,Coffee,-1.50,USD", "2026-09-01,Coffee,-1.50,USD"
    alone, later = deposits(bank(august)), deposits(bank(september, september))
    together = deposits(bank(september, august, september)).of("bank_line_id")
    assert len(set(together)) == 3
    assert set(together) == {*alone.of("bank_line_id"), *later.of("bank_line_id")}


def test_a_banks_id_on_two_rows_loses_neither(deposits):
    rows = ("2026-09-01,X,-100.00,USD", "2026-09-01,X,-3.00,USD")
    text = bank(*rows, header="Date,Transaction ID,Amount,Currency")
    assert len(set(deposits(text).of("bank_line_id"))) == 2


def test_an_id_belongs_to_its_account(deposits):
    header = "bank_line_id,account,amount,currency,booked_on"
    rows = ("1,A,5,USD,2026-09-01", "1,B,5,USD,2026-09-01", ",B,5,USD,2026-09-01")
    first, second, made = deposits(bank(*rows, header=header)).of("bank_line_id")
    assert (first, second) == ("A/1", "B/1")
    assert made is not None


ROWS = ["2026-09-01,,10.00,110.00", "2026-09-01,4.00,,106.00", "2026-09-03,6.00,,100.00"]


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        ROWS[::-1],
        [ROWS[2], *ROWS[:2]],
        [ROWS[0].replace("110.00", ""), *ROWS[1:]],
        ["2026-09-01,,,100.00", *ROWS],
        [row.replace(",4.", ",-4.").replace(",6.", ",-6.") for row in ROWS],
    ],
    ids=["oldest first", "newest first", "days reversed", "daily balance", "opening row", "signed"],
)
def test_a_running_balance_gives_the_statements_balances(deposits, rows):
    read = deposits(
        bank(*rows, header="Date,Paid out,Paid in,Balance"), currency="GBP", account="A"
    )
    assert sorted(read.of("amount")) == [-600, -400, 1000]
    days = (date(2026, 9, 1), date(2026, 9, 3))
    assert read.reading.statements == (Statement("A", "GBP", *days, 10000, 10000),)


def test_a_missing_bank_row_is_noticed(deposits):
    text = bank(ROWS[0], ROWS[2], header="Date,Paid out,Paid in,Balance")
    assert "row 3: the running balance is 100.00 GBP" in deposits.refusal(text, currency="GBP")


@pytest.mark.parametrize("column", ["Type", "Debit/Credit"])
def test_unsigned_bank_amounts_take_their_sign_from_a_word(deposits, column):
    rows = ("2026-09-01,DEBIT,5.00,USD", "2026-09-01,Credit,7.00,USD")
    assert deposits(bank(*rows, header=f"Date,{column},Amount,Currency")).of("amount") == [
        -500,
        700,
    ]
