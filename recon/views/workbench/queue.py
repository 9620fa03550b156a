"""The queue: filtered, searched, sorted and paged in DuckDB."""

import re
from dataclasses import replace
from decimal import Decimal
from typing import Any

from recon.model.errors import InputError
from recon.model.money import exponents
from recon.views.workbench.reader import Query, Reader
from recon.views.workbench.state import Filters

SHOWS = {
    "breaks": "Open breaks",
    "new": "New since the last run",
    "pending": "Awaiting approval",
    "lapsed": "Lapsed decisions",
    "in_transit": "In transit",
    "bank": "Other bank lines",
    "open": "Everything open",
    "settled": "Settled by a decision",
}
NOBODY = "(nobody)"
_SORTS = {
    "amount": "size",
    "age": "age_days",
    "bucket": "bucket",
    "reference": "external_ref",
    "gateway": "gateway",
    "owner": "owner",
}
_AMOUNT = re.compile(r"[-+]?((?:[0-9]{1,3}(?:,[0-9]{3}){1,6}|[0-9]{1,20})(?:\.[0-9]{0,4})?)")


def query(reader: Reader, filters: Filters) -> Query:
    search = filters.search.strip().lower()
    figure, _, unit = " ".join(search.split()).partition(" ")
    amount = _amount(figure) if not unit or unit.upper() in exponents() else None
    found = Query.of(
        "queue",
        **{name: filters.show == name or None for name in SHOWS},
        bucket=filters.bucket or None,
        gateway=filters.gateway or None,
        currency=filters.currency or None,
        owner=filters.owner if filters.owner not in ("", NOBODY) else None,
        unassigned=filters.owner == NOBODY or None,
        min_age=_days(filters.min_age),
        max_age=_days(filters.max_age),
        min_amount=_bound(filters.min_amount),
        max_amount=_bound(filters.max_amount),
        pattern=filters.pattern or None,
        text=search if search and amount is None else None,
        figures=search or None,
        amount=amount,
        unit=unit.upper() if amount and unit else None,
    )
    reader.need_text() if search else reader.need_words()
    if filters.show == "new" and not reader.has_previous:
        raise InputError("There is no earlier run to compare with. Choose another view.")
    order = f"{_SORTS[filters.sort]} {'DESC' if filters.descending else 'ASC'} NULLS LAST"
    return replace(found, text=f"{found.text}\nORDER BY {order}, occurred_at, break_id")


def context(reader: Reader, filters: Filters, offset: int) -> dict[str, Any]:
    """A mistyped filter is named beside the controls, which stay there to be corrected."""
    facets = {"facets": reader.facets, "shows": SHOWS, "nobody": NOBODY}
    try:
        found = query(reader, filters)
    except InputError as error:
        return facets | {"problem": str(error)}
    return facets | {"problem": None, "query": found, "paged": reader.page(found, offset)}


def _amount(text: str) -> str | None:
    found = _AMOUNT.fullmatch(text.strip())
    return str(Decimal(found[1].replace(",", ""))) if found else None


def _bound(text: str) -> str | None:
    if text.strip() and (_amount(text) is None or "-" in text):
        raise InputError(f"{text!r} is not an amount. Write it like 1234.50, without a sign.")
    return _amount(text)


def _days(text: str) -> int | None:
    if text.strip() and not re.fullmatch(r"[0-9]{1,6}", text.strip()):
        raise InputError(f"{text!r} is not an age. Give a whole number of days.")
    return int(text) if text.strip() else None
