"""A currency mismatch has an amount in each of two currencies, and both count."""

import polars as pl
import pytest

from tests.review.desks import ids, open_desk, statuses
from tests.scenario import END, gateway, ledger, new_book

LIMITS = "[review]\napproval_above = { USD = 100000, JPY = 150000 }\n"
LEDGER = """
    t1  yen      01  clearing +5000  revenue -5000  JPY
    t2  dollars  02  clearing +7500  revenue -7500
"""
GATEWAY = "l1 yen 01 charge +500000\nl2 dollars 02 charge +7500 JPY"


@pytest.fixture
def book(tmp_path):
    return new_book(tmp_path / "book", LIMITS, LEDGER, GATEWAY)


@pytest.mark.parametrize("action", ["write_off", "accept"])
def test_both_sides_count_toward_the_approval_limit(book, action):
    desk = open_desk(book)
    large = getattr(desk, action)(ids(desk, "yen"), "Lost")
    assert large.is_pending and "(5,000 JPY and -5,000.00 USD)" in large.summary
    assert not getattr(desk, action)(ids(desk, "dollars"), "Lost").is_pending
    open_desk(book, "Ben").approve(large)
    assert book.reconcile(END).break_counts == {}


def test_each_amount_of_an_export_is_in_its_own_currency(book, tmp_path):
    run = book.reconcile(END)
    columns = "ledger_amount", "currency", "gateway_amount", "gateway_currency"
    for name in ("b.xlsx", "b.csv", "b.parquet"):
        run.export("breaks", tmp_path / name)
    assert pl.read_excel(tmp_path / "b.xlsx").select(columns).rows() == [
        (5000, "JPY", 5000.00, "USD"),
        (75.00, "USD", 7500, "JPY"),
    ]
    minor = [(5000, "JPY", 500000, "USD"), (7500, "USD", 7500, "JPY")]
    for rows in (
        run.breaks,
        pl.read_csv(tmp_path / "b.csv"),
        pl.read_parquet(tmp_path / "b.parquet"),
    ):
        assert rows.select(columns).rows() == minor


def test_several_currencies_on_one_side_are_never_added_up(tmp_path):
    entries = """
        t1  a  01  clearing +200000  revenue -200000  JPY
        t2  a  01  clearing +100     revenue -100     EUR
    """
    limits = "[review]\napproval_above = { USD = 100000, JPY = 150000, EUR = 900000 }\n"
    desk = open_desk(new_book(tmp_path, limits, entries, "l1 a 01 charge +300"))
    [found] = desk.run.breaks.to_dicts()
    assert (found["difference"], found["ledger_amount"], found["currency"]) == (100, 100, "EUR")
    assert "1.00 EUR and 200,000 JPY under a and the gateway 3.00 USD" in found["explanation"]
    assert desk.write_off(found["break_id"], "Lost").is_pending


@pytest.mark.parametrize("side", ["ledger", "gateway"])
def test_a_decision_lapses_when_only_a_currency_changes(book, side):
    desk = open_desk(book)
    desk.write_off(ids(desk, "dollars"), "Small")
    if side == "gateway":
        book.ingest_settlements(gateway("l2 dollars 02 charge +7500 KWD"), supersede=True)
    else:
        book.ingest_ledger(
            ledger(LEDGER).tail(2).with_columns(currency=pl.lit("KWD")), supersede=True
        )
    assert book.reconcile(END).break_counts == {"currency_mismatch": 2}
    assert statuses(book) == [("write_off", "lapsed")]
    assert book.decisions["changed"].item() == "dollars is now in another currency"
