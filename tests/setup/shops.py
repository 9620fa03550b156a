"""Companies unlike the one in tests/packages/saas, as their own systems would write them."""

import random
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

SAAS = Path(__file__).parents[1] / "packages" / "saas"
NEW_YORK = {"timezone": "America/New_York", "source_timezone": "America/New_York"}
LONDON = {"timezone": "Europe/London"}
FIRST = date(2026, 6, 1)
CLEARING, BANK, FEES = "Holding (615)", "Starling (090)", "Cost of Selling (404)"
SALES, RETURNS = "Pottery (200)", "Returns (210)"


def saas(folder, ledger, *others):
    return [SAAS / folder / name for name in (ledger, "stripe_activity.csv", "bank.csv", *others)]


def found(run):
    return sorted(run.breaks.select("bucket", "difference").rows())


def major(amount):
    return Decimal(amount).scaleb(-2)


@dataclass(frozen=True)
class Sale:
    order: int
    day: date
    amount: int  # a refund's is negative
    fee: int

    @property
    def paid_on(self):
        """The Tuesday after its week."""
        return self.day + timedelta(days=8 - self.day.weekday())


def sales(days=70, seed=3):
    chance, made = random.Random(seed), []
    for day in (FIRST + timedelta(days=n) for n in range(days)):
        for _ in range(chance.randint(2, 4)):
            amount = chance.randint(800, 24000)
            made.append(Sale(9950 + len(made), day, amount, 25 + amount // 50))
        if day.day % 9 == 0:
            made.append(Sale(made[-9].order, day, -(made[-9].amount // 2), 0))
    return made


def grouped(made, key):
    groups = defaultdict(list)
    for sale in made:
        groups[key(sale)].append(sale)
    return groups


def payouts(made):
    weeks = grouped(made, lambda sale: sale.paid_on)
    return {d: sum(s.amount - s.fee for s in own) for d, own in weeks.items() if d <= made[-1].day}


def journals(made, style="memo"):
    """Each is a day, a reference, a text and its legs. Fees go with each sale, or by the month."""
    booked = []
    if style in ("day", "payout"):
        for day, own in grouped(made, lambda s: s.day if style == "day" else s.paid_on).items():
            gross, fee = sum(s.amount for s in own), sum(s.fee for s in own)
            legs = {CLEARING: gross - fee, FEES: fee, SALES: -gross}
            booked += [(day, f"WEB{day:%j}", "Web takings", legs)] * (day <= made[-1].day)
    for n, sale in enumerate(made * (style not in ("day", "payout"))):
        text = {"memo": f"Web order #{sale.order}, 2026", "monthly": f"2026 Auftrag {sale.order}"}
        fee = sale.fee * (style != "monthly")
        other = SALES if sale.amount > 0 else RETURNS
        legs = {CLEARING: sale.amount - fee, FEES: fee, other: -sale.amount}
        booked.append((sale.day, f"SI{n:04}", text.get(style, "Web sale"), legs))
    for month, own in grouped(made * (style == "monthly"), lambda s: s.day.month).items():
        fee, day = sum(s.fee for s in own), date(2026, month + 1, 2)
        legs = {FEES: fee, CLEARING: -fee}
        booked += [(day, f"ER{month}", "Gebühren", legs)] * (day <= made[-1].day)
    for day, net in payouts(made).items():
        booked.append((day, "", "Takings in", {BANK: net, CLEARING: -net}))
    # Named as the wanted accounts might be.
    booked.append((FIRST, "", "Kiln", {"Shopify Fees (405)": 900, "Shopify Clearing (616)": -900}))
    return sorted(booked, key=lambda journal: journal[0])


def xero(booked, last_day):
    """Account Transactions, of all accounts."""
    rows = defaultdict(list)
    for day, reference, text, legs in booked:
        for account, amount in legs.items():
            sides = f"{major(max(amount, 0))},{major(max(-amount, 0))}"
            rows[account] += [f'{day:%d/%m/%Y},Manual Journal,"{text}",{reference},{sides}'] * (
                amount != 0
            )
    return (
        f"Account Transactions\nFen Pottery Ltd\nFor the period 1 June 2026 to {last_day:%d %B %Y}"
        "\n\nDate,Source,Description,Reference,Debit,Credit\n"
        + "".join(f"\n{account}\n" + "\n".join(own) + "\n" for account, own in rows.items())
    )


def shopify(made):
    rows = (
        f"{s.day} 14:00:00 +0100,{'charge' if s.amount > 0 else 'refund'},#{s.order},"
        f"{'paid' if s.paid_on <= made[-1].day else 'pending'},{s.paid_on},"
        f"{major(s.amount)},{major(s.fee)},{major(s.amount - s.fee)},GBP\n"
        for s in reversed(made)
    )
    header = "Transaction Date,Type,Order,Payout Status,Payout Date,Amount,Fee,Net,Currency\n"
    return header + "".join(rows)


def statement(made):
    """With the columns of a report by account."""
    rows = (f"{d:%d/%m/%Y},SHOPIFY INC,FPI,,{major(net)}\n" for d, net in payouts(made).items())
    rent = f"{FIRST:%d/%m/%Y},RENT,SO,650.00,\n"
    return "Date,Description,Reference,Debit,Credit\n" + rent + "".join(rows)


def written(folder, *texts):
    """Under names that say nothing."""
    paths = [
        folder / f"download ({len(list(folder.iterdir())) + n}).csv" for n in range(len(texts))
    ]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return paths


def pottery(folder, made, booked):
    return written(folder, statement(made), xero(booked, made[-1].day), shopify(made))
