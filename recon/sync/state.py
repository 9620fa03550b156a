"""sync.json: what the last sync saw, and what is still to be told.

The journal alone says which files the book has taken. So this file may be lost, or be older or
newer than the journal, and the only cost is fetching and telling again.
"""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from recon.model.export import drafted
from recon.model.ownership import handed_over

FILE_NAME = "sync.json"


class Findings(Struct):
    """Breaks by their ids, and alerts by what they are about."""

    breaks: dict[str, dict[str, Any]] = {}
    alerts: dict[str, dict[str, str]] = {}

    def __or__(self, other: "Findings") -> "Findings":
        return Findings(self.breaks | other.breaks, self.alerts | other.alerts)

    def __sub__(self, other: "Findings") -> "Findings":
        return Findings(
            {key: row for key, row in self.breaks.items() if key not in other.breaks},
            {key: row for key, row in self.alerts.items() if key not in other.alerts},
        )

    def __bool__(self) -> bool:
        return bool(self.breaks or self.alerts)


class News(Struct):
    new: Findings = msgspec.field(default_factory=Findings)
    cleared: Findings = msgspec.field(default_factory=Findings)

    def then(self, later: "News") -> "News":
        return News(self.new | later.new, (self.cleared - later.new) | later.cleared)


class Cursor(Struct):
    """How far an API has been read. It counts only while the book holds all of ``files``."""

    since: int
    until: int
    payouts: dict[str, int] = {}  # those whose lines are held, with their days of arrival
    files: list[str] = []


class State(Struct):
    # By source, the SHA-256 of each file under its stamp, so that it need not be read again.
    hashes: dict[str, dict[str, str]] = {}
    cursors: dict[str, Cursor] = {}
    found: Findings = msgspec.field(default_factory=Findings)
    unsent: dict[str, list[News]] = {}  # by ``notify`` entry, one for each of its addresses

    @staticmethod
    def load(book: Path) -> "State":
        try:
            return msgspec.json.decode((book / FILE_NAME).read_bytes(), type=State)
        except (FileNotFoundError, ValueError, msgspec.DecodeError):
            return State()

    def save(self, book: Path) -> None:
        with drafted(book / FILE_NAME) as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(self), indent=1))
            handed_over(draft)
