"""The tables and banners that the report and the console share."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence

from recon.exposure import Desk, Finding, Review, Verdict
from recon.exposure.assets import format_amount, network_name
from recon.exposure.journal import EnteredId, Entry, Status, standing
from recon.exposure.listing import ScopeState
from recon.exposure.records import Exposure, age_text, utc_text
from recon.views import html
from recon.views.html import Html, Tone

ROWS_MAX = 200
_TONES: dict[str, Tone] = {
    Verdict.SETTLED: "good",
    Verdict.TOO_EARLY: "warning",
    Verdict.LIKELY_SETTLED: "warning",
    Verdict.AMBIGUOUS: "attention",
    Verdict.UNKNOWN: "attention",
    Status.APPLIED: "good",
    Status.NOT_APPLIED: "attention",
    Status.UNCONFIRMED: "attention",
}
_AGE_LIMITS = (3600, 86_400, 7 * 86_400)
_AGE_NAMES = ("Under an hour", "1 to 24 hours", "1 to 7 days", "Older")
_SCOPE_NOTES = {ScopeState.NO_SUCH_SCOPE: "No such scope", ScopeState.NO_TRACE: "No trace"}


def badge(state: Verdict | Status) -> Html:
    return html.badge(html.words(state), _TONES.get(state, "neutral"))


def amount(atomic: int | None, asset_id: str) -> Html:
    return html.number("no cap stored" if atomic is None else format_amount(atomic, asset_id))


def total(exposures: Iterable[Exposure]) -> str:
    """One sum for each asset, since atomic units of two assets do not add up."""
    sums: Counter[str] = Counter()
    for exposure in exposures:
        sums[exposure.ref.asset_id] += exposure.amount_atomic
    texts = [
        format_amount(value, asset) + (f" on {network_name(asset)}" if len(sums) > 1 else "")
        for asset, value in sorted(sums.items())
    ]
    return ", ".join(texts) or "nothing"


def overview(title: str, desk: Desk, review: Review, next_step: object) -> Html:
    return html.join(
        _heading(title, desk, review), _summary(review, next_step), _budgets(review), _ages(review)
    )


def _heading(title: str, desk: Desk, review: Review) -> Html:
    top = html.heading(title, f"Read at {utc_text(review.listing.now_ms // 1000)}", above="tx402")
    if not desk.is_demo:
        return top
    note = " The store, the payments and the transfers are made up, and the clock stands still."
    return html.join(top, html.paragraph(html.badge("Demo", "warning"), note))


def _summary(review: Review, next_step: object) -> Html:
    listing = review.listing
    due = [exposure for exposure in listing.exposures if not listing.in_flight(exposure)]
    points = [*review.problems, *(f"{r.ref.reservation_id}: {r.detail}" for r in review.recovered)]
    if due:
        banner = html.verdict(
            f"{html.counted(len(due), 'exposed payment')} to resolve",
            f"Too old to be in flight, and holding {total(due)} of budget. "
            f"The oldest was made {age_text(listing.age_seconds(due[0]))} ago. ",
            next_step,
            tone="attention",
            points=points,
        )
    else:
        headline = "Nothing to resolve yet" if listing.exposures else "No exposure was found"
        banner = html.verdict(headline, tone="warning" if points else "good", points=points)
    groups = {
        "Proven settled": [Verdict.SETTLED],
        "Proven not settled": [Verdict.NOT_SETTLED],
        "Need judgement": [Verdict.LIKELY_SETTLED, Verdict.AMBIGUOUS, Verdict.UNKNOWN],
        "Too early to say": [Verdict.TOO_EARLY],
    }
    cards = []
    for label, verdicts in groups.items():
        members = [f.exposure for f in review.findings if f.verdict in verdicts]
        cards.append(html.card(label, len(members), total(members)))
    return html.join(banner, html.cards(*cards))


def _budgets(review: Review) -> Html:
    listing = review.listing
    rows: list[Sequence[object]] = []
    for b in sorted(listing.budgets, key=lambda b: (not b.exposed, b.ledger)):
        scope, asset = b.ledger
        figures = (b.committed, b.cumulative, b.cumulative_headroom, b.this_hour, b.hour_headroom)
        frozen = html.badge("Frozen", "warning") if b.frozen else None
        rows.append(
            [
                html.lines(html.join(scope, " ", frozen), html.muted(network_name(asset))),
                amount(b.exposed, asset) if b.exposed else html.number("nothing exposed"),
                *(amount(figure, asset) for figure in figures),
            ]
        )
    rows += [
        [scope, html.badge(_SCOPE_NOTES[state], "warning"), *[""] * 5]
        for scope, state in listing.scopes.items()
        if state in _SCOPE_NOTES
    ]
    headers = ["Scope", "Exposed", "Committed", "Cumulative", "Cumulative headroom"]
    table = html.table([*headers, "This hour", "Hourly headroom"], rows[:ROWS_MAX], of=len(rows))
    note = "Cumulative is all that counts against the total cap. Headroom is what a cap has left."
    return html.section("Budgets by scope", table, note=note)


def _ages(review: Review) -> Html:
    counts = Counter(
        (bisect_right(_AGE_LIMITS, review.listing.age_seconds(f.exposure)), f.verdict)
        for f in review.findings
    )
    rows = [
        [name, *(html.number(counts[band, verdict] or "·") for verdict in Verdict)]
        for band, name in enumerate(_AGE_NAMES)
        if any(counts[band, verdict] for verdict in Verdict)
    ]
    table = html.table(["Age", *map(html.words, Verdict)], rows, empty="Nothing is exposed.")
    return html.section("Exposures by age and verdict", table)


def exposures(review: Review, limit: int) -> Html:
    rows = [
        [
            html.lines(f.exposure.ref.policy_scope, html.code(f.exposure.ref.reservation_id)),
            html.number(age_text(review.listing.age_seconds(f.exposure))),
            amount(f.exposure.amount_atomic, f.exposure.ref.asset_id),
            badge(f.verdict),
            html.lines(f.explanation, *(html.code(t.transaction) for t in f.transfers[:1])),
        ]
        for f in review.findings[: max(limit, 0)]
    ]
    headers = ["Reservation", "Age", "Amount", "Verdict", "Evidence"]
    table = html.table(headers, rows, of=len(review.findings))
    return html.section("Each exposure", table, note="Oldest first.")


def evidence(finding: Finding, entered: Iterable[EnteredId]) -> Html:
    exposure, (start, end) = finding.exposure, finding.window
    asset = exposure.ref.asset_id
    facts: list[tuple[str, object]] = [
        ("Reservation", html.code(exposure.ref.reservation_id)),
        ("Made", f"{utc_text(exposure.created_at)}, on {network_name(asset)}"),
        ("Window", f"{utc_text(start)} to {utc_text(end)}"),
        ("Source", finding.source),
        ("Final through", finding.final_through and utc_text(finding.final_through)),
        ("Declared payers", html.lines(*map(html.code, finding.payers or ["none"]))),
    ]
    # Another payment's id matters too, when it names a transfer that could be this one's.
    named = {transfer.transaction for transfer in finding.transfers}
    for ref, entry in standing(entered).items():
        if entry.settlement_id and (ref == exposure.ref or entry.settlement_id in named):
            whose = "" if ref == exposure.ref else f" for {ref.reservation_id}"
            by = f"Entered{whose} by {entry.operator}, {utc_text(entry.at_ms // 1000)}"
            facts.append(("Settlement id", html.lines(html.code(entry.settlement_id), by)))
    for link in finding.links:
        facts += [
            ("Recorded payer", html.code(link.payer)),
            ("Recorded authorization", html.code(link.authorization)),
        ]
    transfers = [
        [
            html.lines(html.code(t.transaction), utc_text(t.time)),
            html.lines(html.code(t.payer), html.code(t.pay_to)),
            amount(t.amount_atomic, asset),
        ]
        for t in finding.transfers
    ]
    return html.section(
        f"{format_amount(exposure.amount_atomic, asset)} to {exposure.ref.policy_scope}",
        html.paragraph(badge(finding.verdict), " ", finding.explanation),
        html.table(["Evidence", ""], [fact for fact in facts if fact[1]]),
        html.table(["Transfer", "From and to", "Amount"], transfers, of=finding.transfer_count)
        if transfers
        else None,
    )


def history(entries: Sequence[Entry], limit: int) -> Html:
    rows = [
        [
            html.lines(utc_text(e.at_ms // 1000), e.operator),
            html.lines(e.exposure.ref.policy_scope, html.code(e.exposure.ref.reservation_id)),
            amount(e.exposure.amount_atomic, e.exposure.ref.asset_id),
            html.lines(
                html.join(
                    f"{html.words(e.outcome)}, on the verdict {html.words(e.verdict).lower()} ",
                    html.badge("Override", "warning") if e.override else None,
                ),
                f"“{e.reason}”",
            ),
            html.lines(badge(e.status), None if e.status is Status.APPLIED else e.detail),
        ]
        for e in entries[::-1][: max(limit, 0)]
    ]
    headers = ["When and who", "Reservation", "Amount", "Decision", "Result"]
    table = html.table(headers, rows, of=len(entries), empty="Nothing has been resolved yet.")
    return html.section("History", table)


def settlement_ids(entered: Sequence[EnteredId], limit: int) -> Html | None:
    rows = [
        [
            html.lines(utc_text(e.at_ms // 1000), e.operator),
            html.lines(e.ref.policy_scope, html.code(e.ref.reservation_id)),
            html.code(e.settlement_id) if e.settlement_id else "Withdrawn",
        ]
        for e in entered[::-1][: max(limit, 0)]
    ]
    table = html.table(["When and who", "Reservation", "Settlement id"], rows, of=len(entered))
    return html.section("Settlement ids", table) if entered else None
