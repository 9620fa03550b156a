"""Static HTML for notebooks and reports. Whatever is not already ``Html`` is shown as text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from recon.api.page import counted as counted
from recon.model.money import decimal_text, exponents

Tone = Literal["good", "attention", "warning", "neutral"]
TEMPLATES = Path(__file__).with_name("templates")
METADATA_KEY = "recon"  # where an output tells `recon report` its verdict
TEXT_LIMIT = 600  # characters of one value, so that no field can swell a page
_WORD_MAX = 24
_TAG = re.compile("<[^>]*>")
_MONEY = Markup('<span class="rc-money">{} <small>{}</small></span>')


@dataclass(frozen=True)
class Html:
    """Safe markup. It displays itself in a notebook, and nests in any function here."""

    markup: str
    numeric: bool = False
    verdict: str | None = None
    needs_attention: bool = False

    def __html__(self) -> str:
        return self.markup

    def __repr__(self) -> str:
        return f"<{self.verdict or 'HTML'}>"

    def _repr_html_(self) -> str:
        # The two ignore classes keep MathJax from reading a memo's dollar signs as a formula.
        return f'<div class="recon mathjax_ignore tex2jax_ignore">{self.markup}</div>'

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        said = {"verdict": self.verdict, "needs_attention": self.needs_attention}
        return {"text/html": self._repr_html_()}, {METADATA_KEY: said} if self.verdict else {}


@cache
def stylesheet() -> Markup:
    return Markup((TEMPLATES / "recon.css").read_text(encoding="utf-8"))


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_readable,
    )
    environment.globals["stylesheet"] = stylesheet
    return environment


def _readable(value: object) -> object:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return f"{day_text(value)}, {value:%H:%M} {value:%Z}".strip()
    if isinstance(value, date):
        return day_text(value)
    if type(value) is int:
        return f"{value:,}"
    if type(value) is str and len(value) > TEXT_LIMIT:
        return value[:TEXT_LIMIT] + "…"
    return value


def _macro(name: str, *arguments: object) -> Html:
    return Html(str(getattr(templates().get_template("parts.html").module, name)(*arguments)))


def day_text(day: date) -> str:
    """``'3 Sep 2026'``, which reads the same on both sides of the Atlantic."""
    return f"{day.day} {day:%b %Y}"


def words(name: str) -> str:
    """``'fx_difference'`` as ``'FX difference'``."""
    text = name.replace("_", " ")
    return "FX" + text[2:] if text.startswith("fx ") else text[:1].upper() + text[1:]


def money(minor: int | None, currency: str) -> Html:
    """Minor units in major units, with the currency."""
    if minor is None:
        return Html("", numeric=True)
    text = decimal_text(int(minor), exponents()[currency])
    return Html(str(_MONEY.format(text, currency)), numeric=True)


def number(text: object) -> Html:
    """Any figure, such as ``'99.2%'``, that a table should align to the right."""
    return replace(join(text), numeric=True)


def code(text: object) -> Html:
    """An id, a checksum or a command."""
    return _macro("code", text)


def prose(text: str) -> Html:
    """A sentence in which backticks mark a command."""
    return join(*(code(part) if n % 2 else part for n, part in enumerate(text.split("`"))))


def muted(text: object) -> Html:
    return _macro("muted", text)


def badge(text: object, tone: Tone = "neutral") -> Html:
    return _macro("badge", text, tone)


def join(*parts: object) -> Html:
    """The parts one after another. A verdict among them speaks for the whole."""
    return _carrying(_macro("join", parts, None), parts)


def block(*parts: object) -> Html:
    """Parts that a page break should not separate."""
    return _macro("join", parts, "rc-block")


def lines(*parts: object) -> Html:
    """One part under another, within a cell or a card."""
    numeric = any(isinstance(part, Html) and part.numeric for part in parts)
    return replace(_macro("lines", parts), numeric=numeric)


def styled(*parts: object) -> Html:
    """The parts with the stylesheet, for an output that no ``heading`` comes before."""
    return join(_macro("style"), *parts)


def heading(title: str, *details: object, above: str | None = None) -> Html:
    """A page's first output. It brings the stylesheet for all that follow."""
    return styled(_macro("heading", title, [d for d in details if d], above))


def verdict(
    headline: str, *details: object, tone: Tone = "good", points: Iterable[object] = ()
) -> Html:
    """The banner. With ``tone="attention"``, ``recon report`` still renders, and exits 3."""
    banner = _macro("verdict", headline, details, tone, list(points))
    return replace(banner, verdict=headline, needs_attention=tone == "attention")


def card(label: str, value: object, note: object = None, tone: Tone = "neutral") -> Html:
    return _macro("card", label, value, note, tone)


def cards(*figures: Html) -> Html:
    return _macro("join", figures, "rc-cards")


def columns(*parts: object) -> Html:
    """Side by side where there is room."""
    return _macro("join", [_macro("join", [part], "rc-column") for part in parts], "rc-columns")


def section(title: str, *parts: object, note: object = None) -> Html:
    return _carrying(_macro("section", title, parts, note), parts)


def subheading(*parts: object) -> Html:
    return _macro("subheading", parts)


def paragraph(*parts: object, muted: bool = False) -> Html:
    return _macro("paragraph", parts, muted)


def bullets(points: Iterable[object]) -> Html:
    return _macro("bullets", list(points))


class Total(tuple[object, ...]):
    """A table row to set in bold, such as a sum or a balance."""


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    of: int | None = None,
    empty: str = "None.",
) -> Html:
    """Integers and money align right. If ``rows`` are the first of more, ``of`` counts all."""
    body = list(rows)
    if not body:
        return paragraph(empty, muted=True)
    right = [
        any(type(cell) is int or (isinstance(cell, Html) and cell.numeric) for cell in column)
        for column in zip(*body, strict=True)
    ]
    # Only a column that holds an overlong word may break words, or short ones would be squeezed.
    long = [any(map(_has_long_word, column)) for column in zip(*body, strict=True)]
    marked = [(row, isinstance(row, Total)) for row in body]
    return _macro("table", headers, marked, right, long, of)


def _has_long_word(cell: object) -> bool:
    text = _TAG.sub(" ", cell.markup) if isinstance(cell, Html) else str(cell)
    return any(len(word) > _WORD_MAX for word in text.split())


def _carrying(whole: Html, parts: Sequence[object]) -> Html:
    verdicts = [part for part in parts if isinstance(part, Html) and part.verdict]
    if not verdicts:
        return whole
    worst = max(verdicts, key=lambda part: part.needs_attention)
    return replace(whole, verdict=worst.verdict, needs_attention=worst.needs_attention)
