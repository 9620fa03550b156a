"""The SDK's spend store, opened from its own variables, with errors that hold no credential."""

import hashlib
import ipaddress
import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, cast
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry
from tx402 import BudgetState, Tx402Error
from tx402.stores.gateway import http_gateway_spend_store
from tx402.stores.redis import RedisSpendStore

from recon.exposure.assets import canonical_id
from recon.exposure.records import Exposure, Ref
from recon.model.errors import InputError, ReconError

DATA, ADMIN, TOKEN = "TX402_SPEND_STORE", "TX402_SPEND_STORE_ADMIN", "TX402_SPEND_STORE_TOKEN"
TIMEOUT_SECONDS = 10
_KEY = re.compile(r"(?:res:|cmt:)?([^/]+/[^:]+:[^:]+):(?:exposed|total|limits|idx)")
# Writes that change nothing, as no reservation has this id. Only a user who may write gets through.
_TRY_WRITING = """
local key = KEYS[1] .. ':res:' .. ARGV[1] .. ':recon-write-check'
redis.call('SET', key, '', 'XX')
redis.call('ZADD', key, 'XX', 0, '')
"""
_REASONS = {
    "admin-credential-required": "the credential has no admin rights",
    "gateway-unauthorized": "the gateway does not know the token",
    "https-required": "a gateway needs https, except on loopback",
    "gateway-version-unsupported": "the gateway speaks another protocol version",
    "gateway-bad-request": "the gateway rejected the request",
    "reservation-not-exposed": "the reservation is not exposed",
    "reservation-already-terminal": "the reservation was already resolved",
    "reservation-not-found": "the reservation was not found",
}


Client = redis.Redis | redis.RedisCluster


class Ledger(NamedTuple):
    """The store keeps one budget for each scope and asset."""

    scope: str
    asset_id: str


def ledger_of(ref: Ref) -> Ledger:
    return Ledger(ref.policy_scope, ref.asset_id)


class StoreError(ReconError):
    """``reason`` is set when the store certainly refused, and None when it may have acted."""

    def __init__(self, message: str, reason: str | None) -> None:
        super().__init__(message)
        self.reason = reason


@contextmanager
def _discreet(doing: str, variables: str) -> Iterator[None]:
    # The text of these errors can hold a DSN, a user or a token, so none of it is passed on.
    try:
        yield
    except StoreError:
        raise
    except Exception as error:
        reason, why = None, "it is unreachable, refused the password, or gave no usable answer"
        if isinstance(error, Tx402Error) and error.details.get("reason") in _REASONS:
            reason = str(error.details["reason"])
            why = _REASONS[reason]
        elif isinstance(error, redis.AuthenticationError | redis.ResponseError):
            reason, why = "redis-refused", "Redis refused the user or the command"
        message = f"The spend store could not {doing}: {why}. Check {variables}."
        raise StoreError(message, reason) from None


def system_clock() -> int:
    return time.time_ns() // 1_000_000


class Access(NamedTuple):
    """The SDK's store under one credential, and on Redis the connection beneath it."""

    sdk: Any
    client: Client | None = None


class SpendStore:
    """Reads go through the data credential; only ``resolve`` needs the admin one."""

    def __init__(
        self,
        data: Access,
        open_admin: Callable[[], Access] | None,
        *,
        identity: str,
        namespace: str = "tx402",
        clock: Callable[[], int] | None = None,
    ) -> None:
        self._data, self._client = data
        self._open_admin, self._clock = open_admin, clock
        self._variables = DATA if data.client else f"{DATA} and {TOKEN}"
        self.identity, self.namespace = identity, namespace

    @cached_property
    def _admin(self) -> Access:
        assert self._open_admin is not None
        return self._open_admin()

    def now_ms(self) -> int:
        """Redis dates reservations by its own clock, so their age is read from that too."""
        if self._clock or not self._client:
            return (self._clock or system_clock)()
        with _discreet("tell the time", DATA):
            seconds, microseconds = self._client.time()
        return int(seconds) * 1000 + int(microseconds) // 1000

    def why_read_only(self, ledgers: Iterable[Ledger]) -> str | None:
        if self._open_admin is None:
            return f"{ADMIN} is not set, and resolving needs the admin credential."
        try:
            for ledger in ledgers:
                self._try_admin(ledger)
        except StoreError as error:
            return str(error)
        return None

    def _try_admin(self, ledger: Ledger) -> None:
        with _discreet("accept the admin credential for writing", ADMIN):
            sdk, client = self._admin
            if client is None:
                # A gateway enforces its tokens' rights, and this call is for admins only.
                sdk.get_budget_limits(*ledger)
                return
            client.eval(_TRY_WRITING, 1, self._slot(ledger), ledger.asset_id)
            now_ms = self.now_ms()
            unseen = {*_exposures(self._data, ledger, now_ms)} - {*_exposures(sdk, ledger, now_ms)}
        # Listed again, in case another operator resolved them between the two lists.
        if unseen and unseen.intersection(self.exposures(ledger, now_ms)):
            raise StoreError(
                f"{ADMIN} leads to another database than {DATA}, one that lacks these payments. "
                "Check its host and database number.",
                "another-database",
            )

    def _slot(self, ledger: Ledger) -> str:
        """What the SDK starts a scope's keys with."""
        return f"{{{self.namespace}:{ledger.scope}}}"

    def discover(self) -> set[Ledger] | None:
        """Every ledger in the namespace, or None behind a gateway, which cannot list them."""
        if self._client is None:
            return None
        prefix = f"{{{self.namespace}:"
        pattern = re.sub(r"([\\*?\[\]])", r"\\\1", prefix) + "*"
        with _discreet("list its scopes", DATA):
            if isinstance(self._client, redis.RedisCluster):
                # A scan asks the nodes that the client knows, and one may have joined since.
                self._client.nodes_manager.initialize()
            keys = set(self._client.scan_iter(match=pattern, count=5000))
        ledgers = set()
        for key in keys:
            scope, _, rest = key.removeprefix(prefix).partition("}:")
            if (match := _KEY.fullmatch(rest)) and _is_host(scope):
                ledgers.add(Ledger(scope, match[1]))
        return ledgers

    def exposures(self, ledger: Ledger, now_ms: int) -> list[Exposure]:
        with _discreet("list exposures", self._variables):
            return _exposures(self._data, ledger, now_ms)

    def still_exposed(self, refs: Collection[Ref]) -> set[Ref]:
        now_ms, ledgers = self.now_ms(), set(map(ledger_of, refs))
        return {e.ref for ledger in ledgers for e in self.exposures(ledger, now_ms)} & set(refs)

    def states(self, ledger: Ledger, refs: Iterable[Ref], now_ms: int) -> dict[Ref, object]:
        """How the store holds each of these reservations, or None for one that it has purged."""
        if self._client is None:
            held = {r.reservation_id: r.state for r in self.budget(ledger, now_ms).reservations}
            return {ref: held.get(ref.reservation_id) for ref in refs}
        # Not from the budget, since reading that purges an old release before it is seen.
        prefix = f"{self._slot(ledger)}:res:{ledger.asset_id}:"
        with _discreet("read a reservation", DATA):
            return {ref: self._client.hget(prefix + ref.reservation_id, "state") for ref in refs}

    def budget(self, ledger: Ledger, now_ms: int) -> BudgetState:
        query = {"policy_scope": ledger.scope, "asset_id": ledger.asset_id, "now_epoch_ms": now_ms}
        try:
            with _discreet(f"read the budget of {ledger.scope}", self._variables):
                state = self._data.get_budget_state(**query)
        except StoreError as error:
            # Reading a budget also purges old records, which a read-only Redis user may not do.
            if error.reason != "redis-refused" or self._open_admin is None:
                raise
            with _discreet(f"read the budget of {ledger.scope}", ADMIN):
                state = self._admin.sdk.get_budget_state(**query)
        return cast("BudgetState", state)

    def resolve(self, ref: Ref, *, release: bool, now_ms: int) -> None:
        # The SDK releases on any word but "committed", so no caller's word gets this far.
        with _discreet("resolve", ADMIN):
            self._admin.sdk.resolve_exposed(ref, "released" if release else "committed", now_ms)


def _exposures(sdk: Any, ledger: Ledger, now_ms: int) -> list[Exposure]:
    rows = sdk.list_exposed(
        policy_scope=ledger.scope, asset_id=ledger.asset_id, now_epoch_ms=now_ms
    )
    return [
        Exposure(
            Ref(row.reservation_id, row.policy_scope, canonical_id(row.asset_id)),
            int(row.amount_atomic),
            row.created_at_epoch_ms,
        )
        for row in rows
    ]


def open_store(
    env: Mapping[str, str], *, read_only: bool, clock: Callable[[], int] | None = None
) -> SpendStore:
    address = env.get(DATA, "").strip()
    admin = None if read_only else env.get(ADMIN, "").strip()
    namespace = env.get("TX402_SPEND_STORE_NAMESPACE", "tx402")
    if address.startswith(("redis://", "rediss://")):
        with _discreet("be opened", DATA):
            return SpendStore(
                _redis(address, namespace, admin=False),
                (lambda: _redis(admin, namespace, admin=True)) if admin else None,
                identity=_identity(address, namespace),
                namespace=namespace,
                clock=clock,
            )
    if not address.startswith(("http://", "https://")):
        raise InputError(
            f"{DATA} is {'not a store address' if address else 'not set'}. Set it as your agents "
            "do: to redis://…, rediss://… or a gateway's https://… address."
        )
    if not (token := env.get(TOKEN, "").strip()):
        raise InputError(f"{TOKEN} is not set. A gateway needs its data token.")
    with _discreet("be opened", f"{DATA} and {TOKEN}"):
        return SpendStore(
            _gateway(address, token),
            (lambda: _gateway(address, admin)) if admin else None,
            identity=_identity(address, ""),
            clock=clock,
        )


def _gateway(address: str, token: str) -> Access:
    return Access(http_gateway_spend_store(base_url=address, token=token))


def _redis(address: str, namespace: str, *, admin: bool) -> Access:
    options: dict[str, Any] = {
        "decode_responses": True,
        "socket_timeout": TIMEOUT_SECONDS,
        "socket_connect_timeout": TIMEOUT_SECONDS,
        # A resolution is sent once: the answer to a second try would say nothing of the first.
        "retry": Retry(NoBackoff(), 0),
    }
    client: Any = redis.Redis.from_url(address, **options)
    if is_cluster := _is_cluster(client):
        client.close()
        variable = ADMIN if admin else DATA
        with _discreet("find its cluster's nodes", f"that {variable} may run CLUSTER SLOTS"):
            client = redis.RedisCluster.from_url(address, **options)
    # The key of a global freeze lies in another slot than a scope's, out of a script's reach.
    sdk = RedisSpendStore(
        client, namespace=namespace, admin=admin, atomic_global_freeze=not is_cluster
    )
    return Access(sdk, client)


def _is_cluster(client: Any) -> bool:
    try:
        # No ACL can deny HELLO, and most deny INFO. Its reply is a map or a flat list.
        hello = client.execute_command("HELLO")
    except redis.ResponseError:
        return bool(client.info("cluster").get("cluster_enabled"))
    return "cluster" in (hello.values() if isinstance(hello, dict) else hello)


def _identity(address: str, namespace: str) -> str:
    """Tells stores apart in the journal without naming them."""
    parts = urlsplit(address)
    place = (parts.hostname, parts.port, parts.path.strip("/"), namespace)
    return hashlib.sha256(repr(place).encode()).hexdigest()[:16]


def _is_host(scope: str) -> bool:
    # The keys of namespace "a:b" also match the pattern for "a", as scopes that start with "b:".
    if ":" not in scope:
        return True
    try:
        ipaddress.ip_address(scope.strip("[]"))
    except ValueError:
        return False
    return True
