"""``reference_pattern``: a gateway's id, taken out of the text that quotes it."""

import re

import duckdb

from recon.model.errors import InputError
from recon.model.sql import Connection
from recon.sources.plan import Plan
from recon.sources.words import literal

QUOTED = "read_quoted(external_ref, memo)"


def take_pattern(plan: Plan) -> None:
    """Where no pattern fits, a reference column keeps its value. A memo is no reference."""
    reference, memo = plan.cells["external_ref"].columns, plan.cells["memo"].columns
    is_prose = set(reference) <= set(memo)
    plan.derived["external_ref"] = QUOTED if is_prose else f"coalesce({QUOTED}, external_ref)"
    if not is_prose and plan.format != "canonical":
        plan.derived["quoted_ref"] = QUOTED
        plan.steps.append("quoted_journals")
        plan.needs_order = True


def define_macro(con: Connection, patterns: tuple[str, ...]) -> None:
    """The first pattern that fits decides. Its first group is the id, or else all that it fits."""
    found = []
    for pattern in patterns:
        try:
            group = min(re.compile(pattern).groups, 1)
            con.execute("SELECT regexp_matches('', $pattern)", {"pattern": pattern}).fetchall()
        except (re.error, duckdb.InvalidInputException) as error:
            raise InputError(
                f"reference_pattern {pattern!r}, in [ledger], is no regular expression that recon "
                f"can use ({error}). Correct it; see docs/settings.md."
            ) from None
        found += [
            f"nullif(trim(regexp_extract({text}, {literal(pattern)}, {group})), '')"
            for text in ("stated", "memo")
        ]
    con.execute(
        f"CREATE OR REPLACE TEMP MACRO read_quoted(stated, memo) AS coalesce({', '.join(found)})"
    )
