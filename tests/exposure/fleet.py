"""A book, a real Redis store to go with it, and a way to put exposures there."""

import hashlib
import json
from datetime import UTC, datetime

import redis
from tx402 import ReservationRef
from tx402.stores.redis import RedisSpendStore

from recon.exposure import open_desk
from tests.exposure.servers import ASSET, MERCHANT, NETWORK, TOKEN

SCOPE = "api.merchant.example"
PAYER = "0x" + "a1" * 20
MARKUP = "<img src=x onerror=alert(1)>"
COLUMNS = "transaction,token,payer,pay_to,amount_atomic,block_time"


def hex32(seed):
    return "0x" + hashlib.sha256(str(seed).encode()).hexdigest()


def instant(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def recording(name, amount, at, **changes):
    """A line of the recorder's file, as the docs describe it."""
    line = {
        "version": 1,
        "reservation_id": name,
        "policy_scope": SCOPE,
        "asset_id": ASSET,
        "amount_atomic": str(amount),
        "payer": PAYER,
        "pay_to": MERCHANT,
        "authorization": hex32(name),
        "signed_at": instant(at),
        "valid_before": at + 60,
    }
    return json.dumps(line | changes) + "\n"


def keep_only_30_september(demo):
    """Cut the demo's export down to its last day, and state its coverage to match."""
    export, settings = demo / "exposure" / "demo-transfers.csv", demo / "recon.toml"
    header, *rows = export.read_text().splitlines(keepends=True)
    export.write_text(header + "".join(row for row in rows if "2026-09-30" in row))
    settings.write_text(settings.read_text().replace("2026-09-23T16", "2026-09-30T00"))


class Fleet:
    def __init__(self, folder, port, namespace="tx402", cluster=False):
        self.folder, self.port = folder, port
        connect = redis.RedisCluster if cluster else redis.Redis
        self.client = connect("127.0.0.1", port, decode_responses=True)
        options = {"namespace": namespace, "atomic_global_freeze": not cluster}
        self.live = RedisSpendStore(self.client, admin=True, **options)
        self.backdated = RedisSpendStore(self.client, test_clock=True, **options)
        self.now = self.client.time()[0]
        self.old = self.now - 7200
        address = f"redis://127.0.0.1:{port}"
        self.env = {
            "TX402_SPEND_STORE": address,
            "TX402_SPEND_STORE_ADMIN": address,
            "TX402_SPEND_STORE_NAMESPACE": namespace,
        }

    def expose(self, name, amount=100, at=None, scope=SCOPE, asset=ASSET):
        ref, at_ms = ReservationRef(name, scope, asset), (at or self.old) * 1000
        self.backdated.reserve(
            reservation_id=name,
            request_id=name,
            policy_scope=scope,
            request_fingerprint="same for all",
            asset_id=asset,
            amount_atomic=str(amount),
            max_per_hour_atomic="9" * 77,
            now_epoch_ms=at_ms,
        )
        self.backdated.expose(ref=ref, now_epoch_ms=at_ms)
        return ref

    def configure(self, source, payers=(PAYER,), network=NETWORK, more=""):
        (self.folder / "payments.jsonl").touch()
        (self.folder / "recon.toml").write_text(
            f'[exposure]\nrecordings = ["*.jsonl"]\n{more}\n'
            f'[exposure.networks."{network}"]\npayers = {json.dumps(payers)}\n{source}\n'
        )

    def record(self, *lines):
        with (self.folder / "payments.jsonl").open("a") as file:
            file.writelines(lines)

    def use_export(self, path="transfers.csv", covers=None, **settings):
        start, through = covers or (self.now - 86_400, self.now - 5)
        coverage = f"covers_from = {instant(start)}, covers_through = {instant(through)}"
        self.configure(f'export = {{ path = "{path}", {coverage} }}', **settings)

    def export(self, *transfers, nonces=True, **settings):
        """Each transfer is (name, amount, time[, payer]); its name gives its id and its nonce."""
        lines = [COLUMNS + ",authorization"]
        for name, amount, at, *payer in [("unrelated", 7, self.now - 80_000), *transfers]:
            sender, nonce = (*payer, PAYER)[0], hex32(name) * nonces
            lines.append(f"{hex32('tx ' + name)},{TOKEN},{sender},{MERCHANT},{amount},{at},{nonce}")
        (self.folder / "transfers.csv").write_text("\n".join(lines))
        self.use_export(**settings)

    def desk(self, **options):
        return open_desk(self.folder, env=self.env, **options)

    def verdicts(self, **options):
        findings = self.desk(**options).review().findings
        return {finding.exposure.ref.reservation_id: finding.verdict for finding in findings}

    def budget(self, scope=SCOPE):
        return self.live.get_budget_state(policy_scope=scope, asset_id=ASSET, now_epoch_ms=0)

    def exposed(self, scope=SCOPE):
        rows = self.live.list_exposed(policy_scope=scope, asset_id=ASSET, now_epoch_ms=0)
        return {row.reservation_id for row in rows}
