"""Immutable files: staged, synced, named by their content and checked before they are read."""

import hashlib
import os
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

import duckdb
import xxhash
from msgspec import Struct

from recon.model.errors import NO_ROOM, DamagedBookError, InputError, ReconError
from recon.model.ownership import handed_over, make_folder

# Files already found whole by this process, with the state that they had then.
_checked: set[tuple[Path, str, int, int]] = set()
_hashing: "WeakValueDictionary[Path, threading.Lock]" = WeakValueDictionary()


class DiskFullError(ReconError):
    """The disk, a quota or a limit on file size stopped a write."""


class File(Struct, frozen=True):
    """``path`` is relative to the book. ``digest`` is XXH3-128, fast enough to check at each run.

    A file outside any book, read where it lies, has an absolute path and ``checked`` false.
    """

    path: str
    size: int
    digest: str
    checked: bool = True


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def is_whole(path: Path, digest: str) -> bool:
    with suppress(FileNotFoundError), _hashing.setdefault(path, threading.Lock()):
        state = _state(path, digest)
        if state in _checked or digest_of(path) == digest:
            _checked.add(state)
            return True
    return False


def check_ahead(files: list[tuple[Path, str]]) -> None:
    """Hash files on a spare core, last first, so that ``is_whole`` finds its answers ready."""

    def check() -> None:
        with suppress(OSError):  # the reader that needs the file will meet it, and report it
            for path, digest in reversed(files):
                is_whole(path, digest)

    threading.Thread(target=check, daemon=True).start()


def known_whole(path: Path, digest: str) -> Path:
    """Spare a file that this process has just written and hashed from being hashed again."""
    _checked.add(_state(path, digest))
    return path


def _state(path: Path, digest: str) -> tuple[Path, str, int, int]:
    status = path.stat()
    return path, digest, status.st_size, status.st_ctime_ns


def check_present(folder: Path, files: Iterable[File]) -> None:
    """The cheap half of the check, for files that a command depends on but will not read."""
    for file in files:
        path = folder / file.path
        if not path.is_file() or path.stat().st_size != file.size:
            raise _damaged(path)


def verified(folder: Path, files: Iterable[File]) -> list[Path]:
    """The files' paths, once each has been found to hold what the journal says."""
    wanted = list(files)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        whole = pool.map(lambda f: not f.checked or is_whole(folder / f.path, f.digest), wanted)
        for file, is_good in zip(wanted, whole, strict=True):
            if not is_good:
                raise _damaged(folder / file.path)
    return [folder / file.path for file in wanted]


def _damaged(path: Path) -> DamagedBookError:
    state = "is damaged: it no longer matches its hash" if path.exists() else "is missing"
    return DamagedBookError(f"The stored file {path} {state}. Restore it from a backup.")


class Stage:
    """Files on their way into a book. Until ``publish``, the book holds none of them."""

    def __init__(self, folder: Path, scratch: Path, durable: bool) -> None:
        self.folder, self.scratch, self.durable = folder, scratch, durable
        self._staged: dict[str, Path] = {}
        self._count = 0

    def new_path(self, suffix: str = ".parquet") -> Path:
        self._count += 1
        return self.scratch / f"{self._count}{suffix}"

    def path(self, file: File) -> Path:
        return self.paths([file])[0]

    def paths(self, files: list[File]) -> list[Path]:
        verified(self.folder, (file for file in files if file.path not in self._staged))
        return [self._staged.get(file.path, self.folder / file.path) for file in files]

    def keep(self, source: Path, *, always: bool = False) -> tuple[File, str]:
        """Copy a user's file, to be kept under its SHA-256."""
        if not (self.durable or always or source.parent == self.scratch):
            name = str(source.resolve())
            return File(name, source.stat().st_size, fingerprint(name), checked=False), ""
        copy = self.new_path(".kept")
        with source.open("rb") as original, ThreadPoolExecutor(1) as pool:
            before = _state(source, "")
            sha = pool.submit(hashlib.file_digest, original, "sha256")
            shutil.copyfile(source, copy)
            digest = digest_of(copy)
            self._sync(copy)  # while the slower hash is still at work
        # Another process may put a cache file of ours in place again, with the same bytes.
        if not always and _state(source, "") != before:
            raise InputError(f"{source} changed while it was read. Wait until it is complete.")
        sha256 = sha.result().hexdigest()
        suffix = source.suffix.lower() if re.fullmatch(r"\.\w{1,8}", source.suffix) else ""
        file = File(f"files/{sha256}{suffix}", copy.stat().st_size, digest)
        self._staged[file.path] = copy
        return file, sha256

    def add(self, path: Path) -> File:
        """Take a Parquet file that was written at ``new_path``."""
        digest = digest_of(path)
        file = File(f"rows/{digest}.parquet", path.stat().st_size, digest)
        self._staged[file.path] = path
        return file

    def publish(self, files: Iterable[File]) -> None:
        """Sync and move into place. Equal names hold equal bytes, so writers cannot clash."""
        for file in files:
            if staged := self._staged.pop(file.path, None):
                target = self.folder / file.path
                make_folder(target.parent)
                self._sync(handed_over(staged))
                staged.replace(target)
                self._sync(target.parent)
                known_whole(target, file.digest)
        self._sync(self.folder)

    def _sync(self, path: Path) -> None:
        if self.durable and (os.name == "posix" or path.is_file()):
            descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


@contextmanager
def staging(folder: Path, durable: bool = True) -> Iterator[Stage]:
    if not os.access(folder, os.W_OK):
        raise InputError(f"The book {folder} is read-only. To change it, work on a copy.")
    root = folder / "cache" / "staging"
    with writing(folder):
        make_folder(root)
        remove_abandoned(root.iterdir())
        with tempfile.TemporaryDirectory(dir=root, ignore_cleanup_errors=True) as scratch:
            yield Stage(folder, handed_over(Path(scratch)), durable)


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except DiskFullError:
        raise
    except Exception as error:
        if full := disk_full(error, folder):
            raise full from None
        raise


def disk_full(error: Exception, where: object) -> DiskFullError | None:
    """A reader may have taken a full disk for a fault of its file, so the cause counts too."""
    for code in NO_ROOM:
        if _has_errno(error, code) or _has_errno(error.__context__, code):
            return DiskFullError(
                f"There is no room to write: {os.strerror(code)}. The book is intact. Make free "
                f"space for {where} and for {tempfile.gettempdir()}, then try again."
            )
    return None


def _has_errno(error: BaseException | None, code: int) -> bool:
    if isinstance(error, OSError) and error.errno:
        return error.errno == code
    # DuckDB and Polars keep no errno, only the system's own text for it.
    is_polars = type(error).__module__ == "polars.exceptions"
    is_io = is_polars or isinstance(error, OSError | duckdb.IOException)
    return is_io and os.strerror(code) in str(error)


def remove_abandoned(folders: Iterable[Path], days: int = 1) -> None:
    for folder in folders:
        with suppress(FileNotFoundError):  # its owner has just removed it
            if time.time() - folder.stat().st_mtime > days * 24 * 3600:
                shutil.rmtree(folder, ignore_errors=True)  # it may be another user's


def fingerprint(*values: object) -> str:
    """A short name for a recipe. It names cache files, and never stands for a user's data."""
    return xxhash.xxh3_128_hexdigest(repr(values).encode())
