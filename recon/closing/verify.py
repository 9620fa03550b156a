"""Recompute every close from the stored rows, and compare closed entries with a fresh export."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from recon.closing.changes import Changes, accepted, listed
from recon.closing.records import Close, Marker, carries_of, closes_of
from recon.closing.sections import Sealed
from recon.model.calendars import TICK, epoch_us
from recon.model.errors import DamagedBookError
from recon.model.progress import progress
from recon.model.sql import Steps, bind
from recon.store import ingest
from recon.store.files import verified
from recon.store.inputs import Inputs
from recon.store.manifest import Source
from recon.store.snapshot import POSTED, Snapshot
from recon.store.store import Store

_steps = Steps(__file__)


@dataclass(frozen=True)
class Checked:
    """A close, with each way in which the book no longer bears it out."""

    marker: Marker
    faults: list[str]


def check_files(snapshot: Snapshot) -> None:
    """Every stored file must match its digest, and every kept file its SHA-256."""
    snapshot.verify_files()
    verified(snapshot.folder, [close.in_transit for close in closes_of(snapshot)])
    verified(snapshot.folder, [carry.changes for carry in carries_of(snapshot)])

    def check(source: Source) -> None:
        with (path := snapshot.folder / source.file.path).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != source.sha256:
                raise DamagedBookError(
                    f"The kept file {path} no longer matches its SHA-256. Restore it from a backup."
                )

    kept = {s.file: s for batch in snapshot.manifest.batches.values() for s in batch.sources}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(check, kept.values()))


def reopened(store: Store, close: Close) -> Sealed:
    snapshot = store.snapshot(close.journal_seq)
    (in_transit,) = snapshot.tables().locate([close.in_transit])
    return Sealed(snapshot, close.period, in_transit)


def recompute(store: Store, close: Close) -> Checked:
    try:
        return Checked(close.marker, list(_faults(store, close)))
    except DamagedBookError as error:
        return Checked(close.marker, [str(error)])


def compare(store: Store, snapshot: Snapshot, closes: list[Close], export: Inputs) -> Changes:
    """How an export of the company's own ledger differs from these periods as they were closed.

    Changes that have been carried forward are expected in it. Entries that recon itself posted
    into an ingested ledger may be absent from it.
    """
    with tempfile.TemporaryDirectory(prefix="recon-") as folder:
        Store.create(Path(folder))
        scratch = Store(Path(folder), snapshot.stated)
        # An export that was tampered with may not balance, and must be read all the same.
        ingest.ingest(scratch, "ledger", export, must_balance=False)
        book = accepted(store, snapshot)
        tables = book.tables()
        tables.rows("ledger", "held_entries")
        scratch.snapshot().tables(tables.con).rows("ledger", "new_entries")
        is_own = all(batch.posted for batch in book.manifest.of("ledger"))
        bind(
            tables.con, first_us=epoch_us(closes[0].starts_at), last_us=epoch_us(closes[-1].ends_at)
        )
        _steps.run(tables.con, "expected_entries", excused="" if is_own else POSTED)
        return listed(tables.con, _steps.text("differences"))


def _faults(store: Store, close: Close) -> Iterator[str]:
    snapshot = store.snapshot(close.journal_seq)
    with progress(f"Verifying {close.period}") as state:
        digests, entry_count = reopened(store, close).digests(state)
    digests["settings"] = hashlib.sha256(close.settings.encode()).hexdigest()
    if (digests.pop("entries"), entry_count) != (close.checksum, close.entry_count):
        yield "Its stored entries no longer give its checksum."
    for name, digest in digests.items():
        if close.digests.get(name) != digest:
            yield f"Its sealed {name} are not what they were at the close."
    if close.computed_seal() != close.seal:
        yield "Its marker does not give its seal."
    links = [(last.seal, last.ends_at + TICK) for last in closes_of(snapshot)[-1:]]
    if (close.previous_seal, close.starts_at) != next(iter(links), ("", close.starts_at)):
        yield "It does not follow from the close before it."
