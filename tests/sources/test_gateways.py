"""What Stripe's, Adyen's and PayPal's rows mean."""

# ruff: noqa: E501

import json
from datetime import date
from textwrap import dedent

import pytest

import recon
from recon.sources import Statement

REPORT = """
    balance_transaction_id,created,currency,gross,fee,net,reporting_category,source_id,charge_id,automatic_payout_id,automatic_payout_effective_at,customer_facing_amount,customer_facing_currency,payment_metadata[order],payment_metadata[email]
    txn_1,2026-09-01 10:00:00,eur,0.88,0.03,0.85,charge,ch_1,ch_1,po_1,2026-09-02 17:00:00,1.00,usd,A-1,a@example.com
    txn_2,2026-09-01 11:00:00,eur,-0.44,0.00,-0.44,refund,re_1,ch_1,po_1,2026-09-02 17:00:00,0.50,usd,A-1,
    txn_3,2026-09-01 12:00:00,eur,-2.00,15.00,-17.00,dispute,dp_1,ch_0,,,-2.00,eur,,
    txn_4,2026-09-02 12:00:00,eur,-0.41,0.00,-0.41,payout,po_1,,,,,,,
    txn_5,2026-09-05 12:00:00,eur,0.41,0.00,0.41,payout_reversal,po_1,,po_2,2026-09-07,,,,
    txn_6,2026-09-05 12:00:00,eur,-3.00,0.00,-3.00,fee,,,,,,,,
    txn_7,2026-09-05 12:00:00,eur,-5.00,0.00,-5.00,risk_reserved_funds,,,,,,,,
    txn_8,2026-09-05 12:00:00,eur,0.44,0.00,0.44,refund_failure,re_1,ch_1,,,,,,
"""


def test_stripe_kinds_payouts_and_charges(lines):
    assert lines(REPORT).of(
        "kind", "source_kind", "amount", "fee", "payout_id", "original_ref"
    ) == [
        ("charge", "charge", 88, 3, "po_1", "ch_1"),
        ("refund", "refund", -44, 0, "po_1", "ch_1"),
        ("dispute", "dispute", -200, 1500, None, "ch_0"),
        ("payout", "payout", -41, 0, "po_1", None),
        ("adjustment", "payout_reversal", 41, 0, "po_2", "po_1"),
        ("fee", "fee", -300, 0, None, None),
        ("hold", "risk_reserved_funds", -500, 0, None, None),
        ("adjustment", "refund_failure", 44, 0, None, "ch_1"),
    ]


def test_a_converted_line_keeps_both_amounts(lines):
    originals = lines(REPORT).of("original_amount", "original_currency")
    assert originals[:3] == [(100, "USD"), (-50, "USD"), (None, None)]


def test_the_reference_column_is_a_setting_that_leaves_ids_alone(lines):
    default, chosen = lines(REPORT), lines(REPORT, reference_column="Payment_Metadata[order]")
    assert default[0]["other_refs"] == "source_id=ch_1; charge_id=ch_1; payment_metadata[order]=A-1"
    assert chosen.of("external_ref")[:3] == ["A-1", "A-1", None]
    assert chosen[0]["other_refs"].startswith("balance_transaction_id=txn_1")
    assert chosen.of("settlement_line_id") == default.of("external_ref")
    assert "reference_column" in lines.refusal(REPORT, reference_column="invoice_id")


def test_a_report_run_west_of_utc_keeps_its_arrival_date(lines):
    rows = lines(REPORT, source_timezone="America/Los_Angeles")
    assert rows.of("reported_at", "arrives_on")[0] == ("2026-09-01 17:00:00", "2026-09-03")


def test_a_net_that_leaves_something_out_is_refused(lines):
    message = lines.refusal(REPORT.replace("15.00,-17.00", "15.00,-2.00"))
    assert "row 4: gross -2.00 EUR less fee 15.00 EUR is not the stated net, -2.00 EUR" in message


def test_stripes_history_is_in_utc_and_knows_a_dispute_by_its_source(lines):
    history = """
        id,Type,Source,Amount,Fee,Net,Currency,Created (UTC),Transfer,Transfer Date (UTC)
        txn_2,adjustment,du_1,"-10,00","15,00","-25,00",eur,2026-09-02 08:15,,
        txn_1,payment,py_1,"1.010,00","0,35","1.009,65",eur,2026-09-01 23:59,po_1,2026-09-04 00:00
    """
    rows = lines(history, source_timezone="Asia/Tokyo", reference_column="source_id")
    assert rows.of("external_ref", "kind", "amount", "reported_at", "arrives_on") == [
        ("du_1", "dispute", -1000, "2026-09-02 08:15:00", None),
        ("py_1", "charge", 101000, "2026-09-01 23:59:00", "2026-09-04"),
    ]


def transaction(**changes):
    return {
        "id": "txn_1", "object": "balance_transaction", "amount": 100000, "fee": 1500, "net": 98500,
        "currency": "usd", "created": 1788256800, "available_on": 1788480000, "type": "charge",
        "source": "ch_1", "fee_details": [{"amount": 1500}], "description": 'a "[" sign',
    } | changes  # fmt: skip


@pytest.mark.parametrize(
    "text",
    [
        lambda a, b: json.dumps([a, b], indent=2),
        lambda a, b: json.dumps({"object": "list", "data": [a, b], "has_more": False}),
        lambda a, b: json.dumps([{"data": [a]}, {"data": [b]}]),
        lambda a, b: f"\ufeff{json.dumps(a)}\n{json.dumps(b)}\n",
    ],
    ids=["list", "page", "pages", "lines"],
)
def test_stripes_api_in_any_envelope(lines, text):
    source = {"id": "ch_2", "amount": 150000, "currency": "jpy", "metadata": {"order": "A-2"}}
    rows = lines(text(transaction(), transaction(id="txn_2", source=source)))
    assert rows.of("original_ref", "fee", "original_amount", "reported_at", "other_refs") == [
        ("ch_1", 1500, None, "2026-09-01 10:00:00", "source=ch_1"),
        ("ch_2", 1500, 150000, "2026-09-01 10:00:00", "source=ch_2; source.metadata.order=A-2"),
    ]


def test_an_empty_page_has_no_rows(lines):
    assert lines('{"object": "list", "data": []}') == []


def test_a_payout_from_the_api_arrives_when_it_is_available(lines):
    payout = transaction(type="payout", source="po_1", amount=-5, fee=0, net=-5)
    assert lines(json.dumps(payout)).of("payout_id", "arrives_on") == [("po_1", "2026-09-04")]


@pytest.mark.parametrize(
    ("currency", "amount"), [("ugx", 1000), ("isk", 1000), ("jpy", 100000), ("mga", 10000000)]
)
def test_stripes_own_minor_units(lines, currency, amount):
    assert lines(json.dumps(transaction(currency=currency))).of("amount") == [amount]


def test_a_fraction_of_a_shilling_is_refused(lines):
    odd = transaction(currency="ugx", amount=100050, net=98550)
    assert "fraction of a minor unit" in lines.refusal(json.dumps(odd))


BATCH = """
    Merchant Account,Psp Reference,Merchant Reference,Creation Date,TimeZone,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Exchange Rate,Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC),Markup (NC),Scheme Fees (NC),Interchange (NC),Batch Number
    Shop,0011,o1,2026-03-28 10:00:00,CET,Settled,0012,EUR,,100,1,EUR,,98.5,,0.6,0.2,0.7,1
    Shop,0021,o2,2026-03-30 10:00:00,CEST,Settled,0021,JPY,,10000,0.006123,EUR,,60.23,1,,,,1
    Shop,0011,o1,2026-03-30 11:00:00,CEST,Refunded,0013,EUR,10,,1,EUR,10.1,,0.1,,,,1
    Shop,,,2026-03-31 01:00:00,CEST,Fee,Transaction Fees,,,,,EUR,0.5,,,,,,1
    Shop,,,2026-03-31 01:00:00,CEST,Fee,Transaction Fees,,,,,EUR,0.5,,,,,,1
    Shop,,,2026-03-31 01:00:00,CEST,DepositCorrection,Deposit,,,,,EUR,7.63,,,,,,1
    Shop,,,2026-03-31 01:00:00,CEST,MerchantPayout,"TX123XT batch 1, Shop",,,,,EUR,140,,,,,,1
"""


def test_an_adyen_batch_sums_to_nothing(lines):
    rows = lines(BATCH)
    assert rows.of("external_ref", "kind", "amount", "fee", "original_amount", "bank_ref") == [
        ("0011", "charge", 10000, 150, None, None),
        ("0021", "charge", 6123, 100, 10000, None),
        ("0011", "refund", -1000, 10, None, None),
        (None, "fee", -50, 0, None, None),
        (None, "fee", -50, 0, None, None),
        (None, "hold", -763, 0, None, None),
        (None, "payout", -14000, 0, None, "TX123XT"),
    ]
    assert sum(amount - fee for amount, fee in rows.of("amount", "fee")) == 0
    assert rows.of("reported_at")[:2] == ["2026-03-28 09:00:00", "2026-03-30 08:00:00"]


def test_adyen_ids_are_unique_and_outlast_settings_and_spelling(lines):
    ids = lines(BATCH).of("settlement_line_id")
    assert len(set(ids)) == 7
    other = lines(BATCH.replace("2026-03-", "2026/03/"), reference_column="Merchant Reference")
    assert other.of("settlement_line_id") == ids
    assert other.of("external_ref")[:3] == ["o1", "o2", "o1"]


@pytest.mark.parametrize("name", ["original_ref", "settlement_line_id", "description"])
def test_a_canonical_column_can_be_the_reference_of_any_format(lines, name):
    for text in (REPORT, BATCH.replace("Transaction Fees", "Other", 1), ACTIVITY):
        assert lines(text, reference_column=name).of("external_ref") == lines(text).of(name)


def test_two_merchants_with_one_batch_number_have_two_payouts(lines):
    shop, outlet = lines(BATCH), lines(BATCH.replace("Shop", "Outlet"))
    assert (set(shop.of("payout_id")), set(outlet.of("payout_id"))) == ({"Shop/1"}, {"Outlet/1"})
    assert not set(shop.of("settlement_line_id")) & set(outlet.of("settlement_line_id"))


@pytest.mark.parametrize(("was", "now", "row"), [("98.5", "98.51", 2), ("60.23", "60.33", 3)])
def test_an_adyen_row_that_does_not_add_up_is_refused(lines, was, now, row):
    message = lines.refusal(BATCH.replace(was, now))
    assert f"row {row}: " in message
    assert f"not the stated net, {now} EUR" in message


def test_adyens_central_time_needs_the_setting(lines):
    text = BATCH.replace(",CET,", ",CST,")
    assert "source_timezone" in lines.refusal(text)
    assert lines(text, source_timezone="America/Chicago")[0]["reported_at"] == "2026-03-28 16:00:00"


ACTIVITY = """
    Date,Time,TimeZone,Type,Status,Currency,Gross,Fee,Net,Transaction ID,Reference Txn ID,Balance,Balance Impact
    13/09/2026,10:00:00,GMT,Website Payment,Completed,EUR,100.00,-3.00,97.00,A,,147.00,Credit
    13/09/2026,11:00:00,GMT,General Authorization,Pending,EUR,9.00,0.00,9.00,M,,147.00,Memo
    14/09/2026,10:00:00,GMT,Payment Refund,Completed,USD,-10.00,0.00,-10.00,B,Z,-10.00,Debit
    14/09/2026,10:00:00,GMT,General Currency Conversion,Completed,EUR,-8.80,0.00,-8.80,C,B,138.20,Debit
    14/09/2026,10:00:00,GMT,General Currency Conversion,Completed,USD,10.00,0.00,10.00,D,B,0.00,Credit
    15/09/2026,10:00:00,GMT,General Withdrawal,Pending,EUR,-100.00,0.00,-100.00,E,,38.20,Debit
"""


def test_paypal_activity_keeps_fees_conversions_and_pending_withdrawals(lines):
    assert lines(ACTIVITY).of("external_ref", "kind", "amount", "fee", "original_ref") == [
        ("A", "charge", 10000, 300, "A"),
        ("B", "refund", -1000, 0, "Z"),
        ("C", "conversion", -880, 0, None),
        ("D", "conversion", 1000, 0, None),
        ("E", "payout", -10000, 0, None),
    ]


def test_paypals_balance_is_passed_on_for_whole_days_only(lines):
    days = (date(2026, 9, 13), date(2026, 9, 14))
    assert lines(ACTIVITY).reading.statements[0] == Statement(None, "EUR", *days, 5000, 13820)
    elsewhere = lines(ACTIVITY, timezone="Asia/Tokyo").reading.statements[0]
    assert elsewhere == Statement(None, "EUR", *days, None, 13820)


def test_a_row_missing_from_paypal_activity_is_noticed(lines):
    text = "".join(row for row in ACTIVITY.splitlines(keepends=True) if ",C,B," not in row)
    assert "running balance is 38.20 EUR, but the rows before it lead to 47.00" in lines.refusal(
        text
    )


def test_a_german_paypal_statement(lines):
    text = """
        Datum,Uhrzeit,Zeitzone,Beschreibung,Währung,Brutto,Entgelt,Netto,Transaktionscode
        01.07.2026,12:00:00,Europe/Berlin,Allgemeine Zahlung,EUR,"1.000,00","-3,00","997,00",A
    """
    assert lines(text).of("kind", "amount", "fee", "reported_at") == [
        ("charge", 100000, 300, "2026-07-01 10:00:00")
    ]


SETTLEMENT_REPORT = """
    RH,2026/01/07 02:00:00 -0800,A,ACCOUNT,009
    SH,2026/01/06 00:00:00 -0800,2026/01/06 23:59:59 -0800,ACCOUNT
    CH,Transaction ID,PayPal Reference ID,Transaction Event Code,Transaction Completion Date,Transaction Debit or Credit,Gross Transaction Amount,Gross Transaction Currency,Fee Debit or Credit,Fee Amount,Fee Currency,Bank Reference ID
    SB,A,,T0006,2026/01/06 09:00:00 -0800,CR,100000,JPY,DR,4000,JPY,
    SB,B,A,T1107,2026/01/06 10:00:00 -0800,DR,10000,JPY,CR,400,JPY,
    SB,C,A,T1110,2026/01/06 11:00:00 -0800,DR,500,JPY,,,,
    SB,C,A,T1111,2026/01/06 12:00:00 -0800,CR,500,JPY,,,,
    SB,D,,T0400,2026/01/06 13:00:00 -0800,DR,80000,JPY,,,,7001
    SF,JPY,100500,90500,400,4000,CR,100,CR,6500,CR,100,CR,6500,CR,0,CR,0,5
    SC,5
"""


def test_paypals_settlement_report_is_in_hundredths_even_of_yen(lines):
    rows = lines(SETTLEMENT_REPORT, timezone="America/Los_Angeles")
    assert rows.of("settlement_line_id", "kind", "amount", "fee", "bank_ref") == [
        ("A/T0006/JPY", "charge", 1000, 40, None),
        ("B/T1107/JPY", "refund", -100, -4, None),
        ("C/T1110/JPY", "hold", -5, 0, None),
        ("C/T1111/JPY", "hold", 5, 0, None),
        ("D/T0400/JPY", "payout", -800, 0, "7001"),
    ]
    day = date(2026, 1, 6)
    assert rows.reading.statements == (Statement(None, "JPY", day, day, 1, 65),)
    assert lines(SETTLEMENT_REPORT).reading.statements == ()


def test_each_section_of_paypals_report_has_its_own_footer(lines):
    both = SETTLEMENT_REPORT + SETTLEMENT_REPORT.replace("01/06", "01/07").replace("SB,", "SB,2")
    rows = lines(both, timezone="America/Los_Angeles")
    assert len(rows) == 10
    assert [statement.last_day.day for statement in rows.reading.statements] == [6, 7]


def test_paypals_footer_is_held_against_the_rows(lines):
    assert "row 9: the SF footer" in lines.refusal(SETTLEMENT_REPORT.replace("80000", "80100"))
    for first_lost in ("SF,", "SB,"):
        assert "cut off" in lines.refusal(SETTLEMENT_REPORT.split(first_lost)[0])


def test_both_kinds_of_paypal_export_for_the_same_days_are_refused(tmp_path):
    book = recon.init(tmp_path / "book")
    (tmp_path / "activity.csv").write_text(dedent(ACTIVITY).strip())
    for day in ("01/06", "09/14"):
        path = tmp_path / f"report-{day[:2]}.csv"
        path.write_text(
            dedent(SETTLEMENT_REPORT.replace("01/06", day)).strip().replace("SB,", f"SB,{day[:2]}")
        )
    book.ingest_settlements(tmp_path / "activity.csv")
    assert book.ingest_settlements(tmp_path / "report-01.csv").added == 5
    with pytest.raises(recon.InputError, match=r"activity.csv and .*report-09.csv are two kinds"):
        book.ingest_settlements(tmp_path / "report-09.csv")
