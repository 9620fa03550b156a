"""What holds for every bank format."""

import csv
import re
from itertools import pairwise
from unicodedata import normalize

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.statement_files import WRITERS, bai2, camt053, mt940, ofx
from recon.model.errors import InputError
from recon.model.schemas import BANK
from recon.sources import bank
from tests.sources.bank_reading import amounts, ids, read, rows, september, sheet

every_format = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
with_balances = pytest.mark.parametrize("write", [camt053, mt940, bai2])
USUAL = sheet(
    (1, 97_125, "007", "Payout po_1A & Müller"), (3, -120_000, "REF2", "Rent"), opening=500
)


@every_format
def test_rows_and_the_days_they_cover(write):
    found, statements = read(write(USUAL))
    assert set(found.columns) == {*BANK.columns, "source_row"}
    assert found.drop("bank_line_id", "source_row").rows() == [
        (97_125, "EUR", september(1), "007", "Payout po_1A & Müller", "DE00123"),
        (-120_000, "EUR", september(3), "REF2", "Rent", "DE00123"),
    ]
    assert "REF2" in write(USUAL).splitlines()[found["source_row"][1] - 1]
    assert (statements[0].first_day, statements[-1].last_day) == (september(1), september(3))
    assert statements[0].opening == (None if write is ofx else 500)
    assert statements[-1].closing == -22_375


@every_format
def test_a_quiet_statement_still_covers_its_days(write):
    found, (statement,) = read(write(sheet(first=2, last=2)))
    assert found.is_empty()
    assert statement.first_day == statement.last_day == september(2)


def test_the_recipe_of_an_id_never_changes():
    assert ids(mt940(sheet((1, 450, "A", "Coffee")))) == {"437e08b14632546de950579b-1"}


@every_format
def test_identical_rows_are_both_real_and_keep_their_ids(write):
    twice = [(2, -450, "", "Coffee")] * 2
    assert len(ids(write(sheet(*twice)))) == 2
    assert ids(write(sheet(*twice))) < ids(write(sheet((1, 9), *twice, (4, 9), last=5)))


@every_format
def test_the_same_row_on_another_day_or_account_is_another_row(write):
    files = [sheet((1, -150, "1")), sheet((2, -150, "1")), sheet((1, -150, "1"), account="B")]
    assert len(set().union(*(ids(write(one)) for one in files))) == 3
    assert len(ids(write(files[0], files[2]))) == 2


@every_format
def test_a_purchase_and_its_fee_may_share_a_reference(write):
    assert len(ids(write(sheet((1, -10_000, "X"), (1, -300, "X"))))) == 2


@every_format
@settings(max_examples=40)
@given(
    lines=st.lists(st.tuples(st.integers(1, 6), st.sampled_from([-450, 450, 7])), max_size=10),
    spans=st.lists(st.tuples(st.integers(1, 6), st.integers(1, 6)).map(sorted), max_size=3),
    cut=st.integers(1, 5),
)
@example(lines=[(2, 450), (4, -450)], spans=[(1, 6), (2, 3)], cut=5)
def test_overlapping_statements_in_one_file_add_nothing_twice(write, lines, spans, cut):
    def stretch(first, last):
        opening = sum(cents for day, cents in lines if day < first)
        within = sorted(line for line in lines if first <= line[0] <= last)
        return sheet(*within, first=first, last=last, opening=opening)

    found, statements = read(write(*(stretch(*span) for span in [*spans, (1, cut), (cut + 1, 6)])))
    assert sorted(found["bank_line_id"]) == sorted(ids(write(stretch(1, 6))))
    assert all(a.last_day < b.first_day for a, b in pairwise(statements))
    assert statements[-1].closing == sum(cents for _, cents in lines)


@with_balances
def test_two_statements_of_one_day_may_hold_identical_rows(write):
    morning, evening = (sheet((1, 450), last=1, opening=opening) for opening in (0, 450))
    for content in (write(morning, evening), write(evening, morning)):
        found, (day,) = read(content)
        assert (found["bank_line_id"].n_unique(), day.opening, day.closing) == (2, 0, 900)


@with_balances
def test_a_missing_statement_is_refused(write):
    with pytest.raises(InputError, match=r"opening balance of 9\.00 EUR.*balance of 1\.00 EUR"):
        read(write(sheet((1, 100)), sheet((7, 5), first=7, last=8, opening=900)))


@with_balances
def test_two_versions_of_a_statement_are_refused(write):
    with pytest.raises(InputError, match="one was changed"):
        read(write(sheet((1, 100, "A")), sheet((1, 200, "A"))))


@with_balances
def test_a_lost_entry_is_refused(write):
    kept = [line for line in write(USUAL).splitlines() if not re.search("REF2|Rent", line)]
    with pytest.raises(InputError, match=r"b\.txt, line \d+: .*(off by 1,200\.00|control total)"):
        read("\n".join(kept))


@every_format
def test_a_file_cut_at_any_point_is_refused(write):
    whole = write(USUAL).rstrip("\n-/")
    for end in range(0, len(whole), 3):
        with pytest.raises(InputError):
            read(whole[:end])


VARIANTS = {
    "mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "indented": lambda text: text.replace("\n", "\n  "),
    "decomposed accents": lambda text: normalize("NFD", text),
    "no last line end": str.rstrip,
}


@every_format
@pytest.mark.parametrize("change", VARIANTS.values(), ids=VARIANTS)
def test_a_file_as_people_save_it(write, change):
    assert ids(change(write(USUAL))) == ids(write(USUAL))


@every_format
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_read_once_it_is_named(write, encoding):
    content = write(USUAL).encode(encoding)
    assert bank.recognises(content.decode(errors="ignore").replace("\0", ""))
    with pytest.raises(InputError, match=r"(?i)set encoding under \[bank\]"):
        read(content)
    assert rows(content, encoding=encoding).equals(rows(write(USUAL)))
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        read(content, encoding="klingon")


@pytest.mark.parametrize(
    "head",
    ["", "date,memo\n2026-09-01,<OFX> :20: BkToCstmr", "01,Rent,12.00,2026-09-01\n", "<html>"],
)
def test_other_files_are_not_claimed(head):
    assert not bank.recognises(head)


SPLINTERS = [*"<>/:,?&-+.\n\0 09CDR", "", "9" * 40, "²", "88,", ":61:", ":86:", "<![CDATA[", "<!--"]


@every_format
@settings(max_examples=300)
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_and_nothing_else(write, data):
    pieces = re.findall(r"(?s)<[^<>]*>|[0-9]{1,4}|[A-Za-z]+|.", write(USUAL))
    spot, splinter = st.integers(0, len(pieces) - 1), st.sampled_from(SPLINTERS + pieces)
    for at, length, new in data.draw(
        st.lists(st.tuples(spot, st.integers(0, 4), splinter), min_size=1, max_size=4)
    ):
        pieces[at : at + length] = [new]
    try:
        found = rows("".join(pieces))
    except InputError as refusal:
        assert str(refusal).startswith("b.txt")
    else:
        assert found["bank_line_id"].is_unique().all()


DEFECTS = {
    "camt053/v02_goldman_us.xml": "an entry is in EUR on a statement in USD",
    "camt053/v08_ch.xml": "an entry is in EUR on a statement in CHF",
    "camt053/v10_wise_no_opening.xml": "counts 14 entries, but the statement holds 1",
    "mt940/postfinance_paged_60M.sta": "off by 0.20 CHF",
    "mt940/knab_amount_without_comma.sta": "off by 4,500.00 EUR",
    "bai2/citi.bai2": "off by 0.01 GBP",
    "bai2/goldman_slashes_in_text.bai2": "control total as -1260161341762",
}


def test_public_samples_give_their_totals_or_their_defect(samples):
    with (samples / "SOURCES.tsv").open(encoding="utf-8") as file:
        facts = {row["file"]: row["facts"] for row in csv.DictReader(file, delimiter="\t")}
    texts = {name: (samples / name).read_text("utf-8-sig", "ignore").lstrip() for name in facts}
    claimed = {name for name in facts if bank.recognises(texts[name])}
    assert claimed == {name for name in facts if re.match("(camt053|mt940|bai2|ofx)/", name)}
    assert claimed > set(DEFECTS)
    for name in claimed:
        content = (samples / name).read_bytes()
        if name in DEFECTS:
            with pytest.raises(InputError, match=DEFECTS[name]):
                read(content)
            continue

        def stated(label, fact=facts[name]):
            return sum(int(n.replace(".", "")) for n in re.findall(rf"(?:{label})=([-\d.]+)", fact))

        found = amounts(content)
        assert len(found) == stated("Ntry|lines|details|rows"), name
        assert sum(found) == stated("sum|credits") - stated("debits"), name


def test_ofx_statements_of_one_file_cannot_repeat_a_line_under_a_new_fitid():
    first, second = (1, 450, "A"), (1, 450, "B")
    with pytest.raises(
        InputError, match=r"'A' \(b.txt, line 8\) and 'B' .* 4.50 EUR on 2026-09-01"
    ):
        rows(ofx(sheet(first), sheet(second)))
    assert amounts(ofx(sheet(first), sheet(second), sheet(first, second))) == [450, 450]
    assert amounts(ofx(sheet(first), sheet(second, account="other"))) == [450, 450]
