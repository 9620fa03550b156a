"""The part of a book that the rest builds on: its folder, and taking rows in."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recon.api.page import Block, Page, Table, counted
from recon.model.calendars import parse_date
from recon.model.errors import InputError
from recon.model.money import LIMIT_MINOR, currency_code
from recon.model.schemas import TableName
from recon.model.settings import Settings
from recon.store import ingest
from recon.store.inputs import Inputs, is_database, listed
from recon.store.manifest import Balance, Batch
from recon.store.snapshot import Snapshot
from recon.store.store import Store

if TYPE_CHECKING:
    import polars as pl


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


class Ingesting(Page):
    def __init__(self, store: Store) -> None:
        self.store = store

    @property
    def folder(self) -> Path:
        return self.store.folder

    @property
    def settings(self) -> Settings:
        return self.store.settings

    def snapshot(self) -> Snapshot:
        """The book now. If a setting for reading files has changed, they are read again first."""
        return ingest.current(self.store)

    def ingest_ledger(
        self, source: Inputs, *, through: str | date | None = None, supersede: bool = False
    ) -> Ingested:
        """Take in a path, a glob, a Polars frame, a PostgreSQL URL, or a list of them."""
        sources = listed(source)
        if through is None and any(map(is_database, sources)):  # a live ledger reaches today
            through = datetime.now(self.settings.zone).date()
        return self._ingest("ledger", sources, None, through, supersede)

    def ingest_settlements(
        self,
        source: Inputs,
        *,
        gateway: str | None = None,
        through: str | date | None = None,
        supersede: bool = False,
    ) -> Ingested:
        """``through`` says that the feed is complete to that date, though its rows end sooner."""
        name = self.settings.gateway_name(gateway)
        return self._ingest("settlements", source, name, through, supersede)

    def ingest_bank(
        self, source: Inputs, *, through: str | date | None = None, supersede: bool = False
    ) -> Ingested:
        return self._ingest("bank", source, None, through, supersede)

    def retract(self, batch: int) -> Ingested:
        """Take a batch back. Rows that a later batch also brought stay."""
        return Ingested.of(ingest.retract(self.store, batch))

    def record_balance(
        self, day: str | date, amount: int, currency: str, *, gateway: str | None = None
    ) -> Balance:
        """Record, in minor units, what the gateway says that it held at the end of a day."""
        if type(amount) is not int or abs(amount) > LIMIT_MINOR:
            raise InputError(f"{amount!r} is not a 64-bit whole number. Give minor units: 2813.")
        name = self.settings.gateway_name(gateway)
        balance = Balance(name, parse_date(day), currency_code(currency), amount)
        self.store.journal.append("balance", balance)
        return balance

    def ingests(self) -> list[Ingested]:
        """The batches that the book holds, oldest first."""
        return [Ingested.of(batch) for batch in self.store.snapshot().manifest.batches.values()]

    @property
    def batches(self) -> pl.DataFrame:
        import polars as pl

        return pl.DataFrame(self.ingests(), infer_schema_length=None)

    def blocks(self) -> list[Block]:
        rows = [
            (
                b.batch,
                b.table,
                b.gateway,
                f"{b.added:,}",
                f"{b.updated:,}",
                f"{b.skipped:,}",
                b.origin,
            )
            for b in self.ingests()
        ]
        name = self.settings.company or self.folder.name
        if not rows:
            return [f"The book of {name} holds no batches yet."]
        headers = ("batch", "table", "gateway", "added", "updated", "skipped", "from")
        title = f"The book of {name} holds {counted(len(rows), 'batch')}"
        return [
            Table(title + (", last:" if len(rows) > 50 else ":"), headers, rows[-50:], [0, 3, 4, 5])
        ]

    def _ingest(
        self,
        table: TableName,
        source: Inputs,
        gateway: str | None,
        through: str | date | None,
        supersede: bool,
    ) -> Ingested:
        day = None if through is None else parse_date(through)
        options: dict[str, Any] = {"gateway": gateway, "through": day, "supersede": supersede}
        return Ingested.of(ingest.ingest(self.store, table, source, **options))
