"""Which table each file belongs to, and the ways in which it can be read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from itertools import count
from pathlib import Path, PurePath

from msgspec.structs import replace

from recon.model.errors import InputError, LayoutError, ReadError
from recon.model.read_options import ReadOptions
from recon.model.schemas import SCHEMAS, TableName
from recon.model.settings import Settings
from recon.model.sql import Connection
from recon.model.sync_settings import FeedName, SyncSettings
from recon.sources import Reading, Request, bank, decoding, read
from recon.sources.plan import exact_path
from recon.store.inputs import Named

_GATEWAYS = ("stripe", "adyen", "paypal", "shopify", "checkout")


@dataclass(frozen=True)
class Way:
    """A reading, under the ``tried`` values of settings that the file cannot be read without."""

    tried: dict[str, str]
    reading: Reading


@dataclass
class Export:
    file: Named
    feed: FeedName  # with a gateway only if the settings say which
    ways: list[Way]  # once they are weighed, the best comes first

    @property
    def name(self) -> str:
        return PurePath(self.file.name).name

    @property
    def reading(self) -> Reading:
        return self.ways[0].reading

    @property
    def maker(self) -> str:
        return _maker(self.reading.format)


class UnreadError(InputError):
    """The file is of this feed, and its reader refuses it."""

    def __init__(self, feed: FeedName, refusal: InputError) -> None:
        super().__init__(str(refusal))
        self.feed, self.refusal = feed, refusal


def view(con: Connection, name: str, table: TableName, ways: Iterable[Way]) -> None:
    """View ``name``: the rows of these readings."""
    columns = ", ".join(f"NULL::{kind} AS {c}" for c, kind in SCHEMAS[table].columns.items())
    scans = [
        f"FROM read_parquet({exact_path(way.reading.rows)}, hive_partitioning = false)"
        for way in ways
    ]
    rows = " UNION ALL BY NAME ".join([f"(SELECT {columns} LIMIT 0)", *scans])
    listed = ", ".join(SCHEMAS[table].columns)
    con.execute(f"CREATE OR REPLACE VIEW {name} AS SELECT {listed} FROM ({rows})")


@dataclass
class Sorter:
    """``gateways`` are the ones that the given settings name."""

    con: Connection
    settings: Settings
    sync: SyncSettings
    gateways: Sequence[str]
    scratch: Path
    currencies: Sequence[str] = ("USD",)
    doubts: list[str] = field(default_factory=list)  # why a file was not taken for a ledger
    _numbers: "count[int]" = field(default_factory=count)

    def as_settlements(self, file: Named) -> Export | None:
        """A gateway's headers are unmistakable, so they are tried first."""
        if stated := self._stated_feed(file):
            return self._export(file, stated) if stated.table == "settlements" else None
        if self._is_statement(file):
            return None
        # A gateway's own settings may be what makes its file readable.
        read_as, refusals = {}, []
        for name in (*self.gateways, None):
            try:
                export = read_as[name] = self._export(file, FeedName("settlements", name))
            except UnreadError as error:
                refusals += [error] * (not isinstance(error.refusal, LayoutError))
                continue
            if name == export.maker or (len(self.gateways) == 1 and name not in _GATEWAYS):
                return export
        if not read_as and refusals:
            raise refusals[0]
        return read_as.get(None) or next(iter(read_as.values()), None)

    def as_ledger_or_bank(self, file: Named) -> Export:
        """A ledger's report also has a bank's columns, but only a ledger has accounts."""
        if stated := self._stated_feed(file):
            return self._export(file, stated)
        if not self._is_statement(file):
            try:
                return self._export(file, FeedName("ledger"))
            except UnreadError as error:
                if not (
                    isinstance(error.refusal, LayoutError) or _wanted(error.refusal) == "account"
                ):
                    raise
                self.doubts.append(str(error))
        try:
            return self._export(file, FeedName("bank"))
        except UnreadError as error:
            if not (isinstance(error.refusal, LayoutError) and error.refusal.columns):
                raise
            raise InputError(
                f"{file.name} is no ledger, gateway or bank export that recon knows. "
                f"Columns found: {error.refusal.columns}. "
                "Leave it out, or say whose it is with ledger.source, bank.source or "
                "gateways.NAME.source, to see what it lacks."
            ) from None

    def _stated_feed(self, file: Named) -> FeedName | None:
        for feed, sources in self.sync.sources.items():
            if any(fnmatch(PurePath(file.name).name, PurePath(s).name) for s in sources):
                return feed
        return None

    def _is_statement(self, file: Named) -> bool:
        return bank.recognises(decoding.head(self._request(file, "bank", self.settings.bank)))

    def _export(self, file: Named, feed: FeedName) -> Export:
        settings = self.settings
        options = {"ledger": settings.ledger, "bank": settings.bank}.get(
            feed.table, settings.gateways.get(feed.gateway or "")
        ) or ReadOptions(source_timezone=settings.source_timezone)
        try:
            return Export(file, feed, self._ways(file, feed.table, options, {}))
        except InputError as error:
            raise UnreadError(feed, error) from None

    def _ways(
        self, file: Named, table: TableName, options: ReadOptions, tried: dict[str, str]
    ) -> list[Way]:
        try:
            return [Way(tried, read(self.con, self._request(file, table, options)))]
        except InputError as error:
            refusal, name = error, _wanted(error)
        if not name or getattr(options, name) != getattr(ReadOptions(), name):
            raise refusal
        ways, refusals = [], []
        for value in self._values(name):
            try:
                ways += self._ways(
                    file, table, replace(options, **{name: value}), tried | {name: value}
                )
            except InputError as error:
                refusals.append(error)
        if not ways:
            raise next((error for error in refusals if _wanted(error) != name), refusal)
        return ways

    def _values(self, name: str) -> Sequence[str]:
        return {
            "encoding": ("cp1252", "utf-16"),
            "currency": self.currencies,
            "date_format": ("%m/%d/%Y", "%d/%m/%Y", "%y/%m/%d"),
            "decimal_mark": (".", ","),
            "source_timezone": (self.settings.timezone,),
        }.get(name, ())

    def _request(self, file: Named, table: TableName, options: ReadOptions) -> Request:
        return Request(
            SCHEMAS[table],
            file.path,
            file.name,
            self.scratch / f"{next(self._numbers)}.parquet",
            options,
            self.settings.mappings,
            self.settings.timezone,
            as_is=True,
            is_extract=self.settings.ledger.extract,
        )


def _wanted(refusal: InputError) -> str | None:
    return refusal.wants if isinstance(refusal, ReadError) else None


def _maker(format: str) -> str:
    if format in ("canonical", "parquet"):
        return "default"
    return next((name for name in _GATEWAYS if format.startswith(f"{name}-")), format)
