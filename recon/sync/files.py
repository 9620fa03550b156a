"""Sources that are folders of files: what each offers, and the one on the local disk."""

import glob
import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from stat import S_ISREG
from typing import NamedTuple

from recon.model.errors import InputError


class Offer(NamedTuple):
    """``version`` changes when the file does. ``fetch`` may use the path that it is given."""

    modified: float
    name: str
    version: object
    fetch: Callable[[Path], Path]


def fixed_folder(pattern: str) -> PurePosixPath:
    """The innermost folder that a glob names without a wildcard."""
    return next(up for up in PurePosixPath(pattern).parents if not glob.has_magic(str(up)))


def local_files(pattern: str, book: Path) -> list[Offer]:
    wanted = Path(pattern).expanduser().as_posix()
    try:  # glob would take a folder that is missing or forbidden for an empty one
        os.scandir(book / fixed_folder(wanted)).close()
    except (OSError, StopIteration):
        raise InputError("its folder cannot be read. Check the path and its rights.") from None
    if not glob.has_magic(wanted) and not (book / wanted).is_file():
        raise InputError("there is no such file. Name a file, or several as in inbox/*.csv.")
    offers = []
    for name in glob.glob(wanted, root_dir=book, recursive=True):  # noqa: PTH207 - may be absolute
        path = book / name
        if path.exists() and S_ISREG((status := path.stat()).st_mode):
            version = status.st_size, status.st_mtime_ns, status.st_ctime_ns
            offers.append(Offer(status.st_mtime, name, version, lambda _, path=path: path))  # type: ignore[misc]
    return offers
