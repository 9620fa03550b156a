"""Amounts and currencies as people write them, respelled plainly or refused."""

from recon.model.errors import ReadError
from recon.model.money import exponents
from recon.model.sql import Connection, bind
from recon.sources import cells, dates, limits
from recon.sources.plan import MONEY, STEPS, TIMES, Cell, Plan, Table
from recon.sources.reading import Request, bad_row, feed_table, shown


def respell(con: Connection, request: Request, table: Table, plan: Plan) -> str:
    """A query over ``read_text``, in which whatever cannot be respelled is ``'?'``."""
    con.execute(STEPS.text("spelling_macros"))
    bound = cells.bound(plan)
    dates.respell(con, request, table, plan)
    money = {name: cell for name, cell in bound.items() if cell.type in MONEY}
    bind(con, read_mark=_decimal_mark(con, request, table, plan, money))
    bind(con, read_currency=(plan.options.currency or "").upper())
    codes = ", ".join(f"read_code({n}) AS {n}" for n, c in bound.items() if c.type == "currency")
    respelled = [f"read_plain_{c.type}(text.{n}, {c.currency}) AS {n}" for n, c in money.items()]
    joins = ""
    for name in (name for name, cell in bound.items() if cell.type in TIMES):
        respelled.append(f"{name}_iso.iso AS {name}")
        joins += f" LEFT JOIN read_iso AS {name}_iso ON {name}_iso.spelled = text.{name}"
    return f"""(SELECT text.* REPLACE ({", ".join(respelled)})
        FROM (SELECT * REPLACE ({codes}) FROM read_text) AS text {joins})"""


def _decimal_mark(
    con: Connection, request: Request, table: Table, plan: Plan, money: dict[str, Cell]
) -> str:
    """The declared mark, or else the one that some amount of the file proves."""
    declared = plan.options.decimal_mark
    if any(table.types.get(c, "").startswith("DECIMAL") for m in money.values() for c in m.columns):
        return "."
    if declared and table.is_text:
        return declared
    amounts = " UNION ALL ".join(
        f"SELECT source_row, '{name}' AS cell, {name} AS spelled, upper({cell.currency}) AS code, "
        f"{cell.type == 'minor'} AS is_minor FROM read_text"
        for name, cell in money.items()
    )
    found = con.execute(f"WITH amounts AS ({amounts}) FROM ({STEPS.text('decimal_marks')}\n)")
    marks = {mark: place for mark, *place in found.fetchall()}
    if proven := [mark for mark in marks if mark in ".,"]:
        return str(proven[0])
    if "?" in marks and not declared:
        row, cell, spelled = marks["?"]
        raise bad_row(
            request,
            row,
            f"{_label(plan, cell)} holds {shown(spelled)}, which can be read two ways: with a "
            "thousands mark, or with three decimals (a fraction of a minor unit, unless the last "
            f'is 0). Correct it, or set decimal_mark = "." or "," in {feed_table(request)}.',
            wants="decimal_mark",
        )
    return declared or "."


def _label(plan: Plan, name: str) -> str:
    columns = plan.cells[name].columns
    return f"column {plan.header.label(columns[0])!r}" if columns else f"the {name} setting"


def bad_cell(con: Connection, request: Request, plan: Plan, row: int, name: str) -> ReadError:
    """Why a cell could not be read, and what to do."""
    cell, label, wants = plan.cells[name], _label(plan, name), None
    value = _text(con, row, name)
    if value is None:
        problem = f"{label} is blank. Fill it in, or remove the row."
        return bad_row(request, row, problem, "account" if name == "account" else None)
    if cell.type in MONEY:
        problem = _money_problem(con, plan, cell, row, name)
    elif cell.type == "currency":
        wants = "currency"
        problem = (
            ", an unknown currency. Use an ISO 4217 code such as USD; for a symbol, "
            f"set currency in {feed_table(request)}."
        )
    elif cell.type in TIMES and _lacks_only_its_zone(con, row, name):
        wants = "source_timezone"
        problem = (
            ", a time with no zone. Databases mean UTC by that and accounting packages "
            f'mean local time, so say which: set source_timezone = "{request.timezone}" or "UTC" '
            f"in {feed_table(request)}, or at the top of recon.toml for every feed."
        )
    elif cell.type in TIMES:
        problem = ", which is no time from 1900 to 2999. Write it like 2026-09-30 14:05:00."
    elif _text(con, row, f"read_is_spoiled_id({name})"):
        problem = (
            ": a spreadsheet has turned an id into a number or an error, so it may be "
            "lost. Use the original export, or choose another column with reference_column."
        )
    else:
        problem = f", past the limit of {limits.CELL_CHARACTERS:,} characters. Shorten it."
    return bad_row(request, row, f"{label} holds {shown(value)}{problem}", wants)


def _lacks_only_its_zone(con: Connection, row: int, name: str) -> bool:
    iso = f"(SELECT iso FROM read_iso WHERE spelled = read_text.{name})"
    return bool(_text(con, row, f"read_is_in_range(read_time({iso}, 'UTC'))"))


def _text(con: Connection, row: int, expression: str) -> str | None:
    query = f"SELECT {expression} FROM read_text WHERE source_row = $row"
    value: str | None = con.execute(query, {"row": row}).fetchall()[0][0]
    return value


def _money_problem(con: Connection, plan: Plan, cell: Cell, row: int, name: str) -> str:
    code = _text(con, row, f"read_code({cell.currency})")
    if code not in exponents() or code is None:
        return f", but {_label(plan, cell.currency)} is blank. Fill it in."
    plain = _text(con, row, f"read_plain_{cell.type}({name}, read_code({cell.currency}))") or "?"
    if plain == "?" and "E+" in (_text(con, row, name) or "").upper():
        return ", which a spreadsheet may have rounded. Format the column as plain numbers."
    if plain == "?":
        mark = _text(con, row, "getvariable('read_mark')")
        example = "-123450" if cell.type == "minor" else f"-1234{mark}50"
        return (
            f", which is not an amount of {code} with {mark!r} as the decimal mark. Write it like "
            f"{example}, or change decimal_mark."
        )
    if cell.type == "major":
        if len(plain.partition(".")[2].rstrip("0")) > exponents()[code]:
            return (
                f", a fraction of a minor unit: {code} has {exponents()[code]} decimals. "
                "Nothing is rounded, so correct it at its source."
            )
    elif "." in plain:
        return (
            ", but this column is in whole minor units, with no fraction of a minor unit: write "
            '29.50 as 2950. For a file in major units, use a mapping with units = "major".'
        )
    elif plan.decimals and len(plain) < 18:
        return (
            f", which in this source's units is a fraction of a minor unit of {code}. Correct it."
        )
    return ", which does not fit in 64 bits of minor units. Check its unit."
