"""Stored runs: a disposable cache of open items, payouts and totals, and of what they rest on."""

from __future__ import annotations

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from pathlib import Path

import duckdb
import msgspec
from msgspec import Struct

from recon.matching.inputs import SIDES
from recon.model.calendars import epoch_us
from recon.model.ownership import handed_over, make_folder
from recon.model.schemas import SCHEMAS, TableName
from recon.model.settings import Settings
from recon.model.sql import Connection
from recon.store import indexes
from recon.store.files import digest_of, fingerprint, is_whole, remove_abandoned, writing
from recon.store.manifest import PENDING
from recon.store.snapshot import Snapshot
from recon.store.tables import scan, write_parquet

# What a finished run shows.
RESULTS = (
    "cases", "outcomes", "bridge_sums", "opening_cases", "settled_sums", "closing_balances",
    "payout_facts", "banked_lines", "lags", "fx_residue", "feeds", "calendar", "ruled_refs",
    "unexplained", "quiet_feeds",
)  # fmt: skip
# What the next run builds on. It reads each as stored_NAME.
_STATE = (
    "bulk_totals", "ruled_refs", "ruled_transactions", "ruled_leg_index", "ruled_movement_index",
    "ruled_line_index", "ruled_entries", "ruled_lines",
)  # fmt: skip
_MOST_ITEMS = 500_000  # with more ruled than this, starting over is quicker than storing them
FEWEST_ROWS = 10_000  # in a smaller book every row goes through the rules, from scratch
_ROWS_A_FILE = 100  # opening a file costs as much as judging so many rows
_KEPT_SECONDS = 600  # an older run's files stay this long, for a process that is opening them


class Alert(Struct, frozen=True):
    kind: str
    message: str
    subject: str = ""  # what it is about, which stays the same while its figures move


class StoredRun(Struct, frozen=True):
    """What a run pinned, and the hashes of the tables that it left in its folder."""

    name: str
    seq: int
    mark: str
    as_of: datetime
    settings: bytes
    recipe: str
    parts: dict[TableName, dict[int, str]]
    pairings: str
    alerts: tuple[Alert, ...]
    digests: dict[str, str]
    has_previous: bool

    def load(self, snapshot: Snapshot, con: Connection, names: dict[str, str]) -> bool:
        """Copy tables onto the connection, unless one is missing or damaged."""
        folder = _runs(snapshot) / self.name
        paths = {table: folder / f"{table}.parquet" for table in names}
        if not all(is_whole(path, self.digests.get(table, "")) for table, path in paths.items()):
            return False
        con.begin()
        try:
            for table, name in names.items():
                source = scan(con, "stored_file", [paths[table]])
                con.execute(f"CREATE OR REPLACE TABLE {name} AS FROM {source}")
        except duckdb.IOException:  # newer runs have pushed this one out meanwhile
            con.rollback()
            return False
        con.commit()
        return True


def latest(snapshot: Snapshot) -> StoredRun | None:
    """None too if it is damaged, or of another journal: no older run may pass for the last."""
    for folder in _newest_first(_runs(snapshot))[:1]:
        with suppress(OSError, msgspec.DecodeError):
            digest, _, text = (folder / "run.json").read_bytes().partition(b"\n")
            if fingerprint(text).encode() == digest:
                run = msgspec.json.decode(text, type=StoredRun)
                if run.mark == snapshot.journal.mark(run.seq):
                    return run
    return None


def resume(snapshot: Snapshot, con: Connection, as_of: datetime) -> StoredRun | None:
    """Load the stored run that this one can build on, if there is one and that saves work."""
    run = latest(snapshot)
    if not run or run.recipe != recipe(snapshot.settings) or is_small(snapshot):
        return None
    now = parts_of(snapshot)
    if not all(run.parts[table].items() <= now[table].items() for table in SCHEMAS):
        return None
    since_us, total, changed = epoch_us(min(run.as_of, as_of)), 0, 0
    for table in SIDES:
        for part in snapshot.parts(table):
            total += part.count
            changed += part.count * (part.number not in run.parts[table] or part.last_us > since_us)
    if changed > max(total // 2, 2 * _MOST_ITEMS) and not (run.as_of == as_of and run.parts == now):
        return None
    return run if run.load(snapshot, con, {name: f"stored_{name}" for name in _STATE}) else None


def save(
    snapshot: Snapshot,
    con: Connection,
    as_of: datetime,
    pairings: str,
    alerts: list[Alert],
    has_previous: bool,
) -> None:
    """Needs the table ``previous_breaks``, which is stored with the run."""
    names: list[str] = []
    if con.execute("SELECT count(*) FROM outcomes").fetchall()[0][0] <= _MOST_ITEMS:
        state = () if is_small(snapshot) else _STATE
        names = list(dict.fromkeys([*state, *RESULTS, "known_breaks", "previous_breaks"]))
    runs = _runs(snapshot)
    # After the newest, even if that was made by a clock that ran ahead.
    number = max([time.time_ns(), *(_number(folder) + 1 for folder in _newest_first(runs))])
    name = f"run-{number:020d}-{uuid.uuid4().hex[:8]}"
    with _drafted(runs / name) as folder:

        def write(table: str) -> str:
            path = folder / f"{table}.parquet"
            write_parquet(con.cursor(), f"FROM {table}", path, compression="uncompressed")
            return digest_of(path)

        with ThreadPoolExecutor(os.cpu_count()) as pool:  # DuckDB gives a small table one thread
            digests = dict(zip(names, pool.map(write, names), strict=True))
        settings = snapshot.settings
        run = StoredRun(
            name,
            snapshot.seq,
            snapshot.journal.mark(snapshot.seq),
            as_of,
            msgspec.json.encode(settings),
            recipe(settings),
            parts_of(snapshot),
            pairings,
            tuple(alerts),
            digests,
            has_previous,
        )
        text = msgspec.json.encode(run)
        (folder / "run.json").write_bytes(fingerprint(text).encode() + b"\n" + text)
    _sweep(runs)


def recipe(settings: Settings) -> str:
    return fingerprint(
        _rules(), msgspec.json.encode(settings), indexes.recipe(settings), duckdb.__version__
    )


def parts_of(snapshot: Snapshot) -> dict[TableName, dict[int, str]]:
    return {
        table: {
            part.number: "".join(file.digest for file in part.files) + (part.gateway or "")
            for part in snapshot.parts(table)
            if part.number != PENDING
        }
        for table in SCHEMAS
    }


def is_small(snapshot: Snapshot) -> bool:
    parts = (part for side in SIDES for part in snapshot.parts(side))
    return sum(max(part.count, _ROWS_A_FILE) for part in parts) < FEWEST_ROWS


@cache
def _rules() -> str:
    """A stored run is of no use to a release whose rules differ."""
    package = Path(__file__).parents[1]
    patterns = ("matching/*.py", "matching/**/*.sql", "store/sql/*.sql", "model/buckets.toml")
    files = sorted(file for pattern in patterns for file in package.glob(pattern))
    return fingerprint([file.read_bytes() for file in files])


def _runs(snapshot: Snapshot) -> Path:
    return snapshot.cache.folder / "runs"


@contextmanager
def _drafted(target: Path) -> Iterator[Path]:
    """A folder that takes its name once complete, so that no other run reads or sweeps it."""
    draft = target.with_name(f"draft-{target.name}")
    try:
        with writing(target.parent):
            make_folder(draft)
            yield draft
            for file in draft.iterdir():
                handed_over(file)
            draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _newest_first(runs: Path) -> list[Path]:
    return sorted(runs.glob(f"run-{'[0-9]' * 20}-????????"), reverse=True)


def _number(folder: Path) -> int:
    return int(folder.name.split("-")[1])


def _sweep(runs: Path) -> None:
    remove_abandoned(runs.glob("draft-*"))
    for rank, folder in enumerate(_newest_first(runs)):
        age_seconds = time.time() - _number(folder) / 1e9
        if rank >= 3 or (rank and age_seconds > _KEPT_SECONDS):
            shutil.rmtree(folder, ignore_errors=True)
