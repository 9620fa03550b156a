"""The statements of one file in sequence: none missing, and no entry counted twice."""

from collections import Counter, defaultdict
from itertools import pairwise

from recon.sources.bank.statement import BankStatement, Defect, Entry
from recon.sources.reading import Statement

Content = tuple[object, ...]


def line_up(
    statements: list[BankStatement],
) -> tuple[dict[str | None, list[Entry]], tuple[Statement, ...]]:
    """Each account's entries, and the stretches that they cover, of which no two share a day."""
    series = defaultdict(list)
    for statement in statements:
        series[statement.account, statement.currency].append(statement)
    entries: dict[str | None, list[Entry]] = defaultdict(list)
    covered = []
    for members in series.values():
        stretches = _stretches(_oldest_first(members))
        entries[members[0].account] += (entry for s in stretches for entry in s.entries)
        covered += _covered(stretches)
    return entries, tuple(covered)


def _covered(stretches: list[BankStatement]) -> list[Statement]:
    """Balances must hold for the days named, so those reach to entries booked outside them."""
    covered: list[Statement] = []
    for s in (stretch for stretch in stretches if stretch.whole):
        days = {s.first_day, s.last_day, *(entry.booked_on for entry in s.entries)}
        first, last, opening = min(days), max(days), s.opening
        while covered and covered[-1].last_day >= first:
            earlier = covered.pop()
            first, last = min(first, earlier.first_day), max(last, earlier.last_day)
            opening = earlier.opening
        covered.append(Statement(s.account, s.currency, first, last, opening, s.closing))
    return covered


def _oldest_first(statements: list[BankStatement]) -> list[BankStatement]:
    # Dates cannot order the statements of one day, so the direction of the file does.
    forwards = sum(a.closing == b.opening for a, b in pairwise(statements))
    backwards = sum(a.opening == b.closing for a, b in pairwise(statements))
    in_order = statements[::-1] if backwards > forwards else statements
    return sorted(in_order, key=lambda s: (s.first_day, s.last_day))


def _stretches(statements: list[BankStatement]) -> list[BankStatement]:
    stretches = statements[:1]
    held: Counter[Content] | None = None
    for statement in statements[1:]:
        last = stretches[-1]
        if statement.first_day > last.last_day:
            if len({last.closing, statement.opening} - {None}) > 1:
                raise _broken(last, statement)
            stretches.append(statement)
            held = None
        else:
            held = Counter(entry[1:] for entry in last.entries) if held is None else held
            _absorb(last, statement, held)
    return stretches


def _absorb(last: BankStatement, statement: BankStatement, held: Counter[Content]) -> None:
    """Take in a statement that shares days with ``last``: it repeats some of it, or follows it."""
    seen: Counter[Content] = Counter()
    fresh = []
    for entry in statement.entries:
        seen[entry[1:]] += 1
        if seen[entry[1:]] > held[entry[1:]]:
            fresh.append(entry)
    reaches = statement.last_day >= last.last_day
    if last.closing is None or statement.opening is None or statement.closing is None:
        closing = statement.closing if reaches else last.closing
    elif reaches and last.closing + sum(entry.amount for entry in fresh) == statement.closing:
        closing = statement.closing
    elif reaches and last.closing == statement.opening:
        fresh, closing = statement.entries, statement.closing
    elif not fresh and statement.last_day <= last.last_day and (statement.entries or not reaches):
        closing = last.closing
    else:
        raise _broken(last, statement)
    for entry in fresh:
        last.add(entry)
        held[entry[1:]] += 1
    last.closing, last.last_day = closing, max(last.last_day, statement.last_day)
    last.whole = last.whole and statement.whole


def _broken(earlier: BankStatement, later: BankStatement) -> Defect:
    return Defect(
        later.line,
        f"the statement from {later.first_day} has an opening balance of "
        f"{later.money(later.opening or 0)}, but the one before it, at line {earlier.line}, has a "
        f"closing balance of {later.money(earlier.closing or 0)} on {earlier.last_day}. "
        "A statement is missing between them, or one was changed: download the whole period again.",
    )
