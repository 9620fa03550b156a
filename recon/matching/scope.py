"""Choose the rows that need the full rules, and sum up the rest.

A run from scratch looks at every key. A nightly run looks at the keys that are new or open, with
all that is tied to them, and takes the rest from the stored run.
"""

from datetime import datetime

from recon.matching.inputs import reference_gateways, steps
from recon.matching.stored import StoredRun
from recon.model.calendars import epoch_us
from recon.model.schemas import TableName
from recon.model.sql import bind, bind_rows
from recon.store import indexes
from recon.store.manifest import PENDING
from recon.store.tables import PROVENANCE, Tables

_ROWS_A_RANGE = 1_300_000  # few enough that a range's hash tables stay small
_MOST_RANGES = 48
# No rule reads these, and text is what makes reading slow.
UNUSED = ("ledger_entry_id", "other_refs", "description", "source_kind", *PROVENANCE)


def open_indexes(tables: Tables) -> None:
    indexes.index_view(tables, "ledger", "ledger_index", tables.parts("ledger"))
    indexes.scattered_view(tables)
    indexes.index_view(tables, "settlements", "line_index", tables.parts("settlements"))


def select_rows(tables: Tables, as_of: datetime, before: StoredRun | None, every_row: bool) -> None:
    """Leave ``pair_totals``, ``work_entries`` and ``work_lines`` on the connection."""
    con = tables.con
    open_indexes(tables)
    indexes.links_view(tables, "ledger", "ledger_links", tables.parts("ledger"))
    indexes.links_view(tables, "settlements", "line_links", tables.parts("settlements"))
    steps.run(con, "scope/edges")
    if before:
        bind(con, before=before.as_of, since=min(before.as_of, as_of))
        _open_changes(tables, "ledger", "ledger", before, as_of)
        _open_changes(tables, "settlements", "lines", before, as_of)
    steps.run(con, "scope/seeds" if before else "scope/everything")
    steps.run(con, "scope/families")
    if before:
        steps.run(con, "scope/changes")

    numbers = {part.number: part.gateway for part in tables.parts("settlements")}
    plain = [] if every_row else reference_gateways(tables.settings)
    gateways = (numbers.get(number) for number in range(1, max(numbers, default=0) + 1))
    by_part = [plain.index(name) if name and name in plain else None for name in gateways]
    bind_rows(con, "gateway_of_part", by_part, "UTINYINT")
    bind_rows(con, "plain_gateways", plain, "VARCHAR")
    bind_rows(con, "currencies", indexes.currency_numbers(), "VARCHAR")
    last_us = max(
        (p.last_us for t in ("ledger", "settlements") for p in tables.parts(t)), default=0
    )
    bind(con, cut=as_of if last_us > epoch_us(as_of) else None)
    # A nightly run's rows have been through joins, and are in no order.
    sides = {"ledger": tables.parts("ledger"), "lines": tables.parts("settlements")}
    is_one_part = {side: len(parts) == 1 and not before for side, parts in sides.items()}
    steps.run(con, "scope/plain_pairs", is_one_part=is_one_part)
    rows = 0 if before else sum(part.count for part in tables.parts("settlements"))
    ranges = min(rows // _ROWS_A_RANGE + 1, _MOST_RANGES)
    for number in range(ranges):
        con.execute(
            "SET VARIABLE keys = [$first::UBIGINT, $last::UBIGINT]",
            {"first": number * 2**64 // ranges, "last": (number + 1) * 2**64 // ranges - 1},
        )
        steps.run(con, "scope/plain_range")
    steps.run(con, "scope/odd_rows")

    if before:
        steps.run(con, "scope/carry_over")
    tables.fetch("ledger", "unread_entries" if before else "odd_entries", "work_entries", UNUSED)
    tables.fetch("settlements", "unread_lines" if before else "odd_lines", "work_lines", UNUSED)
    if before:
        steps.run(con, "scope/kept_rows")


def _open_changes(
    tables: Tables, table: TableName, side: str, before: StoredRun, as_of: datetime
) -> None:
    parts, seen = tables.parts(table), before.parts[table]
    new = [part for part in parts if part.number == PENDING or part.number not in seen]
    touched = {n for part in new for n in (part.number, *part.replaces)}
    since_us = epoch_us(min(before.as_of, as_of))
    recent = [part for part in parts if part.number in touched or part.last_us > since_us]
    bind_rows(tables.con, f"{side}_new", [part.number for part in new], "BIGINT")
    tables.replaced(f"{side}_replaced_since", new)
    tables.replaced(f"{side}_replaced_before", [part for part in parts if part.number in seen])
    indexes.index_view(tables, table, f"recent_{side}", recent, live=False)
    older = [part for part in parts if part not in recent]
    indexes.index_view(tables, table, f"older_{side}", older, live=False)
