"""Point lookups in a long ledger: sorted files beside each part, and the journal's own indexes."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

from recon.ledger.transactions import Entry
from recon.model.settings import Settings
from recon.model.sql import Connection, Steps, bind_rows
from recon.store.files import fingerprint
from recon.store.manifest import Part
from recon.store.snapshot import Snapshot
from recon.store.tables import Tables, scan, write_parquet

_steps = Steps(__file__)


class Lookup:
    """Good for as long as ``state_of`` gives the same. Single posts are read from the journal."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.state, self.journal = state_of(snapshot), snapshot.journal
        self._snapshot, base = snapshot, snapshot.tables()
        stored = snapshot.manifest.parts("ledger")
        self.tables = Tables(base.con, base.settings, lambda _: stored, base.locate, base.cache)
        self.con = base.con
        self.con.execute("SET parquet_metadata_cache = true")
        define_claims(self.con, snapshot.settings)
        self._parts, self._posts_from = _stored(snapshot)
        self._views: dict[str, list[Path]] = {}

    def prepare(self, name: str) -> None:
        """Open the view ``keys`` or ``charges``. The first time for a part, that sorts it."""
        if name not in self._views or not all(path.exists() for path in self._views[name]):
            self._views[name] = (
                open_keys(self.tables, self._parts)
                if name == "keys"
                else open_charges(self.tables, self._parts, self._snapshot)
            )

    def entries(self, keys: Collection[str]) -> dict[str, list[Entry]]:
        """For each key that is used up, the entries that use it."""
        found = defaultdict(list)
        if rows := self._matching("keys", "row_id", keys):
            bind_rows(self.con, "wanted_rows", [row_id for (row_id,) in rows], "BIGINT")
            self.con.execute(
                "CREATE OR REPLACE TABLE wanted AS "
                "SELECT unnest(getvariable('wanted_rows')) AS row_id"
            )
            self.tables.fetch("ledger", "wanted", "found")
            for entry in map(Entry._make, _steps.run(self.con, "fetched_entries").fetchall()):
                for key in {entry.transaction_id, entry.ledger_entry_id.rpartition(":")[0]}:
                    if key in keys:
                        found[key].append(entry)
        for entry in self.posted(keys=keys):
            found[entry.transaction_id].append(entry)
        return dict(found)

    def claims(self, references: Collection[str]) -> list[tuple[str, str, int]]:
        """Reference, currency and amount of each stored claim on these charges."""
        named = {_key_of(reference): reference for reference in references}
        rows = self._matching("charges", "key, currency, amount", references)
        return [(named[key], currency, amount) for key, currency, amount in rows]

    def posted(self, keys: Collection[str] = (), references: Collection[str] = ()) -> list[Entry]:
        values = {
            "keys": json.dumps(list(keys)),
            "refs": json.dumps(list(references)),
            "after": self._posts_from,
        }
        return list(map(Entry._make, self.journal.execute(_steps.text("posted_entries"), values)))

    def _matching(self, view: str, columns: str, texts: Collection[str]) -> list[Any]:
        if not (self._parts and texts):
            return []
        self.prepare(view)
        # Written out, these integers let the scan skip every row group but one.
        keys = ", ".join(f"{_key_of(text)}::UBIGINT" for text in texts)
        return self.con.execute(f"SELECT {columns} FROM {view} WHERE key IN ({keys})").fetchall()


def state_of(snapshot: Snapshot) -> object:
    return snapshot.settings, _stored(snapshot), snapshot.manifest.versions.get("settlements")


def define_claims(con: Connection, settings: Settings) -> None:
    for name, accounts in _roles(settings).items():
        bind_rows(con, name, accounts, "VARCHAR")
    _steps.run(con, "macros")


def open_keys(tables: Tables, parts: list[Part]) -> list[Path]:
    """View ``keys``. The paths of the files behind it are returned."""
    return tables.derived("ledger", "keys", _steps.text("keys"), parts)


def open_charges(tables: Tables, parts: list[Part], lines: Snapshot) -> list[Path]:
    """View ``charges``: all that these parts add to or take from each charge, by its key."""
    recipe = _roles(tables.settings), _steps.text("macros")
    paths = tables.derived("ledger", "claims", _steps.text("claims"), parts, recipe)
    query, settled = _steps.text("linked_claims"), lines.parts("settlements")

    def write(path: Path) -> None:
        lines.tables(tables.con).rows("settlements", "settled_lines")
        write_parquet(tables.con, query, path, compression="uncompressed")

    tables.cache.sweep("linked-")
    owner = f"linked-{fingerprint([path.name for path in paths], parts, settled)}"
    linked = tables.cache.get(owner, "claims", query, write)
    tables.con.execute(
        "CREATE OR REPLACE VIEW charges AS SELECT key, currency, amount FROM claims "
        f"UNION ALL FROM {scan(tables.con, 'linked_files', [linked])}"
    )
    return [*paths, linked]


def _stored(snapshot: Snapshot) -> tuple[list[Part], int]:
    """The parts to search, and the sequence number after which the journal's posts complete them.

    Copies of single posts are left out, however many there are, up to the newest one that an
    ingest has superseded: from then on only the parts know what stands.
    """
    batches = [batch for batch in snapshot.manifest.of("ledger") if batch.part]
    replaced = {number for b in batches if b.part for number in b.part.replaces}
    upto = max((b.posted_upto for b in batches if b.part and b.part.number in replaced), default=0)
    return [b.part for b in batches if b.part and b.posted_upto <= upto], upto


def _roles(settings: Settings) -> dict[str, list[str]]:
    gateways = settings.gateways.values()
    fees = {account for gateway in gateways for account in gateway.fee_accounts}
    expenses = {account for account, kind in settings.chart.items() if kind == "expense"}
    return {
        "clearing_accounts": sorted(gateway.clearing_account for gateway in gateways),
        "bank_accounts": sorted(name for gateway in gateways for name in gateway.bank_accounts),
        "fee_accounts": sorted(fees),
        "loss_accounts": sorted(expenses - fees),
    }


def _key_of(text: str) -> int:
    """As the macro ``key_of`` has it: half of the text's MD5."""
    digest = hashlib.md5(text.encode(), usedforsecurity=False).digest()
    return int.from_bytes(digest[8:], "little")
