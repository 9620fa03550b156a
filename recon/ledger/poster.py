"""Posting transactions through the journal: all of a call or none of it, and each key once."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from recon.ledger.balances import refuse_overflow
from recon.ledger.lookup import Lookup, state_of
from recon.ledger.periods import refuse_closed
from recon.ledger.refunds import references_at_stake, refuse_over_refunds
from recon.ledger.transactions import Entry, Leg, Transaction, content_of, entries_of, text_of
from recon.model.calendars import When
from recon.model.errors import InputError, RefusedError
from recon.model.settings import Settings
from recon.store import ingest
from recon.store.files import DiskFullError
from recon.store.snapshot import Snapshot
from recon.store.store import Store

# Every reader converts the legs that are only in the journal, so they are kept this few.
PENDING_LEGS_MAX = 2000
# It would take millions of smaller legs to overflow an account, so those skip that check.
_HUGE = 2**40


@dataclass(frozen=True)
class Posted:
    """How many transactions a call added, and how many the book held already."""

    added: int
    repeated: int


class Poster:
    """Keep one for many posts: it holds a connection and knows which files it has checked."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._lookup: Lookup | None = None
        self.turn = store.journal.turn  # threads share the look-up as they share the journal

    def post(self, transactions: Iterable[Transaction], *, chart_only: bool = True) -> Posted:
        """Inside ``journal.locked()`` the entries commit, or not, with the caller's own events.

        A correction of ingested entries may need accounts that the chart lacks: ``chart_only``.
        """
        given = list(transactions)
        with self.turn:
            snapshot = ingest.current(self.store)
            refuse_external(snapshot.settings)
            checked = [entries_of(one, snapshot.settings, chart_only) for one in given]
            refund_of = {
                entries[0].transaction_id: charge
                for transaction, entries in zip(given, checked, strict=True)
                if (charge := text_of(transaction.refund_of, "refund_of"))
            }
            # Sorting a new part can take seconds, which other writers should not wait for.
            self._lookup_for(snapshot).prepare("keys")
            if references_at_stake(checked, snapshot.settings):
                self._lookup_for(snapshot).prepare("charges")
            with self.store.journal.locked():
                added = self._append(self.store.snapshot(), checked, refund_of)
            return Posted(added, len(given) - added)

    def tidy(self) -> None:
        """Move the journal's posts to Parquet once there are many. Call it outside the lock."""
        with self.turn:
            moved = self.store.snapshot().manifest.posted_upto
            count = "SELECT count(*) FROM posted WHERE seq > ?"
            if self.store.journal.execute(count, (moved,))[0][0] >= PENDING_LEGS_MAX:
                with suppress(DiskFullError):  # the post stands, and must not seem to have failed
                    ingest.move_posts(self.store)

    def held(self, keys: Iterable[str]) -> dict[str, list[Entry]]:
        """The entries of those of these transactions that the book holds, posted or ingested."""
        with self.turn:
            found = self._lookup_for(ingest.current(self.store)).entries(set(keys))
        own = {key: [e for e in found[key] if e.transaction_id == key] for key in found}
        return {key: entries for key, entries in own.items() if entries}

    def reversal(self, transaction_id: str, when: When, memo: str | None = None) -> Transaction:
        """The negation of a held transaction. Its key is fixed, so it can be posted only once."""
        key = text_of(transaction_id, "The transaction id") or ""
        if not (entries := self.held([key]).get(key)):
            raise InputError(
                f"The ledger has no transaction {transaction_id!r}. Give the key it was posted "
                "under; `recon explain REFERENCE` shows it."
            )
        entries.sort(key=lambda entry: entry.ledger_entry_id)
        legs = [Leg(e.account, -e.amount, e.external_ref, e.currency) for e in entries]
        return Transaction(reversal_key(key), when, legs, corrects=key, memo=memo)

    def reverse(self, transaction_id: str, when: When | None, memo: str | None) -> Posted:
        """Undated, it is posted now, unless it has been: doing it twice posts once."""
        if when is None:
            key = reversal_key(transaction_id)
            earlier = self.held([key]).get(key)
            when = earlier[0].occurred_at if earlier else datetime.now(UTC)
        return self.post([self.reversal(transaction_id, when, memo)], chart_only=False)

    def _append(
        self, snapshot: Snapshot, checked: list[list[Entry]], refund_of: dict[str, str]
    ) -> int:
        lookup, new = self._lookup_for(snapshot), {}
        held = lookup.entries({entries[0].transaction_id for entries in checked})
        for entries in checked:
            key = entries[0].transaction_id
            if key not in held:
                held[key] = new[key] = entries
            elif content_of(held[key]) != content_of(entries):
                raise key_in_use(key)
        if not new:
            return 0
        legs = [entry for entries in new.values() for entry in entries]
        first = min(legs, key=lambda entry: entry.occurred_us)
        refuse_closed(snapshot, f"Transaction {first.transaction_id!r}", first.occurred_us)
        refuse_over_refunds(
            lookup, list(new.values()), {k: ref for k, ref in refund_of.items() if k in new}
        )
        if any(abs(leg.amount) >= _HUGE for leg in legs):
            refuse_overflow(snapshot, legs)
        self.store.journal.append_post(legs)
        return len(new)

    def _lookup_for(self, snapshot: Snapshot) -> Lookup:
        if self._lookup is None or self._lookup.state != state_of(snapshot):
            self._lookup = Lookup(snapshot)
        return self._lookup


def reversal_key(transaction_id: str) -> str:
    return f"reverse-{transaction_id}"


def refuse_external(settings: Settings) -> None:
    if settings.ledger.external or settings.ledger.extract:
        raise RefusedError(
            "Nothing was posted: under [ledger], recon.toml says that the ledger is kept "
            "elsewhere. Book the entry there, and ingest the next export."
        )


def key_in_use(key: str) -> RefusedError:
    return RefusedError(
        f"Nothing was posted: the key {key!r} is already in use, with other content. "
        "To change a transaction, reverse it and post the right one under a new key."
    )
