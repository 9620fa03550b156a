"""Ready-made transactions for the usual events. Fees get their own leg; revenue stays gross."""

from recon.ledger.transactions import Leg, Transaction, minor_units, text_of
from recon.model.calendars import When
from recon.model.errors import InputError
from recon.model.settings import Settings

RECEIVABLE = "accounts_receivable"


class Postings:
    """Each method builds a transaction for ``book.post``. Amounts are positive minor units.

    ``ref`` is the id that the gateway's export will quote. The idempotency key is the kind of
    event, the gateway and that id, unless ``key`` gives another.
    """

    def __init__(self, settings: Settings, gateway: str | None = None) -> None:
        self._name = settings.gateway_name(gateway)
        self._gateway = settings.gateways[self._name]
        self._clearing = self._gateway.clearing_account

    def invoice_finalized(
        self, ref: str, amount: int, currency: str, at: When, *, tax: int = 0,
        account: str = "revenue", key: str | None = None,
    ) -> Transaction:  # fmt: skip
        """``ref`` is the invoice's id, and ``amount`` includes ``tax``."""
        if not 0 <= minor_units(tax) <= _positive(amount):
            raise InputError(f"A tax of {tax} does not fit in {amount}. The amount includes it.")
        legs = [Leg(RECEIVABLE, amount), Leg(account, tax - amount), Leg("tax_payable", -tax)]
        key = key or f"invoice/{_reference(ref)}"
        return self._made("invoice", ref, currency, at, legs, key)

    def payment_succeeded(
        self, ref: str, amount: int, currency: str, at: When, *, fee: int = 0,
        account: str = RECEIVABLE, key: str | None = None,
    ) -> Transaction:  # fmt: skip
        """Give ``fee`` here or with the payout, not both. With no invoice, credit "revenue"."""
        legs = [*self._moved(_positive(amount), fee), Leg(account, -amount)]
        return self._made("payment", ref, currency, at, legs, key)

    def refund(
        self, ref: str, amount: int, currency: str, at: When, *, charge: str, fee: int = 0,
        account: str = "refunds", key: str | None = None,
    ) -> Transaction:  # fmt: skip
        """Refused beyond what is left of ``charge``. A fee that is given back is negative."""
        legs = [*self._moved(-_positive(amount), fee), Leg(account, amount, _reference(charge))]
        if key is None and _reference(ref) == _reference(charge):
            raise InputError(
                f"Pass key=, such as the event's id: {charge!r} alone cannot tell a second refund "
                "of the charge from the first one delivered twice."
            )
        return self._made("refund", ref, currency, at, legs, key, refund_of=charge)

    def dispute(
        self, ref: str, amount: int, currency: str, at: When, *, charge: str | None = None,
        fee: int = 0, account: str = "disputes", key: str | None = None,
    ) -> Transaction:  # fmt: skip
        """Money that the gateway took back. It lessens what may be refunded of ``charge``."""
        legs = [*self._moved(-_positive(amount), fee), Leg(account, amount, charge)]
        return self._made("dispute", ref, currency, at, legs, key)

    def fee(
        self, ref: str, amount: int, currency: str, at: When, *, key: str | None = None
    ) -> Transaction:
        """A fee on its own, such as a monthly invoice. A fee that is given back is negative."""
        if not minor_units(amount):
            raise InputError("A fee of 0 moves nothing. Leave it out.")
        return self._made("fee", ref, currency, at, self._moved(0, amount), key)

    def payout(
        self, ref: str, amount: int, currency: str, at: When, *, fee: int = 0,
        key: str | None = None,
    ) -> Transaction:  # fmt: skip
        """``amount`` reaches the bank. ``fee`` is the fees in it that are not booked yet."""
        legs = [*self._moved(-_positive(amount), fee), Leg(self._gateway.bank_accounts[0], amount)]
        return self._made("payout", ref, currency, at, legs, key)

    def _moved(self, gross: int, fee: int) -> list[Leg]:
        if not minor_units(fee):
            return [Leg(self._clearing, gross)]
        if not self._gateway.fee_accounts:
            raise InputError("The gateway has no fee account. Set fee_accounts in recon.toml.")
        return [Leg(self._clearing, gross - fee), Leg(self._gateway.fee_accounts[0], fee)]

    def _made(
        self, event: str, ref: str, currency: str, at: When, legs: list[Leg], key: str | None,
        refund_of: str | None = None,
    ) -> Transaction:  # fmt: skip
        return Transaction(
            key or f"{event}/{self._name}/{_reference(ref)}",
            at,
            [leg for leg in legs if leg.amount or leg.account == self._clearing],
            currency=currency,
            external_ref=_reference(ref),
            refund_of=refund_of,
        )


def _reference(ref: str) -> str:
    if not (text := text_of(ref, "A reference")):
        raise InputError("The reference is blank. Give the id that the gateway's export quotes.")
    return text


def _positive(amount: int) -> int:
    if minor_units(amount) <= 0:
        raise InputError(f"The amount is {amount}. Give it as a positive number of minor units.")
    return amount
