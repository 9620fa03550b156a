"""The workbench as a person works it, in a browser page."""

import pytest

from tests.browser import KERNEL_IDLE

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
