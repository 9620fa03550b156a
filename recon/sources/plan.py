"""What a format says about a table: which column is what, and which step relates them."""

import glob
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal

from recon.model.money import exponents
from recon.model.read_options import ReadOptions
from recon.model.sql import Connection, Steps
from recon.sources.reading import Request, Statement
from recon.sources.words import Words, literal

STEPS = Steps(__file__)

CellType = Literal["text", "id", "currency", "major", "minor", "time", "wall", "day", "utc_day"]
FINE_DECIMALS = 8
MONEY = ("major", "minor")
TIMES = ("time", "wall", "day", "utc_day")
_UTC = re.compile(r"(?i:(?<![a-z])utc)\W*$|[a-z]U(TC|tc)$")
_PRICED = re.compile(r"(.+?)[ _(\[]+(?:in[ _])?([A-Za-z]{3}|[€£]) ?[)\]]?")
_SYMBOLS = {"€": "EUR", "£": "GBP"}
CANONICAL_REFERENCES = ("original_ref", "settlement_line_id", "description")


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A header or a word, without its case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def exact_path(path: Path) -> str:
    """A path as an SQL constant that DuckDB will not take for a pattern."""
    return literal(glob.escape(str(path.absolute())))


class Header:
    """A table's column names. In SQL the columns are ``c0``, ``c1``, ..."""

    def __init__(
        self, names: Sequence[str], ignored: Sequence[str] = (), *, is_json: bool = False
    ) -> None:
        self.is_json = is_json
        self.names = {f"c{i}": name.strip() for i, name in enumerate(names)}
        hidden = {key(name) or name for name in ignored}
        self.by_key: dict[str, list[str]] = {}
        self.columns = [c for c, name in self.names.items() if (key(name) or name) not in hidden]
        for column in self.columns:
            if name := self.names[column]:
                self.by_key.setdefault(key(name) or name, []).append(column)

    def find(self, *names: str) -> str | None:
        """The column under the first of these names that the table has."""
        return next(iter(self.every(*names)), None)

    def every(self, *names: str) -> list[str]:
        found = (self.by_key.get(key(name) or name) for name in names)
        return list(dict.fromkeys(columns[0] for columns in found if columns))

    def priced(self, *names: str) -> dict[str, str]:
        """The columns under such a name and a currency, like "Amount (EUR)", by that currency."""
        found: dict[str, str] = {}
        for name in names:
            for column in self.columns:
                parts = _PRICED.fullmatch(self.label(column))
                if parts and key(parts[1]) == key(name):
                    found.setdefault(_SYMBOLS.get(parts[2], parts[2].upper()), column)
        return {code: column for code, column in found.items() if code in exponents()}

    def is_utc(self, cell: "Cell") -> bool:
        """Whether a time's column says so in its name, whatever ``source_timezone`` says."""
        return any(_UTC.search(self.label(column)) for column in cell.columns[:2])

    def label(self, column: str) -> str:
        return self.names.get(column, column)


@dataclass(frozen=True)
class Table:
    """Rows of cells, as two queries over the columns ``c0``, ``c1``, ...

    ``stream`` reads a tidy file in one pass and fails on any other. ``numbered`` takes any file,
    and adds each row's ``source_row`` and its ``width`` in cells.
    """

    header: Header
    numbered: Callable[[], str]
    stream: str | None = None
    first_row: int = 1
    types: dict[str, str] = field(default_factory=dict)  # of the columns that are not text
    is_text: bool = True  # false where numbers were stored as numbers, so no locale spelled them
    ends_in_mid_line: bool = False


@dataclass(frozen=True)
class Cell:
    type: CellType
    columns: tuple[str, ...]  # several are joined by spaces: a date, its clock and its zone
    required: bool = False
    currency: str = "currency"  # the cell that names an amount's currency
    default: str | None = None


@dataclass
class Plan:
    """Cells are typed, then ``derived`` is worked out, then ``steps`` and the table's checks."""

    format: str
    header: Header
    options: ReadOptions
    cells: dict[str, Cell] = field(default_factory=dict)
    derived: dict[str, str] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)
    reference_from: str | None = None  # the canonical column that is to be external_ref too
    missing: list[str] = field(default_factory=list)
    decimals: dict[str, int] = field(default_factory=dict)  # of minor units that are not ISO's
    repeats: bool = False  # ids come from content, so equal ones are to be numbered
    needs_order: bool = False  # a row depends on its neighbours, so the file cannot be streamed
    rounds: bool = False  # amounts are read to FINE_DECIMALS places, and ``derived`` rounds them
    left_out: dict[str, str] = field(default_factory=dict)  # a test of a row, and its reason
    status: str | None = None  # the column
    statuses: Words = field(default_factory=lambda: Words("statuses"))
    signs: Words = field(default_factory=lambda: Words("signs"))
    accounts: tuple[str, ...] = ()  # columns that may hold our bank account, or the other party's
    ignored: list[str] | None = None  # unread columns that mean nothing; None where all are known
    sections: bool = False
    is_report: bool = False
    fill_down: tuple[str, ...] = ()  # the first of these columns opens each journal
    footers: Callable[[Connection, Request], tuple[Statement, ...]] | None = None

    def take(
        self,
        name: str,
        cell_type: CellType,
        *names: str,
        need: Literal["", "column", "value"] = "",
        currency: str = "currency",
    ) -> None:
        """Bind a cell to the first of these columns. Without one, the cell is null."""
        columns = tuple(self.header.every(*names)[:1])
        default = self.options.currency if name == "currency" else None
        self.cells[name] = Cell(cell_type, columns, need == "value", currency, default)
        if need and not columns and not default:
            self.missing.append(names[0])

    def take_reference(self, *groups: Sequence[str]) -> None:
        """``external_ref`` is the first group's column, unless ``reference_column`` names another.

        A group holds the names that one column has in a gateway's different exports.
        """
        chosen = self.options.reference_column
        names = groups[0]
        if chosen in CANONICAL_REFERENCES:
            self.reference_from = chosen
        elif chosen is not None:
            same = (group for group in groups if key(chosen) in map(key, group))
            names = [chosen, *next(same, ())]
        self.take("external_ref", "id", *names, need="" if self.reference_from else "column")

    def take_other_refs(self, columns: Iterable[str]) -> None:
        parts = []
        for column in dict.fromkeys(columns):
            if self.reference_from or column not in self.cells["external_ref"].columns:
                self.cells[f"ref_{column}"] = Cell("text", (column,))
                parts.append(f"{literal(self.header.label(column) + '=')} || ref_{column}")
        if parts:
            self.derived["other_refs"] = f"nullif(concat_ws('; ', {', '.join(parts)}), '')"

    def classify(self, word: str, *layers: str | dict[str, str]) -> None:
        """``kind`` from the cell that holds the source's word. Null where that is not known."""
        self.derived["kind"] = Words(self.options.kinds, *layers).sql(word)

    def leave_out(self, column: str, test: str) -> None:
        """The rows that pass the test moved no money, as this column shows."""
        self.left_out[test] = f"concat({literal(self.header.label(column))}, ' is ', {column}[:60])"
        self.needs_order = True

    def take_status(self, column: str, statuses: Words, unless: str = "false") -> None:
        self.status, self.statuses = column, statuses
        self.leave_out(column, f"{statuses.sql(column)} = 'unbooked' AND NOT ({unless})")

    @property
    def columns_used(self) -> list[str]:
        return list(dict.fromkeys(c for cell in self.cells.values() for c in cell.columns))
