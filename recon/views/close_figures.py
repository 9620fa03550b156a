"""The close report's money: headline figures, the last period beside them, the trial balance."""

from collections.abc import Sequence
from itertools import groupby

from recon.api.closing_status import CloseStatus
from recon.closing.figures import Figures
from recon.ledger.balances import AccountBalance
from recon.views import html
from recon.views.close import period_name
from recon.views.html import Html, Total, money

_FIGURES = {
    "gross_revenue": ("Gross revenue", "before refunds and fees"),
    "refunds": ("Refunds", "given back to customers"),
    "fees": ("Fees", "booked to the fee accounts"),
    "net_cash": ("Net cash", "into clearing and bank"),
}
_ACCOUNTS_MAX = 500


def headline(status: CloseStatus) -> Html | None:
    figures = _busiest_first(status.figures)
    if not figures or status.settings.ledger.extract:
        return None
    cards = [
        html.card(
            label, html.lines(*(html.join(_amount(f, name, code)) for code, f in figures)), note
        )
        for name, (label, note) in _FIGURES.items()
    ]
    advice = dict.fromkeys(
        f"{label} unknown. {f.unknown[name]}"
        for name, (label, _) in _FIGURES.items()
        for _, f in figures
        if name in f.unknown
    )
    if advice and status.marker:
        advice["A closed period keeps its settings, so a change will show from the next."] = None
    return html.join(html.cards(*cards), *(html.paragraph(text, muted=True) for text in advice))


def comparison(status: CloseStatus) -> Html | None:
    if status.settings.ledger.extract:
        return None
    title, now, (period, before) = "Against the last period", status.figures, status.last_period
    if not before:
        return html.section(title, note=f"The ledger has no entries for {period_name(period)}.")
    rows: list[list[object]] = []
    for currency, _ in _busiest_first(before | now):
        old, new = before.get(currency, Figures()), now.get(currency, Figures())
        for name, (label, _) in _FIGURES.items():
            was, became = getattr(old, name), getattr(new, name)
            if was is None or became is None:
                rows.append(
                    [label, _amount(old, name, currency), _amount(new, name, currency), "", ""]
                )
            elif was or became:
                amounts = (money(n, currency) for n in (was, became, became - was))
                rows.append([label, *amounts, _growth(was, became)])
    was, became = (sum(f.entries for f in figures.values()) for figures in (before, now))
    rows.append(["Entries", was, became, became - was, _growth(was, became)])
    headers = ("", period_name(period), period_name(status.period), "Change", "%")
    return html.section(title, html.table(headers, rows))


def trial_balance(status: CloseStatus) -> Html:
    if status.settings.ledger.extract:
        note = "The book holds only part of the ledger, so it has no trial balance or revenue."
        return html.section("Trial balance", note=note)
    parts, balances = [], status.trial_balance
    groups = [list(group) for _, group in groupby(balances, lambda row: row.currency)]
    for group in sorted(groups, key=lambda group: -sum(row.entries for row in group)):
        currency = group[0].currency
        accounts = [row for row in group if row.balance]
        rows: list[Sequence[object]] = [
            [
                row.account,
                html.muted(html.words(row.kind or "not in the chart")),
                money(row.balance if row.balance > 0 else None, currency),
                money(-row.balance if row.balance < 0 else None, currency),
            ]
            for row in accounts[:_ACCOUNTS_MAX]
        ]
        if rest := accounts[_ACCOUNTS_MAX:]:
            rows.append([f"{len(rest):,} more accounts", "", *_sides(rest, currency)])
        rows.append(Total(["Total", "", *_sides(accounts, currency)]))
        table = html.table(("Account", "Kind", "Debit", "Credit"), rows)
        parts.append(html.block(html.subheading(currency), table))
    note = f"At the end of {html.day_text(status.period.last_day)}."
    return html.section("Trial balance", *parts, note=note)


def _amount(figures: Figures, name: str, currency: str) -> Html:
    amount = getattr(figures, name)
    return html.number("Unknown") if amount is None else money(amount, currency)


def _sides(accounts: list[AccountBalance], currency: str) -> list[Html]:
    return [
        money(sum(max(sign * row.balance, 0) for row in accounts), currency) for sign in (1, -1)
    ]


def _busiest_first(figures: dict[str, Figures]) -> list[tuple[str, Figures]]:
    return sorted(figures.items(), key=lambda item: (-item[1].entries, item[0]))


def _growth(was: int, became: int) -> Html:
    if was <= 0:
        return html.number("")
    tenths = (2000 * abs(became - was) + was) // (2 * was)  # of a percent, rounded half up
    return html.number(f"{'-' if became < was else '+'}{tenths // 10:,}.{tenths % 10}%")
