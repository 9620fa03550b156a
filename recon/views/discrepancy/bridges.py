"""The bridge from the gateway's balance to the ledger's, and from payouts to the bank."""

from recon.api import Run
from recon.model.buckets import label_of
from recon.views import charts, html
from recon.views.discrepancy.facts import Row, account_name
from recon.views.html import Html, Total, money

_CHARTS_MAX = 12


def bridge(run: Run) -> Html | None:
    summary = run.summary()
    if not summary["bridge"]:
        return None
    # A currency that only a wrong entry brought into the books comes after the real ones.
    accounts = sorted(summary["bridge"], key=lambda account: account["gateway_balance"] == 0)
    parts = []
    for place, account in enumerate(accounts):
        steps, currency = _steps(account["rows"], summary["breaks"]), account["currency"]
        table = _statement(
            ("Balance at the gateway", account["gateway_balance"]),
            steps,
            ("Balance in the ledger", account["ledger_balance"]),
            currency,
        )
        chart: object = ""
        if len(steps) > 1 and place < _CHARTS_MAX:
            about = "The parts of the difference between the two balances"
            chart = charts.waterfall(steps, "Ledger less gateway", currency, about)
        parts.append(
            html.block(html.subheading(account_name(run, account)), html.columns(table, chart))
        )
    return html.section(
        "Bridge",
        *parts,
        note="From what the gateway holds to what the ledger's clearing account says it holds. "
        "Both balances are summed from their own rows, and no line between them is a plug.",
    )


def bank(run: Run) -> Html | None:
    summary = run.summary()
    parts = [
        html.block(html.subheading(account_name(run, account)), _bank_leg(account, summary))
        for account in summary["bridge"]
        if "bank" in account
    ]
    if not parts:
        return None
    note = "From what the gateways paid out to what the bank statements show."
    return html.section("Bank", html.columns(*parts), note=note)


def _bank_leg(account: Row, summary: Row) -> Html:
    leg = account["bank"]
    shortfalls = {name: -amount for name, amount in leg["rows"].items()}
    return _statement(
        ("Paid out by the gateway", leg["paid_out"]),
        _steps(shortfalls, summary["breaks"]),
        ("Received by the bank", leg["received"]),
        account["currency"],
    )


def _steps(amounts: dict[str, int], breaks: dict[str, int]) -> list[charts.Bar]:
    """What is in order comes first and the breaks after it, each from large to small."""
    names = sorted(amounts, key=lambda name: (name in breaks, -abs(amounts[name]), name))
    return [
        charts.Bar(label_of(name), amounts[name], "attention" if name in breaks else "neutral")
        for name in names
    ]


def _statement(
    first: tuple[str, int], steps: list[charts.Bar], last: tuple[str, int], currency: str
) -> Html:
    def row(step: charts.Bar) -> list[object]:
        mark = html.badge("Break", "attention") if step.tone == "attention" else None
        return [html.join(step.label, " ", mark), money(step.value, currency)]

    start, end = (Total([name, money(amount, currency)]) for name, amount in (first, last))
    return html.table((), [start, *map(row, steps), end])
