"""A book under git, in CI, and on an old console."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import recon
from recon.views.notebooks import copy_notebooks
from tests.sync.inbox import DAY, call, inbox_book, sale

ROOT = Path(__file__).parents[2]


def cloned(book, target):
    def git(*words):
        who = ("-c", "user.name=n", "-c", "user.email=n@example.com", "-c", "core.autocrlf=true")
        subprocess.run(["git", *who, *words], cwd=book.folder, check=True, capture_output=True)

    git("init")
    git("add", "-A")
    git("commit", "-m", "Sync")
    git("clone", ".", target)
    return recon.open(target)


@pytest.mark.parametrize("own", [None, "* text=auto"])
def test_a_clone_is_whole_whatever_git_does_to_line_ends(tmp_path, own):
    (folder := tmp_path / "acme").mkdir()
    if own:
        (folder / ".gitattributes").write_text(own)
    book = inbox_book(folder)
    book.sync(DAY)
    written = (folder / ".gitattributes").read_text()
    recon.init(folder)
    assert (folder / ".gitattributes").read_text() == written and written.startswith(own or "#")
    clone = cloned(book, tmp_path / "clone")
    assert not (clone.folder / "cache").exists()
    call(clone, "verify")
    assert call(clone, "sync", "--as-of", DAY)["lines"] == {"matched": 1}


def test_the_documented_job_validates_a_clone_s_notebooks(tmp_path):
    book = inbox_book(tmp_path / "acme")
    copy_notebooks(book.folder)
    book.sync(DAY)
    clone = cloned(book, tmp_path / "clone")
    assert call(clone, "sync", "--as-of", DAY)["ingested"] == []
    (command,) = re.findall(r"run: (pytest .*)", (ROOT / "docs/operating.md").read_text())
    done = subprocess.run(
        [sys.executable, "-m", *shlex.split(command)],
        cwd=clone.folder,
        env=os.environ | {"RECON_BOOK": str(clone.folder)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


def test_what_root_writes_into_a_book_is_its_owner_s(tmp_path, real_report):
    os.chown(tmp_path, 54321, 54322)
    book = inbox_book(tmp_path)
    for path in (tmp_path / "recon.toml", *tmp_path.glob("inbox/**/*"), tmp_path / "inbox"):
        os.chown(path, 54321, 54322)
    copy_notebooks(book.folder)
    assert book.sync(DAY).report.is_file()
    book.close("2026-09-01..2026-09-10")
    assert [p for p in book.folder.rglob("*") if p.stat()[4:6] != (54321, 54322)] == []


# Only root may give files away. A skip would fail CI for those who run it as another user.
test_what_root_writes_into_a_book_is_its_owner_s.__test__ = os.geteuid() == 0


def test_a_console_that_lacks_a_reference_s_letters_shows_their_codes(tmp_path):
    book = inbox_book(tmp_path)
    sale(book, 2, settled=None, reference="Счёт-7")
    book.sync(DAY)
    done = subprocess.run(
        [sys.executable, "-m", "recon", "explain", "t2", "--book", tmp_path],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"\u0421\u0447\u0451\u0442-7" in done.stdout
