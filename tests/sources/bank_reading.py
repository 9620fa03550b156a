"""What the bank readers' tests share."""

import tempfile
from datetime import date
from functools import cache
from pathlib import Path

import polars as pl

from benchmarks.statement_files import Sheet
from recon.model.read_options import ReadOptions
from recon.model.schemas import BANK
from recon.model.sql import connect
from recon.sources import Request, bank

_connection = cache(connect)


def september(day):
    return date(2026, 9, day)


def sheet(*lines, first=1, last=3, **details):
    """Each line is (day of September, cents), then perhaps a reference and a text."""
    whole = [(september(day), cents, *(*words, "", "")[:2]) for day, cents, *words in lines]
    return Sheet(whole, september(first), september(last), **details)


def read(content, **options):
    """The rows and the statements of a file's text or bytes."""
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "kept"), Path(folder, "rows.parquet")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        reading = bank.read(
            _connection(), Request(BANK, path, "b.txt", out, ReadOptions(**options))
        )
        return pl.read_parquet(out.read_bytes()), reading.statements


def rows(content, **options):
    return read(content, **options)[0]


def amounts(content, **options):
    return rows(content, **options)["amount"].to_list()


def ids(content):
    return set(rows(content)["bank_line_id"])
