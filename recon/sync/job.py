"""One sync from start to end, and what came of it."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import filelock

from recon.api import Book, Run
from recon.api.failed_sources import failed_sources, record_failures
from recon.api.ingested import Ingested
from recon.api.page import Block, Page, Table, counted
from recon.api.run import alert_text, summary_blocks
from recon.matching.stored import Alert
from recon.model.calendars import When, parse_when
from recon.model.errors import ReconError
from recon.model.ownership import handed_over
from recon.model.settings import FILE_NAME, load_sync_settings
from recon.store.files import staging
from recon.sync import notify
from recon.sync.intake import Intake
from recon.sync.state import Findings, News, State

WAIT_SECONDS = 3600
_MOST_LISTED = 20
_FIGURES = re.compile(r"(?:^| )-?\d.*", re.DOTALL)


@dataclass(repr=False)
class Synced(Page):
    """``run`` and ``report`` are None if they failed, and an alert then says why."""

    ingested: list[Ingested]
    run: Run | None
    alerts: list[Alert]
    new_breaks: list[dict[str, Any]]
    cleared_breaks: list[dict[str, Any]]
    report: Path | None
    messages_sent: int
    has_sources: bool

    @property
    def needs_attention(self) -> bool:
        return bool(self.alerts or (self.run and self.run.break_counts))

    def summary(self) -> dict[str, Any]:
        """What ``recon sync --json`` prints."""
        return (self.run.summary() if self.run else {}) | {
            "alerts": list(map(_plain, self.alerts)),
            "new_breaks": self.new_breaks,
            "cleared_breaks": self.cleared_breaks,
            "ingested": list(map(asdict, self.ingested)),
            "report": self.report,
            "messages_sent": self.messages_sent,
        }

    def blocks(self) -> list[Block]:
        blocks = [b for batch in self.ingested for b in batch.blocks()] or [
            "Nothing new was taken."
        ]
        if not self.has_sources:
            blocks = [f'No feed has a source. In {FILE_NAME}, give one source = "inbox/*.csv".']
        if self.run:
            blocks += summary_blocks(self.summary())
        else:
            blocks += [alert_text(alert.kind, alert.message) for alert in self.alerts]
        for noun, rows in (("new break", self.new_breaks), ("cleared break", self.cleared_breaks)):
            if rows:
                title = counted(len(rows), noun) + ", the first:" * (len(rows) > _MOST_LISTED)
                blocks.append(
                    Table(title, (), [[notify.break_line(r)] for r in rows[:_MOST_LISTED]])
                )
        if self.report:
            blocks.append(f"Report: {self.report}")
        if self.messages_sent:
            blocks.append(f"Sent {counted(self.messages_sent, 'message')}.")
        return blocks


def sync(book: Book, as_of: When | None) -> Synced:
    company = book.settings.company or book.folder.name
    parse_when(as_of, book.settings.zone)  # bad usage is refused while nothing has changed
    settings = load_sync_settings(book.folder / FILE_NAME)
    with _alone(book.folder):
        state = State.load(book.folder)
        intakes = [
            Intake(book, state, feed, written)
            for feed, sources in settings.sources.items()
            for written in sources
        ]
        for intake in intakes:
            intake.take()
            state.save(book.folder)
        failures = {about: text for intake in intakes for about, text in intake.failures.items()}
        record_failures(book.store.journal, failures)

        run, report, alerts = _judged(book, as_of)
        found = Findings(
            {row["break_id"]: row for row in run.brief_breaks()} if run else state.found.breaks,
            _by_subject(alerts),
        )
        if not run:  # nothing has cleared merely because it could not be judged
            found.alerts |= {
                about: alert
                for about, alert in state.found.alerts.items()
                if alert["kind"] not in ("source_failed", "run_failed")
            }
        news, state.found = News(found - state.found, state.found - found), found
        notify.queue(state, settings.notify, news)
        state.save(book.folder)
        sent, unsent = notify.send(state, settings.notify, company, book.folder)
        state.save(book.folder)
    batches = [batch for intake in intakes for batch in intake.batches]
    new, cleared = list(news.new.breaks.values()), list(news.cleared.breaks.values())
    return Synced(batches, run, [*alerts, *unsent], new, cleared, report, sent, bool(intakes))


def _judged(book: Book, as_of: When | None) -> tuple[Run | None, Path | None, list[Alert]]:
    """A job that nobody watches must tell of its own failure too."""
    from recon.views.notebooks_report import write_report

    try:
        run = book.reconcile(as_of)
    except Exception as error:
        return None, None, [*failed_sources(book.store.journal), _failed("run", error)]
    try:
        return run, write_report("discrepancy_report", book.folder).path, run.alerts
    except Exception as error:
        return run, None, [*run.alerts, _failed("report", error)]


def _failed(step: str, error: Exception) -> Alert:
    reason = str(error) if isinstance(error, ReconError) else repr(error)
    return Alert(f"{step}_failed", reason, f"the {step}")


def _by_subject(alerts: list[Alert]) -> dict[str, dict[str, str]]:
    """Or else by the words before the first figure, since figures that move are no news."""
    named, counts = {}, Counter[str]()
    for alert in alerts:
        about = f"{alert.kind}: {alert.subject or _FIGURES.sub(' ...', alert.message)}"
        counts[about] += 1
        named[about if counts[about] == 1 else f"{about} ({counts[about]})"] = _plain(alert)
    return named


def _plain(alert: Alert) -> dict[str, str]:
    return {"kind": alert.kind, "message": alert.message}


@contextmanager
def _alone(book: Path) -> Iterator[None]:
    """A second sync waits for the first, and then finds nothing left to take or tell."""
    with staging(book):  # refuses a read-only book, and makes cache/
        path = book / "cache" / "sync.lock"
        try:
            lock = filelock.FileLock(path).acquire(WAIT_SECONDS)
        except filelock.Timeout:
            raise ReconError(
                f"Another sync has been at work on {book} for over an hour. Let it end, or stop it."
            ) from None
        with lock:
            handed_over(path)
            yield
