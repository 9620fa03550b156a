"""Every type that a gateway documents has a kind, and any other is named."""

# ruff: noqa: E501

import json

import pytest

from recon.sources.reading import Unclassed
from tests.sources.test_gateways import REPORT, transaction

# As in Stripe's Python library 17.2.
STRIPE_WORDS = """
adjustment advance advance_funding anticipation_repayment application_fee application_fee_refund
charge climate_order_purchase climate_order_refund connect_collection_transfer contribution
fee_credit_funding inbound_transfer inbound_transfer_reversal issuing_authorization_hold
issuing_authorization_release issuing_dispute issuing_dispute_provisional_credit
issuing_dispute_provisional_credit_reversal issuing_transaction obligation_outbound
obligation_reversal_inbound payment payment_failure_refund payment_network_reserve_hold
payment_network_reserve_release payment_refund payment_reversal payment_unreconciled payout
payout_cancel payout_failure payout_minimum_balance_hold payout_minimum_balance_release refund
refund_failure reserve_hold reserve_release reserve_transaction reserved_funds
stripe_balance_payment_debit stripe_balance_payment_debit_reversal stripe_fee stripe_fx_fee tax_fee
tax_fund topup topup_reversal transfer transfer_cancel transfer_failure transfer_refund
charge_failure connect_reserved_funds dispute dispute_reversal fee financing_paydown
financing_paydown_reversal financing_payout financing_payout_reversal network_cost other_adjustment
partial_capture_reversal payout_reversal platform_earning platform_earning_refund
risk_reserved_funds tax transfer_reversal unreconciled_customer_funds
"""


def report(*words, gross="-1.00", source=""):
    rows = (f"txn_{n},2026-09-01,usd,{gross},0,{word},{source}\n" for n, word in enumerate(words))
    return (
        "balance_transaction_id,created,currency,gross,fee,reporting_category,source_id\n"
        + "".join(rows)
    )


def test_every_stripe_type_and_category_is_known(lines):
    rows = lines(report(*STRIPE_WORDS.split()))
    kinds = dict(rows.of("source_kind", "kind"))
    assert rows.reading.unclassed == ()
    assert (kinds["tax"], kinds["payment_network_reserve_hold"]) == ("fee", "hold")


@pytest.mark.parametrize("title", ["", "Report\n"])
def test_an_unknown_word_is_named_with_its_count_and_sum_until_it_is_classed(lines, title):
    text = title + report("sweep", "charge", "sweep")
    assert lines(text).reading.unclassed == (Unclassed("sweep", "USD", 2, -200, True),)
    classed = lines(text, kinds={"Sweep": "fee"})
    assert (classed.of("kind"), classed.reading.unclassed) == (["fee", "charge", "fee"], ())


def test_an_instant_payouts_advance_is_not_its_failure(lines):
    rows = lines(report("advance", "advance_funding", gross="5.00", source="po_1"))
    assert rows.of("kind", "original_ref") == [("hold", None)] * 2


def test_a_converted_partial_capture_is_what_was_captured(lines):
    source = {"id": "ch_1", "amount": 15000, "amount_captured": 12000, "currency": "eur"}
    assert (
        lines(json.dumps(transaction(source=source, exchange_rate=1.09)))[0]["original_amount"]
        == 12000
    )


def test_a_converted_charge_needs_its_source(lines):
    text = json.dumps(transaction(exchange_rate=1.09))
    assert "expand[]=data.source" in lines.refusal(text)
    assert lines(text, ignore=("exchange_rate",)).of("amount") == [100000]
    assert len(lines(json.dumps(transaction(exchange_rate=None)))) == 1


PAYOUTS = """
    payout_id,effective_at,currency,gross,fee,net,reporting_category,balance_transaction_id,payout_expected_arrival_date,payout_status
    po_1,2026-07-08 01:00:00,usd,-25.42,0.00,-25.42,payout,txn_1,2026-07-09 00:00:00,failed
    po_1,2026-07-10 01:00:00,usd,25.42,0.00,25.42,payout_reversal,txn_2,2026-07-09 00:00:00,failed
"""


@pytest.mark.parametrize(("column", "reference"), [("invoice_number", None), ("source_id", "po_1")])
def test_stripes_payouts_report(lines, column, reference):
    rows = lines(PAYOUTS, reference_column=column)
    assert rows.of("kind", "external_ref", "payout_id", "original_ref") == [
        ("payout", reference, "po_1", None),
        ("adjustment", reference, None, "po_1"),
    ]
    assert rows[0]["arrives_on"] == "2026-07-09"
    assert "invoice_number" in lines.refusal(REPORT, reference_column="invoice_number")


def activity(*rows, extra=""):
    header = f"Date,Time,TimeZone,Currency,Fee,Transaction ID,Type,Gross,Status{extra}\n"
    return header + "".join(
        f"2026-09-13,10:0{n}:00,GMT,EUR,0,{n},{row}\n" for n, row in enumerate(rows)
    )


@pytest.mark.parametrize(
    ("gross", "kind", "words"),
    [
        (5, "adjustment", ["Bank Deposit to PP Account", "Allgemeine Einzahlung", "Bankgutschrift auf PayPal-Konto", "ACH-Überweisung als Zahlungsquelle für Ausgleich von Kontoguthaben", "Depósito bancario", "Virement bancaire", "Bankstorting naar PP-rekening"]),
        (-5, "payout", ["General Withdrawal", "Allgemeine Abbuchung", "Auszahlung", "Retirada general", "Virement standard", "Prelievo generico", "Algemene opname"]),
        (-5, "adjustment", ["General Card Withdrawal", "Allgemeine Abbuchung auf Kreditkarte", "Website Payment"]),
        (5, "charge", ["Website Payment", "PayPal Express-Zahlung", "Pago estándar", "Paiement standard"]),
    ],
)  # fmt: skip
def test_paypals_types_mean_the_same_in_every_language(lines, gross, kind, words):
    rows = lines(activity(*(f"{word},{gross},Completed" for word in words)))
    assert (rows.of("kind"), rows.reading.unclassed) == ([kind] * len(words), ())


def test_paypals_statuses_where_no_balance_shows_what_moved(lines):
    text = activity(
        "Payment,1,Denied", "Payment,2,Pending", "Payment,3,Refunded", "Withdrawal,-4,Pending"
    )
    rows = lines(text)
    assert rows.of("amount") == [300, -400]
    assert rows.reading.left_out == {"Status is Denied": 1, "Status is Pending": 1}
    assert "'Unclaimed'" in lines.refusal(text.replace("Denied", "Unclaimed"))


@pytest.mark.parametrize(("balances", "count"), [((1, 1, 4), 2), ((1, 3, 6), 3)])
def test_paypals_balance_shows_whether_a_denied_row_moved_it(lines, balances, count):
    rows = ("Payment,1,Completed,{}", "Payment,2,Denied,{}", "Payment,3,Completed,{}")
    assert len(lines(activity(*map(str.format, rows, balances), extra=",Balance"))) == count


def test_shopifys_test_payments_are_no_money(lines):
    row = {"id": 1, "type": "charge", "test": False, "payout_id": 7, "payout_status": "paid", "currency": "USD", "amount": "5.00", "fee": "0.00", "net": "5.00", "source_order_id": 9, "processed_at": "2026-09-01T10:00:00-04:00"}  # fmt: skip
    rows = lines(json.dumps({"transactions": [row, row | {"id": 2, "test": True}]}))
    assert (len(rows), rows.reading.left_out) == (1, {"test is true": 1})


def test_shopifys_payouts_are_known_by_their_date_where_they_have_no_id(lines):
    text = """
        Transaction Date,Type,Order,Payout Status,Payout Date,Amount,Fee,Net,Currency
        2026-10-31 10:00:00 -0400,charge,#1,paid,11/23/2026,100.00,3.20,96.80,USD
        2026-11-01 10:00:00 -0500,shop_cash_credit,#2,pending,11/24/2026,50.00,1.75,48.25,USD
    """
    assert lines(text).of("kind", "payout_id", "arrives_on") == [
        ("charge", "2026-11-23", "2026-11-23"),
        ("charge", None, None),
    ]


CHECKOUT = """
    Type,Payment ID,Processed On,Available On,Holding Currency,Payout ID,Gross In Holding Currency,Deduction In Holding Currency,Net In Holding Currency,Reserve In Holding Currency
    Charge,pay_1,2026-07-01T10:00:00.000,2026-07-02T00:00:00.000,USD,K1,100,-11.504,88.496,-10
    Charge,pay_2,2026-07-01T11:00:00.000,2026-07-02T00:00:00.000,USD,K1,25,-0.75412345,24.24587655,0
    Merchant Payout,,2026-07-02T00:00:00.000,2026-07-02T00:00:00.000,USD,K1,0,-2,-2,0
    Release,,2026-07-02T00:00:00.000,2026-07-02T00:00:00.000,USD,K1,0,4,4,4
"""


def test_checkouts_reserves_fractions_and_payouts(lines):
    rows = lines(CHECKOUT)
    assert sorted(rows.of("kind", "amount", "fee")) == [
        ("charge", 2500, 75),
        ("charge", 10000, 150),
        ("fee", -1, 0),
        ("fee", 0, 200),
        ("hold", -1000, 0),
        ("hold", 400, 0),
    ]
    assert sum(amount - fee for amount, fee in rows.of("amount", "fee")) == 11474
    assert set(rows.of("payout_id", "arrives_on")) == {("K1", "2026-07-02")}
    assert len(set(rows.of("settlement_line_id"))) == 6
    assert "not the stated net" in lines.refusal(CHECKOUT.replace("88.496", "88.596"))
