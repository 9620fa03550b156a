"""The manual's links lead somewhere, and its lists are whole."""

import re
import tomllib
from pathlib import Path

import pytest
from msgspec import inspect

import recon
from recon.model.settings import Settings, parse_settings
from tests.scenario import ledger

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def resolves(link, folder, page=None):
    name, _, anchor = link.partition("#")
    target = folder / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    links = re.findall(r"\]\((?!https://)([^)]+)\)", prose(page))
    assert [link for link in links if not resolves(link, page.parent, page)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_pages_that_messages_and_comments_name_exist():
    named = {
        link
        for folder in ("recon", "notebooks", "benchmarks", "data")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".sql", ".toml", ".txt", ".js", ".ipynb")
        for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", path.read_text())
    }
    assert "docs/settings.md" in named
    assert [link for link in named if not resolves(link, ROOT)] == []


def keys(kind):
    for field in getattr(kind, "fields", ()):
        yield field.name
        yield from keys(field.type)
    inner = [getattr(kind, name, None) for name in ("item_type", "value_type")]
    for each in filter(None, [*inner, *getattr(kind, "types", ())]):
        yield from keys(each)


def test_every_setting_is_on_the_settings_page():
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", (DOCS / "settings.md").read_text(), re.S))
    every = {*keys(inspect.type_info(Settings)), "source", "notify"}
    assert every - set(re.findall(r"\w+", code)) == set()


def test_every_example_of_settings_is_valid():
    pages = "".join(page.read_text() for page in PAGES)
    examples = re.findall(r"```toml\n(.*?)```", pages, re.S)
    assert examples
    for example in examples:
        parse_settings(tomllib.loads(example))


def test_every_bucket_that_is_a_break_is_explained():
    buckets = tomllib.loads((ROOT / "recon/model/buckets.toml").read_text())
    page = (DOCS / "matching.md").read_text()
    breaks = [name for name, bucket in buckets.items() if bucket["state"] == "break"]
    assert [name for name in breaks if f"`{name}`" not in page] == []


SALES = {
    "Stripe": "txn_1,2026-09-01 10:00:00,usd,29.00,0.00,charge",
    "Adyen": "Acme,1,P1,P1,Settled,2026-09-01 10:00:00,CEST,USD,,29.00,USD,,29.00",
    "PayPal": "25/09/2026,10:00:00,CEST,Express Checkout Payment,USD,29.00,0.00,1AB",
    "Shopify Payments": "2026-09-01 10:00:00 -0400,charge,#1001,29.00,0.00,29.00,USD",
    "Checkout.com": "2026-09-01T10:00:00,Charge,pay_1,P1,USD,29.00,0.00,29.00",
}


@pytest.mark.parametrize("gateway", SALES)
def test_the_columns_that_a_recipe_needs_are_enough(gateway, tmp_path):
    recipe = (DOCS / "sources.md").read_text().split(f"## {gateway}\n")[1]
    needed = re.findall(r"`(.+?)`", recipe.split("- Needed:")[1].split("\n- ")[0])
    (tmp_path / "lines.csv").write_text(f"{','.join(needed)}\n{SALES[gateway]}\n")
    entries = ledger("t1  ch_1  01  clearing +2900  revenue -2900")
    run = recon.reconcile(ledger=entries, settlements=tmp_path / "lines.csv", as_of="2026-09-30")
    assert run.lines.filter(kind="charge")["amount"].to_list() == [2900]
