"""How a feed's files are to be read: the settings that settle what a file leaves open."""

from typing import Annotated, Literal

import msgspec

DecimalMark = Literal[".", ","]
Sign = Literal[1, -1]
Status = Literal["booked", "unbooked"]


class ReadOptions(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Keys shared by ``[ledger]``, ``[bank]`` and each ``[gateways.NAME]``.

    Changing one makes the book read that feed's kept files again.
    """

    reference_column: str | None = None
    reference_pattern: str | tuple[str, ...] = ()
    source_timezone: str | None = None
    encoding: str = "utf-8"
    date_format: str | None = None
    decimal_mark: DecimalMark | None = None
    currency: str | None = None
    account: str | None = None  # of ledger or bank rows that name none
    sheet: str | None = None
    mapping: str | None = None
    # Answers to what a reader asks, laid over whichever format a file turns out to be.
    columns: dict[str, str] = {}
    ignore: tuple[str, ...] = ()
    signed: bool = False
    signs: dict[str, Sign] = {}
    statuses: dict[str, Status] = {}
    kinds: dict[str, str] = {}

    @property
    def patterns(self) -> tuple[str, ...]:
        stated = self.reference_pattern
        return (stated,) if isinstance(stated, str) else stated


class Mapping(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A ``[mappings.NAME]`` table: how some other table becomes canonical rows."""

    table: Literal["ledger", "settlements", "bank"]
    columns: dict[str, str | tuple[str, ...]]
    optional: tuple[str, ...] = ()
    units: Literal["major", "minor"] = "major"
    decimals: dict[str, Annotated[int, msgspec.Meta(ge=0, le=18)]] = {}
    negate: tuple[str, ...] = ()
    round: bool = False
    signs: dict[str, Sign] = {}
    statuses: dict[str, Status] = {}
    kinds: dict[str, str] = {}
    kinds_of: Literal["stripe", "adyen", "shopify", "checkout"] | None = None
    ignore: tuple[str, ...] = ()
    identity: tuple[str, ...] = ()
    other_refs: tuple[str, ...] = ()
    skip: dict[str, tuple[str, ...]] = {}
    fill_down: bool = False
    sections: bool = False
    report: bool = False
    source_timezone: str | None = None
    date_format: str | None = None
    decimal_mark: DecimalMark | None = None
    currency: str | None = None
    account: str | None = None
