"""Prove a ledger against gateway settlements and bank statements, to the minor unit."""

from typing import TYPE_CHECKING

from recon.model.errors import DamagedBookError, InputError, ReconError, RefusedError

if TYPE_CHECKING:
    from recon.api import Book, Leg, Run, Story, Transaction, UnsettledError, init, open, reconcile

__all__ = [
    "Book",
    "DamagedBookError",
    "InputError",
    "Leg",
    "ReconError",
    "RefusedError",
    "Run",
    "Story",
    "Transaction",
    "UnsettledError",
    "init",
    "open",
    "reconcile",
]


def __getattr__(name: str) -> object:
    # The API loads DuckDB, which `recon --help` and the tx402 recorder have no use for.
    if name not in __all__:
        raise AttributeError(f"module 'recon' has no attribute {name!r}")
    import recon.api

    return getattr(recon.api, name)


def __dir__() -> list[str]:
    return __all__
