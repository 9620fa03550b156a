"""A book's folder: its settings, its journal, and snapshots of the two."""

from pathlib import Path

from recon.model.errors import DamagedBookError, InputError
from recon.model.settings import FILE_NAME, Settings, load_settings
from recon.store import journal as journal_file
from recon.store.cache import Cache
from recon.store.journal import Journal
from recon.store.manifest import EVENTS, Manifest
from recon.store.snapshot import Snapshot


class Store:
    """Given ``settings``, it is a scratch book: they are fixed, and files are read in place."""

    def __init__(self, folder: Path, settings: Settings | None = None) -> None:
        self.folder = folder.resolve()
        if not (folder / journal_file.FILE_NAME).is_file():
            if any(self.folder.glob("files/" + "[0-9a-f]" * 64 + "*")):
                raise DamagedBookError(
                    f"The journal {self.folder / journal_file.FILE_NAME} is missing. "
                    "Restore it from a backup."
                )
            raise InputError(
                f"{self.folder} is not a book: it has no {journal_file.FILE_NAME}. "
                "Name the book with --book DIR, or make one with `recon init DIR`."
            )
        self.journal = Journal(self.folder / journal_file.FILE_NAME)
        self.cache = Cache(self.folder)
        self.durable = settings is None
        self._settings = settings
        self._settings_bytes = b""
        self._manifest, self._manifest_seq = Manifest(), 0

    @staticmethod
    def create(folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / journal_file.FILE_NAME).exists():
            Journal.create(folder / journal_file.FILE_NAME)

    @property
    def settings(self) -> Settings:
        """What recon.toml says now: a notebook may stay open while it is edited."""
        if self.durable:
            path = self.folder / FILE_NAME
            text = path.read_bytes() if path.is_file() else b""
            if self._settings is None or text != self._settings_bytes:
                self._settings, self._settings_bytes = load_settings(path), text
        assert self._settings is not None
        return self._settings

    def snapshot(self, seq: int | None = None, settings: Settings | None = None) -> Snapshot:
        """The book at ``seq``, by default now, exactly as the journal has it."""
        with self.journal.turn:
            seq = self.journal.head() if seq is None else seq
            if seq < self._manifest_seq:
                manifest = Manifest().after(self.journal.events(*EVENTS, upto=seq))
            else:
                news = self.journal.events(*EVENTS, after=self._manifest_seq, upto=seq)
                manifest = self._manifest.after(news)
                if not self.journal.has_uncommitted:  # those numbers may yet go to another writer
                    self._manifest, self._manifest_seq = manifest, seq
        settings = settings or self.settings
        return Snapshot(self.folder, self.journal, self.cache, settings, seq, manifest)
