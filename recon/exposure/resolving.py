"""Carry out a plan: the intent is journalled, the store is called, the result is journalled."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress

from recon.exposure.journal import Journal, Result, Status
from recon.exposure.plans import Outcome, Plan
from recon.exposure.records import Ref
from recon.exposure.store import ADMIN, SpendStore, StoreError, ledger_of
from recon.model.errors import RefusedError

_GONE = ("reservation-already-terminal", "reservation-not-found")


def carry_out(plan: Plan, store: SpendStore, journal: Journal) -> list[Result]:
    """One result for each decision. Only a store that fails stops the batch."""
    results: dict[Ref, Result] = {}
    gone: dict[int, Ref] = {}
    with ExitStack() as held:
        if not held.enter_context(journal.turn(wait=True)):
            raise RefusedError("Another resolution is running on this book. Try again after it.")
        held.enter_context(journal.writing())
        _settle_interrupted(store, journal)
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
                    gone[intent] = ref
                    continue
                stopped = error.reason != "reservation-not-exposed"
                if error.reason is None:
                    detail = f"{error} The next review finds out whether it took effect."
                    results[ref] = Result(ref, Status.UNCONFIRMED, None, detail)
                    continue
                results[ref] = Result(ref, Status.NOT_APPLIED, None, str(error))
            journal.conclude(intent, results[ref], now_ms)
        still_there = f"The admin credential finds no such exposure. Check {ADMIN}."
        results |= _find_out(gone, store, journal, "Already handled", still_there)
    return [results[decision.finding.exposure.ref] for decision in plan.decisions]


def settle_interrupted(store: SpendStore, journal: Journal) -> list[Result]:
    """Record what became of intents that have no result. It never sends one again."""
    if not journal.path.exists():
        return []
    # Without the turn, an open intent belongs to a process that is still at work.
    with journal.turn(wait=False) as mine:
        return _settle_interrupted(store, journal) if mine else []


def _settle_interrupted(store: SpendStore, journal: Journal) -> list[Result]:
    interrupted = {
        entry.number: entry.exposure.ref
        for entry in journal.history()
        if entry.status is Status.UNCONFIRMED and entry.store == store.identity
    }
    gone, there = "Interrupted, and no longer exposed", "Interrupted; it is still exposed."
    return list(_find_out(interrupted, store, journal, gone, there).values())


def _find_out(
    intents: Mapping[int, Ref], store: SpendStore, journal: Journal, gone: str, still_there: str
) -> dict[Ref, Result]:
    """Ask the store how these stand. A direction is given only where it was seen."""
    if not intents:
        return {}
    directions = {
        entry.exposure.ref: entry.direction
        for entry in journal.history()
        if entry.direction and entry.store == store.identity
    }
    exposed = set()
    try:
        now_ms = store.now_ms()
        for ledger in {ledger_of(ref) for ref in intents.values()}:
            exposed |= {exposure.ref for exposure in store.exposures(ledger, now_ms)}
            with suppress(StoreError):
                directions |= {
                    Ref(row.reservation_id, *ledger): Outcome(row.state)
                    for row in store.budget(ledger, now_ms).reservations
                    if row.state in tuple(Outcome)
                }
    except StoreError as error:
        return {ref: Result(ref, Status.UNCONFIRMED, None, str(error)) for ref in intents.values()}
    results = {}
    for intent, ref in intents.items():
        if ref in exposed:
            results[ref] = Result(ref, Status.NOT_APPLIED, None, still_there)
        else:
            direction = directions.get(ref)
            how = f"it was {direction}" if direction else "the store no longer shows how"
            results[ref] = Result(ref, Status.ALREADY_HANDLED, direction, f"{gone}: {how}.")
        journal.conclude(intent, results[ref], now_ms)
    return results
