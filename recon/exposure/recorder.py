"""What a paying agent adds so that each reservation can be tied to its transfer.

    recorder = Recorder("payments.jsonl")
    client = Tx402Client(evm_signer=recorder.signer(signer), logger=recorder, ...)

A payment never waits for the file and never fails because of it. A lost line only makes a
verdict less exact.
"""

import atexit
import json
import os
import queue
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

BACKLOG_MAX = 100_000


@dataclass
class _Attempt:
    # Mutable, because a signer may run in a copy of the request's context.
    reserved: Mapping[str, object]
    signed: dict[str, object] | None = None
    used: bool = False


class Recorder:
    """A tx402 logger. Events go on to ``logger``, if the agent already has one."""

    def __init__(self, path: str | os.PathLike[str], logger: Any = None) -> None:
        self.path = Path(path).absolute()
        self.lost = 0
        self._logger = logger
        self._attempt: ContextVar[_Attempt | None] = ContextVar("tx402_attempt", default=None)
        self._backlogs: dict[int, queue.Queue[bytes | threading.Event]] = {}
        atexit.register(self.flush)

    def signer(self, signer: Any) -> Any:
        """The same EVM or Solana signer, with each authorization written down."""
        return _RecordingSigner(signer, self._signed)

    def flush(self, timeout_seconds: float = 2) -> bool:
        """Wait for the lines so far. False if the file is too slow. Runs by itself at exit."""
        written = threading.Event()
        return self._enqueue(written) and written.wait(timeout_seconds)

    def debug(self, event: Mapping[str, object]) -> None:
        self._log("debug", event)

    def info(self, event: Mapping[str, object]) -> None:
        self._log("info", event)

    def warn(self, event: Mapping[str, object]) -> None:
        self._log("warn", event)

    def error(self, event: Mapping[str, object]) -> None:
        self._log("error", event)

    def _log(self, level: str, event: Mapping[str, object]) -> None:
        name, attempt = event.get("event"), self._attempt.get()
        if name == "budget.reserved":
            self._attempt.set(_Attempt(event))
        elif name in ("request.started", "request.failed", "payment.completed"):
            self._attempt.set(None)
            digest = event.get("settlementIdHash")
            same = attempt and attempt.reserved.get("requestId") == event.get("requestId")
            if digest and same and attempt and attempt.signed:
                self._write({**attempt.signed, "settlement_id_hash": digest})
        if self._logger is not None:
            getattr(self._logger, level)(event)

    def _signed(self, shown: Any, proof: Callable[[], dict[str, object]]) -> None:
        attempt = self._attempt.get()
        # A link to the wrong reservation is worse than none: each is used once, and must agree.
        if attempt is None or attempt.used:
            return
        attempt.used, reserved = True, attempt.reserved
        if (str(reserved["assetId"]).lower(), reserved["amountAtomic"]) != (
            shown.asset_id.lower(),
            shown.amount_atomic,
        ):
            return
        attempt.signed = {
            "version": 1,
            "reservation_id": reserved["reservationId"],
            "request_id": reserved["requestId"],
            "policy_scope": shown.resource_host,
            "asset_id": reserved["assetId"],
            "amount_atomic": shown.amount_atomic,
            "pay_to": shown.recipient,
            "signed_at": datetime.now(UTC).isoformat(timespec="seconds"),
            **proof(),
        }
        self._write(attempt.signed)

    def _write(self, record: Mapping[str, object]) -> None:
        if not self._enqueue(json.dumps(record, default=str).encode() + b"\n"):
            self.lost += 1

    def _enqueue(self, item: bytes | threading.Event) -> bool:
        try:
            # Threads do not survive a fork, so each process starts a writer of its own.
            fresh: queue.Queue[bytes | threading.Event] = queue.Queue(BACKLOG_MAX)
            backlog = self._backlogs.setdefault(os.getpid(), fresh)
            if backlog is fresh:
                threading.Thread(target=self._drain, args=(backlog,), daemon=True).start()
            backlog.put_nowait(item)
        except (queue.Full, RuntimeError):
            return False
        return True

    def _drain(self, backlog: "queue.Queue[bytes | threading.Event]") -> None:
        while True:
            item = backlog.get()
            if isinstance(item, threading.Event):
                item.set()
                continue
            try:
                # One append a line keeps processes from interleaving, and follows a rotation.
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with self.path.open("ab", buffering=0) as file:
                    file.write(item)
            except OSError:
                self.lost += 1


class _RecordingSigner:
    def __init__(
        self, signer: Any, signed: Callable[[Any, Callable[[], dict[str, object]]], None]
    ) -> None:
        self._signer, self._signed = signer, signed

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_signer"), name)

    def sign_typed_data(self, request: Any) -> Any:
        signature = self._signer.sign_typed_data(request)
        with suppress(Exception):
            self._signed(request.presentation, lambda: _evm_proof(request.message))
        return signature

    def sign_transaction(self, request: Any) -> Any:
        signature = self._signer.sign_transaction(request)
        with suppress(Exception):
            self._signed(request.presentation, lambda: _solana_proof(self._signer, signature))
        return signature


def _evm_proof(message: Mapping[str, Any]) -> dict[str, object]:
    # Never the signature: whoever holds that can move the money.
    nonce = message["nonce"]
    return {
        "payer": message["from"],
        "authorization": nonce if isinstance(nonce, str) else "0x" + bytes(nonce).hex(),
        "valid_before": int(message["validBefore"]),
    }


def _solana_proof(signer: Any, signature: bytes) -> dict[str, object]:
    from solders.signature import Signature

    return {"payer": signer.get_public_key(), "authorization": str(Signature.from_bytes(signature))}
