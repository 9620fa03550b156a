"""The demo's store: the SDK's Redis adapter on fakeredis, filled from a file, on a still clock."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from fakeredis import FakeRedis, FakeServer
from tx402 import BudgetLimits, Tx402Error
from tx402.stores.redis import RedisSpendStore

from recon.exposure.journal import Entry, Status
from recon.exposure.records import Ref
from recon.exposure.store import Access, SpendStore, StoreError
from recon.model.errors import InputError


class _Payment(msgspec.Struct):
    reservation_id: str
    scope: str
    asset_id: str
    amount_atomic: str
    created_at_ms: int
    settlement_id: str | None = None


class _Cap(msgspec.Struct):
    scope: str
    asset_id: str
    per_hour_atomic: str
    total_atomic: str


class _Fleet(msgspec.Struct):
    now_ms: int
    caps: list[_Cap]
    payments: list[_Payment]


def open_demo_store(path: Path, history: Iterable[Entry], *, read_only: bool) -> SpendStore:
    client = FakeRedis(server=FakeServer(), decode_responses=True)
    admin = RedisSpendStore(client, admin=True, test_clock=True)
    try:
        fleet = msgspec.json.decode(path.read_bytes(), type=_Fleet)
        _fill(admin, fleet)
    except (OSError, ValueError, Tx402Error):
        raise InputError(
            f"{path.name} is missing or damaged. Make a new demo with `recon demo`, or remove "
            "demo_store from recon.toml to use a real store."
        ) from None
    data = Access(RedisSpendStore(client, test_clock=True), client)

    def store(writable: bool) -> SpendStore:
        open_admin = (lambda: Access(admin, client)) if writable else None
        return SpendStore(data, open_admin, identity="demo", clock=lambda: fleet.now_ms)

    # fakeredis is one desk's own, so the journal is what carries resolutions between desks.
    for entry in history:
        if entry.status is Status.APPLIED:
            with suppress(StoreError):
                release = entry.outcome == "released"
                store(True).resolve(entry.exposure.ref, release=release, now_ms=fleet.now_ms)
    return store(not read_only)


def _fill(store: RedisSpendStore, fleet: _Fleet) -> None:
    for payment in fleet.payments:
        ref, at = (
            Ref(payment.reservation_id, payment.scope, payment.asset_id),
            payment.created_at_ms,
        )
        store.reserve(
            reservation_id=ref.reservation_id,
            request_id=ref.reservation_id,
            policy_scope=ref.policy_scope,
            request_fingerprint="demo",
            asset_id=ref.asset_id,
            amount_atomic=payment.amount_atomic,
            max_per_hour_atomic="9" * 30,
            now_epoch_ms=at,
        )
        store.expose(ref=ref, now_epoch_ms=at)
        if payment.settlement_id:
            store.commit(ref=ref, committed_at_epoch_ms=at, settlement_id=payment.settlement_id)
    for cap in fleet.caps:
        limits = BudgetLimits(cap.per_hour_atomic, cap.total_atomic)
        store.set_budget_limits(cap.scope, cap.asset_id, limits, fleet.now_ms)
