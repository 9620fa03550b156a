"""A transaction as a caller writes it, and as the checked entries that a book stores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date, datetime
from typing import NamedTuple

from recon.model.calendars import When, epoch_us, from_epoch_us, parse_when, start_of
from recon.model.errors import InputError
from recon.model.money import LIMIT_MINOR, currency_code, format_money
from recon.model.settings import Settings
from recon.model.zones import Zone


@dataclass(frozen=True)
class Leg:
    """Minor units, debits positive. Currency and reference default to the transaction's."""

    account: str
    amount: int
    external_ref: str | None = None
    currency: str | None = None


@dataclass(frozen=True)
class Transaction:
    """``key`` is the idempotency key, and becomes the ``transaction_id``.

    ``occurred_at`` is the time of the business event; a date means its start. ``refund_of`` is the
    reference of a charge that must be in the book, with enough of it left.
    """

    key: str
    occurred_at: When
    legs: Sequence[Leg]
    _: KW_ONLY
    currency: str | None = None
    external_ref: str | None = None
    corrects: str | None = None
    memo: str | None = None
    refund_of: str | None = None


class Entry(NamedTuple):
    """One stored leg, in the order of the journal's columns."""

    ledger_entry_id: str
    transaction_id: str
    account: str
    amount: int
    currency: str
    external_ref: str | None
    occurred_us: int
    corrects: str | None
    memo: str | None

    @property
    def occurred_at(self) -> datetime:
        return from_epoch_us(self.occurred_us)


def entries_of(transaction: Transaction, settings: Settings, chart_only: bool) -> list[Entry]:
    """The transaction's entries, numbered ``KEY:1``, ``KEY:2``..., or the reason to refuse it."""
    if not isinstance(transaction, Transaction):
        raise InputError(f"Cannot post a {type(transaction).__name__}. Give a recon.Transaction.")
    key = text_of(transaction.key, "A transaction's key")
    if not key:
        raise InputError("A transaction needs a key. Use the id of its event, such as 'evt_123'.")
    try:
        entries = _entries(key, transaction, settings, chart_only)
        _refuse_unbalanced(entries)
    except InputError as error:
        raise InputError(f"Transaction {key!r} was not posted. {error}") from None
    return entries


def content_of(entries: Sequence[Entry]) -> Counter[tuple[object, ...]]:
    """What two deliveries of one transaction must share. The order of legs is no part of it."""
    return Counter(entry[1:] for entry in entries)


def instant_of(when: When, zone: Zone) -> datetime:
    if not isinstance(when, str | date):
        raise InputError(f"{when!r} is not a time. Give the time of the business event.")
    instant = parse_when(when, zone)
    is_day = len(when.strip()) <= 10 if isinstance(when, str) else not isinstance(when, datetime)
    return start_of(instant.astimezone(zone).date(), zone) if is_day else instant


def minor_units(amount: object) -> int:
    if type(amount) is not int or abs(amount) > LIMIT_MINOR:
        raise InputError(f"{amount!r} is not a 64-bit whole number. Give minor units: 2900.")
    return amount


def text_of(value: object, what: str) -> str | None:
    """Trimmed, and None if blank, as ids and references are when they come from a file."""
    if value is None:
        return None
    if (
        not isinstance(value, str)
        or "\0" in value
        or value.encode(errors="ignore").decode() != value
    ):
        raise InputError(f"{what} is {value!r}, which is not plain text. Give a string.")
    return value.strip() or None


def unknown_account(account: object) -> str:
    return (
        f"The chart has no account {account!r}. Correct it, or add it to [accounts] in recon.toml."
    )


def _entries(
    key: str, transaction: Transaction, settings: Settings, chart_only: bool
) -> list[Entry]:
    legs, chart = transaction.legs, settings.chart
    if not isinstance(legs, Sequence) or len(legs) < 2 or not all(isinstance(x, Leg) for x in legs):
        raise InputError("It needs a list of at least two recon.Leg.")
    occurred_us = epoch_us(instant_of(transaction.occurred_at, settings.zone))
    links = text_of(transaction.corrects, "corrects"), text_of(transaction.memo, "The memo")
    if links[0] == key:
        raise InputError("It corrects itself. Give the correction a key of its own.")
    entries = []
    for number, leg in enumerate(legs, 1):
        account = text_of(leg.account, "An account")
        currency = text_of(leg.currency or transaction.currency, "A currency")
        if account is None or (chart_only and account not in chart):
            raise InputError(unknown_account(leg.account))
        if not currency:
            raise InputError("It names no currency. Pass currency='USD', for example.")
        money = minor_units(leg.amount), currency_code(currency)
        reference = text_of(leg.external_ref or transaction.external_ref, "A reference")
        entries.append(
            Entry(f"{key}:{number}", key, account, *money, reference, occurred_us, *links)
        )
    return entries


def _refuse_unbalanced(entries: list[Entry]) -> None:
    sums: Counter[str] = Counter()
    for entry in entries:
        sums[entry.currency] += entry.amount
    for currency, total in sums.items():
        if total:
            raise InputError(
                f"It does not balance: its legs sum to {format_money(total, currency)}, not zero. "
                "Debits are positive and credits negative."
            )
