"""``$NAME`` in a source or an address, and keeping its value out of all that is said."""

import os
import re
from string import Template
from urllib.parse import quote, unquote

from recon.model.errors import InputError

_VARIABLE = r"\$(?:\w+|\{\w+\})"
_PASSWORD = re.compile(r"(?<=://)[^/:@]*:(.+)@")
# A Stripe key, whole or masked as Stripe quotes it.
_STRIPE_KEY = re.compile(r"\b[rs]k_(?:live|test)_[\w*]+")
_WRITTEN = (_PASSWORD, re.compile(r"password=([^&]+)"), re.compile(r"^stripe:(.+)"))
_AWS_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


def holds_secret(written: str) -> bool:
    found = [secret for pattern in _WRITTEN for secret in pattern.findall(written)]
    return bool(_STRIPE_KEY.search(written)) or not all(re.fullmatch(_VARIABLE, s) for s in found)


def written_secret() -> InputError:
    return InputError(
        "recon.toml holds its password or key. Put that in the environment, and write $NAME in "
        "its place."
    )


def expanded(written: str) -> str:
    values = _values(written)
    if unset := [name for name, value in values.items() if not value]:
        raise InputError(
            f"${unset[0]} is not set. Set it where recon sync runs; cron reads no shell profile."
        )

    def encoded(password: re.Match[str]) -> str:
        return f":{quote(Template(password[1]).substitute(values), safe='')}@"

    return Template(re.sub(rf":({_VARIABLE})@", encoded, written)).safe_substitute(values)


def scrubbed(text: str, written: str) -> str:
    """The text on one line, without any secret that the source may use."""
    hidden = {os.environ.get(name, ""): f"${name}" for name in _AWS_KEYS}
    for name, value in _values(written).items():
        hidden |= dict.fromkeys(_PASSWORD.findall(value), "***") | {value: f"${name}"}
    for secret in sorted(filter(None, hidden), key=len, reverse=True):
        for form in (secret, quote(secret, safe=""), unquote(secret)):
            text = text.replace(form, hidden[secret])
    return " ".join(_STRIPE_KEY.sub("***", text).split())


def _values(written: str) -> dict[str, str]:
    return {name: os.environ.get(name, "").strip() for name in Template(written).get_identifiers()}
