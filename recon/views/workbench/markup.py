"""The workbench's templates, and the small functions that they call. Every value is escaped."""

from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from recon.model.money import decimal_text, exponents
from recon.views import html
from recon.views.discrepancy.facts import account_name, name_of, share
from recon.views.workbench.state import PAGE_ROWS


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=html.templates().finalize,
    )
    environment.globals |= {
        "PAGE_ROWS": PAGE_ROWS,
        "account_name": account_name,
        "counted": html.counted,
        "does": does,
        "money": money,
        "name_of": name_of,
        "prose": html.prose,
        "share": share,
        "words": html.words,
    }
    environment.filters["when"] = when
    environment.tests["dated"] = lambda value: isinstance(value, date)
    return environment


def does(action: str, /, **arguments: Any) -> Markup:
    """The attribute that makes a click on an element call ``Workbench.act``."""
    return Markup('data-does="{}"').format(msgspec.json.encode([action, arguments]).decode())


def money(minor: int | None, currency: str) -> Markup:
    if minor is None:
        return Markup()
    text = decimal_text(int(minor), exponents()[currency])
    return Markup('<span class="rc-money">{} <small>{}</small></span>').format(text, currency)


@pass_context
def when(context: Context, value: date | None) -> str:
    """A date, or an instant in the book's time zone."""
    if isinstance(value, datetime):
        local = value.astimezone(context["run"].settings.zone)
        return f"{html.day_text(local)}, {local:%H:%M}"
    return html.day_text(value) if value else ""
