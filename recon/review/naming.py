"""From the references that people know to the ids of open cases."""

from collections import defaultdict
from collections.abc import Sequence

from recon.model.buckets import label_of
from recon.model.errors import InputError
from recon.model.money import format_money
from recon.model.sql import Connection
from recon.review.notes import choose, steps
from recon.review.view import listed


def break_ids(con: Connection, names: Sequence[str]) -> list[str]:
    """A name that is no open case's reference is taken for an id."""
    choose(con, names)
    found = defaultdict(list)
    for case in steps.rows(con, "named_cases"):
        found[case["name"]].append(case)
    for name, cases in found.items():
        if len(cases) > 1:
            told = [
                f"{case['break_id']} ({label_of(case['bucket'])}, "
                f"{format_money(case['difference'], case['currency'])})"
                for case in cases
            ]
            raise InputError(f"{name} has several open items: {listed(told)}. Give their ids.")
    return [found[name][0]["break_id"] if name in found else name for name in names]
