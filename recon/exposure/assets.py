"""Asset ids, and the spelling of addresses and ids on their chains."""

import re
from dataclasses import dataclass
from functools import cache

from tx402 import BUNDLED_MANIFEST

from recon.model.exposure_settings import address_pattern
from recon.model.money import decimal_text


@dataclass(frozen=True)
class Asset:
    network: str
    token: str

    @classmethod
    def of(cls, asset_id: str) -> "Asset":
        network, _, rest = canonical_id(asset_id).partition("/")
        return cls(network, rest.partition(":")[2])

    @property
    def is_evm(self) -> bool:
        return self.network.startswith("eip155:")

    @property
    def id(self) -> str:
        return f"{self.network}/{'erc20' if self.is_evm else 'token'}:{self.token}"

    @property
    def address_pattern(self) -> str:
        return address_pattern(self.network)

    @property
    def proof_pattern(self) -> str:
        """A transaction id, an EIP-3009 nonce and a Solana signature all look like this."""
        return "0x[0-9a-fA-F]{64}" if self.is_evm else "[1-9A-HJ-NP-Za-km-z]{64,88}"

    def spell(self, text: str) -> str:
        """Hexadecimal is compared in lower case; base58 keeps its case."""
        return text.lower() if self.is_evm else text


def canonical_id(asset_id: str) -> str:
    return asset_id.lower() if asset_id.startswith("eip155:") else asset_id


def is_asset_id(text: str) -> bool:
    asset = Asset.of(text)
    return asset.id == canonical_id(text) and bool(re.fullmatch(asset.address_pattern, asset.token))


@cache
def known_assets() -> dict[str, tuple[str, int]]:
    """The symbol and decimals of each asset in the SDK's manifest."""
    return {
        canonical_id(Asset(network, entry.get("address") or entry["mint"]).id): (
            entry["symbol"],
            entry["decimals"],
        )
        for network, details in BUNDLED_MANIFEST["networks"].items()
        for entry in details["assets"]
    }


def format_amount(amount_atomic: int, asset_id: str) -> str:
    """``'0.25 USDC'``, exact at any size. An asset of unknown decimals stays in atomic units."""
    symbol, decimals = known_assets().get(asset_id, ("atomic units", 0))
    text = decimal_text(amount_atomic, decimals)
    if decimals > 2:
        text = text[: 2 - decimals] + text[2 - decimals :].rstrip("0")
    return f"{text} {symbol}"


def network_name(asset_id: str) -> str:
    network = Asset.of(asset_id).network
    return {
        "eip155:8453": "Base",
        "eip155:84532": "Base Sepolia",
        "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp": "Solana",
        "solana:EtWTRABZaYq6iMfeYKouRu166VU2xqa1": "Solana devnet",
    }.get(network, network)
