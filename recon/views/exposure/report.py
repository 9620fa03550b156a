"""The read-only report."""

from recon.exposure import Desk, Review
from recon.views import html
from recon.views.exposure import parts


def overview(desk: Desk, review: Review) -> html.Html:
    next_step = html.prose("To resolve them, open `exposure_console.ipynb` in `recon lab`.")
    return parts.overview("Exposed payments", desk, review, next_step)


def details(desk: Desk, review: Review, rows: int) -> html.Html:
    return html.join(
        parts.exposures(review, rows),
        parts.history(desk.history(), rows),
        parts.settlement_ids(review.settlement_ids, rows),
    )
