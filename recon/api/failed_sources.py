"""What the last sync could not fetch or read. No run is clean until a sync has taken it."""

from recon.matching.stored import Alert
from recon.store.journal import Journal

_EVENT = "failed_sources"


def failed_sources(journal: Journal, upto: int | None = None) -> list[Alert]:
    return [
        Alert("source_failed", message, subject)
        for event in journal.events(_EVENT, upto=upto)[-1:]
        for subject, message in event.body.items()
    ]


def record_failures(journal: Journal, messages: dict[str, str]) -> None:
    if messages != {alert.subject: alert.message for alert in failed_sources(journal)}:
        journal.append(_EVENT, messages)
