"""Two early warnings: how late the gateway reports, and which way rounding leans."""

from recon.api import Run
from recon.views import charts, html
from recon.views.discrepancy.facts import Row, account_name, grouped, rows, share
from recon.views.html import Html, counted, money, words

_POINTS = 90
_BAR_NAMES = {-99: "Too early", -1: "Before", 14: "14+", 99: "Late"}


def lag(run: Run) -> Html | None:
    parts = [_lag_chart(run, bars) for bars in grouped(rows(run, "lags"), "gateway")]
    if not parts:
        return None
    return html.section(
        "Settlement lag",
        html.columns(*parts),
        note="How long after the ledger the gateway reported each matched line. An item that is "
        "still alone when the window has passed becomes a break.",
    )


def _lag_chart(run: Run, found: list[Row]) -> Html:
    gateway = found[0]["gateway"]
    window = counted(run.settings.gateways[gateway].window_days, "business day")
    lines = {row["bar"]: row["lines"] for row in found}
    inside = [row["bar"] for row in found if row["within_window"]]
    shown = sorted({*lines, *range(max(inside, default=0) + 1), 99})
    bars = [
        charts.Bar(_BAR_NAMES.get(n, str(n)), lines.get(n, 0), "good" if n in inside else "warning")
        for n in shown
    ]
    within = share(sum(lines[n] for n in inside), sum(lines.values()))
    return html.block(
        html.subheading(words(gateway)) if len(run.settings.gateways) > 1 else None,
        html.paragraph(f"{within} came within the window of {window}."),
        charts.histogram(bars, "Calendar days after the ledger", "Matched lines by lag"),
    )


def fx_residue(run: Run) -> Html | None:
    accounts = grouped(rows(run, "residue", points=_POINTS), "gateway", "currency")
    parts = [_residue_chart(run, points) for points in accounts]
    if not parts:
        return None
    return html.section(
        "FX residue",
        html.columns(*parts),
        note="The running sum of rounding on converted payments, ledger less gateway. Rounding "
        "wanders about zero; a steady slope means that one side always rounds the same way.",
    )


def _residue_chart(run: Run, points: list[Row]) -> Html:
    last = points[-1]
    line = [(point["day"], point["residue"]) for point in points]
    return html.block(
        html.subheading(account_name(run, last)),
        html.paragraph(
            money(last["residue"], last["currency"]), f" over {counted(last['items'], 'payment')}."
        ),
        charts.over_time(line, last["currency"], "Rounding residue over time"),
    )
