import re
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

import nbformat
import polars as pl
import pytest

import recon
from recon.demo import Company, generate
from recon.demo.book import load
from recon.views import discrepancy, html
from recon.views.notebooks import shipped_folder
from recon.views.notebooks_report import write_report
from tests.browser import chromium_page, run_notebook

NOTEBOOK = shipped_folder() / "discrepancy_report.ipynb"
HOSTILE = '<img src=x onerror="document.title=1"> $5 and $6 {{7*7}}'


def whole(run):
    return html.join(*(getattr(discrepancy, name)(run) for name in discrepancy.__all__))


def text(part):
    return " ".join(re.sub(r"<style>.*?</style>|<[^>]+>", " ", part.markup, flags=re.S).split())


def run_of(company, folder):
    made = generate(company, folder)
    return recon.reconcile(
        made.ledger, made.settlements, made.bank, settings=made.settings, as_of=made.as_of
    )


@pytest.fixture(scope="module")
def small_book(tmp_path_factory):
    """One sale matches, and one of 1,234.50 USD with a hostile reference never reached Stripe."""
    book = recon.init(tmp_path_factory.mktemp("book"))
    day = datetime(2026, 9, 1, tzinfo=UTC)
    ledger = {
        "ledger_entry_id": ["1", "2", "3", "4"],
        "transaction_id": ["a", "a", "b", "b"],
        "account": ["cash_in_transit", "revenue"] * 2,
        "amount": [2900, -2900, 123450, -123450],
        "external_ref": ["ch_1", "ch_1", HOSTILE, HOSTILE],
        "currency": "USD",
        "occurred_at": day,
    }
    line = {
        "settlement_line_id": ["1"],
        "external_ref": "ch_1",
        "kind": "charge",
        "amount": 2900,
        "currency": "USD",
        "reported_at": day,
    }
    book.ingest_ledger(pl.DataFrame(ledger), through="2026-09-30")
    book.ingest_settlements(pl.DataFrame(line), through="2026-09-30")
    book.reconcile("2026-09-30")
    return book


def test_the_figures_are_those_of_the_books(small_book):
    run = small_book.last_run()
    summary = text(discrepancy.summary(run))
    assert "1 break needs attention At stake: 1,234.50 USD" in summary
    assert "The oldest is 29 days old" in summary
    assert (
        "Balance at the gateway 29.00 USD Missing in gateway Break 1,234.50 USD "
        "Balance in the ledger 1,263.50 USD"
    ) in text(discrepancy.bridge(run))
    assert "15 to 30 1 1,234.50 USD" in text(discrepancy.breaks(run))
    assert discrepancy.bank(run) is None


def test_the_file_opens_offline_with_no_code_and_text_stays_text(small_book, tmp_path):
    report = write_report("discrepancy_report", small_book.folder, out=tmp_path)
    assert report.needs_attention
    with chromium_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.path.as_uri())
        shown = page.inner_text("body")
        assert requests == [report.path.as_uri()]
        assert page.locator("script, link, img, iframe").count() == 0
        assert page.locator("svg").count() >= 2
    assert HOSTILE in shown
    assert shown.index("needs attention") < shown.index("Bridge")
    assert "discrepancy." not in shown
    assert str(small_book.folder) not in report.path.read_text(encoding="utf-8")


def test_dollar_signs_are_no_formula_in_jupyterlab(small_book, tmp_path):
    shutil.copy(NOTEBOOK, tmp_path)
    env = {"RECON_BOOK": str(small_book.folder)}
    with run_notebook(tmp_path, NOTEBOOK.name, env=env) as page:
        page.get_by_text("1 break needs attention").first.wait_for()
        page.get_by_text("100% came within the window").and_(
            page.locator("section > * p")
        ).first.wait_for()
        assert HOSTILE in page.locator(".jp-Notebook").inner_text()
        assert page.locator("mjx-container").count() == 0


def test_plain_papermill_runs_it_and_the_last_run_stays(small_book, tmp_path):
    papermill, out = Path(sys.executable).with_name("papermill"), tmp_path / "out.ipynb"
    given = ["-p", "book", small_book.folder, "-p", "as_of", "2026-09-02", "-p", "largest", "5"]
    subprocess.run([papermill, NOTEBOOK, out, *given], check=True, capture_output=True)
    assert "The books reconcile" in nbformat.writes(nbformat.read(out, 4))
    assert small_book.last_run().as_of.date() == date(2026, 9, 30)


def test_correct_books_are_said_to_reconcile(tmp_path):
    report = whole(run_of(Company(fault_rate=0, bank=True), tmp_path))
    assert (report.verdict, report.needs_attention) == ("The books reconcile", False)
    for section in ("Bridge", "Received by the bank", "Payouts", "Settlement lag", "FX residue"):
        assert section in text(report)
    assert "Break" not in text(report)


def test_a_book_with_no_rows_yet_is_not_said_to_reconcile(small_book, tmp_path):
    assert (
        whole(small_book.reconcile("2020-01-01", remember=False)).verdict
        == "Nothing to reconcile yet"
    )
    with pytest.raises(recon.ReconError, match=r"^The book has no ledger yet") as refusal:
        write_report("discrepancy_report", recon.init(tmp_path).folder)
    assert refusal.value.exit_status == 2


def test_an_alert_alone_needs_attention(tmp_path):
    made = generate(Company(fault_rate=0, payments=500), tmp_path)
    report = whole(load(made, tmp_path / "book").reconcile("2026-11-30"))
    assert report.needs_attention
    assert "Stale feed" in text(report)


def test_it_says_which_checks_the_book_cannot_support(tmp_path):
    made = generate(Company(fault_rate=0, payments=200), tmp_path)
    run = recon.reconcile(made.ledger, made.settlements, as_of=made.as_of, match_by="day")
    assert "Not checked default: single payments" in text(discrepancy.summary(run))


def test_its_size_does_not_grow_with_the_book(tmp_path):
    company = Company(payments=3000, days=120, fault_rate=0.05, converted_rate=0.3, bank=True)
    small = whole(run_of(company, tmp_path / "small"))
    large = whole(run_of(replace(company, payments=20_000, days=900), tmp_path / "large"))
    assert len(large.markup) < 1.1 * len(small.markup) < 120_000
