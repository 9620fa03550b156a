"""The commands as a scheduled job sees them: JSON on standard output, and an exit status."""

import json
import re
import subprocess
import sys
from pathlib import Path

import fastexcel
import polars as pl
import pytest
from click.testing import CliRunner

import recon
from recon.cli import main
from tests.scenario import END, gateway, ledger, new_book

ROOT = Path(__file__).parents[2]
HOSTILE = "=cmd|<b>';--"
LEDGER = f"""
    t1  ch_1  01  clearing +2900  revenue -2900
    t2  007   01  clearing +{2**60}  revenue -{2**60}
"""
LINES = "l1  ch_1  01  charge +2900  other=order=A-77\nl2  hostile  01  charge +1001"


def call(*words, status=0):
    done = CliRunner().invoke(main, [*map(str, words), "--json"], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    book = new_book(tmp_path_factory.mktemp("book"), "", LEDGER)
    lines = gateway(LINES).with_columns(pl.col("external_ref").replace("hostile", HOSTILE))
    book.ingest_settlements(lines, through=END)
    book.reconcile(END)
    return book.folder


def test_from_init_to_a_clean_run(tmp_path, monkeypatch):
    monkeypatch.delenv("RECON_BOOK", raising=False)
    ledger(LEDGER).head(2).write_parquet(tmp_path / "ledger.parquet")
    gateway(LINES).head(1).write_csv(tmp_path / "lines.csv")
    call("init", tmp_path / "acme")
    monkeypatch.chdir(tmp_path / "acme")
    assert "no ledger yet" in call("run", status=2)["error"]
    assert call("ingest", "ledger", "../ledger.parquet")["added"] == 2
    batch = call("ingest", "settlements", "../*.csv", "--through", END)["batch"]
    assert call("run", "--as-of", END) == {
        "as_of": "2026-09-30T23:59:59.999999+00:00",
        "breaks": {},
        "lines": {"matched": 1},
        "lines_matched": {"matched": 1, "of": 1},
        "alerts": [],
        "bridge": [
            {
                "gateway": "default",
                "currency": "USD",
                "ledger_balance": 2900,
                "gateway_balance": 2900,
                "rows": {},
            }
        ],
        "not_checked": [],
        "new_breaks": [],
        "cleared_breaks": [],
    }
    assert call("balance", "2026-09-02", "-29.00", "usd")["amount"] == -2900
    assert call("run", status=3)["breaks"] == {"balance_mismatch": 1}
    assert call("balance", "2026-09-02", "2900", "USD", "--minor")["amount"] == 2900
    assert call("run", "--as-of", END)["breaks"] == {}
    call("retract", batch)
    assert [held["table"] for held in call("batches")["batches"]] == ["ledger"]


@pytest.mark.parametrize("asked", ["ch_1", "t1", "l1", "t1.USD.revenue..-2900", "A-77"])
def test_explain_finds_a_story_by_any_id(folder, asked):
    story = call("explain", asked, "--book", folder)
    assert (story["references"], story["entry_count"], story["line_count"]) == (["ch_1"], 2, 1)
    assert "matched" in story["text"]


def test_explain_tells_a_break_and_what_to_do(folder):
    run = recon.open(folder).last_run()
    story = run.explain(run.breaks.filter(external_ref=HOSTILE)["break_id"][0])
    for words in ("10.01 USD", "a data frame, row 2", "The ledger has no entry", "Next: Book it"):
        assert words in story
    assert "<b>'" not in story._repr_html_()


def test_exports_keep_text_as_text_and_money_exact(folder, tmp_path):
    for name in ("b.parquet", "b.csv", "b.xlsx"):
        assert call("export", "breaks", tmp_path / name, "--book", folder)["rows"] == 2
    assert set(pl.read_parquet(tmp_path / "b.parquet")["difference"]) == {2**60, -1001}
    assert set(pl.read_csv(tmp_path / "b.csv")["external_ref"]) == {"007", f"'{HOSTILE}"}
    sheet = fastexcel.read_excel(tmp_path / "b.xlsx").load_sheet(0, dtypes="string").to_polars()
    assert set(sheet.select("external_ref", "difference").rows()) == {
        ("007", "11529215046068469.76"),
        (HOSTILE, "-10.01"),
    }


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".xlsx"])
@pytest.mark.parametrize(("what", "table"), [("lines", "settlements"), ("entries", "ledger")])
def test_an_export_reads_back_as_the_same_rows(folder, tmp_path, what, table, suffix):
    rows = call("export", what, tmp_path / f"x{suffix}", "--book", folder)["rows"]
    assert call("ingest", table, tmp_path / f"x{suffix}", "--book", folder)["skipped"] == rows


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "--as-of", "yesterday"], "'yesterday' is not a date"),
        (["ingest", "ledger", "absent.csv"], "absent.csv: no such file"),
        (["ingest", "settlements", ROOT / "LICENSE", "--gateway", "x"], "no gateway 'x'"),
        (["retract", "99"], "no batch 99"),
        (["balance", END, "1.005", "USD"], "fraction of a minor unit"),
        (["balance", END, "1", "XXY"], "Unknown currency"),
        (["export", "breaks", "breaks.pdf"], "End its name in"),
        (["explain", "nothing"], "Nothing in the book has the id"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(folder, words, message):
    assert message in call(*words, "--book", folder, status=2)["error"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[gateways.eu]\nwindow_day = 3", r"\[gateways.eu\]: unknown setting `window_day`"),
        ('timezone = "CST"', "unknown time zone 'CST'"),
        ('[gateways.eu]\ncalendar = "Mars"', "unknown calendar 'Mars'"),
        ("[gateways.a]\n[gateways.b]", "shares a clearing account"),
        ("timezone = ", "valid TOML"),
    ],
)
def test_bad_settings_are_named(tmp_path, text, message):
    recon.init(tmp_path)
    (tmp_path / "recon.toml").write_text(text)
    assert re.search(message, call("run", "--book", tmp_path, status=2)["error"])


def test_help_loads_no_engine():
    check = "import sys, recon.cli; sys.exit(bool({'duckdb', 'polars'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_every_command_and_setting_is_in_the_docs():
    from msgspec.structs import fields

    from recon.model import settings

    docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    kinds = (settings.Settings, settings.Gateway, settings.Ledger, settings.Opening)
    names = [f"recon {name}" for name in main.commands]
    names += [field.name for kind in kinds for field in fields(kind)]
    assert [name for name in names if name not in docs] == []


def test_the_examples_of_the_python_page_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ledger(LEDGER).write_parquet("ledger.parquet")
    Path("stripe").mkdir()
    gateway(LINES).write_csv("stripe/lines.csv")
    page, names = (ROOT / "docs/python.md").read_text(), {"frame": gateway(LINES)}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), names)
    assert names["run"].line_counts["matched"] == 1
