import sys
import traceback
from datetime import UTC, datetime

import polars as pl
import pytest

from recon.model.errors import InputError, RefusedError
from recon.model.schemas import LEDGER
from recon.model.settings import Ledger
from recon.model.sql import connect
from recon.sources import Request, postgres, read
from tests.browser import free_port
from tests.postgres import PASSWORD, charge_sql, database, postgres_server  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def pull(tmp_path):
    """Pull and read, given the rows already held."""

    def run(url, held=None, **settings):
        con, out = connect(), tmp_path / "pulled[1].parquet"
        if held is not None:
            con.register("held", held.to_arrow())
        result = postgres.pull(con, url, out, Ledger(**settings), None if held is None else "held")
        reading = read(con, Request(LEDGER, out, "pulled", tmp_path / "read.parquet"))
        rows = pl.read_parquet(reading.rows.read_bytes())
        assert result.fetched == rows.height
        return rows

    return run


@pytest.fixture
def month(database):
    days = range(1, 31)
    database.execute(
        ";".join(charge_sql(f"ch_é{d}", 100 * d, f"2026-09-{d} 23:30:00.000001Z") for d in days)
    )
    return database


def days_of(rows):
    return sorted(set(rows["occurred_at"].dt.day()))


def one_leg(**columns):
    columns = {
        "ledger_entry_id": "1",
        "transaction_id": "1",
        "account": "'bank'",
        "amount": "5",
        "currency": "'usd'",
        "external_ref": "' 007 '",
        "occurred_at": "timestamptz '2026-09-01 00:00Z'",
    } | columns
    return "SELECT " + ", ".join(f"{sql} AS {name}" for name, sql in columns.items() if sql)


def test_a_pull_does_not_wait_for_ever_on_a_lock(database, pull, monkeypatch):
    monkeypatch.setattr(postgres, "_LOCK_WAIT", "100ms")
    with database.connect() as link, link.cursor() as cursor:
        cursor.execute("BEGIN")
        cursor.execute("LOCK ledger_entries")
        with pytest.raises(InputError, match="Another session has locked"):
            pull(database.url)


def test_the_default_query_gives_canonical_rows(database, pull):
    database.charge("ch_1", 2**61 + 1, "2026-09-01 10:00:00.123456+02")
    when = datetime(2026, 9, 1, 8, 0, 0, 123456, UTC)
    rows = pull(database.url).sort("account")
    assert rows.select("account", "amount", "currency", "external_ref", "occurred_at").rows() == [
        ("cash_in_transit", 2**61 + 1, "USD", "ch_1", when),
        ("revenue", -(2**61) - 1, "USD", "ch_1", when),
    ]


def test_an_empty_ledger_gives_no_rows(database, pull):
    assert pull(database.url).is_empty()


def test_a_later_pull_fetches_the_overlap_and_what_is_new(month, pull):
    held = pull(month.url)
    assert pull(month.url, held, overlap_days=0).is_empty()
    assert pull(month.url, held.clear()).height == 60
    month.charge("ch_new", 5, "2026-10-01 12:00Z")
    assert days_of(pull(month.url, held)) == [1, 28, 29, 30]


@pytest.mark.parametrize(
    ("change", "days"),
    [
        ("amount = amount * 2", [7]),  # the day's count and sum stay as they were
        ("amount = -amount", [7]),
        ("external_ref = 'other'", [7]),
        ("currency = 'EUR'", [7]),
        ("transaction_id = gen_random_uuid()", [7]),
        ("ledger_account_id = (SELECT ledger_account_id FROM ledger_accounts LIMIT 1)", [7]),
        ("occurred_at = occurred_at + interval '1 microsecond'", [7]),
        ("occurred_at = occurred_at + interval '2 days'", [9]),
    ],
)
def test_any_change_to_an_old_row_is_fetched(month, pull, change, days):
    held = pull(month.url)
    month.execute(f"UPDATE ledger_entries SET {change} WHERE external_ref = 'ch_é7'")
    assert days_of(pull(month.url, held, overlap_days=0)) == days


def test_a_transaction_that_commits_late_is_found(month, pull):
    with month.connect() as link, link.cursor() as slow:
        slow.execute("BEGIN")
        slow.execute(charge_sql("ch_late", 9, "2026-09-02 01:00Z"))
        held = pull(month.url)
        slow.execute("COMMIT")
    assert "ch_late" not in held["external_ref"]
    assert set(pull(month.url, held, overlap_days=0)["external_ref"]) == {"ch_é2", "ch_late"}


def test_a_transaction_across_midnight_comes_whole(month, pull):
    month.execute("UPDATE ledger_entries SET occurred_at = '2026-08-01' WHERE amount = -3000")
    again = pull(month.url, pull(month.url), overlap_days=1)
    assert sorted(again["amount"]) == [-3000, 3000]


def test_a_commit_during_a_pull_is_no_part_of_it(month, pull, monkeypatch):
    held, fetch = pull(month.url), postgres._fetch

    def fetch_after_a_delete(*arguments):
        month.execute("DELETE FROM ledger_entries")
        return fetch(*arguments)

    monkeypatch.setattr(postgres, "_fetch", fetch_after_a_delete)
    assert days_of(pull(month.url, held)) == [28, 29, 30]


def test_vanished_rows_are_named(month, pull):
    held = pull(month.url)
    month.execute("DELETE FROM ledger_entries WHERE external_ref = 'ch_é7'")
    month.charge("ch_same_sum", 700, "2026-09-07 23:30Z")
    with pytest.raises(RefusedError, match=r"no longer has 2 .*2026-09-07, 7\.00 USD") as refusal:
        pull(month.url, held)
    for gone in held.filter(external_ref="ch_é7")["ledger_entry_id"]:
        assert gone in str(refusal.value)
    month.execute("DELETE FROM ledger_entries")
    with pytest.raises(RefusedError, match=r"no longer has 60 .* and 40 more"):
        pull(month.url, held)


def test_a_query_of_ones_own(database, pull):
    query = one_leg(amount="12::numeric", memo="'50% {off}'", corrects="9", extra="1") + ";\n"
    held = pull(database.url, query=query)
    assert held.select("amount", "currency", "external_ref", "memo", "corrects").rows() == [
        (12, "USD", "007", "50% {off}", "9")
    ]
    assert pull(database.url, held, query=query, overlap_days=0).is_empty()


@pytest.mark.parametrize("time", ["timestamp '2026-09-01 00:00'", "date '2026-09-01'"])
def test_a_time_without_a_zone_needs_the_setting(database, pull, time):
    query = one_leg(occurred_at=time) + " -- a remark"
    with pytest.raises(InputError, match="source_timezone"):
        pull(database.url, query=query)
    rows = pull(database.url, query=query, source_timezone="Europe/Berlin")
    assert rows["occurred_at"].item() == datetime(2026, 8, 31, 22, tzinfo=UTC)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (one_leg(amount="29.5"), r"29\.5.*minor units"),
        (one_leg(amount="29.00"), r"29\.00.*minor units"),
        (one_leg(amount="9223372036854775808"), "out of range"),
        (one_leg(amount="29::float8"), "double precision"),
        (one_leg(amount="NULL::bigint"), "amount"),
        (one_leg(occurred_at="timestamptz 'infinity'"), "occurred_at"),
        (one_leg(account=None), "but not account"),
        ("SELECT * FROM nowhere", 'relation "nowhere" does not exist. Check query'),
        ("SELEC 1", "syntax error"),
        (one_leg(amount="nextval('counter')"), "read-only transaction"),
        ("DELETE FROM ledger_entries RETURNING *", "Check query"),
        (
            one_leg(amount="1 / (900000 - n)") + " FROM generate_series(1, 900000) AS n",
            "division by zero",
        ),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(database, pull, query, message):
    database.charge("ch_1", 1, "2026-09-01")
    database.execute("CREATE SEQUENCE counter")
    with pytest.raises(InputError, match=message):
        pull(database.url, query=query)
    assert pull(database.url).height == 2


def test_a_row_with_no_time_is_not_missed_by_a_later_pull(month, pull):
    held = pull(month.url)
    month.charge("ch_never", 1, "infinity")
    with pytest.raises(InputError, match="occurred_at"):
        pull(month.url, held)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://books:Hunter2@{server}/x",
        "postgresql://books:Hunter2@{closed}/x",
        "postgresql://books:Hun%74er2@{server}/Hunter2",
        "postgresql://books@{server}/x?password=Hunter2",
        "postgresql://books@{server}/x?password=a&hunter=2",
        "postgresql://books@{server}/x?password=a&Hunter2",
        "postgresql://books@{server}/x?sslpassword=Hunter2&sslmode=no",
        "postgresql://books@{server}/x&password=Hunter2",
        "postgresql://books:a@Hunter2@{server}/x",
        "postgresql://books:Hunter2/a@{server}/x",
        "postgresql://books:12/Hunter2@{server}/x",
        "postgresql://books:Hunter2%@{server}/x",
        "postgresql://books:Hunter2 a@{server}/x",
        "postgresql://{server}?password=a@Hunter2",
    ],
)
def test_no_failure_shows_the_password(postgres_server, pull, url, capfd):
    url = url.format(server=f"127.0.0.1:{postgres_server.port}", closed=f"127.0.0.1:{free_port()}")
    with pytest.raises(InputError) as refusal:
        pull(url)
    told = "".join(traceback.format_exception(refusal.value)) + "".join(capfd.readouterr())
    # A database may share its name with the password, and is still called by it.
    assert "hunter" not in told.replace(f"{postgres_server.port}/Hunter2", "").lower()
    assert refusal.value.__context__ is None


def test_the_password_may_come_from_the_environment(database, pull, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert pull(f"postgres://books@127.0.0.1:{database.port}/{database.name}").is_empty()


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("postgres://me:p%40ss@db.test:5433/shop?sslmode=require", "db.test:5433/shop"),
        ("postgresql+psycopg://me:p#s?s@db.test/shop", "db.test/shop"),
        ("postgresql://[::1]:1,db.test/shop?user=me@corp&password=x", "[::1]:1,db.test/shop"),
        ("postgresql:///shop?password=x&host=/run/postgresql", "/shop?host=/run/postgresql"),
    ],
)
def test_a_source_is_named_by_its_place_alone(url, name):
    assert postgres.is_url(url)
    assert not postgres.is_url("mysql" + url[8:])
    assert postgres.display_name(url) == f"postgresql://{name}"


def test_a_missing_driver_names_the_extra(pull, monkeypatch):
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql", None)
    with pytest.raises(InputError, match=r"pip install .\.\[postgres\]"):
        pull(f"postgresql://127.0.0.1:{free_port()}/x")
