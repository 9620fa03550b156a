"""The one path from a table of cells to checked canonical rows.

A tidy file goes from text to Parquet in a single pass, which stops at the first surprise. The file
is then read again with care: its rows numbered, its numbers and dates respelled, and whatever is
still wrong reported with its row and value.
"""

import glob
from dataclasses import replace

import duckdb

from recon.model.schemas import Schema
from recon.model.sql import Connection
from recon.sources import cells, controls, dates, questions, references, reports
from recon.sources.plan import STEPS, Plan, Table, exact_path
from recon.sources.reading import Reading, Request, Unclassed, bad_row
from recon.sources.words import literal

_SURPRISES = (
    duckdb.InvalidInputException,
    duckdb.ConversionException,
    duckdb.NotImplementedException,
    duckdb.OutOfRangeException,
)
# Besides the schema's own columns, what each table's checks take in.
_INPUTS = {"net": "BIGINT", "balance": "BIGINT", "problem": "VARCHAR", "written": "TIMESTAMP"}
# At this level zstd is faster than snappy, and its files are no larger.
_PARQUET = """FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL -7, DICTIONARY_SIZE_LIMIT 2048,
    WRITE_BLOOM_FILTER false, USE_TMP_FILE false"""


def convert(con: Connection, request: Request, table: Table, plan: Plan) -> Reading:
    cells.bind_settings(con, request, plan)
    if plan.options.patterns:
        references.define_macro(con, plan.options.patterns)
    if _stream(con, request, table, plan):
        return Reading(
            request.out, plan.format, first_row=table.first_row, unclassed=_unclassed(con, request)
        )

    from recon.sources import spelling, tidy

    tidy.load(con, request, table, plan)
    plain = spelling.respell(con, request, table, plan)
    rows = _checked(request.schema, plan, cells.typed(table, plan, plain))
    con.execute(f"CREATE OR REPLACE TEMP TABLE read_rows AS {rows}")
    for found in STEPS.rows(con, "first_problem"):
        row, cell = found["source_row"], found["bad_cell"]
        if cell:
            raise spelling.bad_cell(con, request, plan, row, cell)
        raise bad_row(request, row, found["problem"])
    statements, left_out = controls.prove(con, request, plan)
    report = reports.complete(con, request, plan, statements) if plan.is_report else None
    rows = f"SELECT {', '.join(_written(request.schema))}, source_row FROM read_rows"
    rows += " ORDER BY source_row"
    if request.schema.name == "bank":
        rows = _bank_rows(rows)
    _write(con, request, _numbered(request.schema, rows) if plan.repeats else rows)
    unclassed = _unclassed(con, request)
    return Reading(
        request.out, plan.format, statements, left_out=left_out, unclassed=unclassed, report=report
    )


def _written(schema: Schema) -> list[str]:
    return [*schema.columns, *["is_unclassed"] * (schema.name == "settlements")]


def _unclassed(con: Connection, request: Request) -> tuple[Unclassed, ...]:
    if request.schema.name != "settlements":
        return ()
    found = con.execute(STEPS.text("unclassed"), {"rows": glob.escape(str(request.out.absolute()))})
    return tuple(Unclassed(*row) for row in found.fetchall())


def _stream(con: Connection, request: Request, table: Table, plan: Plan) -> bool:
    has_commas = table.is_text and plan.options.decimal_mark == ","
    is_plain = table.stream and not (has_commas or dates.swaps_iso(table, plan))
    if not is_plain or plan.needs_order or questions.doubtful_columns(request, plan):
        return False
    schema = request.schema
    guard = """CASE WHEN bad_cell IS NULL AND problem IS NULL THEN amount
        ELSE error(concat(bad_cell)) END AS amount"""
    columns = ", ".join(guard if name == "amount" else name for name in _written(schema))
    for trims in (False, True):
        rows = _checked(schema, plan, cells.streamed(table, plan, trims=trims))
        try:
            _write(con, request, f"SELECT {columns} FROM ({rows})")
            break
        except _SURPRISES as error:
            if trims or cells.PADDED not in str(error):
                return False
    if plan.repeats:
        _number_written(con, request, table.first_row)
    return True


def _checked(schema: Schema, plan: Plan, typed: str) -> str:
    """Typed cells, the format's own step, then the checks that every such table gets."""
    absent = {
        name: f"NULL::{kind}"
        for name, kind in (schema.columns | _INPUTS).items()
        if name not in plan.cells
    }
    values = {name: name for name in ("source_row", "bad_cell", *plan.cells)} | absent
    columns = ", ".join(
        name if sql == name else f"{sql} AS {name}" for name, sql in (values | plan.derived).items()
    )
    stated = f"SELECT {columns} FROM ({typed})"
    for step in plan.steps:
        stated = f"WITH cells AS ({stated}\n) FROM ({STEPS.text(step)}\n)"
    if schema.name == "settlements":
        classed = "* REPLACE (coalesce(kind, 'adjustment') AS kind), kind IS NULL AS is_unclassed"
        stated = f"SELECT {classed} FROM ({stated})"
    if plan.reference_from:
        stated = f"SELECT * REPLACE ({plan.reference_from} AS external_ref) FROM ({stated}\n)"
    checks = STEPS.text(
        "checked_settlements" if schema.name == "settlements" else "checked_amounts"
    )
    return f"WITH stated AS ({stated}\n) FROM ({checks}\n)"


def _bank_rows(rows: str) -> str:
    """A stated id is unique within its account only; a row without one is named by its content."""
    from recon.sources.bank import identified

    nameless = f"(SELECT * EXCLUDE (bank_line_id) FROM ({rows}) WHERE bank_line_id IS NULL)"
    return f"""SELECT * REPLACE (
            CASE WHEN NOT prefix(bank_line_id, account || '/') THEN account || '/' || bank_line_id
            ELSE bank_line_id END AS bank_line_id)
        FROM ({rows}) WHERE bank_line_id IS NOT NULL
        UNION ALL BY NAME ({identified(nameless)}\n) ORDER BY source_row"""


def _write(con: Connection, request: Request, rows: str) -> None:
    out = literal(str(request.out.absolute()))
    con.execute(f"COPY ({rows}) TO {out} ({_PARQUET})")


def _numbered(schema: Schema, rows: str) -> str:
    """Rows that share an id made from their content are all real: the later ones get ``#2``, ..."""
    own_transaction = (
        f", CASE WHEN transaction_id = {schema.id} THEN numbered ELSE transaction_id END "
        "AS transaction_id"
    )
    return f"""SELECT * EXCLUDE (numbered) REPLACE (
            numbered AS {schema.id} {own_transaction if schema.name == "ledger" else ""})
        FROM (SELECT *, concat({schema.id}, '#' || nullif(row_number() OVER (
            PARTITION BY {schema.id} ORDER BY {schema.time}, amount, source_row), 1)) AS numbered
            FROM ({rows}))
        ORDER BY source_row"""


def _number_written(con: Connection, request: Request, first_row: int) -> None:
    """Repeats are rare, so looking for them afterwards costs less than ranking every row."""
    schema = request.schema
    written = f"read_parquet({exact_path(request.out)}, hive_partitioning = false)"
    repeated = f"SELECT 1 FROM {written} GROUP BY {schema.id} HAVING count(*) > 1 LIMIT 1"
    if con.execute(repeated).fetchall():
        rows = f"SELECT *, file_row_number + {first_row} AS source_row FROM {written}"
        beside = replace(request, out=request.out.with_name(request.out.name + ".numbered"))
        _write(con, beside, _numbered(schema, rows))
        beside.out.replace(request.out)
