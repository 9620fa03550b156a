"""The tables that a close seals, and their bytes.

A seal must verify in every later release, so these columns and this encoding never change.
"""

import hashlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from recon.closing.periods import Period
from recon.closing.records import carries_of, closes_of
from recon.model.calendars import TICK, epoch_us
from recon.model.progress import Progress
from recon.model.schemas import SCHEMAS, TableName
from recon.model.sql import Connection, Steps, bind, create_table, quoted
from recon.store.manifest import Part
from recon.store.snapshot import Snapshot
from recon.store.tables import Tables, scan

ENTRY = "ledger_entry_id transaction_id account amount currency external_ref occurred_at"
_INTEGERS = {"amount", "fee", "original_amount", "difference", "seq", "batch"}
_SLICE_ROWS = 1_500_000  # sorted at once, which bounds the memory that a close takes
_steps = Steps(__file__)


@dataclass(frozen=True)
class Section:
    """``table`` is the stored table that it is cut from, if it may be large."""

    name: str
    columns: str
    order: str
    table: TableName | None = None

    @property
    def query(self) -> str:
        return f"SELECT {_listed(self.columns)} FROM sealed_{self.name} ORDER BY {self.sorting}"

    @property
    def sorting(self) -> str:
        return _listed(self.order)


SECTIONS = (
    Section("entries", ENTRY, "occurred_at ledger_entry_id", "ledger"),
    Section("notes", "ledger_entry_id corrects memo", "occurred_at ledger_entry_id", "ledger"),
    Section(
        "settlements",
        "gateway settlement_line_id external_ref kind amount fee currency reported_at payout_id "
        "original_amount original_currency original_ref",
        "reported_at settlement_line_id gateway",
        "settlements",
    ),
    Section(
        "bank",
        "bank_line_id account amount currency booked_on reference description",
        "booked_on bank_line_id",
    ),
    Section(
        "in_transit",
        "break_id gateway bucket external_ref difference currency occurred_at due",
        "occurred_at break_id",
    ),
    Section("decisions", "seq recorded_at body", "seq"),
    Section(
        "prior_period",
        f"seq carried_at who why change version {ENTRY}",
        "seq ledger_entry_id version",
    ),
    Section("sources", "batch feed gateway name sha256", "batch name sha256"),
)


class Sealed:
    """One period of one snapshot, as the views ``sealed_NAME`` on ``con``."""

    def __init__(self, snapshot: Snapshot, period: Period, in_transit: Path) -> None:
        self.period, self.tables = period, snapshot.tables()
        self.con = con = self.tables.con
        self._rows: dict[TableName, int] = {}
        for table in SCHEMAS:
            parts = [p for p in snapshot.parts(table) if table == "bank" or _reaches(p, period)]
            self.tables.rows(table, f"{table}_rows", parts)
            self._rows[table] = sum(part.count for part in parts)
        con.execute(f"CREATE VIEW sealed_in_transit AS FROM {scan(con, 'carried', [in_transit])}")
        since = max((close.journal_seq for close in closes_of(snapshot)), default=0)
        _load_events(con, snapshot, since)
        load_prior_period(self.tables, snapshot, since)
        bind(con, first_day=period.first_day, last_day=period.last_day)
        _steps.run(con, "sealed", starts_at=period.starts_at, ends_at=period.ends_at)

    def digests(self, state: Progress) -> tuple[dict[str, str], int]:
        """Each section's SHA-256, and the number of entries."""
        digests, counts = {}, {}
        for section in SECTIONS:
            state.step = f"hashing {section.name}"
            digests[section.name], counts[section.name] = self._digest(section)
        return digests, counts["entries"]

    def _digest(self, section: Section) -> tuple[str, int]:
        digest, count = hashlib.sha256(), 0
        hashing: Future[None] | None = None
        with ThreadPoolExecutor(1) as pool:  # one slice is hashed while the next is sorted
            for records in self._slices(section):
                if hashing:
                    hashing.result()
                hashing, count = pool.submit(_absorb, digest, records), count + len(records)
            if hashing:
                hashing.result()
        return digest.hexdigest(), count

    def _slices(self, section: Section) -> Iterator[Any]:
        fields = ", ".join(map(_encoded, section.columns.split()))
        select = f"SELECT concat({fields}, chr(10)) FROM sealed_{section.name}"
        if not section.table:
            yield self.con.sql(f"{select} ORDER BY {section.sorting}").to_arrow_table().column(0)
            return
        time = SCHEMAS[section.table].time
        query = f"{select} WHERE {time} >= $low AND {time} < $high ORDER BY {section.sorting}"
        for low, high in pairwise(self._cuts(self._rows[section.table] // _SLICE_ROWS + 1)):
            yield self.con.sql(query, params={"low": low, "high": high}).to_arrow_table().column(0)

    def _cuts(self, count: int) -> list[datetime]:
        first, after = self.period.starts_at, self.period.ends_at + TICK
        return [*(first + (after - first) // count * n for n in range(count)), after]


def load_prior_period(tables: Tables, snapshot: Snapshot, since: int) -> None:
    """Table ``sealed_prior_period``: the late changes carried forward after ``since``."""
    _steps.run(tables.con, "prior_period_shape")
    for carry in carries_of(snapshot, since):
        source = scan(tables.con, "carry_files", tables.locate([carry.changes]))
        tables.con.execute(
            "INSERT INTO sealed_prior_period BY NAME "
            f"SELECT $seq AS seq, $at AS carried_at, $who AS who, $why AS why, * FROM {source}",
            {"seq": carry.journal_seq, "at": carry.at, "who": carry.who, "why": carry.why},
        )


def _load_events(con: Connection, snapshot: Snapshot, since: int) -> None:
    shape = {"seq": "BIGINT", "recorded_at": "TIMESTAMPTZ", "body": "VARCHAR"}
    found = snapshot.journal.execute(
        "SELECT seq, at, body FROM events WHERE kind = 'decision' AND seq > ? AND seq <= ?",
        (since, snapshot.seq),
    )
    create_table(con, "sealed_decisions", [dict(zip(shape, r, strict=True)) for r in found], shape)
    shape = {"batch": "BIGINT"} | dict.fromkeys(("feed", "gateway", "name", "sha256"), "VARCHAR")
    sources = [
        dict(zip(shape, (b.id, b.table, b.gateway, source.name, source.sha256), strict=True))
        for b in snapshot.manifest.batches.values()
        for source in b.sources
    ]
    create_table(con, "sealed_sources", sources, shape)


def _reaches(part: Part, period: Period) -> bool:
    return part.first_us <= epoch_us(period.ends_at) and part.last_us >= epoch_us(period.starts_at)


def _encoded(column: str) -> str:
    """Arguments of concat(), to which NULL is nothing."""
    name = quoted(column)
    if column.endswith("_at"):
        return f"epoch_us({name}), ','"
    if column in _INTEGERS:
        return f"{name}, ','"
    return f"coalesce(strlen({name}::VARCHAR), 0), ':', {name}, ','"


def _absorb(digest: Any, records: Any) -> None:
    """Arrow keeps a column's strings end to end, so they are hashed where they lie."""
    for chunk in records.chunks:
        if len(chunk):
            text = chunk.cast("large_string")
            _, offsets, data = text.buffers()
            bounds = memoryview(offsets).cast("q")
            digest.update(memoryview(data)[bounds[text.offset] : bounds[text.offset + len(text)]])


def _listed(columns: str) -> str:
    return ", ".join(map(quoted, columns.split()))
