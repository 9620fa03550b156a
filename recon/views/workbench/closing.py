"""The Close tab. It judges a period as of the moment on the screen, as the queue does."""

from datetime import UTC, datetime
from typing import Any

from recon.api import Book, Run
from recon.model.calendars import DAY
from recon.views import close, close_figures
from recon.views.workbench.reader import Reader


def moment(run: Run) -> datetime | None:
    """A run may be as of the end of today, but a close cannot be judged ahead of time."""
    return run.as_of if run.as_of <= datetime.now(UTC) else None


def context(book: Book, reader: Reader, period: str | None) -> dict[str, Any]:
    status = book.close_status(period, moment(reader.run))
    rows = reader.rows("period_breaks", ends_at=status.period.ends_at)
    queued = {row["bucket"]: row["breaks"] for row in rows}
    # Late entries have a table of their own.
    blockers = [b for b in status.blockers if b.kind != "closed_period_changed"]
    return {
        "status": status,
        "name": close.period_name(status.period),
        "blockers": blockers,
        "queued": queued,
        "unqueued": sum(max(b.items - queued.get(b.bucket, 0), 0) for b in blockers if b.bucket),
        "is_past": datetime.now(UTC) - reader.run.as_of > DAY,
        "late_changes": close.late_changes(status),
        "headline": close_figures.headline(status),
        "trial_balance": close_figures.trial_balance(status),
        "closes": book.closes,
    }
