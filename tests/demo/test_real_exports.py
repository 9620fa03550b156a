"""Real gateway exports, from file to report, against a ledger derived here with three faults."""

import csv
import json
from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

import polars as pl
import pytest
from click.testing import CliRunner

from recon.cli import main


class Event(NamedTuple):
    ref: str
    time: str
    gross: int
    fee: int = 0
    account: str = "revenue"


def recon(*arguments, status=0):
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def cents(text):
    return int(Decimal(text.replace(",", ".") or 0) * 100)


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def reconcile(tmp_path, export, events, currency, as_of, releases=()):
    """Book the events but for three faults, and hold the run and the report to exactly those."""
    dropped, wrong, *_ = (e for e in events if e.account == "revenue" and e.gross > 0)
    ghost = Event("never-paid", wrong.time, 4321)
    booked = [e._replace(gross=e.gross + (e is wrong)) for e in events if e is not dropped]
    legs = [
        (f"{n}-{account}", n, account, amount, currency, e.ref, e.time)
        for n, e in enumerate([*booked, ghost])
        for account, amount in (
            ("cash_in_transit", e.gross - e.fee),
            ("processor_fees", e.fee),
            (e.account, -e.gross),
        )
        if amount
    ]
    header = "ledger_entry_id transaction_id account amount currency external_ref occurred_at"
    with (tmp_path / "ledger.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *legs])

    book = ("--book", tmp_path / "book")
    recon("init", book[1])
    recon("ingest", "ledger", tmp_path / "ledger.csv", "--through", as_of, *book)
    recon("ingest", "settlements", export, "--through", as_of, *book)
    assert recon("run", "--as-of", as_of, *book, status=3)["alerts"] == []
    frames = {}
    for what in ("breaks", "lines", "payouts"):
        recon("export", what, tmp_path / f"{what}.parquet", *book)
        frames[what] = pl.read_parquet(tmp_path / f"{what}.parquet")
    assert sorted(frames["breaks"].select("bucket", "external_ref", "difference").rows()) == [
        ("amount_mismatch", wrong.ref, 1),
        *(("hold_mismatch", ref, -amount) for ref, amount in releases),
        ("missing_in_gateway", ghost.ref, 4321),
        ("missing_in_ledger", dropped.ref, -dropped.gross),
    ]
    report = recon("report", "discrepancy_report", *book, status=3)
    assert report["verdict"] == f"{3 + len(releases)} breaks need attention"
    page = (book[1] / "reports" / "discrepancy_report.html").read_text(encoding="utf-8")
    assert all(event.ref in page for event in (dropped, wrong, ghost))
    return frames["lines"], frames["payouts"], page


def adyen_event(row):
    time = row["Creation Date"] + "+01:00"
    net = cents(row["Net Credit (NC)"]) - cents(row["Net Debit (NC)"])
    if row["Type"] == "MerchantPayout":
        return Event("deposit-380", time, net, account="bank")
    gross = cents(row["Gross Credit (GC)"]) - cents(row["Gross Debit (GC)"])
    return Event(row["Psp Reference"] or "batch-fees", time, gross, gross - net)


def test_adyen_batch_380(samples, tmp_path):
    export = samples / "adyen" / "batch_380_full.csv"
    events = [adyen_event(row) for row in read(export)]
    lines, payouts, page = reconcile(tmp_path, export, events, "USD", "2021-01-31")
    assert lines.height == 228
    assert payouts.select("amount", "currency", "status").rows() == [(5_530_807, "USD", "proven")]
    assert "55,308.07" in page


def report_events(rows):
    """An itemized report has no payout rows, so the deposits are booked from its groups."""
    deposits = defaultdict(int)
    for row in rows:
        if row["automatic_payout_id"]:
            payout = row["automatic_payout_id"], row["automatic_payout_effective_at"]
            deposits[payout] += cents(row["net"])
        if row["reporting_category"] == "charge":
            gross, fee = cents(row["gross"]), cents(row["fee"])
            yield Event(row["balance_transaction_id"], row["created"] + "Z", gross, fee)
    for (payout_id, time), net in deposits.items():
        yield Event(payout_id, time + "Z", -net, account="bank")


def history_events(rows):
    for row in rows:
        time, gross = row["Created (UTC)"] + ":00Z", cents(row["Amount"])
        if row["Type"] == "payout":
            yield Event(row["Source"], time, gross, account="bank")
        elif row["Type"] != "reserved_funds":
            yield Event(row["id"], time, gross, cents(row["Fee"]))


@pytest.mark.parametrize(
    ("name", "scrambled", "currency", "derive", "totals", "paid"),
    [
        ("balance_change_itemized_reserves", '"tes"', "EUR", report_events, (12, 71257, 2138),
         {(59304, "implied")}),
        ("payout_reconciliation_itemized_chf", None, "CHF", report_events, (2, 50800, 1645),
         {(9905, "implied"), (39250, "implied")}),
        ("dashboard_balance_history_decimal_comma", ",por,", "EUR", history_events,
         (18, 11157, 1775), {(n, "proven") for n in (7557, 1845, 18548, 196, 960)}),
    ],
)  # fmt: skip
def test_stripe_balance_exports(samples, tmp_path, name, scrambled, currency, derive, totals, paid):
    export = samples / "stripe" / f"{name}.csv"
    if scrambled:
        repaired = f"{scrambled[0]}eur{scrambled[-1]}"
        text = export.read_bytes().replace(scrambled.encode(), repaired.encode())
        export = tmp_path / export.name
        export.write_bytes(text)
    rows = read(export)
    as_of = "2025-02-28" if currency == "CHF" else "2023-10-31"
    # The export is of one payout, so it lacks the holds of the first four releases.
    reserves = [row for row in rows if row.get("reporting_category") == "risk_reserved_funds"]
    releases = [(row["balance_transaction_id"], cents(row["gross"])) for row in reserves[:4]]
    lines, payouts, _ = reconcile(tmp_path, export, list(derive(rows)), currency, as_of, releases)
    assert (lines.height, lines["amount"].sum(), lines["fee"].sum()) == totals
    assert set(payouts.select("amount", "status").rows()) == paid
