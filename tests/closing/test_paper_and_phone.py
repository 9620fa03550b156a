"""The close report loses no figure on A4, or at 390 px."""

import shutil
import subprocess

import pytest
from markupsafe import Markup

from recon.views import close as report
from recon.views import close_figures as figures
from recon.views import html
from tests import scenario
from tests.browser import chromium_page
from tests.scenario import END

CURRENCIES = ("USD", "EUR", "GBP", "CHF", "SEK", "NOK")
ACCOUNT = "Income:Subscriptions:Enterprise:" + "EuropeMiddleEastAndAfrica:" * 5 + "Renewals"
OFF_SCREEN = """() => [...document.querySelectorAll('.rc-money')].filter(money => {
    const box = money.getBoundingClientRect();
    const frame = money.closest('.rc-table, .rc-card, body').getBoundingClientRect();
    return !box.width || box.left < 0 || box.right > Math.min(frame.right, innerWidth);
}).map(money => money.textContent)"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    sales = [(n, code, 123456789010 + n) for n, code in enumerate(CURRENCIES)]
    entries = [f"t{n} ch_{n} 01 clearing +{a} {ACCOUNT} -{a} {code}" for n, code, a in sales]
    lines = [f"l{n} ch_{n} 01 charge +{a} fee=7 {code}" for n, code, a in sales]
    entries.append(f"t9 {'ch_0123456789' * 6} 30 clearing +4321 revenue -4321")
    settings = f'[accounts]\n"{ACCOUNT}" = "revenue"'
    book = scenario.new_book(
        tmp_path_factory.mktemp("wide"), settings, *map("\n".join, (entries, lines))
    )
    status = book.close_status("2026-09", END, close=True)
    parts = (report.summary, figures.headline, report.marker, figures.trial_balance)
    body = html.join(*(part(status) for part in (*parts, report.bridges, report.carried)))
    with chromium_page(390, 800) as opened:
        template = html.templates().get_template("page.html")
        opened.set_content(template.render(title="Close", body=Markup(body.markup)))
        yield opened


def test_a4_keeps_every_column_and_every_currency(page, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on PATH")
    page.pdf(path=tmp_path / "close.pdf", format="A4")
    command = ["pdftotext", "-layout", tmp_path / "close.pdf", "-"]
    text = " ".join(subprocess.run(command, capture_output=True, text=True).stdout.split())
    cards, _, rest = text.partition("Marker")
    balances, _, schedules = rest.partition("Trial balance")[2].partition("Roll-forward")
    assert balances.count("Debit Credit") == len(CURRENCIES)
    for n, code in list(enumerate(CURRENCIES))[1:]:
        amount = f"1,234,567,890.1{n} {code}"
        assert (cards.count(amount), balances.count(amount)) == (2, 4)
    assert schedules.partition("Carried items")[2].count("43.21 USD") == 2


def test_no_money_is_off_a_narrow_screen(page):
    assert page.locator(".rc-money").count() > 100
    assert page.evaluate(OFF_SCREEN) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
