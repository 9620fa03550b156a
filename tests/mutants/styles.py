"""The story as bookkeepers of different habits would book it. All of these books are correct."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from tests.mutants.story import ABROAD, HOME, paid_out, statement, trade

CONTRA = {"charge": "sales", "refund": "refunds", "dispute": "chargebacks", "hold": "reserve"}


@dataclass(frozen=True)
class Style:
    """Fees go with their ``line``, in an entry of their ``own`` under its reference, ``apart``
    under none, with the ``payout``, in a ``journal`` beside it, or by ``month``."""

    fees: str = "line"
    fee_lines: str = "own"
    match_by: str = "reference"
    months: str = "whole"  # or a payout's journal is "split", or its first month "carried"
    payouts: str = "listed"  # or "implied" by their lines, or "unlisted"
    numbered: bool = False  # payouts, holds and conversions have journal numbers
    books_holds: bool = True
    keeps_currency: bool = False  # a foreign sale stays in the currency that was paid
    extract: bool = False


STYLES = {
    "fees with each line": Style(),
    "fees in their own entries": Style("own", books_holds=False, keeps_currency=True),
    "fees with the payout": Style("payout", "payout"),
    "fees beside the payout, fee lines apart": Style("journal", "apart", numbered=True),
    "fees by month": Style("month", "month", numbered=True),
    "fees with the payout, fee lines by month": Style("payout", "month"),
    "fees by month, fee lines apart": Style("month", "apart", books_holds=False),
    "implied payouts": Style(payouts="implied", numbered=True),
    "unlisted payouts": Style(payouts="unlisted"),
    "unlisted payouts with the fees": Style("payout", "apart", payouts="unlisted"),
    "by day": Style("line", "line", "day", numbered=True),
    "by day, fees beside the payout": Style("journal", "apart", "day", numbered=True),
    "by payout": Style("line", "line", "payout"),
    "by payout and month": Style("line", "line", "payout", "split", "implied", numbered=True),
    "by payout, carried forward": Style("line", "line", "payout", "carried", numbered=True),
    "an extract": Style(extract=True),
}


@dataclass(frozen=True)
class Entry:
    event: str
    day: date
    ref: str | None
    legs: tuple[tuple[str, int, str], ...]  # account, amount and currency
    corrects: str | None = None
    id: str = ""


@dataclass(frozen=True)
class Books:
    style: Style
    ledger: list
    gateway: list
    bank: list
    stopped: frozenset = field(default_factory=frozenset)  # feeds with no `--through`


def correct_books(style, seed):
    lines = paid_out(trade(seed), fails=style.match_by == "reference" and not style.extract)
    entries = [*_fee_entries(style, lines), *_entries(style, lines)]
    ledger = [
        replace(entry, id=entry.id or f"t{n}", ref=f"JE{n}" if entry.ref == "JE" else entry.ref)
        for n, entry in enumerate(entries)
    ]
    bank = statement(lines, names_payouts=not style.numbered)
    if style.payouts == "implied":
        lines = [x for x in lines if x.kind != "payout"]
    elif style.payouts == "unlisted":
        lines = [x if x.kind == "payout" else replace(x, payout=None, arrives=None) for x in lines]
    return Books(style, ledger, lines, bank)


def _fee(line):
    return -line.amount if line.kind == "fee" else line.fee


def _habit(style, line):
    return style.fee_lines if line.kind == "fee" else style.fees


def _legs(currency, *parts):
    """These amounts against the clearing account."""
    sums = Counter()
    for account, amount in parts:
        sums[account] += amount
        sums["clearing"] -= amount
    return tuple((account, amount, currency) for account, amount in sums.items() if amount)


def _parts(style, line):
    gross = 0 if line.kind == "fee" else line.amount
    account = CONTRA.get(line.kind, "sales" if line.event == "capture" else "sundry")
    return [(account, -gross), ("fees", _fee(line) * (_habit(style, line) == "line"))]


def _fee_entries(style, lines):
    sums = Counter()
    for line in lines:
        next_month = (line.day.replace(day=28) + timedelta(4)).replace(day=2)
        place = {
            "own": (line.event, line.day, line.ref),
            "apart": (line.event, line.day, None),
            "journal": (f"fees of {line.payout}", line.arrives, "JE"),
            "month": (f"invoice of {next_month}", next_month, "JE"),
        }.get(_habit(style, line))
        if place:
            sums[(*place, line.currency)] += _fee(line)
    return [Entry(*at, _legs(code, ("fees", fee))) for (*at, code), fee in sums.items() if fee]


def _entries(style, lines):
    groups = defaultdict(list)
    for line in lines:
        ref = "JE" if style.numbered else line.ref
        if line.kind == "payout":
            members = [x for x in lines if x.payout == line.payout]
            fees = sum(_fee(x) for x in members if _habit(style, x) == "payout")
            legs = _legs(line.currency, ("bank", -line.amount), ("fees", fees))
            yield Entry(line.event, line.arrives if style.numbered else line.day, ref, legs)
        elif line.event == "failure":
            yield Entry(line.event, line.day, ref, _legs(line.currency, ("bank", -line.amount)))
        elif line.kind == "conversion":
            groups[line.event, line.day, ref].append(line)
        elif line.kind == "hold" and not style.books_holds:
            continue
        elif style.match_by == "reference":
            groups[line.event, line.day, ref if line.kind == "hold" else line.ref].append(line)
        elif style.match_by == "day":
            groups[f"{line.day} {line.currency}", line.day, "JE"].append(line)
        elif style.months == "whole":
            groups[f"trade of {line.payout}", line.arrives, line.payout].append(line)
        else:
            part = [x for x in lines if (x.payout, x.day.month) == (line.payout, line.day.month)]
            first = min(x.day for x in part)
            groups[f"trade of {line.payout} from {first}", first, "JE"].append(line)
    for (event, day, ref), members in groups.items():
        yield from _trade_entries(style, Entry(event, day, ref, ()), members, lines)


def _trade_entries(style, entry, members, lines):
    legs = tuple(
        leg
        for code in (HOME, ABROAD)
        for leg in _legs(
            code, *(p for x in members if x.currency == code for p in _parts(style, x))
        )
    )
    line = members[0]
    if style.keeps_currency and line.paid_abroad:
        legs = _legs(ABROAD, ("sales", -line.paid_abroad))
    if style.months == "carried" and line.payout == "payout_4u":
        first = [x for x in lines if x.payout == line.payout and x.day.month == 9]
        net = sum(x.amount - x.fee for x in first) * (1 if line in first else -1)
        legs = _legs(HOME, ("carried", net), *(leg[:2] for leg in legs if leg[0] != "clearing"))
    if entry.event == "rebooked":
        wrong = _legs(HOME, ("sales", -line.amount - 900))
        yield replace(entry, event="", legs=wrong, id="slip")
        yield replace(entry, event="", legs=negated(wrong), corrects="slip")
    if legs:
        yield replace(entry, legs=legs)


def negated(legs):
    return tuple((account, -amount, currency) for account, amount, currency in legs)


def up_to(books, day):
    """The books as they stood at the end of that day."""
    feeds = ("ledger", "gateway", "bank")
    return replace(books, **{f: [r for r in getattr(books, f) if r.day <= day] for f in feeds})
