"""The close report's schedules: roll-forward, fee rates, and the items behind each bridge."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING

from recon.api.closing_status import CloseStatus
from recon.closing.fee_rates import percent
from recon.model.buckets import label_of
from recon.views import html
from recon.views.discrepancy.facts import Row, account_name
from recon.views.html import Html, Total, counted, day_text, money

if TYPE_CHECKING:
    import polars as pl

_MOVEMENTS = ("opening", "sales", "refunds", "disputes", "fees", "payouts", "other", "closing")
_MONTHS_MAX = 12
_ITEMS_MAX, _ROUTINE_MAX = 100, 12  # of one row of a bridge


def roll_forward(status: CloseStatus) -> Html | None:
    parts = []
    for name, sides in _accounts(status, status.schedules.roll_forward):
        ledger, gateway = sides.to_dicts()
        rows = [
            (Total if step in ("opening", "closing") else tuple)(
                [step.capitalize(), *(money(n, ledger["currency"]) for n in (a, b, a - b))]
            )
            for step in _MOVEMENTS
            for a, b in [(ledger[step], gateway[step])]
        ]
        table = html.table(("", "Ledger", "Gateway", "Difference"), rows)
        parts.append(html.block(html.subheading(name), table))
    note = (
        "Each clearing account beside the gateway's own balance, each side by its own dates. Other "
        "is holds, conversions, adjustments and corrections of earlier entries. The bridge "
        "explains the closing difference."
    )
    return html.section("Roll-forward", *parts, note=note) if parts else None


def fee_rates(status: CloseStatus) -> Html | None:
    rows = [
        [
            name,
            f"{date.fromisoformat(rate['month'] + '-01'):%b %Y}",
            rate["payments"],
            money(rate["sales"], rate["currency"]),
            money(rate["fees"], rate["currency"]),
            html.number(percent(rate["basis_points"])),
        ]
        for name, months in _accounts(status, status.schedules.fee_rates)
        for rate in months.tail(_MONTHS_MAX).to_dicts()
    ]
    table = html.table(("Gateway", "Month", "Payments", "Sales", "Fees", "Rate"), rows)
    note = "All the fees that each gateway charged, against its sales."
    return html.section("Fee rates", table, note=note) if rows else None


def carried(status: CloseStatus) -> Html:
    items = status.schedules.bridge_items.drop_nulls("fate")
    if items.is_empty():
        return html.section("Carried items", note="None: nothing was open at the period's end.")

    def cells(item: Row) -> list[object]:
        return [label_of(item["row"]), item["day"], item["due"]]

    def cleared(item: Row) -> object:
        if item["fate"] == "open":
            return html.muted("Not by the close" if status.marker else "Not yet")
        return html.lines(item["cleared_on"] or "Yes", html.muted(_decided(item)))

    headers = ("Reference", "Where it is", "Dated", "Due", "Difference", "Cleared")
    note = (
        f"What was open at the end of {day_text(status.period.last_day)}. Each total is a row of "
        "a bridge above."
    )
    tables = _tables(status, items, headers, cells, cleared)
    return html.section("Carried items", *tables, note=note)


def other_items(status: CloseStatus) -> Html | None:
    items = status.schedules.bridge_items
    items = items.filter(items["fate"].is_null())
    if items.is_empty():
        return None

    def cells(item: Row) -> list[object]:
        return [label_of(item["row"]), item["day"]]

    def reason(item: Row) -> object:
        if item["decision"]:
            return html.lines(item["why"], html.muted(_decided(item)))
        return item["due"] and html.muted(f"Due by {day_text(item['due'])}")

    headers = ("Reference", "Row", "Dated", "Difference", "Reason")
    note = "A bridge is of balances, so a row also holds what earlier periods left in it."
    tables = _tables(status, items, headers, cells, reason)
    return html.section("The bridges' other rows", *tables, note=note)


def _tables(
    status: CloseStatus,
    items: pl.DataFrame,
    headers: Sequence[str],
    before: Callable[[Row], list[object]],
    after: Callable[[Row], object],
) -> Iterator[Html]:
    """One table a bridge. Each of its rows gets the largest items, the rest's sum and a total."""
    import polars as pl

    def sum_of(title: str, part: pl.DataFrame) -> list[object]:
        amount = money(int(part["amount"].cast(pl.Int128).sum()), part["currency"][0])
        return [title, label_of(part["row"][0]), *[""] * (len(headers) - 4), amount, ""]

    for (place,), placed in items.group_by("place", maintain_order=True):
        for name, bridge in _accounts(status, placed):
            rows: list[Sequence[object]] = []
            for _, part in bridge.group_by("row", maintain_order=True):
                is_routine = part["fate"][0] is None and part["decision"][0] is None
                most = _ROUTINE_MAX if is_routine else _ITEMS_MAX
                ranked = part.with_row_index().sort(
                    pl.col("day") < status.period.first_day, -pl.col("amount").abs(), "index"
                )
                rows += [
                    [
                        html.code(item["external_ref"] or item["id"] or item["break_id"]),
                        *before(item),
                        money(item["amount"], item["currency"]),
                        after(item),
                    ]
                    for item in ranked.head(most).sort("index").to_dicts()
                ]
                if len(rest := ranked[most:]):
                    rows.append(sum_of(f"{len(rest):,} more, in the audit pack", rest))
                rows.append(Total(sum_of(counted(len(part), "item"), part)))
            yield html.subheading(name, ", at the bank" * (place == "bank"))
            yield html.table(headers, rows)


def _accounts(status: CloseStatus, rows: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    for _, own in rows.group_by("gateway", "currency", maintain_order=True):
        yield account_name(status, own.row(0, named=True)), own


def _decided(item: Row) -> str | None:
    if not item["decision"]:
        return None
    approval = f", approved by {item['approved_by']}" if item["approved_by"] else ""
    return (
        f"{label_of(item['action'])}: decision {item['decision']} by {item['who']} on "
        f"{day_text(item['decided_on'])}{approval}"
    )
