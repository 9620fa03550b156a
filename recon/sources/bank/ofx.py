"""OFX 1 and 2. Either may leave tags unclosed, so both are read as a run of tags with text."""

import re
from collections.abc import Iterator
from datetime import date
from html import unescape

from recon.model.calendars import DAY
from recon.model.money import exponents
from recon.model.read_options import ReadOptions
from recon.sources.bank.ofx_balances import set_balances_aside
from recon.sources.bank.statement import (
    AGAIN,
    ENTRIES_MAX,
    BankStatement,
    Defect,
    Entry,
    calendar_day,
    known_currency,
    minor_units,
)
from recon.sources.bank.text import (
    CHUNK_CHARS,
    FIELD_CHARS_MAX,
    joined,
    refuse_zero_bytes,
    too_long,
)
from recon.sources.decoding import decoded
from recon.sources.reading import Request, shown

SIGNATURE = re.compile(r"\AOFXHEADER|\A(?=<).*?<(?:\?OFX|(?:\w{1,40}:)?OFX[\s>])", re.I | re.S)

_MARKUP = re.compile(
    r"<!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<[?!][^<>]*+>"
    r"|<(?:\w++:)?(?P<tag>[A-Za-z][\w.]*+)[^<>]*+>|</(?:\w++:)?(?P<end>[A-Za-z][\w.]*+)\s*+>",
    re.S,
)
_ENTITY = re.compile(r"&#?\w{1,8};")  # SGML files also hold bare ampersands, as in "R&D"
_STATEMENTS = ("STMTRS", "CCSTMTRS")
_REFERENCES = ("FITID", "SRVRTID", "REFNUM", "CHECKNUM")
_TEXTS = ("NAME", "EXTDNAME", "MEMO")
_OF_ENTRY = {"DTPOSTED", "TRNAMT", "CURRENCY", "CURSYM", "CORRECTFITID", *_REFERENCES, *_TEXTS}
_OF_STATEMENT = {"CURDEF", "ACCTID", "DTSTART", "DTEND"}
_GROUPED = re.compile(r"[+-]?[0-9]{1,3}(?:(?:,[0-9]{3})+\.|(?:\.[0-9]{3})+,)[0-9]+")

Fields = dict[str, str]


def parse(request: Request) -> Iterator[BankStatement]:
    options = request.options
    head: Fields | None = None
    entry: Fields | None = None
    entries: list[Entry] = []
    names: list[tuple[str, str]] = []  # each entry's FITID and text
    head_line = entry_line = 0
    in_ledger_balance = is_complete = False
    for line, tag, text in _tags(request):
        if head is not None and entry is not None:
            if tag in ("/STMTTRN", "STMTTRN", "/BANKTRANLIST"):
                if len(entries) >= ENTRIES_MAX:
                    raise Defect.too_many(line)
                entries.append(_entry(entry_line, entry, head, options))
                names.append((entry.get("FITID", ""), entry.get("MEMO") or entry.get("NAME", "")))
                entry = None
            elif tag in _OF_ENTRY:
                if tag in entry and tag in ("TRNAMT", "DTPOSTED"):
                    raise Defect(line, f"the transaction has a second {tag}. {AGAIN}")
                entry.setdefault(tag, text)
                continue
            elif tag.lstrip("/") in _STATEMENTS:
                break
        if tag in _STATEMENTS:
            if head is not None:
                break
            head, head_line, entries, names = {}, line, [], []
        elif tag in ("OFX", "/OFX"):
            is_complete = tag == "/OFX"
        elif head is None:
            if tag in ("STMTTRN", "INVSTMTRS"):
                raise Defect(line, f"{tag} is not in a bank or card statement. Download one.")
        elif tag == "STMTTRN":
            entry, entry_line = {}, line
        elif tag == "/STMTTRN" and not (entries and entries[-1].line == entry_line):
            raise Defect(line, f"a transaction ends that never began. {AGAIN}")
        elif tag == "/STMTTRN":
            entry_line = 0
        elif tag in ("LEDGERBAL", "/LEDGERBAL"):
            in_ledger_balance = tag == "LEDGERBAL"
        elif tag in _OF_STATEMENT or (in_ledger_balance and tag in ("BALAMT", "DTASOF")):
            head.setdefault(tag, text)
        elif tag[0] == "/" and tag[1:] in _STATEMENTS:
            for statement in _statement(head_line, head, entries, options):
                set_balances_aside(request, statement, names)
                yield statement
            head = None
    if head is not None or not is_complete:
        raise Defect(head_line, f"the statement is cut short: its end tags are missing. {AGAIN}")


def _tags(request: Request) -> Iterator[tuple[int, str, str]]:
    """Each tag's line, its name in upper case (``/NAME`` at an end), and the text after it."""
    line, tag_line, tag, text, rest = 1, 1, "?", "", ""
    with decoded(request, newline=None) as file:
        chunk = "?"
        while chunk:
            chunk = file.read(CHUNK_CHARS)
            refuse_zero_bytes(line, chunk)
            buffer, start = rest + chunk, 0
            for found in _MARKUP.finditer(buffer):
                if chunk and found.end() == len(buffer):
                    break  # it may go on in the next chunk
                between = buffer[start : found.start()]
                text += _unescaped(between) + (found["data"] or "")
                if len(text) > FIELD_CHARS_MAX:
                    raise too_long(tag_line, "field")
                line += between.count("\n")
                if name := found["tag"] or (found["end"] and "/" + found["end"]):
                    yield tag_line, tag, text.strip()
                    tag_line, tag, text = line, name.upper(), ""
                line += found[0].count("\n")
                start = found.end()
            rest = buffer[start:]
            if len(rest) > FIELD_CHARS_MAX + 100:  # room for the tag that ends the field
                raise too_long(tag_line, "field")
    yield tag_line, tag, text.strip()


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda found: unescape(found[0]), text) if "&" in text else text


def _entry(line: int, fields: Fields, head: Fields, options: ReadOptions) -> Entry:
    if fields.get("CORRECTFITID"):
        raise Defect(
            line,
            "the transaction corrects one that was sent before. "
            "Retract the earlier file, and download the whole period again.",
        )
    for tag in ("TRNAMT", "DTPOSTED"):
        if not fields.get(tag):
            raise Defect(line, f"the transaction has no {tag}. {AGAIN}")
    # Under ORIGCURRENCY, CURSYM names a currency that the amount was already converted from.
    code = ("CURRENCY" in fields and fields.get("CURSYM")) or head.get("CURDEF") or options.currency
    if not code:
        raise Defect(
            line, "it names no currency. Set currency under [bank] in recon.toml.", wants="currency"
        )
    currency = known_currency(line, code)
    return Entry(
        line,
        calendar_day(line, _date_part(fields["DTPOSTED"])),
        _amount(line, fields["TRNAMT"], currency, options.decimal_mark),
        currency,
        joined(fields.get(tag, "") for tag in _REFERENCES),
        joined(fields.get(tag, "") for tag in _TEXTS),
    )


def _statement(
    line: int, head: Fields, entries: list[Entry], options: ReadOptions
) -> Iterator[BankStatement]:
    days = [entry.booked_on for entry in entries]
    if head.get("DTSTART"):
        days.append(calendar_day(line, _date_part(head["DTSTART"])))
    if head.get("DTEND"):
        days.append(max(_last_day(line, head["DTEND"]), min(days, default=date.min)))
    code = head.get("CURDEF") or (entries[0].currency if entries else options.currency)
    if not (days and code):
        return
    account, currency = head.get("ACCTID") or None, known_currency(line, code)
    statement = BankStatement(line, account, currency, min(days), max(days), entries=entries)
    # The balance is often that of the download, which says nothing about the statement's end.
    if head.get("BALAMT") and _date_part(head.get("DTASOF", "")) == f"{max(days):%Y%m%d}":
        statement.closing = _amount(line, head["BALAMT"], currency, options.decimal_mark)
    yield statement


def _date_part(stamp: str) -> str:
    return stamp[:10] if stamp[4:5] == "-" else stamp[:8].ljust(8)


def _last_day(line: int, stamp: str) -> date:
    day = calendar_day(line, _date_part(stamp))
    return day - DAY if stamp[8:14] == "000000" else day


def _amount(line: int, text: str, currency: str, decimal_mark: str | None) -> int:
    """The format allows a point or a comma as the decimal mark; some banks add thousands marks."""
    if _GROUPED.fullmatch(text):
        text = text.replace("," if text.rfind(".") > text.rfind(",") else ".", "")
    elif re.fullmatch(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}", text):
        mark = text[-4]
        if decimal_mark is None and (mark == "," or exponents()[currency] != 3):
            raise Defect(
                line,
                f"the mark in {shown(text)} may be for decimals or for thousands. "
                'Set decimal_mark = "." or "," under [bank] in recon.toml.',
                wants="decimal_mark",
            )
        if decimal_mark not in (None, mark):
            text = text.replace(mark, "")
    major = re.sub(r"^([+-]?)\.", r"\g<1>0.", text.replace(",", ".")).removesuffix(".")
    return minor_units(line, major, currency)
