"""Running the declared steps on one connection."""

from collections.abc import Collection
from typing import Any

from recon.matching.steps import STEPS
from recon.model.sql import Connection, Steps

sql = Steps(__file__)


class Work:
    """``made`` names the steps that have run; ``present``, the features and tables with rows."""

    def __init__(self, con: Connection, features: Collection[str] = ()) -> None:
        self.con, self.present = con, set(features)
        self.made: set[str] = set()

    def need(self, *names: str) -> None:
        for name in names:
            if name in STEPS and name not in self.made:
                self.make(name)

    def make(self, name: str) -> None:
        """Run a step, even if it has run before."""
        step = STEPS[name]
        kind, query = step.kind, sql.text(step.path)
        if step.only_with:
            self.need(step.only_with)
        is_idle = step.only_with and step.only_with not in self.present
        if is_idle and step.otherwise:
            self.need(step.otherwise)
            kind, query = "view", f"FROM {step.otherwise}"
        else:
            self.need(*step.reads.split())
            query = f"FROM ({query}) LIMIT 0" if is_idle else query
        statement = query if kind == "macro" else f"CREATE OR REPLACE {kind} {name} AS {query}"
        if any(count for (count,) in self.con.execute(statement).fetchall()):
            self.present.add(name)
        self.made.add(name)

    def rows(self, name: str, **values: object) -> list[dict[str, Any]]:
        """The answer to a query."""
        self.need(*STEPS[name].reads.split())
        return sql.rows(self.con, STEPS[name].path, **values)
