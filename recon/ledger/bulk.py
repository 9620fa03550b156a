"""Posting a frame of legs: an ingest, under the rules that every post obeys."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from recon.ledger.lookup import define_claims, open_charges
from recon.ledger.periods import refuse_closed
from recon.ledger.poster import Posted, key_in_use, refuse_external
from recon.ledger.refunds import over_refund
from recon.ledger.transactions import unknown_account
from recon.model.errors import ChangedRowError, InputError, RefusedError
from recon.model.sql import Steps
from recon.store import ingest
from recon.store.manifest import Batch
from recon.store.snapshot import Snapshot
from recon.store.store import Store
from recon.store.tables import Tables
from recon.store.totals import load_totals

if TYPE_CHECKING:
    import polars as pl

_steps = Steps(__file__)


def post_frame(store: Store, frame: pl.DataFrame) -> Posted:
    """One row a leg, in the ledger's canonical columns. ``transaction_id`` is the key."""
    refuse_external(store.settings)
    if frame.is_empty():
        return Posted(0, 0)
    frame, added = _completed(frame), 0

    def guard(snapshot: Snapshot, tables: Tables, batch: Batch) -> Callable[[Snapshot], bool]:
        nonlocal added
        added = _check(snapshot, tables, batch, frame)

        def still_holds(now: Snapshot) -> bool:
            # Posts that arrived meanwhile matter only if they could take from the same charges.
            closed = now.journal.events("close", after=snapshot.seq)
            return not closed and not _shares_a_reference(now, snapshot, frame)

        return still_holds

    try:
        ingest.ingest(store, "ledger", frame, posted=True, guard=guard)
    except ChangedRowError as error:
        raise RefusedError(
            f"Nothing was posted: {error.problem} To change a transaction, reverse it and post "
            "the right one under a new key."
        ) from None
    return Posted(added, frame["transaction_id"].n_unique() - added)


def _completed(frame: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    required = ("transaction_id", "account", "amount", "currency", "occurred_at")
    if missing := [name for name in required if name not in frame.columns]:
        raise InputError(f"The frame lacks {', '.join(missing)}. Give one row a leg.")
    if not frame.schema["amount"].is_integer():
        raise InputError(f"The frame's amount is {frame.schema['amount']}. Give whole minor units.")
    frame = frame.with_columns(pl.col("transaction_id").cast(pl.String).str.strip_chars())
    number = pl.int_range(1, pl.len() + 1).over("transaction_id")
    defaults = {
        "ledger_entry_id": pl.format("{}:{}", "transaction_id", number),
        "external_ref": pl.lit(None, pl.String),
    }
    return frame.with_columns(**{k: v for k, v in defaults.items() if k not in frame.columns})


def _check(snapshot: Snapshot, tables: Tables, batch: Batch, frame: pl.DataFrame) -> int:
    """Refuse what may not be posted, and count the new transactions."""
    con, new = tables.con, [batch.part] if batch.part else []
    tables.rows("ledger", "new_entries", new)
    if batch.overlaps:
        snapshot.tables(con).rows("ledger", "held_entries")
        con.register("given", frame.select("transaction_id", "ledger_entry_id").to_arrow())
        for (key,) in _steps.run(con, "bulk_reused").fetchall():
            raise key_in_use(key)
    if not batch.part:
        return 0
    refuse_closed(snapshot, "An entry of the frame", batch.part.first_us)
    load_totals(tables, "ledger", "new_totals", new)
    for (account,) in con.execute("SELECT DISTINCT account FROM new_totals ORDER BY 1").fetchall():
        if account not in snapshot.settings.chart:
            raise InputError(f"Nothing was posted. {unknown_account(account)}")
    define_claims(con, snapshot.settings)
    open_charges(tables, tables.parts("ledger"), snapshot)
    for fault in _steps.run(con, "bulk_over_refund").fetchall():
        raise over_refund(*fault)
    return int(
        con.execute("SELECT count(DISTINCT transaction_id) FROM new_entries").fetchall()[0][0]
    )


def _shares_a_reference(now: Snapshot, then: Snapshot, frame: pl.DataFrame) -> bool:
    import polars as pl

    query = "SELECT DISTINCT external_ref FROM posted WHERE seq > ? AND external_ref IS NOT NULL"
    recent = [ref for (ref,) in now.journal.execute(query, (then.manifest.posted_upto,))]
    references = frame["external_ref"].cast(pl.String).str.strip_chars()
    return bool(recent) and references.is_in(recent).any()
