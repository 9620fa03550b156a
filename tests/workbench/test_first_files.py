"""From an empty book to its first run, in real JupyterLab."""

import shutil

import recon
from recon.views.notebooks import shipped_folder
from tests.browser import run_notebook
from tests.setup.shops import saas
from tests.workbench.screen import expect


def test_an_empty_book_is_set_up_from_uploaded_files(tmp_path):
    book = recon.init(tmp_path / "book")
    shutil.copy(shipped_folder() / "investigate.ipynb", tmp_path)
    # Past the limit of one message, and under a name that must stay text.
    (stray := tmp_path / "<img src=x>.csv").write_text("name,age\n" + "Ada,36\n" * 1_700_000)
    with run_notebook(tmp_path, "investigate.ipynb", env={"RECON_BOOK": str(book.folder)}) as page:
        set_up = page.get_by_role("button", name="Set up the book")
        page.get_by_label("Exports").set_input_files([*saas("five-mistakes", "qbo_gl.csv"), stray])
        expect(page.get_by_label(f"Remove {stray.name}")).to_be_visible()
        set_up.click()
        expect(page.locator(".wb-first").get_by_role("alert")).to_contain_text(
            f"{stray.name} is no ledger"
        )
        page.get_by_label(f"Remove {stray.name}").click()
        set_up.click()
        page.get_by_label("In which time zone").fill("America/New_York")
        page.get_by_label("In which zone").fill("America/New_York")
        assert not book.ingests()
        set_up.click()
        expect(page.get_by_role("button", name="Open breaks")).to_be_visible()
    assert book.settings.gateways["stripe"].clearing_account == "1050 Stripe Clearing"
    assert sum(book.reconcile("2026-10-08").break_counts.values()) == 5
