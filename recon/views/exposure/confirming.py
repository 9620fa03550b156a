"""What the console shows just before and just after a resolution."""

from collections import Counter
from collections.abc import Sequence

from recon.exposure import Decision, Outcome, Plan
from recon.exposure.assets import format_amount, network_name
from recon.exposure.journal import Result, Status
from recon.exposure.plans import Effect
from recon.views import html
from recon.views.exposure import parts
from recon.views.html import Html

_FIGURES = {
    "exposed": "Exposed",
    "committed": "Committed",
    "cumulative": "Cumulative",
    "this_hour": "This hour",
    "hour_headroom": "Hourly headroom",
}


def confirmation(plan: Plan) -> Html:
    actions = []
    for outcome, verb in ((Outcome.COMMITTED, "commit"), (Outcome.RELEASED, "release")):
        if chosen := [d.finding.exposure for d in plan.decisions if d.outcome is outcome]:
            actions.append(f"{verb} {html.counted(len(chosen), 'payment')} ({parts.total(chosen)})")
    points = [
        f"Committing an old payment charges this hour: {e.after.ledger.scope} will have no "
        "hourly headroom left."
        for e in plan.effects
        if e.after.hour_headroom == 0 and e.after.this_hour > e.before.this_hour
    ]
    points += [
        f"The verdict is {html.words(d.finding.verdict).lower()}, so this is an override. "
        + ("If the money did move, it can be spent twice." * (d.outcome is Outcome.RELEASED))
        for d in plan.decisions
        if d.overrides_verdict
    ]
    return html.join(
        html.verdict(
            f"About to {' and '.join(actions)}",
            "Confirm checks the evidence again, and stops if it has changed. There is no undo.",
            tone="warning",
            points=points,
        ),
        html.table(["Payment", "Verdict", "Action", "Amount"], map(_decision_row, plan.decisions)),
        html.table(["Scope", *_FIGURES.values()], map(_effect_row, plan.effects)),
    )


def _decision_row(decision: Decision) -> list[object]:
    exposure = decision.finding.exposure
    return [
        html.join(html.code(exposure.ref.reservation_id), " ", exposure.ref.policy_scope),
        parts.badge(decision.finding.verdict),
        "Commit" if decision.outcome is Outcome.COMMITTED else "Release",
        parts.amount(exposure.amount_atomic, exposure.ref.asset_id),
    ]


def _effect_row(effect: Effect) -> list[object]:
    scope, asset = effect.before.ledger
    row: list[object] = [html.lines(scope, network_name(asset))]
    for name in _FIGURES:
        before, after = getattr(effect.before, name), getattr(effect.after, name)
        change = None if before == after else html.badge(f"→ {format_amount(after, asset)}")
        row.append(html.lines(parts.amount(before, asset), change))
    return row


def outcome(results: Sequence[Result]) -> Html:
    counts = Counter(result.status for result in results)
    headline = ", ".join(f"{n:,} {html.words(status).lower()}" for status, n in counts.items())
    failed = counts[Status.NOT_APPLIED] or counts[Status.UNCONFIRMED]
    rows = [
        [html.code(result.ref.reservation_id), parts.badge(result.status), result.detail]
        for result in sorted(results, key=lambda result: result.status is Status.APPLIED)
    ]
    return html.join(
        html.verdict(headline, tone="attention" if failed else "good"),
        html.table(["Reservation", "Result", "Detail"], rows[: parts.ROWS_MAX], of=len(rows)),
    )
