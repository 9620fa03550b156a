"""BAI2: files of groups of accounts of details, each level closed by a trailer of totals."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from recon.model.money import LIMIT_MINOR
from recon.sources.bank.statement import (
    AGAIN,
    BankStatement,
    Defect,
    Entry,
    calendar_day,
    known_currency,
)
from recon.sources.bank.text import (
    FIELD_CHARS_MAX,
    RECORD_CHARS_MAX,
    joined,
    numbered_lines,
    too_long,
    unwrapped,
)
from recon.sources.reading import Request, shown

SIGNATURE = re.compile(r"\A01,[^,\r\n]*,[^,\r\n]*, *[0-9]{6} *,")

_START = re.compile(r"\s*+(01|02|03|16|49|88|98|99)(?:,|(?<=88):)")
# Slashes occur in text, so one ends a record in mid-line only before what looks like a record.
_NEXT = re.compile(
    r"/\s*+(?=16,[0-9]{3},|(?:49|98|99),[+-]?[0-9]+,[0-9]+[,/]|88,"
    r"|0[12],[^,]{0,40},[^,]{0,40},[0-9]*,|03,[^,]{1,40},(?:[A-Z]{3})?[,/])"
)
_INTEGER = re.compile(r"[+-]?[0-9]{1,30}")
_LEVELS = {"01": "file", "02": "group", "03": "account"}
_DEPTHS = {"01": 0, "02": 1, "03": 2, "16": 3, "49": 3, "98": 2, "99": 1}


@dataclass(slots=True)
class Record:
    """A record with its continuations, read a field at a time."""

    line: int
    code: str
    pieces: list[str]
    count: int = 1  # of physical records, which is what trailers count
    piece: int = 0
    offset: int = 0

    @property
    def exhausted(self) -> bool:
        return self.piece >= len(self.pieces)

    def field(self) -> str:
        if self.exhausted:
            return ""
        text, start = self.pieces[self.piece], self.offset
        end = text.find(",", start)
        self.piece, self.offset = (self.piece + 1, 0) if end < 0 else (self.piece, end + 1)
        return (text[start:] if end < 0 else text[start:end]).strip()

    def integer(self, what: str) -> int | None:
        text = self.field()
        if text and not (_INTEGER.fullmatch(text) and abs(int(text)) <= LIMIT_MINOR):
            raise Defect(self.line, f"{what} {shown(text)} is not a 64-bit whole number. {AGAIN}")
        return int(text) if text else None

    def skip(self, fields: int) -> None:
        while fields > 0 and not self.exhausted:
            self.field()
            fields -= 1

    def skip_funds(self) -> None:
        kind = self.field().upper()
        if kind == "D":
            self.skip(2 * (self.integer("the number of distributions") or 0))
        else:
            self.skip({"V": 2, "S": 3}.get(kind, 0))

    def text(self) -> str:
        rest = self.pieces[self.piece :]
        return unwrapped([rest[0][self.offset :], *rest[1:]]) if rest else ""


@dataclass(slots=True)
class Level:
    """An open file, group or account, with the sums that its trailer must state."""

    header: Record
    total: int = 0
    members: int = 0
    records: int = 0


@dataclass(frozen=True, slots=True)
class Group:
    day: date
    currency: str
    is_correction: bool
    is_final: bool


def parse(request: Request) -> Iterator[BankStatement]:
    levels: list[Level] = []
    days: dict[tuple[str | None, str, date], BankStatement] = {}
    for record in _records(request):
        if len(levels) != _DEPTHS[record.code]:
            raise Defect(
                record.line,
                f"record {record.code} is out of place: a header or trailer is missing. {AGAIN}",
            )
        if record.code in _LEVELS:
            if levels:
                levels[-1].members += 1
            levels.append(Level(record))
        levels[-1].records += record.count
        if record.code == "02":
            group = _group(record, request.options.currency)
        elif record.code == "03":
            account, stated = _account(record, group)
            levels[-1].total = sum(stated.values())
        elif record.code == "16":
            levels[-1].total += _detail(record, account, group)
        elif record.code != "01":
            _close(record, levels)
            if record.code == "49":
                _check_summaries(account, stated)
                _keep(account, days)
            elif record.code == "99":
                yield from days.values()
                days = {}
    if levels:
        header = levels[-1].header
        raise Defect(
            header.line, f"the {_LEVELS[header.code]} is cut short: it has no trailer. {AGAIN}"
        )


def _records(request: Request) -> Iterator[Record]:
    record, size, is_packed = None, 0, False
    for number, line in numbered_lines(request, RECORD_CHARS_MAX):
        if record is None:
            is_packed = bool(_NEXT.search(line))
        for text in _split(line, is_packed):
            found = _START.match(text)
            body = text[found.end() if found else 0 :].rstrip().removesuffix("/")
            if found and found[1] != "88":
                if record:
                    yield record
                record, size = Record(number, found[1], [body]), 0
            elif record and (found or record.code == "16"):  # text may hold a line break
                record.pieces.append(body)
                record.count += bool(found)
            else:
                raise Defect(number, f"{shown(text)} is not a BAI2 record. {AGAIN}")
            size += len(text)
            if size > FIELD_CHARS_MAX:
                raise too_long(record.line, "record")
    if record:
        yield record


def _split(line: str, is_packed: bool) -> Iterator[str]:
    start = 0
    for found in _NEXT.finditer(line):
        if is_packed or found[0] != "/":  # else it is text, such as "invoice 12/88, paid"
            yield line[start : found.start() + 1]
            start = found.end()
    if line[start:].strip():
        yield line[start:]


def _group(record: Record, default_currency: str | None) -> Group:
    _, _, status, day, _, currency, modifier = (record.field() for _ in range(7))
    if status in ("2", "4") or modifier == "3":
        what = {"2": "a deletion", "4": "test data"}.get(status, "an interim same-day report")
        raise Defect(record.line, f"the group is {what}. Download the day's final statement.")
    currency = known_currency(record.line, currency or default_currency or "USD")
    return Group(calendar_day(record.line, day), currency, status == "3", modifier != "1")


def _account(record: Record, group: Group) -> tuple[BankStatement, dict[str, int]]:
    """The account's day, and its stated amounts by type code."""
    name, currency = record.field(), known_currency(record.line, record.field() or group.currency)
    stated: Counter[str] = Counter()
    while not record.exhausted:
        code = record.field()
        if not code and record.offset == 0:
            continue  # a comma at the end of a line, which is no type code
        amount = record.integer("the amount")
        record.skip(1)  # the item count
        record.skip_funds()
        if amount is not None:
            stated[code] += amount
    account = BankStatement(record.line, name or None, currency, group.day, group.day)
    account.whole = group.is_final and not group.is_correction
    if account.whole:
        account.opening, account.closing = stated.get("010"), stated.get("015")
    return account, stated


def _detail(record: Record, account: BankStatement, group: Group) -> int:
    """Add the detail to its account, and return its share of the control total."""
    code, amount = record.field(), record.integer("the amount")
    if code == "890":  # information, with no money
        return amount or 0
    if group.is_correction:
        raise Defect(
            record.line,
            "the group corrects details that were sent before. "
            "Retract the earlier file, and download that day's statement again.",
        )
    number = int(code) if re.fullmatch("[0-9]{3}", code) else 0
    is_credit = 100 <= number <= 399 or 920 <= number <= 959
    if not (is_credit or 400 <= number <= 699 or number >= 960):
        raise Defect(
            record.line,
            f"type code {shown(code)} is neither a credit nor a debit of a bank account. "
            "Download the statement without loan details.",
        )
    if amount is None:
        raise Defect(record.line, f"the detail has no amount. {AGAIN}")
    record.skip_funds()
    reference, text = joined([record.field(), record.field()]), joined([record.text()])
    signed = amount if is_credit else -amount
    account.add(Entry(record.line, group.day, signed, account.currency, reference, text))
    return amount


def _close(trailer: Record, levels: list[Level]) -> None:
    level = levels.pop()
    figures = {"control total": level.total}
    if trailer.code != "49":
        figures[f"count of {'accounts' if trailer.code == '98' else 'groups'}"] = level.members
    figures["count of records"] = level.records
    for what, found in figures.items():
        stated = trailer.integer(f"the {what}")
        if stated != found:
            name = _LEVELS[level.header.code]
            raise Defect(
                trailer.line,
                f"the {name}'s trailer gives its {what} as {'blank' if stated is None else stated}"
                f", but the records from line {level.header.line} make it {found}. {AGAIN}",
            )
    if levels:
        levels[-1].total += level.total
        levels[-1].records += level.records


def _check_summaries(account: BankStatement, stated: dict[str, int]) -> None:
    account.check_balances()
    has_balances = account.opening is not None and account.closing is not None
    for code, side, sign in (("100", "credits", 1), ("400", "debits", -1)):
        listed = sum(max(sign * entry.amount, 0) for entry in account.entries)
        total = stated.get(code, listed)
        if listed > total or (listed != total and has_balances and account.entries):
            raise Defect(
                account.line,
                f"the account states total {side} of {account.money(total)}, "
                f"but its details add up to {account.money(listed)}. {AGAIN}",
            )
        # The format lets a bank sum up items that it does not list.
        account.whole = account.whole and listed == total


def _keep(account: BankStatement, days: dict[tuple[str | None, str, date], BankStatement]) -> None:
    """Within one transmission, a second block for an account and day adds to the first."""
    first = days.setdefault((account.account, account.currency, account.first_day), account)
    if first is account:
        return
    for entry in account.entries:
        first.add(entry)
    first.whole = first.whole and account.whole
    if first.closing == account.opening:
        first.closing = account.closing
    else:  # masked numbers, or sub-accounts: neither block's balances are the whole account's
        first.opening = first.closing = None
