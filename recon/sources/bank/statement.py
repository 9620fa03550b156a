"""What every format's parser yields, and the checks that all statements share."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from recon.model.errors import InputError
from recon.model.money import currency_code, format_money, to_minor
from recon.sources.reading import shown

ENTRIES_MAX = 2_000_000
AGAIN = "Download the statement again, and leave it unedited."


class Defect(Exception):
    """What is wrong with a file, and on which line. ``read`` adds the file's name."""

    def __init__(self, line: int | None, problem: str, wants: str | None = None) -> None:
        super().__init__(problem)
        self.line, self.wants = line, wants

    @classmethod
    def too_many(cls, line: int) -> "Defect":
        return cls(line, f"it has over {ENTRIES_MAX:,} entries. Download a shorter period.")


class Entry(NamedTuple):
    line: int
    booked_on: date
    amount: int  # credits are positive
    currency: str
    reference: str
    description: str


@dataclass(slots=True)
class BankStatement:
    line: int
    account: str | None
    currency: str
    first_day: date
    last_day: date
    opening: int | None = None
    closing: int | None = None
    entries: list[Entry] = field(default_factory=list)
    undated: list[int] = field(default_factory=list)  # entries that have only a value date
    left_out: Counter[str] = field(default_factory=Counter)  # entries, by their reason
    whole: bool = True  # False where the bank says that it has not listed everything

    @property
    def net(self) -> int:
        return sum(entry.amount for entry in self.entries)

    def money(self, minor: int) -> str:
        return format_money(minor, self.currency)

    def add(self, entry: Entry, *, is_dated: bool = True) -> None:
        if len(self.entries) >= ENTRIES_MAX:
            raise Defect.too_many(entry.line)
        if not is_dated:
            self.undated.append(len(self.entries))
        self.entries.append(entry)

    def settle_dates(self) -> None:
        """Money may be valued on any day, but it is booked on one of its statement's."""
        for index in self.undated:
            entry = self.entries[index]
            day = min(max(entry.booked_on, self.first_day), self.last_day)
            self.entries[index] = entry._replace(booked_on=day)

    def check_balances(self) -> None:
        if self.opening is None or self.closing is None:
            return
        reached = self.opening + self.net
        if reached != self.closing:
            raise Defect(
                self.line,
                f"the statement does not add up. Its opening balance of {self.money(self.opening)} "
                f"and entries of {self.money(self.net)} make {self.money(reached)}, but its "
                f"closing balance is {self.money(self.closing)}: off by "
                f"{self.money(abs(self.closing - reached))}. {AGAIN}",
            )


def minor_units(line: int, major: str, currency: str) -> int:
    try:
        return to_minor(major, currency)
    except InputError as error:
        raise Defect(line, str(error).replace(repr(major), shown(major))) from None


def known_currency(line: int, code: str) -> str:
    try:
        return currency_code(code)
    except InputError:
        raise Defect(line, f"{shown(code)} is not an ISO 4217 currency. {AGAIN}") from None


def calendar_day(line: int, written: str) -> date:
    """``YYYY-MM-DD``, ``YYYYMMDD`` or ``YYMMDD``."""
    digits = written
    if len(written) == 6:
        digits = ("20" if written < "80" else "19") + written
    try:
        day = date.fromisoformat(digits)
    except ValueError:
        day = date.min
    if not 1900 <= day.year <= 2200:
        raise Defect(line, f"{shown(written)} is not a date. {AGAIN}")
    return day
