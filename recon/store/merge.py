"""How a batch's rows meet those already held: new ones are added, and blanks are filled."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from recon.model.errors import ChangedRowError, InputError
from recon.model.schemas import SCHEMAS, TableName
from recon.model.sql import Connection, Steps, bind
from recon.store import indexes
from recon.store.files import File, Stage
from recon.store.manifest import Part
from recon.store.reexports import Export, changes
from recon.store.tables import PROVENANCE, Tables, scan, write_parquet

_steps = Steps(__file__)

# Words about a row, on which two exports may differ without either being wrong.
_REMARKS = ["memo", "description", "other_refs", "source_kind", "arrives_on", "reference"]


@dataclass(frozen=True)
class Merged:
    part: Part | None
    added: int
    updated: int = 0
    overlaps: bool = False
    removed: int = 0
    changes: tuple[str, ...] = ()


def describe(
    con: Connection, stage: Stage, table: TableName, file: File, like: Part, *, ours: bool = True
) -> Part:
    """A part for a Parquet file. Only our own files' provenance columns are believed."""
    schema = SCHEMAS[table]
    source = scan(con, "described_files", [stage.path(file)])
    con.execute(f"CREATE OR REPLACE VIEW described AS FROM {source}")
    known = schema.columns | (PROVENANCE if ours else {})
    columns = tuple(c for c, *_ in con.execute("DESCRIBE described").fetchall() if c in known)
    (extent,) = _steps.rows(con, "extent", time_column=schema.time)
    return replace(like, rows=file, columns=columns, **extent)


def merge(
    tables: Tables,
    stage: Stage,
    table: TableName,
    new: Part,
    supersede: bool,
    export: Export | None,
) -> Merged:
    """``tables`` shows the rows already held by the feed that ``new`` belongs to.

    With ``export``, held entries that ``new`` ought to have and lacks are refused, or removed.
    """
    con, repeats_ids = tables.con, indexes.checks_of(tables, table, new).repeats_ids
    if not tables.parts(table) and not repeats_ids:
        return Merged(new, new.count)
    indexes.index_view(tables, table, "new_index", [(new,)])
    indexes.index_view(tables, table, "held_index")
    shares_ids = _steps.value(con, "shared_rows", repeats_ids=repeats_ids)
    restates = export and export.reports and export.covered(tables)
    if not (shares_ids or restates or (table == "ledger" and _steps.value(con, "adds_legs"))):
        return Merged(new, new.count)

    schema = SCHEMAS[table]
    tables.rows(table, "new_rows", [new])
    tables.fetch(table, "shared_rows", "held_rows")
    bind(con, supersede=supersede, id_column=schema.id, columns=list(schema.columns))
    _steps.run(con, "versions")
    _steps.run(con, f"{table}_combined")
    conflict = _first_conflict(con, table)
    removed = export.find_dropped(tables) if export else 0
    if removed and export and not export.may_remove:
        raise ChangedRowError(
            f"{new.source} no longer has all that the book holds for its dates and accounts: "
            f"{'; '.join(changes(tables))}."
        )
    if conflict:
        raise ChangedRowError(conflict)
    (counts,) = _steps.rows(con, "outgoing")
    if not counts["added"] and not counts["updated"] and not removed:
        return Merged(None, 0, overlaps=True)
    told = changes(tables) if removed or (export and supersede and counts["updated"]) else ()
    if removed:
        con.execute("INSERT INTO retired SELECT row_id FROM dropped")
        con.execute("INSERT INTO held_rows BY NAME FROM dropped")

    order = "row_id"
    if table == "ledger":
        _steps.run(con, "sibling_legs")
        tables.fetch(table, "sibling_legs", "siblings")
        _steps.run(con, "whole_transactions")
        order = "transaction_id"
    columns = ", ".join(schema.columns | PROVENANCE)
    write_parquet(con, f"SELECT {columns} FROM outgoing ORDER BY {order}", path := stage.new_path())
    part = describe(con, stage, table, stage.add(path), new)
    numbers = con.execute("SELECT DISTINCT part_of(row_id) FROM retired ORDER BY 1").fetchall()
    if numbers:
        write_parquet(con, "FROM retired ORDER BY row_id", path := stage.new_path())
        part = replace(part, replaced=stage.add(path), replaces=tuple(n for (n,) in numbers))
    return Merged(part, counts["added"], counts["updated"], True, removed, told)


def _first_conflict(con: Connection, table: TableName) -> str | None:
    """How a row differs from the held one. Two versions within the batch are refused here."""
    schema = SCHEMAS[table]
    versions = _steps.rows(con, "first_conflict")
    if not versions:
        return None
    differing = [
        column
        for column in schema.columns
        if column not in _REMARKS and len({v[column] for v in versions} - {None}) > 1
    ]

    def described(version: dict[str, Any]) -> str:
        values = ", ".join(f"{column} {version[column]}" for column in differing)
        holder = "the book, from " if version["held"] else ""
        return f"{holder}{version['source_file']}, row {version['source_row']}, has {values}"

    first = versions[0]
    others = f" {first['conflicts'] - 1:,} more ids differ too." if first["conflicts"] > 1 else ""
    problem = (
        f"{schema.id} {first[schema.id]!r} comes in two versions: "
        f"{'; '.join(described(version) for version in versions)}.{others}"
    )
    if not first["among_new"]:
        return problem
    raise InputError(
        f"{problem} Each id may name one row: correct the file, or leave out the outdated one."
    )
