"""A report from an accounting package: what it covers, and the journals behind its rows."""

from itertools import product

from recon.model.sql import Connection, create_table
from recon.sources.periods import period_in
from recon.sources.plan import STEPS, Plan
from recon.sources.reading import Report, Request, Statement

_UNKNOWN_SIDES_MAX = 8


def complete(
    con: Connection, request: Request, plan: Plan, statements: tuple[Statement, ...]
) -> Report | None:
    """Rewrite ``read_rows`` as journals, where the report is by account. None if it is undated."""
    (found,) = STEPS.rows(con, "report_extent", read_has_sections=plan.sections)
    first_day, last_day = found["first_day"], found["last_day"]
    for first, last in filter(None, map(period_in, found["titles"])):
        if first_day is None or (first <= first_day and last_day <= last):
            first_day, last_day = first, last
            break
    if first_day is None:
        return None
    openings = {(s.account or "", s.currency): s.opening for s in statements}
    has_ids = bool(plan.cells["transaction_id"].columns)
    is_partial = False
    if plan.sections and not has_ids and not request.is_extract:
        sides = _make_journals(con, plan)
        openings = {(a, c): amount and amount * sides[a] for (a, c), amount in openings.items()}
        is_partial = bool(con.execute("FROM read_rows WHERE is_implied LIMIT 1").fetchall())
    if plan.sections:
        is_partial = is_partial or any(openings.values()) or STEPS.value(con, "lacks_legs")
    stated = tuple((*place, amount) for place, amount in openings.items() if amount is not None)
    return Report(request.name, first_day, last_day, tuple(found["accounts"]), stated, is_partial)


def _make_journals(con: Connection, plan: Plan) -> dict[str, int]:
    STEPS.run(con, "account_splits")
    listed = con.execute("SELECT account FROM read_rows GROUP BY ALL ORDER BY min(source_row)")
    accounts = [account for (account,) in listed.fetchall()]
    is_sided = plan.cells["amount"].columns and plan.cells["split"].columns
    examples = STEPS.run(con, "account_groups").fetchall() if is_sided else []
    sides = _normal_sides(accounts, [dict(zip(*example, strict=True)) for example in examples])
    rows = [{"account": account, "side": side} for account, side in sides.items()]
    create_table(con, "read_sides", rows, {"account": "VARCHAR", "side": "INTEGER"})
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE read_rows AS
        WITH cells AS MATERIALIZED ({STEPS.text("account_journals")}\n)
        FROM ({STEPS.text("journal_ids")}\n)"""
    )
    return sides


def _normal_sides(accounts: list[str], transactions: list[dict[str, int]]) -> dict[str, int]:
    """1 for each account whose amounts are debits when positive, and -1 for income and the like.

    Assets are listed first. Each further account takes the only side that balances a transaction.
    """
    sides: dict[str, int] = {}
    for account in accounts:
        if account in sides:
            continue
        sides[account], known = 1, 0
        while known < len(sides):
            known = len(sides)
            for amounts in transactions:
                sides |= _only_balance(amounts, sides)
    return sides


def _only_balance(amounts: dict[str, int], sides: dict[str, int]) -> dict[str, int]:
    unknown = [account for account in amounts if account not in sides]
    if not 0 < len(unknown) <= min(_UNKNOWN_SIDES_MAX, len(amounts) - 1):
        return {}
    rest = sum(amount * sides.get(account, 0) for account, amount in amounts.items())
    ways = (dict(zip(unknown, way, strict=True)) for way in product((1, -1), repeat=len(unknown)))
    fits = [way for way in ways if rest + sum(amounts[a] * side for a, side in way.items()) == 0]
    return fits[0] if len(fits) == 1 else {}
