"""SWIFT MT940: tagged lines, with an opening and a closing balance on every page."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from recon.model.calendars import DAY
from recon.sources.bank.statement import (
    AGAIN,
    BankStatement,
    Defect,
    Entry,
    calendar_day,
    known_currency,
    minor_units,
)
from recon.sources.bank.text import FIELD_CHARS_MAX, joined, numbered_lines, too_long, unwrapped
from recon.sources.reading import Request, shown

SIGNATURE = re.compile(r"(?:^|[\r\n]|\{4:)[ \t\x01]{0,80}:(?:20|25P?|60[FM]):")

_TAG = re.compile(r"\s*+(?:.*\{4:)?:([0-9]{2}[A-Z]?|NS):")
_TAGS_IN_A_PAGE = {"60", "60F", "60M", "61", "62", "62F", "62M", "86", "NS"}
_BALANCE = re.compile(r"([CD])([0-9]{6})([A-Z]{3}) ?([0-9]+(?:[,.][0-9]*)?)")
_ENTRY = re.compile(
    r"(?P<value>[0-9]{6})(?P<booked>[0-9]{4}| {4})?(?P<mark>R?[CD])[A-Z]? ?"
    r"(?P<amount>[0-9]++(?:[,.][0-9]*+)?+)(?![,.])(?:[NFS][A-Z0-9 ]{3})?(?P<references>.*)"
)
_SUBFIELD = re.compile(r"\?([0-9]{2})")
_UNDATED = date.min  # an account's first opening balance may be dated 000000
_LINE_WIDTH, _SUBFIELD_WIDTH = 65, 27
_TAGGED_WIDTH = _LINE_WIDTH - len(":86:")  # some banks count the tag in the width
# Subfields that hold one text between them: the purpose, and the other party's name.
_RUNS = {str(n): "20" for n in (*range(20, 30), *range(60, 66))} | {"33": "32"}

Field = tuple[int, str, list[str]]  # line, tag, text


def parse(request: Request) -> Iterator[BankStatement]:
    unfinished: dict[tuple[str | None, str], BankStatement] = {}
    for page, is_first, is_last in _pages(_fields(request)):
        page.check_balances()
        statement = unfinished.pop((page.account, page.currency), page)
        if statement is page and not is_first:
            raise Defect(
                page.line,
                "the statement opens on a page balance (:60M:), so its first page is missing. "
                "Put all its pages in one file.",
            )
        if statement is not page:
            if statement.closing != page.opening:
                raise Defect(
                    page.line,
                    f"the page opens at {page.money(page.opening or 0)}, but the page before "
                    f"closes at {page.money(statement.closing or 0)}: one is missing. {AGAIN}",
                )
            statement.undated += (len(statement.entries) + index for index in page.undated)
            for entry in page.entries:
                statement.add(entry)
            statement.closing, statement.last_day = page.closing, page.last_day
        if is_last:
            yield _with_first_day(statement)
        else:
            unfinished[page.account, page.currency] = statement
    for statement in unfinished.values():
        raise Defect(
            statement.line,
            "the statement ends on a page balance (:62M:), so its last page is missing. "
            "Put all its pages in one file.",
        )


def _with_first_day(statement: BankStatement) -> BankStatement:
    # Banks date the opening balance either on the first day or on the eve of it.
    first = statement.first_day
    if first == _UNDATED:
        undated = set(statement.undated)
        booked = [e.booked_on for i, e in enumerate(statement.entries) if i not in undated]
        first = min(booked or [e.booked_on for e in statement.entries] or [statement.last_day])
    elif not any(entry.booked_on == first for entry in statement.entries):
        first += DAY
    return replace(statement, first_day=min(first, statement.last_day))


def _fields(request: Request) -> Iterator[Field]:
    field: Field = (0, "", [])
    size, in_page = 0, False
    for number, line in numbered_lines(request, FIELD_CHARS_MAX):
        found = _TAG.match(line)
        # Wrapped text may begin like a tag, as the ":20:" of a time does.
        if found and not (in_page and field[1] == "86" and found[1] not in _TAGS_IN_A_PAGE):
            yield field
            field, size = (number, found[1], [line[found.end() :]]), len(line)
            in_page = found[1][:2] == "60" or (in_page and found[1][:2] != "62")
        elif line.strip():
            field[2].append(line)
            size += len(line)
            if size > FIELD_CHARS_MAX:
                raise too_long(field[0] or number, "field")
    yield field


def _pages(fields: Iterator[Field]) -> Iterator[tuple[BankStatement, bool, bool]]:
    """Each page, whether it is its statement's first, and whether it is the last."""
    account, page, is_first = None, None, True
    texts: list[str] = []  # of the entry last read
    size = started = 0
    for line, tag, text in fields:
        if page and texts and tag not in ("86", "NS"):
            page.entries[-1] = page.entries[-1]._replace(description=joined(texts))
            texts, size = [], 0
        if tag in ("34F", "90C", "90D") and not page:
            raise Defect(line, "this is an MT942 interim report. Download the day's MT940.")
        if tag[:2] in ("20", "25", "60") and page:
            break
        if tag[:2] in ("61", "62") and not page:
            raise Defect(line, f":{tag}: has no opening balance (:60F:) before it. {AGAIN}")
        if tag[:2] == "25":
            account = text[0].strip() or None
        elif tag[:2] == "60":
            written, currency, amount = _balance(line, text[0])
            day = _UNDATED if written == "000000" else _day(line, written)
            page, is_first = BankStatement(line, account, currency, day, day, amount), tag != "60M"
        elif page and tag == "61":
            _add_entry(page, line, text)
            texts = [""]
        elif page and tag in ("86", "NS") and texts:
            texts.append(_information(text))
            size += len(texts[-1]) + 1
            if size > 2 * FIELD_CHARS_MAX:
                raise too_long(line, "entry's text", 2 * FIELD_CHARS_MAX)
        elif page and tag[:2] == "62":
            written, currency, page.closing = _balance(line, text[0])
            page.last_day = _day(line, written)
            if currency != page.currency:
                raise Defect(line, f"it opens in {page.currency} and closes in {currency}. {AGAIN}")
            yield page, is_first, tag != "62M"
            page, started = None, 0
        elif tag == "20":
            started = line
    if page or started:
        raise Defect(
            page.line if page else started,
            f"the statement is cut short: it has no closing balance (:62F:). {AGAIN}",
        )


def _balance(line: int, text: str) -> tuple[str, str, int]:
    found = _BALANCE.fullmatch(text.strip().removesuffix("-}").rstrip())
    if not found:
        raise Defect(line, f"{shown(text)} is not a balance like C260930EUR12,50. {AGAIN}")
    currency = known_currency(line, found[3])
    amount = _amount(line, found[4], currency)
    return found[2], currency, -amount if found[1] == "D" else amount


def _add_entry(page: BankStatement, line: int, text: list[str]) -> None:
    found = _ENTRY.fullmatch(text[0].strip())
    if not found:
        raise Defect(line, f"{shown(text[0])} is not an entry like 260930C12,50NTRF. {AGAIN}")
    day = _day(line, found["value"])
    if booked := (found["booked"] or "").strip():
        # The booking date has no year, and may lie across New Year from the value date.
        months_apart = int(booked[:2]) - day.month
        year = day.year - (months_apart > 6) + (months_apart < -6)
        day = _day(line, f"{year % 100:02d}{booked}")
    amount = _amount(line, found["amount"], page.currency)
    sign = 1 if found["mark"] in ("C", "RD") else -1  # RD reverses a debit
    reference = joined([*found["references"].split("//"), *text[1:]])
    page.add(Entry(line, day, sign * amount, page.currency, reference, ""), is_dated=bool(booked))


def _amount(line: int, text: str, currency: str) -> int:
    return minor_units(line, text.replace(",", ".").rstrip("."), currency)


def _day(line: int, digits: str) -> date:
    if digits[2:] in ("0229", "0230"):  # interest is valued in months of 30 days
        first = calendar_day(line, digits[:4] + "01")
        return first.replace(day=28 + calendar.isleap(first.year))
    return calendar_day(line, digits)


def _information(lines: list[str]) -> str:
    """The text of a :86: field, free or in ``?20`` subfields."""
    if not re.match(r"\s*[0-9]{0,3}\?[0-9]{2}", lines[0]):
        if len(lines[0].rstrip()) == _TAGGED_WIDTH:
            lines = ["    " + lines[0], *lines[1:]]
        return unwrapped(lines, _LINE_WIDTH)
    # Spaces are text where a line was cut after them, and padding anywhere else.
    widths = (_LINE_WIDTH, _TAGGED_WIDTH)
    cut = (s if len(s) in widths and len(s.rstrip()) not in widths else s.rstrip() for s in lines)
    code, *rest = _SUBFIELD.split("".join(cut))
    runs: dict[str, list[str]] = {}
    for number, text in zip(rest[::2], rest[1::2], strict=True):
        runs.setdefault(_RUNS.get(number, number), []).append(text)
    return " ".join([code, *(unwrapped(run, _SUBFIELD_WIDTH) for run in runs.values())])
