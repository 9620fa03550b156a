"""The close report and the audit pack must tie."""

import csv
import hashlib
import json
import shutil

import polars as pl
import pytest

from recon import InputError
from recon.demo import Company, generate
from recon.demo.book import load
from recon.matching import stored
from recon.views import close as report
from tests import scenario
from tests.closing.test_audit_pack import check
from tests.closing.test_close_report import text_of
from tests.scenario import END

MOVEMENTS = ["opening", "sales", "refunds", "disputes", "fees", "payouts", "other", "closing"]
OCTOBER = "2026-10-31"


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def book_of(folder, entries, lines, settings="", deposits=None):
    book = scenario.new_book(folder, settings)
    book.ingest_ledger(scenario.ledger(entries), through=OCTOBER)
    book.ingest_settlements(scenario.gateway(lines), through=OCTOBER)
    if deposits:
        book.ingest_bank(scenario.bank(deposits), through=OCTOBER)
    return book


def fates(status):
    items = status.schedules.bridge_items.drop_nulls("fate")
    return {ref: str(day) for ref, day in items.select("external_ref", "cleared_on").rows()}


def test_carried_items_are_those_open_at_the_last_instant_with_the_day_each_cleared(tmp_path):
    entries = """
    t1 ch_1 01 clearing +2900 revenue -2900
    t2 po_1 30 bank +2900 clearing -2900
    t3 booked_first 30 clearing +500 revenue -500
    t4 reported_first 10-02 clearing +40 revenue -40
    t5 failed 29 clearing +3 revenue -3
    t6 - 10-03 clearing -3 revenue +3 corrects=t5
    t7 typo 30 clearing +60 revenue -60
    """
    lines = """
    l1 ch_1 01 charge +2900 payout=po_1
    l2 po_1 30 payout -2900 payout=po_1
    l3 booked_first 10-01 charge +500
    l4 reported_first 30 charge +40
    l7 right 10-04 charge +60
    """
    book = book_of(tmp_path / "book", entries, lines, deposits="01 -5 rent\n10-05 +2900 po_1")
    desk = book.review("Ana", OCTOBER)
    desk.match(desk.break_ids(["typo", "right"]), "a slip")
    book.close("2026-09", OCTOBER)
    status = book.close_status("2026-09")
    assert fates(status) == {
        "booked_first": "2026-10-01",
        "reported_first": "2026-10-02",
        "failed": "2026-10-03",
        "typo": "2026-10-04",
        "po_1": "2026-10-05",
    }
    assert "In transit 5.23 USD" in text_of(report.bridges(status))
    assert "4 items In transit 5.23 USD" in text_of(report.carried(status))
    book.audit_pack("2026-09", pack := tmp_path / "pack")
    sealed = [row for row in read(pack / "in_transit.csv") if row["bucket"] == "in_transit"]
    assert sum(int(row["difference"]) for row in sealed) == 523
    trails = {row["external_ref"]: row for row in read(pack / "schedules/sample.csv")}
    assert (trails["ch_1"]["deposited_on"], trails["typo"]["settlement_line_id"]) == (
        "2026-10-05",
        "l7",
    )
    assert trails["failed"]["trail"] == "The gateway has no line for it"


def test_a_decision_is_shown_with_the_period_of_its_item(book, october, tmp_path):
    october()
    book.ingest_ledger(scenario.ledger("t6 ch_6 10-06 clearing +400 revenue -400"))
    desk = book.review("Ana", OCTOBER)
    desk.write_off(desk.break_ids("ch_6"), "=never collected")
    book.close("2026-09", OCTOBER)
    book.close("2026-10", OCTOBER)
    assert "Write off" not in text_of(report.decisions(book, book.close_status("2026-09")))
    status = book.close_status("2026-10")
    assert "Ana Write off ch_6" in text_of(report.decisions(book, status))
    assert "ch_6 Written off 6 Oct 2026 4.00 USD =never collected" in text_of(
        report.carried(status)
    )

    book.audit_pack("2026-09..2026-10", pack := tmp_path / "pack")
    for month, is_sealed_here in (("2026-09", "true"), ("2026-10", "false")):
        [row] = read(pack / month / "schedules/decisions.csv")
        assert (row["who"], row["why"], row["difference"]) == ("Ana", "'=never collected", "400")
        assert row["is_sealed_here"] == is_sealed_here != row["bears_on_period"]


def test_a_summary_book_rolls_forward_by_kind_and_traces_its_journals(tmp_path):
    entries = """
    j1 2026-09-01 01 clearing +900 revenue -1000 refunds +100
    j2 po_1 04 bank +870 fees +30 clearing -900
    j3 2026-09-30 10-01 clearing +50 revenue -50
    """
    lines = """
    l1 a 01 charge +1000 fee=30 payout=po_1
    l2 b 01 refund -100 payout=po_1
    l3 po_1 04 payout -870 payout=po_1
    l4 c 30 charge +50
    """
    book = book_of(tmp_path / "book", entries, lines, '[gateways.default]\nmatch_by = "day"')
    status = book.close_status("2026-09", OCTOBER, close=True)
    assert status.schedules.roll_forward.select(MOVEMENTS).rows() == [
        (0, 1000, -100, 0, -30, -870, 0, 0),
        (0, 1050, -100, 0, -30, -870, 0, 50),
    ]
    assert fates(status) == {"2026-09-30": "2026-10-01"}
    book.audit_pack("2026-09", tmp_path / "pack")
    trail = read(tmp_path / "pack/schedules/sample.csv")
    assert [(row["line_amount"], row["payout_id"]) for row in trail] == [
        ("-100", "po_1"),
        ("1000", "po_1"),
    ]


@pytest.fixture(scope="module")
def quarter(tmp_path_factory):
    """Three closed months of a correct company, whose plain pairs are taken in bulk."""
    folder = tmp_path_factory.mktemp("quarter")
    company = Company(
        payments=600, first_day=scenario.when("07-01").date(), days=110, fault_rate=0, bank=True,
        dispute_rate=0.03, hold_rate=0.02, in_transit=False,
    )  # fmt: skip
    book = load(made := generate(company, folder / "in"), folder / "book")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stored, "FEWEST_ROWS", 0)
        for month in ("2026-07", "2026-08", "2026-09"):
            book.close(month, made.as_of)
        book.audit_pack("2026-Q3", folder / "pack", sample=40, seed=7)
    return book, made, folder / "pack"


def test_every_row_of_a_bridge_is_the_sum_of_its_items(quarter):
    for month in quarter[2].glob("2026-*"):
        items = pl.read_csv(month / "schedules/bridge_items.csv", infer_schema_length=None)
        sums = {
            (a, b): n for a, b, n in items.group_by("place", "row").agg(pl.sum("amount")).rows()
        }
        for (place,), bridge in pl.read_csv(month / "schedules/bridge.csv").group_by("place"):
            (_, first), *rows, (_, last) = bridge.select("row", "amount").rows()
            assert first + sum(amount for _, amount in rows) == last
            assert [sums[place, row] for row, _ in rows] == [amount for _, amount in rows]
        carried = items.drop_nulls("fate")
        assert len(carried) and (carried["cleared_on"].str.slice(0, 7) > month.name).all()
        assert carried["cleared_on"].null_count() == 0


def test_the_roll_forward_agrees_with_the_files_and_with_the_next_month(quarter):
    _, made, pack = quarter
    entries, lines = pl.read_parquet(made.ledger), pl.read_parquet(made.settlements["default"])
    kinds = dict(lines.filter(pl.col("kind") != "fee").select("external_ref", "kind").rows())
    closing = {"ledger": 0, "gateway": 0}
    for row in pl.read_csv(pack / "schedules/roll_forward.csv").to_dicts():
        booked = entries.filter(pl.col("occurred_at").dt.strftime("%Y-%m") == row["period"])
        reported = lines.filter(pl.col("reported_at").dt.strftime("%Y-%m") == row["period"])
        if row["side"] == "ledger":
            cleared = booked.filter(account="cash_in_transit")
            net, fees = cleared["amount"].sum(), booked.filter(account="processor_fees")["amount"]
            assert row["sales"] == -booked.filter(account="revenue")["amount"].sum()
            refunds = [
                n
                for ref, n in cleared["external_ref", "amount"].rows()
                if kinds.get(ref) == "refund"
            ]
            assert (row["refunds"], row["fees"]) == (sum(refunds), -fees.sum())
        else:
            net = (reported["amount"] - reported["fee"]).sum()
            for name, kind in (("sales", "charge"), ("disputes", "dispute"), ("payouts", "payout")):
                assert row[name] == reported.filter(kind=kind)["amount"].sum()
        assert (row["opening"], row["closing"]) == (closing[row["side"]], row["opening"] + net)
        assert sum(row[name] for name in MOVEMENTS[:-1]) == row["closing"]
        closing[row["side"]] = row["closing"]


def test_an_auditor_draws_the_same_sample_and_finds_each_step(quarter):
    pack = quarter[2]
    entries = [row for path in pack.glob("*/entries.csv") for row in read(path)]
    ids = [
        row["ledger_entry_id"]
        for row in entries
        if row["account"] == "cash_in_transit" and int(row["amount"]) > 0
    ]
    ids.sort(key=lambda name: hashlib.sha256(f"7:{name}".encode()).digest())
    sample = read(pack / "schedules/sample.csv")
    assert [row["ledger_entry_id"] for row in sample] == ids[:40]
    lines = pl.read_parquet(quarter[1].settlements["default"])
    deposits = dict(pl.read_parquet(quarter[1].bank).select("bank_line_id", "amount").rows())
    for row in sample:
        line = lines.row(by_predicate=pl.col("settlement_line_id") == row["settlement_line_id"])
        assert {row["external_ref"], row["payout_id"]} <= set(line)
        assert row["trail"] == "Traced to the bank"
        assert deposits[row["bank_line_id"]] == int(row["payout_amount"])


def test_the_last_seal_vouches_for_a_run_of_periods(quarter, tmp_path):
    book, _, original = quarter
    pack, seal = shutil.copytree(original, tmp_path / "pack"), book.closes[-1].seal
    assert check(pack, seal).returncode == 0
    assert json.loads((pack / "2026-08/marker.json").read_text())["seal"] == book.closes[1].seal
    (pack / "schedules/sample.csv").write_text("draw\n")
    assert "schedules/sample.csv has changed" in check(pack, seal).stdout
    shutil.rmtree(pack / "2026-08")
    assert "2026-07: this is not the pack that was sealed" in check(pack, seal).stdout
    for period in ("2026-07..2026-10", "2026-07-02..2026-09-30", "2026-09..2026-07", "2026-Q5"):
        with pytest.raises(InputError, match="not a"):
            book.audit_pack(period, tmp_path / "other")
    with pytest.raises(InputError, match="from 0 to"):
        book.audit_pack("2026-07", tmp_path / "other", sample=-1)


def test_an_item_still_open_at_its_close_is_followed_to_the_next(book, october):
    assert "5.00 USD Not yet" in text_of(report.carried(book.close_status("2026-09", END)))
    book.close("2026-09", END)
    assert "5.00 USD Not by the close" in text_of(report.carried(book.close_status("2026-09")))
    october()
    book.close("2026-10", OCTOBER)
    assert "5.00 USD 1 Oct 2026" in text_of(report.carried(book.close_status("2026-09")))
