"""A book that release 0.1.0 misread is read again, and says what changed."""

from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

import recon
from recon import sources
from recon.store.journal import Journal
from tests.scenario import gateway, ledger

HEAD = "Date,Description,Amount,Currency"
DEPOSITS = f"{HEAD}\n2026-09-16,Rent,1700.00,EUR\n2026-09-18,Stripe,485.20,EUR\n"
MARKED = f"{HEAD},Way\n2026-09-16,Rent,1700.00,EUR,{{}}\n2026-09-18,Stripe,485.20,EUR,{{}}\n"
AS_OF = "2026-10-31"


@pytest.fixture
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("recon.toml").write_text('timezone = "America/New_York"\n')
    (book := recon.init(".")).ingest_ledger(ledger("t0 ch_0 10-30 clearing +5 revenue -5"))
    return book


@pytest.fixture
def misread(monkeypatch):
    """Ingest ``text`` as 0.1.0 would have, had it taken the file to say ``understood``."""
    read, append = sources.read, Journal.append

    def as_then(journal, kind, batch):
        body = msgspec.to_builtins(batch)
        del body["readers_version"], body["default_zone"]
        return append(journal, kind, body)

    def ingest(take, text, understood):
        Path("export.csv").write_text(text)
        (other := Path("understood.csv")).write_text(understood)
        with monkeypatch.context() as patch:
            patch.setattr(sources, "read", lambda con, asked: read(con, replace(asked, path=other)))
            patch.setattr(Journal, "append", as_then)
            return take("export.csv", through=AS_OF).batch

    return ingest


def bank_amounts(book):
    return sorted(book.reconcile(AS_OF).sql("FROM bank_rows")["amount"])


def alerts(book):
    return [alert for alert in book.reconcile(AS_OF).alerts if alert.kind == "unreadable_file"]


def test_the_rows_are_corrected_once_and_the_user_is_told(book, misread, caplog):
    misread(book.ingest_bank, MARKED.format("Pending", "Posted").replace("Way", "Status"), DEPOSITS)
    assert bank_amounts(book) == [48520]
    head = book.store.journal.head()
    assert (bank_amounts(book), book.store.journal.head()) == ([48520], head)
    (told,) = caplog.messages
    assert "0 gained, 1 lost, 0 changed. Their sum moved by -1,700.00 EUR" in told
    assert told in str(recon.open("."))


def test_a_changed_column_is_named(book, misread):
    lines = gateway("l1 ch_1 01 fee -100").write_csv()
    misread(book.ingest_settlements, lines, "adjustment".join(lines.rsplit("fee", 1)))
    book.snapshot()
    assert "1 changed in kind. Their sum is the same" in str(book.ingests()[-1])


@pytest.mark.parametrize("remedy", ["setting", "retract"])
def test_a_file_that_would_be_refused_keeps_its_rows(book, misread, remedy):
    batch = misread(book.ingest_bank, MARKED.format("W", "M"), DEPOSITS)
    (alert,) = alerts(book)
    assert "export.csv: no amount has a sign" in alert.message
    head = book.store.journal.head()
    assert (bank_amounts(book), book.store.journal.head()) == ([48520, 170000], head)
    assert alert.kind in {b.kind for b in book.close_status("2026-09", AS_OF).blockers}
    if remedy == "retract":
        book.retract(batch)
    else:
        for line in ('[bank]\ncolumns.direction = "Way"\n', "signs = { W = -1, M = 1 }\n"):
            assert alerts(book)
            Path("recon.toml").write_text(Path("recon.toml").read_text() + line)
        assert bank_amounts(book) == [-170000, 48520]
    assert alerts(book) == []


def test_times_keep_the_zone_that_they_had(book, misread):
    text = (
        "ledger_entry_id,transaction_id,account,amount,currency,external_ref,occurred_at\n"
        "1,1,rent,9,USD,,2026-10-01 00:30:00{0}\n2,1,bank,-9,USD,,2026-10-01 00:30:00{0}\n"
    )
    misread(book.ingest_ledger, text.format(""), text.format("Z"))
    assert (alerts(book), book.balances("2026-09-30").height) == ([], 2)
    Path("recon.toml").write_text('timezone = "America/New_York"\n[ledger]\ncurrency = "USD"\n')
    assert (alerts(book), book.balances("2026-09-30").height) == ([], 2)
    with Path("recon.toml").open("a") as settings:
        settings.write('source_timezone = "America/New_York"\n')
    assert book.balances("2026-09-30").height == 0


def test_a_seal_outlives_the_reading_that_it_was_made_on(book, misread, monkeypatch):
    legs = ledger("t1 - 10 rent +900 bank -900").write_csv()
    with monkeypatch.context() as patch:
        patch.setattr("recon.store.rereading.READERS_VERSION", 0)
        misread(book.ingest_ledger, legs, legs.replace("900", "90"))
        book.ingest_settlements(gateway("l1 ch_1 10-30 charge +5"), through=AS_OF)
        seal = book.close("2026-09", AS_OF).seal
    found = book.verify()
    assert [(c.marker.seal, c.faults) for c in found.periods] == [(seal, [])]
    assert "closed_period_changed" in {alert.kind for alert in book.reconcile(AS_OF).alerts}
    book.carry("The reader was corrected.", "preparer")
    assert book.verify().ok
