"""Which gateways there are, and the ledger's settings that follow from all of them."""

import re
from collections import defaultdict

from recon.model.errors import InputError
from recon.model.returning import MARKED_REFERENCE
from recon.model.sql import Connection
from recon.model.sync_settings import FeedName
from recon.setup import accounts, references
from recon.setup.draft import Draft
from recon.setup.exports import Export
from recon.setup.start import Beginning, find_start
from recon.setup.traces import Books, Traces


class Ledger:
    """What the gateways show of the one ledger that they share."""

    def __init__(self, con: Connection, draft: Draft, books: Books) -> None:
        self.con, self.draft, self.books = con, draft, books
        self.feeds: dict[FeedName, list[Export]] = {}
        self.unquoted_ids: set[str] = set()  # of gateways whose lines it does not seem to quote
        self._beginnings: list[Beginning] = []
        self._patterns: list[str] = []
        self._payout_patterns: list[str] = []
        self._refunds: dict[str, str] = {}

    def add_gateways(self, exports: list[Export]) -> None:
        groups = defaultdict(list)
        for export in exports:
            groups[export.feed.gateway or "", export.maker].append(export)
        for (stated, maker), own in sorted(groups.items()):
            is_alone = sum(name == stated for name, _ in groups) == 1
            self._add_format(stated if stated and is_alone else maker, own)
        self._finish()

    def _add_format(self, name: str, exports: list[Export]) -> None:
        """Files of one format are of several gateways, if each has an account of its own."""
        traces = Traces(self.con, self.books, exports)
        if len(exports) > 1 and len({*traces.shown("payout"), *traces.shown("quoted")}) > 1:
            groups = defaultdict(list)
            for export in exports:
                found = accounts.clearing_candidates(Traces(self.con, self.books, [export]))
                groups[found[0] if len(found) == 1 else ""].append(export)
            if len(groups) > 1 and "" not in groups:
                for account, own in sorted(groups.items()):
                    slug = re.sub(r"\W+", "_", account).strip("_").lower()
                    self._add(slug, own, Traces(self.con, self.books, own))
                return
            traces = Traces(self.con, self.books, exports)
        self._add(name, exports, traces)

    def _add(self, name: str, exports: list[Export], traces: Traces) -> None:
        draft, found = self.draft, accounts.clearing_candidates(traces)
        account = found[0] if len(found) == 1 else None
        stated = {k[1]: v for k, v in draft.given.items() if k[2:] == ("clearing_account",)}
        if name not in stated:
            name = next((n for n, its in stated.items() if its == account), name)
        table, account = ("gateways", name), stated.get(name, account)
        self.feeds.setdefault(FeedName("settlements", name), []).extend(exports)
        if not account:
            accounts.ask_clearing(draft, table, traces, self.books)
            return
        if account not in self.books.accounts:
            listed = ", ".join(map(repr, found or self.books.accounts[:20]))
            raise InputError(f"The ledger has no account {account!r}. Name one like {listed}.")
        draft.find(
            (*table, "clearing_account"), account, accounts.clearing_evidence(traces, account)
        )
        others = [a for a in self.books.accounts if a != account]
        banks = accounts.find_bank(draft, table, traces, others)
        accounts.find_fees(draft, table, traces, [a for a in others if a not in banks])
        if refunds := accounts.refund_account(traces, others):
            self._refunds[refunds] = f"has {traces.shown('refund', 'opposite')[refunds]:,} refunds"
        patterns = references.find_style(self.con, draft, table, traces, account)
        if patterns is None:
            self.unquoted_ids |= {id for (id,) in self.con.execute("SELECT id FROM ids").fetchall()}
        self._patterns += patterns or ()
        self._payout_patterns += references.payout_patterns(self.con)
        self._beginnings.append(Beginning.of(self.con, name, account))

    def _finish(self) -> None:
        draft = self.draft
        draft.find(("ledger", "external"), True, "it came as an export, so it is kept elsewhere")
        is_alone = {own.account for own in self._beginnings} >= set(self.books.accounts)
        if is_alone and not self.books.has_reports:  # which say so themselves
            draft.find(("ledger", "extract"), True, "its files have no other account")
        if self._refunds:
            evidence = ", and ".join(self._refunds.values())
            draft.find(("ledger", "refund_accounts"), list(self._refunds), evidence)
        quoted = list(dict.fromkeys(self._patterns + self._payout_patterns))
        whose = {
            "that recon's own adjustments quote": [MARKED_REFERENCE] * self.books.takes_imports,
            "that the ledger quotes": quoted,
        }
        if patterns := [pattern for own in whose.values() for pattern in own]:
            evidence = f"the ids {', and '.join(words for words, own in whose.items() if own)}"
            draft.find(("ledger", "reference_pattern"), patterns, f"{evidence} in memos")
        find_start(draft, self.books, self._beginnings)
