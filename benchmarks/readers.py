"""Is each tabular reader linear, and is Stripe and Adyen ingest close to DuckDB's own speed?"""

import argparse
import gzip
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb

from benchmarks.harness import (
    RECON,
    Measured,
    check,
    in_turn,
    measure,
    show,
    target,
    title,
    workspace,
)

# One payment a row. Every reader's file is a different view of these.
PAYMENTS = """
SELECT i, md5(i::VARCHAR) AS id, 500 + (i * 7919) % 20000 AS cents, 30 + i % 97 AS fee_cents,
    cents::DECIMAL(16, 0) * 0.01 AS gross, fee_cents::DECIMAL(16, 0) * 0.01 AS fee,
    TIMESTAMP '2026-01-13' + to_seconds(i * 7) AS moment, moment::DATE AS day,
    day - DATE '2026-01-01' AS batch
FROM range({rows}) AS numbers (i)
"""
STRIPE = """SELECT 'txn_' || id[:24] AS balance_transaction_id, moment AS created,
    (day + 2)::TIMESTAMP AS available_on, 'usd' AS currency, gross, fee, gross - fee AS net,
    'charge' AS reporting_category, 'ch_' || id[9:] AS source_id, 'Order ' || i AS description,
    'po_' || md5(batch::VARCHAR)[:24] AS automatic_payout_id,
    (day + 2)::TIMESTAMP AS automatic_payout_effective_at FROM payments"""
ADYEN = f"""SELECT 'Acme' AS "Company Account", 'AcmeShop' AS "Merchant Account",
    upper(id[:16]) AS "Psp Reference", 'order-' || i AS "Merchant Reference",
    'visa' AS "Payment Method", moment AS "Creation Date", 'CET' AS "TimeZone", 'Settled' AS "Type",
    upper(id[17:]) AS "Modification Reference", 'USD' AS "Gross Currency",
    NULL AS "Gross Debit (GC)", gross AS "Gross Credit (GC)", 1 AS "Exchange Rate",
    'USD' AS "Net Currency", NULL AS "Net Debit (NC)", gross - fee AS "Net Credit (NC)",
    NULL AS "Commission (NC)", 0.11 AS "Markup (NC)", 0.04 AS "Scheme Fees (NC)",
    fee - 0.15 AS "Interchange (NC)", 'visastandardcredit' AS "Payment Method Variant",
    '<auto>' AS "Modification Merchant Reference", batch AS "Batch Number",
    {", ".join(f"NULL AS Reserved{n}" for n in range(4, 11))} FROM payments"""
CANONICAL = """SELECT id AS settlement_line_id, 'ch_' || id AS external_ref, 'charge' AS kind,
    cents AS amount, 'USD' AS currency, moment::TIMESTAMPTZ AS reported_at FROM payments"""
STRIPE_HISTORY = """SELECT 'txn_' || id AS id, 'charge' AS Type, 'ch_' || id AS Source,
    replace(gross::VARCHAR, '.', ',') AS Amount, replace(fee::VARCHAR, '.', ',') AS Fee,
    'usd' AS Currency, strftime(moment, '%d.%m.%Y %H:%M') AS "Created (UTC)" FROM payments"""
STRIPE_API = """SELECT 'txn_' || id AS id, cents AS amount, fee_cents AS fee,
    cents - fee_cents AS net, 'usd' AS currency, epoch(moment)::BIGINT AS created,
    'charge' AS reporting_category, 'ch_' || id AS source FROM payments"""
PAYPAL = """SELECT strftime(day, '%m/%d/%Y') AS Date, moment::TIME AS Time, 'PST' AS TimeZone,
    'Website Payment' AS Type, 'USD' AS Currency, gross AS Gross, -fee AS Fee, gross - fee AS Net,
    upper(id[:17]) AS "Transaction ID", sum(gross - fee) OVER (ORDER BY i) AS Balance
    FROM payments ORDER BY i"""
PAYPAL_REPORT = """SELECT 'SB' AS CH, upper(id[:17]) AS "Transaction ID",
    'T0006' AS "Transaction Event Code",
    strftime(moment, '%Y/%m/%d %H:%M:%S -0800') AS "Transaction Completion Date",
    'CR' AS "Transaction Debit or Credit", cents AS "Gross Transaction Amount",
    'USD' AS "Gross Transaction Currency", 'DR' AS "Fee Debit or Credit", fee_cents AS "Fee Amount"
    FROM payments"""
SHOPIFY = """SELECT moment || ' -0500' AS "Transaction Date", 'charge' AS Type, '#' || i AS "Order",
    batch AS "Payout ID", gross AS Amount, fee AS Fee, gross - fee AS Net, 'USD' AS Currency
    FROM payments"""
JOURNAL = """SELECT i // 2 AS txnidx, day AS date, 'clearing' AS account, gross AS amount,
    'USD' AS commodity, id AS code FROM payments"""
BANK = """SELECT day AS Date, 'Payout ' || id AS Description, gross AS Amount, 'USD' AS Currency,
    sum(gross) OVER (ORDER BY i) AS Balance FROM payments ORDER BY i"""

# Reader: its table, its file's name, and its rows.
READERS = {
    "canonical Parquet": ("settlements", "lines.parquet", CANONICAL),
    "canonical CSV": ("settlements", "lines.csv", CANONICAL),
    "Stripe report": ("settlements", "stripe.csv", STRIPE),
    "Stripe report, gzip": ("settlements", "stripe.csv.gz", STRIPE),
    "Stripe report, Excel": ("settlements", "stripe.xlsx", STRIPE),
    "Stripe history, German spelling": ("settlements", "history.csv", STRIPE_HISTORY),
    "Stripe API": ("settlements", "stripe.json", STRIPE_API),
    "Adyen": ("settlements", "adyen.csv", ADYEN),
    "PayPal activity": ("settlements", "activity.csv", PAYPAL),
    "PayPal settlement report": ("settlements", "stl.csv", PAYPAL_REPORT),
    "Shopify mapping": ("settlements", "shopify.csv", SHOPIFY),
    "hledger mapping": ("ledger", "journal.csv", JOURNAL),
    "bank CSV": ("bank", "bank.csv", BANK),
}

READ = """
import sys
from pathlib import Path
from recon.model.schemas import SCHEMAS
from recon.model.sql import connect
from recon.sources import Request, read
con, path = connect(), Path(sys.argv[2])
rows = read(con, Request(SCHEMAS[sys.argv[1]], path, path.name, path.with_name("out"))).rows
print(list(con.read_parquet(str(rows)).aggregate("count(*), sum(amount)").fetchall()[0]))
"""
BARE = """
import sys, duckdb
duckdb.execute(f"COPY (FROM read_csv('{sys.argv[1]}')) TO '{sys.argv[1]}.parquet'")
"""


def write(path: Path, query: str, rows: int) -> list[int]:
    """Write a file of this many payments, and return its count and sum."""
    con = duckdb.connect()
    con.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    con.execute(f"CREATE VIEW payments AS {PAYMENTS.format(rows=rows)}")
    count, gross, fees = con.execute(
        "SELECT count(*), sum(cents), sum(fee_cents) FROM payments"
    ).fetchall()[0]
    if path.suffix == ".xlsx":
        con.sql(query).pl().write_excel(path)
    elif path.suffix == ".gz":
        con.execute(f"COPY ({query}) TO '{path}.csv'")
        path.write_bytes(gzip.compress(Path(f"{path}.csv").read_bytes(), compresslevel=1))
    else:
        con.execute(f"COPY ({query}) TO '{path}'")
    if query is PAYPAL_REPORT:
        with path.open("a") as file:
            file.write(f"SF,USD,{gross},0,0,{fees}\n")
    return [count, gross]


def read_alone(folder: Path, name: str, rows: int) -> Measured:
    table, file_name, query = READERS[name]
    expected = write(folder / file_name, query, rows)
    measured = measure(sys.executable, "-c", READ, table, folder / file_name)
    check(name, measured.answer, expected)
    return measured


def scaling(folder: Path, rows: int) -> None:
    title(f"Each reader, whole process, at {rows:,} and {10 * rows:,} rows")
    for name in READERS:
        small, large = (read_alone(folder, name, count) for count in (rows, 10 * rows))
        show({name: f"{small}   {large}"})
        growth = max(large.seconds / small.seconds, large.peak_bytes / small.peak_bytes)
        target("  growth of time or memory, whichever is more", growth, at_most=10)


def ingest(path: Path, expected: list[int]) -> Measured:
    book = path.with_name("book")
    shutil.rmtree(book, ignore_errors=True)
    measure(RECON, "init", book)
    measured = measure(RECON, "ingest", "settlements", path, "--book", book, ok=(0,))
    stored = [str(part) for part in book.rglob("*.parquet") if book / "cache" not in part.parents]
    totals = duckdb.execute("SELECT count(*), sum(amount) FROM read_parquet(?)", [stored])
    check(f"recon ingest {path.name}", list(totals.fetchall()[0]), expected)
    return measured


def against_duckdb(folder: Path, rows: int, runs: int) -> None:
    for name in ("Stripe report", "Adyen"):
        _, file_name, query = READERS[name]
        path = folder / file_name
        expected = write(path, query, rows)
        title(f"{name}, {rows:,} rows, {path.stat().st_size / 1e6:.0f} MB, whole process")
        contestants: dict[str, Callable[[], Measured]] = {
            "DuckDB, CSV to Parquet": partial(measure, sys.executable, "-c", BARE, path),
            "recon ingest": partial(ingest, path, expected),
        }
        results = in_turn(contestants, runs)
        show(results)
        bare, ours = (result.seconds for result in results.values())
        target("recon ingest over DuckDB", ours / bare, at_most=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--usual", type=int, default=20_000, help="rows in a usual file; 0 skips")
    parser.add_argument("--rows", type=int, default=1_000_000, help="rows against DuckDB; 0 skips")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with workspace() as folder:
        if options.usual:
            scaling(folder, options.usual)
        if options.rows:
            against_duckdb(folder, options.rows, options.runs)


if __name__ == "__main__":
    main()
