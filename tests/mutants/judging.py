"""Run many small books at once.

A run costs the same for one of them as for dozens, and no rule looks from one currency into another
except under a shared reference, or for conversions. So each book gets two currencies and references
of its own, and if need be a gateway.
"""

import re
import tempfile
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from pathlib import Path

import polars as pl

import recon
from recon.model.errors import InputError
from recon.model.money import exponents
from tests.mutants.mistakes import as_exported
from tests.mutants.story import ABROAD, HOME
from tests.mutants.styles import Entry

SETTLED = date(2025, 1, 15)  # by when everything in the story is long overdue
CODES = sorted(exponents())
MOST = len(CODES) // 2
GATEWAY = """
[gateways.payflow{own}]
clearing_account = "clearing{own}"
fee_accounts = ["fees"]
statement_account = "operating"
match_by = "{match_by}"
fees_booked = "{fees_booked}"
"""


@dataclass
class Verdict:
    breaks: list = field(default_factory=list)
    alerts: list = field(default_factory=list)
    not_checked: list = field(default_factory=list)
    adjustments: list = field(default_factory=list)


def judge(many, as_of=SETTLED, apart=False):
    """One verdict a book, all of one style.

    An alert may be a neighbour's, so it counts only for a book with a gateway of its own. A book
    with no break is given one and judged again. A stopped feed is the whole run's.
    """
    verdicts = {}
    for stopped in {books.stopped for books in many}:
        numbers = [n for n, books in enumerate(many) if books.stopped == stopped]
        for start in range(0, len(numbers), step := 1 if stopped else MOST):
            chunk = numbers[start : start + step]
            found = _unless_refused([many[n] for n in chunk], as_of, apart or len(chunk) == 1)
            verdicts.update(zip(chunk, found, strict=True))
    unsure = [n for n, verdict in verdicts.items() if verdict.alerts is None and not verdict.breaks]
    if unsure:
        verdicts.update(zip(unsure, judge([many[n] for n in unsure], as_of, True), strict=True))
    return [verdicts[n] for n in range(len(many))]


def _unless_refused(many, as_of, apart):
    try:
        return _together(many, as_of, apart)
    except InputError:
        if len(many) == 1:
            return [Verdict(alerts=["refused"])]
        halves = many[: len(many) // 2], many[len(many) // 2 :]
        return [verdict for half in halves for verdict in _unless_refused(half, as_of, apart)]


def _together(many, as_of, apart):
    style, stopped = many[0].style, many[0].stopped
    owns = [f"_b{n}" * (apart or not _converts_plainly(books)) for n, books in enumerate(many)]
    ledger, lines, bank = [], {own: [] for own in owns}, []
    for number, (books, own) in enumerate(zip(many, owns, strict=True)):
        rows = _rows(as_exported(books), number, f"clearing{own}")
        for feed, more in zip((ledger, lines[own], bank), rows, strict=True):
            feed += more
    monthly = "month" in (style.fees, style.fee_lines)
    habits = {"match_by": style.match_by, "fees_booked": "monthly" if monthly else "payout"}
    settings = f"[ledger]\nexternal = true\nextract = {str(style.extract).lower()}\n"
    settings += "".join(GATEWAY.format(own=own, **habits) for own in lines)

    def file(feed, rows):
        frame = pl.DataFrame(rows, infer_schema_length=None)
        return {"source": frame, "through": None if feed in stopped else as_of}

    with tempfile.TemporaryDirectory(prefix="recon-mutants-") as folder:
        Path(folder, "recon.toml").write_text(settings)
        book = recon.init(folder)
        book.ingest_ledger(**file("ledger", ledger))
        for own, rows in lines.items():
            book.ingest_settlements(**file("gateway", rows), gateway=f"payflow{own}")
        book.ingest_bank(**file("bank", bank))
        return _verdicts(book.review("tester", as_of), len(many), apart)


def _verdicts(desk, count, apart):
    run = desk.run
    alerts = run.alerts
    limits = run.not_checked
    verdicts = [Verdict() for _ in range(count)]
    for number, verdict in enumerate(verdicts):
        verdict.not_checked = [x for x in limits if not re.match(rf"\w+_b(?!{number}:)\d+:", x)]
        own = [a.kind for a in alerts if count == 1 or re.search(rf"_b{number}\b", a.message)]
        verdict.alerts = own if apart or not alerts else None
    for found in run.breaks.iter_rows(named=True):
        verdicts[CODES.index(found["currency"]) // 2].breaks.append(found)
    for _, legs in desk.adjustments().group_by("adjustment_id", maintain_order=True):
        number = CODES.index(legs["currency"][0]) // 2
        verdicts[number].adjustments.append(_entry(legs, number))
    return verdicts


def _converts_plainly(books):
    """Stray halves of conversions look for each other in any currency of their gateway."""
    lines = [x for x in books.gateway if x.kind == "conversion"]
    booked = [
        (entry.day, currency, amount)
        for entry in books.ledger
        if entry.event == "conversion"
        for account, amount, currency in entry.legs
        if account == "clearing"
    ]
    return len(lines) == 2 and booked == [(x.day, x.currency, x.amount) for x in lines]


def _entry(legs, number):
    def plain(text):
        return text and text.removesuffix(f"_b{number}")

    first = legs.row(0, named=True)
    return Entry(
        "adjustment",
        first["occurred_at"].date(),
        plain(first["external_ref"]),
        tuple(
            (plain(account), amount, (HOME, ABROAD)[CODES.index(code) % 2])
            for account, amount, code in legs.select("account", "amount", "currency").rows()
        ),
        plain(first["corrects"]),
        first["adjustment_id"],
    )


def _rows(books, number, clearing):
    code = {HOME: CODES[2 * number], ABROAD: CODES[2 * number + 1]}

    def own(name):
        return name if not name or name[0].isdigit() else f"{name}_b{number}"

    def noon(day):
        return datetime.combine(day, time(12), UTC)

    ledger = [
        {
            "ledger_entry_id": own(f"{entry.id}.{n}"),
            "transaction_id": own(entry.id),
            "account": clearing if account == "clearing" else account,
            "amount": amount,
            "currency": code[currency],
            "external_ref": own(entry.ref),
            "occurred_at": noon(entry.day),
            "corrects": own(entry.corrects),
            "memo": f"recon-adjustment:{entry.id}" if entry.event == "adjustment" else None,
        }
        for entry in books.ledger
        for n, (account, amount, currency) in enumerate(entry.legs)
    ]
    gateway = [
        {
            "settlement_line_id": own(f"line{n}"),
            "external_ref": own(line.ref),
            "kind": line.kind,
            "amount": line.amount,
            "fee": line.fee,
            "currency": code[line.currency],
            "reported_at": noon(line.day),
            "original_ref": own(line.of),
            "original_amount": line.paid_abroad,
            "original_currency": line.paid_abroad and code[ABROAD],
            "payout_id": own(line.payout),
            "arrives_on": line.arrives,
        }
        for n, line in enumerate(books.gateway)
    ]
    bank = [
        {
            "bank_line_id": own(f"row{n}"),
            "amount": row.amount,
            "currency": code[row.currency],
            "booked_on": row.day,
            "description": re.sub(r"payout_\w+", lambda name: own(name[0]), row.text),
            "account": row.account,
        }
        for n, row in enumerate(books.bank)
    ]
    return ledger, gateway, bank
