"""A small August with one break of each kind that a morning's work needs."""

import html
import json
import re
from datetime import UTC, datetime

import polars as pl

import recon

SETTINGS = """
company = "Sample Company"

[review]
approval_above = { USD = 100000 }

[gateways.default]
clearing_account = "cash_in_transit"
fee_accounts = ["processor_fees"]
bank_account = "bank"
"""
# day, the ledger's reference and amount, the gateway's reference, amount and fee
AUGUST = [
    (3, "ch_fine", 1000, "ch_fine", 1000, 0),
    (4, "ch_7Hq2LmX9Rt4v", 4321, "ch_7Hq2LmX9Rt4w", 4321, 0),
    (5, "ch_netted", 2813, "ch_netted", 2900, 87),
    (6, "ch_large", 250000, "ch_large", 100000, 0),
    (7, "ch_small", 5005, "ch_small", 5000, 0),
]


def make_book(folder, payments=AUGUST, *, memo=None, settings=SETTINGS):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "recon.toml").write_text(settings)
    book = recon.init(folder)
    entries, lines = [], []
    for number, (day, booked_as, booked, reported_as, reported, fee) in enumerate(payments):
        when = datetime(2026, 8, day, 10, tzinfo=UTC)
        legs = [("cash_in_transit", booked), ("revenue", -booked)] if booked else []
        entries += [
            (f"le_{number}_{leg}", f"tx_{number}", account, amount, "USD", booked_as, when, memo)
            for leg, (account, amount) in enumerate(legs)
        ]
        if reported:
            lines.append((f"txn_{number}", reported_as, "charge", reported, fee, "USD", when))
    book.ingest_ledger(
        _frame(
            entries,
            "ledger_entry_id transaction_id account amount currency external_ref occurred_at memo",
        ),
        through="2026-09-30",
    )
    book.ingest_settlements(
        _frame(lines, "settlement_line_id external_ref kind amount fee currency reported_at"),
        through="2026-09-30",
    )
    book.reconcile("2026-09-30")
    return book


def _frame(rows, columns):
    frame = pl.DataFrame(rows, schema=columns.split(), orient="row")
    return frame.with_columns(pl.col(pl.Null).cast(pl.String))


def text(workbench):
    """What the screen says."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", workbench.html)).split())


def clicks(workbench):
    """Each action that the screen offers, with its arguments."""
    found = re.findall(r'data-does="([^"]*)"', workbench.html)
    return [json.loads(html.unescape(attribute)) for attribute in found]


def act(workbench, action, /, **arguments):
    """Act, and fail on an error that the widget would only show."""
    workbench.act(action, **arguments)
    notice = workbench.state.notice
    assert not notice or notice.tone != "attention", notice.text
    return text(workbench)


def queued(workbench, **filters):
    """The break ids on the queue's page, after setting these filters if any."""
    if filters:
        act(workbench, "queue", **filters)
    return [given["id"] for action, given in clicks(workbench) if action == "open_row"]


def shown_rows(workbench):
    """Run the SQL that the screen shows, as someone who pasted it into a cell would."""
    code = html.unescape(re.search(r"<pre>(.*?)</pre>", workbench.html, re.DOTALL)[1])
    return eval(code, {"workbench": workbench})
