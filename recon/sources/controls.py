"""What a table states about itself, held against its rows: balances and totals."""

from datetime import timedelta
from typing import Any

from recon.model.money import LIMIT_MINOR, format_money
from recon.model.sql import Connection, bind_rows
from recon.sources import questions
from recon.sources.plan import STEPS, Plan
from recon.sources.reading import Request, Statement, bad_row

Account = dict[str, Any]  # a row of running_balance.sql

_LOCAL = "timezone(getvariable('read_book_zone'), {})"
_MOVES = {
    "bank": "account, amount AS moved, booked_on AS day, booked_on AS moment, true AS is_whole_day",
    "ledger": f"account, amount AS moved, {_LOCAL.format('occurred_at')}::DATE AS day, "
    "occurred_at AS moment, true AS is_whole_day",
    "settlements": "NULL::VARCHAR AS account, amount - coalesce(fee, 0) AS moved, "
    f"{_LOCAL.format('reported_at')}::DATE AS day, reported_at AS moment, "
    f"{_LOCAL.format('reported_at')} = written AS is_whole_day",
}
_NO_BALANCES = """CREATE OR REPLACE TEMP TABLE read_balances AS
    SELECT source_row, account, currency, '' AS place, balance FROM read_moves LIMIT 0"""
_AGAIN = (
    "A row is missing, changed or out of order: export the file again, unfiltered and unsorted."
)


def prove(
    con: Connection, request: Request, plan: Plan
) -> tuple[tuple[Statement, ...], dict[str, int]]:
    """Refuse a file that contradicts itself. Else say what it covers, and what was left out."""
    table = request.schema.name
    stated = {s for (s,) in con.execute("SELECT DISTINCT states FROM read_raw").fetchall()} - {None}
    has_balance = any(cell.columns for role, cell in plan.cells.items() if role == "balance")
    accounts, used = [], []
    if table == "bank" or has_balance or stated - {"total"}:
        accounts = _accounts(con, table, plan, bool(stated - {"total"}))
        used = [row for (row,) in con.execute("SELECT source_row FROM read_balances").fetchall()]
    # A sign or a status that was misread breaks the balance too, and is the cause.
    questions.ask(con, request, plan, _unproven(accounts))
    for account in accounts:
        _check(request, account, used)
    for wrong in STEPS.rows(con, "wrong_total") if "total" in stated else ():
        total = wrong["total"].rstrip("0").rstrip(".")
        raise bad_row(request, wrong["source_row"], f"the rows miss its total of {total}. {_AGAIN}")
    bind_rows(con, "read_used_balances", used, "BIGINT")
    left_out = {row["reason"]: row["rows"] for row in STEPS.rows(con, "left_out")}
    if plan.footers:
        return plan.footers(con, request), left_out
    if table == "settlements":
        return tuple(filter(None, map(_whole_days, accounts))), left_out
    names = ("account", "currency", "first_day", "last_day", "opening", "closing")
    return tuple(Statement(*(account[name] for name in names)) for account in accounts), left_out


def _accounts(con: Connection, table: str, plan: Plan, states_balances: bool) -> list[Account]:
    moves = f"SELECT source_row, currency, balance, {_MOVES[table]} FROM read_rows"
    con.execute(f"CREATE OR REPLACE TEMP VIEW read_moves AS {moves}")
    is_minor = any(cell.type == "minor" for cell in plan.cells.values())
    if states_balances:  # planning this step takes longer than reading a small file
        STEPS.run(con, "stated_balances", read_is_minor=is_minor)
    else:
        con.execute(_NO_BALANCES)
    has_sides = table == "ledger" and not plan.cells["amount"].columns
    return STEPS.rows(con, "running_balance", read_has_sides=has_sides)


def _unproven(accounts: list[Account]) -> list[int] | None:
    if not accounts or any(a["broken_row"] or a["unproven"] is None for a in accounts):
        return None
    return [row for account in accounts for row in account["unproven"]]


def _check(request: Request, account: Account, stated_rows: list[int]) -> None:
    if (row := account["broken_row"]) is not None:
        stated, due = (format_money(account[n], account["currency"]) for n in ("stated", "due"))
        which = "stated" if row in stated_rows else "running"
        problem = f"the {which} balance is {stated}, but the rows before it lead to {due}."
        raise bad_row(request, row, f"{problem} {_AGAIN}")
    if any(abs(account[n] or 0) > LIMIT_MINOR for n in ("opening", "closing", "last_eve")):
        raise bad_row(request, account["first_row"], "its balance is past 64 bits. Check its unit.")


def _whole_days(found: Account) -> Statement | None:
    """A download may stop in the middle of its last day, and in another zone start in its first."""
    currency, first_day = found["currency"], found["first_day"]
    opening = found["opening"] if found["is_whole_day"] else None
    if found["last_day"] > first_day and found["last_eve"] is not None:
        last_day = found["last_day"] - timedelta(days=1)
        return Statement(None, currency, first_day, last_day, opening, found["last_eve"])
    return None if opening is None else Statement(None, currency, first_day, first_day, opening)
