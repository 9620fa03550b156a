"""From files and whatever settings were given, to all settings and each feed's files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from recon.model.errors import InputError
from recon.model.progress import Progress
from recon.model.returning import MARKED_REFERENCE
from recon.model.settings import parse_settings
from recon.model.sql import Connection, Steps
from recon.model.sync_settings import FeedName, split_sync
from recon.setup import accounts, reading, references
from recon.setup.draft import Draft, Key, UnsettledError, dotted, nested
from recon.setup.exports import Export, Sorter, UnreadError, view
from recon.setup.start import Beginning, find_start
from recon.setup.traces import Books, Traces
from recon.store.inputs import Named
from recon.store.tables import book_connection

_steps = Steps(__file__)
# Any zone but UTC makes the readers tell which files have times with no zone.
_STAND_IN_ZONE = "Europe/London"
_WHICH_ZONE = (
    "In which time zone do the company's days begin? Give its IANA name, such as America/New_York."
)


def survey(
    files: Sequence[Named], draft: Draft, scratch: Path, state: Progress
) -> dict[FeedName, list[Named]]:
    """Complete the draft, or raise ``UnsettledError`` with all that the files leave open."""
    draft.ask(("timezone",), _WHICH_ZONE, form="ZONE")
    sorter = _sorter(draft, scratch)
    con, exports = sorter.con, _sorted(sorter, draft, files, state)
    state.step = "comparing the files"
    of = {t: [e for e in exports if e.feed.table == t] for t in ("settlements", "ledger", "bank")}
    weighed = {e.file: reading.weigh(con, e, exports) for own in of.values() for e in own}
    if not (books := Books.of(con, of["ledger"], sorter.settings.zone)):
        raise InputError(f"{of['ledger'][0].name} has no entries. Export other dates.")
    feeds = _gateways(con, draft, books, of["settlements"])
    feeds = {FeedName("ledger"): of["ledger"], **feeds, FeedName("bank"): of["bank"]}
    for feed, own in feeds.items():
        reading.settle(draft, _table(feed), own, [w for e in own for w in weighed[e.file]])
    draft.require_answers()
    return {feed: [export.file for export in own] for feed, own in feeds.items() if own}


def _sorter(draft: Draft, scratch: Path) -> Sorter:
    """Only the settings for reading count yet, since the others may be incomplete."""
    tables = nested({("timezone",): _STAND_IN_ZONE} | draft.given)
    gateways = tables.get("gateways", {})
    for name, table in gateways.items() if isinstance(gateways, dict) else ():
        if isinstance(table, dict):
            unread = {"clearing_account": f"{name} clearing", "opening": {}, "opening_items": []}
            gateways[name] = table | unread
    settings = parse_settings(tables, "The settings")
    con = book_connection(settings)
    _steps.run(con, "macros")
    return Sorter(con, settings, split_sync(tables, "")[1], list(gateways), scratch)


def _sorted(sorter: Sorter, draft: Draft, files: Sequence[Named], state: Progress) -> list[Export]:
    """Gateways' files go first, since their currencies are the ones to try on the others."""
    exports: dict[Named, Export] = {}
    refused: dict[Named, InputError] = {}
    for read in (sorter.as_settlements, sorter.as_ledger_or_bank):
        for file in (f for f in files if f not in exports and f not in refused):
            state.step = f"reading {file.name}"
            try:
                if export := read(file):
                    exports[file] = export
            except InputError as error:
                refused[file] = error
        if read == sorter.as_settlements:
            view(sorter.con, "lines", "settlements", [e.ways[0] for e in exports.values()])
            codes = sorter.con.execute("SELECT DISTINCT currency FROM lines ORDER BY 1").fetchall()
            sorter.currencies = [code for (code,) in codes] or sorter.currencies
    if unzoned := [e.name for e in exports.values() if "source_timezone" in e.ways[0].tried]:
        text = f"In which zone are the times in {' and '.join(unzoned[:3])}? They name none."
        zones = [draft.given.get(("timezone",), "the company's own"), "UTC"]
        draft.ask(("source_timezone",), f"{text} Mostly it is {' or '.join(zones)}.", form="ZONE")
    if refused:
        raise _refusal(draft, list(refused.values()))
    _require_both_sides(list(exports.values()), sorter.doubts)
    return list(exports.values())


def _refusal(draft: Draft, errors: list[InputError]) -> InputError:
    """Every file's fault at once. A reader says what to put in a recon.toml that is yet to be."""
    said = [
        f"{error}\nHere, give that table's settings as {dotted(_table(error.feed))}.KEY=VALUE."
        if isinstance(error, UnreadError) and " = " in str(error)
        else str(error)
        for error in errors
    ]
    asked = [str(UnsettledError(draft.questions.values()))] if draft.questions else []
    return InputError("\n\n".join([*said, *asked]))


def _require_both_sides(exports: list[Export], doubts: list[str]) -> None:
    tables = {export.feed.table for export in exports}
    needed = {"ledger": "the ledger", "settlements": "a gateway"}
    if lacking := [words for table, words in needed.items() if table not in tables]:
        taken = "; ".join(f"{e.name} as {e.feed.table}" for e in exports[:10])
        why = f"\n\nAs a ledger: {doubts[0]}" if doubts and "ledger" not in tables else ""
        raise InputError(
            f"No file is an export of {' or of '.join(lacking)}, and the settings are worked out "
            f"by comparing the two. Add one. These were read: {taken}.{why}"
        )


def _table(feed: FeedName) -> Key:
    return ("gateways", feed.gateway or "default") if feed.table == "settlements" else (feed.table,)


def _gateways(
    con: Connection, draft: Draft, books: Books, exports: list[Export]
) -> dict[FeedName, list[Export]]:
    groups = defaultdict(list)
    for export in exports:
        groups[export.feed.gateway or "", export.maker].append(export)
    ledger = _Ledger(con, draft, books)
    for (stated, maker), own in sorted(groups.items()):
        is_alone = sum(name == stated for name, _ in groups) == 1
        ledger.add_gateways(stated if stated and is_alone else maker, own)
    ledger.finish()
    return ledger.feeds


class _Ledger:
    """What the gateways show of the one ledger that they share."""

    def __init__(self, con: Connection, draft: Draft, books: Books) -> None:
        self.con, self.draft, self.books = con, draft, books
        self.feeds: dict[FeedName, list[Export]] = {}
        self._beginnings: list[Beginning] = []
        self._patterns: list[str] = []
        self._payout_patterns: list[str] = []
        self._refunds: dict[str, str] = {}

    def add_gateways(self, name: str, exports: list[Export]) -> None:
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
        self._patterns += references.find_style(self.con, draft, table, traces, account)
        self._payout_patterns += references.payout_patterns(self.con)
        self._beginnings.append(Beginning.of(self.con, name, account))

    def finish(self) -> None:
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
