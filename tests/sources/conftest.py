import textwrap
from pathlib import Path

import msgspec
import pytest

from recon.model.errors import InputError
from recon.model.read_options import Mapping, ReadOptions
from recon.model.schemas import SCHEMAS
from recon.model.sql import connect, records
from recon.sources import Request, read


class Rows(list):
    """Canonical rows as dictionaries, with times in UTC as text."""

    reading = None

    def of(self, *names):
        picked = [tuple(row[name] for name in names) for row in self]
        return [values[0] for values in picked] if len(names) == 1 else picked

    def without(self, *names):
        return [{k: v for k, v in row.items() if k not in names} for row in self]


class Reader:
    """Reads a path, bytes, indented text or a Polars frame as one of the tables."""

    def __init__(self, con, folder, table):
        self.con, self.folder, self.schema = con, folder, SCHEMAS[table]

    def __call__(self, content, *, timezone="UTC", own=None, as_is=False, **options):
        path = content if isinstance(content, Path) else self.folder / "kept"
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        if isinstance(content, bytes):
            path.write_bytes(content)
        elif content is not path:
            content.write_parquet(path)
        mappings = (
            {"own": msgspec.convert(own | {"table": self.schema.name}, Mapping)} if own else {}
        )
        out = self.folder / "out.parquet"
        request = Request(
            self.schema,
            path,
            "in.csv",
            out,
            ReadOptions(**options),
            mappings,
            timezone,
            as_is=as_is,
        )
        reading = read(self.con, request)
        found = self.con.read_parquet(str(reading.rows)).set_alias("found")
        times = [c for c in found.columns if self.schema.columns.get(c) in ("TIMESTAMPTZ", "DATE")]
        as_text = ", ".join(f"replace({name}::VARCHAR, '+00', '') AS {name}" for name in times)
        rows = Rows(
            dict.fromkeys(self.schema.columns) | {"source_row": number} | row
            for number, row in enumerate(
                records(
                    found.select(f"* REPLACE ({as_text})").select(
                        "COLUMNS(lambda c: c <> 'is_unclassed')"
                    )
                ),
                reading.first_row,
            )
        )
        rows.reading = reading
        return rows

    def refusal(self, content, **options):
        with pytest.raises(InputError) as caught:
            self(content, **options)
        return str(caught.value)


@pytest.fixture(scope="session")
def reading_connection():
    return connect()


@pytest.fixture
def lines(reading_connection, tmp_path):
    return Reader(reading_connection, tmp_path, "settlements")


@pytest.fixture
def legs(reading_connection, tmp_path):
    return Reader(reading_connection, tmp_path, "ledger")


@pytest.fixture
def deposits(reading_connection, tmp_path):
    return Reader(reading_connection, tmp_path, "bank")
