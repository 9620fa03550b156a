"""What a reader is asked, and what it answers."""

import json
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from recon.model.errors import ReadError
from recon.model.read_options import Mapping, ReadOptions
from recon.model.schemas import Schema

# Raise it when a reader is corrected: every book then reads its kept files again.
READERS_VERSION = 1


@dataclass(frozen=True)
class Request:
    schema: Schema
    path: Path  # may be a kept copy, whose own name says nothing about the format
    name: str  # the user's name for the file, for messages and for its suffix
    out: Path  # where to write the canonical Parquet
    options: ReadOptions = field(default_factory=ReadOptions)
    mappings: dict[str, Mapping] = field(default_factory=dict)
    timezone: str = "UTC"  # the book's: a date with no time falls on that date here
    as_is: bool = False  # the caller will check the text of a Parquet file that looks canonical
    is_extract: bool = False  # each row of a report by account is to be a leg by itself


@dataclass(frozen=True)
class Statement:
    """A stretch of one account that the file covers whole, with the balances that it states."""

    account: str | None
    currency: str
    first_day: date
    last_day: date
    opening: int | None = None
    closing: int | None = None


@dataclass(frozen=True)
class Report:
    """An accounting package's word on some days and accounts: these entries, and no others."""

    source: str
    first_day: date
    last_day: date
    accounts: tuple[str, ...]
    openings: tuple[tuple[str, str, int], ...] = ()  # account, currency and balance on the eve
    is_partial: bool = False  # its rows are not the whole ledger, so they need not balance


@dataclass(frozen=True)
class Unclassed:
    """Lines whose word for their kind is not known. They are kept as adjustments."""

    word: str
    currency: str
    rows: int
    amount: int
    may_be_payout: bool


@dataclass(frozen=True)
class Reading:
    """A file's checked rows.

    ``rows`` is ``Request.out``, holding every column of the schema. Or it is ``Request.path``:
    with ``as_is``, a Parquet file that looks canonical is not written again, and may lack optional
    columns.

    The number that a person would look for in the file is the column ``source_row``. Numbering
    rows would keep DuckDB to one thread, so where they simply count up from ``first_row`` that
    column is left out.
    """

    rows: Path
    format: str
    statements: tuple[Statement, ...] = ()
    first_row: int = 1
    left_out: dict[str, int] = field(default_factory=dict)  # rows, by their reason
    unclassed: tuple[Unclassed, ...] = ()
    report: Report | None = None


def shown(value: str) -> str:
    """A value from a file, short enough for a message."""
    return repr(value if len(value) <= 60 else value[:60] + "...")


def bad_row(request: Request, row: int, problem: str, wants: str | None = None) -> ReadError:
    return ReadError(f"{request.name}, row {row}: {problem}", wants)


def feed_table(request: Request) -> str:
    """Where in recon.toml this file's settings go."""
    name = request.schema.name
    return "the gateway's table" if name == "settlements" else f"[{name}]"


def unknown_status(request: Request, word: str) -> str:
    quoted = json.dumps(word[:60], ensure_ascii=False)
    return (
        f"nothing says whether {shown(word)} means that the money moved. In "
        f'{feed_table(request)}, set statuses = {{ {quoted} = "booked" }} if it does, and '
        '"unbooked" if not.'
    )
