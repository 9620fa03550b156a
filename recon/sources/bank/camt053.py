"""ISO 20022 camt.053, any version, streamed an entry at a time."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from recon.model.calendars import DAY
from recon.sources.bank.camt053_xml import Part, parts
from recon.sources.bank.statement import (
    AGAIN,
    BankStatement,
    Defect,
    Entry,
    calendar_day,
    known_currency,
    minor_units,
)
from recon.sources.bank.text import joined, unwrapped
from recon.sources.reading import Request, shown, unknown_status
from recon.sources.words import Words

# Its siblings are recognised too, so that they can be refused by name.
SIGNATURE = re.compile(r"\A(?=<).*?(?:BkToCstmr|xsd:camt\.05[234])", re.S)

_REFERENCE = re.compile(r"NtryRef|AcctSvcrRef|.*/Refs/.*|.*Btch/(?:Msg|PmtInf)Id|.*Inf/(?:Ref|Nb)")
_TEXT = re.compile(r"(?:.*/)?(?:Nm|IBAN|Addtl\w+|Rsn/\w+|\w+Acct/Id/Othr/Id)|BkTxCd/Prtry/Cd")
_ACCOUNT = [f"Acct/Id/{name}" for name in ("IBAN", "Othr/Id", "BBAN", "UPIC", "PrtryAcct/Id")]
_USTRD_WIDTH = 140


class Balance(NamedTuple):
    kind: str
    amount: int
    currency: str
    stamp: str


def parse(request: Request) -> Iterator[BankStatement]:
    statuses = Words(request.options.statuses, "statuses")
    draft = _Draft(statuses)
    for part in parts(request):
        if part.name == "Bal":
            draft.add_balance(part)
        elif part.name == "Ntry":
            draft.add_entry(part)
        else:
            yield draft.finish(request, part)
            draft = _Draft(statuses)


class _Draft:
    """A statement's balances and entries, until its end is read."""

    def __init__(self, statuses: Words) -> None:
        self.statuses = statuses
        self.doubtful: list[tuple[int, str, int]] = []  # line, unknown status, amount
        self.balances: dict[str, list[Balance]] = defaultdict(list)
        self.booked = BankStatement(0, None, "", date.min, date.min)
        self.reversals: list[int] = []
        self.unbooked = _Tally()
        self.tally = _Tally()

    def add_balance(self, part: Part) -> None:
        kind = part.get("Tp/CdOrPrtry/Cd", "Tp/CdOrPrtry/Prtry", "Tp/Cd", "Tp/Prtry")
        if kind in ("OPBD", "PRCD", "ITBD", "CLBD"):
            found = self.balances[kind]
            found[1:] = [Balance(kind, *_money(part), _stamp(part, "Dt"))]

    def add_entry(self, part: Part) -> None:
        amount, currency = _money(part)
        status = part.get("Sts/Cd", "Sts/Prtry", "Sts") or "BOOK"
        meaning = "booked" if status == "BOOK" else self.statuses.meaning(status)
        if meaning == "unbooked":  # a later statement will hold it, if it is ever booked
            self.unbooked.add(amount)
            self.booked.left_out[f"Sts is {status[:60]}"] += 1
            return
        if meaning is None:
            self.doubtful.append((part.line, status, amount))
        self.tally.add(amount)
        if part.get("RvslInd").lower() in ("true", "1"):
            self.reversals.append(len(self.booked.entries))
        booked = _stamp(part, "BookgDt")
        day = calendar_day(part.line, (booked or _stamp(part, "ValDt"))[:10])
        entry = Entry(part.line, day, amount, currency, *_texts(part))
        self.booked.add(entry, is_dated=bool(booked))

    def finish(self, request: Request, head: Part) -> BankStatement:
        statement, interim = self.booked, self.balances["ITBD"]
        opening = next(iter(self.balances["OPBD"] or self.balances["PRCD"]), None)
        closing = next(reversed(self.balances["CLBD"]), None)
        # Pages open and close on interim balances.
        if opening is None and interim and (closing or len(interim) > 1):
            opening = interim[0]
        if closing is None and interim and interim[-1] is not opening:
            closing = interim[-1]
        statement.line = head.line
        statement.account = head.get(*_ACCOUNT) or None
        statement.currency = _currency(head, [b for b in (opening, closing) if b], statement)
        statement.opening = opening.amount if opening else None
        statement.closing = closing.amount if closing else None
        statement.first_day, statement.last_day = _period(head, opening, closing, statement)
        self._settle_reversals()
        # An entry of unknown status counts where the balances need it, and only there.
        is_proven = opening and closing and opening.amount + statement.net == closing.amount
        if self.doubtful and not (is_proven and sum(amount for *_, amount in self.doubtful)):
            line, status, _ = self.doubtful[0]
            raise Defect(line, unknown_status(request, status))
        statement.check_balances()
        if not (head.get("StmtPgntn/PgNb") and opening and closing):  # else it may sum all pages
            _check_summary(head, statement, self.tally, self.unbooked)
        return statement

    def _settle_reversals(self) -> None:
        # A reversal's indicator is the direction that the money moves. A few banks give that of
        # the entry reversed, and then only the other sign reaches the closing balance.
        statement, entries = self.booked, self.booked.entries
        if statement.opening is None or statement.closing is None:
            return
        excess = statement.opening + statement.net - statement.closing
        if excess and excess == 2 * sum(entries[index].amount for index in self.reversals):
            for index in self.reversals:
                entries[index] = entries[index]._replace(amount=-entries[index].amount)


class _Tally:
    """The count and the unsigned sum of entries, under the names that TxsSummry gives them."""

    def __init__(self) -> None:
        self.counts = dict.fromkeys(("TtlNtries", "TtlCdtNtries", "TtlDbtNtries"), 0)
        self.sums = dict(self.counts)

    def add(self, amount: int) -> None:
        for name in ("TtlNtries", "TtlCdtNtries" if amount >= 0 else "TtlDbtNtries"):
            self.counts[name] += 1
            self.sums[name] += abs(amount)


def _check_summary(head: Part, statement: BankStatement, booked: _Tally, other: _Tally) -> None:
    for name, count in booked.counts.items():
        what = {"TtlCdtNtries": "credit ", "TtlDbtNtries": "debit "}.get(name, "") + "entries"
        stated = head.get(f"TxsSummry/{name}/NbOfNtries")
        counts = {str(count), str(count + other.counts[name])}
        if stated and (stated.lstrip("0") or "0") not in counts:
            raise Defect(
                head.line,
                f"the summary counts {stated[:20]} {what}, but the statement holds {count}. "
                + AGAIN,
            )
        if stated := head.get(f"TxsSummry/{name}/Sum"):
            total, found = abs(_decimal(head.line, stated, statement.currency)), booked.sums[name]
            # Some banks state the net where the standard wants the unsigned sum.
            net = abs(statement.net) if name == "TtlNtries" else found
            if total not in (found, found + other.sums[name], net):
                raise Defect(
                    head.line,
                    f"the summary puts the {what} at {statement.money(total)}, "
                    f"but they add up to {statement.money(found)}. {AGAIN}",
                )


def _currency(head: Part, balances: list[Balance], statement: BankStatement) -> str:
    used = [(head.line, "a balance", balance.currency) for balance in balances]
    used += [(entry.line, "an entry", entry.currency) for entry in statement.entries]
    currency = known_currency(head.line, head.get("Acct/Ccy") or (used[0][2] if used else ""))
    for line, what, other in used:
        if other != currency:
            raise Defect(
                line,
                f"mixed currencies: {what} is in {other} on a statement in {currency}, "
                f"so the balances cannot be checked. {AGAIN}",
            )
    return currency


def _period(
    head: Part, opening: Balance | None, closing: Balance | None, statement: BankStatement
) -> tuple[date, date]:
    booked = [entry.booked_on for entry in statement.entries]
    start, end = head.get("FrToDt/FrDtTm"), (closing and closing.stamp) or head.get("FrToDt/ToDtTm")
    days = [calendar_day(head.line, start[:10])] if start else []
    if opening and opening.stamp:
        opened = calendar_day(head.line, opening.stamp[:10])
        # The stated period starts later where the balance is dated on an earlier closing.
        days = [max([opened + DAY if opening.kind == "PRCD" else opened, *days])]
    if end:
        last = calendar_day(head.line, end[:10])
        # A period that ends at midnight has not begun that day.
        if end[11:19] == "00:00:00" and any(day < last for day in days):
            last -= DAY
        if days:
            return min(days[0], last), last
        days = [last]
    if not days + booked:
        raise Defect(head.line, f"the statement has no dates. {AGAIN}")
    return min(days + booked), max(days + booked)


def _money(part: Part) -> tuple[int, str]:
    """The signed amount of an entry or a balance. Amounts of its details never count."""
    amounts, mark = (
        [text.strip() for path, text in part.leaves if path == "Amt"],
        part.get("CdtDbtInd"),
    )
    if len(amounts) != 1 or mark not in ("CRDT", "DBIT"):
        raise Defect(
            part.line, f"{part.name} needs one Amt, and CRDT or DBIT in CdtDbtInd. {AGAIN}"
        )
    currency = known_currency(part.line, part.get("Amt@Ccy"))
    amount = _decimal(part.line, amounts[0], currency)
    if amount < 0 and mark == "CRDT":
        raise Defect(part.line, f"the credit of {shown(amounts[0])} is negative. {AGAIN}")
    return abs(amount) if mark == "CRDT" else -abs(amount), currency


def _decimal(line: int, text: str, currency: str) -> int:
    return minor_units(line, "0" + text if text[:1] == "." else text.removesuffix("."), currency)


def _stamp(part: Part, name: str) -> str:
    return part.get(f"{name}/Dt", f"{name}/DtTm")


def _texts(part: Part) -> tuple[str, str]:
    """The references and the words of an entry, and of every detail of a batch."""
    references, words = [], []
    for path, leaves in groupby(part.leaves, key=itemgetter(0)):
        texts = [text for _, text in leaves]
        if path.endswith("/Ustrd"):
            words.append(unwrapped(texts, _USTRD_WIDTH))
        elif _REFERENCE.fullmatch(path):
            references += texts
        elif _TEXT.fullmatch(path):
            words += texts
    return joined(references), joined(words)
