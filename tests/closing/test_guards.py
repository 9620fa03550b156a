"""A close is for good, so it rests on what the book holds now, and on nothing that is to come."""

from datetime import UTC, date, datetime, timedelta

import polars as pl
import pytest
from msgspec.structs import replace

from recon import InputError, RefusedError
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
    with pytest.raises(RefusedError, match="1 open missing_in_gateway break: ch_4"):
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
