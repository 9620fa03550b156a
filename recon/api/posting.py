"""The book as a ledger: posting, reversing and balances."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from recon.api.running import Running
from recon.ledger import Posted, Poster, Transaction
from recon.ledger.balances import AccountBalance, balances, trial_balance
from recon.ledger.bulk import post_frame
from recon.ledger.poster import reversal_key
from recon.ledger.postings import Postings
from recon.model.calendars import When, parse_when
from recon.store.snapshot import Snapshot
from recon.store.store import Store

if TYPE_CHECKING:
    import polars as pl


class Posting(Running):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.poster = Poster(store)

    def post(self, what: Transaction | Iterable[Transaction] | pl.DataFrame) -> Posted:
        """Append one transaction, several, or a frame of legs: all of them, or none.

        A key that the book holds is skipped if its content is the same, and refused if not.
        """
        if not isinstance(what, Transaction | list):
            import polars as pl

            if isinstance(what, pl.DataFrame):
                with self.poster.turn:
                    return post_frame(self.store, what)
        posted = self.poster.post(what if isinstance(what, Iterable) else [what])
        self.poster.tidy()
        return posted

    def postings(self, gateway: str | None = None) -> Postings:
        """Ready-made transactions for a gateway: ``book.post(book.postings().payout(...))``."""
        return Postings(self.settings, gateway)

    def reverse(
        self, transaction_id: str, at: When | None = None, *, memo: str | None = None
    ) -> Posted:
        """Post a transaction's negation, by default dated now. Doing it twice posts once."""
        if at is None:
            key = reversal_key(transaction_id)
            earlier = self.poster.held([key]).get(key)
            at = earlier[0].occurred_at if earlier else datetime.now(UTC)
        return self.poster.post([self.poster.reversal(transaction_id, at, memo)], chart_only=False)

    def balances(self, as_of: When | None = None) -> pl.DataFrame:
        """One row an account and currency, now, or at a time, or at the end of a date."""
        return _frame(balances(*self._standing(as_of)))

    def trial_balance(self, as_of: When | None = None) -> pl.DataFrame:
        """Each account's balance in a ``debit`` or a ``credit`` column, both positive."""
        import polars as pl

        rows = _frame(trial_balance(*self._standing(as_of)))
        balance = pl.col("balance")
        return rows.select(
            "account", "kind", "currency", debit=balance.clip(0), credit=(-balance).clip(0)
        )

    def at_gateways(self, as_of: When | None = None) -> pl.DataFrame:
        """How much money is at each gateway: by the ledger, and by the gateway's own lines."""
        import polars as pl

        heads = {"gateway": pl.String, "currency": pl.String}
        sums = {"ledger_balance": pl.Int64, "gateway_balance": pl.Int64}
        bridges = self.reconcile(as_of, remember=False).result.bridges()
        return pl.DataFrame([{k: b[k] for k in heads | sums} for b in bridges], heads | sums)

    def _standing(self, as_of: When | None) -> tuple[Snapshot, datetime]:
        """The rows whose balances stand at that moment."""
        return self.snapshot(), parse_when(as_of, self.settings.zone)


def _frame(rows: list[AccountBalance]) -> pl.DataFrame:
    import polars as pl

    names = dict.fromkeys(("account", "kind", "currency"), pl.String)
    sums = dict.fromkeys(("entries", "debits", "credits", "balance"), pl.Int64)
    return pl.DataFrame([vars(row) for row in rows], names | sums)
