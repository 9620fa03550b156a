"""Making a book: empty, or from its first files. A refusal leaves nothing behind."""

import os
import shutil
import tempfile
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recon.api.book import Book, open
from recon.api.git_files import write_git_files
from recon.api.page import Block, Page, Table
from recon.api.run import Run
from recon.model.calendars import When, parse_when
from recon.model.errors import InputError
from recon.model.export import drafted
from recon.model.ownership import handed_over, make_folder
from recon.model.progress import progress
from recon.model.settings import FILE_NAME, load_settings, parse_settings
from recon.model.sync_settings import FeedName
from recon.setup.draft import Draft, Key, dotted, leaves
from recon.store import ingest, journal
from recon.store.inputs import Inputs, Named, files_matching, is_database, listed
from recon.store.store import Store

_BLANK = Path(__file__).with_name(FILE_NAME)


@dataclass(frozen=True, repr=False)
class SetUp(Page):
    """A new book, and each setting that was worked out: its key, value and evidence."""

    book: Book
    findings: list[tuple[str, Any, str]]
    run: Run | None = None

    def blocks(self) -> list[Block]:
        rows = [(key, _shown(value), evidence) for key, value, evidence in self.findings]
        batches = [block for batch in self.book.ingests() for block in batch.blocks()]
        return [Table("Worked out from the files:", ("setting", "value", "why"), rows), *batches]


def init(
    folder: str | os.PathLike[str],
    files: Inputs = (),
    settings: Mapping[str, Any] | None = None,
    *,
    as_of: When | None = None,
) -> Book:
    """Make a book. Whatever the folder holds already, a recon.toml included, is kept.

    With ``files``, any mix of ledger, gateway and bank exports, the settings are worked out from
    them, and they are ingested and run. ``settings`` has dotted keys, such as "ledger.currency".
    An ``UnsettledError`` has the ``questions`` that the files leave open.
    """
    return set_up(folder, files, settings, as_of=as_of).book


def set_up(
    folder: str | os.PathLike[str],
    files: Inputs = (),
    settings: Mapping[str, Any] | None = None,
    *,
    as_of: When | None = None,
) -> SetUp:
    path, exports = Path(folder).expanduser(), _named(files)
    if path.is_file():
        raise InputError(f"{path} is a file. Name a folder for the book, before any exports.")
    blank = _BLANK.read_text(encoding="utf-8")
    kept = blank
    if (path / FILE_NAME).exists():
        load_settings(path / FILE_NAME)
        kept = (path / FILE_NAME).read_text(encoding="utf-8-sig")
    if not exports and not settings:
        return SetUp(_made(path, kept), [])
    from recon.setup import survey, text

    if (path / journal.FILE_NAME).exists() and _holds_rows(open(path)):
        raise InputError(
            f"The book in {path} is set up already. Add files with `recon ingest`, and change "
            f"settings in its {FILE_NAME}."
        )
    given = _chosen(kept, blank) | text.typed(settings or {})
    if not exports:
        return SetUp(_made(path, _checked(text.written(Draft(given), kept), as_of)), [])
    with tempfile.TemporaryDirectory(prefix="recon-") as scratch, progress("Setting up") as state:
        draft, feeds = survey.survey(exports, given, Path(scratch), state)
    whole = text.written(draft) if kept == blank else text.written(draft, kept)
    book = _filled(path, _checked(whole, as_of), feeds)
    findings = [(dotted(key), value, draft.evidence[key]) for key, value in draft.found.items()]
    return SetUp(book, findings, book.reconcile(as_of))


def _shown(value: object) -> str:
    if isinstance(value, list | dict):
        return ", ".join(value)
    return "true" if value is True else str(value)


def _named(files: Inputs) -> list[Named]:
    """In one order, so that the order in which they were given changes nothing."""
    found = set()
    for given in listed(files):
        if isinstance(given, Named):
            found.add(given)
        elif isinstance(given, str | os.PathLike) and not is_database(given):
            found |= {Named(str(path), path) for path in files_matching(os.fspath(given))}
        else:
            raise InputError("A book is set up from files. Export that source to one first.")
    return sorted(found, key=lambda file: file.name)


def _holds_rows(book: Book) -> bool:
    snapshot = book.store.snapshot()
    return bool(snapshot.manifest.batches or snapshot.pending)


def _chosen(kept: str, blank: str) -> dict[Key, Any]:
    """What a person has set. The values that an empty book begins with are nobody's choice."""
    defaults = dict(leaves(tomllib.loads(blank))) if kept.startswith(blank[:20]) else {}
    return {key: v for key, v in leaves(tomllib.loads(kept)) if defaults.get(key) != v}


def _checked(settings: str, as_of: When | None) -> str:
    parse_when(as_of, parse_settings(tomllib.loads(settings), "The settings").zone)
    return settings


def _made(path: Path, settings: str) -> Book:
    make_folder(path)
    target = path / FILE_NAME
    if not target.exists() or target.read_text(encoding="utf-8-sig") != settings:
        with drafted(target) as draft:
            draft.write_text(settings, encoding="utf-8")
            handed_over(draft)
    write_git_files(path)
    Store.create(path)
    return open(path)


def _filled(path: Path, settings: str, feeds: dict[FeedName, list[Named]]) -> Book:
    """The book is made aside, since an ingest may still refuse a file."""
    beside = next(folder for folder in (path, *path.absolute().parents) if folder.is_dir())
    with tempfile.TemporaryDirectory(prefix=".recon-", dir=beside) as scratch:
        aside = handed_over(Path(scratch)) / "book"
        _ingest(_made(aside, settings), feeds)
        if not path.exists():
            make_folder(path.parent)
            aside.rename(path)
            return open(path)
        shutil.rmtree(aside)
    # A folder that is there may be open in a notebook, so it is filled in the ordinary way.
    return _ingest(_made(path, settings), feeds)


def _ingest(book: Book, feeds: dict[FeedName, list[Named]]) -> Book:
    for (table, gateway), files in feeds.items():
        ingest.ingest(book.store, table, files, gateway=gateway)
    return book
