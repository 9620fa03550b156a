"""The workbench's templates, and the small functions that they call. Every value is escaped."""

from datetime import date, datetime
from functools import cache
from typing import Any

import msgspec
from jinja2 import Environment, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from recon.api import Run
from recon.closing.fee_rates import percent
from recon.model.buckets import label_of
from recon.review.previews import Posting
from recon.views import html
from recon.views.discrepancy.facts import account_name, share
from recon.views.workbench.state import PAGE_ROWS


@cache
def templates() -> Environment:
    """The pages' environment, with what the workbench's templates call."""
    environment = html.templates()
    environment.globals |= {
        "PAGE_ROWS": PAGE_ROWS,
        "account_name": account_name,
        "counted": html.counted,
        "does": does,
        "money": html.money,
        "label_of": label_of,
        "percent": percent,
        "posting_name": posting_name,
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


@pass_context
def when(context: Context, value: date | None) -> str:
    """A date, or an instant in the book's time zone."""
    if isinstance(value, datetime):
        return local_time(value, context["run"])
    return html.day_text(value) if value else ""


def local_time(instant: datetime, run: Run) -> str:
    local = instant.astimezone(run.settings.zone)
    return f"{html.day_text(local)}, {local:%H:%M}"


def posting_name(posting: Posting) -> str:
    return f"{'Debit' if posting.amount >= 0 else 'Credit'} {posting.account}"
