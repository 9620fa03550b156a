"""A whole morning in real JupyterLab, by clicks alone."""

import shutil

import polars as pl
import pytest

import recon
from recon.views.notebooks import shipped_folder
from tests.browser import KERNEL_IDLE, run_notebook
from tests.workbench.books import make_book

expect = pytest.importorskip("playwright.sync_api").expect

RESTART_AS = """async (name) => {
    const notebook = jupyterapp.shell.currentWidget;
    await jupyterapp.commands.execute('notebook:clear-all-cell-outputs');
    await notebook.sessionContext.restartKernel();
    notebook.content.model.cells.get(1).sharedModel.setSource(`book, analyst = None, '${name}'`);
}"""


class Screen:
    def __init__(self, page):
        self.page, self.all = page, page.locator(".wb")
        self.rows = self.all.get_by_role("table", name="Queue").locator("tbody tr")
        self.dialog = self.all.get_by_role("dialog")

    def click(self, name, within=None):
        (within or self.all).get_by_role("button", name=name, exact=True).click()

    def tab(self, name):
        tab = self.all.get_by_role("tab", name=name)
        tab.click()
        expect(tab).to_have_attribute("aria-selected", "true")

    def decide(self, name, reason, says, within=None):
        self.click(name, within)
        self.dialog.get_by_label("Reason").fill(reason)
        self.page.keyboard.press("Enter")
        expect(self.all.get_by_role("status")).to_contain_text(says)

    def open(self, search):
        self.tab("Queue")
        self.click("Clear filters")
        expect(self.all).to_have_attribute("aria-busy", "false")
        self.all.get_by_label("Search").press_sequentially(search)
        expect(self.rows).to_have_count(1)
        self.click(search)

    def restart_as(self, name):
        self.page.evaluate(RESTART_AS, name)
        self.page.wait_for_function(KERNEL_IDLE)
        self.page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")
        expect(self.all).to_contain_text(f"deciding as {name}")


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
        approve_and_close(screen)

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
    screen.click("Approve")
    screen.click("Approve", screen.dialog)
    expect(screen.all.get_by_role("alert")).to_contain_text("ana")
    screen.page.keyboard.press("Escape")

    screen.tab("Close")
    expect(screen.all).to_contain_text("1 open amount_mismatch break")


def approve_and_close(screen):
    screen.all.get_by_role("button", name="Awaiting approval 1").click()
    screen.decide("Approve", "Seen the court's notice", "Approve decision")
    screen.click("All")
    for reason in ("The last letter was mistyped", "Booked net", "A tip, paid in cash"):
        expect(screen.all).to_contain_text(reason)
    screen.tab("Queue")
    expect(screen.all).to_contain_text("No break is open.")

    screen.tab("Close")
    screen.click("Close the period")
    screen.click("Close the period", screen.dialog)
    expect(screen.all).to_contain_text("This period is closed.")
