"""Where few lines match: the setting under which most would."""

import re
from collections import Counter
from collections.abc import Iterator

from recon.matching.stored import Alert
from recon.matching.work import Work
from recon.model.sql import bind
from recon.store.tables import Tables

_PREFIX = re.compile(r"#|[A-Za-z]+[_-]|[A-Za-z]+(?=\d+$)|")
_PATTERNS_MAX = 4


def wrong_references(work: Work, tables: Tables) -> Iterator[Alert]:
    for feed in work.rows("mostly_unmatched"):
        gateway = feed["gateway"]
        bind(work.con, gateway=gateway)
        work.make("unmatched_sample")
        work.make("unmatched_entries")
        if not work.con.execute("FROM unmatched_entries LIMIT 1").fetchall():
            continue
        tables.fetch("settlements", "unmatched_sample", "sampled_lines")
        tables.fetch("ledger", "unmatched_entries", "sampled_entries")
        for found in work.rows("wrong_reference") or work.rows("equal_amounts"):
            table, name = f"[gateways.{gateway}]", found.get("name")
            way, settings = f"by {name}", [f'reference_column = "{name}" under {table}']
            if "name" not in found:
                way, settings = "by amount", [f'match_by = "amount" under {table}']
            elif found["quoted"]:
                way = f"by the {name or 'id'} that the ledger quotes in its text"
                pattern = f"reference_pattern = {patterns_of(found['quoted'])} under [ledger]"
                settings = [*settings * bool(name), pattern]
            yield Alert(
                "wrong_reference",
                f"Few {gateway} lines match, but {found['hits']:,} of {found['sampled']:,} "
                f"unmatched ones would {way}. Set {' and '.join(settings)}.",
            )


def patterns_of(ids: list[str]) -> str:
    """``reference_pattern`` for such ids, in TOML.

    The rarest kind comes first, since a refund's memo may also name its payment.
    """
    kinds = Counter(_PREFIX.findall(text)[0] for text in ids)
    patterns = [
        _pattern(prefix, [text for text in ids if _PREFIX.findall(text)[0] == prefix])
        for prefix in sorted(kinds, key=lambda prefix: (-kinds[prefix], prefix))[:_PATTERNS_MAX]
    ]
    quoted = ", ".join(f"'{pattern}'" for pattern in reversed(patterns))
    return quoted if len(patterns) == 1 else f"[{quoted}]"


def _pattern(prefix: str, ids: list[str]) -> str:
    rests = [text.removeprefix(prefix) for text in ids]
    letter = r"\d" if "".join(rests).isdigit() else r"[\w-]" if "-" in "".join(rests) else r"\w"
    if prefix:
        return r"\b" * (prefix != "#") + f"{prefix}{letter}+"
    # With nothing but their length to know them by, ids must not be taken out of longer words.
    lengths = sorted({len(min(ids, key=len)), len(max(ids, key=len))})
    return rf"\b{letter}{{{','.join(map(str, lengths))}}}\b"
