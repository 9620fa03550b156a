"""The query that turns a table's text into typed cells, and names the first that will not turn."""

from recon.model.money import exponents
from recon.model.sql import Connection, bind
from recon.sources import limits
from recon.sources.plan import FINE_DECIMALS, MONEY, STEPS, TIMES, Cell, Plan, Table
from recon.sources.reading import Request
from recon.sources.words import literal
from recon.sources.zones import abbreviations

# Required as a column, though not in every row.
MAY_BE_BLANK = ("external_ref",)
PADDED = "padded cell"

_PROSE = ("description", "memo")
_COMMON_CURRENCIES = ("USD", "EUR", "GBP", "CAD", "AUD", "JPY", "CHF")
_NATIVE = {
    ("minor", "BIGINT"): "{}",
    ("minor", "INTEGER"): "{}::BIGINT",
    ("time", "TIMESTAMPTZ"): "{}",
    ("time", "TIMESTAMP"): "read_in_zone({}, getvariable('read_source_zone'))",
    ("time", "TIMESTAMP_NS"): "read_in_zone({}::TIMESTAMP, getvariable('read_source_zone'))",
}


def define_macros(con: Connection) -> None:
    if con.execute("SELECT getvariable('read_codes') IS NULL").fetchall()[0][0]:
        # The list is searched from its start, for every row.
        codes = list(dict.fromkeys([*_COMMON_CURRENCIES, *exponents()]))
        con.execute(STEPS.text("macros"))
        con.execute(
            "SET VARIABLE read_exponents = string_split($text, ' ')::INTEGER[]",
            {"text": " ".join(str(exponents()[code]) for code in codes)},
        )
        con.execute("SET VARIABLE read_codes = string_split($text, ' ')", {"text": " ".join(codes)})


def bind_settings(con: Connection, request: Request, plan: Plan) -> None:
    define_macros(con)
    source_zone = plan.options.source_timezone
    # Outside UTC a time with no zone could be either, so it is left unreadable.
    assumed = "UTC" if request.timezone in ("UTC", "Etc/UTC") else ""
    bind(con, read_book_zone=request.timezone, read_source_zone=source_zone or assumed)
    if any(cell.type in TIMES and len(cell.columns) == 2 for cell in plan.cells.values()):
        zones = abbreviations(source_zone)
        bind(con, read_zones=list(zones), read_zone_minutes=list(zones.values()))


def as_text(column: str, types: dict[str, str]) -> str:
    if column not in types:
        return column
    if types[column].endswith("[]"):
        return f"array_to_string({column}, '; ')"
    return f"{column}::VARCHAR"


def bound(plan: Plan) -> dict[str, Cell]:
    return {name: cell for name, cell in plan.cells.items() if cell.columns or cell.default}


def joined(cell: Cell, parts: list[str]) -> str:
    """A cell's text, from its columns' trimmed texts."""
    if len(parts) > 1:
        parts = [f"nullif(concat_ws(' ', {', '.join(parts)}), '')"]
    if cell.default:
        parts = [*parts, literal(cell.default)]
    return parts[0] if len(parts) == 1 else f"coalesce({', '.join(parts)})"


def streamed(table: Table, plan: Plan, *, trims: bool) -> str:
    """Typed cells straight from a tidy table, whose numbers and times are spelled plainly.

    Looking for padding costs half as much as trimming, so unless ``trims`` it is a fault.
    """
    picks, readers, untrimmed = [], {}, {}
    for name, cell in bound(plan).items():
        texts = [as_text(column, table.types) for column in cell.columns]
        stored_as = table.types.get(cell.columns[0], "") if len(cell.columns) == 1 else ""
        if (native := _NATIVE.get((cell.type, stored_as))) and not (
            plan.decimals or plan.header.is_utc(cell)
        ):
            text = cell.columns[0]
            readers[name] = native.format(f"text.{name}")
        elif cell.type == "time" and len(texts) == 2:
            text = texts[0]
            picks.append(f"{texts[1]} AS {name}_zone")
            readers[name] = f"read_zoned(text.{name}, text.{name}_zone)"
        elif trims or len(texts) != 1 or name in _PROSE:
            text = joined(cell, [f"read_trimmed({text})" for text in texts])
        else:
            text = joined(cell, [f"read_filled({texts[0]})"])
            untrimmed[text] = name
        picks.append(f"{f'upper({text})' if cell.type == 'currency' else text} AS {name}")
    rows = f"(SELECT NULL::BIGINT AS source_row, {', '.join(picks)} FROM {table.stream})"
    # Padding spoils any other type by itself.
    words = [name for name in untrimmed.values() if plan.cells[name].type in ("id", "text")]
    faults = [f"WHEN read_may_be_padded({name}) THEN '{PADDED}'" for name in words]
    return _typed(table, plan, rows, readers, faults, "BIGINT")


def typed(table: Table, plan: Plan, rows: str) -> str:
    """Typed cells from respelled text. Amounts are wide, so that an overflow has a row to name."""
    return _typed(table, plan, rows, {}, [], "HUGEINT")


def _typed(
    table: Table, plan: Plan, rows: str, readers: dict[str, str], faults: list[str], money: str
) -> str:
    """Each cell in its type, and ``bad_cell``: the name of the first that is wrong."""
    cells = bound(plan)
    currencies = [name for name, cell in cells.items() if cell.type == "currency"]
    decimals = "".join(f", read_decimals({name}) AS {name}_decimals" for name in currencies)
    names = [f"NULL::{_sql_type(c)} AS {n}" for n, c in plan.cells.items() if n not in cells]
    values, checked = [], set()
    # A wrong currency makes its amounts unreadable too, and is the cause.
    for name in dict.fromkeys([*currencies, *cells]):
        cell = cells[name]
        if reader := readers.get(name) or _reader(name, cell, table, plan):
            values.append(f", {reader} AS {name}_value")
        value = f"{name}_value::{money}" if cell.type in MONEY else f"{name}_value"
        names.append(f"{value} AS {name}" if reader else name)
        if cell not in checked and (fault := _fault(name, cell, table)):
            faults = [*faults, f"WHEN {fault} THEN '{name}'"]
        checked.add(cell)
    return f"""SELECT source_row, {", ".join(names)}, CASE {" ".join(faults)} END AS bad_cell
        FROM (SELECT * {"".join(values)} FROM (SELECT * {decimals} FROM {rows}) AS text)"""


def _sql_type(cell: Cell) -> str:
    if cell.type in TIMES:
        return "TIMESTAMPTZ" if cell.type == "time" else "DATE"
    return "BIGINT" if cell.type in MONEY else "VARCHAR"


def _reader(name: str, cell: Cell, table: Table, plan: Plan) -> str | None:
    if cell.type in ("id", "text") and table.is_text and plan.format == "canonical":
        return f"read_unguarded(text.{name})"
    if cell.type in ("time", "utc_day"):
        zone = "'UTC'" if plan.header.is_utc(cell) else "getvariable('read_source_zone')"
        return f"read_{cell.type}(text.{name}, {zone})"
    if cell.type in TIMES:
        return f"read_{cell.type}(text.{name})"
    if cell.type == "major":
        decimals = FINE_DECIMALS if plan.rounds else f"{cell.currency}_decimals"
        return f"read_major(text.{name}, {decimals})"
    if cell.type == "minor" and plan.decimals:
        iso = f"{cell.currency}_decimals"
        cases = " ".join(f"WHEN {literal(c)} THEN {n}" for c, n in plan.decimals.items())
        stated = f"CASE {cell.currency} {cases} ELSE {plan.decimals.get('*', iso)} END"
        return f"read_rescaled(read_minor(text.{name}), {stated}, {iso})"
    return f"read_minor(text.{name})" if cell.type == "minor" else None


def _fault(name: str, cell: Cell, table: Table) -> str:
    faults = [f"{name} IS NULL"] if cell.required else []
    if cell.type in (*MONEY, *TIMES):
        faults.append(f"({name} IS NOT NULL AND {name}_value IS NULL)")
    if cell.type in TIMES:
        instant = "{}" if cell.type == "time" else "make_timestamptz(epoch_us({}))"
        faults.append(f"NOT read_is_in_range({instant.format(name + '_value')})")
    if cell.type == "currency":
        faults.append(f"({name} IS NOT NULL AND {name}_decimals IS NULL)")
    if cell.type == "id" and (table.is_text or not table.stream):
        faults.append(f"read_is_spoiled_id({name})")
    if cell.type in ("id", "text") and not table.is_text:
        faults.append(f"strlen({name}) > {limits.CELL_CHARACTERS}")
    return " OR ".join(faults)
