"""Small books whose ledger is a QuickBooks report."""

from decimal import Decimal

import recon

HEADER = ",Date,Transaction Type,Num,Name,Memo/Description,Split,Amount,Balance\n"
HEADER += "Stripe Clearing,,,,,,,,\n"
JOURNAL_HEADER = ",Date,Transaction Type,Num,Name,Memo/Description,Account,Debit,Credit\n"
SETTINGS = """{top}
[gateways.default]
clearing_account = "Stripe Clearing"
fee_accounts = ["Stripe Fees"]
bank_account = "Checking"
{gateway}
[ledger]
currency = "USD"
date_format = "%m/%d/%Y"
external = true
{ledger}
"""


def report(*rows, period="September 2026", opening="0.00"):
    lines, total = [f",Beginning Balance,,,,,,,{opening}"], Decimal(opening)
    for row in rows:
        total += Decimal(row.rpartition(",")[2])
        lines.append(f",{row},{total}")
    return f'Acme\nGeneral Ledger\n"{period}"\n\n{HEADER}' + "\n".join(lines) + "\n"


def write(folder, text):
    path = folder / f"{len(list(folder.iterdir()))}.csv"
    path.write_text(text)
    return path


def book_of(folder, lines, entries, *, top="", gateway="", ledger=""):
    book = recon.init(folder / "book")
    (book.folder / "recon.toml").write_text(
        SETTINGS.format(top=top, gateway=gateway, ledger=ledger)
    )
    book.ingest_settlements(write(folder, lines), through="2026-10-09")
    book.ingest_ledger(write(folder, entries), through="2026-10-09")
    return book


def balance(book, as_of="2026-10-09"):
    return book.at_gateways(as_of)["ledger_balance"].sum()


def breaks(book, as_of="2026-10-09"):
    found = book.reconcile(as_of).breaks
    return sorted(found.select("bucket", "external_ref", "difference").rows(), key=str)
