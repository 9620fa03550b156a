"""Which rows of an untidy table are transactions, and which are printed around them."""

from recon.model.sql import Connection, bind
from recon.sources.plan import STEPS, Plan, Table
from recon.sources.reading import Request
from recon.sources.words import Words, literal

_FIGURES = ("amount", "debit", "credit", "fee", "net")
_AFTER_LABEL = r"( (as of|as at|on|at|vom|am|per|au|al|em))?[ \d./:-]*$"


def assign(con: Connection, request: Request, table: Table, plan: Plan) -> None:
    """Make ``read_raw``: every row, with its trimmed cells and its role."""
    header, time = table.header, _column(plan, request.schema.time)
    # A journal report heads each journal with its number.
    bind(con, read_heading="." if plan.sections else r"^\d+$" if plan.fill_down else "$.")
    trimmed = ", ".join(f"read_trimmed({column}) AS {column}" for column in header.names)
    reasons = " ".join(f"WHEN {test} THEN {reason}" for test, reason in plan.left_out.items())
    outward = "credit" if request.schema.name == "ledger" else "debit"
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE read_raw AS
        WITH trimmed AS (
            SELECT source_row, width, cells, is_title, {trimmed},
                read_trimmed({time}) AS time_text, {literal(header.label(time))} AS time_name,
                {len(header.names)} AS header_width,
                {table.ends_in_mid_line} AS ends_in_mid_line
            FROM {table.numbered()}),
        parted AS (
            SELECT *, [{", ".join(_column(plan, role) for role in _FIGURES)}] AS figures,
                {_column(plan, "balance")} AS balance_text,
                CASE WHEN is_title OR NOT read_is_dated(time_text) THEN read_filled_cells(cells) END
                    AS filled
            FROM trimmed),
        labelled AS (
            SELECT *, {f"CASE {reasons} END" if reasons else "NULL::VARCHAR"} AS left_out,
                {_states(request, plan)} AS states,
                {plan.signs.sql(_column(plan, "direction"))} = '{outward}'
                    OR regexp_matches({_column(plan, outward)}, '[1-9]') AS is_outward,
                {_heads(request, plan)} AS is_heading_with_balance
            FROM parted)
        FROM ({STEPS.text("row_roles")}\n)"""
    )


def _column(plan: Plan, role: str) -> str:
    cell = plan.cells.get(role)
    return cell.columns[0] if cell and cell.columns else "NULL::VARCHAR"


def _heads(request: Request, plan: Plan) -> str:
    """Some packages print an account's opening balance beside its name."""
    if not plan.sections or request.schema.name != "ledger":
        return "false"
    is_named = f"{Words('labels').sql('lower(filled[1])')} IS NULL AND filled[2] = balance_text"
    return f"states = 'balance' AND len(filled) = 2 AND {is_named}"


def _states(request: Request, plan: Plan) -> str:
    """What a row states, if it is no transaction: a meaning from the labels of ``words.toml``."""
    labels = Words({"total *": "total"} if plan.sections else {}, "labels")
    cases = []
    if plan.fill_down:  # a journal's own total has no label, and its later legs have no date
        account, debit, credit = (_column(plan, role) for role in ("account", "debit", "credit"))
        cases.append(f"WHEN {account} IS NULL AND {debit} = {credit} THEN 'total'")
        is_leg = f"{account} IS NOT NULL AND {debit} IS DISTINCT FROM {credit}"
        cases.append(f"WHEN {is_leg} AND NOT is_title THEN NULL")
    text = "coalesce(CASE WHEN NOT is_title THEN time_text END, filled[1])"
    label = labels.sql(f"regexp_replace(lower({text}), {literal(_AFTER_LABEL)}, '')")
    cases.append(f"WHEN filled IS NOT NULL AND {label} IS NOT NULL THEN {label}")
    cases.append("WHEN is_title THEN NULL")
    if request.schema.name == "bank" and plan.format != "canonical":  # banks date such rows too
        row = "read_word(array_to_string(cells, chr(10)))"
        for meaning in ("opening", "closing", "day_end", "aside"):
            pattern = literal(f"(?m)^ *({labels.regex(meaning)}){_AFTER_LABEL}")
            cases.append(f"WHEN regexp_matches({row}, {pattern}) THEN '{meaning}'")
    is_bare = r"list_any_value(figures) IS NULL AND regexp_matches(balance_text, '\d')"
    return f"CASE {' '.join(cases)} WHEN {is_bare} THEN 'balance' END"
