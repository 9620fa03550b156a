"""Books with every setting and shape of row: the shortcuts and the nightly run change nothing."""

import os
import random

import polars as pl
import pytest

from tests.matching.test_properties import outcome
from tests.scenario import END, bank, gateway, ledger, new_book

SEEDS = int(os.environ.get("RECON_EXAMPLES", "2"))
SIZE = 600
CLEARING = {"a": "cash_in_transit", "b": "second_clearing"}
KINDS = [*["charge"] * 9, *["refund"] * 4, "dispute", "adjustment", "hold", "conversion", "fee"]


def any_reference(rng):
    return f"r{rng.randrange(SIZE)}"


def moment(rng, day):
    return f"{min(max(day, 1), 29):02d}T{rng.choice(['01:00', '12:00', '12:00', '23:00'])}"


def copies(rng):
    return range(rng.choice([0, *[1] * 8, 2]))


def any_settings(rng, seed):
    has_start = seed % 3 != 2
    text = f'timezone = "{rng.choice(["UTC", "America/Los_Angeles", "Asia/Tokyo"])}"\n'
    text += "start_date = 2026-09-08\n" * has_start + "[ledger]\nextract = true\n" * (seed % 3 == 1)
    for name, account in CLEARING.items():
        match_by = rng.choice(["reference", "day", "payout"]) if name == "b" else "reference"
        text += f'[gateways.{name}]\nclearing_account = "{account}"\nmatch_by = "{match_by}"\n'
        text += f"fx_tolerance_percent = {rng.choice([0, 1.5, 10])}\n"
        for _ in range(20 * has_start):
            text += f"[[gateways.{name}.opening_items]]\namount = 100\ndate = 2026-09-05\n"
            text += f'side = "{rng.choice(["ledger", "gateway"])}"\ncurrency = "USD"\n'
            text += f'external_ref = "{any_reference(rng)}"\n'
    return text


def any_legs(rng, clearing, gross, fee, other):
    stray = any_reference(rng)
    return rng.choice(
        [
            *[f"{clearing} {gross} {other} {-gross}"] * 10,
            f"{clearing} {gross - fee} fees {fee} {other} {-gross}",
            f"fees@{stray} {fee} {clearing} {gross - fee} {other} {-gross}",
            f"{other} {-gross} {clearing} {gross - 5000} {clearing} 5000",
            f"{clearing} {gross} {clearing}@{stray} 100 {other} {-gross - 100}",
            f"{clearing} {gross} fx_rounding 1 {other} {-gross - 1}",
            f"receivable {gross} {other} {-gross}",
        ]
    )


def any_rows(rng):
    entries = [f"t{name} {name} 01 {account} 1 revenue -1" for name, account in CLEARING.items()]
    lines = {name: [] for name in CLEARING}
    for n in range(SIZE):
        name, day, kind = rng.choice("aaab"), rng.randint(1, 28), rng.choice([*KINDS, "payout"])
        ref = rng.choice([*[f"r{n}"] * 14, "-", "-", any_reference(rng), f"po_{n % 8}"])
        gross = rng.choice([100, 100, 1000, 1, rng.randint(2, 5000)])
        gross *= {"charge": 1, "refund": -1, "fee": -1, "payout": -1}.get(kind, rng.choice([1, -1]))
        fee, paid = rng.choice([0, 0, 1, 3]), rng.choice([None, gross * 9 // 10])
        for k in copies(rng):
            payout = rng.choice(["", f"payout=po_{day // 4}", f"payout=pi_{day // 9} arrives=28"])
            extras = f"fee={fee} {payout} " + f"paid={paid}EUR " * bool(paid)
            extras += f"of={any_reference(rng)}" * (kind != "charge" and rng.random() < 0.7)
            reported = moment(rng, day + rng.choice([0, 0, 1, 2, 9, -2]))
            lines[name].append(f"l{n}_{k} {ref} {reported} {kind} {gross} {extras}")
        for k in copies(rng):
            amount, currency = (paid, "EUR") if paid and rng.random() < 0.3 else (gross, "USD")
            amount += rng.choice([*[0] * 6, 1, -1, -fee, 7, -2 * amount])
            other = "bank" if kind == "payout" else rng.choice([*["revenue"] * 6, "refunds"])
            legs = any_legs(rng, CLEARING[name], amount, fee, other)
            entries.append(f"t{n}_{k} {ref} {moment(rng, day)} {legs} {currency}")
            if rng.random() < (0.6 if "receivable" in legs else 0.05):
                amount *= rng.choice([1, -1])
                entries.append(
                    f"v{n}_{k} {rng.choice([ref, '-', f'j{n}'])} {moment(rng, day + 2)} "
                    f"{CLEARING[name]} {amount} {other} {-amount} {currency} corrects=t{n}_{k}"
                )
    legs = ledger("\n".join(entries))
    delays = pl.Series([rng.choice([*[0] * 25, 3, 9]) for _ in range(len(legs))])
    legs = legs.with_columns(
        ledger_entry_id=pl.format("e{}", pl.int_range(pl.len())),
        occurred_at=pl.col("occurred_at") + pl.duration(days=delays),
    )
    return legs, {name: gateway("\n".join(rows)) for name, rows in lines.items()}


# Seed 6 has a summary journal under two references, and 7 an extract whose opening item is net.
@pytest.mark.parametrize("seed", range(6, 6 + SEEDS))
def test_each_night_equals_every_row_judged_from_scratch(tmp_path, seed):
    rng = random.Random(seed)
    book = new_book(tmp_path, any_settings(rng, seed))
    legs, feeds = any_rows(rng)
    book.ingest_bank(bank("09 +100 po_2\n16 +1000 rent"), through=END)
    for night, as_of in enumerate(["2026-09-20T12:00", END, "2026-09-24T12:00"]):
        ids = legs["transaction_id"].unique(maintain_order=True).to_list()
        chosen = {"ta", "tb", *rng.sample(ids, len(ids) // (2 + night))}
        arrived = legs.filter(pl.col("transaction_id").is_in(chosen))
        book.ingest_ledger(arrived.sort("account", maintain_order=True), through=END)
        for name, lines in feeds.items():
            some = lines.sample(fraction=0.5, seed=rng.getrandbits(32))
            book.ingest_settlements(some, gateway=name, through=END)
        run = book.reconcile(as_of)
        assert ("stored_bulk_totals" in run.sql("SHOW TABLES")["name"]) == (night > 0)
        slow = book.reconcile(as_of, remember=False, from_scratch=True, every_row=True)
        assert outcome(run) == outcome(slow)
