"""A PostgreSQL URL, and what may be said about it without giving its password away."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from recon.model.errors import InputError

_SCHEME = re.compile(r"\s*postgres(?:ql)?(?:\+\w+)?://", re.I)
_HOST = r"(?:\[[0-9A-Fa-f:.%\w]*\]|[\w.%~-]*+)(?::[0-9]{0,5})?"
# Stricter than libpq, which would take the tail of a password that holds "@" or "/" for a host,
# look it up, and print it.
_PARTS = re.compile(
    rf"(?:[^@/:?]*+(?::(?P<password>(?:(?!\?\w+=)[^@/])*+))?@)?(?P<hosts>{_HOST}(?:,{_HOST})*+)"
    r"(?:/(?P<database>[^@?&=;]*+))?(?:\?(?P<query>.*))?"
)
_PARAMETER = re.compile(r"(?:user|password)=[^=]*|[a-z_]+=[^=@]*")
_UNESCAPED = re.compile(r"[\s\0]|%(?![0-9A-Fa-f]{2})|%00")
_PLACE = ("host", "hostaddr", "port", "dbname", "service")
_CONNECT_SECONDS = 15
_KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10}  # the system waits for hours


@dataclass(frozen=True)
class Address:
    name: str  # the same for every user and password, since a book knows its source by it
    uri: str = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    def scrubbed(self, message: str) -> str:
        if "URI" in message:  # libpq quotes the part that it cannot parse
            return "the URL has a parameter that PostgreSQL does not know"
        for secret in sorted(self.secrets, key=len, reverse=True):
            message = message.replace(secret, "***")
        return " ".join(message.split())


def is_url(text: str) -> bool:
    return bool(_SCHEME.match(text))


def display_name(url: str) -> str:
    """The server and the database, with no user, password or other parameter."""
    return address(url).name


def address(url: str) -> Address:
    rest = _SCHEME.sub("", url, count=1).strip()
    parts = _PARTS.fullmatch(rest) if is_url(url) and not _UNESCAPED.search(rest) else None
    pairs = [pair for pair in ((parts and parts["query"]) or "").split("&") if pair]
    if not parts or not all(map(_PARAMETER.fullmatch, pairs)):
        raise InputError(
            "The database URL is not like postgresql://user:password@host:5432/name. "
            "Percent-encode any @ / ? & = % or space in the password (@ is %40), "
            "or leave the password out and set PGPASSWORD."
        )
    parameters = dict(pair.split("=") for pair in pairs)
    place = "&".join(f"{key}={parameters[key]}" for key in _PLACE if key in parameters)
    name = f"postgresql://{parts['hosts']}/{parts['database'] or ''}" + (place and f"?{place}")
    written = [parts["password"], os.environ.get("PGPASSWORD")]
    written += [pair.split("=")[1] for pair in pairs if re.match(r"\w*(password|secret|key)", pair)]
    if "connect_timeout" not in parameters and "PGCONNECT_TIMEOUT" not in os.environ:
        pairs.append(f"connect_timeout={_CONNECT_SECONDS}")
    pairs += [f"{key}={value}" for key, value in _KEEPALIVES.items() if key not in parameters]
    # With no slash after the hosts, libpq would look for their "@" among the parameters.
    base = f"{rest[: parts.end('hosts')]}/{parts['database'] or ''}"
    return Address(
        name,
        f"postgresql://{base}?{'&'.join(pairs)}",
        tuple(form for secret in written if secret for form in (secret, unquote(secret))),
    )
