"""Parquet: taken as it is when it is canonical already, otherwise read like any other table."""

from collections.abc import Iterator

from recon.model.errors import InputError
from recon.model.money import LIMIT_MINOR
from recon.model.schemas import KINDS, Schema
from recon.model.sql import Connection, quoted
from recon.sources.cells import MAY_BE_BLANK, as_text, define_macros
from recon.sources.plan import Plan, Table, exact_path, key
from recon.sources.reading import Request
from recon.sources.recognise import recognise

_TYPE_NAMES = {"TIMESTAMP WITH TIME ZONE": "TIMESTAMPTZ"}


def _scan(request: Request) -> str:
    return f"read_parquet({exact_path(request.path)}, hive_partitioning = false)"


def _types(con: Connection, request: Request) -> dict[str, str]:
    described = con.execute(f"DESCRIBE FROM {_scan(request)}").fetchall()
    return {name: _TYPE_NAMES.get(kind, kind) for name, kind, *_ in described}


def is_canonical(con: Connection, request: Request) -> bool:
    """By all but its free text. Says only yes or no: reading it in full then finds the reason."""
    schema, types = request.schema, _types(con, request)
    # Columns that a reader of the result would take for ours, though they are not.
    near = set(map(key, [*schema.columns, "source_row", "file_row_number", "net"]))
    present = {name: kind for name, kind in types.items() if key(name) in near}
    if (
        not request.as_is
        or schema.name == "bank"
        or request.options.reference_column not in (None, "external_ref")
        or request.options.mapping
        or request.options.patterns
        or not schema.required.items() <= present.items() <= schema.columns.items()
    ):
        return False
    define_macros(con)
    # DuckDB answers a test of one column from the file's statistics or its dictionary where it
    # can, so these many small scans cost less than a single large one.
    scans = (f"SELECT 1 FROM rows WHERE {fault}" for fault in _faults(schema, present))
    query = f"WITH rows AS NOT MATERIALIZED (FROM {_scan(request)}) {' UNION ALL '.join(scans)}"
    return not con.execute(f"{query} LIMIT 1").fetchall()


def _faults(schema: Schema, present: dict[str, str]) -> Iterator[str]:
    yield " OR ".join(f"{name} IS NULL" for name in schema.required if name not in MAY_BE_BLANK)
    yield f"NOT read_is_in_range({schema.time})"
    for name, kind in present.items():
        if kind == "BIGINT":  # so that an amount less its fee fits too
            yield f"{name} < -{LIMIT_MINOR // 2} OR {name} > {LIMIT_MINOR // 2}"
        elif kind == "DATE":
            yield f"year({name}) NOT BETWEEN 1900 AND 2999"
        elif name.endswith("currency"):
            yield f"{name} IS NOT NULL AND read_decimals({name}) IS NULL"
        elif name == "kind":
            yield f"NOT list_contains({list(KINDS)}, kind)"
    if schema.name == "settlements":
        amount, currency = (
            name if name in present else "NULL" for name in ("original_amount", "original_currency")
        )
        yield "amount > 0 AND kind = 'payout'"
        yield f"({amount} IS NULL) <> ({currency} IS NULL) OR {currency} = currency"
        yield f"sign({amount}) * sign(amount) < 0"


def open_table(con: Connection, request: Request) -> tuple[Table, Plan]:
    types = _types(con, request)
    _, plan = recognise(request, [(None, list(types))])
    renamed = dict(zip(plan.header.names, types, strict=True))
    columns = ", ".join(f"{quoted(name)} AS {column}" for column, name in renamed.items())
    stream = f"(SELECT {columns} FROM {_scan(request)})"
    typed = {column: types[name] for column, name in renamed.items() if types[name] != "VARCHAR"}
    _refuse_floats(con, request, plan, stream, typed)
    texts = ", ".join(f"{as_text(column, typed)} AS {column}" for column in plan.header.names)
    numbered = f"""(SELECT row_number() OVER () AS source_row, {len(types)} AS width, {texts},
        [{", ".join(as_text(column, typed) for column in plan.header.names)}] AS cells,
        false AS is_title FROM {stream})"""
    return Table(plan.header, lambda: numbered, stream, types=typed, is_text=False), plan


def _refuse_floats(
    con: Connection, request: Request, plan: Plan, rows: str, types: dict[str, str]
) -> None:
    exact = (cell for cell in plan.cells.values() if cell.type in ("major", "minor", "id"))
    for column in (column for cell in exact for column in cell.columns):
        if types.get(column) in ("FLOAT", "DOUBLE"):
            found = con.execute(
                f"SELECT row_number() OVER () AS n, {column} FROM {rows} "
                f"QUALIFY {column} IS NOT NULL LIMIT 1"
            ).fetchone()
            if found:
                raise InputError(
                    f"{request.name}, row {found[0]}: {plan.header.label(column)} holds "
                    f"{found[1]!r} as a floating-point number, which is not exact. Store amounts "
                    "as integer minor units (Int64), and ids as text."
                )
