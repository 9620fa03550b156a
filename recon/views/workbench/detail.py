"""One break in full, or the story of any other id."""

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from recon.matching.story import Facts
from recon.model.buckets import BUCKETS
from recon.model.zones import Zone
from recon.views.workbench.reader import Reader, Row

_BANK = [name for name, bucket in BUCKETS.items() if bucket.matches_with == "bank"]
# What a case's ledger_amount and gateway_amount are, where they are not the two sides' own.
_SIDES = {
    "payout_mismatch": ("Its lines net to", "Paid out"),
    "missing_payout": ("Its lines net to", "Paid out"),
    "payout_misbooked": ("On the bank account", "Paid out"),
    "fee_mismatch": ("Fees booked", "Fees charged"),
    "over_refund": ("Refunded", "Charged"),
    "balance_mismatch": ("The lines sum to", "Reported balance"),
    **dict.fromkeys(_BANK, ("Received by the bank", "Paid out")),
}
_MOST_EVENTS = 8


@dataclass(frozen=True)
class Event:
    label: str
    when: datetime | date
    day: date
    kind: str


def context(reader: Reader, any_id: str) -> dict[str, Any]:
    reader.need_words()
    case = next(iter(reader.rows("case", break_id=any_id)), None)
    former = [] if case else reader.rows("former_case", break_id=any_id)
    asked = former[0]["external_ref"] if former else any_id
    facts = reader.run.explain(asked).facts
    return {
        "facts": facts,
        "case": case,
        "sides": _SIDES.get(case["bucket"] if case else "", ("Ledger", "Gateway")),
        "is_bank": case and case["bucket"] in _BANK,
        "marked": _marked(reader, case),
        "others": [other for other in facts.cases if other["break_id"] != any_id],
        "timeline": _timeline(facts, case, reader.run.as_of, reader.run.settings.zone),
    }


def _marked(reader: Reader, case: Row | None) -> set[str]:
    """The transactions and lines that make the difference, among others of their reference."""
    if not case:
        return set()
    items = reader.rows("case_items", break_id=case["break_id"])
    return {case["transaction_id"], case["line_id"], *(row["id"] for row in items)} - {None}


def _timeline(facts: Facts, case: Row | None, as_of: datetime, zone: Zone) -> dict[str, Any]:
    def at(label: str, when: datetime | date, kind: str) -> Event:
        day = when.astimezone(zone).date() if isinstance(when, datetime) else when
        return Event(label, when, day, kind)

    def order(event: Event) -> datetime:  # a bare date stands for the end of its day
        when = event.when
        return when if isinstance(when, datetime) else datetime.combine(when, time.max, zone)

    booked = {entry["transaction_id"]: entry["occurred_at"] for entry in facts.entries}
    events = [
        *(at("Ledger entry", when, "ledger") for when in booked.values()),
        *(at(f"Gateway {line['kind']}", line["reported_at"], "gateway") for line in facts.lines),
        *(at("Bank line", line["booked_on"], "bank") for line in facts.bank),
    ]
    events = sorted(events, key=order)[:_MOST_EVENTS]
    window = None
    if case and case["due"]:
        window = (at("", case["occurred_at"], "").day, case["due"])
        events.append(at("Window closes", case["due"], "due"))
    events.append(at("This run", as_of, "now"))
    days = [event.day for event in events] + list(window or ())
    return {
        "events": sorted(events, key=order),
        "window": window,
        "first": min(days),
        "days": (max(days) - min(days)).days + 1,
    }
