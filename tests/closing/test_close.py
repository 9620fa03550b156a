import hashlib
import shutil
import subprocess
import sys
from datetime import UTC, date, datetime

import polars as pl
import pytest

import recon
from recon import InputError, Leg, RefusedError, Transaction
from recon.closing import closer, sections
from tests import scenario
from tests.closing.conftest import LEDGER, LINES
from tests.scenario import END


def blockers(book, period="2026-09", as_of=END):
    with pytest.raises(RefusedError) as refusal:
        book.close(period, as_of)
    return [blocker.kind for blocker in refusal.value.blockers]


def rent(key, when):
    return Transaction(key, when, [Leg("write_offs", 5), Leg("bank", -5)], currency="USD")


def test_the_command_closes_once_and_gives_the_same_marker_again(cli, book):
    assert cli("close", "2026-09", "--as-of", END, "--preview") == (
        0,
        {"period_start": "2026-09-01", "period_end": END, "closed": False, "blockers": []},
    )
    status, marker = cli("close", "2026-09", "--as-of", END)
    assert (status, marker["period_start"], marker["period_end"]) == (0, "2026-09-01", END)
    assert (marker["entry_count"], marker["net_minor_units"]) == (9, {"USD": 1500})
    assert marker["as_of"] == "2026-09-30T23:59:59.999999Z"
    head = book.store.journal.head()
    assert cli("close", "2026-09-01..2026-09-30") == (0, marker)
    assert cli("close", "last-month", "--as-of", "2026-10-06") == (0, marker)
    assert book.store.journal.head() == head


def test_a_charge_in_the_last_second_is_carried_and_clears_in_the_next_period(book, october):
    october()
    september = book.close("2026-09", END)
    assert book.close_status("2026-09").in_transit["external_ref"].to_list() == ["ch_4"]
    following = book.close("2026-10", "2026-10-31")
    assert (september.entry_count, following.entry_count) == (9, 2)
    assert following.previous_seal == september.seal
    assert book.close_status("2026-10").in_transit.is_empty()
    assert scenario.buckets(book.reconcile("2026-10-31"))["l4"] == "matched"


def test_a_break_in_or_before_the_period_blocks_until_it_is_decided(book, cli):
    book.ingest_ledger(scenario.ledger("t0 ch_0 08-20 clearing +1 revenue -1"))
    status, answer = cli("close", "2026-09", "--as-of", END)
    assert (status, answer["closed"], book.closes) == (3, False, [])
    [blocker] = answer["blockers"]
    assert blocker["message"].startswith(
        "Missing in gateway, 1 open break: The ledger booked 0.01 USD under ch_0 on 2026-08-20"
    )
    desk = book.review("tester", END)
    desk.accept(desk.run.breaks["break_id"].to_list(), "a test charge")
    assert book.close("2026-09", END).entry_count == 9


def test_a_break_after_the_period_does_not_block(book, october):
    october()
    book.ingest_ledger(scenario.ledger("t9 ch_9 10-02 clearing +1 revenue -1"))
    assert book.reconcile("2026-10-31").break_counts == {"missing_in_gateway": 1}
    assert book.close("2026-09", "2026-10-31").entry_count == 9


def test_a_period_must_have_ended_whatever_as_of_says(book):
    assert "not_ended" in blockers(book, as_of="2026-09-30T23:00")
    assert "not_ended" in blockers(book, "2900-01", None)


def test_an_item_that_waits_only_on_a_stale_feed_blocks(book):
    assert blockers(book, as_of="2026-10-20") == ["stale_feed"]


@pytest.mark.parametrize("behind", ["ledger", "gateway", "bank"])
def test_every_feed_must_reach_the_last_day(tmp_path, behind):
    book = scenario.new_book(tmp_path)
    feeds = {
        "ledger": (book.ingest_ledger, scenario.ledger("t1 ch_1 01 clearing +5 revenue -5")),
        "gateway": (book.ingest_settlements, scenario.gateway("l1 ch_1 01 charge +5")),
        "bank": (book.ingest_bank, scenario.bank("03 -100 rent")),
    }
    for name, (ingest, rows) in feeds.items():
        ingest(rows, through="2026-09-29" if name == behind else END)
    with pytest.raises(RefusedError, match=f"{behind}.* reaches only 2026-09-29"):
        book.close("2026-09", END)
    ingest, rows = feeds[behind]
    ingest(rows, through=END)
    assert book.close("2026-09", END).entry_count == 2


def test_a_payout_that_never_reached_the_bank_blocks(book):
    book.ingest_bank(scenario.bank("01 -100 rent"), through=END)
    with pytest.raises(RefusedError, match="Missing in bank, 1 open break: Payout po_1"):
        book.close("2026-09", END)


def test_periods_neither_overlap_nor_leave_a_gap(closed, october):
    october()
    assert blockers(closed, "2026-09-30..2026-10-10", "2026-10-31") == ["overlap"]
    assert blockers(closed, "2026-08", "2026-10-31") == ["overlap"]
    assert blockers(closed, "2026-10-02..2026-10-10", "2026-10-31") == ["gap"]
    assert closed.close("2026-10-01..2026-10-10", "2026-10-31").period_end == date(2026, 10, 10)


@pytest.mark.parametrize("text", ["2026-13", "Sept", "2026-09-30..2026-09-01", "2026-09-01", ""])
def test_a_period_that_is_none_is_bad_input(cli, text):
    status, answer = cli("close", text)
    assert status == 2
    assert "2026-09" in answer["error"]


def test_a_change_of_time_zone_leaves_no_hour_between_periods(closed, october):
    (closed.folder / "recon.toml").write_text('timezone = "America/New_York"')
    closed.post(rent("in between", "2026-10-01T02:00Z"))
    october()
    assert closed.close("2026-10", "2026-10-31").entry_count == 4
    assert closed.verify().ok


def test_the_checksum_is_the_documented_bytes(tmp_path):
    book = scenario.new_book(tmp_path)
    book.post(book.postings().payment_succeeded("é,1", 2900, "USD", "2026-09-01", key="t"))
    book.post(rent("a", "2026-09-01T00:00:00.000001Z"))
    book.ingest_settlements(scenario.gateway("l1 é,1 01 charge +2900"), through=END)
    expected = (
        "3:t:1,1:t,15:cash_in_transit,2900,3:USD,4:é,1,1788220800000000,\n"
        "3:t:2,1:t,19:accounts_receivable,-2900,3:USD,4:é,1,1788220800000000,\n"
        "3:a:1,1:a,10:write_offs,5,3:USD,0:,1788220800000001,\n"
        "3:a:2,1:a,4:bank,-5,3:USD,0:,1788220800000001,\n"
    )
    assert book.close("2026-09", END).checksum == hashlib.sha256(expected.encode()).hexdigest()


def test_the_checksum_ignores_format_order_batches_and_slices(closed, tmp_path, monkeypatch):
    monkeypatch.setattr(sections, "_SLICE_ROWS", 2)
    other = scenario.new_book(tmp_path / "other", "", None, LINES)
    rows = scenario.ledger(LEDGER).drop("memo").reverse()
    for number, (_, part) in enumerate(rows.group_by(pl.col("transaction_id") > "t2")):
        part.write_csv(path := tmp_path / f"{number}.csv")
        other.ingest_ledger(path, through=END)
    assert other.close("2026-09", END).checksum == closed.closes[0].checksum


@pytest.mark.parametrize("when", ["2026-09-30T23:59:59.999999Z", "2026-09-01", "2025-01-01"])
def test_a_post_into_a_closed_period_is_refused(closed, when):
    with pytest.raises(RefusedError, match=r"closed period.*2026-10-01"):
        closed.post(rent("late", when))
    assert closed.post(rent("late", "2026-10-01")).added == 1


def test_a_frame_or_reversal_into_a_closed_period_is_refused(closed):
    with pytest.raises(RefusedError, match="closed period"):
        closed.post(scenario.ledger("t9 - 15 bank +5 revenue -5"))
    with pytest.raises(RefusedError, match="closed period"):
        closed.reverse("t2", "2026-09-15")
    closed.reverse("t2", "2026-10-02")
    assert closed.verify().ok


def test_a_webhook_repeated_after_the_close_is_still_skipped(book):
    book.post(rent("rent", "2026-09-15"))
    book.close("2026-09", END)
    assert book.post(rent("rent", "2026-09-15")).repeated == 1


@pytest.mark.parametrize(
    ("when", "entries", "seals"), [("2026-09-15", 11, 2), ("2026-10-01", 9, 1)]
)
def test_a_post_during_the_close_is_sealed_or_left_open(book, monkeypatch, when, entries, seals):
    seal, sealed = closer._seal, []

    def meanwhile(*arguments):
        sealed.append(seal(*arguments))
        recon.open(book.folder).post(rent("meanwhile", when))
        return sealed[-1]

    monkeypatch.setattr(closer, "_seal", meanwhile)
    assert (book.close("2026-09", END).entry_count, len(sealed)) == (entries, seals)
    assert book.verify().ok


def test_two_closes_at_once_give_one_marker(book, monkeypatch):
    seal = closer._seal

    def meanwhile(*arguments):
        monkeypatch.undo()
        recon.open(book.folder).close("2026-09", END)
        return seal(*arguments)

    monkeypatch.setattr(closer, "_seal", meanwhile)
    assert [book.close("2026-09", END)] == book.closes


CRASH = """
import os, sys, recon
from recon.store.files import Stage
from recon.store.journal import Journal
owner, name, kind = {"files": (Stage, "publish", None), "marker": (Journal, "append", "close"),
                     "posts": (Journal, "append", "ingest")}[sys.argv[2]]
real = getattr(owner, name)
def dying(self, first, *rest):
    result = real(self, first, *rest)
    return os._exit(9) if kind in (None, first) else result
setattr(owner, name, dying)
recon.open(sys.argv[1]).close("2026-09", "2026-09-30")
"""


@pytest.mark.parametrize("point", ["files", "posts", "marker"])
def test_a_close_that_crashes_is_safe_to_run_again(book, tmp_path, point):
    book.post(rent("rent", "2026-09-15"))
    untroubled = recon.open(shutil.copytree(book.folder, tmp_path / "twin")).close("2026-09", END)
    assert subprocess.run([sys.executable, "-c", CRASH, book.folder, point]).returncode == 9
    assert book.closes == []
    assert book.close("2026-09", END).checksum == untroubled.checksum
    assert book.verify().ok


def test_it_judges_as_of_now_and_records_that_time(book, october):
    october()
    started = datetime.now(UTC)
    marker = book.close("2026-09")
    assert started <= marker.as_of <= marker.closed_at <= datetime.now(UTC)


def test_closing_needs_its_period_named(book):
    assert str(book.close_status(as_of=END).period) == "2026-09"
    with pytest.raises(InputError, match="Name the period"):
        book.close_status(close=True)
