"""The trace of settings that can clear a break: a run journals them, as a close does."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

from recon.closing.records import sealed_settings
from recon.model.settings import Settings
from recon.store.snapshot import Snapshot
from recon.store.store import Store

# Named one by one, since other settings may hold what no page should show.
_TRACED = {
    "timezone", "start_date", "clearing_account", "fee_accounts", "bank_account", "window_days",
    "calendar", "fees_booked", "fx_tolerance_percent", "match_by", "hold_days",
    "statement_account", "opening", "opening_items", "extract", "fx_rounding_account",
    "fx_gain_loss_account", "approval_above", "max_lag_days", "expected_every_days",
}  # fmt: skip


@dataclass(frozen=True)
class SettingChange:
    """``first_used`` is None until a run or a close has used the new value."""

    name: str
    old: str
    new: str
    first_used: datetime | None

    def __str__(self) -> str:
        return f"{self.name} was {self.old} and is now {self.new}"


class _State(NamedTuple):
    seq: int
    at: datetime | None
    values: dict[str, Any]


def record(store: Store, settings: Settings) -> None:
    """Journal a run's settings unless they are as last recorded. A read-only copy is left alone."""
    if store.durable and os.access(store.journal.path, os.W_OK):
        *earlier, now = _states(store.snapshot(settings=settings))
        if not earlier or any(_differences(earlier[-1], now)):
            store.journal.append("settings", now.values)


def setting_changes(snapshot: Snapshot, after: int) -> list[SettingChange]:
    """Those since event ``after``, oldest first, up to the snapshot's own settings."""
    steps = pairwise(_states(snapshot))
    return [change for old, new in steps if new.seq > after for change in _differences(old, new)]


def since_last_ingest(snapshot: Snapshot) -> list[SettingChange]:
    """What a run shows: a change stays in sight until new rows have come."""
    return setting_changes(snapshot, max(snapshot.manifest.batches, default=0))


def _states(snapshot: Snapshot) -> Iterator[_State]:
    for event in snapshot.journal.events("settings", "close", upto=snapshot.seq):
        if event.kind == "close":
            yield _State(event.body["journal_seq"], event.at, _traced(event.body["settings"]))
        else:
            yield _State(event.seq, event.at, event.body)
    yield _State(snapshot.seq + 1, None, _traced(sealed_settings(snapshot.settings)))


def _traced(sealed: str) -> dict[str, Any]:
    tables = json.loads(sealed)
    prefixed = {"": tables, "ledger.": tables["ledger"], "review.": tables["review"]}
    prefixed["bank."] = tables["bank"]
    prefixed |= {f"gateways.{name}.": table for name, table in tables["gateways"].items()}
    return {
        prefix + key: value
        for prefix, table in prefixed.items()
        for key, value in table.items()
        if key in _TRACED
    }


def _differences(old: _State, new: _State) -> Iterator[SettingChange]:
    """A setting that only one side has is a new gateway's, or a new release's."""
    for name in sorted(old.values.keys() & new.values.keys()):
        if old.values[name] != new.values[name]:
            yield SettingChange(name, _worded(old.values[name]), _worded(new.values[name]), new.at)


def _worded(value: object) -> str:
    if value is None:
        return "not set"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
