"""The reports of accounting packages, and ids inside memos."""

from collections import defaultdict
from datetime import date

import pytest

from recon.sources.periods import period_in


def journals(rows):
    found = defaultdict(list)
    for transaction, account, amount in rows.of("transaction_id", "account", "amount"):
        found[transaction].append((account, amount))
    return sorted(map(sorted, found.values()))


SALE = [("Sales", -10000), ("Stripe", 10800), ("Tax", -800)]
DEPOSIT = [("Bank", 10500), ("Fees", 300), ("Stripe", -10800)]
QUICKBOOKS = """
    General Ledger
    Acme Ltd
    "September 1-30, 2026"

    ,Distribution account,Date,Transaction type,No.,Name,Description,Split account,Amount,Balance
    Bank,,,,,,,,,
    ,Bank,16/09/2026,Deposit,,,,,105.00,105.00
    Total for Bank,,,,,,,,£105.00,
    Stripe,,,,,,,,,
    ,Stripe,14/09/2026,Sales Receipt,1001,Ann,,,108.00,108.00
    ,Stripe,16/09/2026,Deposit,,,,Bank,-108.00,0.00
    Total for Stripe,,,,,,,,£0.00,
    Tax,,,,,,,,,
    ,Tax,14/09/2026,Sales Receipt,1001,Ann,,Stripe,8.00,8.00
    Total for Tax,,,,,,,,£8.00,
    Sales,,,,,,,,,
    ,Sales,14/09/2026,Sales Receipt,1001,Ann,,Stripe,100.00,100.00
    Total for Sales,,,,,,,,£100.00,
    Fees,,,,,,,,,
    ,Fees,16/09/2026,Deposit,,,,Bank,3.00,3.00
    Total for Fees,,,,,,,,£3.00,
"""
XERO = """
    Account Transactions
    Acme Ltd
    For the period 1 September 2026 to 30 September 2026

    Date,Source,Description,Reference,Debit,Credit,Running Balance
    Bank
    16 Sep 2026,Receive Money,Payout,,105.00,0.00,105.00
    Total Bank,,,,105.00,0.00,105.00
    Fees
    16 Sep 2026,Receive Money,Fees,,3.00,0.00,3.00
    Sales
    14 Sep 2026,Receive Money,Ann - Mug,1001,0.00,100.00,100.00
    Stripe
    14 Sep 2026,Receive Money,Ann,1001,108.00,0.00,108.00
    16 Sep 2026,Receive Money,Payout,,0.00,108.00,0.00
    Tax
    14 Sep 2026,Receive Money,Ann,1001,0.00,8.00,8.00
"""


@pytest.mark.parametrize("text", [QUICKBOOKS, XERO], ids=["QuickBooks", "Xero"])
def test_a_report_of_every_account_is_the_whole_ledger(legs, text):
    rows = legs(text, currency="GBP")
    assert journals(rows) == [DEPOSIT, SALE]
    report = rows.reading.report
    assert (report.first_day.day, report.last_day.day, report.is_partial) == (1, 30, False)


NETSUITE = """
    Acme Inc
    Account Detail
    "September 1, 2026 - September 30, 2026"

    Account,Type,Date,Document Number,Name,Clr,Split,Amount,Balance
    1050 - Stripe,,,,,,,,$50.00
    ,Payment,9/14/2026,PYMT7,Ann,F,1200 - Receivables,$108.00,$158.00
    ,Journal,9/16/2026,JE9,,T,-Split-,($108.00),$50.00
    Total - 1050 - Stripe,,,,,,,$0.00,$50.00
"""
DESKTOP = """
    ,,Type,Date,Num,Name,Memo,Split,Amount,Balance
    ,1050 - Stripe,,,,,,,,50.00
    ,,Payment,09/14/2026,PYMT7,Ann,,1200 - Receivables,108.00,158.00
    ,,General Journal,09/16/2026,JE9,,,-SPLIT-,-108.00,50.00
    ,Total 1050 - Stripe,,,,,,,0.00,50.00
"""


@pytest.mark.parametrize("text", [NETSUITE, DESKTOP], ids=["NetSuite", "QuickBooks Desktop"])
def test_an_opening_balance_beside_the_accounts_name(legs, text):
    rows = legs(text, currency="USD")
    assert journals(rows) == [
        [("1050 - Stripe", -10800)],
        [("1050 - Stripe", 10800), ("1200 - Receivables", -10800)],
    ]
    report = rows.reading.report
    assert (report.openings, report.is_partial) == ((("1050 - Stripe", "USD", 5000),), True)
    assert "balance" in legs.refusal(text.replace("50.00", "51.00", 1), currency="USD")


def test_two_accounts_reports_name_one_transaction_alike(legs):
    text = ",Date,Num,Split,Amount\n{},,,,\n,09/14/2026,7,{},{}\n"
    paid = legs(text.format("Stripe", "Fees", "-3.00"), currency="USD")
    spent = legs(text.format("Fees", "Stripe", "3.00"), currency="USD")
    assert set(paid.of("ledger_entry_id")) == set(spent.of("ledger_entry_id"))


@pytest.mark.parametrize(
    ("title", "first", "last"),
    [
        ("July 1 - October 8, 2026", "2026-07-01", "2026-10-08"),
        ("1-30 September, 2026", "2026-09-01", "2026-09-30"),
        ("January - March, 2026", "2026-01-01", "2026-03-31"),
        ("December 2025 through February 2026", "2025-12-01", "2026-02-28"),
        ("From Jan 2026 to Feb 2026", "2026-01-01", "2026-02-28"),
        ("September 14, 2026", "2026-09-14", "2026-09-14"),
    ],
)
def test_a_titles_period(title, first, last):
    assert period_in(title) == (date.fromisoformat(first), date.fromisoformat(last))


@pytest.mark.parametrize("title", ["All Dates", "Marketing 2026", "2026", "May", "June 31, 2026"])
def test_a_title_that_is_no_period(title):
    assert period_in(title) is None


JOURNAL = """
    Journal No,Date,Account,Debit,Credit,Reference,Memo
    1,2026-09-14,Stripe,97.00,,JE1,Paid by ch_1A.
    1,2026-09-14,Fees,3.00,,JE1,Card fee
    1,2026-09-14,Sales,,100.00,JE1,
    2,2026-09-15,Stripe,,9.00,JE2,Refund of ch_1A (re_2B)
    3,2026-09-16,Stripe,,88.00,po_3,Payout
"""


def test_a_pattern_takes_the_id_out_of_a_memo(legs):
    def references(pattern, **options):
        return legs(JOURNAL, currency="USD", reference_pattern=pattern, **options).of(
            "external_ref"
        )

    assert references((r"re_\w+", r"ch_\w+")) == [*["ch_1A"] * 3, "re_2B", "po_3"]
    assert references(r"by (\w+)", reference_column="Memo") == ["ch_1A", *[None] * 4]


@pytest.mark.parametrize("pattern", ["(", r"(?<=by )\w+"])
def test_a_pattern_that_cannot_be_used_is_named(legs, pattern):
    assert "reference_pattern" in legs.refusal(JOURNAL, currency="USD", reference_pattern=pattern)
