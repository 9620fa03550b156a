"""The narrow files beside each segment, which spare most work from reading any text.

``index`` has a row for each stored row. For a ledger, ``movements`` has one for each transaction
that touches a clearing account. decoding.py makes them, and says what they hold.
"""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from recon.model.schemas import TableName
from recon.model.settings import Settings
from recon.model.sql import Connection, Steps, bind_rows, records
from recon.store.files import fingerprint
from recon.store.manifest import Part
from recon.store.segments import Segment, name_of, segments_of
from recon.store.tables import Tables, scan

_steps = Steps(__file__)


@dataclass(frozen=True)
class Checks:
    """What decoding noticed. Finding the row at fault is left to whoever must report it."""

    is_untidy: bool
    is_unbalanced: bool
    repeats_ids: bool


def index_view(
    tables: Tables,
    table: TableName,
    name: str,
    segments: Sequence[Segment] | None = None,
    file: str = "index",
    *,
    live: bool = True,
) -> None:
    """View ``name`` over one index of these segments; by default, of all the table's."""
    segments = segments_of(tables.parts(table)) if segments is None else segments
    paths = [_decoded(tables, table, segment)[file] for segment in segments or [()]]
    tables.view(table, name, paths, [part for parts in segments for part in parts if live])


def search(
    tables: Tables,
    table: TableName,
    segments: Sequence[Segment],
    file: str,
    column: str,
    sought: str,
    name: str,
) -> None:
    """View ``name``: the live index rows whose ``column`` is in the table ``sought``.

    That one column is read of every segment, and the others only of those that have such a row.
    """
    con, wanted = tables.con, f"WHERE {column} IN (FROM {sought})"
    paths = [_decoded(tables, table, segment)[file] for segment in segments]
    found = con.execute(f"SELECT DISTINCT file_index FROM {scan(con, 'searched', paths)} {wanted}")
    hit = [segments[number] for (number,) in found.fetchall()]
    index_view(tables, table, f"{name}_segments", hit, file)
    con.execute(f"CREATE OR REPLACE VIEW {name} AS FROM {name}_segments {wanted}")


def checks_of(tables: Tables, table: TableName, part: Part) -> Checks:
    source = scan(tables.con, "checks_files", [_decoded(tables, table, (part,))["checks"]])
    found = tables.con.execute(f"SELECT * EXCLUDE (repeated_ways) FROM {source}")
    return Checks(**records(found)[0])


def hash_texts(con: Connection, texts: str, name: str) -> None:
    """Table ``name``: the ``hash`` by which the indexes know each text in the view ``texts``."""
    hashes = []
    if found := [text for (text,) in con.execute(f"FROM {texts}").fetchall() if text]:
        from recon.store.decoding import hashes_of

        hashes = hashes_of(found)
    bind_rows(con, "hashes", hashes, "UBIGINT")
    con.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT unnest(getvariable('hashes')) AS hash")


def recipe(settings: Settings) -> object:
    """All that the indexes derive from, besides the rows."""
    gateways = [
        (name, g.clearing_account, g.fee_accounts, g.bank_account, g.match_by)
        for name, g in settings.gateways.items()
    ]
    return _decoder(), gateways, settings.ledger.fx_rounding_account, settings.timezone


@cache
def _decoder() -> str:
    """Polars' hashes may change with its version and with the processor."""
    code = Path(__file__).with_name("decoding.py").read_bytes()
    return fingerprint(code, _steps.text("midnights"), version("polars"), platform.machine())


def _decoded(tables: Tables, table: TableName, segment: Segment) -> Mapping[str, Path]:
    def write(targets: Mapping[str, Path]) -> None:
        from recon.store.decoding import Days, decode

        first_us = min((part.first_us for part in segment), default=0)
        last_us = max((part.last_us for part in segment), default=0)
        days = Days(**_steps.rows(tables.con, "midnights", first_us=first_us, last_us=last_us)[0])
        paths = tables.locate([part.rows for part in segment])
        decode(table, dict(zip(segment, paths, strict=True)), tables.settings, days, targets)

    names = ["index", "checks", *["movements"] * (table == "ledger")]
    return tables.cache.get_all(name_of(segment), names, (table, recipe(tables.settings)), write)
