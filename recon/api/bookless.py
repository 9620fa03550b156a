"""Reconcile files where they lie, with no book to keep."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from recon.api.book import Book
from recon.api.run import Run
from recon.model.calendars import When
from recon.model.errors import InputError
from recon.model.settings import Settings, load_settings, parse_settings
from recon.store.inputs import Inputs
from recon.store.store import Store


def reconcile(
    ledger: Inputs,
    settlements: "Inputs | Mapping[str, Inputs]",
    bank: "Inputs | None" = None,
    *,
    as_of: When | None = None,
    through: str | date | None = None,
    settings: str | os.PathLike[str] | dict[str, Any] | None = None,
    every_row: bool = False,
    **options: Any,
) -> Run:
    """Every check of a book, with nothing kept.

    ``settings`` is a recon.toml or its tables as a dictionary. Without it, further keywords are
    settings too, such as ``timezone`` or the one gateway's ``clearing_account``. For several
    gateways, ``settlements`` maps their names to their files. ``through`` holds for every feed.
    """
    chosen = _settings(settings, options)
    folder = Path(tempfile.mkdtemp(prefix="recon-"))
    Store.create(folder)
    book = Book(Store(folder, chosen))
    weakref.finalize(book, shutil.rmtree, folder, ignore_errors=True)
    book.ingest_ledger(ledger, through=through)
    feeds = settlements if isinstance(settlements, Mapping) else {None: settlements}
    for gateway, source in feeds.items():
        book.ingest_settlements(source, gateway=gateway, through=through)
    if bank is not None:
        book.ingest_bank(bank, through=through)
    return book.reconcile(as_of, remember=False, every_row=every_row)


def _settings(
    given: str | os.PathLike[str] | dict[str, Any] | None, options: dict[str, Any]
) -> Settings:
    if given is None:
        top = {key: options.pop(key) for key in Settings.__struct_fields__ if key in options}
        return parse_settings({"gateways": {"default": options}} | top)
    if options:
        raise InputError(f"Put {', '.join(options)} inside `settings`, or leave `settings` out.")
    return parse_settings(given) if isinstance(given, dict) else load_settings(Path(given))
