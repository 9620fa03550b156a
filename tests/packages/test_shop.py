"""A shop in Leeds: daily payouts, fees with each sale, and a start in the middle."""

import random
from collections import defaultdict
from datetime import date, timedelta

import pytest

import recon
from tests.packages.books import breaks, write

START, END = date(2026, 9, 1), date(2026, 10, 9)
SETTINGS = r"""
[ledger]
currency = "GBP"
reference_pattern = 'order (\d+)'
[gateways.cards]
clearing_account = "Card takings"
fee_accounts = ["Card charges"]
bank_account = "Current account"
"""


def trade(has_payout_rows):
    """The gateway's lines from the start, and each account's legs since well before it."""
    dice, legs, lines = random.Random(7), defaultdict(list), []
    owed = defaultdict(int)
    for day in (START + timedelta(n) for n in range(-9, (END - START).days + 1)):
        for n in range(3):
            order, gross = f"{day:%m%d}{n}", dice.randrange(900, 20000)
            fee, pays_on = 20 + gross * 15 // 1000, day + timedelta(2 + (n == 2))
            owed[pays_on] += gross - fee
            lines.append((day, f"{order},{order},charge,{gross},{fee},P{pays_on},{pays_on}"))
            sale = {"Card takings": gross - fee, "Card charges": fee, "Sales": -gross}
            for account, amount in sale.items():
                legs[account].append((day, "Receive Money", f"Web order {order}", amount))
        if paid := owed[day]:
            lines += [(day, f"P{day},,payout,{-paid},0,P{day},{day}")] * has_payout_rows
            for account, amount in {"Current account": paid, "Card takings": -paid}.items():
                legs[account].append((day, "Bank Transfer", "Takings banked", amount))
    header = "settlement_line_id,external_ref,kind,amount,fee,payout_id,arrives_on"
    rows = [f"{line},GBP,{day}T12:00:00Z" for day, line in lines if day >= START]
    return "\n".join([f"{header},currency,reported_at", *rows]) + "\n", legs


def account_transactions(legs, accounts):
    def figures(amount, balance):
        pence = max(amount, 0), max(-amount, 0), balance
        return ",".join(f"{'-' * (n < 0)}{abs(n) // 100}.{abs(n) % 100:02}" for n in pence)

    rows = ["Account Transactions", "For the period 1 September 2026 to 9 October 2026", ""]
    rows.append("Date,Source,Description,Reference,Debit,Credit,Running Balance")
    for account in accounts:
        balance = sum(amount for day, *_, amount in legs[account] if day < START)
        rows += [account, f"Opening Balance,,,,{figures(balance, balance)}"]
        for day, source, text, amount in legs[account]:
            if day >= START:
                balance += amount
                rows.append(f"{day:%d %b %Y},{source},{text},,{figures(amount, balance)}")
    return "\n".join(rows) + "\n"


@pytest.mark.parametrize("has_payout_rows", [True, False])
@pytest.mark.parametrize(
    "accounts", [["Card takings"], ["Card charges", "Card takings", "Current account", "Sales"]]
)
def test_only_the_mistake_is_a_break(tmp_path, accounts, has_payout_rows):
    lines, legs = trade(has_payout_rows)
    (tmp_path / "recon.toml").write_text(SETTINGS)
    book = recon.init(tmp_path)
    book.ingest_settlements(write(tmp_path, lines))
    book.ingest_ledger(write(tmp_path, account_transactions(legs, accounts)))
    assert not book.reconcile(END).needs_attention, breaks(book, END)
    for account, change in (("Card takings", 500), ("Sales", -500)):
        place = next(n for n, leg in enumerate(legs[account]) if "order 09150" in leg[2])
        *leg, amount = legs[account][place]
        legs[account][place] = (*leg, amount + change)
    taken = book.ingest_ledger(
        write(tmp_path, account_transactions(legs, accounts)), supersede=True
    )
    assert len(taken.changes) == 1
    assert breaks(book, END) == [("amount_mismatch", "09150", 500)]
