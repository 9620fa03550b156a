"""A whole morning in real JupyterLab, by clicks alone."""

import shutil

import polars as pl

import recon
from recon.views.notebooks import shipped_folder
from tests.browser import run_notebook
from tests.workbench.books import make_book
from tests.workbench.screen import Screen, expect


def test_a_morning(tmp_path):
    book = make_book(tmp_path / "book")
    shutil.copy(shipped_folder() / "investigate.ipynb", tmp_path)
    head = book.store.journal.head()
    env = {"RECON_BOOK": str(book.folder), "RECON_USER": "ana"}
    with run_notebook(tmp_path, "investigate.ipynb", env=env, width=1366, height=768) as page:
        screen = Screen(page)
        look(screen)
        assert book.store.journal.head() == head
        clear_breaks(screen)
        screen.restart_as("ben")
        approve_and_close(screen, book)

    book = recon.open(book.folder)
    assert [str(marker.period) for marker in book.closes] == ["2026-08"]
    assert book.decisions.select("who", "action", "status").rows()[::-1] == [
        ("ana", "match", "standing"),
        ("ana", "adjust", "standing"),
        ("ana", "write_off", "undone"),
        ("ana", "undo", "noted"),
        ("ana", "accept", "standing"),
        ("ana", "write_off", "standing"),
        ("ben", "approve", "noted"),
    ]


def look(screen):
    screen.all.get_by_role("button", name="Open breaks 5").click()
    expect(screen.rows).to_have_count(5)
    screen.all.get_by_label("Bucket").select_option("amount_mismatch")
    expect(screen.rows).to_have_count(2)
    screen.all.get_by_label("Least amount").fill("100")
    expect(screen.rows).to_have_count(1)

    screen.all.get_by_label("Select ch_large").click()
    screen.click("Accept")
    expect(screen.dialog).to_contain_text("1,500.00 USD")
    screen.page.keyboard.press("Escape")
    screen.click("Deselect")

    with screen.page.expect_download() as download:
        screen.click("Export to Excel")
    assert pl.read_excel(download.value.path().read_bytes()).height == 5


def clear_breaks(screen):
    screen.open("ch_7Hq2LmX9Rt4v")
    expect(screen.all).to_contain_text("No line from the gateway")
    screen.decide("Accept suggestion", "The last letter was mistyped", "by hand")

    screen.open("ch_netted")
    expect(screen.all).to_contain_text("processor_fees")
    screen.decide("Post adjustment", "Booked net", "Adjust ch_netted")

    screen.open("ch_small")
    screen.decide("Write off", "Too small to chase", "Write off ch_small")
    screen.decide("Undo", "It was a tip", "Undo decision", screen.all.get_by_role("status"))
    screen.decide("Accept", "A tip, paid in cash", "Accept ch_small")

    screen.open("ch_large")
    screen.decide("Write off", "The customer is insolvent", "a second person")
    expect(screen.all).to_contain_text("Another person must approve it.")
    expect(screen.all.get_by_role("button", name="Approve")).to_have_count(0)

    screen.tab("Close")
    expect(screen.all).to_contain_text("Amount mismatch, 1 open break")


def approve_and_close(screen, book):
    screen.all.get_by_role("button", name="Awaiting approval 1").click()
    screen.decide("Approve", "Seen the court's notice", "Approve decision")
    screen.click("All")
    for reason in ("The last letter was mistyped", "Booked net", "A tip, paid in cash"):
        expect(screen.all).to_contain_text(reason)
    screen.tab("Queue")
    expect(screen.all).to_contain_text("No break is open.")

    book.close_status("2026-08", close=True, who="ana")
    screen.tab("Close")
    screen.click("Approve the close")
    screen.click("Approve the close", screen.dialog)
    expect(screen.all).to_contain_text("This period is closed.")
    expect(screen.all).to_contain_text("ana, approved by ben")
