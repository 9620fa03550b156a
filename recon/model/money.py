"""Integer minor units beside a currency, to and from the major units that people read."""

import re
from functools import cache

from recon.model.errors import InputError

LIMIT_MINOR = 2**63 - 1

# The library lists current codes only, and old books hold these.
_WITHDRAWN = {
    "ANG": 2, "BGN": 2, "BYR": 0, "CUC": 2, "EEK": 2, "HRK": 2, "LTL": 2, "LVL": 2,
    "MRO": 2, "SLL": 2, "STD": 2, "VEF": 2, "ZMK": 2, "ZWL": 2,
}  # fmt: skip
_MAJOR = re.compile(r"([+-]?)([0-9]{1,30})(?:\.([0-9]{1,30}))?")


@cache
def exponents() -> dict[str, int]:
    """The number of decimals of every known currency."""
    from iso4217 import Currency

    return _WITHDRAWN | {c.code: c.exponent for c in Currency if c.exponent is not None}


def currency_code(text: str) -> str:
    """The upper-case code, checked."""
    code = text.strip().upper()
    if code not in exponents():
        raise InputError(f"Unknown currency {text!r}. Use an ISO 4217 code such as USD.")
    return code


def to_minor(major: str, currency: str) -> int:
    """Read ``'-12.30'`` exactly. A fraction of a minor unit is refused, never rounded."""
    exponent = exponents()[currency_code(currency)]
    found = _MAJOR.fullmatch(major.strip())
    if not found:
        raise InputError(f"{major!r} is not an amount. Write it like -1234.50.")
    sign, whole, fraction = found[1], found[2], (found[3] or "").rstrip("0")
    if len(fraction) > exponent:
        raise InputError(
            f"{major!r} holds a fraction of a minor unit: {currency} has {exponent} decimals."
        )
    minor = int(sign + whole + fraction.ljust(exponent, "0"))
    if abs(minor) > LIMIT_MINOR:
        raise InputError(f"{major!r} does not fit in 64 bits of minor units. Check its unit.")
    return minor


def decimal_text(units: int, exponent: int, *, grouped: bool = True) -> str:
    """``-123450`` at exponent 2 as ``'-1,234.50'``, exact at any size."""
    whole, fraction = divmod(abs(units), 10**exponent)
    text = f"{whole:,}" if grouped else str(whole)
    return "-" * (units < 0) + text + (f".{fraction:0{exponent}d}" if exponent else "")


def format_money(minor: int, currency: str) -> str:
    """``'-1,234.50 USD'``."""
    return f"{decimal_text(minor, exponents()[currency])} {currency}"
