"""The top of the report: what it covers, the verdict, and four figures."""

from collections import Counter

from recon.api import Run
from recon.model.money import format_money
from recon.views import html
from recon.views.discrepancy.facts import rows, share
from recon.views.html import Html, counted, day_text, words


def summary(run: Run) -> Html:
    as_of = html.join("As of ", run.as_of.astimezone(run.settings.zone))
    heading = html.heading("Discrepancy report", as_of, *_reach(run), above=run.settings.company)
    if not (run.line_counts or run.needs_attention or run.summary()["bridge"]):
        advice = "The book has no rows up to this date. Ingest a ledger and a settlement export."
        return html.join(heading, html.verdict("Nothing to reconcile yet", advice, tone="warning"))
    limits = [
        html.paragraph(html.badge(label, "warning"), f" {note}.")
        for label, notes in (
            ("Setting changed", run.setting_changes),
            ("Not checked", run.not_checked),
        )
        for note in notes
    ]
    return html.join(heading, _verdict(run), *limits, _figures(run))


def _reach(run: Run) -> list[str]:
    feeds = rows(run, "feeds")
    reach = {"Ledger": feeds[0]["ledger_reach"]} | {
        "Gateway" if feed["gateway"] == "default" else words(feed["gateway"]): feed["gateway_reach"]
        for feed in feeds
    }
    if len(days := set(reach.values())) == 1:
        return [f"Ledger and gateway data to {day_text(day)}" for day in days if day]
    return [f"{n} to {day_text(day)}" if day else f"{n}: no rows" for n, day in reach.items()]


def _verdict(run: Run) -> Html:
    alerts = [
        html.join(html.badge(words(a.kind), "warning"), " ", html.prose(a.message))
        for a in run.alerts
    ]
    causes = rows(run, "causes")
    if causes:
        at_stake = Counter[str]()
        for cause in causes:
            at_stake[cause["currency"]] += cause["amount"]
        *others, last = (format_money(n, currency) for currency, n in sorted(at_stake.items()))
        count = sum(cause["breaks"] for cause in causes)
        oldest = counted(max(cause["oldest"] for cause in causes), "day")
        return html.verdict(
            f"{counted(count, 'break')} {'needs' if count == 1 else 'need'} attention",
            f"At stake: {', '.join(others) + ' and ' if others else ''}{last}, "
            f"before any netting. The oldest is {oldest} old.",
            tone="attention",
            points=alerts,
        )
    if alerts:
        headline = f"No breaks, but {counted(len(alerts), 'alert')} to look into"
        return html.verdict(headline, tone="attention", points=alerts)
    return html.verdict(
        "The books reconcile",
        "There are no breaks and no alerts. Whatever separates the ledger from the gateway is "
        "accounted for in the bridge, to the minor unit.",
    )


def _figures(run: Run) -> Html:
    (agreeing, pairable), [figures] = run.lines_matched, rows(run, "figures")
    breaks = run.break_counts
    return html.cards(
        html.card(
            "Open breaks",
            sum(breaks.values()),
            f"from {counted(len(breaks), 'cause')}" if breaks else "nothing to correct",
            "attention" if breaks else "good",
        ),
        html.card(
            "Lines matched",
            share(agreeing, pairable) if pairable else "None",
            f"{agreeing:,} of {pairable:,}",
        ),
        html.card(
            "Payouts proven",
            f"{figures['proven']:,} of {figures['payouts']:,}"
            if figures["payouts"]
            else "None yet",
            f"the exports cannot prove {figures['unprovable']:,}"
            if figures["unprovable"]
            else "equal to the sum of their lines",
        ),
        html.card("In transit", figures["in_transit"], "waiting for the other side"),
    )
