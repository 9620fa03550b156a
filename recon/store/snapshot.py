"""A book as it stood at one sequence number of its journal."""

from collections.abc import Iterable
from functools import cached_property
from itertools import product
from pathlib import Path

from recon.model.schemas import LEDGER, SCHEMAS, TableName
from recon.model.settings import Settings
from recon.model.sql import Connection, Steps, bind_rows
from recon.store.cache import Cache
from recon.store.files import File, check_ahead, check_present, fingerprint, verified
from recon.store.journal import Journal
from recon.store.manifest import PENDING, Manifest, Part
from recon.store.reported import completed
from recon.store.segments import name_of, segments_of
from recon.store.tables import Tables, book_connection, write_parquet

POSTED = "posted"  # the source_file of entries that recon posted itself
_steps = Steps(__file__)
_POSTED_SHAPE = {
    "occurred_us" if column == LEDGER.time else column: "BIGINT" if column == LEDGER.time else kind
    for column, kind in LEDGER.columns.items()
}


class Snapshot:
    """``stated`` is recon.toml; ``settings`` has also what the ledger's reports settle."""

    def __init__(
        self,
        folder: Path,
        journal: Journal,
        cache: Cache,
        settings: Settings,
        seq: int,
        manifest: Manifest,
    ) -> None:
        self.folder, self.journal, self.cache = folder, journal, cache
        self.stated, self.seq, self.manifest = settings, seq, manifest
        self.settings = completed(settings, manifest)

    def parts(self, table: TableName) -> list[Part]:
        stored = self.manifest.parts(table)
        return [*stored, self.pending] if table == "ledger" and self.pending else stored

    def tables(self, con: Connection | None = None) -> Tables:
        """Views of this snapshot's rows, on a new connection unless one is given."""
        check_present(self.folder, (f for b in self.manifest.batches.values() for f in b.files))
        return Tables(
            con or book_connection(self.settings),
            self.settings,
            self.parts,
            lambda files: verified(self.folder, files),
            self.cache,
        )

    def check_ahead(self, tables: Iterable[TableName], *names: str, rows: bool = False) -> None:
        """Start on the hashes of derived files that are about to be read, or of the ``rows``."""
        files = []
        for table in tables:
            parts = [part for part in self.manifest.parts(table) if part.rows.checked]
            files += [(self.folder / part.rows.path, part.rows.digest) for part in parts if rows]
            for name, segment in product(names, segments_of(parts)):
                files += self.cache.held(name_of(segment), name)
        check_ahead(files)

    def sweep_cache(self) -> None:
        """Forget the derived files of segments that have become part of larger ones."""
        segments = (s for table in SCHEMAS for s in segments_of(self.manifest.parts(table)))
        self.cache.sweep(days=7, kept=set(map(name_of, segments)))

    def verify_files(self) -> None:
        """Check the whole journal, and the hash of every file that this snapshot rests on."""
        self.journal.check()
        verified(self.folder, {f for batch in self.manifest.batches.values() for f in batch.files})

    @cached_property
    def pending(self) -> Part | None:
        """The single posts that are only in the journal so far, as a part like any other."""
        legs = self.journal.legs(self.manifest.posted_upto, self.seq)
        if not legs:
            return None

        def write(path: Path) -> None:
            con = book_connection(self.settings)
            rows = [dict(zip(_POSTED_SHAPE, leg, strict=True)) for leg in legs]
            bind_rows(con, "posted", rows, _POSTED_SHAPE)
            write_parquet(con, _steps.text("posted_rows"), path)

        name = f"{POSTED}-{fingerprint(legs)}"
        self.cache.sweep(f"{POSTED}-")
        path = self.cache.get(name, "rows", None, write)
        times = [leg[list(_POSTED_SHAPE).index("occurred_us")] for leg in legs]
        file = File(str(path), path.stat().st_size, name, checked=False)
        columns = tuple(LEDGER.columns)
        return Part(PENDING, file, columns, len(legs), min(times), max(times), POSTED)
