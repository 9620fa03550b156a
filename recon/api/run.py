"""A run: the book judged as of one moment."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from recon.api.page import Block, Page, Table, counted
from recon.api.story import Story
from recon.closing.setting_changes import since_last_ingest
from recon.matching.result import Result
from recon.matching.stored import Alert
from recon.matching.story import gather
from recon.model.buckets import BUCKETS, label_of
from recon.model.errors import InputError
from recon.model.export import write_table
from recon.model.money import format_money
from recon.model.schemas import SCHEMAS
from recon.model.settings import Settings
from recon.model.sql import frame, records

if TYPE_CHECKING:
    import polars as pl

_WHERE_FROM = "source_file, source_row"
QUERIES = {
    "breaks": "FROM breaks ORDER BY occurred_at, break_id",
    "lines": f"SELECT {', '.join(SCHEMAS['settlements'].columns)}, gateway, bucket, break_id, "
    f"{_WHERE_FROM} FROM lines ORDER BY reported_at, gateway, settlement_line_id",
    "entries": f"SELECT {', '.join(SCHEMAS['ledger'].columns)}, {_WHERE_FROM} FROM entries "
    "ORDER BY occurred_at, ledger_entry_id",
    "payouts": "FROM payouts ORDER BY paid_at, gateway, payout_id, currency",
    "bank": f"SELECT {', '.join(SCHEMAS['bank'].columns)}, gateway, payout_id, bucket, "
    f"{_WHERE_FROM} FROM bank ORDER BY booked_on, bank_line_id",
    "matches": "FROM matches ORDER BY reported_at, gateway, settlement_line_id",
    "in_transit": "FROM in_transit ORDER BY occurred_at, break_id",
    "bridge_items": "FROM bridge_items ORDER BY gateway, currency, row, day, external_ref, id, "
    "break_id, amount",
    "bank_bridge_items": "FROM bank_bridge_items ORDER BY gateway, currency, row, day, "
    "external_ref, break_id",
}
_READS_TEXT = re.compile(r"\b(explained|bridge_items)", re.IGNORECASE)
_BLIND_SPOTS = {
    "implied": "that payouts are the sum of their lines, where the export has no row for them",
    "unlisted": "which lines and fees a payout holds, where it lists none",
    "rounding": "whether one minor unit on a converted line is rounding or a mistake",
    "dates": "the dates of fees and reserves that are not booked under their lines' references",
}


class Run(Page):
    """Frames are Polars, computed when asked for, with money in minor units."""

    def __init__(self, result: Result, alerts: Sequence[Alert] = (), owner: object = None) -> None:
        self.result = result
        self._book_alerts = list(alerts)
        self._owner = owner  # a scratch book must live as long as its run

    @property
    def as_of(self) -> datetime:
        return self.result.as_of

    @property
    def settings(self) -> Settings:
        return self.result.snapshot.settings

    @property
    def alerts(self) -> list[Alert]:
        """Each has a ``kind`` and a ``message``."""
        return [*self._book_alerts, *self.result.alerts]

    @property
    def not_checked(self) -> list[str]:
        """The checks that this kind of book cannot support."""
        settings = self.settings
        limits = [
            f"{name}: single payments and over-refunds, since it is matched by {gateway.match_by}"
            for name, gateway in settings.gateways.items()
            if gateway.is_summary
        ]
        limits += [
            f"{name}: who paid, since it is matched by amount"
            for name, gateway in settings.gateways.items()
            if gateway.match_by == "amount"
        ]
        if settings.ledger.extract:
            limits.append(
                "that transactions balance, and which accounts they use where the export does not "
                "say, since it is not the whole ledger"
            )
        spots = self.result.blind_spots
        return limits + [f"{row['gateway']}: {_BLIND_SPOTS[row['spot']]}" for row in spots]

    @property
    def setting_changes(self) -> list[str]:
        """Settings that can clear a break, and that have changed since the last ingest."""
        return [str(change) for change in since_last_ingest(self.result.snapshot)]

    @property
    def break_counts(self) -> dict[str, int]:
        return self.result.counts("known_breaks", "count(*)")

    @property
    def line_counts(self) -> dict[str, int]:
        return self.result.counts("buckets", "sum(lines)")

    @property
    def lines_matched(self) -> tuple[int, int]:
        """How many lines agree with the ledger, by hand too, and how many should."""
        counts = self.line_counts
        return (
            sum(count for name, count in counts.items() if BUCKETS[name].agrees),
            sum(count for name, count in counts.items() if not BUCKETS[name].stands_alone),
        )

    @property
    def needs_attention(self) -> bool:
        return bool(self.break_counts or self.alerts)

    @property
    def breaks(self) -> pl.DataFrame:
        """One row an open break, with its explanation and remedy."""
        return self.sql(QUERIES["breaks"])

    @property
    def in_transit(self) -> pl.DataFrame:
        """One row an item that only one side has, and that is not overdue."""
        return self.sql(QUERIES["in_transit"])

    @property
    def lines(self) -> pl.DataFrame:
        """Every settlement line, with its ``bucket``."""
        return self.sql(QUERIES["lines"])

    @property
    def entries(self) -> pl.DataFrame:
        return self.sql(QUERIES["entries"])

    @property
    def payouts(self) -> pl.DataFrame:
        """One row a payout and currency, with its status in the gateway, ledger and bank."""
        return self.sql(QUERIES["payouts"])

    @property
    def bank(self) -> pl.DataFrame:
        return self.sql(QUERIES["bank"])

    @property
    def matches(self) -> pl.DataFrame:
        """Each line beside the ledger transaction that it was judged against."""
        return self.sql(QUERIES["matches"])

    @property
    def bridge(self) -> pl.DataFrame:
        """One row a part of ``ledger_balance - gateway_balance``, by gateway and currency."""
        import polars as pl

        heads = ["gateway", "currency", "ledger_balance", "gateway_balance"]
        rows = [
            (*(bridge[head] for head in heads), name, amount)
            for bridge in self.result.bridges()
            for name, amount in (bridge["rows"] or {"matched": 0}).items()
        ]
        kinds = [pl.String, pl.String, pl.Int64, pl.Int64, pl.String, pl.Int64]
        schema = dict(zip([*heads, "row", "amount"], kinds, strict=True))
        return pl.DataFrame(rows, schema=schema, orient="row")

    @property
    def bridge_items(self) -> pl.DataFrame:
        """What each ``row`` of the bridge is made of, with its ``day`` and when it is ``due``."""
        return self.sql(QUERIES["bridge_items"])

    @property
    def bank_bridge_items(self) -> pl.DataFrame:
        """The same for paid out minus received: one row a payout, or a deposit that has none."""
        return self.sql(QUERIES["bank_bridge_items"])

    def sql(self, query: str, **values: object) -> pl.DataFrame:
        """Query any table of the run. ``$name`` in the query takes its value from ``values``."""
        import polars as pl

        result = pl.DataFrame()
        try:
            statements = self.result.worded().extract_statements(query)
            for statement in statements:
                named = {k: v for k, v in values.items() if k in statement.named_parameters}
                result = self._execute(statement, named)
        except duckdb.ProgrammingError as error:
            raise InputError(f"{error}\ndocs/python.md lists a run's tables.") from None
        return result

    def _execute(self, statement: duckdb.Statement, values: dict[str, object]) -> pl.DataFrame:
        """The views that read rows open on demand. A statement that misses one has done nothing."""
        try:
            return frame(self.result.con, statement, values)
        except duckdb.CatalogException:
            if _READS_TEXT.search(statement.query):
                self.result.with_explained()
            return frame(self.result.with_rows(), statement, values)

    def explain(self, any_id: str) -> Story:
        """The story of a reference; an entry, transaction, line, payout or break; a bridge row."""
        return Story(gather(self.result, str(any_id)), self.settings.zone)

    def export(self, what: str, path: str | PathLike[str]) -> int:
        """Write the frame of that name to .parquet, .csv or .xlsx, and count its rows."""
        if what not in QUERIES:
            raise InputError(f"Cannot export {what!r}. Choose from {', '.join(QUERIES)}.")
        if what == "bridge_items":
            self.result.with_explained()
        reads_rows = what in ("lines", "entries", "bank", "matches")
        con = self.result.with_rows() if reads_rows else self.result.worded()
        return write_table(con, QUERIES[what], Path(path), what)

    def changes(self) -> dict[str, list[dict[str, Any]]]:
        """The ``new_breaks`` and ``cleared_breaks`` since the run before."""
        self.result.load_previous()
        return {
            "new_breaks": self.brief_breaks(
                "known_breaks ANTI JOIN previous_breaks USING (break_id)"
            ),
            "cleared_breaks": self.brief_breaks(
                "previous_breaks ANTI JOIN known_breaks USING (break_id)"
            ),
        }

    def brief_breaks(self, among: str = "known_breaks") -> list[dict[str, Any]]:
        """Each break's id, gateway, reference, bucket, currency and difference, oldest first."""
        query = f"SELECT * EXCLUDE (occurred_at) FROM {among} ORDER BY occurred_at, break_id"
        return records(self.result.con.execute(query))

    def summary(self) -> dict[str, Any]:
        """What ``recon run --json`` prints beside ``changes``. No earlier run bears on it."""
        return {
            "as_of": self.as_of.astimezone(self.settings.zone).isoformat(),
            "breaks": self.break_counts,
            "lines": self.line_counts,
            "lines_matched": dict(zip(("matched", "of"), self.lines_matched, strict=True)),
            "alerts": [{"kind": alert.kind, "message": alert.message} for alert in self.alerts],
            "bridge": self.result.bridges(),
            "not_checked": self.not_checked,
        } | ({"setting_changes": changed} if (changed := self.setting_changes) else {})

    def blocks(self) -> list[Block]:
        return summary_blocks(self.summary())


def summary_blocks(summary: dict[str, Any]) -> list[Block]:
    breaks, lines, alerts = summary["breaks"], summary["lines_matched"], summary["alerts"]
    found = f"{counted(sum(breaks.values()), 'break')} and {counted(len(alerts), 'alert')}"
    blocks: list[Block] = [
        f"{'Needs attention' if breaks or alerts else 'Reconciled'}: {found} as of "
        f"{datetime.fromisoformat(summary['as_of']):%Y-%m-%d %H:%M}. "
        f"{lines['matched']:,} of {counted(lines['of'], 'line')} matched."
    ]
    blocks += [alert_text(alert["kind"], alert["message"]) for alert in alerts]
    blocks += [f"Not checked: {limit}." for limit in summary["not_checked"]]
    blocks += [f"Setting changed: {change}." for change in summary.get("setting_changes", ())]
    if breaks:
        causes = [(label_of(name), f"{count:,}") for name, count in breaks.items()]
        blocks.append(Table("Breaks", (), causes, [1]))
    for bridge in summary["bridge"]:
        title, currency = f"{bridge['gateway']}, {bridge['currency']}", bridge["currency"]
        ends = (
            "Gateway balance",
            bridge["gateway_balance"],
            "Ledger balance",
            bridge["ledger_balance"],
        )
        blocks.append(_statement(f"Bridge: {title}", *ends, bridge["rows"], currency))
        if bank := bridge.get("bank"):
            ends = ("Received by the bank", bank["received"], "Paid out", bank["paid_out"])
            blocks.append(_statement(f"Bank: {title}", *ends, bank["rows"], currency))
    return blocks


def alert_text(kind: str, message: str) -> str:
    return f"Alert. {label_of(kind)}: {message}"


def _statement(
    title: str,
    first: str,
    opening: int,
    last: str,
    closing: int,
    rows: dict[str, int],
    currency: str,
) -> Table:
    amounts = [
        (first, opening),
        *((f"+ {label_of(name)}", n) for name, n in rows.items()),
        (f"= {last}", closing),
    ]
    return Table(title, (), [(name, format_money(n, currency)) for name, n in amounts], [1])
