"""How often confident suggestions are right, how much they cover, and how their cost grows."""

import argparse
import random
import string
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl

import recon
from benchmarks.harness import show, target, title, workspace

START, DAYS, AS_OF = datetime(2026, 9, 1, tzinfo=UTC), 30, "2026-10-15"
ALPHABET = string.ascii_letters + string.digits
COMMON_PRICES = (999, 1999, 2900, 4900, 9900)
# A damage gives the reference and the text that one side ends up with.
Damage = Callable[[str, random.Random], tuple[str | None, str | None]]

STYLES: dict[str, Callable[[int, random.Random], str]] = {
    "gateway ids": lambda n, dice: "ch_3Nx" + "".join(dice.choices(ALPHABET, k=21)),
    "uuids": lambda n, dice: str(uuid.UUID(int=dice.getrandbits(128), version=4)),
    "invoice numbers": lambda n, dice: f"INV-{n + 4000:07d}",
}


def _edit(text: str, dice: random.Random, change: Callable[[str], str]) -> str:
    """Change two neighbouring characters somewhere."""
    at = dice.randrange(len(text) - 1)
    return text[:at] + change(text[at : at + 2]) + text[at + 2 :]


def _typo(text: str, dice: random.Random) -> str:
    def mistyped(two: str) -> str:
        return dice.choice(string.digits if two[0].isdigit() else string.ascii_lowercase) + two[1]

    return _edit(text, dice, mistyped)


# The rules were written with these in mind.
KNOWN: dict[str, Damage] = {
    "blank": lambda ref, dice: (None, None),
    "one typo": lambda ref, dice: (_typo(ref, dice), None),
    "two swapped": lambda ref, dice: (_edit(ref, dice, lambda two: two[::-1]), None),
    "one dropped": lambda ref, dice: (_edit(ref, dice, lambda two: two[1]), None),
    "other case": lambda ref, dice: (ref.swapcase(), None),
    "cut short": lambda ref, dice: (ref[: len(ref) * 9 // 10], None),
    "prefixed": lambda ref, dice: (f"shop/{ref}", None),
    "in the text": lambda ref, dice: (None, f"Payment for {ref}, thank you"),
    "percent-encoded": lambda ref, dice: (ref.replace("-", "%2D").replace("_", "%5F"), None),
}
# These only measure. Tuning a rule to one of them means moving it to KNOWN.
HELD_OUT: dict[str, Damage] = {
    "two typos": lambda ref, dice: (_typo(_typo(ref, dice), dice), None),
    "key bounce": lambda ref, dice: (_edit(ref, dice, lambda two: two[0] + two), None),
    "grouped in fours": lambda ref, dice: (
        " ".join(ref[at : at + 4] for at in range(0, len(ref), 4)),
        None,
    ),
    "wrapped": lambda ref, dice: (f"REF:{ref}#{dice.randrange(9)}", None),
    "masked": lambda ref, dice: ("****" + ref[-8:], None),
    "a chunk lost": lambda ref, dice: (ref[:4] + ref[7:], None),
    "pasted twice": lambda ref, dice: (ref + ref, None),
    "look-alike letters": lambda ref, dice: (
        ref.translate(str.maketrans("aceI", "\u0430\u0441\u0435\u0406")),
        None,
    ),
    "own number, quoted in the text": lambda ref, dice: (
        f"JE{dice.randrange(10**9)}",
        f"re {ref.upper()} (card)",
    ),
    "in a link": lambda ref, dice: (None, f"https://shop.example/pay?id={ref}&v=2"),
}


@dataclass(frozen=True)
class Score:
    """``recoverable`` and ``covered`` count damaged pairs, by kind of damage."""

    confident: int
    wrong: int
    damaged: int
    recoverable: Counter[str]
    covered: Counter[str]

    def __add__(self, other: "Score") -> "Score":
        return Score(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    @property
    def precision(self) -> float:
        return 100 * (1 - self.wrong / self.confident)

    @property
    def coverage(self) -> float:
        return 100 * self.covered.total() / self.recoverable.total()


def make_book(
    folder: Path, payments: int, style: str, damages: dict[str, Damage], rate: float, seed: int
) -> tuple[recon.Book, dict[str, str]]:
    """Two in five payments have a common price. For every six damaged, one is missing on each side.

    Also gives the kind of damage by payment.
    """
    dice, entries, lines, kinds = random.Random(f"{seed} {style}"), [], [], {}
    for number in range(payments):
        name, ref = f"{number}", STYLES[style](number, dice)
        amount = dice.choice(COMMON_PRICES) if dice.random() < 0.4 else dice.randrange(100, 50_000)
        booked = START + timedelta(days=DAYS * number / payments)
        reported = booked + timedelta(hours=48 * dice.random())
        sides: list[tuple[str | None, str | None]] = [(ref, None), (ref, None)]
        if dice.random() < rate:
            kinds[name] = dice.choice(list(damages))
            sides[dice.randrange(2)] = damages[kinds[name]](ref, dice)
        lost = dice.randrange(2) if dice.random() < min(rate, 0.1) / 3 else None
        if lost != 0:
            entries += [
                (f"{account}{name}", f"t{name}", account, sign * amount, booked, *sides[0])
                for account, sign in (("cash_in_transit", 1), ("revenue", -1))
            ]
        if lost != 1:
            lines.append((f"l{name}", "charge", amount, reported, *sides[1]))
    book = recon.init(folder)
    heads = ["ledger_entry_id", "transaction_id", "account", "amount", "occurred_at"]
    book.ingest_ledger(_frame(entries, heads, "memo"), through=AS_OF)
    heads = ["settlement_line_id", "kind", "amount", "reported_at"]
    book.ingest_settlements(_frame(lines, heads, "description"), through=AS_OF)
    return book, kinds


def _frame(rows: list[tuple[object, ...]], heads: list[str], text: str) -> pl.DataFrame:
    texts = dict.fromkeys(["external_ref", text], pl.String)
    frame = pl.DataFrame(rows, [*heads, *texts], schema_overrides=texts, orient="row")
    return frame.with_columns(currency=pl.lit("USD"))


def score(book: recon.Book, kinds: dict[str, str]) -> Score:
    """A pair is recoverable if both halves are open, unless the damage left nothing of its
    reference and another open item of its amount lies within the window.
    """
    desk = book.review("benchmark", as_of=AS_OF)
    items = desk.run.breaks.filter(pl.col("bucket").str.starts_with("missing")).select(
        "break_id",
        name=pl.coalesce("transaction_id", "line_id").str.slice(1),
        amount=pl.coalesce("ledger_amount", "gateway_amount"),
        day=pl.col("occurred_at").dt.date(),
        due="due",
    )
    name_of = dict(items["break_id", "name"].rows())
    halves, priced = defaultdict(list), defaultdict(list)
    for _, name, amount, day, due in items.rows():
        halves[name].append((amount, day, due))
        priced[amount].append((name, day, due))

    def is_tied(name: str) -> bool:
        return kinds[name] == "blank" and any(
            other != name and day <= other_due and other_day <= due
            for amount, day, due in halves[name]
            for other, other_day, other_due in priced[amount]
        )

    pairs = [name for name in kinds if len(halves[name]) == 2]
    recoverable = {name for name in pairs if not is_tied(name)}
    confident = [
        {name_of[break_id] for break_id in ids}
        for ids in desk.suggestions().filter("confident")["break_ids"].to_list()
    ]
    right = {names.pop() for names in confident if len(names) == 1}
    by_kind = (
        Counter(kinds[name] for name in names) for names in (recoverable, recoverable & right)
    )
    return Score(len(confident), len(confident) - len(right), len(pairs), *by_kind)


def accuracy(folder: Path, payments: int, seeds: list[int], damages: dict[str, Damage]) -> Score:
    scores = []
    for style in STYLES:
        runs = [
            score(*make_book(folder / f"{style} {seed}", payments, style, damages, 0.03, seed))
            for seed in seeds
        ]
        scores.append(found := sum(runs[1:], runs[0]))
        show({style: f"{found.precision:7.2f}% right, {found.coverage:6.2f}% covered"})
    total = sum(scores[1:], scores[0])
    show({f"  {k}": f"{total.covered[k]:7,} of {total.recoverable[k]:,}" for k in damages})
    show({"damaged pairs, and recoverable": f"{total.damaged:7,} {total.recoverable.total():,}"})
    show({"confident suggestions, and wrong": f"{total.confident:7,} {total.wrong:,}"})
    return total


def seconds_for(folder: Path, items: int) -> float:
    """Every reference is damaged, so every item on both sides is open."""
    damages = {kind: KNOWN[kind] for kind in ("blank", "one dropped", "prefixed", "in the text")}
    book, _ = make_book(folder, items, "gateway ids", damages, 1, seed=0)
    desk = book.review("benchmark", as_of=AS_OF)
    started = time.perf_counter()
    found = desk.suggestions()
    seconds = time.perf_counter() - started
    show({f"{items:,} a side": f"{seconds:7.2f} s, {len(found):,} suggestions"})
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, default=50_000, help="in each book")
    parser.add_argument("--seeds", type=int, nargs="+", default=[201, 202])
    parser.add_argument("--open", type=int, default=100_000, help="open items a side, for the time")
    options = parser.parse_args()
    with workspace() as folder:
        for name, damages in (("the rules were written for", KNOWN), ("held out", HELD_OUT)):
            title(f"Kinds of damage that {name.replace('held', 'were held')}")
            total = accuracy(folder / name, options.payments, options.seeds, damages)
            target("confident suggestions that are right", total.precision, "%", at_least=99.8)
            target("recoverable pairs that they cover", total.coverage, "%", at_least=90)
        title("Time to suggest, with two in five items at one of five prices")
        small, large = (seconds_for(folder / str(n), n) for n in (options.open // 10, options.open))
        target("ten times the items take", large / small, at_most=15)


if __name__ == "__main__":
    main()
