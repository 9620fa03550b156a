"""A Stripe account's balance transactions, as files of JSON lines."""

import json
import os
import time
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import stripe

from recon.model.calendars import start_of
from recon.model.errors import InputError
from recon.model.money import exponents
from recon.model.settings import Settings
from recon.sources.stripe import API_DECIMALS
from recon.sync.state import Cursor

DEADLINE_SECONDS = 30.0
WAITS_SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0)
LINES_A_FILE = 10_000  # far below the reader's limit for JSON

_DAY = 86_400
_OVERLAP = 3_600  # a transaction may be listed a while after the time that it bears
_PAYOUTS_CHANGE_FOR = 60 * _DAY
_BEFORE_OPENING = timedelta(days=31)  # earlier lines may still pair with later entries
_LINES = "/v1/balance_transactions"
_EXPAND = ["data.source", "data.source.charge"]

Object = dict[str, Any]


class Pull(NamedTuple):
    """The files are complete to ``through``, at whose end the account held ``balances``."""

    files: list[Path]
    through: date
    balances: dict[str, int]
    cursor: Cursor


def pull(key: str, settings: Settings, gateway: str, before: Cursor | None, folder: Path) -> Pull:
    api, today = _Api(key), datetime.now(settings.zone).date()
    midnight = int(start_of(today, settings.zone).timestamp())
    start = 0
    if settings.start_date and settings.gateways[gateway].opening:
        start = int(start_of(settings.start_date - _BEFORE_OPENING, settings.zone).timestamp())
    if not before or start < before.since:
        before = Cursor(start, start)
    recent = {"created": {"gte": max(start, min(before.until - _OVERLAP, midnight))}}
    held, first_page = _balance_and_page(api, recent)
    cursor, moved_today = Cursor(before.since, before.until), Counter[str]()

    def paid_out() -> Iterator[Object]:
        """A transaction does not name its payout, so each payout is asked for its own."""
        since = max(start, before.until - _PAYOUTS_CHANGE_FOR)
        for payout in api.listed("/v1/payouts", created={"gte": since}):
            if payout["automatic"] and payout["reconciliation_status"] == "completed":
                cursor.payouts[payout["id"]] = payout["arrival_date"]
                if before.payouts.get(payout["id"]) != payout["arrival_date"]:
                    for line in api.listed(_LINES, payout=payout["id"], expand=_EXPAND):
                        yield _as_reported(line, payout)

    def created() -> Iterator[Object]:
        for line in api.listed(_LINES, first_page, expand=_EXPAND, **recent):
            # By Stripe's clock where ours is ahead, which would leave a gap.
            cursor.until = max(cursor.until, min(line["created"], int(time.time())))
            if line["created"] >= midnight and _is_payments(line):
                moved_today[line["currency"]] += line["net"]
            yield _as_reported(line, {})

    files = _written(chain(paid_out(), created()), folder)
    balances = {
        code.upper(): _in_minor_units(amount - moved_today[code], code.upper())
        for code, amount in held.items()
    }
    return Pull(files, today - timedelta(days=1), balances, cursor)


def _balance_and_page(api: "_Api", recent: Object) -> tuple[dict[str, int], Object]:
    """The newest transactions, and the balance just after them, if it holds still that long."""
    held = api.balance()
    for _ in range(3):
        page = api.get(_LINES, limit=100, expand=_EXPAND, **recent)
        earlier, held = held, api.balance()
        if held == earlier:
            return held, page
    return {}, page


def _as_reported(line: Object, payout: Object) -> Object:
    """The transaction as it came, and beside it the columns that Stripe's reports work out."""
    source = line["source"] if isinstance(line["source"], dict) else {}
    if source.get("object") == "payout" and line["reporting_category"] == "payout":
        payout = source
    charge = source if source.get("object") == "charge" else source.get("charge") or {}
    charge = charge if isinstance(charge, dict) else {"id": charge}
    return line | {
        "automatic_payout_id": payout.get("id"),
        "automatic_payout_effective_at": payout.get("arrival_date"),
        "charge_id": charge.get("id"),
        "payment_intent_id": source.get("payment_intent"),
        **{f"payment_metadata[{key}]": text for key, text in charge.get("metadata", {}).items()},
    }


def _is_payments(line: Object) -> bool:
    """The list also covers other balances, such as Issuing's, which the reports leave out."""
    return line.get("balance_type") in (None, "payments")


def _written(lines: Iterator[Object], folder: Path) -> list[Path]:
    """Of a transaction's versions the first counts: the one in its newest payout."""
    seen: set[str] = set()

    def texts() -> Iterator[str]:
        for line in filter(_is_payments, lines):
            if line["id"] not in seen:
                seen.add(line["id"])
                yield json.dumps(line) + "\n"

    files: list[Path] = []
    rest = texts()
    while (text := "".join(islice(rest, LINES_A_FILE))) or not files:
        files.append(folder / f"{len(files) + 1}.json")
        files[-1].write_bytes((text or "[]").encode())
    return files


def _in_minor_units(amount: int, currency: str) -> int:
    exponent = exponents()[currency]
    minor, rest = divmod(amount * 10**exponent, 10 ** API_DECIMALS.get(currency, exponent))
    if rest:
        raise InputError(f"Stripe's balance of {amount} is not in whole minor units of {currency}.")
    return int(minor)


class _Api:
    def __init__(self, key: str) -> None:
        stripe.enable_telemetry = False  # it would keep an id in the user's home folder
        self._client = stripe.StripeClient(
            key,
            base_addresses={"api": os.environ.get("RECON_STRIPE_URL") or stripe.DEFAULT_API_BASE},
            http_client=stripe.RequestsClient(timeout=DEADLINE_SECONDS),
        )

    def get(self, path: str, **parameters: Any) -> Object:
        """The library's own retries pass over a rate limit, and a reply that is cut short."""
        waits = iter(WAITS_SECONDS)
        while True:
            try:
                return dict(self._client.raw_request("get", path, **parameters).data)
            except stripe.AuthenticationError:
                raise InputError("Stripe does not accept the key. Check or renew it.") from None
            except stripe.PermissionError as error:
                raise InputError(f"the key may not read {path}. {error.user_message}") from None
            except (stripe.RateLimitError, stripe.APIConnectionError, stripe.APIError) as error:
                if (wait := next(waits, None)) is None:
                    answer = f"status {error.http_status}" if error.http_status else "no full reply"
                    raise InputError(
                        f"Stripe gave {answer} for {path}, {len(WAITS_SECONDS) + 1} times. "
                        "The next sync fetches what this one missed."
                    ) from None
                time.sleep(wait)

    def listed(self, path: str, page: Object | None = None, **filters: Any) -> Iterator[Object]:
        """Newest first. ``page`` is the first page, if that has been fetched."""
        page = page or self.get(path, limit=100, **filters)
        yield from page["data"]
        while page["has_more"]:
            page = self.get(path, limit=100, starting_after=page["data"][-1]["id"], **filters)
            yield from page["data"]

    def balance(self) -> dict[str, int]:
        balance, held = self.get("/v1/balance"), Counter[str]()
        for part in (*balance["available"], *balance["pending"]):
            held[part["currency"]] += part["amount"]
        return dict(held)
