"""What the journal says a book holds: batches, the parts that store their rows, and balances."""

from dataclasses import dataclass, field
from datetime import date

import msgspec
from msgspec import Struct

from recon.model.schemas import TableName
from recon.sources.reading import Report, Statement, Unclassed
from recon.store.files import File
from recon.store.journal import Event

ROW_EVENTS = ("ingest", "rewrite")
EVENTS = (*ROW_EVENTS, "balance")

PENDING = 0  # the number of the part that stands for posts not yet moved to Parquet

STATEMENT_SHAPE = {
    "account": "VARCHAR",
    "currency": "VARCHAR",
    "first_day": "DATE",
    "last_day": "DATE",
    "opening": "HUGEINT",
    "closing": "HUGEINT",
}


class Source(Struct, frozen=True):
    """A file as the user gave it."""

    name: str
    sha256: str
    file: File
    format: str = ""
    left_out: dict[str, int] = {}  # rows, by their reason
    unclassed: tuple[Unclassed, ...] = ()


class Part(Struct, frozen=True):
    """One immutable Parquet file of canonical rows. A ledger part holds whole transactions.

    ``replaced`` lists the row_ids of the older rows that this part's rows stand in for.
    """

    number: int
    rows: File
    columns: tuple[str, ...]
    count: int
    first_us: int
    last_us: int
    source: str
    gateway: str | None = None
    first_row: int = 1  # a person's number for the first row, where the file has no source_row
    replaced: File | None = None
    replaces: tuple[int, ...] = ()

    @property
    def files(self) -> tuple[File, ...]:
        return (self.rows, self.replaced) if self.replaced else (self.rows,)


class Refusal(Struct, frozen=True):
    """Why a kept file cannot be read again. ``attempt`` names all that the outcome depends on."""

    message: str
    attempt: str


class Correction(Struct, frozen=True):
    """How a batch's rows changed when a corrected reader read its files again."""

    gained: int
    lost: int
    changed: int
    columns: tuple[str, ...]
    amounts: dict[str, int]  # how far the sum moved, by currency


class Batch(Struct, frozen=True, kw_only=True):
    """One ingest: its files, how they were read, and what came of them."""

    id: int = 0
    table: TableName
    gateway: str | None = None
    sources: tuple[Source, ...] = ()
    through: date | None = None
    supersede: bool = False
    posted: bool = False  # made by recon's own posting, so never retracted or read again
    posted_upto: int = 0  # it holds the single posts up to this sequence number
    options: str = ""
    statements: tuple[Statement, ...] = ()
    reports: tuple[Report, ...] = ()
    part: Part | None = None
    added: int = 0
    updated: int = 0
    skipped: int = 0
    is_whole: bool = False  # it was taken as the whole truth for its dates and accounts
    removed: int = 0
    changes: tuple[str, ...] = ()  # of the held entries that it superseded, in words
    overlaps: bool = False
    readers_version: int = 0
    default_zone: str | None = "UTC"  # of times that name none: only release 0.1.0 assumed one
    refusal: Refusal | None = None
    correction: Correction | None = None

    @property
    def files(self) -> tuple[File, ...]:
        return (*(source.file for source in self.sources), *(self.part.files if self.part else ()))


class Rewrite(Struct, frozen=True):
    """A retraction or a second reading: batches withdrawn, and batches worked out anew."""

    retracted: tuple[int, ...]
    batches: tuple[Batch, ...]


class Balance(Struct, frozen=True):
    """What a gateway said that it held at the end of a day."""

    gateway: str
    day: date
    currency: str
    amount: int


@dataclass(frozen=True)
class Manifest:
    batches: dict[int, Batch] = field(default_factory=dict)
    balances: dict[tuple[str, date, str], Balance] = field(default_factory=dict)
    last_part: int = PENDING
    versions: dict[TableName, int] = field(default_factory=dict)  # each table's newest event

    def after(self, events: list[Event]) -> "Manifest":
        if not events:
            return self
        batches, balances, versions = dict(self.batches), dict(self.balances), dict(self.versions)
        last_part = self.last_part
        for event in events:
            if event.kind == "balance":
                balance = msgspec.convert(event.body, Balance)
                balances[balance.gateway, balance.day, balance.currency] = balance
                continue
            if event.kind == "ingest":
                change = Rewrite((), (msgspec.convert(event.body | {"id": event.seq}, Batch),))
            else:
                change = msgspec.convert(event.body, Rewrite)
            for number in change.retracted:
                versions[batches.pop(number).table] = event.seq
            for batch in change.batches:
                batches[batch.id], versions[batch.table] = batch, event.seq
                last_part = max(last_part, batch.part.number if batch.part else PENDING)
        return Manifest(batches, balances, last_part, versions)

    def of(self, table: TableName) -> list[Batch]:
        return [batch for batch in self.batches.values() if batch.table == table]

    @property
    def reports(self) -> list[Report]:
        """The accounting package's reports, in the order in which they came."""
        return [report for batch in self.of("ledger") for report in batch.reports]

    def parts(self, table: TableName) -> list[Part]:
        return [batch.part for batch in self.of(table) if batch.part]

    @property
    def posted_upto(self) -> int:
        return max((batch.posted_upto for batch in self.batches.values()), default=0)
