"""One reference's story, in plain words."""

from dataclasses import asdict
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from recon.api.page import Block, Page, Table, counted
from recon.matching.story import Facts, Row
from recon.model.buckets import label_of
from recon.model.money import format_money
from recon.model.zones import Zone

_RULES = {
    "equal": "a movement and a line have the same reference, currency and gross amount",
    "amount": "the ledger's bank movement and the payout are the only two of that amount "
    "within the window",
    "netted": "the ledger's movements use the same accounts, so they were netted",
    "sums": "money in and money out under the reference were each compared as a sum",
    "summary": "the journal was compared with the total of its day or payout",
    "account": "the ledger has the fee's amount, on an account that is not among fee_accounts",
    "currencies": "the two sides have the reference in different currencies",
    "folded": "a correction folds into the transaction and leaves nothing",
    "fee": "it carries only a fee, which the fee check judges",
    "one_sided": "nothing on the other side is left to pair with it",
    "stale": "it is past due, but the other side's feed does not reach its due day",
}
_SUMS = {
    ("fee_mismatch", "ledger"): "the sum of fees booked under other references, which "
    "`recon export entries FILE` lists",
    ("fee_mismatch", "gateway"): "the sum of the fees on its lines, which "
    "`recon export lines FILE` lists",
    ("balance_mismatch", "gateway"): "a reported balance, against the sum of all its lines",
    ("opening_difference", "ledger"): "its opening balance",
    ("opening_difference", "gateway"): "its opening balance",
}
_PAYOUTS = {
    "proven": "is proven: its {lines} add up to it",
    "implied": "is implied by its {lines}; the export has no row for it, so it is not proven",
    "covered": "has no member list; the running balance covers it",
    "pending": "has not been paid yet and holds {lines} so far",
    "missing": "is named by {lines}, but its own row is overdue",
    "opening": "is partly paid from the opening balance",
    "open_item": "is off by exactly one open item, on which that is reported",
    "mismatch": "does not equal its {lines}",
    "before_start": "lies before the start date",
}


class Story(Page):
    """What ``run.explain`` returns. Print it, display it, or read ``facts``."""

    def __init__(self, facts: Facts, zone: Zone) -> None:
        self.facts, self._zone = facts, zone

    def to_dict(self) -> dict[str, Any]:
        return asdict(self.facts) | {"text": str(self)}

    def __contains__(self, text: str) -> bool:
        return text in str(self)

    def blocks(self) -> list[Block]:
        facts = self.facts
        if facts.bridge_items:
            bridges = groupby(facts.bridge_items, itemgetter("gateway", "currency", "at_bank"))
            return [_bridge_row(list(items)) for _, items in bridges]
        blocks: list[Block] = [self._headline(), *map(_case, facts.cases)]
        blocks += [self._entries(), self._lines()]
        if facts.bank:
            blocks.append(_bank(facts.bank))
        blocks += map(_payout, facts.payouts)
        blocks += [
            f"{label_of(verdict['bucket'])}, because {_RULES[verdict['rule']]}."
            for verdict in facts.verdicts
        ]
        steps = [case["remedy"] for case in facts.cases if not case["decision"]]
        return [*blocks, f"Next: {' '.join(dict.fromkeys(steps)) or 'nothing to do.'}"]

    def _headline(self) -> str:
        facts = self.facts
        others = [reference for reference in facts.references if reference != facts.asked]
        name = f"{facts.asked} (reference {', '.join(others[:3])})" if others else facts.asked
        buckets = [case["outcome"] or case["bucket"] for case in facts.cases]
        buckets = buckets or [verdict["bucket"] for verdict in facts.verdicts]
        if buckets:
            return f"{name}: {', '.join(map(_words, dict.fromkeys(buckets)))}."
        if facts.payouts:
            return f"{name}: {_words(facts.payouts[0]['status'])}."
        if any(row["is_later"] for row in (*facts.entries, *facts.lines)):
            return f"{name} is dated after this run's as_of, so the run has not judged it."
        return f"{name} touches no clearing account, so there is nothing to match."

    def _entries(self) -> Block:
        rows = [
            (
                self._when(entry["occurred_at"], entry),
                entry["transaction_id"],
                entry["account"],
                format_money(entry["amount"], entry["currency"]),
                entry["external_ref"],
                _origin(entry),
            )
            for entry in self.facts.entries
        ]
        headers = ("when", "transaction", "account", "amount", "reference", "from")
        title = _title("The ledger", self.facts.entry_count, len(rows), "entry")
        return Table(title, headers, rows, [3]) if rows else self._none("ledger", "entry")

    def _lines(self) -> Block:
        rows = [
            (
                self._when(line["reported_at"], line),
                line["settlement_line_id"],
                line["kind"],
                format_money(line["amount"], line["currency"]) + _original(line),
                format_money(line["fee"] or 0, line["currency"]),
                line["payout_id"],
                _origin(line),
            )
            for line in self.facts.lines
        ]
        headers = ("when", "line", "kind", "gross", "fee", "payout", "from")
        title = _title("The gateway", self.facts.line_count, len(rows), "line")
        return Table(title, headers, rows, [3, 4]) if rows else self._none("gateway", "line")

    def _none(self, side: str, noun: str) -> str:
        """A case may be about a sum, whose rows stand under other references."""
        for case in self.facts.cases:
            if case[f"{side}_amount"] and (summed := _SUMS.get((case["bucket"], side))):
                return f"The {side}'s figure is {summed}."
        return f"The {side} has no {noun} for it."

    def _when(self, instant: datetime, row: Row) -> str:
        return f"{instant.astimezone(self._zone):%Y-%m-%d %H:%M:%S}" + " (later)" * bool(
            row["is_later"]
        )


def _words(code: str) -> str:
    """Its label, within a sentence."""
    label = label_of(code)
    return label if label.startswith("FX") else label[0].lower() + label[1:]


def _title(side: str, count: int, shown: int, noun: str) -> str:
    return f"{side} has {counted(count, noun)}" + (
        f"; the first {shown}:" if shown < count else ":"
    )


def _origin(row: Row) -> str:
    return f"{row['source_file']}, row {row['source_row']}"


def _original(line: Row) -> str:
    if line["original_amount"] is None or line["original_currency"] in (None, line["currency"]):
        return ""
    return f" (paid {format_money(line['original_amount'], line['original_currency'])})"


def _case(case: Row) -> str:
    decision = case["decision"]
    settled = f" Decision {decision} settles it: {_words(case['outcome'])}." if decision else ""
    return f"{case['explanation']}{settled} [{case['break_id']}]"


def _bridge_row(items: list[Row]) -> Table:
    head, currency = items[0], items[0]["currency"]
    rows = [
        (
            item["day"],
            item["due"],
            item["external_ref"],
            item["break_id"] or item["id"],
            format_money(item["amount"], currency),
        )
        for item in items
    ]
    name = f"{_words(head['row'])}, {format_money(head['total'], currency)}"
    place = f"{'bank ' * head['at_bank']}bridge of {head['gateway']}"
    title = _title(f"In the {place}, {name},", head["items"], len(rows), "item")
    return Table(title, ("day", "due", "reference", "id", "amount"), rows, [4])


def _bank(lines: list[Row]) -> Table:
    rows = [
        (
            line["booked_on"],
            format_money(line["amount"], line["currency"]),
            " ".join(filter(None, (line["reference"], line["description"])))[:80],
            _origin(line),
        )
        for line in lines
    ]
    title = f"The bank has {counted(len(rows), 'line')}:"
    return Table(title, ("booked", "amount", "text", "from"), rows, [1])


def _payout(payout: Row) -> str:
    amount = payout["amount"]
    size = "" if amount is None else f" of {format_money(amount, payout['currency'])}"
    status = _PAYOUTS.get(
        payout["status"], f"does not add up, which was {_words(payout['status'])}"
    )
    status = status.format(lines=counted(payout["lines"], "line"))
    text = f"Payout {payout['payout_id']}{size} {status}."
    if payout["bank_status"] == "deposited":
        how = "its reference" if payout["bank_rule"] == "reference" else "its amount and date"
        return f"{text} It reached the bank on {payout['deposited_on']}, known by {how}."
    return text + (
        f" At the bank: {_words(at_bank)}." if (at_bank := payout["bank_status"]) else ""
    )
