"""The ``[exposure]`` table of recon.toml."""

import re
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

Instant = Annotated[datetime, Meta(tz=True)]

_EVM = re.compile(r"eip155:[1-9][0-9]*")
_SOLANA = re.compile(r"solana:[1-9A-HJ-NP-Za-km-z]{32}")
_ORIGIN = re.compile(r"https?://[A-Za-z0-9.:\[\]-]+/?")


def address_pattern(network: str) -> str:
    return "0x[0-9a-fA-F]{40}" if network.startswith("eip155:") else "[1-9A-HJ-NP-Za-km-z]{32,44}"


class TransferExport(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A file said to hold every final transfer out of the payers between two instants."""

    path: str
    covers_from: Instant
    covers_through: Instant

    def __post_init__(self) -> None:
        if self.covers_from >= self.covers_through:
            raise ValueError("covers_from must lie before covers_through")


class Network(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    payers: tuple[str, ...] = ()
    rpc_url: str | None = None
    rpc_url_env: Annotated[str, Meta(pattern="^[A-Z_][A-Z0-9_]*$")] | None = None
    export: TransferExport | None = None

    def __post_init__(self) -> None:
        if sum(s is not None for s in (self.rpc_url, self.rpc_url_env, self.export)) > 1:
            raise ValueError("A network takes one of rpc_url, rpc_url_env and export")
        # Settings are copied into the book's journal and audit packs, so they must hold no key.
        if self.rpc_url is not None and not _ORIGIN.fullmatch(self.rpc_url):
            raise ValueError(
                "rpc_url takes only http(s)://host:port. A URL with a path, query or password may "
                "hold a key: put it in an environment variable and name that in rpc_url_env"
            )


class ExposureSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Where tx402 exposures and the evidence about them come from."""

    scopes: tuple[str, ...] = ()
    assets: tuple[str, ...] = ()
    recordings: tuple[str, ...] = ()
    clock_skew_seconds: Annotated[int, Meta(ge=0, le=86_400)] = 120
    endpoint_seconds: Annotated[int, Meta(ge=1, le=86_400)] = 120
    networks: dict[str, Network] = {}
    demo_store: str | None = None

    def __post_init__(self) -> None:
        for name, network in self.networks.items():
            if not (_EVM.fullmatch(name) or _SOLANA.fullmatch(name)):
                raise ValueError(f"{name!r} is not a network id such as eip155:8453")
            for position, payer in enumerate(network.payers, 1):
                # The value is left out: what gets pasted here by mistake is a private key.
                if not re.fullmatch(address_pattern(name), payer):
                    raise ValueError(f"Payer {position} of {name} is not a wallet address")
