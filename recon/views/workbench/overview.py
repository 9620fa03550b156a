"""The first screen. It reads the run's small tables only, and words no break."""

from typing import Any

from recon.views.workbench.reader import Reader

AGES = ((0, 7), (8, 14), (15, 30), (31, 60), (61, None))


def context(reader: Reader) -> dict[str, Any]:
    changes = reader.rows("changes")[0] if reader.has_previous else None
    counts = reader.rows("break_counts")
    buckets: dict[str, int] = {}
    for row in counts:
        buckets[row["bucket"]] = buckets.get(row["bucket"], 0) + row["breaks"]
    ages = [
        (low, high, sum(row["breaks"] for row in counts if _within(row["age_days"], low, high)))
        for low, high in AGES
    ]
    rates = reader.rows("match_rate")
    traded = set(map(_account, rates))
    return {
        "rates": rates,
        "lines": sum(row["lines"] for row in rates),
        "matched_lines": sum(row["matched_lines"] for row in rates),
        "buckets": sorted(buckets.items(), key=lambda pair: (-pair[1], pair[0])),
        "ages": ages,
        "changes": changes,
        "alerts": reader.run.alerts,
        "bridges": sorted(reader.run.result.bridges(), key=lambda b: _account(b) not in traded),
    }


def _account(row: dict[str, Any]) -> tuple[str, str]:
    return row["gateway"], row["currency"]


def _within(age: int, low: int, high: int | None) -> bool:
    return age >= low and (high is None or age <= high)
