"""The append-only SQLite journal. A write exists once its event is committed here."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from recon.model.errors import DamagedBookError, InputError, ReconError
from recon.model.sql import Steps

FORMAT_VERSION = 1
FILE_NAME = "journal.sqlite"
_WAIT_SECONDS = 120
_steps = Steps(__file__)


@dataclass(frozen=True)
class Event:
    seq: int
    kind: str
    at: datetime
    body: dict[str, Any]


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.has_uncommitted = False
        with self._explained():
            self._db = sqlite3.connect(
                f"{path.resolve().as_uri()}?mode=rw",
                uri=True,
                timeout=_WAIT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        version = self.execute("PRAGMA user_version")[0][0]
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path.parent} is a book of format {version}, and this recon reads up to "
                f"format {FORMAT_VERSION}. Upgrade recon to open it."
            )
        if version < 1:
            raise DamagedBookError(f"{path} is not a recon journal. Restore it from a backup.")

    def __del__(self) -> None:
        if hasattr(self, "_db"):
            self._db.close()

    @staticmethod
    def create(path: Path) -> None:
        """Made under another name first, so that a crash leaves no half journal."""
        draft = path.with_suffix(".new")
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as db:
            db.executescript(
                f"BEGIN; {_steps.text('journal')} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )
        draft.rename(path)

    def head(self) -> int:
        """The newest sequence number, which names the present snapshot."""
        return int(self.execute("SELECT coalesce(max(seq), 0) FROM events")[0][0])

    def events(self, *kinds: str, after: int = 0, upto: int | None = None) -> list[Event]:
        rows = self.execute(
            _steps.text("events"), {"kinds": json.dumps(kinds), "after": after, "upto": upto}
        )
        return [
            Event(seq, kind, datetime.fromisoformat(at), msgspec.json.decode(body))
            for seq, kind, at, body in rows
        ]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The writers' lock. All that is appended inside becomes visible at once, or never."""
        if self._db.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        finally:
            self._db.rollback()
            self.has_uncommitted = False

    def append(self, kind: str, body: object) -> int:
        values = (kind, datetime.now(UTC).isoformat(), msgspec.json.encode(body).decode())
        with self.locked():
            self.has_uncommitted = True
            self.execute("INSERT INTO events (kind, at, body) VALUES (?, ?, ?)", values)
            return self.head()

    def execute(self, sql: str, values: Any = ()) -> list[Any]:
        with self._explained():
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise ReconError(
                f"{self.path}: {error}. Nothing was written. Check the disk's free space and the "
                "folder's permissions, then try again."
            ) from None
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:
                raise
            raise DamagedBookError(f"{self.path}: {error}. Restore it from a backup.") from None
