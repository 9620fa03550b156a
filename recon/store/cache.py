"""Files derived from the stored rows. Any of them may be deleted: it is made again when needed."""

import os
import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path

import duckdb

from recon.store.files import (
    digest_of,
    fingerprint,
    is_whole,
    known_whole,
    remove_abandoned,
    writing,
)


class Cache:
    def __init__(self, book: Path) -> None:
        self.folder = book / "cache"
        # An auditor's read-only copy, or a cache that another user made.
        if not os.access(self.folder if self.folder.exists() else book, os.W_OK):
            self._private = tempfile.TemporaryDirectory(prefix="recon-")
            self.folder = Path(self._private.name)

    def get(self, owner: str, name: str, recipe: object, write: Callable[[Path], object]) -> Path:
        """The file that ``write`` makes of ``owner`` by ``recipe``. Its name holds its own hash."""
        folder = self.folder / "parts" / owner
        # hash() values are stored in some of these files, and may change with DuckDB's version.
        stem = f"{name}-{fingerprint(recipe, duckdb.__version__)}"
        for found in folder.iterdir() if folder.is_dir() else ():
            if found.name.startswith(stem) and is_whole(found, _digest_in(found)):
                return found
        draft = folder / f"draft-{uuid.uuid4().hex}"
        try:
            with writing(self.folder):
                folder.mkdir(parents=True, exist_ok=True)
                write(draft)
                digest = digest_of(draft)
                return known_whole(draft.replace(folder / f"{stem}-{digest}.parquet"), digest)
        finally:
            draft.unlink(missing_ok=True)

    def held(self, owner: str, name: str) -> list[tuple[Path, str]]:
        """The files of this name that ``owner`` has, and the hash that each should have."""
        found = (self.folder / "parts" / owner).glob(f"{name}-*.parquet")
        return [(path, _digest_in(path)) for path in found]

    def sweep(self, prefix: str) -> None:
        """Forget short-lived owners, once no reader can plausibly still be using them."""
        remove_abandoned((self.folder / "parts").glob(f"{prefix}*"))


def _digest_in(path: Path) -> str:
    return path.stem.rpartition("-")[2]
