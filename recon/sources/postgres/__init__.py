"""The ledger straight from PostgreSQL: one read-only snapshot, streamed into a Parquet file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from recon.model.errors import NO_ROOM, InputError, RefusedError
from recon.model.money import format_money
from recon.model.schemas import LEDGER
from recon.model.settings import Ledger
from recon.model.sql import Connection, Steps
from recon.sources.plan import exact_path
from recon.sources.postgres.url import address, display_name, is_url

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Cursor

__all__ = ["Pull", "display_name", "is_url", "pull"]

_STEPS = Steps(__file__)
_WHOLE_NUMBERS = ("smallint", "integer", "bigint")
_INEXACT = ("real", "double precision", "money")
_LOCK_WAIT = "15s"
_QUERY_WAIT = "1h"
_LOCK_NOT_AVAILABLE = "55P03"
_MINOR_UNITS = (
    "The query must give amount as a whole number of minor units: "
    "for a NUMERIC column in dollars, select trim_scale(amount * 100) AS amount."
)


@dataclass(frozen=True)
class Pull:
    rows: Path
    fetched: int


def pull(con: Connection, url: str, out: Path, settings: Ledger, held: str | None = None) -> Pull:
    """Write the source's rows to ``out``, as a ledger file for ``recon.sources.read``.

    ``held`` names a relation on ``con`` with the rows that the book has from this source. Then
    only the days that are new, recent or different are fetched, and a row that the source has
    lost raises ``RefusedError``.
    """
    try:
        import pyarrow as pa
        from adbc_driver_postgresql import dbapi  # type: ignore[import-untyped]
    except ImportError:
        raise InputError(
            "Reading PostgreSQL needs its driver: pip install '.[postgres]' in the checkout."
        ) from None
    source = address(url)
    remedy = "Check the URL, the password and that the server is running."
    try:
        with dbapi.connect(source.uri, autocommit=True) as link, link.cursor() as cursor:
            remedy = "Check query under [ledger] in recon.toml, and that the user may read it."
            entries = _open_snapshot(cursor, settings, source.name)
            days = _days_to_fetch(con, cursor, entries, held, settings) if held else None
            fetched = _fetch(cursor, entries, days, out)
    except (dbapi.Error, pa.ArrowException, OSError, UnicodeError) as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise
        reason = str(error)
        if getattr(error, "sqlstate", None) == _LOCK_NOT_AVAILABLE:
            remedy = "Another session has locked the ledger's tables. Pull again when it is done."
    else:
        if held and days:
            _refuse_vanished(con, source.name, out)
        return Pull(out, fetched)
    # Raised out here, so that the driver's own error is not even its context.
    out.unlink(missing_ok=True)
    if "for type bigint" in reason:
        remedy = _MINOR_UNITS
    raise InputError(f"{source.name}: {source.scrubbed(_gist(reason))[:400].rstrip('.')}. {remedy}")


def _gist(driver_message: str) -> str:
    """The server's words, without the driver's preamble or its copy of our query."""
    text = driver_message.partition("Query was:")[0].partition("\nLINE ")[0]
    return text.rpartition("[libpq] ")[2].rpartition("ERROR:  ")[2].partition("SQLSTATE")[0]


def _open_snapshot(cursor: Cursor, settings: Ledger, name: str) -> str:
    """Begin the transaction, and return a WITH clause that names the canonical ``entries``."""
    cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
    cursor.execute("SET LOCAL client_encoding = 'UTF8'")
    for limit in (("lock_timeout", _LOCK_WAIT), ("statement_timeout", _QUERY_WAIT)):
        cursor.execute("SELECT set_config($1, $2, true) WHERE current_setting($1) = '0'", limit)
        cursor.fetchall()
    if settings.source_timezone:
        cursor.execute("SELECT set_config('TimeZone', $1, true)", (settings.source_timezone,))
        cursor.fetchall()
    query = (settings.query or _STEPS.text("default_query")).strip().rstrip(";")
    source = f"WITH recon_source AS NOT MATERIALIZED (\n{query}\n)"
    cursor.execute(f"{source} SELECT * FROM recon_source LIMIT 0")
    found = cursor.fetch_arrow_table().column_names
    if missing := [column for column in LEDGER.required if column not in found]:
        raise InputError(
            f"{name}: the query gives {', '.join(found)}, but not {', '.join(missing)}. "
            "Add or rename columns with AS in query under [ledger] in recon.toml."
        )
    cursor.execute(f"{source}\n{_STEPS.text('types')}")
    ((amount_type, time_type),) = cursor.fetchall()
    if amount_type in _INEXACT:
        raise InputError(f"{name}: amount is of type {amount_type}. {_MINOR_UNITS}")
    if time_type != "timestamp with time zone" and not (
        settings.source_timezone and time_type in ("timestamp without time zone", "date")
    ):
        raise InputError(
            f"{name}: occurred_at is of type {time_type}, which names no instant. For a timestamp "
            "or a date, set source_timezone under [ledger]; otherwise cast it to timestamptz."
        )
    entries = _STEPS.text("entries").format(
        # By way of text, because a cast from NUMERIC would round.
        amount="amount" if amount_type in _WHOLE_NUMBERS else "amount::text",
        **{column: column if column in found else "NULL" for column in LEDGER.optional},
    )
    return f"{source}, entries AS NOT MATERIALIZED (\n{entries})\n"


def _days_to_fetch(
    con: Connection, cursor: Cursor, entries: str, held: str, settings: Ledger
) -> list[int] | None:
    """Days since 1970 in UTC, or None for everything."""
    con.execute(f"CREATE OR REPLACE TEMP VIEW pull_held AS FROM {held}")
    if not con.execute("SELECT 1 FROM pull_held LIMIT 1").fetchall():
        return None
    cursor.execute(entries + _STEPS.text("source_days"))
    con.register("pull_source_days", cursor.fetch_arrow_table())
    try:
        _STEPS.run(con, "days_to_fetch", overlap_days=settings.overlap_days)
    finally:
        con.unregister("pull_source_days")
    return [day for (day,) in con.execute("SELECT day FROM pull_days ORDER BY day").fetchall()]


def _fetch(cursor: Cursor, entries: str, days: list[int] | None, out: Path) -> int:
    import pyarrow.parquet as pq

    query = f"{entries}SELECT {', '.join(LEDGER.columns)} FROM entries\n"
    if days is not None:
        query += _STEPS.text("of_days").format(days=", ".join(map(str, days)))
    cursor.execute(query)
    batches, fetched = cursor.fetch_record_batch(), 0
    with pq.ParquetWriter(out, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
            fetched += batch.num_rows
    return fetched


def _refuse_vanished(con: Connection, name: str, out: Path) -> None:
    con.execute(f"CREATE OR REPLACE TEMP VIEW pull_fetched AS FROM read_parquet({exact_path(out)})")
    gone = _STEPS.rows(con, "vanished")
    con.execute("DROP VIEW pull_fetched")
    if not gone:
        return
    out.unlink()
    count = gone[0]["vanished"]
    named = "; ".join(
        f"{row['ledger_entry_id']} ({row['day']}, {format_money(row['amount'], row['currency'])})"
        for row in gone
    )
    more = f"; and {count - len(gone):,} more" if count > len(gone) else ""
    raise RefusedError(
        f"{name} no longer has {count:,} of the entries that the book holds from it: "
        f"{named}{more}. Restore them, and reverse what was wrong with a new transaction. If they "
        "were rightly deleted, `recon retract` the batches that hold them, and ingest again."
    )
