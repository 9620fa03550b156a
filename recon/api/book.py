"""Opening and making books."""

import os
import shutil
from pathlib import Path

from recon.api.closing import Closing
from recon.model.errors import InputError
from recon.model.settings import FILE_NAME, load_settings
from recon.store.store import Store


class Book(Closing):
    """A folder that holds a company's settings, files, rows and journal."""


def open(folder: str | os.PathLike[str] | None = None) -> Book:
    """The book in ``folder``; by default in $RECON_BOOK, or else the current folder."""
    return Book(Store(Path(folder or os.environ.get("RECON_BOOK") or ".").expanduser()))


def init(folder: str | os.PathLike[str]) -> Book:
    """Make a book. Whatever the folder holds already, a recon.toml included, is kept."""
    path = Path(folder).expanduser()
    if path.is_file():
        raise InputError(f"{path} is a file. Name a folder for the book.")
    if (path / FILE_NAME).exists():
        load_settings(path / FILE_NAME)
    else:
        path.mkdir(parents=True, exist_ok=True)
        draft = shutil.copyfile(Path(__file__).with_name(FILE_NAME), path / f"{FILE_NAME}.new")
        draft.rename(path / FILE_NAME)
    Store.create(path)
    return open(path)
