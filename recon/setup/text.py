"""Settings as text: ``KEY=VALUE`` on the way in, and recon.toml on the way out."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomlkit
from msgspec import inspect

from recon.model.errors import InputError
from recon.model.money import typed_to_minor
from recon.model.settings import Settings
from recon.setup.draft import Draft, Key, dotted, leaves

_HEADING = """\
# The book's settings; docs/settings.md lists them all.
# `recon init` worked them out from the first files, and the comments give its evidence.
"""
_TABLES = ("gateways", "ledger", "bank")


def typed(settings: Mapping[str, Any]) -> dict[Key, Any]:
    """Dotted keys taken apart, and each text as the type of its setting."""
    values: dict[Key, Any] = {}
    for name, value in settings.items():
        try:
            ((above, _),) = leaves(tomllib.loads(f"{name} = 0"))
        except ValueError:
            raise InputError(f"{name!r} is no setting. Write one like ledger.currency.") from None
        for key, leaf in leaves({above[-1]: value}, above[:-1]):
            is_text = isinstance(leaf, str)
            values |= leaves({key[-1]: _from_text(key, leaf) if is_text else leaf}, key[:-1])
    return values


def _from_text(key: Key, text: str) -> object:
    """An account called 1200 stays text, and one name will do for a list of them."""
    kinds = _kinds(key)
    if key[2:3] == ("opening",) and len(key) == 5 and "." in text:
        return typed_to_minor(text, key[3])
    is_list = kinds == {inspect.VarTupleType}
    takes_text = not kinds or is_list or kinds & {inspect.StrType, inspect.DecimalType}
    if not takes_text or text.startswith(("[", '"')):
        with suppress(ValueError):
            value = tomllib.loads(f"value = {text}")["value"]
            return [value] if is_list and isinstance(value, str) else value
    return [text] if is_list else text


def _kinds(key: Key) -> set[type]:
    kind = inspect.type_info(Settings)
    for name in key:
        if isinstance(kind, inspect.DictType):
            kind = kind.value_type
        elif fields := [f for f in getattr(kind, "fields", ()) if f.name == name]:
            kind = fields[0].type
        else:
            return set()
    return set(map(type, getattr(kind, "types", [kind])))


def written(draft: Draft, kept: str = _HEADING) -> str:
    """``kept`` with the draft's settings. Whatever else it says stays, comments included."""
    document, held = tomlkit.parse(kept), dict(leaves(tomllib.loads(kept)))
    named = {key[1:2] for key in draft.values if key[0] == "gateways"}
    if named and ("default",) not in named:  # an empty book's, which nobody chose
        document.get("gateways", {}).pop("default", None)
    for key, value in sorted(draft.values.items(), key=lambda item: _place(item[0])):
        if key in held and held[key] == value:
            continue
        table: Any = document
        for name in key[:-1]:
            table = table.setdefault(name, {})
        try:
            item = _item(value)
        except (TypeError, ValueError):
            raise InputError(f"{dotted(key)} cannot be {value!r}. Give it as text.") from None
        if evidence := draft.evidence.get(key):
            item.comment(re.sub(r"[\x00-\x1f\x7f]", " ", evidence))
            item.trivia.comment_ws = "  "
        table[key[-1]] = item
    return tomlkit.dumps(document)


def _place(key: Key) -> tuple[int, Key]:
    if len(key) == 1:
        return -1, ()
    return (_TABLES.index(key[0]) if key[0] in _TABLES else len(_TABLES)), key[:-1]


def _item(value: Any) -> Any:
    """A regular expression reads best with its backslashes as they are."""
    if isinstance(value, str):
        is_literal = "\\" in value and "'" not in value and value.isprintable()
        return tomlkit.string(value, literal=is_literal)
    return tomlkit.item([*map(_item, value)] if isinstance(value, list | tuple) else value)
