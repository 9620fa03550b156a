"""What must hold for any book. Each example is a whole run, so the examples are few but wide."""

import random
from collections import Counter
from datetime import date, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import recon
from recon.model.calendars import add_business_days
from tests.scenario import END, breaks, gateway, ledger, new_book, reconcile, when

seeds = st.integers(0, 2**32)
LATE = {"as_of": "2026-11-30", "through": "2026-11-30"}


def correct_company(rng, style, sales=25):
    """Sales, some refunded, paid out weekly, with fees booked in the given style."""
    entries, lines, weeks = [], [], {}
    for n in range(sales):
        day, gross = rng.randint(1, 24), rng.choice([900, 900, rng.randint(50, 10**12)])
        events = [(f"c{n}", f"ch_{n}", day, "charge", gross, rng.randint(1, 40), "revenue")]
        if rng.random() < 0.3:
            reference = rng.choice([f"ch_{n}", f"re_{n}"])
            refund = -rng.choice([gross, rng.randint(1, gross)])
            events.append((f"r{n}", reference, day + 1, "refund", refund, 0, "refunds"))
        for name, reference, booked, kind, amount, fee, account in events:
            reported = booked + rng.randint(0, 1)
            week = weeks.setdefault(reported // 7, Counter())
            week.update(gross=amount, fee=fee)
            legs = f"clearing {amount}"
            if style == "charge":
                legs = f"clearing {amount - fee} fees {fee}"
            entries.append(f"t{name} {reference} {booked:02d} {legs} {account} {-amount}")
            lines.append(
                f"l{name} {reference} {reported:02d} {kind} {amount} fee={fee} "
                f"payout=po_{reported // 7} of=ch_{n}"
            )
    for number, week in weeks.items():
        net, day = week["gross"] - week["fee"], f"{number * 7 + 7:02d}"
        if net > 0:
            legs = f"fees {week['fee']} clearing {-week['gross']}"
            legs = legs if style == "payout" else f"clearing {-net}"
            entries.append(f"tp{number} po_{number} {day} bank {net} {legs}")
            lines.append(f"lp{number} - {day} payout {-net} payout=po_{number}")
    if style == "monthly":
        fees = sum(week["fee"] for week in weeks.values())
        entries.append(f"invoice inv 10-02 fees {fees} clearing {-fees}")
    return "\n".join(entries), "\n".join(lines)


def tangle(rng, size=60):
    """Rows with no story behind them, crowded onto few references so that every rule is met."""

    def reference():
        return rng.choice(["-", "po_1", "po_2", *(f"r{n}" for n in range(size // 2))])

    def amount():
        return rng.choice([100, 100, 100, 100, 101, 97, 200, -100, -100, -3])

    entries, lines = ["anchor anchor 01 clearing 1 revenue -1"], []
    for n in range(size):
        ref, day, gross = reference(), rng.randint(1, 28), amount()
        currency = rng.choice(["USD"] * 7 + ["EUR"])
        other = rng.choice(["revenue"] * 5 + ["refunds", "bank", "fees", f"revenue@{reference()}"])
        link = f"corrects=t{rng.randrange(size)}" if rng.random() < 0.12 else ""
        entries.append(f"t{n} {ref} {day:02d} clearing {gross} {other} {-gross} {currency} {link}")
        if rng.random() < 0.3:
            ref, gross = reference(), amount()
        kinds = ["charge"] * 6 + ["hold", "adjustment"] if gross > 0 else ["refund"] * 3
        kind = rng.choice(kinds if gross > 0 else [*kinds, "fee", "payout", "hold"])
        extras = [
            rng.choice(["", "fee=3"]),
            rng.choice(["", "payout=po_1", "payout=po_2", "payout=po_3 arrives=20"]),
            rng.choice(["", "", f"of=r{rng.randrange(3)}"]),
            rng.choice([""] * 5 + [f"paid={100 if gross > 0 else -100}EUR"]),
        ]
        lines.append(f"l{n} {ref} {day + rng.randint(0, 2):02d} {kind} {gross} {' '.join(extras)}")
    for n in range(size // 10):
        day, gross = rng.randint(1, 28), rng.choice([99, 101, 102])
        entries.append(f"tx{n} x{n} {day:02d} clearing {gross} revenue {-gross}")
        lines.append(f"lx{n} x{n} {day + 1:02d} charge 100 fee=3 payout=po_1 paid=90EUR")
    # A sale and its refund under one reference, each of which may be off in a way of its own.
    for n in range(size // 5):
        for name, kind, sign in ((f"i{n}", "charge", 1), (f"o{n}", "refund", -1)):
            day, paid = rng.randint(1, 28), rng.choice(["", f"paid={90 * sign}EUR"])
            gross, currency = rng.choice([(100, "USD")] * 4 + [(101, "USD"), (90, "EUR")])
            legs = f"clearing {gross * sign} revenue {-gross * sign} {currency}"
            entries.append(f"t{name} w{n} {day:02d} {legs}")
            lines.append(f"l{name} w{n} {day + 1:02d} {kind} {100 * sign} payout=po_2 {paid}")
    return "\n".join(entries), "\n".join(lines)


def outcome(run):
    lines = run.lines.drop("source_file", "source_row")
    explained = run.sql("FROM explained ORDER BY break_id")
    frames = (
        run.breaks,
        run.in_transit,
        run.payouts,
        lines,
        run.matches,
        explained,
        run.sql("FROM fx_residue ORDER BY ALL"),
    )
    return run.summary(), *(frame.rows() for frame in frames)


@pytest.mark.parametrize("style", ["payout", "charge", "monthly"])
@settings(max_examples=4)
@given(seed=seeds, day=st.dates(date(2026, 9, 1), date(2026, 11, 15)))
def test_correct_books_raise_no_break_on_any_day(style, seed, day):
    tables = correct_company(random.Random(seed), style)
    booked = "monthly" if style == "monthly" else "payout"
    run = reconcile(*tables, as_of=day, through=day.isoformat(), fees_booked=booked)
    assert (breaks(run), run.alerts) == ([], [])


@settings(max_examples=8)
@given(seed=seeds, style=st.sampled_from(["payout", "charge"]), step=st.sampled_from([1, -1]))
def test_moving_any_amount_by_one_minor_unit_surfaces(seed, style, step):
    rng = random.Random(seed)
    entries, lines = correct_company(rng, style)
    entries, lines = ledger(entries), gateway(lines)
    if rng.random() < 0.5:
        chosen = pl.col("settlement_line_id") == rng.choice(lines["settlement_line_id"].to_list())
        lines = lines.with_columns(amount=pl.col("amount") + step * chosen)
    else:
        chosen = pl.col("transaction_id") == rng.choice(entries["transaction_id"].to_list())
        account = pl.col("account")
        sign = (account == "cash_in_transit") * 1 - account.is_in(["revenue", "refunds", "bank"])
        entries = entries.with_columns(amount=pl.col("amount") + step * sign * chosen)
    run = recon.reconcile(entries, lines, **LATE)
    assert run.break_counts.get("amount_mismatch") == 1


@settings(max_examples=8)
@given(seed=seeds, day=st.integers(5, 30))
def test_the_bridge_adds_up_and_the_shortcut_changes_nothing(seed, day):
    tables, as_of = tangle(random.Random(seed)), f"2026-09-{day:02d}T12:00"
    run = reconcile(*tables, as_of=as_of)
    assert outcome(run) == outcome(reconcile(*tables, as_of=as_of, every_row=True))
    cleared = ledger(tables[0]).filter(
        pl.col("occurred_at") <= when(f"{day:02d}"), account="cash_in_transit"
    )
    for bridge in run.summary()["bridge"]:
        held = cleared.filter(currency=bridge["currency"])["amount"].sum()
        assert bridge["ledger_balance"] == held
        assert sum(bridge["rows"].values()) == held - bridge["gateway_balance"]
    assert run.breaks["break_id"].is_unique().all()
    assert run.breaks["explanation"].null_count() == 0


@settings(max_examples=3)
@given(seed=seeds)
def test_shuffling_splitting_and_loading_twice_change_nothing(tmp_path_factory, seed):
    rng = random.Random(seed)
    tables = tangle(rng)
    book = new_book(tmp_path_factory.mktemp("book"))
    for take, frame in ((book.ingest_ledger, ledger), (book.ingest_settlements, gateway)):
        rows = frame(tables[frame is gateway]).sample(fraction=1, shuffle=True, seed=seed)
        cut = rng.randrange(len(rows))
        take([rows[cut:], rows[:cut]], through=END)
        assert take(rows, through=END).skipped == len(rows)
    assert outcome(book.reconcile(END)) == outcome(reconcile(*tables))


@settings(max_examples=4)
@given(seed=seeds)
def test_equal_amounts_pair_as_a_plain_loop_would(seed):
    rng = random.Random(seed)

    def rows(side):
        return sorted(
            (f"r{rng.randrange(12)}", date(2026, 9, 1) + timedelta(rng.randrange(28)), f"{side}{n}")
            for n in range(90)
        )

    movements, lines = rows("t"), rows("l")
    expected = {}
    for within_window in (True, False):
        for ref, day, name in movements:
            for line_ref, line_day, line in lines:
                is_near = max(day, line_day) <= add_business_days(min(day, line_day), 3, "weekdays")
                is_free = line not in expected and name not in expected.values()
                if ref == line_ref and is_free and (is_near or not within_window):
                    expected[line] = name
    run = reconcile(
        "\n".join(f"{name} {ref} {day:%d} clearing 5 revenue -5" for ref, day, name in movements),
        "\n".join(f"{name} {ref} {day:%d} charge 5" for ref, day, name in lines),
    )
    assert dict(run.matches.select("settlement_line_id", "transaction_id").rows()) == expected


ORDERS = {
    "as booked": lambda rows: rows,
    "by account": lambda rows: rows.sort("account", maintain_order=True),
    "one leg astray": lambda rows: pl.concat([rows[:5], rows[6:], rows[5]]),
}


@pytest.mark.parametrize("order", ORDERS)
def test_the_order_of_legs_changes_nothing(order):
    entries, lines = tangle(random.Random(order))
    expected = outcome(reconcile(entries, lines))
    rows = ORDERS[order](ledger(entries))
    run = recon.reconcile(rows, gateway(lines), as_of=END, through=END)
    assert outcome(run) == expected
    (part,) = run.result.snapshot.parts("ledger")
    assert "source_row" not in part.columns
    assert len(run.explain("t1").facts.entries) >= 2
