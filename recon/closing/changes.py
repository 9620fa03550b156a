"""Entries of a closed period that were added, removed or altered afterwards."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from recon.closing.records import Carry, Close, carries_of, closes_of
from recon.model.calendars import epoch_us
from recon.model.errors import InputError
from recon.model.money import format_money
from recon.model.sql import Connection, Steps, bind, bind_rows
from recon.store import ingest
from recon.store.files import staging
from recon.store.manifest import Part
from recon.store.snapshot import Snapshot
from recon.store.store import Store
from recon.store.tables import book_connection, scan, write_parquet

LISTED_MAX = 1000
_NAMED_MAX = 5
_steps = Steps(__file__)


@dataclass(frozen=True)
class Change:
    """``change`` is added, removed or altered. ``old`` and ``new`` hold the entry's fields."""

    ledger_entry_id: str
    change: str
    old: dict[str, Any] | None
    new: dict[str, Any] | None

    @property
    def detail(self) -> str:
        old, new = (_worded(version) if version else {} for version in (self.old, self.new))
        if old and new:
            return ", ".join(f"{k} {old[k]} became {new[k]}" for k in old if old[k] != new[k])
        return "{amount} on {account}, {occurred_at}".format_map(old or new)


@dataclass(frozen=True)
class Changes:
    """``listed`` holds the earliest of the ``count`` entries that changed."""

    count: int = 0
    listed: tuple[Change, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.count)

    @property
    def names(self) -> str:
        named = ", ".join(f"{c.ledger_entry_id} ({c.change})" for c in self.listed[:_NAMED_MAX])
        rest = self.count - _NAMED_MAX
        return f"{named} and {rest:,} more" if rest > 0 else named

    @property
    def message(self) -> str:
        return (
            f"Entries dated in a closed period have changed since its close: {self.names}. "
            "`recon verify` lists them. Retract the batch if it was a mistake; otherwise carry "
            "them into the open period with `recon carry --why REASON`."
        )


def late_changes(store: Store, snapshot: Snapshot, *, cached: bool = True) -> Changes:
    """Those that nobody has carried forward. With no part touched, no row is read."""
    comparison = _Comparison.of(store, snapshot)
    if not comparison:
        return Changes()
    if not cached:
        return listed(comparison.opened(), _steps.text("differences"))
    path = snapshot.cache.get("closed", "changes", comparison.recipe, comparison.write)
    return _listed_in(path, snapshot)


def carry(
    store: Store, who: str, why: str, confirm: Callable[[Changes], object] | None = None
) -> Changes:
    """Record that the late changes belong to the open period, as a prior-period adjustment.

    ``confirm`` is shown the very changes that will be carried, and stops that by raising.
    """
    if not who.strip() or not why.strip():
        raise InputError("Carrying changes forward needs a name and a reason: --who and --why.")
    while True:
        snapshot = ingest.current(store)
        comparison = _Comparison.of(store, snapshot)
        if not comparison:
            return Changes()
        with staging(store.folder, store.durable) as stage:
            comparison.write(path := stage.new_path())
            if not (changes := _listed_in(path, snapshot)):
                return changes
            if confirm:
                confirm(changes)
            stage.publish([file := stage.add(path)])
        event = Carry(
            who=who.strip(),
            why=why.strip(),
            at=datetime.now(UTC),
            journal_seq=snapshot.seq,
            entry_count=changes.count,
            changes=file,
        )
        with store.journal.locked():
            if not store.journal.events("close", "carry", after=snapshot.seq):
                store.journal.append("carry", event)
                return changes


def accepted(store: Store, snapshot: Snapshot) -> Snapshot:
    """The book when its closed periods were last answered for, by a close or a carry."""
    events: list[Close | Carry] = [*closes_of(snapshot), *carries_of(snapshot)]
    return store.snapshot(max(event.journal_seq for event in events), snapshot.settings)


def listed(con: Connection, query: str) -> Changes:
    con.execute(f"CREATE OR REPLACE TABLE changes AS {query}\n")
    rows = _steps.run(con, "first_changes", most=LISTED_MAX).fetchall()
    return Changes(rows[0][-1] if rows else 0, tuple(Change(*row[:-1]) for row in rows))


def _listed_in(path: Path, snapshot: Snapshot) -> Changes:
    con = book_connection(snapshot.settings)
    return listed(con, f"FROM {scan(con, 'changes_files', [path])}")


@dataclass(frozen=True)
class _Comparison:
    old: Snapshot
    new: Snapshot
    last_us: int

    @classmethod
    def of(cls, store: Store, snapshot: Snapshot) -> "_Comparison | None":
        if not (closes := closes_of(snapshot)):
            return None
        found = cls(accepted(store, snapshot), snapshot, epoch_us(closes[-1].ends_at))
        return found if found._parts(found.old) != found._parts(found.new) else None

    @property
    def recipe(self) -> object:
        return _steps.text("differences"), self.last_us, *map(self._parts, (self.old, self.new))

    def opened(self) -> Connection:
        """A connection with the only rows that can differ, as old_entries and new_entries."""
        con = book_connection(self.new.settings)
        sides = {"old": self.old, "new": self.new}
        tables = {side: snapshot.tables(con) for side, snapshot in sides.items()}
        shared = set(self._parts(self.old)) & set(self._parts(self.new))
        for side, snapshot in sides.items():
            own = [part for part in self._parts(snapshot) if part not in shared]
            tables[side].rows("ledger", f"{side}_own", own)
            tables[side].replaced(f"{side}_replaced", self._parts(snapshot))
        bind_rows(con, "shared_parts", [part.number for part in shared], "BIGINT")
        _steps.run(con, "touched_rows")
        for side in sides:
            tables[side].fetch("ledger", f"{side}_touched", f"{side}_shared")
            both = f"FROM {side}_own UNION ALL BY NAME FROM {side}_shared"
            con.execute(f"CREATE VIEW {side}_entries AS {both}")
        bind(con, first_us=-(2**62), last_us=self.last_us)
        return con

    def write(self, path: Path) -> None:
        write_parquet(self.opened(), _steps.text("differences"), path)

    def _parts(self, snapshot: Snapshot) -> list[Part]:
        """Those that reach back into closed time, or replace rows of one that does."""
        parts = snapshot.parts("ledger")
        early = {part.number for part in parts if part.first_us <= self.last_us}
        return [p for p in parts if p.number in early or not early.isdisjoint(p.replaces)]


def _worded(entry: dict[str, Any]) -> dict[str, str]:
    told = {name: "blank" if value is None else str(value) for name, value in entry.items()}
    del told["currency"]
    return told | {
        "amount": format_money(entry["amount"], entry["currency"]),
        "occurred_at": entry["occurred_at"].isoformat(sep=" ").replace("+00:00", " UTC"),
    }
