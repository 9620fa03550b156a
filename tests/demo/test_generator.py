"""The generator on its own: its books must be sound before they can judge the matcher."""

import hashlib
from dataclasses import replace

import polars as pl
import pytest

from recon.demo import FAULTS, Company, benchmark_company, generate
from recon.model.errors import InputError
from recon.model.schemas import SCHEMAS
from recon.model.settings import load_settings

FULL = Company(
    gateways={"stripe": ("USD", "EUR"), "adyen": ("JPY",)}, bank=True, balances=True, payments=1500
)


def fingerprint(made):
    files = (made.ledger, *made.settlements.values(), made.bank)
    rows = [
        pl.read_parquet(path).with_columns(pl.selectors.temporal().to_physical()).rows()
        for path in files
    ]
    return hashlib.sha256(repr(rows).encode()).hexdigest()[:16]


def test_a_seed_gives_the_same_rows_everywhere(tmp_path):
    assert fingerprint(generate(FULL, tmp_path)) == "6ade86e2fb55a571"
    assert fingerprint(generate(replace(FULL, seed=2), tmp_path)) != "6ade86e2fb55a571"


@pytest.mark.parametrize("fees", ["payout", "charge", "monthly"])
def test_every_kind_of_fault_is_planted_in_books_that_still_balance(tmp_path, fees):
    made = generate(replace(FULL, fees=fees), tmp_path)
    ledger = pl.read_parquet(made.ledger)
    assert set(made.breaks) == set(FAULTS)
    assert set(ledger.group_by("transaction_id", "currency").agg(pl.sum("amount"))["amount"]) == {0}
    assert set(ledger["account"]) <= set(load_settings(made.settings).chart)


def test_files_are_canonical_with_unique_ids(tmp_path):
    made = generate(FULL, tmp_path)
    files = {"ledger": made.ledger, "settlements": made.settlements["stripe"], "bank": made.bank}
    for name, path in files.items():
        frame, schema = pl.read_parquet(path), SCHEMAS[name]
        assert set(schema.required) <= set(frame.columns) <= set(schema.columns)
        assert frame[schema.id].is_unique().all()
        assert frame[schema.time].is_sorted()


def test_correct_payouts_sum_to_zero_and_never_take_money_back(tmp_path):
    # So few payments that on some days the refunds pass the sales.
    made = generate(Company(payments=120, refund_rate=0.5, fault_rate=0), tmp_path)
    lines = pl.read_parquet(made.settlements["default"]).drop_nulls("payout_id")
    sums = lines.group_by("payout_id").agg(net=(pl.col("amount") - pl.col("fee")).sum())
    assert made.expected == []
    assert set(sums["net"]) == {0}
    assert lines.filter(kind="payout")["amount"].max() < 0


def test_the_benchmark_has_two_legs_and_a_line_a_payment(tmp_path):
    made = generate(benchmark_company(20_000), tmp_path)
    ledger = pl.read_parquet(made.ledger)
    assert 40_000 <= ledger.height <= 41_500
    assert 19_500 <= pl.read_parquet(made.settlements["default"]).height <= 20_500
    assert set(ledger["external_ref"].str.len_chars()) == {36}
    assert 28 <= len(made.expected) <= 42


def test_only_the_chosen_faults_are_planted(tmp_path):
    made = generate(Company(faults=("fee_netted", "payout_mismatch")), tmp_path)
    assert set(made.breaks) == {"fee_netted", "payout_mismatch"}


@pytest.mark.parametrize(
    "options", [{"faults": ("typo",)}, {"payments": 0}, {"fault_rate": 2}, {"skew_hours": 100}]
)
def test_an_impossible_company_is_refused(options):
    with pytest.raises(InputError):
        Company(**options)
