"""Choose the rows that must be judged one by one, and sum up the rest.

A run from scratch looks at every key. A nightly run looks at the keys that are new or open, with
all that is tied to them, and takes the rest from the stored run.
"""

from datetime import datetime

from recon.matching import nightly
from recon.matching.inputs import SIDES, steps
from recon.matching.stored import StoredRun
from recon.model.calendars import epoch_us
from recon.model.sql import bind, bind_rows
from recon.store import indexes
from recon.store.tables import PROVENANCE, Tables

_ROWS_A_RANGE = 1_300_000  # few enough that a range's hash tables stay small
_MOST_RANGES = 48
# No rule reads these, and text is what makes reading slow.
UNUSED = ("ledger_entry_id", "other_refs", "description", "source_kind", *PROVENANCE)


def open_indexes(tables: Tables) -> None:
    indexes.index_view(tables, "ledger", "ledger_index", tables.parts("ledger"))
    indexes.index_view(tables, "settlements", "line_index", tables.parts("settlements"))
    indexes.scattered_view(tables)


def select_rows(tables: Tables, as_of: datetime, before: StoredRun | None, every_row: bool) -> None:
    """Leave ``pair_totals``, ``work_entries`` and ``work_lines`` on the connection."""
    con = tables.con
    open_indexes(tables)
    indexes.links_view(tables, "ledger", "ledger_links", tables.parts("ledger"))
    indexes.links_view(tables, "settlements", "line_links", tables.parts("settlements"))
    if steps.value(con, "scope/edges"):
        tables.fetch("ledger", "outside_legs", "outside_entries", UNUSED)
        steps.run(con, "scope/outside_edges")
    if before:
        nightly.select_keys(tables, as_of, before)
    else:
        steps.run(con, "scope/everything")
        steps.run(con, "scope/families")
    _bind_shortcut(tables, as_of, every_row)
    _sum_plain_pairs(tables, is_whole_book=not before)
    steps.run(con, "scope/odd_rows")
    if before:
        steps.run(con, "nightly/carry_over")
    tables.fetch("ledger", "unread_entries" if before else "odd_entries", "work_entries", UNUSED)
    tables.fetch("settlements", "unread_lines" if before else "odd_lines", "work_lines", UNUSED)
    if before:
        steps.run(con, "nightly/kept_rows")


def _bind_shortcut(tables: Tables, as_of: datetime, every_row: bool) -> None:
    """Which gateways may take the shortcut, by the numbers that the indexes know them by."""
    con = tables.con
    plain = [
        name if gateway.match_by == "reference" and not every_row else None
        for name, gateway in sorted(tables.settings.gateways.items())
    ]
    feeds = {part.number: part.gateway for part in tables.parts("settlements")}
    names = (feeds.get(number) for number in range(1, max(feeds, default=0) + 1))
    by_part = [plain.index(name) if name and name in plain else None for name in names]
    bind_rows(con, "plain_gateways", plain, "VARCHAR")
    bind_rows(con, "gateway_of_part", by_part, "UTINYINT")
    bind_rows(con, "currencies", indexes.currency_numbers(), "VARCHAR")
    has_later = any(part.last_us > epoch_us(as_of) for s in SIDES for part in tables.parts(s))
    bind(con, cut=as_of if has_later else None)


def _sum_plain_pairs(tables: Tables, is_whole_book: bool) -> None:
    # A nightly run's rows have been through joins, and are in no order.
    is_sorted = {side: is_whole_book and len(tables.parts(side)) == 1 for side in SIDES}
    steps.run(tables.con, "scope/plain_pairs", is_sorted=is_sorted)
    rows = sum(part.count for part in tables.parts("settlements")) if is_whole_book else 0
    ranges = min(rows // _ROWS_A_RANGE + 1, _MOST_RANGES)
    for number in range(ranges):
        tables.con.execute(
            "SET VARIABLE keys = [$first::UBIGINT, $last::UBIGINT]",
            {"first": number * 2**64 // ranges, "last": (number + 1) * 2**64 // ranges - 1},
        )
        steps.run(tables.con, "scope/plain_range")
