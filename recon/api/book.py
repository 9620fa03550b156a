"""A book: each method hands its work to the layer that does it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from recon.api.closing_status import CloseStatus, close_status
from recon.api.desk import Desk
from recon.api.failed_sources import failed_sources
from recon.api.ingested import Ingested, batches_table
from recon.api.page import Block, Page
from recon.api.run import Run
from recon.api.verification import Verification, verify_book
from recon.closing import changes, setting_changes
from recon.closing.approval import Signer
from recon.closing.blockers import CloseRefusedError
from recon.closing.pack import write_pack
from recon.closing.records import Marker, closed_periods, closes_of, standing_at
from recon.closing.sample import SIZE, Sample
from recon.ledger import Posted, Poster, Transaction, balances
from recon.ledger.bulk import post_frame
from recon.ledger.postings import Postings
from recon.matching.result import Result
from recon.matching.stored import Alert
from recon.model.calendars import When, parse_date, parse_when, refuse_future
from recon.model.errors import InputError
from recon.model.money import LIMIT_MINOR, currency_code
from recon.model.schemas import TableName
from recon.model.settings import Settings
from recon.review.actions import person
from recon.review.notes import has_notes, open_notes
from recon.review.runs import Runs
from recon.review.view import View
from recon.store import ingest
from recon.store.inputs import Inputs, is_database, listed
from recon.store.manifest import Balance
from recon.store.snapshot import Snapshot
from recon.store.store import Store

if TYPE_CHECKING:
    import polars as pl

    from recon.sync.job import Synced


class Book(Page):
    """A folder that holds a company's settings, files, rows and journal."""

    def __init__(self, store: Store) -> None:
        self.store, self._poster, self._runs = store, Poster(store), Runs(store)

    @property
    def folder(self) -> Path:
        return self.store.folder

    @property
    def settings(self) -> Settings:
        return self.store.settings

    def snapshot(self) -> Snapshot:
        """The book now. If a setting for reading files has changed, they are read again first."""
        return ingest.current(self.store)

    def ingest_ledger(
        self, source: Inputs, *, through: str | date | None = None, supersede: bool = False
    ) -> Ingested:
        """Take in a path, a glob, a Polars frame, a PostgreSQL URL, or a list of them."""
        sources = listed(source)
        if through is None and any(map(is_database, sources)):  # a live ledger reaches today
            through = datetime.now(self.settings.zone).date()
        return self._ingest("ledger", sources, None, through, supersede)

    def ingest_settlements(
        self,
        source: Inputs,
        *,
        gateway: str | None = None,
        through: str | date | None = None,
        supersede: bool = False,
    ) -> Ingested:
        """``through`` says that the feed is complete to that date, though its rows end sooner."""
        name = self.settings.gateway_name(gateway)
        return self._ingest("settlements", source, name, through, supersede)

    def ingest_bank(
        self, source: Inputs, *, through: str | date | None = None, supersede: bool = False
    ) -> Ingested:
        return self._ingest("bank", source, None, through, supersede)

    def retract(self, batch: int) -> Ingested:
        """Take a batch back. Rows that a later batch also brought stay."""
        return self._with_late_changes(Ingested.of(ingest.retract(self.store, batch)))

    def record_balance(
        self, day: str | date, amount: int, currency: str, *, gateway: str | None = None
    ) -> Balance:
        """Record, in minor units, what the gateway says that it held at the end of a day."""
        if type(amount) is not int or abs(amount) > LIMIT_MINOR:
            raise InputError(f"{amount!r} is not a 64-bit whole number. Give minor units: 2813.")
        name = self.settings.gateway_name(gateway)
        balance = Balance(name, parse_date(day), currency_code(currency), amount)
        refuse_future("The balance", balance.day, self.settings.zone)
        self.store.journal.append("balance", balance)
        return balance

    def ingests(self) -> list[Ingested]:
        """The batches that the book holds, oldest first."""
        return [Ingested.of(batch) for batch in self.store.snapshot().manifest.batches.values()]

    @property
    def batches(self) -> pl.DataFrame:
        import polars as pl

        return pl.DataFrame(self.ingests(), infer_schema_length=None)

    def reconcile(
        self,
        as_of: When | None = None,
        *,
        remember: bool = True,
        from_scratch: bool = False,
        every_row: bool = False,
    ) -> Run:
        """Judge the book as of now, or of a time, or of the end of a date.

        With ``remember`` it becomes the last run. ``from_scratch`` ignores the stored run, and
        ``every_row`` also sends the plain pairs through every step, so that ``run.sql`` shows them
        there. Neither changes the result.
        """
        snapshot = self.snapshot()
        moment = parse_when(as_of, snapshot.settings.zone)
        options = {
            "from_scratch": from_scratch or every_row,
            "remember": remember and not every_row,
        }
        result = self._runs.judge(snapshot, moment, every_row=every_row, **options)
        if remember:
            setting_changes.record(self.store, snapshot.settings)
        return self._run(result)

    def sync(self, as_of: When | None = None) -> Synced:
        """Fetch what is new from each ``source``, ingest it, run, write the report and notify."""
        from recon.sync.job import sync

        return sync(self, as_of)

    def last_run(self) -> Run:
        """The last run, on the rows and settings that it had. With none yet, a run as of now."""
        return self._run(self._runs.last())

    def current_run(self) -> Run:
        """The last run with today's decisions; or a new one, if rows or settings have changed.

        It is what to look at between runs, and leaves the last run as it is.
        """
        return self._run(self._runs.current())

    @property
    def has_changed(self) -> bool:
        """Whether the book or its settings have changed since the last run."""
        return self._runs.has_changed()

    def post(self, what: Transaction | Iterable[Transaction] | pl.DataFrame) -> Posted:
        """Append one transaction, several, or a frame of legs: all of them, or none.

        A key that the book holds is skipped if its content is the same, and refused if not.
        """
        if not isinstance(what, Transaction | list):
            import polars as pl

            if isinstance(what, pl.DataFrame):
                with self._poster.turn:
                    return post_frame(self.store, what)
        posted = self._poster.post(what if isinstance(what, Iterable) else [what])
        self._poster.tidy()
        return posted

    def postings(self, gateway: str | None = None) -> Postings:
        """Ready-made transactions for a gateway: ``book.post(book.postings().payout(...))``."""
        return Postings(self.settings, gateway)

    def reverse(
        self, transaction_id: str, at: When | None = None, *, memo: str | None = None
    ) -> Posted:
        """Post a transaction's negation, by default dated now. Doing it twice posts once."""
        return self._poster.reverse(transaction_id, at, memo)

    def balances(self, as_of: When | None = None) -> pl.DataFrame:
        """One row an account and currency, now, or at a time, or at the end of a date."""
        return balances.as_frame(balances.balances(*standing_at(self.store, as_of)))

    def trial_balance(self, as_of: When | None = None) -> pl.DataFrame:
        """Each account's balance in a ``debit`` or a ``credit`` column, both positive."""
        return balances.in_two_columns(balances.trial_balance(*standing_at(self.store, as_of)))

    def at_gateways(self, as_of: When | None = None) -> pl.DataFrame:
        """How much money is at each gateway: by the ledger, and by the gateway's own lines."""
        import polars as pl

        heads = {"gateway": pl.String, "currency": pl.String}
        sums = {"ledger_balance": pl.Int64, "gateway_balance": pl.Int64}
        bridges = self.reconcile(as_of, remember=False).result.bridges()
        return pl.DataFrame([{k: b[k] for k in heads | sums} for b in bridges], heads | sums)

    def review(self, who: str | None = None, as_of: When | None = None) -> Desk:
        """A desk on the current run, or on a run as of a moment. Opening one changes nothing."""
        moment = None if as_of is None else parse_when(as_of, self.settings.zone)
        return Desk(View(self.store, self._runs, moment), self._poster, self._run, who)

    @property
    def decisions(self) -> pl.DataFrame:
        """Every decision, newest first, with its status in the current run."""
        return self.decisions_of(self.current_run())

    def decisions_of(self, run: Run) -> pl.DataFrame:
        """The decisions that a run rests on, with their status in it."""
        if not has_notes(run.result):  # a desk keeps those of its own run up to date
            open_notes(run.result, list(self._runs.log_at(run.result.snapshot).decisions.values()))
        return run.sql("FROM decisions ORDER BY decision DESC")

    @property
    def closes(self) -> list[Marker]:
        """The closed periods, oldest first."""
        return [close.marker for close in closes_of(self.store.snapshot())]

    def close(
        self,
        period: str,
        as_of: When | None = None,
        *,
        who: str | None = None,
        approve: bool = False,
    ) -> Marker:
        """Close a period, or return its marker if it is closed. A refusal lists ``blockers``.

        Where approvals are set, the first person's call is recorded as a request and refused as
        ``awaiting_approval``. A second person's, with ``approve``, closes the period.
        """
        status = self.close_status(period, as_of, close=True, who=who, approve=approve)
        if status.blockers or not status.marker:
            raise CloseRefusedError(status.period, status.blockers)
        return status.marker

    def close_status(
        self,
        period: str | None = None,
        as_of: When | None = None,
        *,
        close: bool = False,
        who: str | None = None,
        approve: bool = False,
        confirm: Callable[[str], object] | None = None,
    ) -> CloseStatus:
        """Where a period stands; by default, the next to close. Only ``close`` changes the book."""
        signer = Signer(person(who), approve) if close else None
        return close_status(self.store, self._runs.judge, period, as_of, signer, confirm)

    def late_changes(self) -> changes.Changes:
        """Entries of closed periods that have changed, and that nobody has carried forward."""
        return changes.late_changes(self.store, self.snapshot())

    def carry(
        self,
        why: str,
        who: str | None = None,
        *,
        confirm: Callable[[changes.Changes], object] | None = None,
    ) -> changes.Changes:
        """Carry the late changes into the open period, as a prior-period adjustment."""
        return changes.carry(self.store, person(who), why, confirm)

    def verify(self, period: str | None = None, *, against: Inputs | None = None) -> Verification:
        """Recompute every close, or one. ``against`` is a fresh export of the ledger, or a URL."""
        return verify_book(self.store, period, against)

    def audit_pack(
        self,
        period: str,
        folder: str | os.PathLike[str],
        report: Callable[[Path], Path] | None = None,
        *,
        sample: int = SIZE,
        seed: str | int | None = None,
    ) -> Marker:
        """Write the pack of a closed period, or of a run of them, and return the last marker.

        ``report`` renders a period's HTML into the folder it is given, which has the period's name.
        ``sample`` payments are traced, chosen by ``seed`` or else by the last seal.
        """
        closes = closed_periods(self.store.snapshot(), period)
        drawn = Sample(sample, closes[-1].seal if seed is None else str(seed))
        target = Path(folder).expanduser().absolute()
        write_pack(self.store, closes, target, self._runs.judge, drawn, report)
        return closes[-1].marker

    def blocks(self) -> list[Block]:
        batches = self.ingests()
        notes = [note for batch in batches for note in batch.notes]
        return [batches_table(self.settings.company or self.folder.name, batches), *notes]

    def _ingest(
        self,
        table: TableName,
        source: Inputs,
        gateway: str | None,
        through: str | date | None,
        supersede: bool,
    ) -> Ingested:
        day = None if through is None else parse_date(through)
        batch = ingest.ingest(
            self.store, table, source, gateway=gateway, through=day, supersede=supersede
        )
        return self._with_late_changes(Ingested.of(batch))

    def _with_late_changes(self, done: Ingested) -> Ingested:
        """Whoever changes a closed period hears of it then, and not at the next run."""
        snapshot = self.store.snapshot()
        if done.table == "ledger" and (late := changes.late_changes(self.store, snapshot)):
            done.notes.append(late.message)
        return done

    def _run(self, result: Result) -> Run:
        late = changes.late_changes(self.store, result.snapshot)
        alerts = [Alert("closed_period_changed", late.message)] if late else []
        return Run(
            result, [*failed_sources(self.store.journal, result.snapshot.seq), *alerts], self
        )


def open(folder: str | os.PathLike[str] | None = None) -> Book:
    """The book in ``folder``; by default in $RECON_BOOK, or else the current folder."""
    return Book(Store(Path(folder or os.environ.get("RECON_BOOK") or ".").expanduser()))
