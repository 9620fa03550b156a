"""A query's result as Parquet, CSV or a workbook. Text stays text when a spreadsheet opens it."""

from __future__ import annotations

import io
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from recon.model.errors import InputError
from recon.model.money import exponents
from recon.model.sql import Connection, frame, quoted
from recon.model.zones import Zone

EXCEL_ROWS = 1_048_575
_EXCEL_TEXT = 32_767
_EXCEL_DIGITS = 15
# The amounts of a break, each with the column that holds its currency.
_MONEY = {
    "difference": "currency",
    "ledger_amount": "currency",
    "gateway_amount": "gateway_currency",
}
_WIDTHS = {"explanation": 80, "remedy": 60, "description": 40, "memo": 40}
# A spreadsheet runs a cell that starts like this. Reading a canonical CSV removes the apostrophe.
_FORMULA = r"^('*[=+\-@\t\r])"
# Each spares most rows a slow step: the regular expression, and the time zone library. A longer IN
# list would be planned as a join, and written by one thread.
_CSV_FORMS = {
    "VARCHAR": "CASE WHEN ascii({0}) <= ascii('-') OR ascii({0}) IN (ascii('='), ascii('@')) "
    "THEN regexp_replace({0}, $formula, '''\\1') ELSE {0} END",
    "TIMESTAMP WITH TIME ZONE": "make_timestamp(epoch_us({0})) || '+00'",
}


def write_table(con: Connection, query: str, path: Path, name: str) -> int:
    writers = {".parquet": _parquet, ".csv": _csv, ".xlsx": _workbook}
    if path.suffix.lower() not in writers:
        raise InputError(f"{path}: unknown kind of file. End its name in .parquet, .csv or .xlsx.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist. Create it first.")
    with drafted(path) as draft:
        return writers[path.suffix.lower()](con, query, draft, name)


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Where to write, so that whoever opens ``path`` sees the old file or all of the new."""
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _parquet(con: Connection, query: str, path: Path, name: str) -> int:
    copy = f"COPY ({query}) TO $path (FORMAT parquet)"
    return int(con.execute(copy, {"path": str(path)}).fetchall()[0][0])


def _csv(con: Connection, query: str, path: Path, name: str) -> int:
    columns = [
        f"{_CSV_FORMS.get(kind, '{0}').format(quoted(column))} AS {quoted(column)}"
        for column, kind, *_ in con.execute(f"DESCRIBE {query}").fetchall()
    ]
    select = f"SELECT {', '.join(columns)} FROM ({query})"
    copy = f"COPY ({select}) TO $path (FORMAT csv, PRESERVE_ORDER true)"
    return int(con.execute(copy, {"path": str(path), "formula": _FORMULA}).fetchall()[0][0])


def _workbook(con: Connection, query: str, path: Path, name: str) -> int:
    from xlsxwriter import Workbook

    count = int(con.execute(f"SELECT count(*) FROM ({query})").fetchall()[0][0])
    if count > EXCEL_ROWS:
        raise InputError(f"A sheet holds {EXCEL_ROWS:,} rows, not {count:,}. Use .csv or .parquet.")
    zone = Zone(con.execute("SELECT getvariable('timezone')").fetchall()[0][0])
    rows = frame(con, query)
    # People read the breaks, so those get major units and Excel's own times. Canonical rows must
    # read back as they were, and an Excel time has neither a zone nor microseconds.
    in_major = _MONEY if "break_id" in rows.columns[:1] else {}

    def shown(value: object) -> object:
        if not isinstance(value, datetime):
            return value
        local = value.astimezone(zone)
        return local.replace(tzinfo=None) if in_major else local.isoformat(" ", "microseconds")

    with Workbook(packed := io.BytesIO(), {"constant_memory": True}) as book:
        sheet = _Sheet(book, name, rows.columns, count)
        for number, row in enumerate(rows.iter_rows(named=True), 1):
            for place, (column, value) in enumerate(row.items()):
                sheet.write(
                    number,
                    place,
                    shown(value),
                    row[in_major[column]] if column in in_major else None,
                )
    path.write_bytes(packed.getbuffer())  # apart, so that a full disk is one plain error
    return count


class _Sheet:
    def __init__(self, book: Any, name: str, columns: list[str], count: int) -> None:
        self.sheet = book.add_worksheet(name)
        self.text = book.add_format({"num_format": "@"})
        self.day = book.add_format({"num_format": "yyyy-mm-dd"})
        self.time = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self.money = {
            n: book.add_format({"num_format": f"#,##0{'.' * bool(n)}{'0' * n}"}) for n in range(5)
        }
        header = book.add_format({"bold": True, "bg_color": "#1f2a44", "font_color": "#ffffff"})
        for place, column in enumerate(columns):
            self.sheet.set_column(place, place, _WIDTHS.get(column, 22))
            self.sheet.write_string(0, place, column, header)
        self.sheet.freeze_panes(1, 1)
        self.sheet.autofilter(0, 0, count, len(columns) - 1)

    def write(self, row: int, column: int, value: object, currency: str | None) -> None:
        if isinstance(value, date):
            style = self.time if isinstance(value, datetime) else self.day
            self.sheet.write_datetime(row, column, value, style)
        elif isinstance(value, int):
            exponent = exponents()[currency] if currency else 0
            number = Decimal(value).scaleb(-exponent)
            if abs(value) < 10**_EXCEL_DIGITS:
                self.sheet.write_number(
                    row, column, number, self.money[exponent] if currency else None
                )
            else:  # Excel would round it
                self.sheet.write_string(row, column, str(number), self.text)
        elif isinstance(value, str) and len(value) > _EXCEL_TEXT:
            raise InputError(
                f"Row {row} holds text of {len(value):,} characters, and a cell holds "
                f"{_EXCEL_TEXT:,}. Use .csv or .parquet."
            )
        elif value is not None:
            self.sheet.write_string(row, column, str(value), self.text)
