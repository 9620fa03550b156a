"""CSV and its relatives: finding the header, and reading the rows under it."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count, islice
from operator import itemgetter
from pathlib import Path

from recon.model.errors import InputError
from recon.model.sql import Connection
from recon.sources import limits
from recon.sources.decoding import decoded, is_utf8, undecodable
from recon.sources.plan import Header, Plan, Table, exact_path
from recon.sources.reading import Request, bad_row
from recon.sources.recognise import recognise
from recon.sources.words import literal

_DELIMITERS = ",;\t|"
_HEAD_CHARACTERS = 2**18
# A noncharacter, so no real text holds it.
_BETWEEN_CELLS = "\uffff"


def open_table(con: Connection, request: Request, scratch: Path) -> tuple[Table, Plan]:
    with decoded(request) as file:
        head = file.read(_HEAD_CHARACTERS)
    if "\0" in head[:1000]:
        raise undecodable(request)
    (delimiter, header_row), plan = recognise(request, _candidates(head))
    _check_line_length(request)
    with request.path.open("rb") as raw:
        raw.seek(-min(4, request.path.stat().st_size), io.SEEK_END)
        ends_in_mid_line = not raw.read().rstrip(b"\0 ").endswith((b"\n", b"\r"))
    lines = head.replace("\r\n", "\n").rstrip()
    is_tidy = header_row == 1 and "\n\n" not in lines and "\r" not in lines
    table = Table(
        plan.header,
        numbered=partial(_numbered, request, plan.header, delimiter, header_row, scratch),
        stream=_stream(request, plan.header, delimiter) if is_tidy and is_utf8(request) else None,
        first_row=2,
        ends_in_mid_line=ends_in_mid_line,
    )
    return table, plan


def _candidates(head: str) -> Iterator[tuple[tuple[str, int], list[str]]]:
    for delimiter in _DELIMITERS:
        rows = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            for number, row in enumerate(islice(rows, limits.TITLE_ROWS + 1), 1):
                yield (delimiter, number), row


def _stream(request: Request, header: Header, delimiter: str) -> str:
    # Were an empty cell null, DuckDB would overlook one at the end of a row that has slipped.
    columns = ", ".join(f"{column}: 'VARCHAR'" for column in header.names)
    return f"""read_csv(
        {exact_path(request.path)}, columns = {{{columns}}}, delim = {literal(delimiter)},
        header = true, auto_detect = false, quote = '"', escape = '"', strict_mode = true,
        nullstr = '{_BETWEEN_CELLS}', compression = 'none', hive_partitioning = false,
        buffer_size = 8000000, max_line_size = {limits.CELL_CHARACTERS})"""


def _numbered(
    request: Request, header: Header, delimiter: str, header_row: int, scratch: Path
) -> str:
    """DuckDB skips blank lines and balks at ragged ones, so the csv module numbers the rows."""
    path = scratch / "numbered.csv"
    with decoded(request) as file, path.open("w", encoding="utf-8", newline="") as out:
        rows = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
        numbers = count(1)
        joined = zip(numbers, map(_BETWEEN_CELLS.join, rows), strict=False)
        filled = filter(itemgetter(1), joined)
        try:
            csv.writer(out, quoting=csv.QUOTE_ALL).writerows(filled)
        except csv.Error as error:
            raise bad_row(request, next(numbers) - 1, _csv_problem(str(error))) from None
    return split_cells(
        header,
        f"""(SELECT source_row, string_split(line, '{_BETWEEN_CELLS}') AS cells
        FROM read_csv(
            {exact_path(path)}, columns = {{source_row: 'BIGINT', line: 'VARCHAR'}},
            header = false, auto_detect = false, quote = '"', escape = '"', new_line = '\\r\\n',
            hive_partitioning = false, max_line_size = {4 * limits.LINE_BYTES}))""",
        header_row,
    )


def split_cells(header: Header, rows: str, header_row: int) -> str:
    """``Table.numbered`` over rows of ``source_row`` and a list of ``cells``."""
    columns = ", ".join(f"cells[{i}] AS {column}" for i, column in enumerate(header.names, 1))
    return f"""(SELECT source_row, len(cells) AS width, cells, {columns},
        source_row <= {header_row} AS is_title FROM {rows})"""


def _check_line_length(request: Request) -> None:
    size = limits.LINE_BYTES // 2
    with request.path.open("rb") as file:
        for start in range(0, request.path.stat().st_size, size):
            file.seek(start)
            line = file.readline(size)
            if len(line) == size and b"\n" not in line and b"\r" not in line:
                raise InputError(
                    f"{request.name} has a line of over {size:,} bytes, which is the limit. "
                    "Check that it is the export you meant."
                )


def _csv_problem(error: str) -> str:
    if "field limit" in error:
        return (
            f"a cell is longer than the limit of {limits.CELL_CHARACTERS:,} characters. "
            "Look for a quotation mark that is never closed."
        )
    if "end of data" in error:
        return "the file ends inside a quoted cell, so it is cut off. Download it again."
    return "text follows a closing quotation mark. Inside a quoted cell, write the mark twice."
