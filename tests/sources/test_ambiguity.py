"""A time, a date or a typed amount that can be read two ways is refused until a setting says."""

import json
from datetime import date, datetime

import polars as pl
import pytest
from click.testing import CliRunner

import recon
from recon.cli import main
from recon.model.settings import parse_settings
from tests.sources.test_gateways import REPORT, transaction
from tests.sources.test_saved_files import one, workbook

NEW_YORK = "America/New_York"
LEG = (
    "ledger_entry_id,transaction_id,account,amount,currency,external_ref,occurred_at\n"
    "1,1,bank,5,USD,,2026-10-01 00:00:00\n"
)


@pytest.mark.parametrize("saved", [LEG, "Title\n" + LEG, "typed"])
def test_outside_utc_a_time_with_no_zone_needs_the_setting(legs, saved):
    content = pl.read_csv(LEG.encode(), try_parse_dates=True) if saved == "typed" else saved
    message = legs.refusal(content, timezone=NEW_YORK)
    assert "'2026-10-01 00:00:00', a time with no zone" in message
    assert f'source_timezone = "{NEW_YORK}" or "UTC" in [ledger]' in message
    for zone, hour in ((NEW_YORK, "04"), ("UTC", "00")):
        rows = legs(content, timezone=NEW_YORK, source_timezone=zone)
        assert rows.of("occurred_at") == [f"2026-10-01 {hour}:00:00"]


def test_stripes_created_needs_the_setting_but_a_column_named_utc_does_not(lines):
    assert "'created' holds" in lines.refusal(REPORT, timezone=NEW_YORK)
    named = REPORT.replace("created", "created_utc").replace("effective_at", "effective_at_utc")
    assert lines(named, timezone=NEW_YORK) == lines(REPORT)


def test_source_timezone_at_the_top_is_every_feeds_default():
    settings = parse_settings({"source_timezone": NEW_YORK, "ledger": {"source_timezone": "UTC"}})
    assert settings.ledger.source_timezone == "UTC"
    assert settings.gateways["default"].source_timezone == NEW_YORK


def test_one_clock_time_in_a_workbook_moves_no_other_date(legs):
    header, row = (line.split(",") for line in LEG.splitlines())
    times = (date(2026, 10, 1), datetime.fromisoformat("2026-10-02 15:30"))
    content = workbook(Data=[header, *([str(n), *row[1:-1], t] for n, t in enumerate(times))])
    rows = legs(content, timezone=NEW_YORK, source_timezone="UTC")
    assert rows.of("occurred_at") == ["2026-10-01 04:00:00", "2026-10-02 15:30:00"]


@pytest.mark.parametrize(
    ("word", "zone", "hour"),
    [
        ("GST", "Asia/Dubai", "06"),
        ("TRT", "Europe/Istanbul", "07"),
        ("ICT", "Asia/Bangkok", "03"),
        ("ART", "America/Argentina/Buenos_Aires", "13"),
        ("AST", "Asia/Riyadh", "07"),
    ],
)
def test_the_setting_that_the_message_advises_settles_an_abbreviation(lines, word, zone, hour):
    text = one(created=f"2026-01-04 10:00:00 {word}")
    assert "source_timezone" in lines.refusal(text)
    assert lines(text, source_timezone=zone).of("reported_at") == [f"2026-01-04 {hour}:00:00"]


def test_an_abbreviation_of_another_zone_is_not_the_feeds(lines):
    text = one(created="2026-01-04 10:00:00 GST")
    assert "not one of Europe/Berlin" in lines.refusal(text, source_timezone="Europe/Berlin")


def test_a_short_year_may_come_first(deposits):
    text = "Date,Description,Amount,Currency\n26/04/13,a,10.00,USD\n26/04/14,b,11.00,USD\n"
    assert "(26 April 2013 or 13 April 2026)" in deposits.refusal(text)
    for spelling, day in (("%y/%m/%d", "2026-04-13"), ("%d/%m/%Y", "2013-04-26")):
        assert deposits(text, date_format=spelling)[0]["booked_on"] == day


@pytest.mark.parametrize("day", ["2026-03-04", "2026.03.04"])
def test_date_format_governs_a_date_that_begins_with_its_year(lines, day):
    rows = lines(one(created=f"{day} 10:00:00"), date_format="%Y-%d-%m")
    assert rows.of("reported_at") == ["2026-04-03 10:00:00"]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_json_is_in_the_feeds_encoding(lines, encoding):
    content = json.dumps(transaction(description="Café"), ensure_ascii=False).encode(encoding)
    assert "set encoding" in lines.refusal(content)
    assert lines(content, encoding=encoding).of("description") == ["Café"]


@pytest.mark.parametrize(("code", "amount"), [("cnh", 100), ("dem", 100), ("itl", 1)])
def test_offshore_and_withdrawn_currencies(lines, code, amount):
    assert lines(one(currency=code)).of("amount") == [amount]


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("5000.00 USD", 500000),
        ("5,000.00 USD", 500000),
        ("5000 USD --minor", 5000),
        ("-5000 JPY", -5000),
        ("5.000 KWD", 5000),
        ("0 USD", 0),
        ("5000 USD", "may mean 5,000.00 USD or 50.00 USD"),
        ("5.000 EUR", "Write 5000.00 if it is for thousands"),
        ("5,000 JPY", "Write 5000 if it is for thousands"),
        ("50.00 USD --minor", "Leave --minor out"),
    ],
)
def test_a_typed_balance_is_recorded_only_if_it_has_one_meaning(tmp_path, typed, answer):
    recon.init(tmp_path)
    arguments = ["balance", "2026-09-30", *typed.split(), "--json", "--book", str(tmp_path)]
    done = CliRunner().invoke(main, arguments)
    if isinstance(answer, int):
        assert json.loads(done.stdout)["amount"] == answer
    else:
        assert (done.exit_code, answer in done.stderr) == (2, True)
