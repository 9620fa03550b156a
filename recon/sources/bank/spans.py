"""Statements of several files, as spans of whole days that a book's rows must add up to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from recon.sources.reading import Statement

Index = dict[tuple[str | None, str, int | None], list[Statement]]


def spans_to_prove(new: Sequence[Statement], everything: Sequence[Statement]) -> list[Statement]:
    """The statements with both balances that touch the new ones' days, widened to whole days."""
    if not new:
        return []
    first, last = min(s.first_day for s in new), max(s.last_day for s in new)
    balanced = [s for s in dict.fromkeys(everything) if None not in (s.opening, s.closing)]
    by_opening: Index = defaultdict(list)
    by_closing: Index = defaultdict(list)
    for s in balanced:
        by_opening[s.account, s.currency, s.opening].append(s)
        by_closing[s.account, s.currency, s.closing].append(s)
    touched = (s for s in balanced if s.first_day <= last and s.last_day >= first)
    return list(dict.fromkeys(_widened(s, by_opening, by_closing) for s in touched))


def _widened(span: Statement, by_opening: Index, by_closing: Index) -> Statement:
    """Take in the statements that share the span's first or last day and continue its balance."""
    key, used = (span.account, span.currency), {span}
    while True:
        before, after = by_closing[*key, span.opening], by_opening[*key, span.closing]
        earlier = [s for s in before if s.first_day <= span.first_day <= s.last_day]
        later = [s for s in after if s.first_day <= span.last_day <= s.last_day]
        other = next((s for s in earlier + later if s not in used), None)
        if other is None:
            return span
        used.add(other)
        if other in earlier:
            span = replace(span, first_day=other.first_day, opening=other.opening)
        else:
            span = replace(span, last_day=other.last_day, closing=other.closing)
