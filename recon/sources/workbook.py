"""Excel workbooks: the one sheet that holds a known table."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import fastexcel
import polars as pl

from recon.model.errors import InputError
from recon.model.sql import Connection
from recon.sources import limits
from recon.sources.delimited import split_cells
from recon.sources.plan import MONEY, TIMES, Plan, Table, exact_path
from recon.sources.reading import Request, bad_row, feed_table
from recon.sources.recognise import recognise
from recon.sources.workbook_size import SHEETS, check_sheets

# Excel keeps fifteen digits of a number.
_ROUNDED = r"^-?\d{16,}"


def open_table(con: Connection, request: Request, scratch: Path) -> tuple[Table, Plan]:
    check_sheets(request)
    with _reading(request):
        book = fastexcel.read_excel(_with_errors_as_text(request.path))
        sheet, cells, header_row, plan = _find_sheet(request, book)
        # Read as booleans, only the cells that hold numbers have a value.
        numbers = _load(book, sheet, "boolean")
    _refuse_rounded(request, plan, cells, numbers, header_row)
    times = {c for cell in plan.cells.values() if cell.type in TIMES for c in cell.columns}
    money = {c for cell in plan.cells.values() if cell.type in MONEY for c in cell.columns}
    zoned = {
        cell.columns[0]
        for cell in plan.cells.values()
        if cell.type in TIMES and (len(cell.columns) > 1 or plan.header.is_utc(cell))
    }
    # A stored number has no thousands mark, which a fourth decimal makes plain.
    cells = cells.with_columns(
        pl.when(numbers[column].is_not_null())
        .then(pl.col(column).str.replace(r"\.\d{3}$", "${0}0"))
        .otherwise(pl.col(column))
        for column in money - times
    )
    path = scratch / "sheet.parquet"
    cells.with_columns(_as_shown(column, column in zoned) for column in sorted(times)).select(
        source_row=pl.int_range(1, pl.len() + 1), cells=pl.concat_list(pl.all())
    ).write_parquet(path)
    rows = f"read_parquet({exact_path(path)}, hive_partitioning = false)"
    numbered = split_cells(plan.header, rows, header_row)
    return Table(plan.header, lambda: numbered, is_text=False), plan


@contextmanager
def _reading(request: Request) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # The library's Rust code panics on some damaged files, with a class that has no import.
        is_panic = type(error).__name__ == "PanicException"
        if not is_panic and not isinstance(error, fastexcel.FastExcelError):
            raise
        raise InputError(
            f"{request.name} cannot be read as a workbook ({str(error).splitlines()[0][:200]}). "
            "If it has a password, remove it; or save the sheet as CSV."
        ) from None


def _with_errors_as_text(path: Path) -> bytes:
    """The library reads an error such as #REF! as a blank, which a fee or reference may be."""
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    out = io.BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(out, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            part = archive.read(name)
            copy.writestr(name, part.replace(b' t="e"', b' t="str"') if SHEETS in name else part)
    return out.getvalue()


def _load(book: fastexcel.ExcelReader, sheet: str, dtype: fastexcel.DType) -> pl.DataFrame:
    frame = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype).to_polars()
    return frame.rename({name: f"c{i}" for i, name in enumerate(frame.columns)})


def _find_sheet(
    request: Request, book: fastexcel.ExcelReader
) -> tuple[str, pl.DataFrame, int, Plan]:
    chosen = request.options.sheet
    setting = f'Name one in {feed_table(request)}, like sheet = "Sheet1".'
    if chosen is not None and chosen not in book.sheet_names:
        sheets = ", ".join(map(repr, book.sheet_names))
        raise InputError(f"{request.name} has no sheet {chosen!r}, only {sheets}. {setting}")
    found, refusals = [], []
    for sheet in [chosen] if chosen is not None else book.sheet_names:
        cells = _load(book, sheet, "string")
        head = enumerate(cells.head(limits.TITLE_ROWS + 1).fill_null("").rows(), 1)
        try:
            found.append((sheet, cells, *recognise(request, head)))
        except InputError as error:
            refusals.append((cells.height, error))
    if len(found) > 1:
        sheets = ", ".join(repr(sheet) for sheet, *_ in found)
        raise InputError(
            f"{request.name} has such a table on several sheets: {sheets}. {setting} To load them "
            "all, save each as a file of its own."
        )
    if not found:
        empty = (0, InputError(f"{request.name} has no sheet. Export it again."))
        raise max(refusals, key=lambda refusal: refusal[0], default=empty)[1]
    return found[0]


def _refuse_rounded(
    request: Request, plan: Plan, cells: pl.DataFrame, numbers: pl.DataFrame, header_row: int
) -> None:
    exact = (cell for cell in plan.cells.values() if cell.type in ("id", "major", "minor"))
    for column in (column for cell in exact for column in cell.columns):
        is_rounded = cells[column].str.contains(_ROUNDED) & numbers[column].is_not_null()
        for index in is_rounded.arg_true().head(1):
            if index >= header_row:
                raise bad_row(
                    request,
                    index + 1,
                    f"column {plan.header.label(column)!r} holds {cells[column][index]} as a "
                    "number, of which a spreadsheet keeps only 15 digits. Use the original CSV, "
                    "or import the column as text.",
                )


def _as_shown(column: str, names_zone: bool) -> pl.Expr:
    """A workbook stores a bare date as its midnight, and a bare clock on a day in 1899.

    Midnight is taken for an instant only among other times whose zone the file names.
    """
    text = pl.col(column)
    clocks = text.str.extract(r"^\d{4}-\d\d-\d\d (.*)$")
    is_date = clocks == "00:00:00"
    dates = pl.when(is_date.all() if names_zone else is_date)
    shown = dates.then(text.str.strip_suffix(" 00:00:00")).otherwise(text)
    return shown.str.replace(r"^1899-12-3[01] ", "").alias(column)
