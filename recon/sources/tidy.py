"""The transactions of an untidy table, each whole and with its cells gathered."""

from recon.model.sql import Connection
from recon.sources import cells, roles
from recon.sources.plan import STEPS, TIMES, Plan, Table
from recon.sources.reading import Request, bad_row, shown


def load(con: Connection, request: Request, table: Table, plan: Plan) -> None:
    """Make ``read_raw``, of every row, and ``read_text``, of each transaction's trimmed cells."""
    roles.assign(con, request, table, plan)
    _check_widths(con, request, table)
    rows = "(FROM read_raw WHERE role = 'data')"
    if plan.sections or plan.fill_down:
        headings = "SELECT source_row, label AS section FROM read_raw WHERE role = 'heading'"
        rows = f"(FROM {rows} ASOF LEFT JOIN ({headings}) USING (source_row))"
    if plan.fill_down:
        filled = ", ".join(f"coalesce({c}, first({c}) OVER entry) AS {c}" for c in plan.fill_down)
        opened = f"count({plan.fill_down[0]}) OVER (ORDER BY source_row)::VARCHAR"
        journal = opened if plan.sections else f"coalesce('#' || section, {opened})"
        rows = f"""(SELECT * REPLACE ({filled}) FROM (SELECT *, {journal} AS journal FROM {rows})
            WINDOW entry AS (PARTITION BY journal ORDER BY source_row))"""
    picks = []
    for name, cell in cells.bound(plan).items():
        parts = list(cell.columns)
        if cell.type in TIMES and len(parts) > 1:  # a zone says nothing about a bare date
            has_clock = f"contains(concat({parts[0]}, {parts[1]}), ':')"
            parts[1:] = [f"CASE WHEN {has_clock} THEN {part} END" for part in parts[1:]]
        if name == "account" and plan.sections and parts:
            parts = [f"coalesce({parts[0]}, section)"]
        if cell.type == "id":  # ="0042" is how exports keep Excel from dropping zeros
            parts = [f"""nullif(regexp_replace({p}, '^="(.*)"$', '\\1'), '')""" for p in parts]
        picks.append(f"{cells.joined(cell, parts)} AS {name}")
    query = f"SELECT source_row, {', '.join(picks)} FROM {rows}"
    con.execute(f"CREATE OR REPLACE TEMP TABLE read_text AS {query}")


def _check_widths(con: Connection, request: Request, table: Table) -> None:
    names = list(table.header.names.values())
    named = max(i for i, name in enumerate(names, 1) if name)
    found = STEPS.rows(con, "misshapen_row", read_named=named, read_width=len(names))
    for row in found:
        counts = f"it has {row['width']} of the header's {named} cells"
        if row["width"] > named:
            problem = (
                f"it has {row['width']} cells where the header has {named}. Put quotation marks "
                "round any cell that holds the separator."
            )
        elif row["is_last"]:
            problem = (
                f"{counts}, ending at {shown(row['last_cell'])}, so the file is cut off. "
                "Download it again."
            )
        else:
            problem = f"{counts}, ending at {shown(row['last_cell'])}. Complete or remove the row."
        raise bad_row(request, row["source_row"], problem)
