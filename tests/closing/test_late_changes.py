import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import polars as pl
import pytest

import recon
from recon import InputError, RefusedError
from recon.closing import changes
from recon.store.journal import digest_of
from tests import scenario
from tests.closing.conftest import LEDGER, LINES, copy_of, ingest_october
from tests.postgres import database, postgres_server  # noqa: F401
from tests.scenario import END

LATE = "t9 - 15 rent +40 bank -40"
LATE_IDS = ["t9.USD.bank..-40", "t9.USD.rent..+40"]


def found(listed):
    return sorted((change.ledger_entry_id, change.change) for change in listed.listed)


def alerts(book):
    return [alert.kind for alert in book.reconcile(END).alerts]


def test_a_backdated_entry_is_kept_and_named_until_it_is_carried(closed, cli, october):
    (marker,), trial_balance = closed.closes, closed.trial_balance(END)
    closed.ingest_ledger(scenario.ledger(LATE))
    assert len(closed.reconcile(END).entries) == 11
    for command in (["run", "--as-of", END], ["close", "2026-09"], ["verify"]):
        status, answer = cli(*command)
        assert status == 3
        assert all(name in str(answer) for name in LATE_IDS)
    october()
    with pytest.raises(RefusedError, match="t9"):
        closed.close("2026-10", "2026-10-31")

    assert cli("carry", "--why", " ")[0] == 2
    assert cli("carry", "--who", "tester", "--why", "rent came late")[1]["count"] == 2
    assert cli("carry", "--why", "again")[1]["count"] == 0
    assert cli("run", "--as-of", END)[0] == cli("verify")[0] == 0
    assert closed.close("2026-09") == marker
    assert closed.trial_balance(END).equals(trial_balance)
    assert "rent" in closed.trial_balance("2026-10-01")["account"]

    closed.close("2026-10", "2026-10-31")
    carried = closed.close_status("2026-10").prior_period
    assert carried.select("who", "why", "amount").rows() == [
        ("tester", "rent came late", -40),
        ("tester", "rent came late", 40),
    ]
    assert closed.verify().ok


def test_a_backdated_reversal_is_a_late_change_too(closed):
    closed.ingest_ledger(scenario.ledger("t9 ch_2 02 clearing -1000 revenue +1000 corrects=t2"))
    assert closed.late_changes().count == 2


def test_retracting_the_late_batch_clears_the_alert_unless_it_was_carried(closed):
    batch = closed.ingest_ledger(scenario.ledger(LATE)).batch
    assert alerts(closed) == ["closed_period_changed"]
    closed.retract(batch)
    assert alerts(closed) == []
    batch = closed.ingest_ledger(scenario.ledger(LATE)).batch
    closed.carry("late", "tester")
    closed.retract(batch)
    assert found(closed.late_changes()) == [(name, "removed") for name in LATE_IDS]


@pytest.mark.parametrize(
    ("edit", "change", "detail"),
    [
        (pl.col("amount") * 2, "altered", "amount 10.00 USD became 20.00 USD"),
        (pl.col("external_ref") + "x", "altered", "external_ref ch_2 became ch_2x"),
        (pl.col("occurred_at").dt.offset_by("1mo"), "removed", "10.00 USD on cash_in_transit"),
    ],
)
def test_superseded_entries_are_named_and_the_old_seal_still_verifies(closed, edit, change, detail):
    rows = scenario.ledger(LEDGER).filter(transaction_id="t2").with_columns(edit)
    batch = closed.ingest_ledger(rows, supersede=True).batch
    result = closed.verify()
    assert [c.change for c in result.changes.listed] == [change, change]
    assert detail in str(result)
    assert (result.ok, result.periods[0].faults) == (False, [])
    closed.carry("corrected", "tester")
    closed.retract(batch)
    assert closed.late_changes().count == 2


def test_retracting_a_closed_batch_names_every_entry(closed):
    closed.retract(closed.ingests()[0].batch)
    result = closed.verify()
    assert (result.changes.count, result.periods[0].faults) == (9, [])
    assert "and 4 more" in result.changes.message


def test_later_fills_exports_and_settings_break_nothing(closed, october):
    closed.ingest_settlements(scenario.gateway("l2 ch_2 02 charge +1000 payout=po_2"))
    again = scenario.ledger(LEDGER + "t6 - 10-03 rent +1 bank -1")
    assert closed.ingest_ledger(again.with_columns(memo=pl.lit("a fuller memo"))).updated == 9
    (closed.folder / "recon.toml").write_text('[ledger]\nsource_timezone = "UTC"')
    october()
    assert alerts(closed) == []
    assert closed.verify().ok


def test_a_run_reads_no_closed_row_when_only_the_open_period_has_changed(
    closed, october, monkeypatch
):
    october()
    monkeypatch.delattr(changes._Comparison, "opened")
    assert alerts(closed) == []


def test_undoing_a_decision_after_the_close_is_a_new_event(book):
    book.ingest_ledger(scenario.ledger("t0 ch_0 03 clearing +1 revenue -1"))
    desk = book.review("tester", END)
    decision = desk.accept(desk.run.breaks["break_id"].to_list(), "a test charge")
    marker, trial_balance = book.close("2026-09", END), book.trial_balance(END)
    book.review("tester", END).undo(decision.number, "it was real")
    assert book.reconcile(END).break_counts == {"missing_in_gateway": 1}
    assert (book.closes, book.verify().ok) == ([marker], True)
    assert book.trial_balance(END).equals(trial_balance)


def test_a_damaged_file_fails_verify_and_stops_a_close(book, cli, october):
    book.close("2026-09", END)
    october()
    path = book.folder / book.snapshot().parts("ledger")[0].rows.path
    content = bytearray(path.read_bytes())
    content[50] ^= 1
    path.write_bytes(content)
    for command in (["verify"], ["close", "2026-10", "--as-of", "2026-10-31"]):
        status, answer = cli(*command)
        assert (status, path.name in str(answer)) == (3, True)


@pytest.fixture(scope="module")
def twice_closed(september, tmp_path_factory):
    book = copy_of(september, tmp_path_factory.mktemp("twice") / "book")
    book.ingest_ledger(scenario.ledger("t0 ch_0 03 clearing +1 revenue -1"))
    desk = book.review("tester", END)
    desk.accept(desk.run.breaks["break_id"].to_list(), "a test charge")
    book.close("2026-09", END)
    ingest_october(book)
    book.close("2026-10", "2026-10-31")
    assert book.verify().ok
    return book


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        ("""UPDATE events SET body = replace(body, '"USD":1501', '"USD":1')""", "give its seal"),
        ("UPDATE events SET body = replace(body, 'a test charge', 'approved')", "sealed decisions"),
        ("UPDATE events SET body = replace(body, 'weekdays', 'every-day')", "sealed settings"),
        ("UPDATE events SET kind = '' WHERE kind = 'close' AND body LIKE '%start\":\"2026-09%'",
         "close before it"),
        ("UPDATE events SET kind = '' WHERE seq = 3", "give its checksum"),
    ],
)  # fmt: skip
def test_an_edited_journal_fails_verify(twice_closed, tmp_path, edit, fault):
    book = copy_of(twice_closed, tmp_path / "book")
    with closing(sqlite3.connect(book.folder / "journal.sqlite")) as journal:
        journal.executescript(f"DROP TRIGGER events_keep; {edit}")
        tally = Counter()  # whoever forges an event can also renew the journal's own hashes
        for row in journal.execute("SELECT seq, kind, at, body FROM events ORDER BY 1").fetchall():
            tally[row[1]] += 1
            values = (json.dumps(tally), digest_of(*row, json.dumps(tally)), row[0])
            journal.execute("UPDATE events SET tally = ?, digest = ? WHERE seq = ?", values)
        journal.commit()
    result = recon.open(book.folder).verify()
    assert not result.ok
    assert fault in str(result)


def test_verify_needs_no_cache(closed):
    shutil.rmtree(closed.folder / "cache")
    assert recon.open(closed.folder).verify().ok


def test_a_fresh_export_is_held_against_the_closed_entries(closed, cli, tmp_path):
    rows, path = scenario.ledger(LEDGER + "t6 - 10-03 rent +1 bank -1"), tmp_path / "export.csv"
    rows.reverse().write_csv(path)
    head = closed.store.journal.head()
    assert cli("verify", "--against", path)[0] == 0

    is_edited = pl.col("ledger_entry_id") == "t2.USD.revenue..-1000"
    rows = rows.with_columns(pl.col("amount") + is_edited).filter(pl.col("account") != "bank")
    pl.concat([rows, scenario.ledger("t9 - 15 rent +40")]).write_csv(path)
    status, answer = cli("verify", "2026-09", "--against", path)
    assert status == 3
    assert [(c["ledger_entry_id"], c["change"]) for c in answer["against"]["listed"]] == [
        ("t2.USD.revenue..-1000", "altered"),
        ("t3.USD.bank..+2813", "removed"),
        ("t9.USD.rent..+40", "added"),
    ]
    assert closed.store.journal.head() == head


def test_an_export_should_hold_what_was_carried_and_may_lack_what_recon_posted(book):
    book.post(scenario.ledger("p1 - 20 write_offs +1 bank -1"))
    book.close("2026-09", END)
    book.ingest_ledger(scenario.ledger(LATE))
    book.carry("late", "tester")
    assert book.verify(against=scenario.ledger(LEDGER + LATE)).ok
    assert book.verify(against=scenario.ledger(LEDGER)).differences.count == 2


def test_verify_against_nothing_closed_is_bad_input(book):
    with pytest.raises(InputError, match="No period is closed"):
        book.verify(against=scenario.ledger(LEDGER))
    with pytest.raises(InputError, match="not a closed period"):
        book.verify("2026-09")


def test_a_database_is_held_against_the_closed_entries(tmp_path, database):  # noqa: F811
    database.charge("ch_2", 1000, "2026-09-02 12:00Z")
    book = scenario.new_book(tmp_path, "", None, LINES.splitlines()[2])
    book.ingest_ledger(database.url)
    book.close("2026-09", END)
    assert book.verify(against=database.url).ok
    database.charge("ch_3", 5, "2026-09-03 12:00Z")
    assert [c.change for c in book.verify(against=database.url).differences.listed] == ["added"] * 2


def test_the_ingest_itself_says_that_it_changed_a_closed_period(closed):
    on_time = closed.ingest_ledger(scenario.ledger("t8 - 10-15 rent +40 bank -40"))
    late = closed.ingest_ledger(scenario.ledger("t9 - 15 rent +40 bank -40"))
    assert "closed period" not in str(on_time)
    assert "closed period" in str(late) and "t9.USD.rent..+40 (added)" in str(late)
    assert "closed period" not in str(closed.retract(late.batch))
