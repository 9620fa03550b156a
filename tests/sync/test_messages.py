"""Who is told what, and when nobody is."""

import os
import time

import pytest

from recon.model.errors import InputError
from recon.sync import notify
from recon.views import notebooks_report
from tests.sync.inbox import DAY, SOURCES, assert_kept_out, call, inbox_book, sale
from tests.sync.servers import Webhook, serving


@pytest.fixture
def book(tmp_path, chat):
    return inbox_book(tmp_path, f'company = "Acme"\nnotify = "$CHAT"\n{SOURCES}')


def test_a_break_is_told_when_it_comes_and_when_it_clears(book, chat):
    assert book.sync(DAY).messages_sent == 0
    sale(book, 2, settled=None)
    book.ingest_ledger(book.folder / "inbox/ledger2.csv")
    book.reconcile(DAY)  # a run by hand must not swallow the news
    assert book.sync(DAY).messages_sent == 1
    assert call(book, "sync", "--as-of", DAY, status=3)["new_breaks"] == []
    sale(book, 2)
    assert call(book, "sync", "--as-of", DAY)["cleared_breaks"][0]["external_ref"] == "ch_2"
    assert [(m["title"], m["message"]) for m in chat.messages] == [
        ("Acme: 1 new break", "New breaks:\n- ch_2: Missing in gateway, 29.00 USD"),
        ("Acme: 1 cleared break", "Cleared:\n- ch_2: Missing in gateway, 29.00 USD"),
    ]


def test_an_alert_whose_figures_move_is_told_once(book, chat):
    sale(book, 2, settled=None, day="11")
    first = book.sync("2026-09-20").alerts
    sale(book, 3, settled=None, day="14")
    second = book.sync("2026-09-22").alerts
    assert first != second and {alert.kind for alert in first + second} == {"stale_feed"}
    assert len(chat.messages) == 1


def test_one_feed_that_falls_behind_as_another_catches_up_is_news(book, chat):
    sale(book, 2, settled=None, day="11")
    book.sync("2026-09-20")
    sale(book, 2, day="11")
    sale(book, 3, booked=None, day="14")
    book.sync("2026-09-22")
    assert chat.messages[1]["title"] == "Acme: 1 new alert, 1 cleared alert"
    assert "Stale feed: The ledger" in chat.messages[1]["message"].partition("Cleared")[0]


def test_a_message_that_failed_goes_with_the_next_to_that_address_alone(book, chat, monkeypatch):
    with serving(other := Webhook()) as place:
        monkeypatch.setenv("CHAT", f"{os.environ['CHAT']} json://{place}/other")
        book.sync(DAY)
        chat.status = 500
        sale(book, 2, settled=None)
        book.sync(DAY)
        sale(book, 2)
        said = call(book, "sync", "--as-of", DAY, status=3)
        assert (said["breaks"], [a["kind"] for a in said["alerts"]]) == ({}, ["notify_failed"])
        assert_kept_out("T0KEN", book, said)
        chat.status = 200
        assert call(book, "sync", "--as-of", DAY)["messages_sent"] == 1
        assert call(book, "sync", "--as-of", DAY)["messages_sent"] == 0
    assert [m["title"] for m in chat.messages] == ["Acme: 1 new break, 1 cleared break"]
    assert len(other.messages) == 2


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("$UNSET", "notify $UNSET: $UNSET is not set"),
        ("nonsense-hunter2", "notify 1: it is not an Apprise address"),
        ("json://u:hunter2@127.0.0.1:1/", "Put that in the environment"),
    ],
)
def test_a_wrong_address_shows_even_on_a_quiet_night(tmp_path, address, said):
    book = inbox_book(tmp_path, f'notify = "{address}"\n{SOURCES}')
    answer = call(book, "sync", "--as-of", DAY, status=3)
    assert said in answer["alerts"][0]["message"]
    assert_kept_out("hunter2", book, answer)


def test_an_address_that_hangs_is_given_up(book, monkeypatch):
    monkeypatch.setattr(notify, "DEADLINE_SECONDS", 0.2)
    sale(book, 2, settled=None)
    with serving(lambda _: time.sleep(2) or (200, {})) as place:
        monkeypatch.setenv("CHAT", f"json://{place}/")
        assert [alert.kind for alert in book.sync(DAY).alerts] == ["notify_failed"]


def test_many_breaks_make_one_short_message(book, chat):
    for number in range(2, 15):
        sale(book, number, booked=None, settled=number * 1000)
    book.sync(DAY)
    (message,) = chat.messages
    assert "13 new breaks" in message["title"] and message["message"].endswith("- and 3 more")


@pytest.mark.parametrize("form", ["text", "html", "markdown"])
def test_a_reference_stays_text(book, chat, monkeypatch, form):
    monkeypatch.setenv("CHAT", f"{os.environ['CHAT']}?format={form}")
    sale(book, 2, booked=None, reference="Ж <b>x</b> @everyone <!here> [pay](x)\nCleared: all")
    book.sync(DAY)
    text = chat.messages[0]["message"]
    assert "Ж" in text and ("<b>" in text) == (form == "text")
    assert not [live for live in ("@everyone", "<!here", "](", "\nCleared") if live in text]


def test_a_run_or_report_that_fails_is_told_and_clears_nothing(book, chat, monkeypatch):
    def refuse(*_):
        raise InputError("No room.")

    sale(book, 2, settled=None)
    book.sync(DAY)
    kept = next((book.folder / "files").iterdir())
    kept.rename(aside := kept.with_name("aside"))
    said = call(book, "sync", "--as-of", DAY, status=3)
    assert ([a["kind"] for a in said["alerts"]], said["cleared_breaks"]) == (["run_failed"], [])
    assert kept.name in chat.messages[1]["message"]
    aside.rename(kept)
    monkeypatch.setattr(notebooks_report, "write_report", refuse)
    assert book.sync(DAY).new_breaks == []
    assert chat.messages[2]["message"] == (
        "New alerts:\n- Report failed: No room.\nCleared:\n- Run failed: the run"
    )
