"""A running balance: the only control that a bank CSV or a PayPal download has."""

from datetime import timedelta
from typing import Any

from recon.model.money import LIMIT_MINOR, format_money
from recon.model.sql import Connection, records
from recon.sources.plan import STEPS
from recon.sources.reading import Request, Statement, bad_row

_MOVES = {
    "bank": "account, amount AS moved, booked_on AS day, booked_on AS moment, true AS is_whole_day",
    "ledger": "account, amount AS moved, occurred_at::DATE AS day, occurred_at AS moment, "
    "true AS is_whole_day",
    "settlements": "NULL::VARCHAR AS account, amount - coalesce(fee, 0) AS moved, "
    "timezone(getvariable('read_book_zone'), reported_at)::DATE AS day, reported_at AS moment, "
    "timezone(getvariable('read_book_zone'), reported_at) = written AS is_whole_day",
}


def running(con: Connection, request: Request) -> tuple[Statement, ...]:
    """Refuse a file whose balance does not follow from its rows, else say what it covers."""
    table = request.schema.name
    moves = f"SELECT source_row, currency, balance, {_MOVES[table]} FROM read_rows"
    accounts = records(
        con.execute(f"WITH moves AS ({moves}) FROM ({STEPS.text('running_balance')}\n)")
    )
    for found in accounts:
        if found["broken_row"] is not None:
            stated, due = (format_money(found[n], found["currency"]) for n in ("stated", "due"))
            raise bad_row(
                request,
                found["broken_row"],
                f"the running balance is {stated}, but the rows before it lead to {due}. A row is "
                "missing, changed or out of order: export the file again, unfiltered and unsorted.",
            )
        if any(abs(found[n] or 0) > LIMIT_MINOR for n in ("opening", "closing", "last_eve")):
            raise bad_row(
                request, found["first_row"], "its balance is past 64 bits. Check its unit."
            )
    if table == "bank":
        names = ("account", "currency", "first_day", "last_day", "opening", "closing")
        return tuple(Statement(*(found[name] for name in names)) for found in accounts)
    if table == "settlements":
        return tuple(filter(None, map(_whole_days, accounts)))
    return ()


def _whole_days(found: dict[str, Any]) -> Statement | None:
    """A download may stop in the middle of its last day, and in another zone start in its first."""
    currency, first_day = found["currency"], found["first_day"]
    opening = found["opening"] if found["is_whole_day"] else None
    if found["last_day"] > first_day and found["last_eve"] is not None:
        last_day = found["last_day"] - timedelta(days=1)
        return Statement(None, currency, first_day, last_day, opening, found["last_eve"])
    return None if opening is None else Statement(None, currency, first_day, first_day, opening)
