"""From a file's first bytes to the reader that understands it."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

import duckdb

from recon.model.errors import InputError
from recon.model.sql import Connection
from recon.sources import decoding, delimited, parquet
from recon.sources.convert import convert
from recon.sources.plan import STEPS
from recon.sources.reading import Reading, Request
from recon.sources.unpack import unpack

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_JSON = re.compile(r"[\[\s]*\{|\[\]\s*$")
# By exact class: a damaged Parquet page raises the base class, and its other kinds are our bugs.
_UNREADABLE = (
    duckdb.Error,
    duckdb.InvalidInputException,
    duckdb.IOException,
    duckdb.ConversionException,
    duckdb.NotImplementedException,
    duckdb.OutOfRangeException,
)


def read_file(con: Connection, request: Request) -> Reading:
    try:
        with tempfile.TemporaryDirectory(prefix="recon-read-") as scratch:
            return _read(con, request, Path(scratch))
    except OSError as error:
        raise InputError(
            f"{request.name}: {error.strerror or error}. Check the path and the free disk space."
        ) from None
    except (duckdb.Error, UnicodeDecodeError) as error:
        # DuckDB's message may quote the damaged bytes, and then cannot be decoded itself.
        if isinstance(error, duckdb.Error) and type(error) not in _UNREADABLE:
            raise
        reason = str(error).splitlines()[0][:200]
        raise InputError(
            f"{request.name} cannot be read ({reason}). If it is damaged or cut off, "
            "export it again."
        ) from None


def _read(con: Connection, request: Request, scratch: Path) -> Reading:
    path, is_workbook = unpack(request, scratch)
    with path.open("rb") as file:
        magic = file.read(4)
    unpacked = replace(request, path=path)
    if magic == b"PAR1":
        if path == request.path and parquet.is_canonical(con, request):
            return Reading(path, "parquet")
        table, plan = parquet.open_table(con, unpacked)
    elif is_workbook or magic == _OLD_WORKBOOK:
        from recon.sources import workbook

        table, plan = workbook.open_table(con, unpacked, scratch)
    elif request.schema.name == "bank" and (reading := _statement(con, unpacked)):
        return reading
    elif _JSON.match(decoding.head(unpacked)):
        from recon.sources import documents

        table, plan = documents.open_table(con, unpacked, scratch)
    else:
        table, plan = delimited.open_table(con, unpacked, scratch)
    try:
        return convert(con, request, table, plan)
    except BaseException:
        request.out.unlink(missing_ok=True)
        raise
    finally:
        STEPS.run(con, "forget")


def _statement(con: Connection, request: Request) -> Reading | None:
    from recon.sources import bank

    return bank.read(con, request) if bank.recognises(decoding.head(request)) else None
