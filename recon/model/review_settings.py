"""The settings of people's work: approvals, and the fees that were agreed."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from msgspec import Meta, Struct

from recon.model.money import LIMIT_MINOR, exponents

Minor = Annotated[int, Meta(ge=0, le=LIMIT_MINOR)]


class ReviewSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The ``[review]`` table."""

    approval_above: dict[str, Minor] = {}
    write_off_account: str = "write_offs"
    revenue_account: str = "revenue"  # an adjustment's other side, where the ledger shows none
    account_codes: dict[str, str] = {}
    tax_rate: str | None = None

    def __post_init__(self) -> None:
        for code in self.approval_above:
            _check_currency(code)

    def needs_approval(self, stakes: dict[str, int]) -> bool:
        """Once any limit is set, a currency that has none has a limit of zero."""
        limits = self.approval_above
        return bool(limits) and any(stake > limits.get(code, 0) for code, stake in stakes.items())


class FeeRate(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One ``[[gateways.NAME.fee_schedule]]`` table. Both dates are included."""

    percent: Decimal = Decimal(0)
    fixed: Minor = 0
    currency: str | None = None
    kind: Literal["charge", "refund", "dispute", "payout", "conversion", "adjustment"] = "charge"
    effective_from: date = date.min
    effective_to: date = date.max

    def __post_init__(self) -> None:
        if not (self.percent.is_finite() and 0 <= self.percent <= 100) or self.millionths % 1:
            raise ValueError("percent must be from 0 to 100, with at most six decimals")
        if self.currency is not None:
            _check_currency(self.currency)
        elif self.fixed:
            raise ValueError("a fixed fee needs a currency")
        if self.effective_to < self.effective_from:
            raise ValueError("effective_to lies before effective_from")

    @property
    def millionths(self) -> Decimal:
        """The rate in millionths of a percent."""
        return self.percent * 10**6


def _check_currency(code: str) -> None:
    if code not in exponents():
        raise ValueError(f"{code!r} is not an upper-case ISO 4217 currency code")
