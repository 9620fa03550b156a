"""Balances and totals around the rows prove them, and ordinary layouts are read."""

from pathlib import Path

import pytest

from tests.sources.test_mappings import QUICKBOOKS, XERO
from tests.sources.test_saved_files import CLEAN

LAYOUTS = Path(__file__).with_name("layouts")
HEADER = "Date,Description,Amount,Currency\n"
ROWS = "2026-03-16,Rent,-70.00,EUR\n2026-03-18,STRIPE,485.20,EUR\n"
BALANCED = {
    "German footer": (LAYOUTS / "bank_balance_footer.csv").read_text(encoding="utf-8"),
    "both above": f"Opening balance: 100.00\nClosing balance on 18/03/26,515.20\n{HEADER}{ROWS}",
    "dated rows": f"{HEADER}2026-03-15,Opening Balance,100.00,EUR\n{ROWS}"
    "2026-03-18,Closing balance,515.20,EUR\n",
    "undated rows": f"{HEADER},Balance brought forward,100.00,\n{ROWS},Balance,515.20,\n",
}


@pytest.mark.parametrize("text", BALANCED.values(), ids=BALANCED)
def test_stated_balances_prove_the_rows(deposits, text):
    rows = deposits(text.encode())
    assert sorted(rows.of("amount")) == [-7000, 48520]
    (statement,) = rows.reading.statements
    assert (statement.opening, statement.closing, statement.first_day.day) == (10000, 51520, 16)
    assert rows.reading.left_out == {}
    message = deposits.refusal(text.replace("-70", "-71").encode())
    assert "the stated balance is 515.20 EUR, but the rows before it lead to 514.20 EUR" in message


def test_an_opening_balance_proves_the_first_row_of_a_running_balance(deposits):
    text = "Date,Memo,Amount,Balance\n2026-03-01,Beginning balance,,9.00\n2026-03-02,x,-5.00,5.00\n"
    assert "lead to 4.00 USD" in deposits.refusal(text, currency="USD")


def test_a_balance_between_the_rows_is_no_money(deposits):
    rows = deposits(HEADER + ROWS.replace("\n", "\n2026-03-16,Daily balance,30.00,EUR\n", 1))
    assert (len(rows), rows.reading.left_out) == (2, {"only a balance": 1})


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}{ROWS}Total,,415.20,\n",
        f"{HEADER}Total,,415.20,\n{ROWS}",
        f"Total credits,485.20\nTotal debits,70.00\n{HEADER}{ROWS}",
    ],
)
def test_a_total_proves_the_rows(deposits, text):
    assert len(deposits(text)) == 2
    assert "the rows miss its total of" in deposits.refusal(text.replace("-70", "-71"))


def test_a_gateways_total_notices_a_lost_row(lines):
    text = CLEAN + "Total,,,1250.00,20.00,1230.00,,,\n"
    assert "row 4: the rows miss its total of 1250" in lines.refusal(text)


@pytest.mark.parametrize("text", [QUICKBOOKS, XERO], ids=["QuickBooks", "Xero"])
def test_a_reports_opening_balance_is_passed_on(legs, text):
    (statement,) = legs(text, currency="USD").reading.statements
    assert (statement.account, statement.opening, statement.closing) == (
        "1200 - Stripe",
        1000,
        151000,
    )
    assert "balance is 1,010.00" in legs.refusal(text.replace(",10.00", ",11.00"), currency="USD")


def test_a_currency_in_the_header(deposits):
    rows = deposits(LAYOUTS / "bank_currency_in_header.csv")
    assert rows.of("amount", "currency") == [(48520, "EUR"), (-7000, "EUR")]


def test_a_state_and_a_fee(deposits):
    rows = deposits(LAYOUTS / "bank_state_and_fee.csv")
    assert rows.of("amount", "currency", "booked_on") == [(98500, "USD", "2026-06-04")]
    assert sum(rows.reading.left_out.values()) == 3


@pytest.mark.parametrize("path", sorted(LAYOUTS.glob("q*.csv")), ids=lambda path: path.stem)
def test_quickbooks_layouts(legs, path):
    rows = legs(path, currency="USD")
    assert rows.of("account", "amount", "memo") == [
        ("Stripe Clearing", 22500, "Sale"),
        ("Sales", -22500, "Sale"),
    ]
    assert len(set(rows.of("transaction_id"))) == 1


def test_two_unnumbered_deposits_of_one_day_stay_two_transactions(legs):
    text = """
        ,Type,Date,Num,Split,Debit,Credit
        Bank,,,,,,
        ,Deposit,09/14/2026,,Clearing,5.00,
        ,Deposit,09/14/2026,,Clearing,7.00,
        Clearing,,,,,,
        ,Deposit,09/14/2026,,Bank,,7.00
        ,Deposit,09/14/2026,,Bank,,5.00
    """
    five, seven, other_seven, other_five = legs(text, currency="USD").of("transaction_id")
    assert five == other_five != seven == other_seven


def test_a_total_is_known_wherever_the_date_column_stands(deposits):
    text = "Amount,Currency,Date\n485.20,EUR,2026-03-18\n-70.00,EUR,2026-03-19\n{},EUR,Total\n"
    assert deposits(text.format("415.20")).of("amount") == [48520, -7000]
    assert "miss its total" in deposits.refusal(text.format("400.00"))
