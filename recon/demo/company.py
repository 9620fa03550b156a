"""What kind of company to generate. Equal descriptions give equal rows, on any machine."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from recon.model.errors import InputError

PAYMENT_FAULTS = (
    "missing_in_ledger",
    "amount_mismatch",
    "missing_in_gateway",
    "duplicate_entry",
    "fee_netted",
    "fx_difference",
    "duplicate_line",
    "over_refund",
    "currency_mismatch",
)
PAYOUT_FAULTS = ("payout_mismatch", "fee_mismatch")
BANK_FAULTS = ("missing_in_bank", "bank_mismatch", "returned_payout")
FAULTS = (*PAYMENT_FAULTS, *PAYOUT_FAULTS, *BANK_FAULTS, "balance_mismatch")


@dataclass(frozen=True, kw_only=True)
class Company:
    """Rates are shares of the payments. Times are in UTC."""

    seed: int = 1
    name: str = "Sample Company"
    payments: int = 2_000
    first_day: date = date(2026, 8, 1)
    days: int = 61
    # Each gateway's settlement currencies. The first takes most of its payments.
    gateways: dict[str, tuple[str, ...]] = field(default_factory=lambda: {"default": ("USD",)})
    # Sales are booked gross and fees with each payout, with each charge, or once a month.
    fees: Literal["payout", "charge", "monthly"] = "payout"
    ids: Literal["prefixed", "uuid"] = "prefixed"

    fault_rate: float = 0.01  # 0 gives correct books
    faults: tuple[str, ...] = FAULTS  # the kinds to plant, in turn
    faults_from: date = date.min  # the books are correct before this day
    # Faults with one cause, besides those in turn: the numbers of the payments that each strikes.
    incidents: dict[str, tuple[int, ...]] = field(default_factory=dict)
    refund_rate: float = 0.04
    dispute_rate: float = 0.004
    converted_rate: float = 0.08
    hold_rate: float = 0.003
    service_fee_rate: float = 0.003
    shared_reference: int = 0  # so many of the first payments carry one and the same reference

    calendar: str = "weekdays"
    window_days: int = 3
    payout_lag_days: int = 2  # business days
    skew_hours: int = 48  # the most that the gateway reports after the ledger books
    fx_tolerance_percent: int = 0  # above 0, the ledger converts at a rate of its own
    in_transit: bool = True  # whether the gateway has yet to report the last payments
    bank: bool = False  # write a bank statement
    balances: bool = False  # give balances for `recon balance`

    def __post_init__(self) -> None:
        if unknown := set(self.faults) - set(FAULTS):
            raise InputError(f"Unknown faults {sorted(unknown)}. Choose from {', '.join(FAULTS)}.")
        if unknown := set(self.incidents) - set(self.planted(PAYMENT_FAULTS)):
            raise InputError(f"The incidents {sorted(unknown)} are not among the payments' faults.")
        if self.payments < 1 or self.days < 1 or not self.gateways:
            raise InputError("A company needs at least one payment, one day and one gateway.")
        if not 0 <= self.fault_rate <= 1:
            raise InputError(f"fault_rate is {self.fault_rate}. Give a share from 0 to 1.")
        if self.skew_hours > 24 * self.window_days:
            raise InputError("skew_hours passes window_days, so correct books would have breaks.")

    @property
    def last_day(self) -> date:
        return self.first_day + timedelta(days=self.days - 1)

    def planted(self, kinds: tuple[str, ...]) -> list[str]:
        """Those of ``kinds`` that this company's books are to hold."""
        return [kind for kind in kinds if kind in self.faults and self.fault_rate]

    def clearing_account(self, gateway: str) -> str:
        return "cash_in_transit" if len(self.gateways) == 1 else f"{gateway}_clearing"

    def settings_text(self) -> str:
        """This company's recon.toml."""
        tables = [f'company = "{self.name}"\ntimezone = "UTC"\n']
        tables += [
            f"[gateways.{gateway}]\n"
            f'clearing_account = "{self.clearing_account(gateway)}"\n'
            f'fee_accounts = ["processor_fees"]\n'
            f'bank_account = "bank"\n'
            f"window_days = {self.window_days}\n"
            f'calendar = "{self.calendar}"\n'
            f'fees_booked = "{"monthly" if self.fees == "monthly" else "payout"}"\n'
            f"fx_tolerance_percent = {self.fx_tolerance_percent}\n"
            for gateway in self.gateways
        ]
        if self.bank:
            tables.append('[accounts]\nrent = "expense"\npayroll = "expense"\n')
        return "\n".join(tables)


def benchmark_company(payments: int, seed: int = 1) -> Company:
    """One gateway, UUIDs, 0.2% faults: about two legs and one line a payment."""
    return Company(
        seed=seed,
        payments=payments,
        first_day=date(2026, 9, 1),
        days=30,
        ids="uuid",
        fault_rate=0.002,
        refund_rate=0.02,
        converted_rate=0.03,
        dispute_rate=0.0005,
        hold_rate=0,
        service_fee_rate=0,
    )
