"""A seeded sample of what `python -m tests.mutants` does in full."""

import random

import pytest

from tests.mutants.judging import judge
from tests.mutants.mistakes import mutants_of
from tests.mutants.story import on
from tests.mutants.styles import STYLES, correct_books, up_to
from tests.mutants.trial import trial


@pytest.mark.parametrize("name", STYLES)
def test_correct_books_raise_nothing(name):
    (verdict,) = judge([correct_books(STYLES[name], 1)])
    assert (verdict.breaks, verdict.alerts) == ([], [])


@pytest.mark.parametrize("day", [16, 29])
def test_nor_do_they_half_way(day):
    books = correct_books(STYLES["fees beside the payout, fee lines apart"], 1)
    (verdict,) = judge([up_to(books, on(day))], on(day))
    assert (verdict.breaks, verdict.alerts) == ([], [])


def test_no_mutant_survives_and_remedies_work():
    names = ["fees with each line", "fees beside the payout, fee lines apart", "by day"]
    tally = trial(names, seed=1, sample=60)
    assert (tally.survivors, tally.not_mended) == ([], [])
    assert tally.told_once > 0.9


def test_books_that_share_a_run_are_judged_as_they_are_alone():
    mutants = [m for m in mutants_of(STYLES["fees by month"], 1) if not m.books.stopped]
    many = [mutant.books for mutant in random.Random(1).sample(mutants, 30)]
    for books, shared in list(zip(many, judge(many), strict=True))[:3]:
        (alone,) = judge([books])
        told = [sorted((b["bucket"], b["difference"]) for b in v.breaks) for v in (alone, shared)]
        assert told[0] == told[1]
