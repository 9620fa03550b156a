"""Some banks list balances among OFX transactions. They prove the rest, and are no money."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from recon.sources.bank.statement import AGAIN, BankStatement, Defect, Entry
from recon.sources.reading import Request, unknown_status
from recon.sources.words import Words

_LABELS = Words("labels")


def set_balances_aside(
    request: Request, statement: BankStatement, names: list[tuple[str, str]]
) -> None:
    """``names`` holds each entry's FITID and text."""
    statuses, has_ids = Words(request.options.statuses), any(fitid for fitid, _ in names)
    money, stated = [], []
    for entry, (fitid, text) in zip(statement.entries, names, strict=True):
        status = statuses.meaning(text) if request.options.statuses else None
        label = None if status else _LABELS.meaning(text)
        if label in ("opening", "closing", "day_end"):
            stated.append((entry, label))
        if status == "unbooked" or label not in (None, "total"):
            statement.left_out["only a balance" if label else f"its text is {text[:60]}"] += 1
        elif has_ids and not fitid and not status and entry.amount:
            problem = "other transactions have a FITID, but this has none and may be a balance: "
            raise Defect(entry.line, problem + unknown_status(request, text))
        else:
            money.append(entry)
    statement.entries = money
    if stated:
        _prove(statement, stated)


def _prove(statement: BankStatement, stated: list[tuple[Entry, str]]) -> None:
    in_order = sorted((entry.booked_on, entry.amount) for entry in statement.entries)
    days = [day for day, _ in in_order]
    moved = [0, *accumulate(amount for _, amount in in_order)]
    opening = None
    for entry, label in sorted(stated, key=lambda pair: (pair[0].booked_on, pair[1] != "opening")):
        before = moved[(bisect_left if label == "opening" else bisect_right)(days, entry.booked_on)]
        opening = entry.amount - before if opening is None else opening
        if opening + before != entry.amount:
            raise Defect(
                entry.line,
                f"the stated balance is {statement.money(entry.amount)}, but the entries before it "
                f"lead to {statement.money(opening + before)}. {AGAIN}",
            )
