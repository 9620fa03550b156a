"""Public files give the totals that were worked out apart from any reader, or name their defect."""

from collections import Counter

import pytest

# By currency: rows, net and fees.
SETTLEMENTS = {
    "stripe/balance_change_itemized_reserves.csv": {"EUR": (12, 69119, 2138)},
    "stripe/dashboard_balance_history_decimal_comma.csv": {"EUR": (18, 9382, 1775)},
    "stripe/payout_reconciliation_itemized_chf.csv": {"CHF": (2, 49155, 1645)},
    "stripe/itemized_dispute_metadata_columns.csv": {"USD": (2, -1620, 1620)},
    "stripe/api_balance_transaction.json": {"USD": (1, 1912, 88)},
    "stripe/api_dispute_withdrawal_transaction.json": {"USD": (1, -2500, 1500)},
    "adyen/batch_380_full.csv": {"USD": (228, 0, 38963)},
    "adyen/batch_238_balancetransfer_no_payout.csv": {"USD": (3, 0, 0)},
    "adyen/batch_8_refund_fees.xlsx": {"USD": (40, 0, 19678)},
    "adyen/refunded_reversed_same_modification_ref.csv": {"USD": (3, 478, 22)},
    "adyen/settled_with_net_debit_49_columns.csv": {"USD": (1, -3, 14)},
    "paypal/stl_hold_release_chargeback.csv": {"EUR": (6, 758, 82)},
    "paypal/activity_en_day_first.csv": {
        "USD": (45, 190, 292588),
        "EUR": (29, 4334, 0),
        "AUD": (2, 0, 0),
    },
    "paypal/statement_es_decimal_comma.csv": {"EUR": (4, 13108, 536)},
    "checkout/settlement_breakdown.csv": {"USD": (9, 7950, 550)},
}


@pytest.mark.parametrize("name", SETTLEMENTS)
def test_settlement_totals(lines, samples, name):
    content = (samples / name).read_bytes()
    if name.startswith("stripe"):  # two files had their currency scrambled
        content = content.replace(b'"tes"', b'"eur"').replace(b",por,", b",eur,")
    rows = lines(content, date_format="%d/%m/%Y" if "statement_es" in name else None)
    totals = {}
    for currency, amount, fee in rows.of("currency", "amount", "fee"):
        count, net, fees = totals.get(currency, (0, 0, 0))
        totals[currency] = (count + 1, net + amount - fee, fees + fee)
    assert totals == SETTLEMENTS[name]
    assert len(set(rows.of("settlement_line_id"))) == len(rows)


def test_a_whole_adyen_batch(lines, samples):
    rows = lines(samples / "adyen/batch_380_full.csv")
    assert Counter(rows.of("kind")) == {"charge": 220, "refund": 6, "fee": 1, "payout": 1}
    assert rows[-1]["amount"] == -5530807


@pytest.mark.parametrize(
    ("name", "defect"),
    [
        ("stripe/balance_change_itemized_reserves.csv", "'tes', an unknown currency"),
        ("stripe/dashboard_payments_export.csv", "not a supported export"),
        ("paypal/statement_es_decimal_comma.csv", "day first or month first"),
        ("paypal/stl_bom_refund_conversion.csv", "no SF footer"),
        ("paypal/stl_two_currencies_withdrawal.csv", "SF footer's AUD totals"),
        ("shopify/api_payout_transactions.json", "is not the stated net, -1.75 USD"),
    ],
)
def test_defects(lines, samples, name, defect):
    assert defect in lines.refusal(samples / name)


@pytest.mark.parametrize(
    ("name", "count", "debits"),
    [("hledger_print.csv", 11, 600), ("xero_style_journal_cr_endings.csv", 13, 53100000)],
)
def test_ledger_totals(legs, samples, name, count, debits):
    rows = legs(samples / "ledger" / name, currency="USD")
    balances = Counter()
    for transaction, amount in rows.of("transaction_id", "amount"):
        balances[transaction] += amount
    assert list(balances.values()) == [0] * 5
    assert len(set(rows.of("ledger_entry_id"))) == count
    assert sum(amount for amount in rows.of("amount") if amount > 0) == debits


@pytest.mark.parametrize(
    ("name", "options", "totals"),
    [
        ("gls_latin1_semicolon.csv", {"encoding": "latin-1"}, (1, 0, -9876, 123456)),
        ("schwab_newest_first.csv", {"currency": "USD"}, (4, 2000, -23527, 87847)),
        ("ubs_apostrophe_thousands.csv", {}, (3, 24000, -21000, 1141394)),
    ],
)
def test_bank_totals(deposits, samples, name, options, totals):
    rows = deposits(samples / "bank_csv" / name, **options)
    amounts = rows.of("amount")
    credits, debits = sum(a for a in amounts if a > 0), sum(a for a in amounts if a < 0)
    assert (len(rows), credits, debits, rows.reading.statements[0].closing) == totals
