"""A run that builds on the stored one equals a run from scratch, whatever happened in between."""

import os
import random

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.matching.test_properties import outcome, tangle
from tests.scenario import END, gateway, ledger, new_book

EXAMPLES = int(os.environ.get("RECON_EXAMPLES", "2"))


def arrivals(rng, book):
    """The rows of a tangled book in any order, some incomplete at first and some wrong."""
    entries, lines = tangle(rng, 70)
    anchor, *entries = entries.splitlines()
    lines = lines.splitlines()
    book.ingest_ledger(ledger(anchor), through=END)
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


@settings(max_examples=EXAMPLES)
@given(seed=st.integers(0, 2**32))
def test_any_order_of_arrival(tmp_path_factory, seed):
    rng = random.Random(seed)
    book = new_book(tmp_path_factory.mktemp("book"))
    steps = arrivals(rng, book)
    book.reconcile(END)
    for step in steps:
        step()
        as_of = rng.choice([END, END, f"2026-09-{rng.randint(3, 29):02d}T12:00"])
        nightly = book.reconcile(as_of)
        assert "scope" in nightly.sql("SHOW TABLES")["name"]
        assert outcome(nightly) == outcome(book.reconcile(as_of, from_scratch=True, remember=False))
    assert outcome(book.last_run()) == outcome(nightly)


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
    assert run.sql("SELECT id FROM items")["id"].to_list() == ["x"]
