"""Python and the SQL must put midnight at the same instant, whatever data the machine has."""

import zoneinfo
from datetime import date, timedelta
from importlib.resources import files

import polars as pl
import pytest

from recon.model.calendars import end_of, start_of
from recon.model.settings import Settings
from recon.model.zones import Zone, is_zone
from recon.store.tables import book_connection
from tests import scenario


@pytest.fixture
def old_machine(tmp_path):
    """A machine whose data still has Vancouver change its clocks as Los Angeles does."""
    (tmp_path / "zones/America").mkdir(parents=True)
    rules = files("tzdata.zoneinfo.America").joinpath("Los_Angeles").read_bytes()
    (tmp_path / "zones/America/Vancouver").write_bytes(rules)
    zoneinfo.reset_tzpath([tmp_path / "zones"])
    zoneinfo.ZoneInfo.clear_cache()
    yield
    zoneinfo.reset_tzpath()
    zoneinfo.ZoneInfo.clear_cache()


def test_seal_trial_balance_and_run_agree_on_where_a_month_ends(old_machine, tmp_path):
    book = scenario.new_book(tmp_path / "book", 'timezone = "America/Vancouver"')
    sales = (
        "t1 ch_1 12-01T06:30 clearing +5 revenue -5\nt2 ch_2 12-01T07:30 clearing +70 revenue -70"
    )
    book.ingest_ledger(scenario.ledger(sales))
    book.ingest_settlements(
        scenario.gateway("l1 ch_1 12-01T06:30 charge +5\nl2 ch_2 12-01T07:30 charge +70")
    )
    marker = book.close("2026-11").to_dict()
    assert (marker["entry_count"], marker["net_minor_units"]) == (2, {"USD": 5})
    assert marker["ends_at"] == "2026-12-01T06:59:59.999999Z"
    assert book.trial_balance("2026-11-30")["debit"].sum() == 5
    assert book.reconcile("2026-11-30").summary()["bridge"][0]["ledger_balance"] == 5
    book.reconcile().export("entries", tmp_path / "entries.xlsx")
    assert pl.read_excel(tmp_path / "entries.xlsx")["occurred_at"][-1].startswith(
        "2026-12-01 00:30"
    )


@pytest.mark.parametrize(
    "name", ["America/Havana", "America/Santiago", "Atlantic/Azores", "Australia/Lord_Howe"]
)
def test_a_day_has_the_same_ends_in_python_and_sql_where_clocks_change_at_midnight(name):
    zone, days = Zone(name), [date(2026, 3, 1) + timedelta(n) for n in range(250)]
    ends = [instant(day, zone) for day in days for instant in (start_of, end_of)]
    con = book_connection(Settings(timezone=name))
    in_sql = con.execute("SELECT day_of(unnest($ends))", {"ends": ends}).fetchall()
    assert [day for (day,) in in_sql] == sorted(days * 2)
    assert [instant.astimezone(zone).date() for instant in ends] == sorted(days * 2)


def test_only_iana_names_are_zones():
    assert is_zone("Europe/Berlin")
    assert not any(map(is_zone, ["BST", "UTC+3", "localtime", "Mars/Olympus", ""]))
