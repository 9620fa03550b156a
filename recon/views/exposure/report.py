"""The read-only report."""

from recon.exposure import Desk, Review
from recon.views import html
from recon.views.exposure import parts


def overview(desk: Desk, review: Review, title: str = "Exposed payments") -> html.Html:
    return html.join(
        parts.heading(title, desk, review),
        parts.summary(review),
        parts.budgets(review),
        parts.ages(review),
    )


def details(desk: Desk, review: Review, rows: int) -> html.Html:
    return html.join(parts.exposures(review, rows), parts.history(desk.history(), rows))
