"""From files and whatever settings were given, to all settings and each feed's files."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import Any

from recon.model.errors import InputError
from recon.model.progress import Progress
from recon.model.settings import parse_settings
from recon.model.sql import Steps
from recon.model.sync_settings import FeedName, split_sync
from recon.setup import reading
from recon.setup.columns import column_with
from recon.setup.draft import Draft, Key, UnsettledError, dotted, nested
from recon.setup.exports import Export, Sorter, UnreadError, view
from recon.setup.gateways import Ledger
from recon.setup.traces import Books
from recon.store.inputs import Named
from recon.store.tables import book_connection

Feeds = dict[FeedName, list[Named]]

_steps = Steps(__file__)
_COLUMN = ("ledger", "reference_column")
# Any zone but UTC makes the readers tell which files have times with no zone.
_STAND_IN_ZONE = "Europe/London"
_WHICH_ZONE = (
    "In which time zone do the company's days begin? Give its IANA name, such as America/New_York."
)


def survey(
    files: Sequence[Named], given: dict[Key, Any], scratch: Path, state: Progress
) -> tuple[Draft, Feeds]:
    """Raises ``UnsettledError`` with all that the files leave open."""
    feeds, column = _survey(files, draft := Draft(given), scratch, state)
    if column and _COLUMN not in given:
        other = Draft(given | {_COLUMN: column})
        with suppress(InputError):
            other_feeds, unread = _survey(files, other, scratch, state)
            if not unread:
                del other.given[_COLUMN]
                other.find(_COLUMN, column, "the gateway's ids are in this column")
                draft, feeds = other, other_feeds
    draft.require_answers()
    return draft, feeds


def _survey(
    files: Sequence[Named], draft: Draft, scratch: Path, state: Progress
) -> tuple[Feeds, str | None]:
    """Each feed's files; and a column of the ledger to try, if too few ids were found."""
    draft.ask(("timezone",), _WHICH_ZONE, form="ZONE")
    sorter = _sorter(draft, scratch)
    con, exports = sorter.con, _sorted(sorter, draft, files, state)
    state.step = "comparing the files"
    of = {t: [e for e in exports if e.feed.table == t] for t in ("settlements", "ledger", "bank")}
    weighed = {e.file: reading.weigh(con, e, exports) for own in of.values() for e in own}
    if not (books := Books.of(con, of["ledger"], sorter.settings.zone)):
        raise InputError(f"{of['ledger'][0].name} has no entries. Export other dates.")
    ledger = Ledger(con, draft, books)
    ledger.add_gateways(of["settlements"])
    feeds = {FeedName("ledger"): of["ledger"], **ledger.feeds, FeedName("bank"): of["bank"]}
    for feed, own in feeds.items():
        reading.settle(draft, _table(feed), own, [w for e in own for w in weighed[e.file]])
    ids, encoding = ledger.unquoted_ids, sorter.settings.ledger.encoding
    column = column_with(ids, of["ledger"][0], encoding) if ids else None
    return {feed: [export.file for export in own] for feed, own in feeds.items() if own}, column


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
    _refuse_two_ledgers(list(exports.values()))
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


def _refuse_two_ledgers(exports: list[Export]) -> None:
    reports = [(export, export.reading.report) for export in exports if export.reading.report]
    for (one, own), (other, its) in combinations(reports, 2):
        overlap = own.first_day <= its.last_day and its.first_day <= own.last_day
        if overlap and one.reading.format != other.reading.format:
            raise InputError(
                f"{one.name} and {other.name} are two kinds of report on the same days, so entries "
                "would count twice. Give one, best the one with every account and its balance."
            )


def _table(feed: FeedName) -> Key:
    return ("gateways", feed.gateway or "default") if feed.table == "settlements" else (feed.table,)
