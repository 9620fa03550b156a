"""One mistake is one break, and what follows from it is not lost."""

import pytest

from recon.matching.work import sql
from tests.matching.test_checks import LATE, LINES, PAYOUT, PAYOUT_LINE, SALES
from tests.scenario import bank, breaks, new_book, reconcile

PAID = LINES + PAYOUT_LINE
NUMBERED = PAYOUT.replace("po_1", "JE9")
RENT = "01 -5 rent\n"


@pytest.mark.parametrize(
    ("ledger", "expected"),
    [
        (
            SALES.replace("+1000", "-1000").replace("revenue -1000", "revenue +1000") + PAYOUT,
            ("amount_mismatch", "ch_2", -2000),
        ),
        (
            SALES + "t9 JE9 03 bank +3784 fees +117 clearing -3901",
            ("amount_mismatch", "po_1", -1),
        ),
        (SALES + NUMBERED.replace(" 03 ", " 11-03 "), ("misdated", "po_1", 0)),
        (
            SALES + NUMBERED + "\n" + NUMBERED.replace("9 ", "8 "),
            ("duplicate_entry", "po_1", -3783),
        ),
    ],
    ids=["a sign", "a payout's amount", "its date", "the payout twice"],
)
def test_a_wrong_entry_is_not_missing_on_both_sides(ledger, expected):
    assert breaks(reconcile(ledger, PAID, **LATE)) == [expected]


def test_what_follows_from_a_break_is_named_and_returns_once_that_is_decided(tmp_path):
    book = new_book(tmp_path, "", SALES, PAID)
    book.ingest_bank(bank(RENT), through="2026-09-30")
    desk = book.review("analyst", "2026-09-30")
    (cause,) = desk.run.breaks.iter_rows(named=True)
    assert cause["bucket"] == "missing_in_bank"
    assert "also accounts for `missing_in_ledger` under po_1 (37.83 USD)" in cause["explanation"]
    desk.accept(cause["break_id"], "Paid to another bank")
    assert breaks(desk.run) == [("missing_in_ledger", "po_1", 3783)]


def test_a_deposit_long_after_its_payout_is_misdated():
    run = reconcile(SALES + PAYOUT, PAID, RENT + "10-20 +3783 po_1", **LATE)
    assert breaks(run) == [("misdated", "po_1", 0)]


def test_a_return_with_no_deposit_does_not_pass():
    ledger = SALES + PAYOUT + "\nta po_1 08 bank -3783 clearing +3783 corrects=t9"
    lines = PAID + "\nla txn_a 08 adjustment +3783 of=po_1"
    run = reconcile(ledger, lines, RENT + "07 -3783 RETURN po_1", **LATE)
    assert breaks(run) == [("bank_mismatch", "po_1", 3783)]


@pytest.mark.parametrize(("others", "is_listed"), [(23, False), (24, True)])
def test_in_a_month_of_many_breaks_none_follows_from_another(others, is_listed):
    strays = "".join(f"s{n} x{n} 01 clearing +{n + 7} revenue -{n + 7}\n" for n in range(others))
    found = breaks(reconcile(strays + SALES, PAID, RENT, **LATE))
    assert ("missing_in_bank", "po_1", 3783) in [(b, r, abs(d)) for b, r, d in found]
    assert (("missing_in_ledger", "po_1", 3783) in found) == is_listed


@pytest.mark.parametrize(
    "ledger",
    [
        SALES.replace("+1000", "-1000").replace("revenue -1000", "revenue +1000") + PAYOUT,
        SALES + "t9 JE9 03 bank +3784 fees +117 clearing -3901",
    ],
    ids=["a sign", "a payout's amount"],
)
def test_a_decision_on_the_two_halves_of_a_mistake_stands(tmp_path, monkeypatch, ledger):
    """A book of 0.1.0 shows such a mistake as missing on both sides."""
    book, text = new_book(tmp_path, "", ledger, PAID), sql.text
    joining = ("pairing/counterparts", "pairing/opposites")
    with monkeypatch.context() as then:
        then.setattr(sql, "text", lambda name: text(name) + " LIMIT 0" * (name in joining))
        desk = book.review("analyst", "2026-09-30")
        assert [found[0] for found in breaks(desk.run)] == [
            "missing_in_gateway",
            "missing_in_ledger",
        ]
        desk.accept(desk.run.breaks["break_id"].to_list(), "Known")
    assert breaks(book.reconcile("2026-09-30", from_scratch=True)) == []
    assert book.decisions["status"].to_list() == ["standing"]
