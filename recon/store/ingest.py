"""The writes that change which rows a book holds: ingest, retract, and reading files again.

Each does its work outside the lock, on a snapshot. Inside the lock it checks that no other writer
has touched the same table since, and otherwise starts over.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import date

from msgspec.structs import replace

from recon.model.calendars import refuse_future
from recon.model.errors import InputError
from recon.model.progress import progress
from recon.model.schemas import TableName
from recon.model.sql import Steps, create_table
from recon.store import indexes, rereading
from recon.store.batches import Builder, is_held
from recon.store.files import staging
from recon.store.inputs import Inputs, keep_inputs
from recon.store.manifest import Batch, Part, Rewrite, Source
from recon.store.snapshot import POSTED, Snapshot
from recon.store.store import Store
from recon.store.tables import Tables

Guard = Callable[[Snapshot, Tables, Batch], Callable[[Snapshot], bool]]

_steps = Steps(__file__)


def current(store: Store) -> Snapshot:
    """The book now, its kept files read again if their settings or their readers have changed."""
    while True:
        snapshot = store.snapshot()
        if not (feed := rereading.next_due(snapshot)):
            return snapshot
        if not rereading.is_correction(feed):
            _rewrite(store, snapshot, (), feed.__contains__)
            continue
        changed = rereading.correct(store, snapshot, feed)
        if changed and _commit(store, snapshot, Rewrite((), changed)):
            rereading.announce(changed)


def ingest(
    store: Store,
    table: TableName,
    inputs: Inputs,
    *,
    gateway: str | None = None,
    through: date | None = None,
    supersede: bool = False,
    posted: bool = False,
    must_balance: bool = True,
    guard: Guard | None = None,
) -> Batch:
    """``guard`` sees the batch before the lock is taken, and returns the check to make inside it.

    That check refuses by raising, or returns False to have the ingest start over.
    """
    if through:
        refuse_future("--through", through, store.settings.zone)
    with staging(store.folder, store.durable) as stage, progress(f"Ingesting {table}") as state:
        store.snapshot().check_ahead([table], "index")
        state.step = "keeping a copy"
        sources = keep_inputs(inputs, table, stage, current(store))
        if posted:
            sources = tuple(replace(source, name=POSTED) for source in sources)
        draft = Batch(
            table=table,
            gateway=gateway,
            sources=sources,
            through=through,
            supersede=supersede,
            posted=posted,
            default_zone=None,
        )
        while True:
            if table == "ledger":
                move_posts(store)
            snapshot = current(store)
            builder = Builder(snapshot, stage, snapshot.manifest.of(table), state, must_balance)
            # An old export that is still in the inbox must not undo a newer one.
            follows = table == "ledger" and snapshot.settings.ledger.supersede and not posted
            follows = follows and not is_held(draft, builder.held)
            batch = builder.build(replace(draft, supersede=supersede or follows))
            if earlier := _same_as(snapshot, batch):
                return replace(batch, id=earlier.id)
            tables = builder.tables(batch)
            still_holds = guard(snapshot, tables, batch) if guard else None
            stage.publish(batch.files)
            snapshot.sweep_cache()
            with store.journal.locked():
                now = store.snapshot()
                if (
                    _unchanged(snapshot, now, [table])
                    and not (table == "ledger" and _meets_posts(snapshot, now, tables, batch.part))
                    and (still_holds is None or still_holds(now))
                ):
                    return replace(batch, id=store.journal.append("ingest", batch))


def retract(store: Store, number: int) -> Batch:
    """Take a batch back. Later batches that leaned on it are worked out as if it had never come."""
    while True:
        snapshot = store.snapshot()
        batches = snapshot.manifest.batches
        if number not in batches or batches[number].posted:
            problem = (
                f"Batch {number} holds posted entries, which are never removed: reverse them."
                if number in batches
                else f"There is no batch {number} in this book."
            )
            raise InputError(f"{problem} `recon batches` lists the batches.")
        gone = batches[number]

        def leans(batch: Batch, gone: Batch = gone) -> bool:
            same_feed = (batch.table, batch.gateway) == (gone.table, gone.gateway)
            return same_feed and batch.id > gone.id and batch.overlaps

        if _rewrite(store, snapshot, (number,), leans):
            return gone


def move_posts(store: Store) -> None:
    """Copy the single posts that are only in the journal to one Parquet part."""
    while True:
        snapshot = store.snapshot()
        if not (pending := snapshot.pending):
            return
        with staging(store.folder, store.durable) as stage:
            file, sha256 = stage.keep(store.folder / pending.rows.path, always=True)
            part = replace(pending, number=snapshot.manifest.last_part + 1, rows=file)
            batch = Batch(
                table="ledger",
                sources=(Source(POSTED, sha256, file, POSTED),),
                posted=True,
                posted_upto=snapshot.seq,
                part=part,
                added=part.count,
            )
            stage.publish(batch.files)
        with store.journal.locked():
            if _unchanged(snapshot, store.snapshot(), ["ledger"]):
                store.journal.append("ingest", batch)
                return


def _rewrite(
    store: Store, snapshot: Snapshot, retracted: tuple[int, ...], redo: Callable[[Batch], bool]
) -> bool:
    batches = [b for b in snapshot.manifest.batches.values() if b.id not in retracted]
    again = [batch for batch in batches if redo(batch)]
    with staging(store.folder, store.durable) as stage, progress("Reading kept files") as state:
        rebuilt = []
        if again:
            builder = Builder(snapshot, stage, [b for b in batches if not redo(b)], state)
            rebuilt = [builder.build(batch) for batch in again]
        stage.publish(file for batch in rebuilt for file in batch.files)
    return _commit(store, snapshot, Rewrite(retracted, tuple(rebuilt)))


def _commit(store: Store, snapshot: Snapshot, change: Rewrite) -> bool:
    numbers = (*change.retracted, *(batch.id for batch in change.batches))
    tables = {snapshot.manifest.batches[number].table for number in numbers}
    with store.journal.locked():
        if not _unchanged(snapshot, store.snapshot(), tables):
            return False
        store.journal.append("rewrite", change)
        return True


def _unchanged(then: Snapshot, now: Snapshot, tables: Iterable[TableName]) -> bool:
    return all(then.manifest.versions.get(t) == now.manifest.versions.get(t) for t in tables)


def _same_as(snapshot: Snapshot, batch: Batch) -> Batch | None:
    """The batch that this one merely repeats. It is recorded once, so one retract undoes it."""

    def request(b: Batch) -> object:
        return b.gateway, {source.file.digest for source in b.sources}, b.through

    repeated = (b for b in snapshot.manifest.of(batch.table) if request(b) == request(batch))
    return None if batch.part else next(repeated, None)


def _meets_posts(then: Snapshot, now: Snapshot, tables: Tables, part: Part | None) -> bool:
    """Whether a single post that the batch has not seen shares an id with it."""
    posts = now.journal.execute(
        "SELECT ledger_entry_id, transaction_id FROM posted WHERE seq > ?",
        (then.manifest.posted_upto,),
    )
    if not posts or not part:
        return False
    indexes.index_view(tables, "ledger", "new_index", [(part,)])
    create_table(tables.con, "posted_ids", [{"id": n} for p in posts for n in p], {"id": "VARCHAR"})
    indexes.hash_texts(tables.con, "posted_ids", "posted_hashes")
    return bool(_steps.rows(tables.con, "meets_posts"))
