"""Which of the gateway's ids the ledger quotes and where; or else how it books without them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from recon.model.sql import Connection, Steps, bind
from recon.setup.draft import Draft, Key
from recon.setup.traces import Traces
from recon.sources.references import QUOTED, define_macro

_steps = Steps(__file__)
_PREFIX = re.compile(r"[A-Za-z]+[_-]|#[A-Za-z]*|[A-Za-z]+(?=\d+$)|", re.ASCII)
_ID = re.compile(r"#?\w(?:[\w./-]*\w)?", re.ASCII)
_PREFIXES_MAX = 6


@dataclass(frozen=True)
class Quoting:
    column: str  # "" for the one that the reader takes by itself
    patterns: tuple[str, ...]
    hits: int


def find_style(
    con: Connection, draft: Draft, table: Key, traces: Traces, account: str
) -> tuple[str, ...] | None:
    """The answer is the patterns that this gateway's ids need, or None if few were found."""
    key = (*table, "match_by")
    lines = sum(map(traces.items, ("charge", "refund", "dispute")))
    if not lines or draft.given.get(key, "reference") != "reference":
        return ()
    best = _best_quoting(con, draft, table, account, lines)
    quoted = f"{best.hits:,} of {lines:,} lines are quoted by their {best.column or 'id'}"
    if 2 * best.hits >= lines or key in draft.given:
        evidence = f"{quoted} in {'a memo' if best.patterns else 'the reference column'}"
        if best.column:
            draft.find((*table, "reference_column"), best.column, evidence)
        else:
            draft.find(key, "reference", evidence)
        return best.patterns
    styles = {
        "amount": ("charge", "payments are booked one by one"),
        "day": ("day_total", "days are booked as totals"),
        "payout": ("payout_total", "payouts' payments are booked as totals"),
    }
    shares = {
        style: traces.shown(kind).get(account, 0) / (traces.items(kind) or 1)
        for style, (kind, _) in styles.items()
    }
    style = max(shares, key=shares.__getitem__)
    kind, words = styles[style]
    evidence = f"{traces.share(kind, account)} {words}"
    # Dropping ids that the ledger does quote would pass over who paid.
    if shares[style] >= 0.5 and 10 * best.hits < lines:
        draft.find(key, style, f"the ledger quotes no ids, and {evidence}")
    else:
        text = f"How does the ledger book the payments of {table[-1]!r}? {quoted}, and {evidence}."
        draft.ask(key, text, ["reference", *styles], "STYLE")
    return None


def _best_quoting(con: Connection, draft: Draft, table: Key, account: str, lines: int) -> Quoting:
    bind(con, account=account)
    con.execute(
        "CREATE OR REPLACE TABLE clearing_legs AS "
        "FROM near_legs WHERE account = getvariable('account')"
    )
    ids = defaultdict(list)
    for column, id in con.execute("SELECT name, id FROM ids ORDER BY rank, name, no").fetchall():
        if not column or (*table, "reference_column") not in draft.given:
            ids[column].append(id)
    best = _quoting(con, ids, ())
    if 200 * (lines - best.hits) < lines or ("ledger", "reference_pattern") in draft.given:
        return best
    for patterns in dict.fromkeys(p for own in ids.values() for p in _candidates(con, own)):
        best = max(best, _quoting(con, ids, patterns), key=lambda quoting: quoting.hits)
    return best


def payout_patterns(con: Connection) -> tuple[str, ...]:
    """Those of the payouts' ids, if the ledger has one inside a text."""
    ids = [id for (id,) in con.execute("SELECT payout_id FROM payouts").fetchall()]
    patterns = tuple(shape for prefix, shape in _shapes(ids).items() if prefix)
    if not patterns:
        return ()
    define_macro(con, patterns)
    return patterns if _steps.value(con, "quotes_payouts") else ()


def _quoting(con: Connection, columns: Iterable[str], patterns: tuple[str, ...]) -> Quoting:
    if patterns:
        define_macro(con, patterns)
    quoted = f"coalesce({QUOTED}, external_ref)" if patterns else "external_ref"
    con.execute(
        f"CREATE OR REPLACE VIEW quoted_legs AS SELECT *, {quoted} AS quoted FROM clearing_legs"
    )
    rows = [row for row in _steps.rows(con, "quotes") if row["name"] in columns]
    return Quoting(rows[0]["name"], patterns, rows[0]["hits"]) if rows else Quoting("", (), 0)


def _candidates(con: Connection, ids: list[str]) -> Iterator[tuple[str, ...]]:
    """An id with no prefix may be taken for any number, so the word before it is tried first."""
    shapes = _shapes(ids)
    if list(shapes) == [""]:
        for row in _steps.rows(con, "lead_words", shape=shapes[""]):
            yield (f"{_escaped(row['lead'])}({shapes['']})",)
    if shapes:
        yield tuple(shapes.values())


def _shapes(ids: Iterable[str]) -> dict[str, str]:
    """A pattern for each prefix. The rarest leads, since a refund's memo may name its charge."""
    ids = [id for id in ids if _ID.fullmatch(id)]
    prefixes = [_PREFIX.findall(id)[0] for id in ids]
    if len(set(prefixes)) > _PREFIXES_MAX:  # random letters, and no prefixes
        prefixes = [""] * len(ids)
    shapes = {}
    for prefix, _ in sorted(Counter(prefixes).items(), key=lambda item: (item[1], item[0])):
        rests = [id[len(prefix) :] for id, p in zip(ids, prefixes, strict=True) if p == prefix]
        used = "".join(rests)
        letters = "A-Z" if used == used.upper() else "A-Za-z"
        kinds = "0-9" + letters * any(map(str.isalpha, used))
        kinds += "".join(mark for mark in "_./-" if mark in used)
        # After a prefix any length will do: the next invoice may have a digit more.
        least = "+" if prefix else f"{{{min(map(len, rests))},}}"
        start = "" if prefix.startswith("#") else r"\b"
        shapes[prefix] = rf"{start}{_escaped(prefix)}[{kinds}]{least}\b"
    return shapes


def _escaped(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)
