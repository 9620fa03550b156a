"""A bank row's direction, status and owner are known, proven or asked about."""

import pytest

from tests.sources.test_mappings import OWN, SALES, bank


def marked(column, debit, credit, *extra):
    rows = (f"2026-03-16,Rent,1700.00,EUR,{debit}", f"2026-03-18,STRIPE,485.20,EUR,{credit}")
    names = "Date,Description,Amount,Currency," + column + ",Balance" * bool(extra)
    return bank(*map(",".join, zip(rows, extra, strict=True)) if extra else rows, header=names)


def test_soll_and_haben(deposits):
    assert deposits(marked("S/H", "S", "H")).of("amount") == [-170000, 48520]


@pytest.mark.parametrize("balances", [(), ("300.00", "785.20")], ids=["alone", "with a balance"])
def test_a_direction_that_nothing_proves_is_asked_about(deposits, balances):
    text = marked("Strona", "W", "M", *balances)
    message = deposits.refusal(text)
    assert "'Strona' ('W', 'M')" in message
    assert 'columns.direction = "Strona"' in message
    named = {"columns": {"direction": "Strona"}}
    assert 'signs = { "W" = -1 }' in deposits.refusal(text, **named)
    assert deposits(text, **named, signs={"W": -1, "M": 1}).of("amount") == [-170000, 48520]


def test_a_balance_that_unsigned_debits_break_names_the_cause(deposits):
    text = marked("Way", "money in", "money out", "2000.00", "1514.80")
    assert "no amount has a sign" in deposits.refusal(text)


def test_a_plus_on_some_rows_proves_nothing_of_the_others(deposits):
    text = marked("", "", "CR").replace("485", "+485")
    assert "one that needs a name ('CR')" in deposits.refusal(text)


def test_a_direction_may_hide_in_a_column_of_text(deposits):
    assert "'Details'" in deposits.refusal(marked("Details", "DEBIT", "CREDIT"))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (marked("Channel", "wire", "ach"), {"signed": True}),
        (marked("Channel", "wire", "ach", "1700.00", "2185.20"), {}),
        (marked("Channel", "wire", "ach").replace(",485", ",+485").replace(",17", ",+17"), {}),
        (marked("Type", "Credit", "Deposit"), {}),
        (marked("Value Date", "2026-03-16", "2026-03-18"), {}),
    ],
    ids=["setting", "balance", "plus sign", "type", "no column could say"],
)
def test_deposits_alone(deposits, text, options):
    assert deposits(text, **options).of("amount") == [170000, 48520]


def test_debit_and_credit_columns_outrank_an_unsigned_amount(deposits):
    text = marked("Debit,Credit", "1700.00,", ",485.20")
    assert deposits(text).of("amount") == [-170000, 48520]


def stated(column, word):
    return marked(column, "Posted", word).replace("1700", "-1700")


@pytest.mark.parametrize("word", ["Failed", "Cancelled", "REVERTED", "pending", "Annulé"])
def test_a_row_that_moved_no_money_is_left_out_and_counted(deposits, word):
    rows = deposits(stated("Status", word))
    assert (rows.of("amount"), rows.reading.left_out) == ([-170000], {f"Status is {word}": 1})


def test_an_unknown_status_is_asked_about_unless_the_balance_proves_it(deposits):
    text = stated("Status", "Parked")
    assert "row 3: nothing says whether 'Parked'" in deposits.refusal(text)
    assert len(deposits(text, statuses={"parked": "booked"})) == 2
    assert len(deposits(text, statuses={"parked": "unbooked"})) == 1
    assert len(deposits(marked("Status", "Posted", "Parked", "1700.00", "2185.20"))) == 2
    assert "'Parked'" in deposits.refusal(marked("Status", "Parked", "Posted", "0.00", "485.20"))


@pytest.mark.parametrize(("column", "word"), [("Payment State", "Parked"), ("Stan", "failed")])
def test_an_unread_column_that_looks_like_a_status(deposits, column, word):
    text = stated(column, word)
    assert f'columns.status = "{column}"' in deposits.refusal(text)
    assert len(deposits(text, ignore=(column,))) == 2
    assert len(deposits(text, columns={"status": column}, statuses={word: "unbooked"})) == 1


def test_an_unread_column_that_looks_like_a_fee(deposits):
    text = marked("Bank Fee", "0.00", "15.00").replace("1700", "-1700")
    assert "row 3: column 'Bank Fee' is not read" in deposits.refusal(text)
    assert deposits(text, columns={"fee": "Bank Fee"}).of("amount") == [-170000, 47020]
    assert deposits(text, ignore=("Bank Fee",)).of("amount") == [-170000, 48520]
    assert len(deposits(text.replace("15.00", "0.00"))) == 2
    assert len(deposits(marked("Bank Fee", "0.00", "15.00", "1700.00", "2185.20"))) == 2


def test_a_mapping_that_overlooks_a_status_is_asked_too(lines, legs):
    assert "column 'State' is not read" in lines.refusal(SALES, own=OWN | {"skip": {}})
    journal = "Journal,Date,Account,Debit,Credit,Currency,Status\n1,2026-09-01,a,5,,USD,VOIDED\n"
    assert legs(journal).reading.left_out == {"Status is VOIDED": 1}


SPARKASSE = """
    Auftragskonto;Buchungstag;Verwendungszweck;Kontonummer;Betrag;Waehrung;Info
    DE01;18.03.26;STRIPE po_1;DE88;485,20;EUR;Umsatz vorgemerkt
    DE01;16.03.26;Miete;DE99;-700,00;EUR;Umsatz gebucht
"""


def test_a_reserved_row_waits_and_the_account_is_our_own(deposits):
    rows = deposits(SPARKASSE)
    assert rows.of("account", "amount") == [("DE01", -70000)]
    assert rows.reading.left_out == {"Info is Umsatz vorgemerkt": 1}


@pytest.mark.parametrize(
    "text",
    [
        marked("Account Number", "DE99", "DE88"),
        marked("Account Number", "", "DE88"),
        marked("Account,Account Number", "DE99,DE01", "DE88,DE01"),
        marked("Account,Account Number", "DE88,DE01", "DE88,DE01"),
    ],
)
def test_an_account_that_may_be_the_other_partys_is_asked_about(deposits, text):
    text = text.replace("1700", "-1700")
    assert "may be the other party's" in deposits.refusal(text)
    assert deposits(text, ignore=("Account", "Account Number")).of("account") == [None, None]
    assert deposits(text, columns={"account": "Account Number"})[1]["account"] in ("DE88", "DE01")


def test_a_wrong_answer_is_named(deposits):
    assert "columns.way, in [bank], is not one of" in deposits.refusal(
        SPARKASSE, columns={"way": "x"}
    )


def test_a_file_with_no_header_is_refused_for_that(deposits):
    text = "12/10/2026,Rent,331.63,debit\n12/13/2026,Stripe,943.34,credit\n"
    assert "has no header row" in deposits.refusal(text)


def test_a_dutch_download_with_a_letter_for_the_direction(deposits):
    rows = deposits(
        "Rekeningnummer;Valutacode;CreditDebet;Bedrag;Omschrijving;Boekdatum\n"
        "NL01;EUR;D;27,75;Huur;21-06-2026\nNL01;EUR;C;2500;Stripe;22-06-2026\n"
    )
    assert (rows.of("amount"), rows.of("account")) == ([-2775, 250000], ["NL01"] * 2)
