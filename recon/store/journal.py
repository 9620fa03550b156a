"""The append-only SQLite journal. A write exists once its event is committed here.

SQLite notices neither a changed byte in a value nor a row that an index has lost. So each event
carries a digest and a running count of events by kind, and a read is held against both.
"""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from recon.model.errors import DamagedBookError, InputError, ReconError
from recon.model.ownership import handed_over
from recon.model.sql import Steps

FORMAT_VERSION = 1
FILE_NAME = "journal.sqlite"
_WAIT_SECONDS = 120
_CHECKED_AT_ONCE = 20_000  # events, so that a full check of a long journal needs little memory
_NO_ROOM = "Check the disk's free space, then try again."
_NO_RIGHT = "Check that you may write to the book's folder and its files."
_REMEDIES = {
    sqlite3.SQLITE_BUSY: "Another process is using the book. Try again when it has finished.",
    sqlite3.SQLITE_FULL: _NO_ROOM,
    sqlite3.SQLITE_IOERR: _NO_ROOM,
    sqlite3.SQLITE_CANTOPEN: _NO_RIGHT,
    sqlite3.SQLITE_READONLY: _NO_RIGHT,
    sqlite3.SQLITE_PERM: _NO_RIGHT,
}
_steps = Steps(__file__)


@dataclass(frozen=True)
class Event:
    seq: int
    kind: str
    at: datetime
    body: dict[str, Any]


class Journal:
    """Threads share its one connection, and take ``turn`` to use it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.has_uncommitted = False
        self.turn = threading.RLock()
        with _explained(path):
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
                f"{path} belongs to a book of format {version}, and this recon reads up to "
                f"format {FORMAT_VERSION}. Upgrade recon to open it."
            )
        if version < 1:
            raise _damaged(path, "it is not a recon journal")
        # By default SQLite commits by deleting a file, which a power cut can bring back.
        self.execute("PRAGMA journal_mode = TRUNCATE")
        self.execute("PRAGMA synchronous = FULL")
        given = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'events'"
        if self.execute(given)[0][0] > self.head():
            raise _damaged(path, "its last events are missing")

    def __del__(self) -> None:
        if hasattr(self, "_db"):
            self._db.close()

    @staticmethod
    def create(path: Path) -> None:
        """Made under another name first, so that a crash leaves no half journal."""
        draft = path.with_suffix(".new")
        draft.unlink(missing_ok=True)
        with _explained(path), closing(sqlite3.connect(draft)) as db:
            db.executescript(
                f"BEGIN; {_steps.text('journal')} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )
        handed_over(draft).rename(path)

    def head(self) -> int:
        """The newest sequence number, which names the present snapshot."""
        return int(self.execute("SELECT coalesce(max(seq), 0) FROM events")[0][0])

    def mark(self, seq: int) -> str:
        """What tells this event from one of the same number in a copy that went its own way."""
        found = self.execute("SELECT digest FROM events WHERE seq = ?", (seq,))
        return str(found[0][0]) if found else ""

    def events(self, *kinds: str, after: int = 0, upto: int | None = None) -> list[Event]:
        upto = self.head() if upto is None else upto
        if upto <= after:
            return []
        stretch = {"kinds": json.dumps(kinds), "after": after, "upto": upto}
        rows = [self._whole(row) for row in self.execute(_steps.text("event_rows"), stretch)]
        due = self._tally(upto) - self._tally(after)
        found = {row[0] for row in rows if after < row[0] <= upto and row[1] in kinds}
        if not len(rows) == len(found) == sum(due[kind] for kind in set(kinds)):
            raise _damaged(self.path, f"it has lost events between {after} and {upto}")
        return [
            Event(seq, kind, datetime.fromisoformat(at), msgspec.json.decode(body))
            for seq, kind, at, body, *_ in rows
        ]

    def legs(self, after: int, upto: int) -> list[tuple[Any, ...]]:
        """The legs of the single posts in a stretch, as ``append_post`` was given them."""
        rows = self.execute(_steps.text("post_legs"), {"after": after, "upto": upto})
        found = {seq: digest_of(*legs) for seq, legs in groupby(rows, lambda row: row[0])}
        posts = self.events("post", after=after, upto=upto)
        if found != {post.seq: post.body["legs"] for post in posts}:
            raise _damaged(self.path, f"the entries posted between {after} and {upto} have changed")
        return [row[1:] for row in rows]

    def check(self) -> None:
        """Read all of it: every page, index, event and posted leg."""
        head = self.head()
        for (fault,) in self.execute("PRAGMA integrity_check(1)"):
            if fault != "ok":
                raise _damaged(self.path, fault.splitlines()[-1])
        others = self._tally(head).keys() - {"post"}
        for after in range(0, head, _CHECKED_AT_ONCE):
            upto = min(after + _CHECKED_AT_ONCE, head)
            self.events(*others, after=after, upto=upto)
            self.legs(after, upto)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The writers' lock. All that is appended inside becomes visible at once, or never."""
        with self.turn:
            if self._db.in_transaction:
                yield
                return
            self.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.execute("COMMIT")
            finally:
                self.has_uncommitted = False
                with _explained(self.path):
                    self._db.rollback()

    def append(self, kind: str, body: object) -> int:
        text = msgspec.json.encode(body).decode()
        with self.locked():
            self.has_uncommitted = True
            seq = self.head() + 1
            tally = json.dumps(self._tally(seq - 1) + Counter([kind]))
            row = (seq, kind, datetime.now(UTC).isoformat(), text, tally)
            self.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", (*row, digest_of(*row)))
            return seq

    def append_post(self, legs: Iterable[Sequence[object]]) -> int:
        """A ``post`` event, with its legs in the order of the table ``posted``."""
        with self.locked():
            seq = self.head() + 1
            for leg in legs:
                self.execute(f"INSERT INTO posted VALUES (?{', ?' * len(leg)})", (seq, *leg))
            held = self.execute(_steps.text("post_legs"), {"after": seq - 1, "upto": seq})
            return self.append("post", {"legs": digest_of(*held)})

    def execute(self, sql: str, values: Any = ()) -> list[Any]:
        with self.turn, _explained(self.path):
            return self._db.execute(sql, values).fetchall()

    def _tally(self, seq: int) -> Counter[str]:
        if not seq:
            return Counter()
        for row in self.execute("SELECT * FROM events WHERE seq = ?", (seq,)):
            return Counter(json.loads(self._whole(row)[4]))
        raise _damaged(self.path, f"event {seq} is missing")

    def _whole(self, row: Any) -> Any:
        if digest_of(*row[:-1]) != row[-1]:
            raise _damaged(self.path, f"event {row[0]} no longer matches its hash")
        return row


def digest_of(*values: object) -> str:
    """It shows damage. Against forgery there are the seals of closed periods."""
    return xxhash.xxh3_64_hexdigest(msgspec.msgpack.encode(values))


def _damaged(path: Path, how: object) -> DamagedBookError:
    return DamagedBookError(f"The journal {path} is damaged: {how}. Restore it from a backup.")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if remedy := _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise ReconError(f"{path}: {error}. {remedy}") from None
        raise _damaged(path, str(error).partition("\n")[0][:100]) from None
