"""recon.toml: read, checked, and refused with the name of the table and key at fault."""

import tomllib
from collections import Counter
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from recon.model.calendars import business_calendar
from recon.model.errors import InputError
from recon.model.exposure_settings import ExposureSettings
from recon.model.money import exponents
from recon.model.read_options import Mapping, ReadOptions
from recon.model.review_settings import FeeRate, ReviewSettings
from recon.model.schemas import KINDS
from recon.model.sync_settings import SyncSettings, split_sync
from recon.model.zones import Zone, is_zone

FILE_NAME = "recon.toml"

AccountKind = Literal["asset", "liability", "revenue", "expense", "equity"]
Days = Annotated[int, Meta(ge=0, le=3660)]
T = TypeVar("T")
AnyFeed = TypeVar("AnyFeed", bound=ReadOptions)

DEFAULT_ACCOUNTS: dict[str, AccountKind] = {
    "accounts_receivable": "asset",
    "tax_payable": "liability",
    "opening_equity": "equity",
    "revenue": "revenue",
    "refunds": "revenue",
    "disputes": "expense",
    "write_offs": "expense",
}


class Opening(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Both balances on the eve of ``start_date``, in minor units."""

    gateway_balance: int | None = None
    ledger_balance: int | None = None
    unbooked_fees: int = 0
    held: int = 0


class OpeningItem(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Something that only one side held on the eve of ``start_date``."""

    side: Literal["ledger", "gateway"]
    external_ref: str
    amount: int
    currency: str
    date: date


class Feed(ReadOptions, frozen=True, kw_only=True, forbid_unknown_fields=True):
    expected_every_days: Days | None = None


class Gateway(Feed, frozen=True, kw_only=True, forbid_unknown_fields=True):
    clearing_account: str = "cash_in_transit"
    fee_accounts: tuple[str, ...] = ("processor_fees",)
    bank_account: str | Annotated[tuple[str, ...], Meta(min_length=1)] = "bank"
    window_days: Days = 3
    max_lag_days: Days = 35
    calendar: str = "weekdays"
    fees_booked: Literal["payout", "monthly"] = "payout"
    fx_tolerance_percent: Decimal = Decimal(0)
    match_by: Literal["reference", "amount", "payout", "day"] = "reference"
    hold_days: Days = 180
    statement_account: str | None = None
    opening: dict[str, Opening] = field(default_factory=dict)
    opening_items: tuple[OpeningItem, ...] = ()
    fee_schedule: tuple[FeeRate, ...] = ()

    @property
    def is_summary(self) -> bool:
        return self.match_by in ("payout", "day")

    @property
    def bank_accounts(self) -> tuple[str, ...]:
        return (self.bank_account,) if isinstance(self.bank_account, str) else self.bank_account


class Ledger(Feed, frozen=True, kw_only=True, forbid_unknown_fields=True):
    external: bool = False
    extract: bool = False
    supersede: bool = False
    fx_rounding_account: str = "fx_rounding"
    fx_gain_loss_account: str = "fx_gain_loss"
    refund_accounts: tuple[str, ...] | None = None
    query: str | None = None
    overlap_days: Days = 3


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    company: str | None = None
    timezone: str = "UTC"
    source_timezone: str | None = None  # of every feed that names none
    start_date: date | None = None
    gateways: dict[str, Gateway] = field(default_factory=lambda: {"default": Gateway()})
    ledger: Ledger = field(default_factory=Ledger)
    bank: Feed = field(default_factory=Feed)
    accounts: dict[str, AccountKind] = {}
    mappings: dict[str, Mapping] = {}
    review: ReviewSettings = field(default_factory=ReviewSettings)
    exposure: ExposureSettings = field(default_factory=ExposureSettings)

    @property
    def zone(self) -> Zone:
        return Zone(self.timezone)

    @property
    def refund_accounts(self) -> tuple[str, ...]:
        return ("refunds",) if self.ledger.refund_accounts is None else self.ledger.refund_accounts

    @property
    def chart(self) -> dict[str, AccountKind]:
        """The defaults, the accounts that other settings name, then the ``[accounts]`` table."""
        named: dict[str, AccountKind] = {
            self.ledger.fx_rounding_account: "expense",
            self.ledger.fx_gain_loss_account: "expense",
        }
        for gateway in self.gateways.values():
            named |= dict.fromkeys((gateway.clearing_account, *gateway.bank_accounts), "asset")
            named |= dict.fromkeys(gateway.fee_accounts, "expense")
        refunds: dict[str, AccountKind] = dict.fromkeys(self.refund_accounts, "revenue")
        return refunds | DEFAULT_ACCOUNTS | named | self.accounts

    def gateway_name(self, name: str | None) -> str:
        """The named gateway, or the only one."""
        if name is None and len(self.gateways) == 1:
            return next(iter(self.gateways))
        if name is None or name not in self.gateways:
            problem = "Say which gateway" if name is None else f"There is no gateway {name!r}"
            raise InputError(
                f"{problem}. {FILE_NAME} has {', '.join(self.gateways)}: "
                "pass one with --gateway, or add a [gateways.NAME] table."
            )
        return name


def load_settings(path: Path) -> Settings:
    return parse_settings(_tables(path), str(path))


def load_sync_settings(path: Path) -> SyncSettings:
    return split_sync(_tables(path), str(path))[1]


def _tables(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}. Save it as valid TOML in UTF-8.") from None


def parse_settings(tables: dict[str, Any], origin: str = "settings") -> Settings:
    tables, _ = split_sync(tables, origin)
    # msgspec's errors omit a table's key, so named tables are tried one by one first.
    for group, kind in (("gateways", Gateway), ("mappings", Mapping)):
        if isinstance(tables.get(group), dict):
            for name, table in tables[group].items():
                _convert(table, kind, f"{origin}, [{group}.{name}]")
    settings = _convert(tables, Settings, origin)
    if zone := settings.source_timezone:
        settings = replace(
            settings,
            ledger=_in_zone(settings.ledger, zone),
            bank=_in_zone(settings.bank, zone),
            gateways={name: _in_zone(feed, zone) for name, feed in settings.gateways.items()},
        )
    for problem in _problems(settings):
        raise InputError(f"{origin}: {problem}")
    return settings


def _in_zone(feed: AnyFeed, zone: str) -> AnyFeed:
    return replace(feed, source_timezone=feed.source_timezone or zone)


def _convert(table: object, kind: type[T], where: str) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        problem = str(error).replace("Object contains unknown field", "unknown setting")
        raise InputError(
            f"{where}: {problem.replace('`$.', '`')}. "
            "Correct or remove it; docs/settings.md lists every setting."
        ) from None


def _problems(settings: Settings) -> list[str]:
    gateways = settings.gateways
    feeds = (settings.ledger, settings.bank, *gateways.values())
    zones = {settings.timezone} | {f.source_timezone for f in feeds if f.source_timezone}
    found = [
        f"unknown time zone {zone!r}. Use an IANA name such as Europe/Berlin."
        for zone in zones
        if not is_zone(zone)
    ]
    if any(feed.patterns for feed in feeds[1:]):
        found.append("reference_pattern reads the ledger's memos. Move it under [ledger].")
    if not gateways:
        found.append("there is no gateway. Add a [gateways.default] table.")
    clearing = Counter(g.clearing_account for g in gateways.values())
    for name, gateway in gateways.items():
        found += [f"[gateways.{name}] {p}" for p in _gateway_problems(settings, gateway, clearing)]
    return found


def _gateway_problems(settings: Settings, gateway: Gateway, clearing: Counter[str]) -> list[str]:
    found = []
    if clearing[gateway.clearing_account] > 1 or (
        {*gateway.bank_accounts, *gateway.fee_accounts} & set(clearing)
    ):
        found.append("shares a clearing account. Give each gateway one that has no other use.")
    found += [
        f"has {kind!r} under kinds. Use one of {', '.join(KINDS)}."
        for kind in gateway.kinds.values()
        if kind not in KINDS
    ]
    if set(gateway.bank_accounts) & set(gateway.fee_accounts):
        found.append("names its bank account as a fee account. Remove it from fee_accounts.")
    if not (gateway.fx_tolerance_percent.is_finite() and 0 <= gateway.fx_tolerance_percent <= 100):
        found.append("has an fx_tolerance_percent outside 0 to 100. Write 1.5 for 1.5%.")
    try:
        business_calendar(gateway.calendar)
    except InputError as error:
        found.append(str(error))
    start = settings.start_date
    if (gateway.opening or gateway.opening_items) and start is None:
        found.append("has opening figures. Set start_date, above the first table.")
    found += [
        f"has an opening item dated {item.date}. Opening items lie before start_date."
        for item in gateway.opening_items
        if start and item.date >= start
    ]
    found += [
        f"names an unknown currency {code!r}. Use an upper-case ISO 4217 code."
        for code in (*gateway.opening, *(item.currency for item in gateway.opening_items))
        if code not in exponents()
    ]
    return found
