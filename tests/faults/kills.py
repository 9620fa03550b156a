"""SIGKILL in the middle of a write: all of it stands or none, and doing it again completes."""

import itertools
import random
import shutil
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tests.faults import story
from tests.faults.processes import Forked, at_each_point, die_after, forked


@dataclass
class Rehearsed:
    """A write, with a copy of the book before it, and how it goes when nothing goes wrong."""

    name: str
    start: Path
    before: dict
    after: dict
    verdict: tuple
    points: list[str]
    seconds: float

    def copy_to(self, folder):
        shutil.rmtree(folder, ignore_errors=True)
        return Path(shutil.copytree(self.start, folder))

    def write(self, folder):
        story.WRITES[self.name](folder)

    def recover(self, folder, is_acknowledged):
        """Check a book whose write was interrupted, and say whether that write stood."""
        held = story.holdings(folder)
        allowed = [self.after] if is_acknowledged else [self.before, self.after]
        assert held in allowed, f"The book holds {held}, which is not among {allowed}."
        self.write(folder)
        assert story.holdings(folder) == self.after, "Writing again gave another book."
        assert story.verdict(folder) == self.verdict, "The run differs from an undisturbed one."
        return held != self.before


def rehearse(work):
    def write(name):
        points, began = [], time.perf_counter()
        at_each_point(book, points.append)
        story.WRITES[name](book)
        return list(points), time.perf_counter() - began, story.holdings(book)

    forked(story.begin, work)
    book, rehearsed = work / "book", []
    before = forked(story.holdings, book)
    for number, name in enumerate(story.WRITES):
        start = shutil.copytree(book, work / f"before-{number}")
        points, seconds, after = forked(write, name)
        assert (after == before) == name.endswith("run"), f"{name!r} is not the write it claims."
        verdict = forked(story.verdict, book, True)
        rehearsed.append(Rehearsed(name, start, before, after, verdict, points, seconds))
        before = after
    return rehearsed


def kill(writes, work, seed, numbers):
    """Kill number n strikes write n, counted round and round, at a point that the seed picks."""
    outcomes = Counter()
    for number in numbers:
        write, rng = writes[number % len(writes)], random.Random(f"{seed}/{number}")
        folder = write.copy_to(work / "killed")
        point, seconds = _aim(rng, write)
        try:
            victim = Forked(_write_and_die, write, folder, point, seconds)
            victim.result(if_killed=None)
            is_acknowledged = _receipt(folder).exists()
            _receipt(folder).unlink(missing_ok=True)
            rollback = folder / "journal.sqlite-journal"
            is_torn = rollback.exists() and rollback.stat().st_size > 0
            stood = forked(write.recover, folder, is_acknowledged)
        except AssertionError as error:
            raise AssertionError(f"Kill {number} of seed {seed}, in {write.name!r}") from error
        if is_acknowledged:
            outcomes["after it was acknowledged"] += 1
        elif is_torn:
            outcomes["inside a journal transaction"] += 1
        else:
            outcomes["after its commit" if stood else "with nothing committed"] += 1
    return outcomes


def _aim(rng, write):
    """A point and a delay after it. By the clock alone, few kills would land near a commit."""
    in_journal = [n for n, what in enumerate(write.points) if what in ("INSERT", "COMMIT")]
    if (luck := rng.random()) < 0.3:
        return None, rng.uniform(0, write.seconds)
    point = rng.choice(in_journal if luck < 0.6 and in_journal else range(len(write.points)))
    return point, rng.choice([0, 10 ** rng.uniform(-4, -2)])


def _write_and_die(write, folder, point, seconds):
    count = itertools.count()
    if point is None:
        die_after(seconds)
    at_each_point(folder, lambda _: next(count) == point and die_after(seconds))
    write.write(folder)
    _receipt(folder).touch()
    die_after(0)


def _receipt(folder):
    return folder.with_name("acknowledged")
