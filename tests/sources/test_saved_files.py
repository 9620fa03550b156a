"""A file as people save it reads like the clean one, or the message names the ambiguity."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
from datetime import date, datetime

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from recon.model.money import decimal_text, exponents

CLEAN = """\
balance_transaction_id,created,currency,gross,fee,net,reporting_category,order_id,description
txn_1,2026-03-04 15:05:00,eur,1234.50,20.00,1214.50,charge,00123,Café
txn_2,2026-03-25 09:00:00,eur,-4.50,0.00,-4.50,refund,00124,"Hat, red"
"""
CELLS = list(csv.reader(io.StringIO(CLEAN)))
HEADER, FIRST, SECOND = CLEAN.splitlines(keepends=True)


def saved(rows=CELLS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def respelled(*spellings):
    swaps = dict(zip(spellings[::2], spellings[1::2], strict=True))
    return saved([[swaps.get(cell, cell) for cell in row] for row in CELLS])


def amounts(gross, fee, net, refund, zero):
    plain = ("1234.50", "20.00", "1214.50", "-4.50", "0.00")
    pairs = zip(plain, (gross, fee, net, refund, zero), strict=True)
    return respelled(*(text for pair in pairs for text in pair))


def times(first, second):
    return respelled("2026-03-04 15:05:00", first, "2026-03-25 09:00:00", second)


def zipped(**members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return out.getvalue()


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 2, 1, row)
    return out.getvalue()


def typed_cells():
    rows = [
        [r[0], datetime.fromisoformat(r[1]), r[2], *map(float, r[3:6]), *r[6:]] for r in CELLS[1:]
    ]
    return [CELLS[0], *rows]


VARIANTS = {
    "semicolons": saved(delimiter=";"),
    "tabs": saved(delimiter="\t"),
    "bars": saved(delimiter="|"),
    "all quoted with a byte-order mark": "\ufeff" + saved(quoting=csv.QUOTE_ALL),
    "carriage returns": saved(lineterminator="\r"),
    "mixed line ends": HEADER + FIRST.replace("\n", "\r\n") + SECOND,
    "no last line end": CLEAN.rstrip(),
    "header in words": HEADER.replace("_", " ").title().replace(",", " , ") + FIRST + SECOND,
    "title": "\ufeffBalance report, March\n\n" + CLEAN,
    "separator line": "sep=;\n" + saved(delimiter=";"),
    "blank rows": HEADER + "\n" + FIRST + "  \n,,,,,,,,\n" + SECOND + "\n\n",
    "total and note": CLEAN + "Total,,,1230.00,20.00,1210.00,,,\nPrinted on 1 April\n",
    "two files joined": HEADER + FIRST + "\ufeff" + HEADER + SECOND,
    "trailing separators": HEADER + (FIRST + SECOND).replace("\n", ",\n"),
    "columns reversed": saved([row[::-1] for row in CELLS]),
    "padded cells": saved([[f" {cell} " for cell in row] for row in CELLS]),
    "guarded zeros": CLEAN.replace("00123", '="00123"'),
    "decimal commas": amounts("1.234,50", "20", "1.214,5", "-4,50", "0,00"),
    "thousands commas": amounts("1,234.50", "20.000", "1,214.5", "(4.50)", "0"),
    "thousands spaces": amounts("1\xa0234,50 €", "20,00 €", "1 214,50", "\u22124,50 €", "0"),
    "apostrophes": amounts("EUR 1'234.50", "+20.00", "1\u2019214.50", "4.50-", ".00"),
    "exponents": amounts("1.23450E+03", "2.000E+01", "1214.5", "-4.50E+00", "0E-8"),
    "day first": times("04/03/2026 15:05", "25/03/2026 09:00"),
    "month first": times("3/4/26 3:05 PM", "3/25/26 9:00 AM"),
    "dots": times("04.03.2026 15:05:00", "25.03.2026 09:00:00"),
    "month names": times("Mar 4, 2026, 3:05:00 PM", "Wed, 25 March 2026 09:00:00 GMT"),
    "offsets": times("2026-03-04T16:05:00.000+01:00", "2026/03/25 02:00:00 -0700"),
    "short offsets": times("2026-03-04 17:05+02", "2026-03-25 09:00Z"),
    "zone names": times("2026-03-04 07:05:00 PST", "2026-03-25 05:00:00 America/New_York"),
    "Unix and compact": times("1772636700", "20260325T090000Z"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip of parts": zipped(a=HEADER + FIRST.rstrip(), b=HEADER + SECOND),
    "workbook of text": workbook(Notes=[["See next sheet"]], Data=CELLS),
    "workbook of numbers and dates": workbook(Data=typed_cells()),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_reads_like_the_clean_file(lines, name):
    content = VARIANTS[name]
    content = content if isinstance(content, bytes) else content.encode()
    clean = lines(CLEAN, reference_column="order_id")
    assert clean.of("external_ref", "amount", "reported_at") == [
        ("00123", 123450, "2026-03-04 15:05:00"),
        ("00124", -450, "2026-03-25 09:00:00"),
    ]
    varied = lines(content, reference_column="order_id")
    assert varied.without("source_row", "other_refs") == clean.without("source_row", "other_refs")


def test_rows_are_numbered_as_a_spreadsheet_shows_them(lines):
    assert lines(VARIANTS["blank rows"]).of("source_row") == [3, 6]
    assert lines(workbook(Data=CELLS)).of("source_row") == [4, 5]
    assert "row 5:" in lines.refusal(VARIANTS["title"].replace("eur,-", "xxx,-"))


def one(gross="1", created="2026-03-04 15:05:00", currency="eur"):
    header = ["balance_transaction_id", "created", "currency", "gross", "fee", "reporting_category"]
    return saved([header, ["txn_1", created, currency, gross, "0", "charge"]])


@pytest.mark.parametrize(
    ("gross", "mark", "amount"),
    [
        ("-1.000", ",", -100000),
        ("-1.000", ".", -100),
        ("14.550", ".", 1455),
        ("1,000", ".", 100000),
    ],
)
def test_three_digits_after_a_mark_need_the_setting(lines, gross, mark, amount):
    message = lines.refusal(one(gross))
    assert repr(gross) in message
    assert "decimal_mark" in message
    assert lines(one(gross), decimal_mark=mark).of("amount") == [amount]


@pytest.mark.parametrize(
    "gross", ["12,34,5", "1.2.3", "--5", "$5.00", "5.00 USD", "5 0", "1/2", "-"]
)
def test_what_is_no_amount_of_this_currency_is_refused(lines, gross):
    assert f"{gross!r}, which is not an amount" in lines.refusal(one(gross))


def test_an_amount_against_the_declared_mark_is_refused(lines):
    assert "'12.50'" in lines.refusal(one("12.50"), decimal_mark=",")


@pytest.mark.parametrize(("gross", "code"), [("1.005", "usd"), ("0.0001", "kwd"), ("10.5", "jpy")])
def test_a_fraction_of_a_minor_unit_is_never_rounded(lines, gross, code):
    assert "fraction of a minor unit" in lines.refusal(one(gross, currency=code))


def test_any_amount_survives_any_spelling(lines):
    @settings(max_examples=40)
    @given(
        st.integers(-(2**63) + 1, 2**63 - 1) | st.integers(-(10**7), 10**7),
        st.sampled_from(["JPY", "EUR", "KWD", "CLF"]),
        st.sampled_from([("", "."), (",", "."), (".", ","), (" ", ","), ("'", ".")]),
    )
    def check(minor, code, marks):
        text = decimal_text(minor, exponents()[code]).translate({44: marks[0], 46: marks[1]})
        assert lines(one(text, currency=code), decimal_mark=marks[1]).of("amount") == [minor]

    check()


def test_day_and_month_need_the_setting_when_no_row_settles_them(lines):
    text = one(created="03/04/2026 10:00")
    assert "date_format" in lines.refusal(text)
    for spelling, day in (("%d/%m/%Y", "2026-04-03"), ("%m/%d/%y %H:%M", "2026-03-04")):
        assert lines(text, date_format=spelling).of("reported_at") == [f"{day} 10:00:00"]


def test_two_orders_in_one_file_are_refused(lines):
    assert "row 3" in lines.refusal(times("13/03/2026", "03/25/2026"))


def test_a_wrong_date_format_is_refused_with_the_row(lines):
    assert "row 2: '20200101'" in lines.refusal(one(created="20200101"), date_format="%d%m%Y")


def test_an_ambiguous_zone_needs_the_setting(lines):
    text = one(created="2026-01-04 10:00:00 CST")
    assert "source_timezone" in lines.refusal(text)
    for zone, hour in (("America/Chicago", "16"), ("Asia/Shanghai", "02")):
        assert lines(text, source_timezone=zone).of("reported_at") == [f"2026-01-04 {hour}:00:00"]


def test_a_date_stays_that_date_in_the_books_zone(lines):
    sheet = [row.split(",") for row in one().splitlines()]
    sheet[1][1] = date(2024, 7, 1)
    for content in (one(created="2024-07-01"), one(created="1 Jul 2024"), workbook(Data=sheet)):
        rows = lines(content, timezone="America/Denver", source_timezone="Europe/London")
        assert rows.of("reported_at") == ["2024-07-01 06:00:00"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_needs_the_setting(lines, encoding):
    content = CLEAN.encode(encoding)
    assert 'encoding = "cp1252"' in lines.refusal(content)
    assert lines(content, encoding=encoding) == lines(CLEAN)


def test_an_unknown_encoding_is_named(lines):
    assert "no encoding 'ansi-ish'" in lines.refusal(CLEAN, encoding="ansi-ish")


def test_a_long_id_stored_as_a_number_is_refused(lines):
    rows = [CELLS[0], [*CELLS[1][:7], 8816178952380553, ""]]
    assert "15 digits" in lines.refusal(workbook(Data=rows), reference_column="order_id")


@pytest.mark.parametrize("column", [4, 7], ids=["fee", "reference"])
def test_a_formulas_error_is_not_a_blank(lines, column):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, CELLS[0])
        sheet.write_row(1, 0, CELLS[2])
        sheet.write_formula(1, column, "=A99", value="#REF!")
    assert "holds '#REF!'" in lines.refusal(out.getvalue(), reference_column="order_id")


def test_two_sheets_with_data_need_the_setting(lines):
    content = workbook(March=CELLS, April=CELLS[:2])
    assert "'March', 'April'" in lines.refusal(content)
    assert len(lines(content, sheet="April")) == 1


def test_a_zip_of_unlike_files_is_refused(lines):
    assert "different kinds" in lines.refusal(zipped(a=CLEAN, b=one()))


@pytest.mark.parametrize("name", ["gzip", "bzip2", "xz", "zip of parts", "workbook of text"])
def test_a_cut_off_archive_is_refused(lines, name):
    assert "cut off" in lines.refusal(VARIANTS[name][:-12])
