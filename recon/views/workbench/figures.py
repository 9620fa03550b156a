"""The rows behind each figure of the overview, and the SQL that gives them."""

from typing import Any

from recon.views.workbench.reader import Query, Reader

TITLES = {
    "line_buckets": "Lines by bucket",
    "lines": "Gateway lines",
    "entries": "Entries on the clearing account",
    "cleared": "Cleared since the last run",
    "bridge_items": "Items in the bridge",
    "payouts": "Payouts and their deposits",
    "decision_cases": "The items of a decision",
}
_READS_EVERY_ROW = {"lines", "entries"}
_FILTERS = ("gateway", "currency", "bucket", "row", "decision", "payout")


def context(reader: Reader, offset: int, figure: str, **filters: str) -> dict[str, Any]:
    if figure == "bridge":
        figure = "bridge_items"
    title, is_large = TITLES[figure], figure in _READS_EVERY_ROW
    values: dict[str, object] = {name: filters.get(name) for name in _FILTERS}
    if figure == "entries":
        values["account"] = reader.run.settings.gateways[filters["gateway"]].clearing_account
    if is_large:
        reader.run.result.with_rows()
    if figure == "bridge_items":
        reader.run.result.with_explained()
    query = Query.of(f"figures/{figure}", **values)
    question = [line[3:] for line in query.text.splitlines() if line.startswith("-- ")]
    return {
        "heading": title,
        "figure": figure,
        "narrowed": filters,
        "note": " ".join(question),
        "query": query,
        "paged": reader.page(query, offset, count=not is_large),
    }
