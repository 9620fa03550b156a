"""What is particular to each bank format."""

import re
from datetime import date

import pytest

from benchmarks.statement_files import bai2, camt053, mt940, ofx
from recon.model.errors import InputError
from tests.sources.bank_reading import amounts, ids, read, rows, september, sheet

ONE = sheet((1, 42_956, "E2E", "Text"))


def tokens(content):
    (row,) = rows(content).select("reference", "description").rows()
    return set(re.findall(r"\w+", " ".join(filter(None, row))))


def refused(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


# camt.053


def test_a_batch_is_one_row_with_every_details_text():
    details = "".join(
        f'<TxDtls><Refs><EndToEndId>{name}</EndToEndId></Refs><Amt Ccy="USD">{amount}</Amt>'
        f"<RmtInf><Ustrd>for_{name}</Ustrd></RmtInf></TxDtls>"
        for name, amount in (("po_1", "329.56"), ("po_2", "74.00"))
    )
    charge = '<Chrgs><Amt Ccy="EUR">26.00</Amt></Chrgs>'
    content = re.sub("<NtryDtls>.*</TxDtls>", f"{charge}<NtryDtls>{details}", camt053(ONE))
    assert amounts(content) == [42_956]
    assert tokens(content) == {"po_1", "po_2", "for_po_1", "for_po_2"}


def test_namespace_prefixes_and_a_declared_encoding():
    clean = camt053(sheet((1, 5, "", "Müller")))
    prefixed = re.sub(r"<(/?)(?=\w)", r"<\1ns2:", clean).replace("xmlns=", "xmlns:ns2=")
    assert ids(prefixed) == ids(clean)
    assert ids(clean.replace("UTF-8", "ISO-8859-1").encode("latin-1")) == ids(clean)
    assert ids(clean.replace("UTF-8", "UTF-16").encode("utf-16")) == ids(clean)


def test_a_pending_entry_waits_for_a_later_statement():
    pending = re.search("<Ntry>.*</Ntry>", camt053(ONE))[0].replace("BOOK", "PDNG")
    assert amounts(camt053(ONE).replace("</Stmt>", pending + "</Stmt>")) == [42_956]


@pytest.mark.parametrize("mark", ["CRDT", "DBIT"])
def test_the_balances_decide_which_way_a_reversal_goes(mark):
    reversal = f"{mark}</CdtDbtInd><RvslInd>true</RvslInd><Sts>"
    assert amounts(camt053(ONE).replace("CRDT</CdtDbtInd><Sts>", reversal)) == [42_956]


@pytest.mark.parametrize(
    ("figures", "message"),
    [("<NbOfNtries>2</NbOfNtries>", "counts 2 credit"), ("<Sum>1.00</Sum>", r"at 1\.00 EUR")],
)
def test_the_summary_is_checked(figures, message):
    summary = f"<TxsSummry><TtlCdtNtries>{figures}</TtlCdtNtries></TxsSummry><Ntry>"
    refused(camt053(ONE).replace("<Ntry>", summary), message)


def test_pages_open_and_close_on_interim_balances():
    pages = camt053(sheet((1, 5), last=1), sheet((1, 5), last=1, opening=5))
    pages = "ITBD".join(pages.replace("CLBD", "ITBD", 1).rsplit("OPBD", 1))
    assert amounts(pages) == [5, 5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("BkToCstmrStmt", "BkToCstmrAcctRpt", "camt.052 report"),
        ("<Document", '<!DOCTYPE d [<!ENTITY e "e">]><Document', "DOCTYPE"),
        ("429.56", "429.565", "fraction of a minor unit"),
        ('<Ntry><Amt Ccy="EUR"', '<Ntry><Amt Ccy="USD"', "line 6: mixed currencies"),
        ("2026-09-01</Dt></BookgDt>", "2026-09-31</Dt></BookgDt>", "'2026-09-31' is not a date"),
    ],
)
def test_camt053_refusals(old, new, message):
    refused(camt053(ONE).replace(old, new), message)


def test_a_proprietary_status_counts_only_if_the_balances_need_it():
    own = "<Prtry>HELD</Prtry>"
    proven = camt053(ONE).replace("<Cd>BOOK</Cd>", own)
    assert amounts(proven) == [42_956]
    extra = camt053(ONE).replace("</Stmt>", re.search("<Ntry>.*</Ntry>", proven)[0] + "</Stmt>")
    refused(extra, 'statuses = { "HELD"')
    refused(re.sub("<Bal>.*</Bal>", "", proven), 'statuses = { "HELD"')
    assert amounts(extra, statuses={"HELD": "unbooked"}) == [42_956]


def test_the_first_version_names_its_parts_otherwise():
    first = camt053(ONE).replace("BkToCstmrStmt", "BkToCstmrStmtV01").replace("001.08", "001.01")
    first = re.sub(r"</?(CdOrPrtry|NtryDtls)>", "", first).replace("<Cd>BOOK</Cd>", "BOOK")
    first = re.sub(r"<IBAN>(\w+)</IBAN>", r"<PrtryAcct><Id>\1</Id></PrtryAcct>", first)
    assert (ids(first), read(first)[1]) == (ids(camt053(ONE)), read(camt053(ONE))[1])


# MT940


def swift(*lines, opening="C260831EUR0,", closing="C260901EUR1,"):
    return "\n".join([":20:A", ":25:B", f":60F:{opening}", *lines, f":62F:{closing}", ""])


@pytest.mark.parametrize(
    ("entry", "cents"),
    [("RC204,88NTRF", -20_488), ("RD204,88NTRF", 20_488), ("CR5,NTRF", 500), ("DR5NTRF", -500)],
)
def test_marks_and_amounts(entry, cents):
    closing = f"{'CD'[cents < 0]}260901EUR{abs(cents) // 100},{abs(cents) % 100}"
    assert amounts(swift(f":61:260901{entry}", closing=closing)) == [cents]


@pytest.mark.parametrize(
    ("dates", "day"),
    [
        ("2512310102", date(2026, 1, 2)),
        ("2601021231", date(2025, 12, 31)),
        ("2602300230", date(2026, 2, 28)),
        ("260715", september(1)),
        ("260901    ", september(1)),
    ],
)
def test_booking_dates(dates, day):
    assert rows(swift(f":61:{dates}C1,NTRF"))["booked_on"].item() == day


def test_an_entry_booked_back_joins_the_statements_that_it_spans():
    later = sheet((2, 7), first=4, last=5, opening=5)
    _, (both,) = read(mt940(sheet((1, 5)), later))
    assert (both.first_day, both.last_day, both.opening, both.closing) == (
        september(1), september(5), 0, 12
    )  # fmt: skip


def test_an_accounts_first_opening_balance_has_no_date():
    text = swift(":61:2608300830C1,NTRF", opening="C000000EUR0,")
    (statement,) = read(text)[1]
    assert (statement.first_day, statement.opening) == (date(2026, 8, 30), 0)
    refused(swift(":61:260901C1,NTRF", closing="C000000EUR1,"), "'000000' is not a date")


def test_entries_without_a_type_code_stay_apart():
    assert amounts(swift(":61:260901C0,5", ":61:260901C0,5")) == [50, 50]


def test_a_reference_is_whole_wherever_the_line_wraps():
    for padding in range(50, 66):
        found = tokens(mt940(sheet((1, 5, "", "." * padding + " po_12345678 end"))))
        assert {"po_12345678", "end"} <= found <= {"po_12345678", "end", "po_12345678end"}


@pytest.mark.parametrize(
    "text",
    [
        "STRIPE po_1234\n5678 end",
        "STRIPE po_12345678\nend",
        "166?00GUTSCHRIFT?20EREF+NOTPROVIDED?21SVWZ+STRIPE PAYOUT po_12345?2\n2678?30BANK",
        "166?20EREF+po_12345678?21SVWZ+STRIPE",
        "paid at 12\n:20:33 po_12345678\n-\nend",
    ],
)
def test_a_reference_is_found_in_any_layout_of_text(text):
    content = swift(":61:260901C1,NTRF", f":86:{text}")
    assert "po_12345678" in tokens(content)
    assert ids(content.replace("\n", " \n")) == ids(content)


def test_long_references_are_not_cut_and_closing_text_is_no_entrys():
    content = swift(":61:260901C1,NTRFpo_12345678901234567890//BANK", "more") + ":86:Greetings"
    assert tokens(content) == {"po_12345678901234567890", "BANK", "more"}


def test_swift_envelopes_and_a_preamble():
    body = mt940(ONE).removesuffix("-\n")
    assert ids("\x01{1:F01BANK}{2:O940}{4:\n" + body + "-}{5:}\x03") == ids(body)
    assert ids("{1:F01BANK}{4:" + body + "-}") == ids("BANKNL2A\n940\n" + body) == ids(body)


def test_pages_make_one_statement():
    first = swift(":61:260901C1,NTRF").replace(":62F:", ":62M:")
    second = swift(":61:260901C1,NTRF", opening="C260901EUR1,", closing="C260901EUR2,")
    found, (statement,) = read(first + second.replace(":60F:", ":60M:"))
    assert (found["bank_line_id"].n_unique(), statement.opening, statement.closing) == (2, 0, 200)
    refused(first, "last page is missing")
    refused(second.replace(":60F:", ":60M:"), "first page is missing")
    refused(first + first, "one is missing")


def test_an_interim_report_is_named():
    refused(":20:A\n:25:B\n:34F:EUR0,\n:61:260901C1,NTRF\n", "MT942")


# BAI2


def transmission(account, *records, total, group="1,260901,,,2"):
    count = len(records) + 2
    trailers = [f"49,{total},{count}/", f"98,{total},1,{count + 2}/", f"99,{total},1,{count + 4}/"]
    return "\n".join(
        ["01,A,B,260901,0100,1,,,2/", f"02,B,A,{group}/", account, *records, *trailers]
    )


@pytest.mark.parametrize("funds", ["", "0", "V,260902,", "S,1,2,2", "D,2,0,1,1,4"])
def test_funds_types_and_continuations(funds):
    content = transmission("03,1,/", f"16,195,5,{funds}/", "88,A/B,C,x, y/z po_1", "88,23", total=5)
    assert rows(content).select("amount", "currency", "reference").row(0) == (5, "USD", "A/B C")
    assert {"x", "y", "z", "po_123"} < tokens(content)
    assert ids(content.replace("/\n", "/ ").replace("po_1\n", "po_1/")) == ids(content)


def test_a_slash_in_text_ends_no_record():
    text = "invoice 12/88, due 09/16,2026"
    content = transmission("03,1,/", f"16,195,5,,,,{text}/", total=5)
    assert rows(content)["description"].item() == text


def test_signs_follow_type_codes():
    details = [f"16,{code},1,,,,/" for code in (101, 399, 401, 699, 920, 999)]
    content = transmission("03,1,JPY/", *details, "16,890,,,,,Notice/", total=6)
    assert amounts(content) == [1, 1, -1, -1, 1, -1]


def test_a_day_whose_details_are_only_summed_up_is_not_covered():
    found, statements = read(transmission("03,1,,100,9,,/", "16,195,5,,,,/", total=14))
    assert (found.height, statements) == (1, ())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (transmission("03,1,,100,4,,/", "16,195,5/", total=9), "total credits of 0.04 USD"),
        (transmission("03,1,,010,1,,,015,1,,/", "16,195,5/", total=7), "off by 0.05 USD"),
        (transmission("03,1,/", "16,720,5/", total=5), "'720' is neither"),
        (transmission("03,1,/", "16,195,5.00/", total=5), "'5.00' is not"),
        (transmission("03,1,/", "16,195,5/", total=5, group="3,260901"), "corrects"),
        (transmission("03,1,/", total=0, group="4,260901"), "test data"),
        (transmission("03,1,/", total=0, group="1,260901,,,3"), "interim"),
        (transmission("03,1,/", total=0).replace("98,0,1", "98,0,2"), "count of accounts as 2"),
        (bai2(ONE).replace(",3,15/", ",3,16/"), "count of records as 16"),
    ],
    ids=lambda value: value[:20],
)
def test_bai2_refusals(content, message):
    refused(content, message)


# OFX


def test_rows_that_only_state_a_balance_prove_the_others():
    lines = (
        (1, 100, "", "Saldo Anterior"),
        (2, 48_520, "771", "TED"),
        (2, 48_620, "", "Saldo do dia"),
    )
    text = ofx(sheet(*lines))
    assert amounts(text) == [48_520]
    refused(text.replace("485.20", "485.21"), "the stated balance is 486.20 EUR")
    refused(unknown := text.replace("Saldo do dia", "Saldo dnia"), "may be a balance")
    assert amounts(unknown, statuses={"saldo *": "unbooked"}) == [48_520]


def test_xml_lower_case_and_unclosed_transactions_read_alike():
    clean = ofx(sheet((1, 5, "1", "R&D <new>"), (2, 6, "2", "x")))
    body = re.sub(r"<(\w+)>([^<\n]+)", r"<\1>\2</\1>", clean[clean.index("<OFX>") :])
    assert ids('<?xml version="1.0"?><!-- <STMTTRN> -->' + body) == ids(clean)
    assert ids(body.replace("R&amp;D &lt;new&gt;", "<![CDATA[R&D <new>]]>")) == ids(clean)
    assert ids(re.sub(r"<[/\w]+>", lambda tag: tag[0].lower(), clean)) == ids(clean)
    assert ids(clean.replace("</STMTTRN>", "").replace("&amp;", "&")) == ids(clean)


def test_tags_are_whole_across_the_readers_chunks():
    lines = [(1, n, f"R{n}", "x" * (n % 7)) for n in range(4000)]
    found = rows(ofx(sheet(*lines)))
    assert found.select("amount", "reference").rows() == [line[1:3] for line in lines]
    assert found["source_row"].to_list() == list(range(8, 4008))


@pytest.mark.parametrize(
    ("text", "cents"),
    [("-1,5", -150), ("+.50", 50), ("1,234.56", 123_456), ("1.234,56", 123_456), ("2.5000", 250)],
)
def test_ofx_amounts(text, cents):
    assert amounts(ofx(ONE).replace("<TRNAMT>429.56", f"<TRNAMT>{text}")) == [cents]


def test_a_mark_before_three_digits_is_declared_and_never_guessed():
    content = ofx(ONE).replace("<TRNAMT>429.56", "<TRNAMT>-1.000")
    refused(content, "decimal_mark")
    assert amounts(content, decimal_mark=".") == [-100]
    assert amounts(content, decimal_mark=",") == [-100_000]


def test_a_date_stays_the_date_that_the_bank_wrote():
    content = ofx(ONE).replace("<DTPOSTED>20260901", "<DTPOSTED>20260901233000.000[-5:EST]")
    assert rows(content)["booked_on"].item() == september(1)
    refused(ofx(ONE).replace("<DTPOSTED>20260901", "<DTPOSTED>01092026"), "not a date")


def test_currencies():
    nameless = ofx(ONE).replace("<CURDEF>EUR", "")
    refused(nameless, "Set currency")
    assert rows(nameless, currency="GBP")["currency"].item() == "GBP"
    for tag, currency in (("ORIGCURRENCY", "EUR"), ("CURRENCY", "USD")):
        foreign = ofx(ONE).replace("</STMTTRN>", f"<{tag}><CURSYM>USD</{tag}></STMTTRN>")
        assert rows(foreign)["currency"].item() == currency


def test_a_balance_of_another_day_closes_nothing():
    _, (statement,) = read(ofx(ONE).replace("<DTASOF>20260903", "<DTASOF>20260910"))
    assert statement.closing is None
