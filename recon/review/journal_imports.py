"""Adjustments as an accounting package imports journals: in major units, on its own accounts."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from recon.model.errors import InputError
from recon.model.export import write_table
from recon.model.money import decimal_text, exponents
from recon.model.returning import MARKED_REFERENCE, marked
from recon.model.settings import Settings
from recon.model.sql import Connection, create_table, quoted, records
from recon.review.adjustments import QUERY

Leg = dict[str, Any]
Layout = tuple[tuple[str, ...], Callable[[Leg], tuple[str | None, ...]]]  # headers, and a row

# The accounts that stand in until a setting names the user's own.
_STAND_INS = {
    "revenue": "revenue_account under [review]",
    "processor_fees": "fee_accounts in the gateway's table",
    "fx_rounding": "fx_rounding_account under [ledger]",
    "fx_gain_loss": "fx_gain_loss_account under [ledger]",
}
_NUMBER = re.compile(r"(?:^|(?<=:))\d[\d.-]* (?:· )?")
_CODE = re.compile(r"(\d\w*)(?: .*)?|.* \((\w*\d\w*)\)")
_NO_TAX = {"GBP": "No VAT", "AUD": "BAS Excluded", "NZD": "No GST"}
_AMOUNTS = ("Debits", "Credits", "*Amount")


def write(con: Connection, settings: Settings, path: Path, package: str) -> None:
    """The chosen adjustments. ``con`` has the ledger's ``entries``."""
    if package not in _PACKAGES:
        raise InputError(f"There is no import for {package!r}. Choose {' or '.join(_PACKAGES)}.")
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: journals are imported from CSV. End its name in .csv.")
    legs = records(con.execute(f"SELECT *, day_of(occurred_at) AS day {QUERY}"))
    accounts = [name for (name,) in con.execute("SELECT DISTINCT account FROM entries").fetchall()]
    if len(codes := sorted({leg["currency"] for leg in legs})) > 1:
        raise InputError(
            f"These adjustments are in {' and '.join(codes)}, and an import is in one currency. "
            "Name those of one; `recon adjust` lists their ids."
        )
    if problems := [*_stand_ins(legs, accounts), *_lost_references(settings, legs)]:
        raise InputError(" ".join(problems))
    headers, row_of = _PACKAGES[package](settings, legs, accounts)
    create_table(
        con,
        "journal_import",
        [dict(zip(headers, row_of(leg), strict=True)) for leg in legs],
        dict.fromkeys(headers, "VARCHAR"),
    )
    # As text, a negative amount would be guarded against spreadsheets.
    money = f"::DECIMAL(38, {exponents()[codes[0]] if codes else 0})"
    columns = ", ".join(f"{quoted(h)}{money * (h in _AMOUNTS)} AS {quoted(h)}" for h in headers)
    write_table(con, f"SELECT {columns} FROM journal_import", path, "adjustments")


def _stand_ins(legs: list[Leg], accounts: list[str]) -> list[str]:
    used = {leg["account"] for leg in legs}.difference(accounts)
    return [
        f"The ledger's files do not show which account is meant by {name!r}. Set {setting}."
        for name, setting in _STAND_INS.items()
        if name in used
    ]


def _lost_references(settings: Settings, legs: list[Leg]) -> list[str]:
    """Neither import has a column for references, so they must be read back from the memo."""
    patterns = settings.ledger.patterns
    for leg in legs:
        found = next(filter(None, (re.search(p, _memo(leg)) for p in patterns)), None)
        if leg["external_ref"] not in (None, found and found[min(found.re.groups, 1)]):
            return [
                f"The reference {leg['external_ref']!r} would come back inside a memo, and not be "
                f"read. Under [ledger], begin the list reference_pattern with '{MARKED_REFERENCE}'."
            ]
    return []


def _quickbooks(settings: Settings, legs: list[Leg], accounts: list[str]) -> Layout:
    # Its reports put an account's number before its name, and its import wants the name alone.
    are_numbered = 2 * sum(bool(_NUMBER.match(name)) for name in accounts) > len(accounts)

    def row(leg: Leg) -> tuple[str | None, ...]:
        amount = _major(abs(leg["amount"]), leg)
        return (
            leg["adjustment_id"].removeprefix("adj_"),  # at most 21 characters
            _date(settings, leg),
            _NUMBER.sub("", leg["account"]) if are_numbered else leg["account"],
            *((amount, None) if leg["amount"] > 0 else (None, amount)),
            _memo(leg),
            None,
            leg["currency"],
        )

    heads = ("Journal No.", "Journal Date", "Account Name")
    return (*heads, "Debits", "Credits", "Description", "Name", "Currency"), row


def _xero(settings: Settings, legs: list[Leg], accounts: list[str]) -> Layout:
    codes = {
        name: settings.review.account_codes.get(name)
        or ((found := _CODE.fullmatch(name)) and (found[1] or found[2]))
        for name in sorted({leg["account"] for leg in legs})
    }
    if uncoded := [json.dumps(n, ensure_ascii=False) for n, code in codes.items() if not code]:
        wanted = ", ".join(f'{name} = "CODE"' for name in uncoded)
        raise InputError(
            "Xero imports accounts by their codes, which the ledger's files do not show. Under "
            f"[review], add account_codes = {{ {wanted} }}."
        )

    def row(leg: Leg) -> tuple[str | None, ...]:
        return (
            f"recon {leg['adjustment_id']}",  # lines of one narration and date are one journal
            _date(settings, leg),
            _memo(leg),
            codes[leg["account"]],
            settings.review.tax_rate or _NO_TAX.get(leg["currency"], "Tax Exempt"),
            _major(leg["amount"], leg),
        )

    return ("*Narration", "*Date", "Description", "*AccountCode", "*TaxRate", "*Amount"), row


_PACKAGES = {"quickbooks": _quickbooks, "xero": _xero}


def _memo(leg: Leg) -> str:
    reference = leg["external_ref"]
    return f"{leg['memo']} {marked(reference)}" if reference else str(leg["memo"])


def _major(amount: int, leg: Leg) -> str:
    return decimal_text(amount, exponents()[leg["currency"]], grouped=False)


def _date(settings: Settings, leg: Leg) -> str:
    """In the order of the ledger's exports; or else of the place where its currency is at home."""
    order = settings.ledger.date_format or ("%m" if leg["currency"] == "USD" else "%d")
    return f"{leg['day']:%m/%d/%Y}" if order.startswith("%m") else f"{leg['day']:%d/%m/%Y}"
