"""How much memory a workbook would take, worked out before the library is handed it.

The library makes room for every cell up to the farthest and copies a shared string into each cell
that uses it. When memory runs out it aborts the process.
"""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator

from recon.model.errors import InputError
from recon.sources import limits
from recon.sources.reading import Request
from recon.sources.unpack import check_size

SHEETS = "worksheets/"

_PLACE = re.compile(rb"""[<:]c\s[^<>]{0,200}?\br=["']([A-Z]{1,9})(\d{1,12})["'][^<>]*(?<!/)>""")
_SHARED = re.compile(rb"""\bt=["']s["'][^<>]*>\s*<(?:\w+:)?v>\s*(\d{1,12})""")
_STRING_START = re.compile(rb"<(?:\w+:)?si\b")


def check_sheets(request: Request) -> None:
    if not zipfile.is_zipfile(request.path):
        return
    with zipfile.ZipFile(request.path) as archive:
        names = archive.namelist()
        if "xl/workbook.xml" not in names:
            raise InputError(f"{request.name} is not an .xlsx workbook. Save it as one, or as CSV.")
        uses: Counter[bytes] = Counter()
        for name in (name for name in names if SHEETS in name):
            letters: set[bytes] = set()
            rows = filled = 0
            for chunk in _chunks(archive, name):
                uses.update(_SHARED.findall(chunk))
                if places := _PLACE.findall(chunk):
                    columns, numbers = zip(*places, strict=True)
                    letters.update(columns)
                    rows, filled = max(rows, *map(int, set(numbers))), filled + len(places)
            widths = (sum((c - 64) * 26**i for i, c in enumerate(word[::-1])) for word in letters)
            _check_span(request, rows * max(widths, default=0), filled)
        for name in (name for name in names if name.lower().endswith("sharedstrings.xml")):
            sizes = list(map(len, _STRING_START.split(archive.read(name))[1:]))
            known = ((int(index), n) for index, n in uses.items() if int(index) < len(sizes))
            check_size(request, sum(sizes[index] * n for index, n in known))


def _chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A sheet's XML, cut between cells."""
    with archive.open(name) as sheet:
        rest = b""
        while chunk := sheet.read(2**22):
            whole, end, tail = chunk.rpartition(b"c>")
            yield rest + whole + end
            rest = tail
        yield rest


def _check_span(request: Request, span: int, filled: int) -> None:
    allowed = max(limits.SHEET_CELLS_ALWAYS_ALLOWED, limits.SHEET_CELLS_PER_FILLED * filled)
    if span > (limit := min(allowed, limits.SHEET_CELLS)):
        raise InputError(
            f"{request.name} has a sheet that spans {span:,} cells, {filled:,} of them filled, and "
            f"the limit for that is {limit:,}. Clear its stray cells, or save it as CSV."
        )
