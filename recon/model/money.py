"""Integer minor units beside a currency, to and from the major units that people read."""

import re
from functools import cache

from recon.model.errors import InputError

LIMIT_MINOR = 2**63 - 1

# The library lists ISO 4217's current codes only. Banks also keep accounts in offshore yuan, and
# old statements hold withdrawn currencies.
_UNLISTED = {
    0: "ADP BEF BYB BYR ESP GRD ITL LUF MGF PTE TPE TRL",
    2: "CNH AFA ANG ATS AZM BGL BGN CSD CUC CYP DEM EEK FIM FRF GHC GWP HRK IEP LTL LVL MRO MTL MZM"
    " NLG ROL RUR SDD SIT SKK SLL SRG STD TMM VEB VEF YUM ZMK ZWD ZWL ZWN ZWR",
}
_MAJOR = re.compile(r"([+-]?)([0-9]{1,30})(?:\.([0-9]{1,30}))?")


@cache
def exponents() -> dict[str, int]:
    """The number of decimals of every known currency."""
    from iso4217 import Currency

    unlisted = {code: places for places, codes in _UNLISTED.items() for code in codes.split()}
    return unlisted | {c.code: c.exponent for c in Currency if c.exponent is not None}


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


def typed_to_minor(typed: str, currency: str) -> int:
    """An amount as a person types it, in major units, unless it can be read two ways."""
    code, text = currency_code(currency), typed.strip()
    exponent = exponents()[code]
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+\.\d+", text):
        text = text.replace(",", "")
    elif re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", text) and (exponent != 3 or "," in text):
        whole = re.sub("[.,]", "", text) + ("." + "0" * exponent) * bool(exponent)
        raise InputError(
            f"The mark in {text!r} may be for thousands or for decimals. Write {whole} if it is "
            f"for thousands. Otherwise give the {exponent} decimals of {code} after a point, "
            "with no fraction of a minor unit."
        )
    return to_minor(text, code)


def decimal_text(units: int, exponent: int, *, grouped: bool = True) -> str:
    """``-123450`` at exponent 2 as ``'-1,234.50'``, exact at any size."""
    whole, fraction = divmod(abs(units), 10**exponent)
    text = f"{whole:,}" if grouped else str(whole)
    return "-" * (units < 0) + text + (f".{fraction:0{exponent}d}" if exponent else "")


def format_money(minor: int, currency: str) -> str:
    """``'-1,234.50 USD'``."""
    return f"{decimal_text(minor, exponents()[currency])} {currency}"
