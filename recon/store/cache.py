"""Files derived from the stored rows. Any of them may be deleted: it is made again when needed."""

import os
import tempfile
import uuid
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import duckdb

from recon.model.ownership import handed_over, make_folder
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
        return self.get_all(owner, [name], recipe, lambda drafts: write(drafts[name]))[name]

    def get_all(
        self,
        owner: str,
        names: Sequence[str],
        recipe: object,
        write: Callable[[Mapping[str, Path]], object],
    ) -> Mapping[str, Path]:
        """The same for files that are made together."""
        folder = self.folder / "parts" / owner
        suffix = fingerprint(recipe, duckdb.__version__)  # which brings its own time zone data
        found = {
            name: path
            for name in names
            for path, digest in self.held(owner, f"{name}-{suffix}")
            if is_whole(path, digest)
        }
        if len(found) == len(names):
            with suppress(OSError):
                folder.touch()  # it is in use, and not to be swept
            return found
        drafts = {name: folder / f"draft-{uuid.uuid4().hex}" for name in names}
        try:
            with writing(self.folder):
                make_folder(folder)
                write(drafts)
                for name, draft in drafts.items():
                    target = folder / f"{name}-{suffix}-{(digest := digest_of(draft))}.parquet"
                    found[name] = known_whole(handed_over(draft).replace(target), digest)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
        return found

    def held(self, owner: str, name: str) -> list[tuple[Path, str]]:
        """The files of this name that ``owner`` has, and the hash that each should have."""
        found = (self.folder / "parts" / owner).glob(f"{name}-*.parquet")
        return [(path, _digest_in(path)) for path in found]

    def sweep(self, prefix: str = "", days: int = 1, kept: Collection[str] = ()) -> None:
        """Forget owners that have gone unused for so long that no reader can still be open."""
        owners = (self.folder / "parts").glob(f"{prefix}*")
        remove_abandoned((owner for owner in owners if owner.name not in kept), days)


def _digest_in(path: Path) -> str:
    return path.stem.rpartition("-")[2]
