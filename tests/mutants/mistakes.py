"""One mistake in correct books."""

from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import combinations, count

from tests.mutants.story import ABROAD, HOME, on
from tests.mutants.styles import Books, correct_books, negated

FEEDS = ("ledger", "gateway", "bank")
OTHER = {HOME: ABROAD, ABROAD: HOME}
RECONCILED = ("clearing", "fees", "bank")  # the accounts that a gateway's settings name


@dataclass(frozen=True)
class Mutant:
    feed: str
    mistake: str
    event: str
    books: Books
    right: object = None  # the row as it should be
    wrong: tuple = ()  # the rows in its place

    def __str__(self):
        return f"{self.feed}: {self.event}, {self.mistake}"


def mutants_of(style, seed):
    """Every mistake once, each in books with amounts of their own."""
    turns = (correct_books(style, f"{seed}.{n}") for n in count())
    first = next(turns)
    for feed, mistakes in zip(FEEDS, (_in_entry, _in_line, _in_deposit), strict=True):
        for n, model in enumerate(getattr(first, feed)):
            for mistake in _in_any(model) | mistakes(model) if model.event else ():
                books = next(turns)
                rows = getattr(books, feed)
                wrong = (_in_any(rows[n]) | mistakes(rows[n]))[mistake]
                changed = replace(books, **{feed: [*rows[:n], *wrong, *rows[n + 1 :]]})
                if as_exported(changed) != as_exported(books):
                    yield Mutant(feed, mistake, model.event, changed, rows[n], tuple(wrong))
    yield from _in_several_feeds(first, turns)


def as_exported(books):
    """An extract shows the clearing account alone."""
    if not books.style.extract:
        return books
    ledger = [
        replace(entry, legs=tuple(leg for leg in entry.legs if leg[0] == "clearing"))
        for entry in books.ledger
    ]
    return replace(books, ledger=ledger)


def _in_any(row):
    return {
        "left out": [],
        "date: last year": [replace(row, day=row.day.replace(year=2023))],
        "date: six weeks late": [replace(row, day=row.day + timedelta(42))],
        "date: 2062": [replace(row, day=row.day.replace(year=2062))],
    }


def _in_entry(entry):
    def with_legs(legs):
        return [replace(entry, legs=tuple(legs))]

    def one_more(first, second):
        more = {first: 1, second: -1}
        return with_legs((a, n + more.get((a, c), 0), c) for a, n, c in entry.legs)

    legs = sorted(entry.legs, key=lambda leg: (leg[2] != HOME, leg[0] == "fees", -abs(leg[1])))
    main, contra = ((account, currency) for account, _, currency in legs[:2])
    again = replace(entry, id=f"{entry.id}b")
    if entry.ref and entry.ref.startswith("JE"):
        again = replace(again, ref=f"{entry.ref}b")
    smaller = tuple((a, n // 3, c) for a, n, c in legs[:1])
    smaller += ((contra[0], -smaller[0][1], contra[1]),)
    mistakes = {
        "twice": [entry, again],
        "amount: one more": one_more(main, contra),
        "amount: a hundredfold": with_legs((a, n * 100, c) for a, n, c in entry.legs),
        "sign": with_legs(negated(entry.legs)),
        "currency": with_legs((a, n, OTHER[c]) for a, n, c in entry.legs),
        "status: a failed attempt too": [
            entry,
            replace(again, ref=entry.ref and f"{entry.ref}_failed", legs=smaller),
        ],
    }
    accounts = {account for account, *_ in legs}
    if {"fees", "clearing"} < accounts:
        mistakes["amount: one more fee"] = one_more(("fees", main[1]), ("clearing", main[1]))
    for account in sorted(accounts.intersection(RECONCILED)):
        moved = (("suspense" if a == account else a, n, c) for a, n, c in entry.legs)
        mistakes[f"account: not {account}"] = with_legs(moved)
    return mistakes


def _in_money(row):
    return {
        "twice": [row, row],
        "amount: one more": [replace(row, amount=row.amount + 1)],
        "amount: a hundredfold": [replace(row, amount=row.amount * 100)],
        "sign": [replace(row, amount=-row.amount)],
        "currency": [replace(row, currency=OTHER[row.currency])],
    }


def _in_line(line):
    failed = replace(line, ref=f"{line.ref}_failed", amount=line.amount // 3, fee=0)
    failed = replace(failed, paid_abroad=None)
    if line.kind == "payout":
        failed = replace(failed, payout=failed.ref)
    mistakes = _in_money(line) | {"status: a failed attempt too": [line, failed]}
    if line.fee:
        mistakes["amount: one more fee"] = [replace(line, fee=line.fee + 1)]
    return mistakes


def _in_deposit(row):
    pending = replace(row, day=row.day - timedelta(1), text=f"PENDING {row.text}")
    return _in_money(row) | {
        "status: pending too": [pending, row],
        "account: another": [replace(row, account="savings")],
    }


def _in_several_feeds(model, turns):
    rows = [row for feed in FEEDS for row in getattr(model, feed) if row.event]
    gaps = [("left out", e, lambda row, e=e: row.event == e) for e in {r.event for r in rows}]
    gaps += [("day left out", d, lambda row, d=d: row.day == d) for d in {r.day for r in rows}]
    gaps.append(("tail left out", on(20), lambda row: row.day > on(20)))
    for mistake, what, is_lost in sorted(gaps, key=lambda gap: (gap[0], str(gap[1]))):
        holding = [f for f in FEEDS if any(r.event and is_lost(r) for r in getattr(model, f))]
        for feeds in (*combinations(holding, 2), *combinations(holding, 3)):
            books = next(turns)
            kept = {
                f: [r for r in getattr(books, f) if not (r.event and is_lost(r))] for f in feeds
            }
            stopped = frozenset(feeds if mistake == "tail left out" else ())
            changed = replace(books, **kept, stopped=stopped)
            yield Mutant(" and ".join(feeds), mistake, str(what), changed)
