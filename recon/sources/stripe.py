"""Stripe's balance transactions: itemized reports, the Dashboard's history and API JSON."""

import re

from recon.model.errors import InputError
from recon.sources.plan import CellType, Header, Plan
from recon.sources.reading import Request

# Where the API's minor units are not those of ISO 4217.
API_DECIMALS = {"ISK": 2, "UGX": 2, "MGA": 0}

_REPORT = ("reporting_category", "gross")
_ID = ("balance_transaction_id", "id")
_SOURCE = ("source", "source_id")
_CHARGE = ("charge_id", "source.charge")
_REFERENCES = (
    _ID,
    _SOURCE,
    _CHARGE,
    ("payment_intent_id", "source.payment_intent"),
    ("invoice_id", "source.invoice"),
    ("refund_id",),
    ("invoice_number",),
    ("order_id",),
    ("subscription_id",),
    ("transfer_group",),
)
_METADATA = re.compile(r"\w*metadata\[(.+)\]|(.+) \(metadata\)|source\.metadata\.(.+)", re.I)
_PERSONAL = re.compile(r"name|mail|address|street|phone|city|postal|zip|state|birth", re.I)


def plan(request: Request, header: Header) -> Plan | None:
    if all(map(header.find, ("id", "amount_refunded", "converted_amount"))):
        raise InputError(
            f"{request.name} is Stripe's Payments export, which is not a supported export: it "
            "folds refunds into their charges and has no payouts. In Stripe, export Balances > "
            "All activity, or an itemized balance or payout reconciliation report."
        )
    # Only JSON is known to be in minor units: a CSV of API fields is someone's own making.
    is_api = header.is_json
    if is_api and header.find("available_on", "reporting_category") and header.find("id"):
        name = "stripe-api"
    elif is_api:
        return None
    elif header.find("balance_transaction_id") or all(map(header.find, _REPORT)):
        name = "stripe-report"
    elif header.find("id") and header.find("created_utc", "available_on_utc", "transfer_date"):
        name = "stripe-history"
    else:
        return None
    found = Plan(name, header, request.options, steps=["stripe"])
    _take_money(found, "minor" if is_api else "major")
    found.decimals = API_DECIMALS if is_api else {}
    _take_times(found)
    found.take("settlement_line_id", "id", *_ID, need="value")
    found.take("source_kind", "text", "reporting_category", "type", need="value")
    found.classify("source_kind", "stripe")
    found.take("description", "text", "description")
    # The Payouts report names the payout that a row is about, not the one that it is paid in.
    is_payouts = header.find("payout_id") and header.find("effective_at", "effective_at_utc")
    paid_in = () if is_payouts else ("automatic_payout_id", "transfer", "payout_id", "payout")
    source = ("payout_id",) if is_payouts else _SOURCE
    found.take("payout_id", "id", *paid_in)
    found.take("source_id", "text", *source)
    found.take("charge_id", "text", *_CHARGE)
    metadata = _metadata(header)
    lacked = len(found.missing)
    found.take_reference(_ID, (*_SOURCE, *source), *_REFERENCES, *metadata.values())
    is_pulled = is_api and header.find("automatic_payout_effective_at")
    # A payout has no order or invoice, and a night's pull may hold no payment with that metadata.
    if is_payouts or (is_pulled and _METADATA.fullmatch(request.options.reference_column or "")):
        del found.missing[lacked:]
    others = [c for names in _REFERENCES for c in header.every(*names)[:1]]
    found.take_other_refs(others + [c for c, names in metadata.items() if _is_impersonal(names)])
    return found


def _take_money(found: Plan, units: CellType) -> None:
    found.take("currency", "currency", "currency", need="value")
    found.take("amount", units, "gross", "amount", need="value")
    found.take("fee", units, "fee", need="column")
    found.take("net", units, "net")
    amount = ("customer_facing_amount", "source.amount")
    currency = ("customer_facing_currency", "source.currency")
    captured: tuple[str, ...] = ()
    if found.header.find(*currency):
        found.take("original_currency", "currency", *currency)
        found.take("original_amount", units, *amount, currency="original_currency")
        captured = ("source.amount_captured",)
    found.take("captured", units, *captured, currency="original_currency")
    found.take("rate", "text", *["exchange_rate"] * found.header.is_json)


def _take_times(found: Plan) -> None:
    created = ("created_utc", "created", "effective_at_utc", "effective_at")
    found.take("reported_at", "time", *created, need="value")
    found.missing = ["created" if name == "created_utc" else name for name in found.missing]
    arrival = ("automatic_payout_effective_at", "transfer_date", "payout_expected_arrival_date")
    found.take("arrives_on", "utc_day", *(f"{name}_utc" for name in arrival), *arrival)
    # A payout's own row becomes available on the day that it is due at the bank.
    due = () if found.cells["arrives_on"].columns else ("available_on_utc", "available_on")
    found.take("available_on", "utc_day", *due)


def _metadata(header: Header) -> dict[str, tuple[str, ...]]:
    """Each metadata column, with the names that its key has in the three exports."""
    found = {}
    for column, name in sorted(header.names.items(), key=lambda item: item[1].lower()):
        if match := _METADATA.fullmatch(name):
            word = match[1] or match[2] or match[3]
            spellings = ("payment_metadata[{}]", "{} (metadata)", "source.metadata.{}")
            found[column] = (name, *(spelling.format(word) for spelling in spellings))
    return found


def _is_impersonal(names: tuple[str, ...]) -> bool:
    return not _PERSONAL.search(names[0])
