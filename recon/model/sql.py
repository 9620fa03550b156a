"""In-memory DuckDB, and the named .sql steps that run on it."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import msgspec

from recon.model.errors import InputError

if TYPE_CHECKING:
    import polars as pl

Connection = duckdb.DuckDBPyConnection


def connect() -> Connection:
    """A connection that downloads nothing, thinks in UTC and spills outside the user's folder."""
    spill = tempfile.mkdtemp(prefix="recon-")
    con = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "checkpoint_threshold": "1TB",  # in memory, a checkpoint only costs time
            "python_enable_replacements": False,
            "temp_directory": spill,
        }
    )
    weakref.finalize(con, shutil.rmtree, spill, ignore_errors=True)
    con.execute("SET memory_limit = '50%'")  # DuckDB overshoots, and its own 80% can get it killed
    if limit := os.environ.get("RECON_MEMORY_LIMIT"):
        try:
            con.execute("SET memory_limit = $limit", {"limit": limit})
            size = con.execute("SELECT parse_formatted_bytes(current_setting('memory_limit'))")
        except duckdb.Error:
            raise InputError(f"RECON_MEMORY_LIMIT is {limit!r}. Write it like 3GB.") from None
        # Polars, which decodes the files, spills too. It overshoots its budget, so it gets a third.
        budget_mb = size.fetchall()[0][0] // 3_000_000
        os.environ.setdefault("POLARS_OOC_MEMORY_BUDGET_MB", str(budget_mb))
    con.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return con


def bind(con: Connection, **values: object) -> None:
    """Give each value a name that SQL reads with ``getvariable('name')``."""
    for name, value in values.items():
        con.execute(f"SET VARIABLE {name} = $value", {"value": value})


def bind_rows(
    con: Connection, name: str, rows: Sequence[object], shape: str | Mapping[str, str]
) -> None:
    """Bind a typed list, of values or of dictionaries. JSON is the quickest way in."""
    con.execute(
        f"SET VARIABLE {name} = from_json($rows, $shape)",
        {
            "rows": msgspec.json.encode(rows).decode(),
            "shape": msgspec.json.encode([shape]).decode(),
        },
    )


def create_table(
    con: Connection, name: str, rows: Sequence[object], shape: Mapping[str, str]
) -> None:
    """A small table from dictionaries or dataclasses."""
    bind_rows(con, "table_rows", rows, shape)
    con.execute(
        f"CREATE OR REPLACE TABLE {name} AS "
        "SELECT unnest(getvariable('table_rows'), max_depth := 2)"
    )


def quoted(name: str) -> str:
    """A column or table name as an identifier, whatever it holds."""
    return '"' + name.replace('"', '""') + '"'


class Steps:
    """The ``sql/`` folder beside a module: ``Steps(__file__).run(con, "name", limit=3)``."""

    def __init__(self, module_file: str) -> None:
        self.folder = Path(module_file).with_name("sql")

    def text(self, name: str) -> str:
        return _read(self.folder / f"{name}.sql")

    def run(self, con: Connection, step: str, /, **values: object) -> Connection:
        bind(con, **values)
        return con.execute(self.text(step))

    def rows(self, con: Connection, step: str, /, **values: object) -> list[dict[str, Any]]:
        return records(self.run(con, step, **values))

    def value(self, con: Connection, step: str, /, **values: object) -> Any:
        return self.run(con, step, **values).fetchall()[0][0]

    def frame(self, con: Connection, step: str, /, **values: object) -> pl.DataFrame:
        bind(con, **values)
        return frame(con, self.text(step))


def frame(
    con: Connection, query: str | duckdb.Statement, values: dict[str, object] | None = None
) -> pl.DataFrame:
    import polars as pl

    relation = con.sql(query, params=values or None)
    return pl.DataFrame(None if relation is None else relation.to_arrow_table())


def records(result: Connection) -> list[dict[str, Any]]:
    """A small result as dictionaries, without the cost of importing Polars."""
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


@cache
def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
