"""Statements that reach a book in several files."""

import itertools

import pytest

import recon
from benchmarks.statement_files import WRITERS, camt053, mt940, ofx
from recon.model.errors import InputError
from tests.sources.bank_reading import sheet


@pytest.fixture
def added(tmp_path):
    """Ingest a file's text, and count the new rows."""
    book, numbers = recon.init(tmp_path / "book"), itertools.count()

    def ingest(content):
        (path := tmp_path / f"{next(numbers)}.txt").write_text(content, encoding="utf-8")
        return book.ingest_bank(path).added

    return ingest


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_overlapping_files_add_nothing_twice(added, write):
    twice = [(3, -450, "", "Coffee")] * 2
    first = write(sheet((1, 1000), *twice))
    assert (added(first), added(first)) == (3, 0)
    assert added(write(sheet(*twice, (4, -450, "", "Coffee"), first=2, last=5, opening=1000))) == 1


@pytest.mark.parametrize(
    ("earlier", "later", "message"),
    [(mt940, camt053, "another format"), (mt940, ofx, "FITID"), (ofx, ofx, "FITID")],
)
def test_the_same_days_in_other_words_are_refused(added, earlier, later, message):
    added(earlier(sheet((1, 1000, "A"))))
    with pytest.raises(InputError, match=message):
        added(later(sheet((1, 1000, "B"))))


def test_an_ofx_download_that_lists_both_shows_equal_lines_to_be_two(added):
    first, second = (1, 450, "A"), (1, 450, "B")
    assert added(ofx(sheet(first))) == 1
    assert added(ofx(sheet((1, 70, "C")))) == 1
    assert added(ofx(sheet(first, second))) == 1
    assert added(ofx(sheet(second))) == 0


def test_changed_fitids_are_refused_within_one_batch(tmp_path):
    for name in "AB":
        (tmp_path / f"{name}.ofx").write_text(ofx(sheet((1, 450, name))))
    with pytest.raises(InputError, match=r"A\.ofx, line 8.*B\.ofx, line 8"):
        recon.init(tmp_path / "book").ingest_bank(tmp_path / "*.ofx")


def test_an_entry_booked_back_into_an_earlier_file(added):
    added(mt940(sheet((1, 5), (3, 6))))
    assert added(mt940(sheet((2, 7), first=4, last=5, opening=11))) == 1


def test_the_evenings_identical_row_is_never_lost_in_silence(added):
    added(mt940(sheet((1, 450), last=1)))
    with pytest.raises(InputError):
        added(mt940(sheet((1, 450), last=1, opening=450)))


def test_two_files_of_one_day_follow_each_other(added):
    added(mt940(sheet((1, 450), last=1)))
    assert added(mt940(sheet((1, 70), last=1, opening=450))) == 1


def test_a_bank_csv_with_no_balance_cannot_repeat_a_line_in_other_words(added):
    text = "Date,Description,Amount,Currency\n2026-09-01,{},4.50,EUR\n"
    assert added(text.format("Payout")) == 1
    with pytest.raises(InputError, match="two transactions, or one"):
        added(text.format("PAYOUT po_1"))
