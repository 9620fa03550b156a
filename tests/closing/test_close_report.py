import os
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import recon
from recon import InputError
from recon.views import close as report
from recon.views import close_figures as figures
from tests import scenario
from tests.scenario import END

DOCS = Path(__file__).parents[2] / "docs"


def text_of(*parts):
    markup = " ".join(part.markup for part in parts if part)
    return " ".join(re.sub(r"<style>.*?</style>|<[^>]+>", " ", markup, flags=re.S).split())


def test_a_preview_gives_the_figures_and_closes_nothing(book):
    status = book.close_status("2026-09", END)
    assert report.summary(status).verdict == "September 2026 is ready to close"
    assert re.search(
        r"Gross revenue 44\.00 USD.*Fees 0\.87 USD.*Net cash 43\.13 USD",
        text_of(figures.headline(status)),
    )
    assert "Total 44.00 USD 44.00 USD" in text_of(figures.trial_balance(status))
    assert "ch_4 In transit 30 Sep 2026 5 Oct 2026 5.00 USD" in text_of(report.carried(status))
    assert "Balance in the ledger 15.00 USD" in text_of(report.bridges(status))
    assert book.closes == []


def test_the_next_report_has_its_comparison_adjustments_and_decisions(closed, october):
    october()
    closed.ingest_ledger(scenario.ledger("t9 - 15 bank +40 revenue -40"))
    assert report.summary(closed.close_status("2026-09")).needs_attention
    closed.carry("<b>late</b>", "tester")
    closed.ingest_ledger(scenario.ledger("t6 ch_6 10-06 clearing +400 revenue -400"))
    blocked = closed.close_status(as_of="2026-10-31")
    assert "Missing in gateway" in text_of(report.open_breaks(blocked))
    desk = closed.review("tester", "2026-10-31")
    desk.write_off(desk.run.breaks["break_id"].to_list(), "never collected")
    closed.close("2026-10", "2026-10-31")

    status = closed.close_status("2026-10")
    assert "Gross revenue 44.00 USD 11.00 USD -33.00 USD -75.0%" in text_of(
        figures.comparison(status)
    )
    assert "&lt;b&gt;late" in report.prior_period(status).markup
    assert re.search(
        "tester Write off ch_6.* never collected", text_of(report.decisions(closed, status))
    )
    assert "Write off" not in text_of(report.decisions(closed, closed.close_status("2026-09")))


def test_an_extract_is_reported_without_a_trial_balance(tmp_path):
    tables = "t1 ch_1 01 clearing +5", "l1 ch_1 01 charge +5"
    book = scenario.new_book(tmp_path, "[ledger]\nextract = true", *tables)
    status = book.close_status("2026-09", END, close=True)
    assert status.marker.net_minor_units == {"USD": 5}
    assert figures.headline(status) is None
    assert "no trial balance" in text_of(figures.trial_balance(status))


def test_close_given_as_text_is_read_as_it_is_meant():
    assert [report.wants_close(value) for value in ("false", "True", False)] == [False, True, False]
    with pytest.raises(InputError, match="true or false"):
        report.wants_close("no")


def test_the_documented_cron_lines(tmp_path):
    lines = re.search(r"```cron\n(.*?)```", (DOCS / "closing.md").read_text(), re.S)[1]
    month_end = lines.split(maxsplit=5)[5]
    ingests = (f"recon ingest {name} inbox/{name}.csv" for name in ("ledger", "settlements"))
    nightly = " && ".join(["cd /srv/acme", *ingests, "recon report discrepancy_report"])
    book, today = recon.init(tmp_path), datetime.now(UTC)
    last_month = (today.replace(day=1) - timedelta(1)).replace(day=1)

    def cron(command):
        assert "%" not in command  # cron would read it as a line break
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
        command = command.replace("/srv/acme", str(tmp_path))
        environment = {"PATH": path, "HOME": str(tmp_path), "PYTHONPATH": str(DOCS.parent)}
        return subprocess.run(["/bin/sh", "-c", command], env=environment).returncode

    def export(amount):
        entries = [
            "ledger_entry_id,transaction_id,account,amount,currency,external_ref,occurred_at"
        ]
        lines = ["settlement_line_id,external_ref,kind,amount,currency,reported_at"]
        for n, (day, gross) in enumerate([(last_month, amount), (today.replace(day=1), 5)]):
            tail = f"USD,ch_{n},{day:%F}"
            entries += [f"a{n},t{n},cash_in_transit,5,{tail}", f"b{n},t{n},revenue,-5,{tail}"]
            lines.append(f"l{n},ch_{n},charge,{gross},USD,{day:%F}")
        (tmp_path / "inbox").mkdir(exist_ok=True)
        (tmp_path / "inbox/ledger.csv").write_text("\n".join(entries))
        (tmp_path / "inbox/settlements.csv").write_text("\n".join(lines))

    page = tmp_path / "reports/close/close_report.html"
    export(6)
    assert cron(nightly) == 3
    assert "Amount mismatch" in (tmp_path / "reports/discrepancy_report.html").read_text()
    assert (cron(month_end), book.closes) == (3, [])
    assert "was refused" in page.read_text()

    export(5)
    book.ingest_settlements(tmp_path / "inbox/settlements.csv", supersede=True)
    assert cron(month_end) == 0
    assert book.closes[0].period_start == last_month.date()
    assert book.closes[0].seal in page.read_text()
