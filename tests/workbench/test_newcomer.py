"""From `recon lab` on the demo to a close, in one browser at 1100 px with the sidebar open."""

import json
import re

import pytest

import recon
from recon.demo.book import build_demo
from tests.browser import KERNEL_IDLE, recon_lab
from tests.workbench.screen import Screen, expect

CUT_OFF = """() => [...document.querySelectorAll(`
    .wb, .wb :is(td, dialog, .wb-scroll, .rc-table, .wb-panel, .rc-card),
    :is(.wb-bar, .wb-line) > *, .rc-console :is(.rc-table, .rc-row)
`)].filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.innerText)"""
LATE = """ledger_entry_id,transaction_id,account,amount,currency,external_ref,occurred_at
le_late_1,tx_late,rent,12345,USD,late-rent,2026-08-20T10:00:00Z
le_late_2,tx_late,payroll,-12345,USD,late-rent,2026-08-20T10:00:00Z
"""


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    build_demo(folder := tmp_path_factory.mktemp("demo"))
    return recon.open(folder)


@pytest.fixture(scope="module")
def screen(book):
    with recon_lab(book.folder, env={"RECON_USER": "ana"}) as page:
        yield Screen(page)


def shows(screen, text, within=None):
    expect(within or screen.all).to_contain_text(text)
    assert screen.page.evaluate(CUT_OFF) == []


def command(screen, name, **arguments):
    screen.page.evaluate("([n, a]) => { jupyterapp.commands.execute(n, a) }", [name, arguments])


def test_the_overview_comes_up_unasked(screen):
    shows(screen, re.compile(r"Open breaks\s*22"))
    expect(screen.page.locator("#filebrowser")).to_be_visible()


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_every_tab_fits_and_has_something_to_show(screen, theme):
    command(screen, "apputils:change-theme", theme=f"JupyterLab {theme}")
    expect(screen.page.locator("body")).to_have_attribute(
        "data-jp-theme-name", f"JupyterLab {theme}"
    )
    expect(screen.page.locator("#jupyterlab-splash")).to_have_count(0)
    for tab, text in {
        "Queue": "leaving 0.49 EUR unexplained",
        "Patterns": "every difference equals the fee",
        "Fee audit": "Charged above the contract",
        "Close": "Gross revenue",
        "Overview": "The bridge",
    }.items():
        screen.tab(tab)
        shows(screen, text)


def test_a_payouts_break_and_a_row_of_the_bridge_fit(screen):
    screen.all.get_by_role("button", name="On its way to the bank").first.click()
    shows(screen, "Payouts and their deposits")
    screen.open("po_2da275b653d33575")
    shows(screen, "Received by the bank")
    screen.tab("Queue")
    screen.click("Clear filters")
    expect(screen.rows).to_have_count(15)


def test_next_goes_on_past_the_page(screen):
    screen.tab("Queue")
    screen.rows.nth(14).get_by_role("button").click()
    shows(screen, "No entry in the ledger")
    expect(screen.all.get_by_text("15 of 22", exact=True)).to_be_visible()
    screen.all.get_by_role("button", name="Next").click()
    shows(screen, "16 of 22")


def test_a_match_shows_what_it_posts_before_and_after(screen):
    screen.tab("Queue")
    for search, reference in (("-19.00 USD", "ch_4c735b2e"), ("Missing in gateway", "ch_47e67e48")):
        screen.all.get_by_label("Search").fill(search)
        screen.all.get_by_label(f"Select {reference}").click()
    shows(screen, "2 selected")
    expect(screen.all.get_by_role("button", name="Post adjustments")).to_have_count(0)
    screen.click("Match")
    screen.dialog.get_by_label("The difference that remains").select_option("adjust")
    expect(screen.dialog.get_by_role("group", name="What is posted")).to_be_visible()
    shows(screen, re.compile(r"Credit stripe_clearing\s*235.65 USD"), screen.dialog)
    screen.dialog.get_by_label("Reason").fill("One order")
    screen.page.keyboard.press("Enter")
    shows(screen, "booking 235.65 USD to write_offs", screen.all.get_by_role("status"))
    screen.tab("Decisions")
    shows(screen, "One order")


def test_a_late_entry_is_shown_and_carried_and_the_day_can_be_put_back(book, screen, tmp_path):
    screen.tab("Close")
    screen.click("Close the period")
    shows(screen, "Gross revenue", screen.dialog)
    screen.click("Close the period", screen.dialog)
    shows(screen, "This period is closed.")

    (tmp_path / "late.csv").write_text(LATE)
    book.ingest_ledger(tmp_path / "late.csv")
    screen.click("Refresh")
    shows(screen, "Entries of a closed period have changed")
    shows(screen, "123.45 USD on rent")
    expect(screen.all).not_to_contain_text("cannot be closed")
    screen.click("Back to the last run's 30 Sep 2026, 23:59")
    shows(screen, "as of 30 Sep 2026")
    screen.click("Carry forward")
    shows(screen, "123.45 USD on rent", screen.dialog)
    screen.dialog.get_by_label("Reason").fill("Reclassified")
    screen.page.keyboard.press("Enter")
    shows(screen, "Carried 2 entries forward")
    assert not book.late_changes()
    screen.all.get_by_role("button", name="Next period").click()
    shows(screen, "It cannot be closed yet")

    screen.click("30 Sep 2026, 23:59")
    screen.dialog.get_by_label("As of").fill("2026-09-10")
    screen.click("Show this day")
    shows(screen, "The queue, as of 10 Sep 2026, 23:59, lacks")


def test_a_changed_setting_is_a_banner(book, screen):
    settings = book.folder / "recon.toml"
    settings.write_text(settings.read_text().replace("window_days = 3", "window_days = 30", 1))
    screen.tab("Overview")
    screen.click("Refresh")
    shows(screen, re.compile("Setting changed:.*window_days.*3.*30"))


def test_a_dead_screen_says_so_and_comes_back(screen):
    screen.page.evaluate("() => { jupyterapp.shell.currentWidget.sessionContext.restartKernel() }")
    stopped = screen.page.get_by_text("This screen has stopped")
    expect(stopped).to_be_in_viewport()
    shows(screen, "Open breaks")
    screen.page.get_by_role("button", name="Start again").click()
    expect(stopped).to_have_count(0)
    screen.tab("Queue")

    screen.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    screen.page.get_by_role("button", name="Start again").click()
    expect(stopped).to_have_count(0)
    screen.tab("Queue")


def test_reopened_on_a_new_kernel_it_is_alive(screen):
    screen.page.evaluate("""async () => {
        const notebook = jupyterapp.shell.currentWidget;
        await notebook.context.save();
        await notebook.sessionContext.shutdown();
    }""")
    expect(screen.page.get_by_text("This screen has stopped")).to_be_visible()
    screen.page.reload()
    screen.tab("Patterns")
    shows(screen, "every difference equals the fee")
    expect(screen.page.get_by_text("model not found")).to_have_count(0)


def test_only_recons_own_code_runs_unasked_and_the_console_fits(book, screen):
    notebooks = book.folder / "notebooks"
    theirs = json.loads((notebooks / "investigate.ipynb").read_text())
    theirs["cells"][1]["source"] = "book = analyst = None\nopen('ran', 'w')"
    (notebooks / "theirs.ipynb").write_text(json.dumps(theirs))
    command(screen, "docmanager:open", path="notebooks/theirs.ipynb")
    expect(screen.page.get_by_text("open('ran'")).to_be_visible()
    screen.page.wait_for_function(KERNEL_IDLE)

    command(screen, "docmanager:open", path="notebooks/exposure_console.ipynb")
    console = screen.page.locator(".rc-console")
    console.get_by_text("Exposures by age").scroll_into_view_if_needed()
    shows(screen, "Budgets by scope", console)
    console.get_by_role("button", name="Evidence").first.click()
    shows(screen, "Declared payers", console)
    screen.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(screen.page.get_by_text("This screen has stopped")).to_be_in_viewport()
    assert not (notebooks / "ran").exists()
