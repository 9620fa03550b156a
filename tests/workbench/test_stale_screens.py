"""In real JupyterLab: the screen never passes off an old run, or a refusal, as what is so."""

import re
import shutil

import polars as pl
import pytest

from recon.views.notebooks import shipped_folder
from recon.views.workbench import Workbench
from tests.browser import run_notebook
from tests.scenario import END, gateway, new_book
from tests.workbench.books import act
from tests.workbench.screen import Screen, expect

SETTINGS = "[review]\napproval_above = { USD = 100000, JPY = 150000 }\n"
LEDGER = """
    t1  yen    01  clearing +5000  revenue -5000  JPY
    t2  small  02  clearing +1005  revenue -1005
    t3  twice  03  clearing +300   revenue -300
    t4  twice  04  clearing +300   revenue -300
"""
LINES = "l1 yen 01 charge +500000\nl2 small 02 charge +1000\nl3 twice 03 charge +300"


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    book = new_book(tmp_path_factory.mktemp("book"), SETTINGS, LEDGER, LINES)
    book.reconcile(END)
    return book


@pytest.fixture(scope="module")
def screen(book, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    shutil.copy(shipped_folder() / "investigate.ipynb", folder)
    env = {"RECON_BOOK": str(book.folder), "RECON_USER": "ana"}
    with run_notebook(folder, "investigate.ipynb", env=env, width=1366, height=900) as page:
        yield Screen(page)


def test_refresh_shows_a_newer_run_on_the_same_rows(book, screen):
    expect(screen.all).to_contain_text("as of 30 Sep 2026")
    book.reconcile("2026-10-20")
    screen.tab("Queue")
    expect(screen.all).to_contain_text("The book has changed")
    screen.click("Refresh")
    expect(screen.all.get_by_role("status")).to_contain_text("as of 20 Oct 2026")
    expect(screen.all).not_to_contain_text("The book has changed")


def test_a_currency_mismatch_shows_both_sides_and_needs_a_second_person(book, screen):
    screen.open("yen")
    screen.click("Write off")
    expect(screen.dialog).to_contain_text("5,000 JPY")
    expect(screen.dialog).to_contain_text("-5,000.00 USD")
    screen.dialog.get_by_label("Reason").fill("Lost")
    screen.click("Write off", screen.dialog)
    expect(screen.all).to_contain_text("a second person")
    ben, number = Workbench(book, "ben"), book.decisions["decision"].item()
    dialog = act(ben, "ask_about", form="approve", target=number).rsplit(" Approve ", 1)[1]
    assert "5,000 JPY" in dialog and "-5,000.00 USD" in dialog
    with screen.page.expect_download() as download:
        screen.click("Export to Excel")
    row = pl.read_excel(download.value.path().read_bytes()).row(0, named=True)
    assert (row["gateway_amount"], row["gateway_currency"]) == (5000, "USD")


def test_a_typo_in_the_settings_is_named_and_the_workbench_goes_on(book, screen):
    screen.open("twice")
    screen.click("Post adjustment")
    expect(screen.dialog).to_contain_text("Debit revenue")
    head = book.store.journal.head()
    (book.folder / "recon.toml").write_text(SETTINGS + "aproval = 1\n")
    screen.click("Post adjustment", screen.dialog)
    expect(screen.dialog.get_by_role("alert")).to_contain_text("aproval")
    screen.click("Cancel")
    screen.tab("Overview")
    screen.click("Refresh")
    expect(screen.all).to_have_attribute("aria-busy", "false")
    expect(screen.all.get_by_role("alert")).to_contain_text(re.compile("out of date.*aproval"))

    (book.folder / "recon.toml").write_text(SETTINGS)
    screen.click("Refresh")
    expect(screen.all.get_by_role("status")).to_contain_text("Up to date")
    expect(screen.all.get_by_role("alert")).to_have_count(0)
    assert book.store.journal.head() == head


@pytest.mark.parametrize(("reported", "is_answered_between"), [(900, False), (800, True)])
def test_a_double_click_on_confirm_leaves_the_refusal(book, screen, reported, is_answered_between):
    screen.tab("Queue")
    screen.click("Clear filters")
    screen.all.get_by_label("Select small").click()
    screen.click("Write off")
    screen.dialog.get_by_label("Reason").fill("Small")
    book.ingest_settlements(gateway(f"l2 small 02 charge +{reported}"), supersede=True)
    button = screen.dialog.get_by_role("button", name="Write off")
    if is_answered_between:  # the second click lands on whatever the dialog uncovers
        button.click()
        expect(screen.dialog).to_have_count(0)
        screen.all.get_by_role("tab", name="Overview").hover()
        screen.page.mouse.down(click_count=2)
        screen.page.mouse.up(click_count=2)
    else:
        button.dblclick()
        expect(screen.dialog).to_have_count(0)
    expect(screen.all).to_have_attribute("aria-busy", "false")
    expect(screen.all.get_by_role("alert")).to_contain_text("Nothing was recorded")
    assert not any("small" in summary for summary in book.decisions["summary"])
    screen.click("Deselect")
