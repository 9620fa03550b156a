"""Choose the rows that go through the rules, and sum the pairs that plainly agree.

A run looks at every row of the *recent* segments: those that are new, changed or reach past either
run's as_of. Of the *older* ones it takes the stored run's sums, and only the rows that were ruled
then or that a recent row touches. From scratch, every segment is recent.
"""

from datetime import datetime

from recon.matching.inputs import SIDES
from recon.matching.stored import StoredRun
from recon.matching.work import Work
from recon.model.calendars import epoch_us
from recon.model.schemas import TableName
from recon.model.sql import bind, create_table
from recon.store import indexes
from recon.store.manifest import PENDING
from recon.store.segments import Segment, segments_of
from recon.store.tables import PROVENANCE, Tables

# No rule reads these, and text is what makes reading slow.
UNUSED = ("ledger_entry_id", "other_refs", "description", "source_kind", *PROVENANCE)
_INDEXES: dict[str, tuple[TableName, str]] = {
    "leg": ("ledger", "index"),
    "movement": ("ledger", "movements"),
    "line": ("settlements", "index"),
}
_FETCHED: dict[TableName, tuple[str, str]] = {
    "ledger": ("ruled_entry_ids", "ruled_entries"),
    "settlements": ("ruled_line_index", "ruled_lines"),
}


def select_rows(work: Work, tables: Tables, as_of: datetime, before: StoredRun | None) -> None:
    """Give ``ruled_entries`` and ``ruled_lines`` with their text, and make ``bulk_totals``."""
    search = _Search(work, tables, as_of, before).among_older
    work.need("named_refs")
    indexes.hash_texts(work.con, "named_refs", "named_hashes")
    search("leg", "transaction_hash", "compound_transactions")
    search("line", "original_hash", "recent_families")
    search("line", "ref_hash", "recent_families")
    search("line", "ref_hash", "touched_refs")
    search("movement", "ref_hash", "touched_refs")
    search("leg", "transaction_hash", "ruled_transactions")
    work.need("bulk_totals", "ruled_entry_ids")
    for table, (index, name) in _FETCHED.items():
        tables.fetch(table, index, name, UNUSED, held=f"stored_{name}" if before else None)


def open_indexes(tables: Tables) -> None:
    """Give ``movement_index`` and ``line_index``, from which the bulk pairs can be listed."""
    for name in ("movement", "line"):
        table, file = _INDEXES[name]
        indexes.index_view(tables, table, f"{name}_index", file=file)


class _Search:
    """Gives the views ``indexed_legs``, ``_movements`` and ``_lines``, and adds older rows."""

    def __init__(
        self, work: Work, tables: Tables, as_of: datetime, before: StoredRun | None
    ) -> None:
        self.work, self.tables, con = work, tables, work.con
        self.older: dict[TableName, list[Segment]] = {}
        recent = {}
        for table, rows in zip(SIDES, ("legs", "lines"), strict=True):
            parts, seen = tables.parts(table), before.parts[table] if before else {}
            since_us = epoch_us(min(before.as_of, as_of) if before else as_of)
            new = [part for part in parts if part.number == PENDING or part.number not in seen]
            changed = {number for part in new for number in (part.number, *part.replaces)}
            changed |= {part.number for part in parts if part.last_us > since_us}
            segments = segments_of(parts)
            recent[table] = [s for s in segments if any(part.number in changed for part in s)]
            self.older[table] = [s for s in segments if all(p.number not in changed for p in s)]
            if len(parts) > 1:
                work.present.add("several files")
            elif "several files" not in work.present:
                indexes.index_view(tables, table, f"checks_of_{rows}", file="checks", live=False)
            tables.replaced(f"replaced_{rows}", parts)
            tables.replaced(f"replaced_{rows}_before", [p for p in parts if p.number in seen])
        numbers = [
            {"side": table, "number": part.number, "is_recent": segments is recent}
            for segments in (recent, self.older)
            for table in SIDES
            for segment in segments[table]
            for part in segment
            if before and part.number in before.parts[table]
        ]
        # Writers to two tables at once may give their parts the same number.
        shape = {"side": "VARCHAR", "number": "BIGINT", "is_recent": "BOOLEAN"}
        create_table(con, "stored_parts", numbers, shape)
        bind(con, before=before.as_of if before else as_of)
        for name, (table, file) in _INDEXES.items():
            indexes.index_view(tables, table, f"recent_{name}s", recent[table], file, live=False)
            rows = f"FROM recent_{name}s"
            if before:
                older = f"SELECT number FROM stored_parts WHERE side = '{table}' AND NOT is_recent"
                con.execute(
                    f"CREATE TABLE older_{name}s AS "
                    f"FROM stored_ruled_{name}_index WHERE part_of(row_id) IN ({older})"
                )
                rows += f" UNION ALL BY NAME FROM older_{name}s"
            con.execute(f"CREATE VIEW indexed_{name}s AS {rows}")

    def among_older(self, name: str, column: str, wanted: str) -> None:
        """Add the older rows whose ``column`` holds a hash that the step ``wanted`` gives."""
        (table, file), con = _INDEXES[name], self.work.con
        if not self.older[table]:
            return
        self.work.need(wanted)
        # The stored run kept every row under the references and transactions that it ruled.
        kept = "stored_ruled_transactions" if name == "leg" else "stored_ruled_refs"
        kept += " LIMIT 0" * (column == "original_hash")
        searched = f"searched_{name}_{column}"
        con.execute(f"CREATE TABLE IF NOT EXISTS {searched} AS FROM {kept}")
        [(count,)] = con.execute(
            f"CREATE OR REPLACE TABLE sought AS FROM {wanted} EXCEPT FROM {searched}"
        ).fetchall()
        if count:
            con.execute(f"INSERT INTO {searched} FROM sought")
            indexes.search(self.tables, table, self.older[table], file, column, "sought", "hits")
            older = f"older_{name}s"
            con.execute(f"INSERT INTO {older} BY NAME FROM hits ANTI JOIN {older} USING (row_id)")
