"""What a file leaves open: whether its rows count, which way they go, and whose they are.

Each is settled by a known word or by the file's balances, or else the file is refused with the
setting that settles it.
"""

import json
from typing import Any

from recon.model.errors import InputError
from recon.model.sql import Connection, bind_rows, records
from recon.sources.plan import STEPS, Plan
from recon.sources.reading import Request, bad_row, feed_table, shown, unknown_status
from recon.sources.words import Words

Column = dict[str, Any]  # a row of column_words.sql

_HEADERS = Words("headers")
_MARK_CHARACTERS = 3


def doubtful_columns(request: Request, plan: Plan) -> list[str]:
    """The columns whose values have to be looked at. A bank may call a column anything."""
    header, found = plan.header, [plan.status] if plan.status else []
    if plan.ignored is None:
        return found
    known = {*plan.columns_used, *plan.ignored, *found}
    unread = [column for column in header.columns if column not in known]
    if request.schema.name == "bank":
        worded = (plan.cells[role].columns for role in ("kind", "description", "reference"))
        return [*found, *unread, *(c for columns in worded for c in columns), *plan.accounts]
    doubts = ["status"]
    if request.schema.name == "settlements" and not plan.cells["net"].columns:
        doubts.append("fee")
    return found + [c for c in unread if _HEADERS.meaning(header.label(c)) in doubts]


def ask(con: Connection, request: Request, plan: Plan, unproven: list[int] | None) -> None:
    """``unproven`` lists the rows that no balance proves. None stands for all."""
    doubtful = list(dict.fromkeys(doubtful_columns(request, plan)))
    columns = _summaries(con, plan, doubtful, unproven) if doubtful else {}
    unread = {
        name: column
        for name, column in columns.items()
        if name not in (*plan.columns_used, *plan.accounts, plan.status)
    }
    if plan.status in columns and (unknown := columns[plan.status]["not_booked"]):
        raise bad_row(request, unknown["row"], unknown_status(request, unknown["text"]))
    for name, column in unread.items():
        _ask_unread(request, plan, plan.header.label(name), column)
    if request.schema.name == "bank" and plan.ignored is not None:
        _ask_account(request, plan, {c: columns[c] for c in plan.accounts if c in columns})
        if _is_unsigned(con, plan):
            worded = {c: columns[c] for c in columns if c not in (*plan.accounts, plan.status)}
            _ask_direction(request, plan, worded, {*unread, *plan.cells["kind"].columns}, unproven)


def _summaries(
    con: Connection, plan: Plan, columns: list[str], unproven: list[int] | None
) -> dict[str, Column]:
    bind_rows(con, "read_unproven", unproven or [], "BIGINT")
    query = f"""WITH cells AS (
            SELECT source_row, unnest({columns}) AS name, unnest([{", ".join(columns)}]) AS text,
                {unproven is not None}
                    AND source_row NOT IN (SELECT unnest(getvariable('read_unproven'))) AS is_proven
            FROM read_raw WHERE role = 'data'),
        words AS (
            SELECT name, text, min(source_row) AS first_row, count(*) AS rows,
                count(*) FILTER (is_proven) AS proven_rows,
                {plan.statuses.sql("text")} AS status, {Words("signs").sql("text")} AS sign
            FROM cells GROUP BY name, text)
        FROM ({STEPS.text("column_words")}\n)"""
    found = {column["name"]: column for column in records(con.execute(query))}
    return {name: found[name] for name in columns if name in found}


def _ask_unread(request: Request, plan: Plan, name: str, column: Column) -> None:
    looks_like, quoted = _HEADERS.meaning(name), json.dumps(name, ensure_ascii=False)
    if looks_like == "fee" and not column["is_proven_figure"] and (cell := column["figure"]):
        question = "may be a fee that the amount leaves out"
    elif cell := column["not_booked" if looks_like == "status" else "unbooked"]:
        looks_like, question = "status", "may say that the row moved no money"
    else:
        return
    raise bad_row(
        request,
        cell["row"],
        f"column {name!r} is not read, but its {shown(cell['text'])} {question}. In "
        f"{feed_table(request)}, set columns.{looks_like} = {quoted} if so, and otherwise "
        f"ignore = [{quoted}].",
    )


def _ask_account(request: Request, plan: Plan, columns: dict[str, Column]) -> None:
    """Our own account is on every row, and changes only where the balances do too."""
    if not plan.accounts or plan.accounts[0] not in columns:
        return
    steady = [name for name, c in columns.items() if c["values"] == 1 or c["is_mostly_proven"]]
    if steady != [plan.accounts[0]]:
        names = [plan.header.label(name) for name in columns]
        quoted = json.dumps(names[0], ensure_ascii=False)
        raise InputError(
            f"{request.name}: the account in {' or '.join(map(repr, names))} may be the other "
            f"party's. In [bank], name your own with columns.account = {quoted}, or pass over the "
            f"other party's with ignore = [{quoted}]."
        )


def _is_unsigned(con: Connection, plan: Plan) -> bool:
    cells = plan.cells
    has_sides = cells["debit"].columns and cells["credit"].columns
    if plan.options.signed or cells["direction"].columns or has_sides:
        return False
    return bool(STEPS.value(con, "is_unsigned"))


def _ask_direction(
    request: Request,
    plan: Plan,
    columns: dict[str, Column],
    unread: set[str],
    unproven: list[int] | None,
) -> None:
    """Where no column could hold a direction, the lack of a sign is the only one that there is."""
    if any(column["is_all_credit"] for column in columns.values()):
        return
    # The first row of a running balance is proven by nothing, so a mark is always asked about.
    marked = [
        name
        for name, c in columns.items()
        if c["has_debit"]
        or (name in unread and c["values"] == 2 and c["width"] <= _MARK_CHARACTERS)
    ]
    others = [name for name, c in columns.items() if name in unread and c["is_worded"]]
    if unproven == [] or not (names := marked or others * (unproven is None)):
        return
    names.sort(key=lambda name: (columns[name]["values"] > 2, columns[name]["width"]))
    listed = ", ".join(
        f"{shown(label) if (label := plan.header.label(name)) else 'one that needs a name'} "
        f"({', '.join(map(shown, columns[name]['examples']))})"
        for name in names[:5]
    )
    first = json.dumps(plan.header.label(names[0]) or "NAME", ensure_ascii=False)
    raise InputError(
        f"{request.name}: no amount has a sign, and nothing proves which way the money went. "
        f"A column may say: {listed}. In [bank], name it with columns.direction = {first}; or, if "
        "this bank signs its debits and these are all deposits, set signed = true."
    )
