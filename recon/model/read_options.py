"""How a feed's files are to be read: the settings that settle what a file leaves open."""

import msgspec


class ReadOptions(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Keys shared by ``[ledger]``, ``[bank]`` and each ``[gateways.NAME]``.

    Changing one makes the book read that feed's kept files again.
    """

    reference_column: str | None = None
    source_timezone: str | None = None
    encoding: str = "utf-8"
    date_format: str | None = None
    decimal_mark: str | None = None
    currency: str | None = None
    mapping: str | None = None


class Mapping(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A ``[mappings.NAME]`` table: how some other table becomes canonical rows."""
