"""Four writers beside two readers: no write is lost or doubled, and none is seen in part."""

import random
from collections import Counter

import recon
from recon.ledger import poster
from tests.faults.processes import Forked, forked
from tests.faults.story import sale
from tests.scenario import END, gateway, ledger, new_book

WRITERS, READERS = 4, 2
GROUP = 3  # every write brings this many sales, or lines, all of one amount that no other has


def crowd(work, seed, rounds):
    folder, done = work / "crowded", work / "written"
    forked(_begin, folder, rounds)
    readers = [Forked(_read, folder, done) for _ in range(READERS)]
    writers = [Forked(_write, folder, writer, rounds, seed) for writer in range(WRITERS)]
    try:
        acknowledged = sum((writer.result() for writer in writers), Counter())
    finally:
        done.touch()
    runs = sum(reader.result() for reader in readers)
    forked(_check, folder, acknowledged, rounds)
    return Counter({"writes": len(acknowledged), "runs beside them": runs})


def _begin(folder, rounds):
    disputed = "\n".join(f"d{n} dp_{n} 01 adjustment -1" for n in range(rounds))
    new_book(folder, "", "t0 - 01 clearing -1 revenue +1", disputed)


def _numbers(amount):
    return [f"{amount}_{n}" for n in range(GROUP)]


def _entries(amount):
    legs = f"clearing {amount} revenue {-amount}"
    return ledger("\n".join(f"p{n} ch_{n} 10 {legs}" for n in _numbers(amount)))


def _lines(amount):
    return gateway("\n".join(f"l{n} ch_{n} 10 charge {amount}" for n in _numbers(amount)))


def _write(folder, writer, rounds, seed):
    """What it was told that it added. For some writes all four race, and one may win."""
    poster.PENDING_LEGS_MAX = 4 * GROUP
    book, rng, added = recon.open(folder), random.Random(f"{seed}/{writer}"), Counter()

    def post(amount):
        added["entries", amount] += book.post([sale(n, amount) for n in _numbers(amount)]).added

    def post_frame(amount):
        added["entries", amount] += book.post(_entries(amount)).added

    def ingest_entries(amount):
        added["entries", amount] += book.ingest_ledger(_entries(amount)).added // 2

    def ingest_lines(amount):
        added["lines", amount] += book.ingest_settlements(_lines(amount)).added

    def ingest_and_retract(amount):
        book.retract(book.ingest_settlements(_lines(amount)).batch)

    def decide(number):
        desk = book.review(f"writer {writer}", END)
        for break_id in desk.run.breaks.filter(external_ref=f"dp_{number}")["break_id"]:
            try:
                desk.accept(break_id, "seen")
                added["decision", number] += 1
            except recon.RefusedError as error:
                assert "writer" in str(error), error

    for number in range(rounds):
        shared, own = 1000 * (number + 1), 1000 * (number + 1) + 100 * (writer + 1)
        steps = [(post, own), (post_frame, own + 1), (ingest_entries, own + 2), (ingest_lines, own)]
        steps.append((ingest_and_retract, own + 3))
        rng.shuffle(steps)
        races = [(post, shared), (ingest_lines, shared), (ingest_entries, shared + 1)]
        for step, amount in (*races, (decide, number), *steps):
            step(amount)
    return added


def _seen(run):
    query = """
        SELECT 'entries', amount, count(*) FROM entries WHERE amount > 1 GROUP BY ALL
        UNION ALL SELECT 'lines', amount, count(*) FROM lines WHERE amount > 1 GROUP BY ALL
    """
    seen = {(side, amount): count for side, amount, count in run.sql(query).rows()}
    assert set(seen.values()) <= {GROUP}, f"A write shows in part, or twice: {seen}"
    (bridge,) = run.summary()["bridge"]
    cleared = sum(amount * count for (side, amount), count in seen.items() if side == "entries")
    assert bridge["ledger_balance"] == cleared - 1
    return seen


def _read(folder, done):
    book, earlier, runs = recon.open(folder), set(), 0
    while not done.exists():
        seen = _seen(book.reconcile(END))
        assert earlier <= seen.keys(), f"Writes have vanished: {earlier - seen.keys()}"
        earlier, runs = {key for key in seen if key[0] == "entries"}, runs + 1
    return runs


def _check(folder, acknowledged, rounds):
    book = recon.open(folder)
    run = book.reconcile(END)
    decisions = {("decision", number): 1 for number in range(rounds)}
    assert _seen(run) | decisions == dict(acknowledged)
    assert len(acknowledged) == rounds * (4 * WRITERS + 4)
    assert len(book.decisions) == rounds
    assert run.summary() == book.reconcile(END, from_scratch=True).summary()
    assert book.verify().ok
