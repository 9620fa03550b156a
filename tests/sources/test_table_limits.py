"""Files past a limit are refused within a cap on memory and time; damaged ones never crash."""

import gzip
import json
import os
import random
import subprocess
import sys
from contextlib import suppress

import polars as pl
import pytest
import xlsxwriter

from recon.model.errors import InputError
from tests.sources import test_gateways as gateways
from tests.sources import test_mappings as mappings
from tests.sources import test_saved_files as saved

CAPPED = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from recon.model.errors import InputError
from recon.model.schemas import SETTLEMENTS
from recon.model.sql import connect
from recon.sources import Request, read
con = connect()
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        read(con, Request(SETTLEMENTS, path, path.name, path.with_name("out")))
    except InputError as error:
        print(repr(str(error)))
"""


def test_files_past_a_limit_are_refused_under_a_cap(tmp_path):
    header = saved.HEADER.encode()
    files = {
        "cell": saved.CLEAN.replace("Café", "x" * 200_000).encode(),
        "columns": b"a," * 50_000 + b"\n",
        "gzip": gzip.compress(header) + gzip.compress(b"\n" * 2**24) * 80,
        "line": header + b"," * 30_000_000,
        "nesting": b'{"data": ' + b"[" * 200_000 + b"]" * 200_000 + b"}",
        "quote": header + b'"' + b"never closed\n" * 1_000_000,
        "zip": saved.zipped(a=header + b"\n" * 80_000_000),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with xlsxwriter.Workbook(tmp_path / "sheet") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with xlsxwriter.Workbook(tmp_path / "stray") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, saved.CELLS[0])
        sheet.write(999_999, 58, 1)
    with xlsxwriter.Workbook(tmp_path / "shared") as book:
        book.add_worksheet().write_column(0, 0, ["x" * 32_000] * 50_000)
    threads = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAPPED, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | threads)
    assert done.returncode == 0, done.stderr
    messages = done.stdout.splitlines()
    assert len(messages) == len(files) + 3
    assert [message for message in messages if "limit" not in message] == []
    assert max(map(len, messages)) < 400


SPLINTERS = [
    b'"', b",", b";", b"\n", b"\r", b"\0", b"\xff", b"-", b".", b"9" * 19, b"9" * 45, b"'", b"{",
    b"]", b"E+9", b":", b"/", b" ", b"%", b"\\", "\u0663".encode(), "\xb2".encode(), b"null", b"0",
]  # fmt: skip


def damaged(content, rng):
    data = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data))
        data[at : at + rng.choice([0, 0, 1, 1, 4, 40])] = rng.choice([*SPLINTERS, b""])
    return bytes(data)


def seeds(folder):
    pl.read_csv(saved.CLEAN.encode(), infer_schema=False).write_parquet(folder / "seed")
    page = {"data": [gateways.transaction(), gateways.transaction(source={"id": "ch_2"})]}
    return {
        "report": ("lines", gateways.REPORT),
        "adyen": ("lines", gateways.BATCH),
        "activity": ("lines", gateways.ACTIVITY),
        "settlement report": ("lines", gateways.SETTLEMENT_REPORT),
        "api": ("lines", json.dumps(page)),
        "workbook": ("lines", saved.VARIANTS["workbook of numbers and dates"]),
        "zip": ("lines", saved.VARIANTS["zip of parts"]),
        "parquet": ("lines", (folder / "seed").read_bytes()),
        "extract": ("legs", mappings.QUICKBOOKS),
        "bank": ("deposits", mappings.bank(*mappings.ROWS, header="Date,Debit,Credit,Balance")),
    }


@pytest.mark.parametrize("seed", range(10))
def test_a_damaged_file_is_read_or_refused(request, tmp_path, seed):
    """RECON_FUZZ sets how many files each seed gives."""
    fixture, content = list(seeds(tmp_path).values())[seed]
    reader, rng = request.getfixturevalue(fixture), random.Random(seed)
    content = content if isinstance(content, bytes) else content.replace("\n    ", "\n").encode()
    assert reader(content.lstrip(), currency="USD")
    for _ in range(int(os.environ.get("RECON_FUZZ", 15))):
        with suppress(InputError):
            rows = reader(damaged(content.lstrip(), rng), currency="USD")
            assert None not in rows.of(reader.schema.id) + rows.of("amount")
