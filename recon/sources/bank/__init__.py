"""Bank statements in the banks' own formats: camt.053, MT940, BAI2 and OFX."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from recon.model.errors import ReadError
from recon.model.sql import Connection, Steps, bind
from recon.sources import decoding
from recon.sources.bank import bai2, camt053, mt940, ofx
from recon.sources.bank.continuity import line_up
from recon.sources.bank.renamed import refuse_renamed
from recon.sources.bank.statement import ENTRIES_MAX, BankStatement, Defect, Entry
from recon.sources.bank.text import FILE_BYTES_MAX
from recon.sources.reading import Reading, Request

__all__ = ["identified", "read", "recognises", "refuse_renamed"]

Parser = Callable[[Request], Iterator[BankStatement]]

_STEPS = Steps(__file__)
_ONE_FILE = """SELECT *, getvariable('read_name') AS source_file, true AS is_unproven
    FROM statement_entries"""
_FORMATS: dict[str, tuple[re.Pattern[str], Parser]] = {
    "camt.053": (camt053.SIGNATURE, camt053.parse),
    "ofx": (ofx.SIGNATURE, ofx.parse),
    "bai2": (bai2.SIGNATURE, bai2.parse),
    "mt940": (mt940.SIGNATURE, mt940.parse),
}


def recognises(head: str) -> bool:
    """Whether a file that begins with this text is one for ``read``."""
    return _format(head) is not None


def read(con: Connection, request: Request) -> Reading:
    """Check a statement file against its own totals, and write its rows to ``request.out``."""
    try:
        name, statements = _parse(request)
        if name == "ofx" and len(statements) > 1:
            with _registered(con, [(s.account, s.entries) for s in statements]):
                bind(con, read_name=request.name)
                refuse_renamed(con, _ONE_FILE)
        entries, covered = line_up(statements)
    except Defect as defect:
        where = f", line {defect.line}" if defect.line else ""
        raise ReadError(f"{request.name}{where}: {defect}", defect.wants) from None
    with _registered(con, list(entries.items())):
        copy = f"COPY ({identified('statement_entries')}) TO $out (FORMAT parquet)"
        con.execute(copy, {"out": str(request.out)})
    left_out = sum((statement.left_out for statement in statements), Counter[str]())
    return Reading(request.out, name, covered, left_out=dict(left_out))


def identified(relation: str) -> str:
    """A query that adds ``bank_line_id`` to the bank rows of a table or a subquery."""
    return f"WITH bank_rows AS (FROM {relation})\n{_STEPS.text('identified')}"


def _format(head: str) -> str | None:
    return next((name for name, (mark, _) in _FORMATS.items() if mark.search(head)), None)


def _parse(request: Request) -> tuple[str, list[BankStatement]]:
    if request.path.stat().st_size > FILE_BYTES_MAX:
        raise Defect(None, f"it is over {FILE_BYTES_MAX:,} bytes. Download a shorter period.")
    name = _format(decoding.head(request))
    if name is None:
        raise Defect(None, "it is not camt.053, MT940, BAI2 or OFX. Download one of those.")
    statements, size = [], 0
    for statement in _FORMATS[name][1](request):
        statement.account = statement.account or request.options.account
        statement.settle_dates()
        statements.append(statement)
        size += max(len(statement.entries), 1)
        if size > ENTRIES_MAX:
            raise Defect.too_many(statement.line)
    if not statements:
        raise Defect(None, "it holds no bank statement. Download the account's statement again.")
    return name, statements


@contextmanager
def _registered(con: Connection, groups: list[tuple[str | None, list[Entry]]]) -> Iterator[None]:
    """``statement_entries``: each group's entries, with its account and its number."""
    import pyarrow as pa

    rows = [entry for _, group in groups for entry in group]
    accounts = [account for account, group in groups for _ in group]
    numbers = [number for number, (_, group) in enumerate(groups) for _ in group]
    table = {
        "amount": pa.array([row.amount for row in rows], pa.int64()),
        "currency": pa.array([row.currency for row in rows], pa.string()),
        "booked_on": pa.array([row.booked_on for row in rows], pa.date32()),
        "reference": pa.array([row.reference or None for row in rows], pa.large_string()),
        "description": pa.array([row.description or None for row in rows], pa.large_string()),
        "account": pa.array(accounts, pa.large_string()),
        "source_row": pa.array([row.line for row in rows], pa.int64()),
        "download": pa.array(numbers, pa.int64()),
    }
    con.register("statement_entries", pa.table(table))
    try:
        yield
    finally:
        con.unregister("statement_entries")
