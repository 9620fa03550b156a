"""``source`` and ``notify``: where files come from, and who is told.

They are kept apart from ``Settings``, so no run, seal or audit pack holds or depends on them.
"""

from typing import Any, NamedTuple

from recon.model.errors import InputError
from recon.model.schemas import TableName


class FeedName(NamedTuple):
    table: TableName
    gateway: str | None = None

    def __str__(self) -> str:
        return f"[gateways.{self.gateway}]" if self.gateway else f"[{self.table}]"


class SyncSettings(NamedTuple):
    sources: dict[FeedName, list[str]]
    notify: list[str]


def split_sync(tables: dict[str, Any], origin: str) -> tuple[dict[str, Any], SyncSettings]:
    """The tables without those two keys, and what the keys said."""
    sources = {}

    def without_source(table: object, feed: FeedName) -> object:
        if not isinstance(table, dict):
            return table
        sources[feed] = _texts(table.get("source", []), f"{origin}, {feed}: source")
        return {key: value for key, value in table.items() if key != "source"}

    rest = dict(tables)
    notify = _texts(rest.pop("notify", []), f"{origin}: notify")
    if "ledger" in rest:
        rest["ledger"] = without_source(rest["ledger"], FeedName("ledger"))
    if isinstance(rest.get("gateways"), dict):
        rest["gateways"] = {
            name: without_source(table, FeedName("settlements", name))
            for name, table in rest["gateways"].items()
        }
    if "bank" in rest:
        rest["bank"] = without_source(rest["bank"], FeedName("bank"))
    return rest, SyncSettings(sources, notify)


def _texts(value: Any, where: str) -> list[str]:
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise InputError(f"{where} must be a text or a list of texts. See docs/operating.md.")
    return texts
