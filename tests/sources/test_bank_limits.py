"""Past a limit, a file is refused within a cap on memory and processor time."""

import subprocess
import sys

import pytest

from benchmarks.statement_files import mt940
from recon.model.errors import InputError
from recon.sources.bank import statement
from tests.sources.bank_reading import read, sheet

CAPPED = """
import resource, sys
from pathlib import Path
from recon.model.errors import InputError
from recon.model.schemas import BANK
from recon.sources import Request, bank

used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 200 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
try:
    bank.read(None, Request(BANK, Path(sys.argv[1]), "big", Path("unused")))
except InputError as refusal:
    print(refusal)
"""
CAMT = "<Document><BkToCstmrStmt><Stmt><Ntry>"
MT940 = ":20:A\n:25:B\n:60F:C260901EUR0,\n:61:260901C1,NTRF\n:86:"
BAI2 = "01,A,B,260901,0100,1,,,2/\n02,B,A,1,260901/\n03,1/\n16,195,1,,,,"
OFX = "OFXHEADER:100\n<OFX><STMTRS><STMTTRN><MEMO>"


def refusal(path):
    done = subprocess.run([sys.executable, "-c", CAPPED, path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(done.stdout) < 400
    return done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
class TestUnderCaps:
    @pytest.mark.parametrize(
        ("head", "filler", "message"),
        [
            (CAMT, "<a>", "64 deep"),
            (CAMT + "<a>", "x", "field is over"),
            (CAMT + '<a b="', "x", "tag or comment is over"),
            (CAMT + "<!--", "x", "tag or comment is over"),
            (CAMT, "<a>x</a>", "1,000,000 fields"),
            (MT940, "x", "line is over"),
            (MT940, "x\n", "field is over"),
            (MT940, "x\n:86:", "text is over"),
            (BAI2, "x", "line is over"),
            (BAI2, "\n88,", "record is over"),
            (BAI2, "/" + " " * 9999, "line is over"),
            (OFX, "x", "field is over"),
            (OFX, "<!--", "field is over"),
            (OFX, "<![CDATA[x]]>", "field is over"),
            (OFX, "<a", "field is over"),
        ],
        ids=lambda value: value[-12:],
    )
    def test_an_endless_value(self, tmp_path, head, filler, message):
        path = tmp_path / "big"
        path.write_text(head + filler * (20_000_000 // len(filler)))
        with path.open("r+b") as file:
            file.truncate(2**30)  # sparse: far more than the cap, and costs no disk
        assert message in refusal(path)
        path.unlink()

    def test_a_file_over_the_size_limit(self, tmp_path):
        with (path := tmp_path / "big").open("wb") as file:
            file.truncate(2**30 + 1)
        assert "over 1,073,741,824 bytes" in refusal(path)


def test_too_many_entries(monkeypatch):
    monkeypatch.setattr(statement, "ENTRIES_MAX", 2)
    with pytest.raises(InputError, match="over 2 entries"):
        read(mt940(sheet((1, 1), (1, 2), (1, 3))))
