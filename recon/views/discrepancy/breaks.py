"""The open breaks: by cause, by age, and the largest one by one."""

from bisect import bisect_left
from collections import Counter

from recon.api import Run
from recon.model.buckets import BUCKETS, label_of
from recon.model.errors import InputError
from recon.views import charts, html
from recon.views.discrepancy.facts import grouped, rows
from recon.views.html import Html, counted, money

_AGE_LIMITS = (7, 14, 30, 60, 90)
_AGE_BANDS = ("0 to 7", "8 to 14", "15 to 30", "31 to 60", "61 to 90", "Over 90")


def breaks(run: Run) -> Html | None:
    causes = list(grouped(rows(run, "causes"), "bucket"))
    if not causes:
        return None
    table = html.table(
        ("Cause", "What it means", "Breaks", "Oldest", "At stake"),
        (
            [
                label_of(cause[0]["bucket"]),
                html.muted(BUCKETS[cause[0]["bucket"]].meaning),
                sum(part["breaks"] for part in cause),
                html.number(counted(max(part["oldest"] for part in cause), "day")),
                html.lines(*(money(part["amount"], part["currency"]) for part in cause)),
            ]
            for cause in causes
        ),
    )
    return html.join(html.section("Breaks by cause", table), _ageing(run))


def _ageing(run: Run) -> Html:
    counts, amounts = [0] * len(_AGE_BANDS), [Counter[str]() for _ in _AGE_BANDS]
    for age in rows(run, "ages"):
        band = bisect_left(_AGE_LIMITS, age["age_days"])
        counts[band] += age["breaks"]
        amounts[band][age["currency"]] += age["amount"]
    table = html.table(
        ("Days", "Breaks", "At stake"),
        (
            [name, count, html.lines(*(money(n, code) for code, n in sorted(sums.items())))]
            for name, count, sums in zip(_AGE_BANDS, counts, amounts, strict=True)
            if count
        ),
    )
    bars = [charts.Bar(name, n, "attention") for name, n in zip(_AGE_BANDS, counts, strict=True)]
    chart = charts.histogram(bars, "Days since the item's date", "Open breaks by age")
    return html.section("Breaks by age", html.columns(table, chart))


def largest_breaks(run: Run, count: int = 15) -> Html | None:
    if type(count) is not int or not 1 <= count <= 10_000:
        raise InputError(f"Cannot list {count!r} breaks. Give a number from 1 to 10000.")
    found, total = rows(run, "largest", rows=count), sum(run.break_counts.values())
    if not found:
        return None
    named = len(run.settings.gateways) > 1
    table = html.table(
        ("Break", "What happened, and what to do", "Age", "Difference"),
        (
            [
                html.lines(
                    html.badge(label_of(row["bucket"]), "attention"),
                    html.code(row["external_ref"]),
                    html.muted(html.words(row["gateway"]) if named else None),
                ),
                html.lines(row["explanation"], html.muted(html.prose(row["remedy"]))),
                html.number(counted(row["age_days"], "day")),
                money(row["difference"], row["currency"]),
            ]
            for row in found
        ),
        of=total,
    )
    note = html.prose(
        "The largest in each currency. `recon explain REFERENCE` shows the rows behind one, and "
        "`recon export breaks breaks.xlsx` lists them all."
    )
    return html.section("Largest breaks", table, note=note)
