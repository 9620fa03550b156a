"""Other packages, wordings, currencies and booking styles."""

import csv
from collections import Counter, defaultdict
from datetime import date, datetime
from decimal import Decimal

import pytest

import recon
from recon.demo import Company, generate
from tests.setup import shops
from tests.setup.shops import BANK, CLEARING, FEES, LONDON, SALES, found, major

MADE = shops.sales()
END = MADE[-1].day


def set_up(tmp_path, booked, made=MADE, settings=LONDON):
    files = shops.pottery(tmp_path, made, booked)
    return recon.init(tmp_path / "book", files, settings, as_of=made[-1].day)


def nth_sale(booked, n):
    return [place for place, journal in enumerate(booked) if SALES in journal[3]][n]


@pytest.mark.parametrize(
    ("style", "match_by"),
    [("memo", "reference"), ("none", "amount"), ("day", "day"), ("payout", "payout")],
)
def test_a_pottery_in_xero_is_known_by_its_amounts_and_not_its_names(tmp_path, style, match_by):
    book = set_up(tmp_path, shops.journals(MADE, style))
    gateway, run = book.settings.gateways["shopify"], book.last_run()
    assert (gateway.clearing_account, gateway.fee_accounts) == (CLEARING, (FEES,))
    assert (gateway.bank_account, gateway.match_by) == (BANK, match_by)
    assert book.settings.ledger.currency == book.settings.bank.currency == "GBP"
    assert (found(run), run.alerts) == ([], [])


def test_mistakes_stay_breaks_and_those_with_a_remedy_clear_through_xero(tmp_path):
    booked = shops.journals(MADE)
    twice, netted, misfiled = (booked[nth_sale(booked, n)] for n in (10, 20, 30))
    booked.append((twice[0], "SI9999", *twice[2:]))
    netted[3][SALES] += (netted_fee := netted[3].pop(FEES))
    misfiled[3]["Postage (425)"] = misfiled_fee = misfiled[3].pop(FEES)
    astray = next(legs for *_, legs in booked if BANK in legs)
    astray["Savings (091)"] = paid = astray.pop(BANK)
    book = set_up(tmp_path, booked)
    gateway = book.settings.gateways["shopify"]
    assert (gateway.fee_accounts, gateway.bank_account) == ((FEES,), BANK)
    of_payout = [case for case in found(book.last_run()) if abs(case[1]) == paid]
    assert of_payout
    assert {*found(book.last_run())} == {
        ("duplicate_entry", -twice[3][SALES]),
        ("fee_netted", -netted_fee),
        ("fee_netted", -misfiled_fee),
        *of_payout,
    }

    book.review().export_adjustments(out := tmp_path / "import.csv", package="xero")
    names = {account[-4:-1]: account for *_, legs in booked for account in legs}
    journals = defaultdict(dict)
    for line in csv.DictReader(out.read_text().splitlines()):
        assert line["*TaxRate"] == "No VAT"
        day = datetime.strptime(line["*Date"] + "Z", "%d/%m/%Y%z").date()
        head = (day, "", f"{line['*Narration']} - {line['Description']}")
        journals[head][names[line["*AccountCode"]]] = int(Decimal(line["*Amount"]) * 100)
    booked += [(*head, legs) for head, legs in journals.items()]
    book.ingest_ledger(shops.written(tmp_path, shops.xero(booked, END)))
    assert found(book.reconcile(END)) == of_payout


def test_a_german_journal_with_bare_order_numbers_and_a_monthly_invoice(tmp_path):
    def euros(amount):
        return str(major(max(amount, 0))).replace(".", ",")

    journal = "Journal No;Date;Account;Debit;Credit;Description\n" + "".join(
        f"{n};{day:%d.%m.%Y};{account[-4:-1]};{euros(amount)};{euros(-amount)};{text}\n"
        for n, (day, _, text, legs) in enumerate(shops.journals(MADE, "monthly"))
        for account, amount in legs.items()
        if amount
    )
    lines = (
        "Type,Payment ID,Reference,Processed On,Payout ID,Payout Date,Holding Currency,"
        "Gross In Holding Currency,Deduction In Holding Currency,Net In Holding Currency\n"
    ) + "".join(
        f"{'Charge' if s.amount > 0 else 'Refund'},pay_k{s.order}x,{s.order},{s.day}T10:00:00Z,"
        f"{f'B{s.paid_on:%j}' * (s.paid_on <= END)},{s.paid_on},EUR,"
        f"{major(s.amount)},{major(-s.fee)},{major(s.amount - s.fee)}\n"
        for s in MADE
    )
    files = shops.written(tmp_path, lines, journal)
    book = recon.init(tmp_path / "book", files, {"timezone": "Europe/Berlin"}, as_of=END)
    gateway = book.settings.gateways["checkout"]
    assert (gateway.clearing_account, gateway.reference_column) == ("615", "Reference")
    assert (gateway.fee_accounts, gateway.fees_booked) == (("404",), "monthly")
    assert book.settings.ledger.patterns == (r"Auftrag (\b[0-9]{4,}\b)",)
    assert found(book.last_run()) == []


def test_ids_are_found_in_a_column_that_the_format_does_not_read(tmp_path):
    journal = "Journal No,Date,Account,Debit,Credit,Reference,Project\n" + "".join(
        f'{n},{day},{account},{major(max(amount, 0))},{major(max(-amount, 0))},{number},"{text}"\n'
        for n, (day, number, text, legs) in enumerate(shops.journals(MADE))
        for account, amount in legs.items()
    )
    files = shops.written(tmp_path, journal, shops.shopify(MADE))
    book = recon.init(tmp_path / "book", files, LONDON, as_of=END)
    assert book.settings.ledger.reference_column == "Project"
    assert book.settings.gateways["shopify"].match_by == "reference"
    assert found(book.last_run()) == []


def test_the_other_files_settle_dates_that_read_two_ways(tmp_path):
    made = shops.sales(days=12)
    book = set_up(tmp_path, shops.journals(made), made)
    assert book.settings.ledger.date_format == book.settings.bank.date_format == "%d/%m/%Y"
    assert found(book.last_run()) == []


def test_the_book_starts_where_both_sides_have_rows(tmp_path):
    start = date(2026, 7, 6)
    lines = shops.shopify([sale for sale in MADE if sale.day >= start])
    files = shops.written(tmp_path, lines, shops.xero(shops.journals(MADE), END))
    book = recon.init(tmp_path / "book", files, LONDON, as_of=END)
    assert book.settings.start_date == start
    assert found(book.last_run()) == []


def test_two_gateways_of_one_format_are_told_apart(tmp_path):
    company = Company(payments=400, gateways={"a": ("USD", "EUR"), "b": ("USD",)}, fault_rate=0.02)
    made = generate(company, tmp_path)
    book = recon.init(tmp_path / "book", tmp_path / "*.parquet", {"timezone": "UTC"})
    assert {g.clearing_account for g in book.settings.gateways.values()} == {
        "a_clearing",
        "b_clearing",
    }
    assert Counter(book.reconcile(made.as_of).break_counts) == Counter(made.breaks)
