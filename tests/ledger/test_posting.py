import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import polars as pl
import pytest

import recon
from recon import InputError, Leg, RefusedError, Transaction
from recon.ledger import poster
from tests import scenario

DAY = "2026-09-01T12:00Z"


@pytest.fixture
def book(tmp_path):
    return recon.init(tmp_path / "book")


def sale(key="evt_1", amount=2900, when=DAY, **more):
    legs = [Leg("cash_in_transit", amount), Leg("revenue", -amount)]
    return Transaction(key, when, legs, **{"currency": "USD", "external_ref": "ch_1"} | more)


def legs_of(*rows):
    names = ["transaction_id", "account", "amount", "external_ref"]
    frame = pl.DataFrame(rows, schema=names, orient="row")
    return frame.with_columns(currency=pl.lit("USD"), occurred_at=pl.lit(DAY))


SALE = (("evt_1", "cash_in_transit", 2900, "ch_1"), ("evt_1", "revenue", -2900, "ch_1"))


def balances(book, as_of=None):
    return dict(book.balances(as_of).select("account", "balance").rows())


def test_random_transactions_are_all_balanced_or_leave_nothing(book):
    dice, accounts = random.Random(1), [a for a in book.settings.chart if a != "cash_in_transit"]
    good, sums = [sale()], {"cash_in_transit": 2900, "revenue": -2900}
    for number in range(3000):
        # A few amounts are so large that 64-bit or floating sums would go wrong.
        limit = 2**60 if number % 1000 == 0 else 10**6
        amounts = [dice.randint(-limit, limit) for _ in range(dice.randint(1, 3))]
        error = dice.choice([1, -1, 2**32]) if number % 10 == 5 else 0
        legs = [Leg(dice.choice(accounts), n) for n in (*amounts, error - sum(amounts))]
        transaction = Transaction(f"t{number}", DAY, legs, currency="USD")
        if error:
            with pytest.raises(InputError, match="does not balance"):
                book.post([sale(f"beside {number}"), transaction])
            continue
        good.append(transaction)
        for leg in legs:
            sums[leg.account] = sums.get(leg.account, 0) + leg.amount
    assert book.store.journal.head() == 0
    assert book.post(good).added == len(good)

    by_transaction = book.reconcile().sql(
        "SELECT sum(amount) = 0 FROM entries GROUP BY transaction_id"
    )
    assert by_transaction.to_series().to_list() == [True] * len(good)
    assert balances(book) == sums


def test_legs_that_cancel_only_by_wrapping_around_do_not_balance(book):
    legs = [Leg("bank", 2**63 - 1), Leg("bank", 2**63 - 1), Leg("revenue", 2)]
    with pytest.raises(InputError, match="does not balance"):
        book.post(Transaction("t", DAY, legs, currency="USD"))


def test_posts_whose_sum_would_pass_64_bits_are_refused_and_the_book_still_runs(book):
    book.post(sale("a", 2**62))
    with pytest.raises(InputError, match="64 bits"):
        book.post(sale("b", 2**62))
    assert balances(book)["cash_in_transit"] == 2**62


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"key": " "}, "needs a key"),
        ({"key": 7}, "not plain text"),
        ({"occurred_at": None}, "not a time"),
        ({"occurred_at": "Tuesday"}, "not a date or time"),
        ({"currency": "XYZ"}, "Unknown currency"),
        ({"currency": None}, "no currency"),
        ({"corrects": "evt_1"}, "corrects itself"),
        ({"legs": [Leg("bank", 0)]}, "at least two"),
        ({"legs": [Leg("bank", 29.0), Leg("revenue", -29.0)]}, "whole number"),
        ({"legs": [Leg("bank", 2**63), Leg("revenue", -(2**63))]}, "64-bit"),
        ({"legs": [Leg("bnak", 1), Leg("revenue", -1)]}, "no account 'bnak'"),
        ({"legs": [Leg("bank", 1, currency="EUR"), Leg("revenue", -1)]}, "0.01 EUR"),
    ],
)
def test_a_faulty_transaction_is_explained_and_leaves_nothing(book, change, message):
    with pytest.raises(InputError, match=message):
        book.post(replace(sale(), **change))
    assert book.store.journal.head() == 0


def test_the_chart_takes_accounts_from_the_settings(tmp_path):
    book = scenario.new_book(tmp_path, '[accounts]\nloans = "liability"')
    book.post(Transaction("t", DAY, [Leg("bank", 5), Leg("loans", -5)], currency="USD"))
    assert book.trial_balance().rows() == [
        ("bank", "asset", "USD", 5, 0),
        ("loans", "liability", "USD", 0, 5),
    ]


@pytest.mark.parametrize("first", [sale(), legs_of(*SALE)], ids=["single", "frame"])
@pytest.mark.parametrize("second", [sale(), legs_of(*SALE)], ids=["single", "frame"])
def test_a_webhook_delivered_twice_posts_once(book, first, second):
    assert book.post(first).added == 1
    again = recon.open(book.folder).post(second)
    assert (again.added, again.repeated) == (0, 1)
    assert balances(book) == {"cash_in_transit": 2900, "revenue": -2900}


FOUR_LEGS = (*SALE, ("evt_1", "bank", 5, "ch_1"), ("evt_1", "revenue", -5, "ch_1"))


@pytest.mark.parametrize("first", [sale(), legs_of(*SALE)], ids=["single", "frame"])
@pytest.mark.parametrize(
    "other",
    [
        sale(amount=2901),
        sale(when="2026-09-02"),
        sale(external_ref="ch_2"),
        legs_of(("evt_1", "cash_in_transit", 1, "ch_1"), ("evt_1", "revenue", -1, "ch_1")),
        legs_of(*FOUR_LEGS),
        legs_of(*SALE).with_columns(memo=pl.lit("filled in")),
    ],
)
def test_a_key_with_other_content_is_refused(book, first, other):
    book.post(first)
    with pytest.raises(RefusedError, match="evt_1"):
        book.post(other)
    assert balances(book) == {"cash_in_transit": 2900, "revenue": -2900}


def test_a_frame_that_repeats_only_some_legs_of_a_key_is_refused(book):
    book.post(legs_of(*FOUR_LEGS))
    with pytest.raises(RefusedError, match="other content"):
        book.post(legs_of(*SALE))


def test_a_frame_obeys_the_rules_of_single_posts(book):
    with pytest.raises(InputError, match="does not balance"):
        book.post(legs_of(SALE[0]))
    with pytest.raises(InputError, match="no account 'sales'"):
        book.post(legs_of(SALE[0], ("evt_1", "sales", -2900, None)))
    with pytest.raises(InputError, match="whole minor units"):
        book.post(legs_of(*SALE).with_columns(pl.col("amount") / 100))
    assert book.balances().is_empty()


def test_a_key_whose_entry_ids_an_ingested_row_has_taken_is_refused(book):
    rows = legs_of(*SALE).with_columns(ledger_entry_id=pl.Series(["k:1", "k:2"]))
    book.ingest_ledger(rows)
    with pytest.raises(RefusedError, match="'k' is already in use"):
        book.post(sale("k"))


def test_a_reversal_is_the_linked_negation_and_happens_once(book):
    book.post(sale())
    assert book.reverse("evt_1", "2026-09-02").added == 1
    assert book.reverse("evt_1").added == 0
    run = book.reconcile()
    assert run.entries.select("amount", "corrects", "external_ref").rows() == [
        (2900, None, "ch_1"),
        (-2900, None, "ch_1"),
        (-2900, "evt_1", "ch_1"),
        (2900, "evt_1", "ch_1"),
    ]
    assert run.in_transit.is_empty()
    with pytest.raises(InputError, match="no transaction 'evt_9'"):
        book.reverse("evt_9")


def test_nothing_posted_can_be_edited_or_deleted(book):
    book.post(sale())
    book.post(legs_of(("t", "bank", 1, None), ("t", "revenue", -1, None)))
    for statement in ("DELETE FROM posted", "UPDATE posted SET amount = 1"):
        with pytest.raises(sqlite3.IntegrityError, match="append only"):
            book.store.journal.execute(statement)
    for batch in book.ingests():
        with pytest.raises(InputError, match="never removed"):
            book.retract(batch.batch)


@pytest.mark.parametrize("what", [sale(), legs_of(*SALE)], ids=["single", "frame"])
def test_an_external_ledger_takes_no_posts(tmp_path, what):
    with pytest.raises(RefusedError, match="kept elsewhere"):
        scenario.new_book(tmp_path, "[ledger]\nexternal = true").post(what)


def test_posts_move_to_parquet_and_their_keys_stay_used(book, monkeypatch):
    monkeypatch.setattr(poster, "PENDING_LEGS_MAX", 10)
    sales = [sale(f"evt_{n}") for n in range(12)]
    for transaction in sales:
        book.post(transaction)
    assert [part.count for part in book.snapshot().parts("ledger")] == [10, 10, 4]
    assert book.post(sales).added == 0
    assert balances(book)["revenue"] == -12 * 2900


def test_threads_may_share_a_book(book):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(book.post, [sale(f"evt_{n // 2}") for n in range(40)]))
    assert sum(result.added for result in results) == 20


def test_balances_stand_at_any_date_in_the_books_zone(tmp_path):
    book = scenario.new_book(tmp_path, 'timezone = "America/New_York"')
    late_evening = datetime(2026, 10, 1, 3, 59, 59, tzinfo=UTC)
    book.post(
        [sale("a", 100, "2026-09-30"), sale("b", 20, late_evening), sale("c", 3, "2026-10-01")]
    )
    moments = ("2026-09-29", "2026-09-30T12:00", "2026-09-30", "2026-10-01")
    assert [balances(book, m).get("cash_in_transit") for m in moments] == [None, 100, 120, 123]


def test_an_extract_has_no_trial_balance(tmp_path):
    book = scenario.new_book(tmp_path, "[ledger]\nextract = true", "t1 ch_1 01 clearing +5")
    assert balances(book) == {"cash_in_transit": 5}
    with pytest.raises(InputError, match="no trial balance"):
        book.trial_balance()


RACER = """
import sys, recon
book = recon.open(sys.argv[1])
refund = book.postings().refund(sys.argv[2], 2000, "USD", "2026-09-02", charge="ch_1")
book.post([])
print("ready", flush=True)
input()
try:
    print(book.post(refund).added)
except recon.RefusedError:
    print(0)
"""


def test_of_processes_that_race_to_refund_a_charge_one_wins(book):
    book.post(sale())
    command = [sys.executable, "-c", RACER, book.folder]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([*command, f"re_{n}"], **pipes) for n in range(3)]
    assert [racer.stdout.readline() for racer in racers] == ["ready\n"] * 3
    for racer in racers:
        print(file=racer.stdin, flush=True)
    assert sorted(int(racer.communicate()[0]) for racer in racers) == [0, 0, 1]
    assert balances(book)["refunds"] == 2000
