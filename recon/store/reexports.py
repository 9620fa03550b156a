"""A ledger exported again is the whole truth for its dates and accounts."""

from dataclasses import dataclass
from typing import Any

from recon.model.calendars import end_of, epoch_us, start_of
from recon.model.errors import InputError
from recon.model.money import format_money
from recon.model.sql import Steps, bind, bind_rows, create_table
from recon.sources.reading import Report
from recon.store.manifest import Part
from recon.store.snapshot import POSTED
from recon.store.tables import Tables

_steps = Steps(__file__)
_NAMED_MAX = 10


@dataclass(frozen=True)
class Export:
    """A batch's ledger files: a package's ``reports``, or else plain rows."""

    new: Part
    reports: tuple[Report, ...]
    may_remove: bool

    def spans(self, tables: Tables) -> list[dict[str, Any]]:
        zone = tables.settings.zone
        stated = [
            {
                "source": report.source,
                "first_us": epoch_us(start_of(report.first_day, zone)),
                "last_us": epoch_us(end_of(report.last_day, zone)),
                "accounts": report.accounts,
            }
            for report in self.reports
        ]
        # By the instant, since a file that starts at noon says nothing of that morning.
        own = {"first_us": self.new.first_us, "last_us": self.new.last_us}
        return stated or [own | {"source": None, "accounts": None}]

    def covered(self, tables: Tables) -> list[Part]:
        """The held parts that reach into its dates."""
        spans = self.spans(tables)
        return [
            part
            for part in tables.parts("ledger")
            if any(part.first_us <= s["last_us"] and s["first_us"] <= part.last_us for s in spans)
        ]

    def refuse_rivals(self, tables: Tables) -> None:
        """Nothing says which of two reports in one batch is the later."""
        if len(self.reports) > 1:
            self._load_spans(tables)
            tables.rows("ledger", "new_rows", [self.new])
            for row in _steps.rows(tables.con, "rival_reports"):
                raise InputError(
                    f"{row['source_file']}, row {row['source_row']}, has {_entry(row)}, which "
                    f"{row['source']} lacks though it covers that day. Ingest only the later "
                    "export, or one after the other."
                )

    def find_dropped(self, tables: Tables) -> int:
        """Table ``dropped``: the held entries that it no longer has. The answer counts them."""
        self._load_spans(tables)
        tables.rows("ledger", "covered_rows", self.covered(tables))
        bind(tables.con, posted_source=POSTED)
        _steps.run(tables.con, "lacking_rows")
        tables.fetch("ledger", "doubted_legs", "doubted_rows")
        return int(_steps.value(tables.con, "dropped"))

    def _load_spans(self, tables: Tables) -> None:
        shape = {"source": "TEXT", "first_us": "BIGINT", "last_us": "BIGINT", "accounts": "TEXT[]"}
        create_table(tables.con, "spans", self.spans(tables), shape)


def changes(tables: Tables) -> tuple[str, ...]:
    """What became of the held entries that an export drops or contradicts: a line a transaction."""
    clearing = [gateway.clearing_account for gateway in tables.settings.gateways.values()]
    bind_rows(tables.con, "told_first", clearing, "VARCHAR")
    rows = _steps.rows(tables.con, "edits", most=_NAMED_MAX)
    rest = rows[0]["transactions"] - len(rows) if rows else 0
    return (*map(_edit, rows), *[f"{rest:,} more"] * (rest > 0))


def _entry(row: dict[str, Any]) -> str:
    label = row["external_ref"] or (row["memo"] or "")[:60]
    amount = format_money(row["amount"], row["currency"])
    return f"{amount} on {row['account']}, {row['day']}" + (f" ({label})" if label else "")


def _edit(row: dict[str, Any]) -> str:
    if not (now := row["now"]):
        return f"{_entry(row)} is gone"
    told = {
        "amount": format_money(now["amount"], now["currency"]),
        "account": f"on {now['account']}",
        "day": f"dated {now['day']}",
        "external_ref": f"under {now['external_ref'] or 'no reference'}",
    }
    new = ", ".join(words for field, words in told.items() if now[field] != row[field])
    return f"{_entry(row)} is now {new}" if new else f"{_entry(row)} is in an edited transaction"
