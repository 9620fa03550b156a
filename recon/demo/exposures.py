"""A made-up fleet of paying agents, so that the exposure notebooks work with no server."""

import csv
import hashlib
import json
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from recon.model.settings import FILE_NAME

NOW = datetime(2026, 9, 30, 16, tzinfo=UTC)
COVERS_FROM, COVERS_THROUGH = NOW - timedelta(days=7), NOW - timedelta(minutes=1)
NETWORK, TOKEN = "eip155:84532", "0x036cbd53842c5426634e7929541ec2318f3dcf7e"
ASSET = f"{NETWORK}/erc20:{TOKEN}"
SEARCH, RENDER, WEATHER, MAPS = (
    f"api.{n}.example" for n in ("search", "render", "weather", "maps")
)
HOURLY_CAPS = {SEARCH: 2_000_000, RENDER: 10_000_000, WEATHER: 1_000_000, MAPS: 1_000_000}


class _Payment(NamedTuple):
    scope: str
    minutes_ago: int
    amount_atomic: int
    moved: bool
    recorded: bool = False
    exposed: bool = True


_PAYMENTS = (
    # Older than the export, so nothing can be said.
    _Payment(RENDER, 13_000, 1_200_000, moved=False),
    # Equal amounts a minute apart, which the recorder tells apart.
    _Payment(SEARCH, 4400, 250_000, moved=True, recorded=True),
    _Payment(SEARCH, 4399, 250_000, moved=False, recorded=True),
    _Payment(SEARCH, 4398, 250_000, moved=True, recorded=True),
    # The same without a recorder.
    _Payment(WEATHER, 1700, 50_000, moved=False),
    _Payment(WEATHER, 1699, 50_000, moved=True),
    _Payment(RENDER, 610, 4_500_000, moved=True),
    _Payment(RENDER, 300, 2_750_000, moved=False),
    _Payment(SEARCH, 140, 900_000, moved=True, recorded=True),
    # An ordinary payment of the same price is claimed by its settlement id.
    _Payment(WEATHER, 35, 50_000, moved=False),
    _Payment(WEATHER, 34, 50_000, moved=True, exposed=False),
    _Payment(SEARCH, 25, 250_000, moved=False, recorded=True),
    _Payment(SEARCH, 24, 250_000, moved=True, recorded=True, exposed=False),
    _Payment(MAPS, 20, 120_000, moved=True, exposed=False),
    _Payment(RENDER, 12, 3_000_000, moved=True, exposed=False),
    _Payment(RENDER, 0, 800_000, moved=False),
)


def write_exposure_demo(folder: Path) -> None:
    """Write the store's contents, a recording and an export, and name them in recon.toml."""
    home = Path(folder) / "exposure"
    home.mkdir(exist_ok=True)
    payer = _hex("payer", 40)
    stored, recorded, transfers = [], [], []
    for number, payment in enumerate(_PAYMENTS):
        made = NOW - timedelta(minutes=payment.minutes_ago, seconds=20)
        reservation = str(uuid.UUID(_hex(f"reservation {number}", 32)[2:], version=4))
        transaction, nonce = _hex(f"transaction {number}"), _hex(f"nonce {number}")
        pay_to, amount = _hex(payment.scope, 40), str(payment.amount_atomic)
        common = {"reservation_id": reservation, "asset_id": ASSET, "amount_atomic": amount}
        stored.append(
            {
                **common,
                "scope": payment.scope,
                "created_at_ms": int(made.timestamp()) * 1000,
                "settlement_id": None if payment.exposed else transaction,
            }
        )
        if payment.recorded:
            recorded.append(
                {
                    "version": 1,
                    **common,
                    "policy_scope": payment.scope,
                    "payer": payer,
                    "pay_to": pay_to,
                    "authorization": nonce,
                    "signed_at": made.isoformat(),
                    "valid_before": int(made.timestamp()) + 60,
                }
            )
        if payment.moved:
            time = (made + timedelta(seconds=4)).isoformat()
            transfers.append((transaction, TOKEN, payer, pay_to, amount, time, nonce))
    caps = [
        {"scope": s, "asset_id": ASSET, "per_hour_atomic": str(cap), "total_atomic": str(cap * 25)}
        for s, cap in HOURLY_CAPS.items()
    ]
    fleet = {"now_ms": int(NOW.timestamp()) * 1000, "caps": caps, "payments": stored}
    (home / "demo-store.json").write_text(json.dumps(fleet, indent=1), encoding="utf-8")
    lines = "".join(json.dumps(record) + "\n" for record in recorded)
    (home / "demo-payments.jsonl").write_text(lines, encoding="utf-8")
    with (home / "demo-transfers.csv").open("w", encoding="utf-8", newline="") as file:
        header = "transaction token payer pay_to amount_atomic block_time authorization"
        csv.writer(file).writerows([header.split(), *transfers])
    _add_settings(Path(folder) / FILE_NAME, payer)


def _add_settings(path: Path, payer: str) -> None:
    settings = path.read_text(encoding="utf-8")
    if "\n[exposure]" in settings:
        return
    settings += f"""
# A demo: with demo_store set, the TX402_SPEND_STORE variables are ignored.
[exposure]
demo_store = "exposure/demo-store.json"
recordings = ["exposure/demo-payments.jsonl"]

[exposure.networks."{NETWORK}"]
payers = ["{payer}"]
export.path = "exposure/demo-transfers.csv"
export.covers_from = {COVERS_FROM.isoformat()}
export.covers_through = {COVERS_THROUGH.isoformat()}
"""
    path.write_text(settings, encoding="utf-8")


def _hex(seed: str, digits: int = 64) -> str:
    return "0x" + hashlib.sha256(f"recon demo {seed}".encode()).hexdigest()[:digits]
