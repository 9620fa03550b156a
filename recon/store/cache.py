"""Files derived from the stored rows. Any of them may be deleted: it is made again when needed."""

import os
import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path

import duckdb

from recon.store.files import digest_of, fingerprint, is_whole, remove_abandoned


class Cache:
    def __init__(self, book: Path) -> None:
        self.folder = book / "cache"
        if not os.access(book, os.W_OK):  # an auditor's read-only copy
            self._private = tempfile.TemporaryDirectory(prefix="recon-")
            self.folder = Path(self._private.name)

    def get(self, owner: str, name: str, recipe: object, write: Callable[[Path], object]) -> Path:
        """The file that ``write`` makes of ``owner`` by ``recipe``. Its name holds its own hash."""
        folder = self.folder / "parts" / owner
        # hash() values are stored in some of these files, and may change with DuckDB's version.
        stem = f"{name}-{fingerprint(recipe, duckdb.__version__)}"
        folder.mkdir(parents=True, exist_ok=True)
        for found in folder.iterdir():
            if found.name.startswith(stem) and is_whole(found, found.stem.rpartition("-")[2]):
                return found
        draft = folder / f"draft-{uuid.uuid4().hex}"
        try:
            write(draft)
            return draft.replace(folder / f"{stem}-{digest_of(draft)}.parquet")
        finally:
            draft.unlink(missing_ok=True)

    def sweep(self, prefix: str) -> None:
        """Forget short-lived owners, once no reader can plausibly still be using them."""
        remove_abandoned((self.folder / "parts").glob(f"{prefix}*"))
