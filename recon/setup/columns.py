"""A column of the ledger that its format does not read, though it holds the gateway's ids."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress

from recon.setup.exports import Export

_HEAD_CHARACTERS = 2**20
_HEADER_CELLS = 4  # a title has fewer


def column_with(ids: set[str], ledger: Export, encoding: str) -> str | None:
    """The header of the delimited text's column in which most of these ids stand."""
    with ledger.file.path.open(encoding=encoding, errors="replace", newline="") as file:
        head = file.read(_HEAD_CHARACTERS)
    found = Counter[str]()
    for delimiter in ",;\t|":
        header: list[str] = []
        with suppress(csv.Error):
            for row in csv.reader(io.StringIO(head, newline=""), delimiter=delimiter):
                for name, cell in zip(header, row, strict=False):
                    found[name.strip("\ufeff ")] += not ids.isdisjoint(
                        re.findall(r"#?[\w-]+", cell)
                    )
                if not header and sum(map(bool, row)) >= _HEADER_CELLS:
                    header = row
    return max(+found, key=found.__getitem__, default=None)
