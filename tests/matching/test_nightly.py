"""A run that builds on the stored one equals a run from scratch, whatever happened in between."""

import os
import random
from collections import Counter
from contextlib import suppress
from functools import partial

import polars as pl
import pytest

from recon import InputError, Leg, RefusedError, Transaction
from tests.matching.test_properties import outcome, tangle
from tests.scenario import END, gateway, ledger, new_book, when

SEEDS = int(os.environ.get("RECON_EXAMPLES", "2"))


def arrivals(rng, book):
    """The rows of a tangled book in any order, some incomplete at first and some wrong."""
    entries, lines = tangle(rng, 70)
    anchor, *entries = entries.splitlines()
    lines = lines.splitlines()
    # Chance seldom gives a break that an adjustment can mend, so here are some with netted fees.
    netted = [f"n{n} r{n + 33} 12 clearing 470 revenue -470" for n in range(5)]
    charged = [f"m{n} r{n + 33} 12 charge 500 fee=30 payout=po_2" for n in range(5)]
    book.ingest_ledger(ledger("\n".join([anchor, *netted])), through=END)
    book.ingest_settlements(gateway("\n".join(charged)), through=END)
    rng.shuffle(entries)
    rng.shuffle(lines)

    def entries_of(rows, factor=1):
        frame = ledger("\n".join(rows)).with_columns(pl.col("amount") * factor)
        return lambda: book.ingest_ledger(frame, supersede=True)

    def lines_of(rows, *changes):
        frame = gateway("\n".join(rows)).with_columns(*changes)
        return lambda: book.ingest_settlements(frame, through=END, supersede=True)

    steps = [entries_of(entries[n::3]) for n in range(3)] + [
        lines_of(lines[n::3]) for n in range(3)
    ]
    steps += [
        entries_of(rng.sample(entries, 8), factor=2),
        lines_of(rng.sample(lines, 25), pl.lit(None, pl.String).alias("payout_id")),
        lines_of(rng.sample(lines, 8), pl.col("external_ref").shift()),
    ]
    rng.shuffle(steps)
    return steps


def work(rng, book, done):
    """What people do between the arrivals. ``done`` counts what took effect."""

    def desk():
        return book.review("tester", END)

    def some(frame, most):
        ids = sorted(set(frame["break_id"]))
        return rng.sample(ids, min(most, len(ids)))

    def accept():
        at = desk()
        return at.accept(some(at.run.breaks, 4), "seen")

    def match():
        at = desk()
        open_in = partial(at.run.breaks.filter, currency="USD")
        ids = [*some(open_in(bucket="missing_in_gateway"), 1)]
        ids += some(open_in(bucket="missing_in_ledger"), 2)
        return at.match(ids, "one sale", rng.choice(["write_off", "adjust"]))

    def unmatch():
        at = desk()
        lines = sorted(at.run.matches["settlement_line_id"].drop_nulls())
        return [at.unmatch(line, "not these") for line in rng.sample(lines, min(1, len(lines)))]

    def adjust():
        at = desk()
        return at.post_adjustment(some(at.adjustments(), 3))

    def undo():
        at = desk()
        taken = at.history().filter(pl.col("target").is_null(), pl.col("status") != "undone")
        return [at.undo(number) for number in rng.sample([*taken["decision"]], min(2, len(taken)))]

    def post():
        key, amount = f"p{rng.getrandbits(32)}", rng.choice([100, 101, 97])
        legs = [Leg("cash_in_transit", amount), Leg("revenue", -amount)]
        day, reference = when(f"{rng.randint(11, 28)}"), f"r{rng.randrange(35)}"
        return book.post(Transaction(key, day, legs, currency="USD", external_ref=reference))

    def post_frame():
        rows = (
            f"f{rng.getrandbits(32)} r{n} {rng.randint(11, 28)} clearing 100 revenue -100"
            for n in rng.sample(range(35), 4)
        )
        return book.post(ledger("\n".join(rows)))

    def reverse():
        held = sorted(set(book.current_run().sql("FROM entries")["transaction_id"]))
        return book.reverse(rng.choice(held), when("29"))

    def retract():
        batches = [batch.batch for batch in book.ingests()[2:] if batch.files != ["posted"]]
        return batches and book.retract(rng.choice(batches))

    def close():
        at, day = desk(), f"2026-09-{len(book.closes) + 1:02d}"
        if len(early := at.run.breaks.filter(pl.col("occurred_at") < when("10"))):
            at.accept(early["break_id"].to_list(), "for the close")
        book.carry("arrived late", "tester")
        return book.close(f"{day}..{day}", END)

    def tried(action):
        def step():
            # A tangled book leaves some of these nothing to act on, or forbids them.
            with suppress(InputError, RefusedError):
                done[action.__name__] += bool(action())

        return step

    actions = [accept, match, unmatch, adjust, post, post_frame, reverse, retract, close, close]
    rng.shuffle(actions)
    actions.insert(rng.randint(len(actions) // 2, len(actions)), undo)
    return [tried(action) for action in actions]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_any_order_of_arrival_with_work_in_between(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("recon.store.segments._JOINED_AT_ONCE", 2 + seed % 3)
    rng, done = random.Random(seed), Counter()
    book = new_book(tmp_path)
    rows, actions = arrivals(rng, book), work(rng, book, done)
    for arrival in rows[:2]:
        arrival()
    queues = [rows[2:], actions]
    book.reconcile(END)
    while any(queues):
        # Several changes between two runs, too, since they may hide each other.
        for _ in range(rng.choice([1, 2, 3])):
            if any(queues):
                rng.choices(queues, [len(queue) for queue in queues])[0].pop(0)()
        as_of = rng.choice([END, END, f"2026-09-{rng.randint(3, 29):02d}T12:00"])
        nightly = book.reconcile(as_of)
        done["nightly"] += "stored_bulk_totals" in nightly.sql("SHOW TABLES")["name"]
        assert outcome(nightly) == outcome(book.reconcile(as_of, from_scratch=True, remember=False))
    assert outcome(book.last_run()) == outcome(nightly)
    assert done["nightly"] >= 4 and done["close"] and len(+done) >= 9, done


def test_settled_rows_are_not_read_again(tmp_path):
    book = new_book(
        tmp_path,
        "",
        "\n".join(f"t{n} ch_{n} 01 clearing +900 revenue -900" for n in range(50)),
        "\n".join(f"l{n} ch_{n} 01 charge +{900 + n % 2} paid=800EUR" for n in range(1, 50)),
    )
    book.reconcile(END)
    book.ingest_settlements(gateway("l0 ch_0 02 charge +900\nx ch_x 02 charge +5"))
    run = book.reconcile(END)
    assert run.line_counts == {"fx_rounding": 25, "matched": 25, "missing_in_ledger": 1}
    assert run.sql("SELECT settlement_line_id FROM ruled_lines").rows() == [("x",)]


def test_an_older_part_is_read_only_where_a_new_row_meets_it(tmp_path):
    book = new_book(tmp_path)
    for n in (1, 2, 3):
        book.ingest_ledger(ledger(f"t{n} ch_{n} 0{n} clearing +900 revenue -900"), through=END)
        book.ingest_settlements(gateway(f"l{n} ch_{n} 0{n} charge +{900 + (n == 3)}"), through=END)
    book.reconcile(END)
    book.ingest_ledger(ledger("r1 re_1 09 clearing -950 refunds +950"))
    book.ingest_settlements(gateway("lr re_1 09 refund -950 of=ch_1"))
    run = book.reconcile(END)
    assert run.break_counts == {"amount_mismatch": 1, "over_refund": 1}
    assert run.sql("SELECT count(*) FROM older_lines").item() == 2  # ch_1, and the open ch_3
    assert run.sql("SELECT count(*) FROM older_movements").item() == 2


def test_a_small_book_runs_from_scratch_and_still_keeps_its_last_run(tmp_path, monkeypatch):
    monkeypatch.setattr("recon.matching.stored.FEWEST_ROWS", 300)
    book = new_book(tmp_path, "", "t1 a 01 clearing +9 revenue -9", "l1 a 01 charge +8")
    book.reconcile(END)
    assert "stored_bulk_totals" not in book.reconcile(END).sql("SHOW TABLES")["name"]
    assert "items" not in book.last_run().sql("SHOW TABLES")["name"]
    book.ingest_settlements(gateway("\n".join(f"m{n} b{n} 02 charge +5" for n in range(9))))
    assert book.reconcile(END).line_counts == {"amount_mismatch": 1, "missing_in_ledger": 9}


def test_a_sale_and_its_refund_under_one_reference_are_summed_until_one_is_unmatched(tmp_path):
    book = new_book(
        tmp_path,
        "",
        "t1 a 01 clearing +900 revenue -900\nt2 a 02 clearing -300 refunds +300",
        "l1 a 01 charge +900\nl2 a 02 refund -300",
    )
    run = book.reconcile(END)
    assert (run.line_counts, len(run.sql("FROM ruled_lines"))) == ({"matched": 2}, 0)
    book.review("tester", END).unmatch("l2", "another refund")
    run = book.reconcile(END)
    assert run.matches.select("settlement_line_id", "transaction_id").rows() == [("l1", "t1")]
    assert run.break_counts == {"missing_in_gateway": 1, "missing_in_ledger": 1}


def test_a_correction_of_an_entry_that_missed_clearing_waits_for_its_line(tmp_path):
    entries = """
        t1  ch_1  01  receivable +900  revenue -900
        t2  je_1  02  clearing +900  receivable -900  corrects=t1
    """
    book = new_book(tmp_path, "", entries, "l0 ch_0 01 charge +5")
    for _ in range(2):
        assert book.reconcile(END).break_counts["missing_in_gateway"] == 1
    book.ingest_settlements(gateway("l1 ch_1 02 charge +900"))
    assert book.reconcile(END).line_counts == {"matched": 1, "missing_in_ledger": 1}


def test_a_folded_correction_stands_again_when_as_of_goes_back(tmp_path):
    entries = """
        t1  ch_1  01  clearing +900  revenue -900
        t2  ch_1  01  clearing +900  revenue -900
        t3  je_1  02  clearing -900  revenue +900  corrects=t1
    """
    book = new_book(tmp_path, "", entries, "l1 ch_1 01 charge +900\nl2 ch_1 01 hold +900")
    book.reconcile(END)
    nightly, scratch = (book.reconcile("2026-09-03", from_scratch=way) for way in (False, True))
    assert outcome(nightly) == outcome(scratch)
    assert nightly.in_transit["external_ref"].to_list() == ["je_1"]
