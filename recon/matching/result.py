"""A finished run: its tables on one connection, with people's decisions laid over them."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

from recon.matching import inputs, selector, stored
from recon.matching.alerts import stale_feeds
from recon.matching.inputs import Ruling
from recon.matching.stored import Alert, StoredRun
from recon.matching.work import Work
from recon.model.schemas import SCHEMAS
from recon.model.sql import Connection, records
from recon.store.finding import Finder
from recon.store.snapshot import Snapshot
from recon.store.tables import Tables

# The views that every result has. Those in words or over rows cost more, and open on demand.
_VIEWS = ("bridge", "bank_bridge", "payouts", "buckets", "known_breaks", "case_differences")


class Result:
    """``con`` holds the tables and views that docs/python.md lists.

    A fresh result also has every step's working table; one loaded from the cache does not.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        tables: Tables,
        work: Work,
        as_of: datetime,
        alerts: Sequence[Alert],
    ) -> None:
        self.snapshot, self.tables, self.as_of = snapshot, tables, as_of
        self.con, self._work = work.con, work
        self._alerts = list(alerts)
        work.need(*_VIEWS)

    @classmethod
    def load(cls, snapshot: Snapshot, run: StoredRun, rulings: Sequence[Ruling]) -> Result | None:
        """The stored run as it was, unless its tables are gone or were made by other rules."""
        if run.recipe != stored.recipe(snapshot.settings):
            return None
        snapshot.check_ahead(inputs.SIDES, "index")
        tables = snapshot.tables()
        inputs.bind_moment(tables.con, snapshot.settings, run.as_of)
        if not run.load(snapshot, tables.con, {name: name for name in stored.RESULTS}):
            return None
        inputs.load_rulings(tables.con, rulings)
        work = Work(tables.con)
        work.made.update(stored.RESULTS)
        return cls(snapshot, tables, work, run.as_of, run.alerts)

    def rule(self, rulings: Sequence[Ruling]) -> None:
        """Lay other decisions over the same result. Nothing is matched again."""
        inputs.load_rulings(self.con, rulings)
        self._work.make("decided")

    def worded(self) -> Connection:
        """The connection, with the views in words: breaks and in_transit."""
        if "breaks" not in self._work.made:
            inputs.load_wordings(self.con)
            self._work.need("breaks", "in_transit", "cases_of")
        return self.con

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.tables)

    def with_pairs(self) -> Connection:
        """The connection, with the macros that list bulk pairs again."""
        if "bulk_pairs_of" not in self._work.made:
            selector.open_indexes(self.tables)
            self._work.need("bulk_pairs_of", "rounded_outcomes")
        return self.worded()

    def with_rows(self) -> Connection:
        """The connection, with the views over every row too: entries, lines, bank, matches."""
        if "matches" not in self._work.made:
            self.with_pairs()
            for table in SCHEMAS:
                self.tables.rows(table, f"stored_{table}")
            self._work.need("entries", "bank", "matches")
        return self.worded()

    def with_explained(self) -> Connection:
        """The connection, with ``explained`` and ``bridge_items`` too, which read rows' text."""
        con = self.with_rows()
        if "explained" not in self._work.made:
            con.execute("CREATE OR REPLACE TABLE rounded AS FROM rounded_pairs")
            entries = "(SELECT ledger_row AS row_id FROM rounded)"
            self.tables.fetch("ledger", entries, "rounded_entries", selector.UNUSED)
            self.tables.fetch("settlements", "rounded", "rounded_lines", selector.UNUSED)
            inputs.load_gateways(con, self.snapshot)
            self._work.need("explained", "bridge_items")
        return con

    def load_previous(self, as_last_run: bool = True) -> bool:
        """Table ``previous_breaks``: those of the last run, or False if there was none.

        With ``as_last_run``, a result that only repeats the last run on the same rows stands for
        it, and so is compared with the run before.
        """
        self.con.execute("CREATE OR REPLACE TABLE previous_breaks AS FROM known_breaks LIMIT 0")
        last = stored.latest(self.snapshot)
        if not last:
            return False
        repeats = as_last_run and last.parts == stored.parts_of(self.snapshot)
        table = "previous_breaks" if repeats else "known_breaks"
        loaded = last.load(self.snapshot, self.con, {table: "previous_breaks"})
        return loaded and (last.has_previous or not repeats)

    @property
    def alerts(self) -> list[Alert]:
        return [*self._alerts, *stale_feeds(self._work)]

    @cached_property
    def blind_spots(self) -> list[dict[str, Any]]:
        return self._work.rows("blind_spots")

    def counts(self, view: str, count: str) -> dict[str, int]:
        query = f"SELECT bucket, {count} FROM {view} GROUP BY bucket ORDER BY bucket"
        return dict(self.con.execute(query).fetchall())

    def bridges(self) -> list[dict[str, Any]]:
        """One statement a gateway and currency, with its bank leg where there are statements."""
        bridges: dict[tuple[str, str], dict[str, Any]] = {
            (row["gateway"], row["currency"]): row | {"rows": {}}
            for row in records(self.con.execute("FROM closing_balances ORDER BY ALL"))
        }
        for row in records(self.con.execute("FROM bridge ORDER BY ALL")):
            bridges[row["gateway"], row["currency"]]["rows"][row["row"]] = row["amount"]
        for row in records(self.con.execute("FROM bank_bridge ORDER BY ALL")):
            bank = bridges[row["gateway"], row["currency"]].setdefault(
                "bank", {"paid_out": 0, "received": 0, "rows": {}}
            )
            bank["paid_out"] += row["paid_out"]
            bank["received"] += row["received"]
            if row["row"] != "deposited":
                bank["rows"][row["row"]] = row["amount"]
        return list(bridges.values())
