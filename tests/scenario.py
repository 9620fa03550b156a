"""Scenarios as small tables. Dates are days of September 2026, which begins on a Tuesday.

A ledger row is a transaction:   t1  ch_1  01  clearing +2900  revenue -2900  [EUR] [corrects=t0]
A gateway row is a line:         l1  ch_1  01  charge +2900  [EUR] [fee=87] [payout=po_1] ...
A bank row is a line:            03  +2813  any text

A reference of "-" is none. A leg written clearing@ch_2 has a reference of its own.
"""

import re
from datetime import UTC, date, datetime

import polars as pl

import recon

ACCOUNTS = {"clearing": "cash_in_transit", "fees": "processor_fees"}
LINE_KEYS = {"payout": "payout_id", "of": "original_ref", "other": "other_refs"}
TIME = pl.Datetime("us", "UTC")
END = "2026-09-30"


def when(text):
    """``07`` is noon on 7 September; ``10-02`` and ``07T23:59:59`` say more."""
    day, _, time = text.partition("T")
    day = day if "-" in day else f"09-{day}"
    return datetime.fromisoformat(f"2026-{day}T{time or '12:00'}").replace(tzinfo=UTC)


def _rows(table):
    for line in table.strip().splitlines():
        words = line.split()
        options = dict(word.split("=", 1) for word in words if "=" in word)
        words = [word for word in words if "=" not in word]
        currency = words.pop() if words and re.fullmatch("[A-Z]{3}", words[-1]) else "USD"
        if words:
            yield words, currency, options


def _reference(text):
    return None if text == "-" else text


def ledger(table):
    entries = []
    for (transaction, ref, day, *legs), currency, options in _rows(table):
        for account, amount in zip(legs[::2], legs[1::2], strict=True):
            account, _, own_ref = account.partition("@")
            entries.append(
                {
                    "ledger_entry_id": f"{transaction}.{currency}.{account}.{own_ref}.{amount}",
                    "transaction_id": transaction,
                    "account": ACCOUNTS.get(account, account),
                    "amount": int(amount),
                    "currency": currency,
                    "external_ref": _reference(own_ref or ref),
                    "occurred_at": when(day),
                    "corrects": options.get("corrects"),
                    "memo": options.get("memo"),
                }
            )
    texts = ["ledger_entry_id", "transaction_id", "account", "currency", "external_ref"]
    schema = dict.fromkeys([*texts, "corrects", "memo"], pl.String)
    return pl.DataFrame(entries, schema=schema | {"amount": pl.Int64, "occurred_at": TIME})


def gateway(table):
    lines = []
    for (line, ref, day, kind, amount), currency, options in _rows(table):
        paid = options.pop("paid", None)
        lines.append(
            {
                "settlement_line_id": line,
                "external_ref": _reference(ref),
                "kind": kind,
                "amount": int(amount),
                "currency": currency,
                "reported_at": when(day),
                "fee": int(options.pop("fee", 0)),
                "original_amount": paid and int(paid[:-3]),
                "original_currency": paid and paid[-3:],
                "arrives_on": when(options.pop("arrives")).date() if "arrives" in options else None,
            }
            | {LINE_KEYS.get(key, key): value for key, value in options.items()}
        )
    texts = ["settlement_line_id", "external_ref", "kind", "currency", "original_currency"]
    schema = dict.fromkeys([*texts, *LINE_KEYS.values(), "bank_ref"], pl.String)
    schema |= dict.fromkeys(["amount", "fee", "original_amount"], pl.Int64)
    return pl.DataFrame(lines, schema=schema | {"reported_at": TIME, "arrives_on": pl.Date})


def bank(table):
    rows = [line.split(maxsplit=2) for line in table.strip().splitlines()]
    return pl.DataFrame(
        [(when(day).date(), int(amount), "USD", " ".join(text)) for day, amount, *text in rows],
        schema=["booked_on", "amount", "currency", "description"],
        orient="row",
    )


def reconcile(ledger_table, gateway_table, bank_table=None, as_of=END, through=END, **options):
    return recon.reconcile(
        ledger(ledger_table),
        gateway(gateway_table),
        bank(bank_table) if bank_table else None,
        as_of=as_of,
        through=date.fromisoformat(through) if through else None,
        **options,
    )


def new_book(folder, settings="", ledger_table=None, gateway_table=None):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "recon.toml").write_text(settings)
    book = recon.init(folder)
    if ledger_table:
        book.ingest_ledger(ledger(ledger_table), through=END)
    if gateway_table:
        book.ingest_settlements(gateway(gateway_table), through=END)
    return book


def breaks(run):
    """Each break as ``(bucket, reference, difference)``, sorted."""
    return sorted(run.breaks.select("bucket", "external_ref", "difference").rows(), key=str)


def buckets(run):
    """The bucket of each line, by its id."""
    return dict(run.lines.select("settlement_line_id", "bucket").rows())


def bridge(run, currency="USD"):
    (found,) = (b for b in run.summary()["bridge"] if b["currency"] == currency)
    assert sum(found["rows"].values()) == found["ledger_balance"] - found["gateway_balance"]
    return found["rows"]
