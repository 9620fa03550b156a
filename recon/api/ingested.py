"""What an ingest did, and the list of a book's batches."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import date

from recon.api.page import Block, Page, Table, counted
from recon.model.money import format_money
from recon.model.schemas import TableName
from recon.store.manifest import Batch
from recon.store.rereading import notes_of
from recon.store.unclassed import CHOICES, UnclassedWord, table_of, words_of


@dataclass(frozen=True)
class LeftOut:
    """Rows that are no money that moved."""

    reason: str
    rows: int


@dataclass(frozen=True, repr=False)
class Ingested(Page):
    """What one ingest did. ``batch`` is the number that ``retract`` takes."""

    batch: int
    table: TableName
    gateway: str | None
    files: list[str]
    formats: list[str]
    added: int
    updated: int
    skipped: int
    through: date | None
    left_out: list[LeftOut]
    unclassed: list[UnclassedWord]
    notes: list[str]  # what became of its files when they were read again
    removed: int
    changes: list[str]

    @classmethod
    def of(cls, batch: Batch) -> Ingested:
        files = [source.name for source in batch.sources]
        formats = sorted({source.format for source in batch.sources})
        counts = batch.added, batch.updated, batch.skipped
        reasons = sum((Counter(source.left_out) for source in batch.sources), Counter[str]())
        return cls(
            batch.id,
            batch.table,
            batch.gateway,
            files,
            formats,
            *counts,
            batch.through,
            [LeftOut(*reason) for reason in reasons.most_common()],
            words_of(batch),
            notes_of(batch),
            batch.removed,
            list(batch.changes),
        )

    @property
    def origin(self) -> str:
        return self.files[0] if len(self.files) == 1 else counted(len(self.files), "file")

    def blocks(self) -> list[Block]:
        removed = f"{self.removed:,} removed, " if self.removed else ""
        blocks: list[Block] = [
            f"Batch {self.batch}, {self.table} from {self.origin} ({', '.join(self.formats)}): "
            f"{counted(self.added, 'row')} added, {self.updated:,} updated, "
            f"{removed}{self.skipped:,} already held.",
            *(f"Changed: {change}." for change in self.changes),
        ]
        if self.left_out:
            title = f"Left out {counted(sum(r.rows for r in self.left_out), 'row')}:"
            reasons = [(f"{r.rows:,}", r.reason) for r in self.left_out]
            blocks.append(Table(title, ("rows", "why"), reasons, [0]))
        if self.unclassed:
            words = [
                (w.word, f"{w.rows:,}", format_money(w.amount, w.currency), w.setting)
                for w in self.unclassed
            ]
            headers = ("word", "rows", "sum", f"setting under {table_of(self.gateway)}")
            title = "Kept as adjustments, since their kind is not known:"
            blocks += [Table(title, headers, words, [1, 2]), CHOICES]
        return [*blocks, *self.notes]


def batches_table(company: str, batches: list[Ingested]) -> Block:
    if not batches:
        return f"The book of {company} holds no batches yet."
    rows = [
        (b.batch, b.table, b.gateway, f"{b.added:,}", f"{b.updated:,}", f"{b.skipped:,}", b.origin)
        for b in batches[-50:]
    ]
    headers = ("batch", "table", "gateway", "added", "updated", "skipped", "from")
    title = f"The book of {company} holds {counted(len(batches), 'batch')}"
    return Table(
        title + (", last:" if len(rows) < len(batches) else ":"), headers, rows, [0, 3, 4, 5]
    )
