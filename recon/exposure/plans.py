"""What an operator means to do, and the rules that it must pass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from recon.exposure.budgets import Budget
from recon.exposure.records import Finding, Verdict, utc_text
from recon.model.errors import InputError, RefusedError


class Outcome(StrEnum):
    COMMITTED = "committed"
    RELEASED = "released"


PROVEN = {Verdict.SETTLED: Outcome.COMMITTED, Verdict.NOT_SETTLED: Outcome.RELEASED}
SUPPORTED = PROVEN | {Verdict.LIKELY_SETTLED: Outcome.COMMITTED}


@dataclass(frozen=True, init=False)
class Decision:
    finding: Finding
    outcome: Outcome

    def __init__(self, finding: Finding, outcome: Outcome | str) -> None:
        if outcome not in tuple(Outcome):
            raise InputError(f"{outcome!r} is not an outcome. Use 'committed' or 'released'.")
        object.__setattr__(self, "finding", finding)
        object.__setattr__(self, "outcome", Outcome(outcome))

    @property
    def overrides_verdict(self) -> bool:
        return SUPPORTED.get(self.finding.verdict) is not self.outcome


@dataclass(frozen=True)
class Effect:
    before: Budget
    after: Budget


@dataclass(frozen=True)
class Plan:
    """Nothing has happened yet: ``Desk.resolve`` carries it out."""

    decisions: tuple[Decision, ...]
    operator: str
    reason: str
    override: bool
    effects: tuple[Effect, ...] = ()


def proven(findings: Iterable[Finding]) -> list[Decision]:
    return [Decision(f, PROVEN[f.verdict]) for f in findings if f.verdict in PROVEN]


def why_not_releasable(finding: Finding, now: int) -> str | None:
    """No override lifts this: the agent's own commit would fail, and the spend go uncounted."""
    if now <= finding.in_flight_until:
        return f"It may be in flight until {utc_text(finding.in_flight_until)}."
    if finding.verdict is Verdict.TOO_EARLY:
        return "It may still settle, as far as final blocks show. Review it again later."
    return None


def check_named(**texts: object) -> None:
    for name, text in texts.items():
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"The {name} is blank. The journal needs one.")


def check(plan: Plan, now: int) -> None:
    check_named(operator=plan.operator, reason=plan.reason)
    _check_distinct(plan.decisions)
    for decision in plan.decisions:
        finding = decision.finding
        name = finding.exposure.ref.reservation_id
        if decision.outcome is Outcome.RELEASED and (why := why_not_releasable(finding, now)):
            raise RefusedError(f"{name} cannot be released. {why}")
        # Only True will do, since a parameter that arrives as the text "false" is truthy.
        if decision.overrides_verdict and plan.override is not True:
            raise RefusedError(
                f"The verdict on {name} is {finding.verdict}, which does not support marking it "
                f"{decision.outcome}. That takes an explicit override, which is recorded."
            )


def check_unchanged(plan: Plan, current: Iterable[Finding]) -> None:
    """Refuse the whole plan if a verdict, or what it rests on, is not what the operator saw."""
    seen = {decision.finding.exposure.ref: decision.finding for decision in plan.decisions}
    changed = [
        (before, now)
        for now in current
        if (before := seen.get(now.exposure.ref)) and _grounds(before) != _grounds(now)
    ]
    if not changed:
        return
    before, now = next((pair for pair in changed if pair[0].verdict != pair[1].verdict), changed[0])
    name = now.exposure.ref.reservation_id
    change = (
        f"The verdict on {name} was {before.verdict} and is now {now.verdict}."
        if before.verdict != now.verdict
        else f"The settings, settlement ids or evidence behind the verdict on {name} have changed."
    )
    others = f" Payments affected: {len(changed):,}." * (len(changed) > 1)
    raise RefusedError(f"Nothing was resolved. {change}{others} Review it again.")


def _grounds(finding: Finding) -> Finding:
    # A live chain's final block moves on by itself, and an explanation can quote it.
    return replace(finding, final_through=None, explanation="")


def _check_distinct(decisions: Sequence[Decision]) -> None:
    seen = set()
    for decision in decisions:
        ref = decision.finding.exposure.ref
        if ref in seen:
            raise InputError(f"{ref.reservation_id} is in the plan twice. Decide it once.")
        seen.add(ref)
