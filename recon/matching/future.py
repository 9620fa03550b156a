"""Rows that are dated after they came. No run judges them, so only an alert can tell of them."""

from collections.abc import Iterator
from datetime import datetime

from recon.matching.inputs import SIDES
from recon.matching.stored import Alert
from recon.matching.work import Work
from recon.model.calendars import add_business_days, end_of, epoch_us
from recon.model.money import format_money
from recon.model.sql import create_table
from recon.store.manifest import Part
from recon.store.snapshot import Snapshot
from recon.store.tables import Tables


def future_alerts(
    work: Work, snapshot: Snapshot, tables: Tables, as_of: datetime
) -> Iterator[Alert]:
    """Only the parts whose newest row is that late are read."""
    limits = {
        part.number: found
        for table in SIDES
        for part in snapshot.parts(table)
        if part.last_us > epoch_us(as_of) and (found := list(_limits(snapshot, part, as_of)))
    }
    if not limits:
        return
    for table in SIDES:
        parts = [part for part in snapshot.parts(table) if part.number in limits]
        tables.rows(table, f"ahead_{table}", parts)
    shape = {"part": "BIGINT", "gateway": "VARCHAR", "limit_us": "BIGINT"}
    create_table(work.con, "part_limits", [row for rows in limits.values() for row in rows], shape)
    for row in work.rows("future_dated"):
        is_entry = row["side"] == "ledger"
        name = f"Transaction {row['id']}" if is_entry else f"The {row['gateway']} line {row['id']}"
        others = f" So {'are' if row['rows'] > 2 else 'is'} {row['rows'] - 1:,} more."
        yield Alert(
            "future_dated",
            f"{name} of {format_money(row['amount'], row['currency'])} ({row['source_file']}) is "
            f"dated {row['day']}, well after it came into the book, and is not judged until then."
            f"{others * (row['rows'] > 1)} Correct the date and ingest it again with --supersede"
            f"{', or reverse the entry on that date' * is_entry}.",
        )


def _limits(snapshot: Snapshot, part: Part, as_of: datetime) -> Iterator[dict[str, object]]:
    """For each gateway, the last moment that a row of this part may have, if one passes it."""
    zone = snapshot.settings.zone
    came_on = _came_at(snapshot, part).astimezone(zone).date()
    for name, gateway in snapshot.settings.gateways.items():
        due = add_business_days(came_on, gateway.window_days, gateway.calendar)
        limit_us = epoch_us(max(end_of(due, zone), as_of))
        if part.last_us > limit_us:
            yield {"part": part.number, "gateway": name, "limit_us": limit_us}


def _came_at(snapshot: Snapshot, part: Part) -> datetime:
    """Posts that are still in the journal have no batch, and go by its newest event."""
    batches = snapshot.manifest.batches.values()
    seq = next((batch.id for batch in batches if batch.part is part), snapshot.seq)
    ((at,),) = snapshot.journal.execute("SELECT at FROM events WHERE seq = ?", (seq,))
    return datetime.fromisoformat(at)
