"""Sums by day, straight from the rows and apart from the indexes and the matcher."""

from collections.abc import Sequence
from datetime import datetime

from recon.model.calendars import epoch_us
from recon.model.schemas import TableName
from recon.model.sql import Steps, bind
from recon.store.manifest import Part
from recon.store.segments import segments_of
from recon.store.tables import Tables

_steps = Steps(__file__)
_EVER_US = 2**62


def load_totals(
    tables: Tables,
    table: TableName,
    name: str,
    parts: Sequence[Part],
    as_of: datetime | None = None,
) -> None:
    """Table ``name``: the live rows to ``as_of``. Only a segment that reaches past it is read."""
    con, query = tables.con, _steps.text(f"{table}_totals")
    limit = epoch_us(as_of) if as_of else _EVER_US
    whole, cut = [], []
    for segment in segments_of(parts):
        if all(part.last_us <= limit for part in segment):
            whole.append(segment)
        else:
            cut += [part for part in segment if part.first_us <= limit]
    paths = [
        tables.derive(table, segment, "totals", query, live=True, upto_us=_EVER_US)
        for segment in whole or [()]
    ]
    tables.view(table, "whole_totals", paths)
    con.execute(f"CREATE OR REPLACE TABLE {name} AS FROM whole_totals")
    if cut:
        tables.rows(table, "part_rows", cut)
        bind(con, upto_us=limit)
        con.execute(f"INSERT INTO {name} {query}")
