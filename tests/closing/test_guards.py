"""A close is for good, so it rests on what the book holds now, and on nothing that is to come."""

import os
import pty
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import polars as pl
import pytest
from msgspec.structs import replace

from recon import InputError, RefusedError
from recon.views import close as report
from tests import scenario
from tests.closing.test_close import blockers
from tests.scenario import END

SALES = "t1 ch_1 09 clearing +5 revenue -5\nt2 ch_2 10 clearing +7 revenue -7"
CHARGES = "l1 ch_1 09 charge +5\nl2 ch_2 10 charge +7"
FEEDS = {
    "ledger": ("ingest_ledger", scenario.ledger(SALES), "occurred_at"),
    "gateway": ("ingest_settlements", scenario.gateway(CHARGES), "reported_at"),
    "bank": ("ingest_bank", scenario.bank("09 -100 rent\n10 -50 wages"), "booked_on"),
}
STRAYS = {
    "ledger": scenario.ledger("t9 - 09 rent +1 bank -1"),
    "gateway": scenario.gateway("l9 ch_9 09 charge +1"),
    "bank": scenario.bank("09 -1 fee"),
}


def stopping_on_the_tenth(folder, behind):
    book = scenario.new_book(folder)
    for name, (ingest, rows, _) in FEEDS.items():
        getattr(book, ingest)(rows, through=None if name == behind else END)
    return book


def test_a_break_that_is_open_today_blocks_at_any_as_of(book):
    book.ingest_settlements(scenario.gateway("l9 ch_9 10-20 charge +1"), through="2026-10-31")
    assert not book.reconcile(END, remember=False).break_counts
    with pytest.raises(RefusedError, match=r"Missing in gateway, 1 open break: .* ch_4"):
        book.close("2026-09", END)
    desk = book.review("tester")
    desk.accept(desk.run.breaks["break_id"].to_list(), "a test charge")
    assert book.close("2026-09", END).entry_count == 9


@pytest.mark.parametrize("preview", [[], ["--preview"]])
def test_an_as_of_that_has_not_come_is_refused(book, cli, preview):
    status, answer = cli("close", "2026-09", "--as-of", "2062-09-30", *preview)
    assert (status, book.closes) == (2, [])
    assert "has not come" in answer["error"]


@pytest.mark.parametrize("day", [date(2062, 9, 10), date(2026, 10, 9)], ids=str)
@pytest.mark.parametrize("behind", FEEDS)
def test_one_stray_row_does_not_extend_a_feeds_reach(tmp_path, behind, day):
    book = stopping_on_the_tenth(tmp_path, behind)
    (ingest, _, time), stray = FEEDS[behind], STRAYS[behind]
    getattr(book, ingest)(stray.with_columns(pl.lit(day).cast(stray[time].dtype).alias(time)))
    with pytest.raises(RefusedError, match=f"{behind}.* reaches only 2026-09-10"):
        book.close("2026-09")


def test_a_sparse_feed_reaches_its_last_row(tmp_path):
    book = scenario.new_book(tmp_path)
    days = ["07-01", "07-10", "08-01", "09-01", "10-01"]
    book.ingest_ledger(
        scenario.ledger("\n".join(f"{d} {d} {d} clearing +5 revenue -5" for d in days))
    )
    book.ingest_settlements(scenario.gateway("\n".join(f"{d} {d} {d} charge +5" for d in days)))
    assert book.close("2026-07-01..2026-09-30").entry_count == 8


def test_superseded_rows_do_not_extend_a_feeds_reach(tmp_path):
    book = stopping_on_the_tenth(tmp_path, "ledger")
    rent = "t8 - {0} rent +1 bank -1\nt9 - {0} rent +2 bank -2"
    book.ingest_ledger(scenario.ledger(rent.format("10-08")))
    assert not book.close_status("2026-09", END).blockers
    book.ingest_ledger(scenario.ledger(rent.format("08")), supersede=True)
    assert blockers(book) == ["feed_behind"]


def test_through_cannot_name_a_day_that_has_not_come(tmp_path):
    book = stopping_on_the_tenth(tmp_path, "ledger")
    today = datetime.now(UTC).date()
    with pytest.raises(InputError, match="has not come"):
        book.ingest_ledger(scenario.ledger(SALES), through=today + timedelta(2))
    # The first release recorded any day.
    (held,) = book.snapshot().manifest.of("ledger")
    book.store.journal.append("ingest", replace(held, part=None, through=date(2062, 9, 30)))
    assert blockers(book) == ["feed_behind"]
    book.ingest_ledger(scenario.ledger(SALES), through=today)
    assert book.close("2026-09", END).entry_count == 4


def test_a_balance_cannot_be_for_a_day_that_has_not_come(book, cli):
    status, answer = cli("balance", "2062-09-30", "10.00", "USD")
    assert (status, book.snapshot().manifest.balances) == (2, {})
    assert "has not come" in answer["error"]


@pytest.mark.parametrize("ancient", ["", "t0 - 01-05 rent +1 bank -1"])
def test_a_first_close_of_a_mistyped_month_is_refused(book, ancient):
    if ancient:
        book.ingest_ledger(scenario.ledger(ancient))
    assert blockers(book, "2026-06") == blockers(book, "2025-09") == ["no_entries"]
    assert book.close("2026-09", END).entry_count == 9


def test_a_later_month_may_be_empty(closed):
    closed.ingest_ledger(scenario.ledger(""), through="2026-10-31")
    closed.ingest_settlements(scenario.gateway("l4 ch_4 10-01 charge +500"), through="2026-10-31")
    assert closed.close("2026-10").entry_count == 0


def at_a_terminal(book, answer, *words):
    """The exit status of a command whose question is given that answer, and what it asked."""
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer + b"\n")
    command = [sys.executable, "-m", "recon", *words, "--book", book.folder]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True)
    os.close(keyboard), os.close(terminal)
    return done.returncode, done.stderr


def test_a_first_close_says_beforehand_what_it_leaves_unsealed(book, cli):
    book.ingest_ledger(scenario.ledger("t0 - 08-20 rent +1 bank -1"))
    told = "leaves 2 earlier entries, from 2026-08-20 on, unsealed for good"
    assert told in cli("close", "2026-09", "--as-of", END, "--preview")[1]["notes"][0]
    assert told in report.summary(book.close_status("2026-09", END)).markup
    status, asked = at_a_terminal(book, b"n", "close", "2026-09", "--as-of", END)
    assert (status, told in asked, book.closes) == (2, True, [])
    # The remedy that it names.
    assert "close 2026-08-20..2026-08-31 first" in asked
    book.close("2026-08-20..2026-08-31")
    assert book.close_status("2026-09", END).unsealed is None


def test_a_carry_asks_at_a_terminal_and_takes_only_what_it_showed(closed):
    closed.ingest_ledger(scenario.ledger("t8 - 15 rent +1 bank -1"))
    status, asked = at_a_terminal(closed, b"n", "carry", "--why", "late")
    assert (status, "t8.USD.rent" in asked, closed.late_changes().count) == (2, True, 2)

    def meanwhile(_shown):
        closed.ingest_ledger(scenario.ledger("t9 - 16 wages +2 bank -2"))

    assert closed.carry("late", "tester", confirm=meanwhile).count == 2
    assert {change.new["transaction_id"] for change in closed.late_changes().listed} == {"t9"}
