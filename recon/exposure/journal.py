"""The append-only record of who resolved what, and why. The store itself keeps none."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec

from recon.exposure.plans import Decision, Outcome, Plan
from recon.exposure.records import Exposure, Ref, Verdict
from recon.model.errors import DamagedBookError
from recon.model.ownership import handed_over, make_folder
from recon.model.sql import Steps

WAIT_SECONDS = 60
VERSION = 2
_STEPS = Steps(__file__)


class Status(StrEnum):
    APPLIED = "applied"
    ALREADY_HANDLED = "already_handled"
    NOT_APPLIED = "not_applied"
    UNCONFIRMED = "unconfirmed"


@dataclass(frozen=True)
class Result:
    """``direction`` is how the store holds the payment now, where that is known."""

    ref: Ref
    status: Status
    direction: Outcome | None
    detail: str


@dataclass(frozen=True)
class Entry:
    """An intent, with its result. It is unconfirmed until it has one."""

    number: int
    at_ms: int
    store: str
    exposure: Exposure
    outcome: Outcome
    operator: str
    reason: str
    override: bool
    verdict: Verdict
    evidence_json: str
    status: Status
    direction: Outcome | None
    detail: str

    @property
    def evidence(self) -> Any:
        return json.loads(self.evidence_json)


@dataclass(frozen=True)
class EnteredId:
    """An operator's word on which transaction paid a reservation. None withdraws the last."""

    ref: Ref
    settlement_id: str | None
    operator: str
    at_ms: int


def standing(entered: Iterable[EnteredId]) -> dict[Ref, EnteredId]:
    return {entry.ref: entry for entry in entered}


class Journal:
    """Reading never creates the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._thread = threading.local()

    @contextmanager
    def turn(self, *, wait: bool) -> Iterator[bool]:
        """Whether this process alone may have open intents. A killed holder frees its turn."""
        with self._errors():
            make_folder(self.path.parent)
            lock = sqlite3.connect(self.path.with_suffix(".lock"), WAIT_SECONDS if wait else 0)
            handed_over(self.path.with_suffix(".lock"))
        with closing(lock):
            with self._errors():
                try:
                    lock.execute("BEGIN EXCLUSIVE")
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                        raise
            yield lock.in_transaction

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Appends within share one connection. Each is still synced to disk by itself."""
        if held := getattr(self._thread, "connection", None):
            yield held
            return
        with self._errors():
            make_folder(self.path.parent)
            with closing(sqlite3.connect(self.path, WAIT_SECONDS)) as con:
                if _version(con) < VERSION:
                    handed_over(self.path)
                    con.executescript(_STEPS.text("journal_schema"))
                con.execute("PRAGMA synchronous = FULL")
                self._thread.connection = con
                try:
                    yield con
                finally:
                    self._thread.connection = None

    def intend(self, decision: Decision, plan: Plan, store: str, at_ms: int) -> int:
        finding = decision.finding
        return self._append(
            "journal_intend",
            **_columns(finding.exposure.ref),
            at_ms=at_ms,
            store=store,
            amount_atomic=str(finding.exposure.amount_atomic),
            created_at_ms=finding.exposure.created_at_ms,
            outcome=decision.outcome,
            operator=plan.operator,
            reason=plan.reason,
            override=decision.overrides_verdict,
            verdict=finding.verdict,
            evidence=json.dumps(msgspec.to_builtins(finding)),
        )

    def conclude(self, intent: int, result: Result, at_ms: int, *, late: bool = False) -> None:
        self._append(
            "journal_conclude_late" if late else "journal_conclude",
            intent=intent,
            at_ms=at_ms,
            status=result.status,
            direction=result.direction,
            detail=result.detail,
        )

    def enter(self, ref: Ref, settlement_id: str | None, operator: str, at_ms: int) -> None:
        self._append(
            "journal_enter",
            **_columns(ref),
            at_ms=at_ms,
            operator=operator,
            settlement_id=settlement_id,
        )

    def settlement_ids(self) -> list[EnteredId]:
        """Oldest first."""
        return [
            EnteredId(_ref(row), row["settlement_id"], row["operator"], row["at_ms"])
            for row in self._rows("journal_settlement_ids")
        ]

    def history(self) -> list[Entry]:
        """Oldest first."""
        late = {row["intent"]: row for row in self._rows("journal_late_results", since_version=2)}
        return [
            Entry(
                number=row["number"],
                at_ms=row["at_ms"],
                store=row["store"],
                exposure=Exposure(_ref(row), int(row["amount_atomic"]), row["created_at_ms"]),
                outcome=Outcome(row["outcome"]),
                operator=row["operator"],
                reason=row["reason"],
                override=bool(row["override"]),
                verdict=Verdict(row["verdict"]),
                evidence_json=row["evidence"],
                status=Status(result["status"] or Status.UNCONFIRMED),
                direction=Outcome(result["direction"]) if result["direction"] else None,
                detail=result["detail"] or "The store has not shown the outcome yet.",
            )
            for row in self._rows("journal_history")
            for result in [late.get(row["number"], row)]
        ]

    def _append(self, step: str, **values: object) -> int:
        with self.writing() as con, con:
            return con.execute(_STEPS.text(step), values).lastrowid or 0

    def _rows(self, step: str, since_version: int = 1) -> list[sqlite3.Row]:
        if not self.path.exists():
            return []
        with self._errors(), closing(sqlite3.connect(self.path, WAIT_SECONDS)) as con:
            con.row_factory = sqlite3.Row
            has_table = _version(con) >= since_version
            return con.execute(_STEPS.text(step)).fetchall() if has_table else []

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise DamagedBookError(
                f"The exposure journal {self.path} cannot be used: {error}. Nothing is resolved "
                "without it. Check the folder's permissions and free space, or restore the file."
            ) from None


def _version(con: sqlite3.Connection) -> int:
    return int(con.execute("PRAGMA user_version").fetchone()[0])


def _columns(ref: Ref) -> dict[str, str]:
    return {
        "reservation_id": ref.reservation_id,
        "policy_scope": ref.policy_scope,
        "asset_id": ref.asset_id,
    }


def _ref(row: sqlite3.Row) -> Ref:
    return Ref(row["reservation_id"], row["policy_scope"], row["asset_id"])
