"""Six weeks at one gateway, with every kind of event, as the gateway and the bank tell them.

This shares nothing with recon.demo, so that neither's blind spots are the other's.
"""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta

MONDAY = date(2024, 9, 9)  # the fourth week lies in two months
HOME, ABROAD = "USD", "EUR"


def on(days):
    return MONDAY + timedelta(days)


@dataclass(frozen=True)
class Line:
    event: str
    day: date
    kind: str
    amount: int
    fee: int = 0
    currency: str = HOME
    ref: str | None = None
    of: str | None = None
    paid_abroad: int | None = None
    payout: str | None = None
    arrives: date | None = None


@dataclass(frozen=True)
class Deposit:
    event: str
    day: date
    amount: int
    currency: str
    text: str
    account: str = "operating"


def trade(seed):
    """The lines before any payout. Amounts come from the seed."""
    dice = random.Random(seed)

    def line(event, day, kind, amount, **more):
        return Line(event, on(day), kind, amount, **{"ref": event} | more)

    def sale(event, day, **more):
        amount = dice.randrange(20_000, 90_000)
        return line(event, day, "charge", amount, fee=amount * 29 // 1000 + 30, **more)

    def some():
        return dice.randrange(1_000, 6_000)

    first, captured, foreign = sale("sale_1", 0), sale("capture", 8), sale("foreign", 14)
    held, disputed, converted, refunded, uncaptured = (some() for _ in range(5))
    return [
        first,
        sale("sale_2", 0),
        line("billing_1", 1, "fee", -some() // 3),
        sale("rebooked", 2),
        line("refund", 3, "refund", -some(), of="sale_1"),
        line("hold", 4, "hold", -held),
        sale("sale_3", 7),
        captured,
        line("capture", 8, "adjustment", -uncaptured, fee=-uncaptured * 29 // 1000, of="capture"),
        line("dispute", 10, "dispute", -disputed, fee=1500, of="sale_2"),
        replace(foreign, paid_abroad=foreign.amount * 9 // 10),
        line("billing_2", 15, "fee", -some() // 3),
        line("conversion", 16, "conversion", -converted),
        line("conversion", 16, "conversion", converted * 9 // 10, currency=ABROAD),
        sale("abroad", 17, currency=ABROAD),
        line("bounced", 18, "refund", -refunded, of="sale_3"),
        sale("sale_4", 21),
        line("release", 22, "hold", held),
        sale("sale_5", 23),
        line("bounced_back", 24, "adjustment", refunded, of="sale_3"),
        line("credit", 25, "adjustment", some()),
        line("full_refund", 29, "refund", -captured.amount + uncaptured, of="capture"),
        sale("sale_6", 35),
        line("won", 37, "dispute", disputed, of="sale_2"),
        line("billing_3", 38, "fee", -some() // 3),
    ]


def paid_out(lines, fails):
    """Each week is paid on the next Tuesday. The fifth is negative; the second may fail."""
    done, waiting = [], list(lines)
    for week in range(6):
        day = on(7 * week + 8)
        for currency in (HOME, ABROAD):
            due = [x for x in waiting if x.day < on(7 * week + 7) and x.currency == currency]
            if not due:
                continue
            waiting = [x for x in waiting if x not in due]
            name = f"payout_{week + 1}{currency[0].lower()}"
            amount = sum(x.amount - x.fee for x in due)
            due.append(Line(name, day, "payout", -amount, currency=currency, ref=name))
            done += [replace(x, payout=name, arrives=day + timedelta(1)) for x in due]
            if fails and week == 1:
                waiting.append(Line("failure", on(18), "adjustment", amount, ref="back", of=name))
    return done


def statement(lines, names_payouts):
    rows = [Deposit("", on(0), -90_000, code, "RENT SEPTEMBER") for code in (HOME, ABROAD)]
    rows.append(Deposit("", on(11), 123_456, HOME, "TAX OFFICE REFUND"))
    for line in lines:
        if line.kind == "payout":
            text = "ACH PAYFLOW TRANSFER" + f" {line.payout}" * names_payouts
            rows.append(Deposit(line.event, line.arrives, -line.amount, line.currency, text))
        elif line.event == "failure":
            text = f"RETURNED ITEM {line.of}"
            rows.append(Deposit(line.event, on(17), -line.amount, line.currency, text))
    return rows
