"""Decisions in people's books name a case by its id and its state, so neither may ever change."""

from pathlib import Path

import polars as pl

import recon
from recon.demo import Company, generate
from tests.scenario import END, gateway, ledger, reconcile

PINNED = Path(__file__).with_name("break_ids.csv")
QUERY = """
    SELECT bucket, break_id, state FROM cases
    UNION ALL
    SELECT bucket, break_id, NULL FROM explained
"""
OPENING = {"USD": {"gateway_balance": 100, "ledger_balance": 180}}
ITEM = {"side": "ledger", "external_ref": "old", "amount": 70, "currency": "USD"}


def runs(folder):
    company = Company(
        seed=5, payments=900, fault_rate=0.05, bank=True, balances=True, fx_tolerance_percent=1
    )
    made = generate(company, folder)
    book = recon.init(folder)
    book.ingest_ledger(made.ledger)
    book.ingest_settlements(made.settlements["default"])
    book.ingest_bank(made.bank)
    book.record_balance("2026-09-15", 1, "USD")
    yield book.reconcile(made.as_of)
    yield reconcile(
        """
        t1  a  01  clearing +901  revenue -901
        t2  b  01  clearing -30   rent +30
        t3  -  02  clearing +5    revenue -5
        """,
        "l1 a 01 charge +900 paid=800EUR\nl2 b 01 fee -30\nl3 - 02 charge +6",
    )
    yield recon.reconcile(
        ledger("t1 j1 01 clearing +900 revenue -900\nt2 j2 03 clearing +7 revenue -7"),
        gateway("l1 a 01 charge +800\nl2 b 02 charge +6"),
        as_of=END,
        through=END,
        start_date="2026-09-01",
        match_by="day",
        opening=OPENING,
        opening_items=[ITEM | {"date": "2026-08-30"}],
    )


def test_ids_and_states_are_those_of_the_first_release(tmp_path):
    found = {row for run in runs(tmp_path) for row in run.sql(QUERY).rows()}
    pinned = set(pl.read_csv(PINNED, infer_schema=False).rows())
    assert pinned - found == set()
    assert len({bucket for bucket, *_ in pinned}) == 21
