"""Which kept files are due to be read again, and what a corrected reader makes of them.

A feed is corrected whole or not at all. Its files overlap, so two readings side by side could
count the same money twice.
"""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from msgspec.structs import replace

from recon.model.calendars import epoch_us
from recon.model.errors import InputError
from recon.model.money import format_money
from recon.model.progress import progress
from recon.model.schemas import SCHEMAS
from recon.model.sql import Steps, create_table
from recon.sources.reading import READERS_VERSION
from recon.store.batches import Builder, options_of, read_options
from recon.store.files import fingerprint, staging, writing
from recon.store.manifest import Batch, Correction, Refusal
from recon.store.snapshot import Snapshot
from recon.store.store import Store
from recon.store.tables import Tables

_steps = Steps(__file__)


def next_due(snapshot: Snapshot) -> list[Batch]:
    """The batches of a feed whose settings or readers have changed; or none."""
    feeds = defaultdict(list)
    for batch in snapshot.manifest.batches.values():
        if batch.gateway and batch.gateway not in snapshot.stated.gateways:
            raise InputError(
                f"Batch {batch.id} belongs to the gateway {batch.gateway!r}, which recon.toml no "
                f"longer has. Put [gateways.{batch.gateway}] back, or `recon retract {batch.id}`."
            )
        if not batch.posted:
            feeds[batch.table, batch.gateway].append(batch)
    return next((feed for feed in feeds.values() if _is_due(snapshot, feed)), [])


def is_correction(feed: list[Batch]) -> bool:
    return any(batch.readers_version < READERS_VERSION or batch.refusal for batch in feed)


def correct(store: Store, snapshot: Snapshot, feed: list[Batch]) -> tuple[Batch, ...]:
    """The feed as it now reads, or as it was with its refusals. Nothing, if all is the same."""
    numbers, attempt = {batch.id for batch in feed}, _attempt(snapshot, feed)
    others = [b for b in snapshot.manifest.batches.values() if b.id not in numbers]
    with staging(store.folder, store.durable) as stage, progress("Reading kept files") as state:
        builder, rebuilt, refused = Builder(snapshot, stage, others, state), [], {}
        for batch in feed:
            try:
                with writing(store.folder):  # a full disk is no fault of the file
                    rebuilt.append(builder.build(batch))
            except InputError as error:
                refused[batch.id] = Refusal(str(error), attempt)
        if refused:
            return tuple(replace(batch, refusal=refused.get(batch.id)) for batch in feed)
        corrections = _corrections(snapshot, builder.tables(feed[0]), feed, rebuilt)
        if not corrections and list(map(_beside_rows, feed)) == list(map(_beside_rows, rebuilt)):
            (mark := _unchanged_mark(snapshot, feed)).parent.mkdir(exist_ok=True)
            mark.touch()
            return ()
        stage.publish(file for batch in rebuilt for file in batch.files)
    return tuple(replace(batch, correction=corrections.get(batch.id)) for batch in rebuilt)


def announce(batches: Sequence[Batch]) -> None:
    """Unless the program has set up logging, this goes to standard error."""
    for batch in batches:
        if batch.correction and not is_correction([batch]):
            logging.getLogger("recon").warning(_corrected(batch, batch.correction))


def notes_of(batch: Batch) -> list[str]:
    notes = [_corrected(batch, batch.correction)] if batch.correction else []
    return notes + ([_refused(batch, batch.refusal)] if batch.refusal else [])


def refusals(snapshot: Snapshot, as_of: datetime) -> Iterator[str]:
    """A message for each refused batch whose feed has rows up to ``as_of``."""
    for batch in snapshot.manifest.batches.values():
        if batch.refusal:
            parts = [p for p in snapshot.manifest.parts(batch.table) if p.gateway == batch.gateway]
            if not parts or min(part.first_us for part in parts) <= epoch_us(as_of):
                yield _refused(batch, batch.refusal)


def _is_due(snapshot: Snapshot, feed: list[Batch]) -> bool:
    options = options_of(snapshot.stated, feed[0].table, feed[0].gateway)
    is_reset = any(batch.options != options for batch in feed)
    if not is_correction(feed):
        return is_reset
    if not os.access(snapshot.folder, os.W_OK):  # an auditor's copy opens as it is
        return False
    if refusal := next((batch.refusal for batch in feed if batch.refusal), None):
        return refusal.attempt != _attempt(snapshot, feed)
    return is_reset or not _unchanged_mark(snapshot, feed).exists()


def _attempt(snapshot: Snapshot, feed: list[Batch]) -> str:
    settings, table, gateway = snapshot.stated, feed[0].table, feed[0].gateway
    kept = [
        (batch.id, [source.file.digest for source in batch.sources])
        for batch in feed
        if batch.readers_version < READERS_VERSION
    ]
    chosen = read_options(settings, table, gateway), options_of(settings, table, gateway)
    return fingerprint(READERS_VERSION, chosen, kept)


def _unchanged_mark(snapshot: Snapshot, feed: list[Batch]) -> Path:
    """A second reading that changes nothing is no event, so only the cache remembers it."""
    return snapshot.cache.folder / "unchanged" / _attempt(snapshot, feed)


def _beside_rows(batch: Batch) -> Batch:
    return replace(batch, part=None, readers_version=0)


def _corrections(
    snapshot: Snapshot, tables: Tables, feed: list[Batch], rebuilt: list[Batch]
) -> dict[int, Correction]:
    con, schema = tables.con, SCHEMAS[feed[0].table]
    tables.rows(schema.name, "rows_after")
    snapshot.tables(con).rows(schema.name, "rows_before")
    parts = [{"part": b.part.number, "batch": b.id} for b in (*feed, *rebuilt) if b.part]
    create_table(con, "part_batches", parts, {"part": "BIGINT", "batch": "BIGINT"})
    found = _steps.rows(con, "corrections", id_column=schema.id, columns=list(schema.columns))
    corrections = {}
    for number, group in groupby(found, itemgetter("batch")):
        rows = list(group)
        gained, lost, changed = (sum(r[key] for r in rows) for key in ("gained", "lost", "changed"))
        columns = tuple(c for c in schema.columns if any(c in row["columns"] for row in rows))
        amounts = {row["currency"]: row["moved"] for row in rows if row["moved"]}
        corrections[number] = Correction(gained, lost, changed, columns, amounts)
    return corrections


def _corrected(batch: Batch, correction: Correction) -> str:
    names = batch.sources[0].name + ", ..." * (len(batch.sources) > 1)
    columns = f" in {', '.join(correction.columns)}" if correction.columns else ""
    moved = ", ".join(format_money(amount, code) for code, amount in correction.amounts.items())
    return (
        f"Batch {batch.id} ({names}) was read again, by corrected readers. Rows: "
        f"{correction.gained:,} gained, {correction.lost:,} lost, {correction.changed:,} changed"
        f"{columns}. Their sum {f'moved by {moved}' if moved else 'is the same'}."
    )


def _refused(batch: Batch, refusal: Refusal) -> str:
    return (
        f"Batch {batch.id} would now be refused, so its feed keeps the rows of the earlier "
        f"reading, which may be wrong. {refusal.message} Or take the batch back: "
        f"`recon retract {batch.id}`."
    )
