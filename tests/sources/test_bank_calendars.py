"""A calendar is the banks', not the country's."""

from datetime import date

import pytest

from recon.model.calendars import business_calendar


@pytest.mark.parametrize(
    ("name", "closed", "opened"),
    [
        ("CA", "02-16 05-18 08-03 09-30 10-12 11-11 12-28", "04-06"),
        ("CA-QC", "06-24 11-11", "06-25"),
        ("CH", "01-02 04-03 04-06 05-01 05-25", "12-31"),
        ("AU", "06-08 08-03 10-05 12-28", "11-03"),
        ("DK", "05-15 06-05 12-24 12-31", "05-01"),
        ("SE", "06-19 12-24 12-31", "12-30"),
        ("JP", "01-02 12-31 05-06", "12-30"),
        ("UK", "04-06 08-31", "08-03"),
        ("FR", "04-03 07-14", "12-24"),
        ("US", "10-12", "07-03"),
    ],
)
def test_the_days_of_2026_on_which_banks_close(name, closed, opened):
    is_open = business_calendar(name)
    days = [date.fromisoformat(f"2026-{day}") for day in (*closed.split(), opened)]
    assert [day for day in days if is_open(day)] == days[-1:]
