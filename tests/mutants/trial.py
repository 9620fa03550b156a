"""Judge a style's mutants, follow the remedies, and count."""

import random
from collections import Counter
from dataclasses import dataclass, field

from tests.mutants.judging import judge
from tests.mutants.mistakes import mutants_of
from tests.mutants.remedies import remedied
from tests.mutants.styles import STYLES


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    survivors: list = field(default_factory=list)
    told_twice: list = field(default_factory=list)
    not_mended: list = field(default_factory=list)

    @property
    def told_once(self):
        """Of the mistakes in one feed that give a break, the share that give just one."""
        once, more = self.counts["one feed, one break"], self.counts["one feed, more breaks"]
        return once / (once + more)


def trial(names, seed, sample=None):
    tally = Tally()
    for name in names:
        mutants = list(mutants_of(STYLES[name], seed))
        if sample and sample < len(mutants):
            mutants = random.Random(f"{seed} {name}").sample(mutants, sample)
        judged = list(zip(mutants, judge([mutant.books for mutant in mutants]), strict=True))
        for mutant, verdict in judged:
            _count(tally, f"{name}; {mutant}", mutant, verdict)
        booked = [(m, verdict) for m, verdict in judged if m.feed == "ledger" and verdict.breaks]
        afterwards = judge([remedied(*pair) for pair in booked])
        for (mutant, _), verdict in zip(booked, afterwards, strict=True):
            tally.counts["remedies followed"] += 1
            if verdict.breaks or verdict.alerts:
                tally.not_mended.append(f"{name}; {mutant}: {_told(verdict)}")
    return tally


def _count(tally, title, mutant, verdict):
    tally.counts["mutants"] += 1
    if verdict.breaks:
        feeds = "several feeds" if " and " in mutant.feed else "one feed"
        tally.counts[f"{feeds}, {'more breaks' if verdict.breaks[1:] else 'one break'}"] += 1
        if verdict.breaks[1:]:
            tally.told_twice.append(f"{title}: {_told(verdict)}")
    elif verdict.alerts:
        tally.counts["an alert or a refusal"] += 1
    elif any(words in limit for words in _classes(mutant) for limit in verdict.not_checked):
        tally.counts["not checked, and named so"] += 1
    else:
        tally.survivors.append(title)


def _told(verdict):
    told = [f"{found['bucket']} {found['difference']}" for found in verdict.breaks]
    return ", ".join(told or verdict.alerts)


def _classes(mutant):
    """Words of each limit under `not_checked` that could excuse this mistake."""
    accounts = {leg[0] for leg in getattr(mutant.right, "legs", ())}
    is_fee = mutant.event.startswith("billing") or accounts == {"fees", "clearing"}
    is_date = mutant.mistake.startswith("date")
    if is_date and (is_fee or mutant.event in ("hold", "release")):
        yield "the dates of fees and reserves"
    if is_date and mutant.feed == "gateway":
        yield "single payments"
    if mutant.mistake.startswith("amount: one more") and mutant.feed != "bank":
        yield "one minor unit on a converted line"
    if mutant.feed == "ledger" and is_fee:
        yield "not the whole ledger"
    if mutant.feed.startswith("ledger and gateway"):
        yield from ("where it lists none", "where the export has no row")
    if mutant.feed == "ledger" and "fee" in mutant.mistake:
        yield "where it lists none"
