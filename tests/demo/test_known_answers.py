"""The matcher must find what the generator planted, and nothing else."""

from collections import Counter
from dataclasses import replace
from datetime import date

import pytest

import recon
from recon.demo import Company, benchmark_company, generate
from recon.demo.book import load

WIDE = Company(
    gateways={"stripe": ("USD", "EUR"), "adyen": ("JPY", "KWD")}, bank=True, balances=True
)
COMPANIES = {
    "fees with the payout": replace(WIDE, seed=11),
    "fees with each charge": replace(WIDE, seed=12, fees="charge"),
    "fees by the month": replace(WIDE, seed=13, fees="monthly", days=100),
    "own exchange rate": replace(WIDE, seed=14, fx_tolerance_percent=2, converted_rate=0.3),
    "bank holidays": replace(WIDE, seed=15, calendar="US", first_day=date(2025, 11, 20)),
    "many refunds, few sales": Company(seed=16, payments=250, refund_rate=0.4, bank=True),
    "one reference on many rows": Company(seed=17, shared_reference=600),
    "the benchmark": benchmark_company(20_000, seed=18),
}


def found(run):
    columns = ("bucket", "gateway", "external_ref", "currency", "difference")
    return Counter(run.breaks.select(columns).rows())


def reconciled(company, folder):
    made = generate(company, folder / "files")
    return made, load(made, folder / "book").reconcile(made.as_of)


@pytest.mark.parametrize("name", COMPANIES)
def test_exactly_the_planted_faults_are_found(tmp_path, name):
    made, run = reconciled(replace(COMPANIES[name], fault_rate=0.05), tmp_path)
    assert made.expected
    assert found(run) == Counter(made.expected)


@pytest.mark.parametrize("name", COMPANIES)
def test_correct_books_raise_nothing(tmp_path, name):
    made, run = reconciled(replace(COMPANIES[name], fault_rate=0), tmp_path)
    assert not found(run)
    assert run.alerts == []
    assert run.in_transit.filter(bucket="in_transit").height == made.in_transit
    assert set(run.payouts["status"]) == {"proven"}


def test_the_same_answer_comes_with_no_book(tmp_path):
    made = generate(replace(WIDE, seed=19, balances=False), tmp_path)
    run = recon.reconcile(
        made.ledger, made.settlements, made.bank, settings=made.settings, as_of=made.as_of
    )
    assert found(run) == Counter(made.expected)
