"""What an ingest did, and the list of a book's batches."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

from recon.api.page import Block, Page, Table, counted
from recon.model.schemas import TableName
from recon.store.manifest import Batch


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

    @classmethod
    def of(cls, batch: Batch) -> Ingested:
        files = [source.name for source in batch.sources]
        formats = sorted({source.format for source in batch.sources})
        counts = batch.added, batch.updated, batch.skipped
        return cls(batch.id, batch.table, batch.gateway, files, formats, *counts, batch.through)

    @property
    def origin(self) -> str:
        return self.files[0] if len(self.files) == 1 else counted(len(self.files), "file")

    def blocks(self) -> list[Block]:
        return [
            f"Batch {self.batch}, {self.table} from {self.origin} ({', '.join(self.formats)}): "
            f"{counted(self.added, 'row')} added, {self.updated:,} updated, "
            f"{self.skipped:,} already held."
        ]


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
