from datetime import date

import pytest

from recon.views import charts, html

HOSTILE = '<script>alert("x")</script> & <img src=x onerror=alert(1)>'


@pytest.mark.parametrize(
    "part",
    [
        html.heading(HOSTILE, HOSTILE, above=HOSTILE),
        html.verdict(HOSTILE, HOSTILE, points=[HOSTILE]),
        html.cards(html.card(HOSTILE, HOSTILE, HOSTILE)),
        html.section(HOSTILE, html.columns(HOSTILE), html.subheading(HOSTILE), note=HOSTILE),
        html.table([HOSTILE], [[HOSTILE], [html.code(HOSTILE)], [html.badge(HOSTILE)]]),
        html.table(["a"], [], empty=HOSTILE),
        html.lines(html.number(HOSTILE), html.money(1, "USD")),
    ],
)
def test_text_stays_text(part):
    assert "&lt;script&gt;" in part.markup
    assert "<script" not in part.markup
    assert "<img" not in part.markup


def test_text_stays_text_in_a_chart():
    drawn = charts.bars([charts.Bar("<b>'\"\\", 1, text=HOSTILE)], HOSTILE).markup
    assert "&lt;b&gt;'\"\\" in drawn
    assert "<script" not in drawn
    assert "<img" not in drawn


@pytest.mark.parametrize(
    ("minor", "currency", "shown"),
    [
        (-123450, "USD", "-1,234.50"),
        (1200, "JPY", "1,200"),
        (5, "KWD", "0.005"),
        (2**63 - 1, "EUR", "92,233,720,368,547,758.07"),
    ],
)
def test_money_is_exact_in_major_units(minor, currency, shown):
    assert f">{shown} <small>{currency}</small>" in html.money(minor, currency).markup


def test_a_waterfall_prints_exact_amounts_and_their_sum():
    steps = [charts.Bar("Large", 2**60 + 1), charts.Bar("Back", -(2**60))]
    drawn = charts.waterfall(steps, "Left", "USD", "").markup
    assert ">11,529,215,046,068,469.77<" in drawn
    assert ">0.01<" in drawn


def test_a_table_aligns_figures_and_says_what_it_leaves_out():
    shown = html.table(["On", "Count"], [[date(2026, 9, 3), 1200]], of=5000).markup
    assert ">3 Sep 2026<" in shown
    assert ' class="rc-right">1,200<' in shown
    assert "Showing 1 of 5,000." in shown


def test_the_worst_verdict_speaks_for_a_page():
    page = html.join(html.verdict("Fine"), html.section("B", html.verdict("No", tone="attention")))
    assert (page.verdict, page.needs_attention) == ("No", True)
