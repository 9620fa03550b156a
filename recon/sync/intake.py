"""From one source to batches. Whatever goes wrong is noted, and stops nothing else."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from recon.api import Book
from recon.api.ingested import Ingested
from recon.model.errors import InputError, ReconError
from recon.model.sync_settings import FeedName
from recon.sources import postgres
from recon.store import ingest
from recon.store.files import fingerprint, staging
from recon.store.inputs import Named
from recon.store.manifest import Batch
from recon.sync import environment
from recon.sync.files import Offer, local_files
from recon.sync.state import State


class Intake:
    """``take`` leaves the ``batches`` that it added, and its ``failures`` by their subjects."""

    def __init__(self, book: Book, state: State, feed: FeedName, written: str) -> None:
        self.book, self.state, self.feed, self.written = book, state, feed, written
        self.name = f"{feed} source {written}"
        self.batches: list[Ingested] = []
        self.failures: dict[str, str] = {}

    def take(self) -> None:
        if environment.holds_secret(self.written):
            self.name = f"{self.feed} source"
            self._note(environment.written_secret())
            return
        try:
            source = environment.expanded(self.written)
            if postgres.is_url(source):
                self._database(source)
                return
            with staging(self.book.folder) as stage:
                if source.startswith("stripe:"):
                    self._stripe(source.removeprefix("stripe:"), stage.scratch)
                elif "://" in source:
                    with _needing("remote"):
                        from recon.sync.remote import remote_files
                    with remote_files(source) as offers:
                        self._files(offers, stage.scratch)
                else:
                    self._files(local_files(source, self.book.folder), stage.scratch)
        except Exception as error:  # each library has its own, and none may stop the other sources
            self._note(error)

    def _database(self, url: str) -> None:
        if self.feed.table != "ledger":
            raise InputError("only the ledger can come from PostgreSQL. Name files instead.")
        self._keep(lambda: self.book.ingest_ledger(url))

    def _stripe(self, key: str, scratch: Path) -> None:
        if not (gateway := self.feed.gateway):
            raise InputError("only a gateway can come from Stripe. Name files instead.")
        with _needing("stripe"):
            from recon.sync.stripe_api import pull
        before = self.state.cursors.get(self.name)
        if before and not self._held().issuperset(before.files):  # retracted, so start over
            before = None
        pulled = pull(key, self.book.settings, gateway, before, scratch)
        files = [Named(f"Stripe API, file {path.stem}", path) for path in pulled.files]
        # Stripe has the last word on its own lines: it may move one to another payout.
        self._keep(
            lambda: self.book.ingest_settlements(
                files, gateway=gateway, through=pulled.through, supersede=True
            )
        )
        reported = self.book.store.snapshot().manifest.balances
        for currency, amount in pulled.balances.items():
            known = reported.get((gateway, pulled.through, currency))
            if not known or known.amount != amount:
                self.book.record_balance(pulled.through, amount, currency, gateway=gateway)
        pulled.cursor.files = sorted({*(before.files if before else ()), *map(_hash, pulled.files)})
        self.state.cursors[self.name] = pulled.cursor

    def _files(self, offers: list[Offer], scratch: Path) -> None:
        """A file is known by its bytes, and by its stamp for as long as that stays the same."""
        known, hashes, taken = self.state.hashes.get(self.name, {}), {}, self._ever_taken()
        new: dict[str, Named] = {}
        try:
            for number, offer in enumerate(sorted(offers, key=lambda o: (o.modified, o.name))):
                stamp = fingerprint(offer.name, offer.version)
                if known.get(stamp) in taken:
                    hashes[stamp] = known[stamp]
                    continue
                try:
                    path = offer.fetch(scratch / f"{number}{PurePosixPath(offer.name).suffix}")
                    hashes[stamp] = _hash(path)
                except (PermissionError, FileNotFoundError) as error:
                    reason = error.strerror or error
                    self._note(InputError(f"{offer.name} cannot be read: {reason}."), offer.name)
                    continue
                if hashes[stamp] not in taken:
                    new.setdefault(hashes[stamp], Named(offer.name, path))
            known = {}  # all were seen, so the stamps of files that are gone can go
        finally:  # even if the connection is lost, what has arrived is taken
            self.state.hashes[self.name] = known | hashes
            refused = self._in_halves(list(new.values())) if new else {}
            if len(refused) > 1:  # a transaction's legs may lie in several of them
                with suppress(Exception):
                    self._ingest(list(refused))
                    refused = {}
            for file, refusal in refused.items():
                self._note(refusal, file.name)

    def _in_halves(self, files: list[Named]) -> dict[Named, Exception]:
        """As one batch if that can be done, and otherwise the older half first."""
        is_ledgers = self.feed.table == "ledger" and len(files) > 1
        try:
            self._ingest(files, _refuse_repeats if is_ledgers else None)
        except Exception as error:
            if len(files) == 1:
                return {files[0]: error}
            half = len(files) // 2
            return self._in_halves(files[:half]) | self._in_halves(files[half:])
        return {}

    def _ingest(self, files: Sequence[Named], guard: ingest.Guard | None = None) -> None:
        store, (table, gateway) = self.book.store, self.feed
        self._keep(
            lambda: Ingested.of(ingest.ingest(store, table, files, gateway=gateway, guard=guard))
        )

    def _keep(self, take: Callable[[], Ingested]) -> None:
        head = self.book.store.journal.head()
        if (done := take()).batch > head:  # and not one that it merely repeats
            self.batches.append(done)

    def _ever_taken(self) -> set[str]:
        """The journal also has the batches that were retracted."""
        return {
            source["sha256"]
            for event in self.book.store.journal.events("ingest")
            if (event.body["table"], event.body["gateway"]) == self.feed
            for source in event.body["sources"]
        }

    def _held(self) -> set[str]:
        batches = self.book.store.snapshot().manifest.of(self.feed.table)
        return {s.sha256 for b in batches if b.gateway == self.feed.gateway for s in b.sources}

    def _note(self, error: Exception, file: str | None = None) -> None:
        subject = f"{self.feed} file {file}" if file else self.name
        reason = str(error) if isinstance(error, ReconError) else f"{type(error).__name__}: {error}"
        message = f"{self.feed if file and file in reason else subject}: {reason}"
        subject, message = (environment.scrubbed(text, self.written) for text in (subject, message))
        self.failures[subject] = message


def _refuse_repeats(_snapshot: object, _tables: object, batch: Batch) -> Callable[[object], bool]:
    """Exports of the same days go in turn, so that each is held against the one before it."""
    if batch.skipped or batch.updated:
        raise InputError("These files repeat rows.")
    return lambda _: True


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise InputError(f"it needs an extra: pip install '.[{extra}]' in the checkout.") from None
