"""Payouts, each followed from the gateway's lines to the ledger and the bank."""

from recon.api import Run
from recon.model.buckets import label_of
from recon.views import html
from recon.views.discrepancy.facts import Row, account_name, rows
from recon.views.html import Html, Tone, money

_ROWS = 12
_STATUSES: dict[str, tuple[str, Tone]] = {
    "proven": ("Proven", "good"),
    "matched": ("Booked", "good"),
    "deposited": ("Deposited", "good"),
    "mismatch": ("Does not add up", "attention"),
    "open_item": ("Off by an open item", "warning"),
    "implied": ("Implied, not proven", "neutral"),
    "covered": ("Within the balance", "neutral"),
    "opening": ("From the opening balance", "neutral"),
    "deposit_in_transit": ("On its way", "neutral"),
    "no_statement": ("No statement", "neutral"),
}


def payouts(run: Run) -> Html | None:
    totals = rows(run, "payout_totals")
    if not totals:
        return None
    has_bank, broken = any(total["has_bank"] for total in totals), list(run.break_counts)
    overview = html.table(
        ("Account", "Payouts", "Proven", "Booked", *["Deposited"] * has_bank, "Fees", "Paid out"),
        (
            [
                account_name(run, total),
                *(total[n] for n in ("payouts", "proven", "booked", *["deposited"] * has_bank)),
                money(total["fees"], total["currency"]),
                money(total["amount"], total["currency"]),
            ]
            for total in totals
        ),
    )
    listed = rows(run, "payouts", rows=_ROWS, break_buckets=broken)
    details = html.table(
        ("Date", "Payout", "Lines", "Amount", "Gateway", "Ledger", *["Bank"] * has_bank),
        (_row(run, payout, broken)[: 6 + has_bank] for payout in listed),
        of=sum(total["payouts"] for total in totals),
    )
    title = "Those with a break, then the latest" if listed[0]["has_break"] else "The latest"
    note = "A payout is proven when its lines, less their fees, add up to exactly what was paid."
    return html.section("Payouts", overview, html.subheading(title), details, note=note)


def _row(run: Run, payout: Row, broken: list[str]) -> list[object]:
    ledger = "fee_mismatch" if payout["has_fee_break"] else payout["ledger_status"]
    return [
        payout["paid_at"].astimezone(run.settings.zone).date(),
        html.code(payout["payout_id"]),
        payout["lines"],
        money(payout["amount"], payout["currency"]),
        *(_badge(status, broken) for status in (payout["status"], ledger, payout["bank_status"])),
    ]


def _badge(status: str | None, broken: list[str]) -> Html | None:
    if status is None:
        return None
    tone: Tone = "attention" if status in broken else "neutral"
    return html.badge(*_STATUSES.get(status, (label_of(status), tone)))
