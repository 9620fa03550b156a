"""Carry out a plan: the intent is journalled, the store is called, the result is journalled."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from recon.exposure.journal import Journal, Result, Status
from recon.exposure.plans import Outcome, Plan
from recon.exposure.records import Ref
from recon.exposure.store import ADMIN, Ledger, SpendStore, StoreError, ledger_of

_GONE = ("reservation-already-terminal", "reservation-not-found")


def carry_out(plan: Plan, store: SpendStore, journal: Journal) -> list[Result]:
    """One result for each decision. Only a store that fails stops the batch.

    The caller holds the journal's turn.
    """
    results: dict[Ref, Result] = {}
    gone: dict[Ref, int] = {}
    with journal.writing():
        now_ms, stopped = store.now_ms(), False
        for decision in plan.decisions:
            ref, outcome = decision.finding.exposure.ref, decision.outcome
            if stopped:
                detail = "Not sent, because the store had failed."
                results[ref] = Result(ref, Status.NOT_APPLIED, None, detail)
                continue
            intent = journal.intend(decision, plan, store.identity, now_ms)
            try:
                store.resolve(ref, release=outcome is Outcome.RELEASED, now_ms=now_ms)
                results[ref] = Result(ref, Status.APPLIED, outcome, f"The store {outcome} it.")
            except StoreError as error:
                if error.reason in _GONE:
                    gone[ref] = intent
                    continue
                stopped = error.reason != "reservation-not-exposed"
                if error.reason is None:
                    detail = f"{error} Later reviews find out whether it took effect."
                    results[ref] = Result(ref, Status.UNCONFIRMED, None, detail)
                    continue
                results[ref] = Result(ref, Status.NOT_APPLIED, None, str(error))
            journal.conclude(intent, results[ref], now_ms)
        refused = Status.NOT_APPLIED, f"The admin credential finds no such exposure. Check {ADMIN}."
        for ref, result in _find_out(gone, store, journal, "Already handled", refused).items():
            results[ref] = result
            if result.status is not Status.UNCONFIRMED:
                journal.conclude(gone[ref], result, now_ms)
    return [results[decision.finding.exposure.ref] for decision in plan.decisions]


def follow_up(store: SpendStore, journal: Journal) -> list[Result]:
    """Record what the store now shows of unconfirmed intents. It never sends one again.

    The caller holds the journal's turn. A payment that is still exposed proves nothing, since the
    call may be on its way.
    """
    intents = {
        entry.number: entry.exposure.ref
        for entry in journal.history()
        if entry.status is Status.UNCONFIRMED and entry.store == store.identity
    }
    waiting = Status.UNCONFIRMED, "It is still exposed, and an unconfirmed call may yet resolve it."
    gone = "No reply came, and it is no longer exposed"
    results = _find_out(intents.values(), store, journal, gone, waiting)
    for intent, ref in intents.items():
        if results[ref].status is not Status.UNCONFIRMED:
            journal.conclude(intent, results[ref], store.now_ms(), late=True)
    return list(results.values())


def _find_out(
    refs: Iterable[Ref],
    store: SpendStore,
    journal: Journal,
    gone: str,
    if_exposed: tuple[Status, str],
) -> dict[Ref, Result]:
    """Ask the store how these stand. A direction is given only where it was seen."""
    if not (refs := list(refs)):
        return {}
    directions = {
        entry.exposure.ref: entry.direction
        for entry in journal.history()
        if entry.direction and entry.store == store.identity
    }
    grouped: dict[Ledger, list[Ref]] = defaultdict(list)
    for ref in refs:
        grouped[ledger_of(ref)].append(ref)
    try:
        exposed, now_ms = store.still_exposed(refs), store.now_ms()
    except StoreError as error:
        return {ref: Result(ref, Status.UNCONFIRMED, None, str(error)) for ref in refs}
    for ledger, own in grouped.items():
        with suppress(StoreError):
            states = store.states(ledger, own, now_ms).items()
            directions |= {ref: Outcome(str(s)) for ref, s in states if s in tuple(Outcome)}
    results = {}
    for ref in refs:
        if ref in exposed:
            results[ref] = Result(ref, if_exposed[0], None, if_exposed[1])
        else:
            direction = directions.get(ref)
            how = f"it was {direction}" if direction else "the store no longer shows how"
            results[ref] = Result(ref, Status.ALREADY_HANDLED, direction, f"{gone}: {how}.")
    return results
