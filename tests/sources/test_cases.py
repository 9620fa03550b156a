"""Exports as other systems write them, from the ingest to the run."""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest
from click.testing import CliRunner

import recon
from recon.cli import main

HERE = Path(__file__).parent
SWEEPS = """\
balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id
txn_1,2026-04-02 10:00:00,usd,-20.00,0.00,-20.00,nightly sweep,sw_1
txn_2,2026-04-03 10:00:00,usd,-5.50,0.00,-5.50,nightly sweep,sw_2
"""


@pytest.fixture
def case(tmp_path, monkeypatch):
    def opened(name, *files):
        monkeypatch.chdir(shutil.copytree(HERE / "cases" / name, tmp_path / "book"))
        book = recon.init(".")
        takers = book.ingest_ledger, book.ingest_settlements, book.ingest_bank
        for take, file in zip(takers, files, strict=False):
            take(file, through="2026-11-30")
        return book

    return opened


def column(run, table, name):
    return sorted(run.sql(f"FROM {table}")[name])


@pytest.mark.parametrize(
    ("name", "bank", "amounts"),
    [
        ("soll-haben-letter-column", "bank.csv", [-170000, 48520]),
        ("pending-row-then-booked", "bank?.csv", [-70000, 48520]),
        ("ofx-balance-rows", "bank.ofx", [48520]),
    ],
)
def test_the_bank_holds_only_money_that_moved(case, name, bank, amounts):
    run = case(name, "ledger.csv", "gateway.csv", bank).reconcile("2026-03-31")
    assert column(run, "bank_rows", "amount") == amounts
    assert (run.break_counts, run.alerts) == ({}, [])
    assert list(run.payouts["bank_status"]) == ["deposited"]


def test_shopify_lines_form_a_payout_by_their_date(case):
    run = case("shopify-no-payout-id", "qbo.csv", "shopify.csv").reconcile("2026-11-30")
    assert (run.break_counts, run.payouts.select("amount", "lines").rows()) == ({}, [(14505, 2)])


def test_a_converted_charge_needs_its_source(case):
    with pytest.raises(recon.InputError, match=r"expand.*source"):
        case("stripe-api-fx", "ledger.csv", "api.json")


def test_the_payouts_report_needs_no_reference_column(case):
    (book := case("stripe-payouts-report")).ingest_settlements("payouts.csv")
    (tables := book.snapshot().tables()).rows("settlements", "lines")
    assert tables.con.sql("SELECT kind, amount, arrives_on FROM lines").fetchall() == [
        ("payout", -272542, date(2026, 7, 9))
    ]


def test_a_payout_the_other_way_is_a_payout(case):
    run = case("stripe-negative-payout", "ledger.csv", "gateway.csv").reconcile("2026-03-31")
    assert sorted(run.lines.filter(kind="payout")["amount"]) == [-48520, 20000]


def test_the_uncaptured_part_names_its_charge(case):
    run = case("stripe-partial-capture", "ledger.csv", "gateway.csv").reconcile("2026-03-31")
    line = run.lines.filter(source_kind="partial_capture_reversal")
    assert line.select("amount", "fee", "original_ref").rows() == [(-3000, -87, "ch_a1b2")]


def ingest(*arguments):
    done = CliRunner().invoke(main, ["ingest", *map(str, arguments)])
    assert done.exit_code == 0, done.output
    return done.stdout


def test_an_ingest_says_what_it_left_out(case):
    book, file = case("pending-row-then-booked"), HERE / "layouts" / "bank_state_and_fee.csv"
    assert "Left out 3 rows" in ingest("bank", file)
    assert json.loads(ingest("bank", "bank1.csv", "--json"))["left_out"] == [
        {"reason": "Info is Umsatz vorgemerkt", "rows": 1}
    ]
    assert [sum(r.rows for r in batch.left_out) for batch in book.ingests()] == [3, 1]
    assert book.batches["left_out"].list.len().to_list() == [3, 1]


def test_an_unknown_word_is_named_and_keeps_a_run_from_green_until_it_is_classed(case):
    book = case("soll-haben-letter-column", "ledger.csv", "gateway.csv")
    Path("sweeps.csv").write_text(SWEEPS)
    assert "nightly sweep     2  -25.50 USD" in ingest("settlements", "sweeps.csv")
    Path("overlap.csv").write_text(SWEEPS + "\n")
    (word,) = json.loads(ingest("settlements", "overlap.csv", "--json"))["unclassed"]
    assert (word["word"], word["rows"], word["amount"]) == ("nightly sweep", 2, -2550)

    (alert,) = book.reconcile("2026-04-03").alerts
    assert alert.kind == "unclassed_money"
    assert "2 lines of the unknown kind 'nightly sweep', for -25.50 USD" in alert.message
    assert book.reconcile("2026-03-31").alerts == []
    assert book.close_status("2026-03", "2026-04-03").blockers == []
    assert alert.kind in {b.kind for b in book.close_status("2026-04", "2026-04-30").blockers}

    with Path("recon.toml").open("a") as settings:
        settings.write("\n" + word["setting"].replace("KIND", "payout"))
    run = book.reconcile("2026-04-03")
    assert (run.alerts, run.lines.filter(kind="payout").height) == ([], 3)
