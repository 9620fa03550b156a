"""Posting every proposal clears what it is for, breaks nothing else, and leaves none to propose."""

import os
import random
from collections import Counter

import pytest

from tests.matching.test_properties import tangle
from tests.scenario import END, breaks, gateway, ledger, new_book

SEEDS = range(int(os.environ.get("RECON_EXAMPLES", "1")))
LATE = "2026-11-30"
FAULTS = ["netted", "misfiled", "twice", "rate", "rounding", "wrong fee", "no fee", "unbooked"]


def careless_company(rng, style, payouts=40):
    """Payouts of a few sales each, with several faults to a payout."""
    entries, lines, all_fees = [], [], 0
    for payout in range(payouts):
        day, sums = rng.randint(1, 25), Counter()
        for sale in range(rng.randint(1, 4)):
            ref, fault = f"ch_{payout}_{sale}", rng.choice([*FAULTS, *[None] * 8])
            gross, fee = rng.choice([(900, 30), (rng.randint(500, 9000), rng.randint(11, 90))])
            sums.update(net=gross - fee, fee=fee, netted=fee * (fault in ("netted", "misfiled")))
            paid = "paid=800EUR" * (fault in ("rate", "rounding"))
            lines.append(
                f"l{ref} {ref} {day:02d} charge {gross} fee={fee} payout=po_{payout} {paid}"
            )
            gross += {"netted": -fee, "rate": 40, "rounding": 1}.get(fault, 0)
            if fault != "misfiled" and (style != "charge" or fault in ("netted", "no fee")):
                fee = 0
            fee += 7 * (fault == "wrong fee")
            account = "card_costs" if fault == "misfiled" else "fees"
            legs = f"clearing {gross - fee} revenue {-gross}" + f" {account} {fee}" * (fee != 0)
            copies = {"twice": rng.choice([2, 3]), "unbooked": 0}.get(fault, 1)
            entries += [f"t{ref}_{n} {ref} {day:02d} {legs}" for n in range(copies)]
        fees = sums["fee"] - rng.choice([0, sums["netted"]]) if style == "payout" else 0
        net, fees = sums["net"], fees + rng.choice([0, 0, 0, 5])
        legs = f"bank {net} clearing {-net - fees}" + f" fees {fees}" * (fees != 0)
        copies = rng.choice([1] * 9 + [2])
        entries += [f"p{payout}_{n} po_{payout} {day + 2:02d} {legs}" for n in range(copies)]
        lines.append(f"lp{payout} - {day + 2:02d} payout {-net} payout=po_{payout}")
        all_fees += sums["fee"]
    if style == "monthly":
        entries.append(f"invoice inv 30 fees {all_fees} clearing {-all_fees}")
    return "\n".join(entries), "\n".join(lines)


def adjusted(book, as_of=LATE):
    """Post every proposal, check the three promises, and return the buckets that had one."""
    desk = book.review("Ana", as_of)
    proposed = desk.adjustments()
    others = desk.run.breaks.join(proposed, "break_id", "anti")
    desk.post_adjustment()
    after = book.review("Ana", as_of)
    columns = ("break_id", "bucket", "external_ref", "difference")
    assert sorted(after.run.breaks[columns].rows()) == sorted(others[columns].rows())
    assert after.adjustments().is_empty()
    return set(proposed["bucket"])


def late_book(folder, entries, lines, settings=""):
    book = new_book(folder, settings)
    book.ingest_ledger(ledger(entries), through=LATE)
    book.ingest_settlements(gateway(lines), through=LATE)
    return book


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("style", ["payout", "charge", "monthly"])
def test_a_careless_company(tmp_path, style, seed):
    settings = '[gateways.default]\nfees_booked = "monthly"' * (style == "monthly")
    book = late_book(tmp_path, *careless_company(random.Random(seed), style), settings)
    assert len(adjusted(book)) >= 4


@pytest.mark.parametrize("seed", sorted({3, 7, *SEEDS}))
def test_a_tangled_book(tmp_path, seed):
    # Before the month's fees are due: with no booking style, those can take a second round.
    book = late_book(tmp_path, *tangle(random.Random(seed), 300))
    assert len(adjusted(book, END)) >= 3


def test_an_adjustment_leaves_the_movements_beside_it_alone(tmp_path):
    """A duplicate folded into another sale, a correction with its own line, a payout's two legs."""
    entries = """
        t1  a     01  clearing +100  revenue -100
        t2  b     01  clearing +200  revenue -200
        t3  b     02  clearing +200  revenue -200  corrects=t1
        t4  c     01  clearing +150  revenue -150
        t5  c     20  clearing +50   revenue -50   corrects=t1
        t6  JE1   03  clearing -1025  bank@po_1 +1025
        t7  d     01  clearing +1025  revenue -1025
    """
    lines = """
        l1  a  01  charge +100
        l2  b  01  charge +200
        l4  c  01  charge +200  paid=180EUR
        l5  c  20  charge +50
        l6  -  03  payout -1000  fee=25  payout=po_1
        l7  d  01  charge +1025  payout=po_1
    """
    book = late_book(tmp_path, entries, lines)
    assert adjusted(book) == {"duplicate_entry", "fx_difference", "fee_netted"}
    assert breaks(book.reconcile(LATE)) == []
