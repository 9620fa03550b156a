"""Where the book starts, when one side's files reach further back than the other's."""

from dataclasses import dataclass
from datetime import date

from recon.model.sql import Connection, Steps
from recon.setup.draft import Draft
from recon.setup.traces import Books

_steps = Steps(__file__)
_KEY = ("start_date",)
_STRAYS_MAX = 4  # so few early rows may be mistakes, which a start date would hide


@dataclass(frozen=True)
class Beginning:
    gateway: str
    account: str
    first_line: date | None
    currencies: list[str] | None
    early_entries: int
    early_lines: int
    overdrawn: list[str] | None

    @classmethod
    def of(cls, con: Connection, gateway: str, account: str) -> "Beginning":
        return cls(gateway, account, **_steps.rows(con, "beginnings", account=account)[0])


def find_start(draft: Draft, books: Books, beginnings: list[Beginning]) -> None:
    starts = []
    for own in beginnings:
        if own.early_entries and own.first_line:
            why = f"the lines of {own.gateway} begin then, after {own.early_entries:,} entries"
            starts.append((own.first_line, own.early_entries, f"{why} on its account"))
        elif own.early_lines:
            why = f"the ledger begins then, after {own.early_lines:,} lines of {own.gateway}"
            starts.append((books.first_day, own.early_lines, why))
    if starts:
        day, early_rows, why = max(starts)
        firsts = [max(b.first_line, books.first_day) for b in beginnings if b.first_line]
        if early_rows > _STRAYS_MAX and all((day - first).days <= 5 for first in firsts):
            draft.find(_KEY, day, why)
        else:
            earliest = min(books.first_day, *(b.first_line or day for b in beginnings))
            text = f"From which day on is the book to be judged? It could be {day}: {why}."
            draft.ask(_KEY, text, [day, earliest], "DATE")
    for own in beginnings:
        _ask_opening(draft, books, own)
        _find_opening(draft, own)


def _find_opening(draft: Draft, own: Beginning) -> None:
    """An opening with no figures has the run derive them, and so prove the first payouts."""
    table, start = ("gateways", own.gateway, "opening"), draft.values.get(_KEY)
    is_stated = any(key[:3] == table for key in draft.given)
    if own.early_entries and str(start) == str(own.first_line) and not is_stated:
        for currency in own.currencies or ():
            draft.find((*table, currency), {}, "the earlier entries and the first payouts give it")


def _ask_opening(draft: Draft, books: Books, own: Beginning) -> None:
    """Money that leaves an account before it came shows that the account did not begin empty."""
    if own.account in books.opened:
        return
    for currency in own.overdrawn or ():
        start = draft.values.get(_KEY, books.first_day)
        draft.find(_KEY, start, draft.evidence.get(_KEY, "the ledger begins then"))
        draft.ask(
            ("gateways", own.gateway, "opening", currency, "ledger_balance"),
            f"What was the balance of {own.account} on the eve of {start}, in {currency}? The "
            "ledger's file states none, and pays out money from before it. Write it like 1250.00.",
            form="AMOUNT",
        )
