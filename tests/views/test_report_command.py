"""`recon report` on small notebooks of its own, which need no book."""

import json

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from recon.cli.report import report
from recon.views.notebooks import copy_notebooks, find_notebook, shipped_folder


@pytest.fixture
def book(tmp_path):
    folder = tmp_path / 'the {book} "of" Zoë'
    (folder / "notebooks").mkdir(parents=True)
    return folder


def save(book, *cells):
    parameters = "book = None\nclose = False\nrows: int = 3\nperiod = None"
    cells = [new_code_cell(parameters, metadata={"tags": ["parameters"]}), *cells]
    nbformat.write(new_notebook(cells=cells), book / "notebooks" / "mine.ipynb")


def recon_report(book, *arguments):
    return CliRunner().invoke(report, [*arguments, "--book", str(book)], catch_exceptions=False)


def test_parameters_arrive_typed_and_a_verdict_sets_the_exit_status(book, tmp_path, monkeypatch):
    # Another "python3" kernel on the machine must not be chosen.
    stranger = tmp_path / "kernels" / "python3"
    stranger.mkdir(parents=True)
    (stranger / "kernel.json").write_text('{"argv": ["false"], "display_name": "Other"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    save(
        book,
        new_markdown_cell("For the **controller**"),
        new_markdown_cell("For the analyst", metadata={"tags": ["notebook-only"]}),
        new_code_cell(
            "import sys\nfrom recon.views import html\nprint('progress', file=sys.stderr)\n"
            "html.verdict(repr([book, close, rows, period]), tone='attention')"
        ),
    )
    given = ("-p", "close", "false", "-p", "rows", "7", "-p", "period", "007")
    result = recon_report(book, "mine", *given, "--json")

    assert result.exit_code == 3
    assert json.loads(result.stdout)["verdict"] == repr([str(book), False, 7, "007"])
    page = (book / "reports" / "mine.html").read_text(encoding="utf-8")
    assert "<strong>controller</strong>" in page
    for hidden in ("analyst", "progress", "import sys", "<script"):
        assert hidden not in page


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        ("from recon.model.errors import *\nraise RefusedError('Not yet.')", 3, "Error: Not yet."),
        ("1 / 0", 2, "ZeroDivisionError: division by zero"),
    ],
)
def test_an_error_in_a_cell_is_one_message_and_the_last_report_stays(book, source, status, message):
    save(book, new_code_cell(source))
    (book / "mine.html").write_text("last night's")
    result = recon_report(book, "mine", "--out", str(book))
    assert result.exit_code == status
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert (book / "mine.html").read_text() == "last night's"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["yours"], "one of: "),
        (["mine", "-p", "perod", "x"], "It takes: book, close, rows, period."),
        (["mine", "-p", "close", "maybe"], "Give true or false."),
        (["mine", "-p", "rows", "1.5"], "Give a whole number."),
        (["mine", "--out", __file__], "Cannot write"),
        (["investigate"], "Open it with `recon lab`."),
        (["cut"], "cut.ipynb is not a valid notebook"),
        (["list"], "list.ipynb is not a valid notebook"),
    ],
)
def test_bad_usage_is_refused_before_anything_runs(book, arguments, message):
    save(book, new_code_cell("open(book + '/ran', 'w')"))
    (book / "notebooks" / "cut.ipynb").write_text('{"cells": [')
    (book / "notebooks" / "list.ipynb").write_text("[]")
    result = recon_report(book, *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert [path.name for path in book.iterdir()] == ["notebooks"]


def test_a_books_own_notebook_is_preferred_and_never_overwritten(book):
    name = "discrepancy_report"
    assert find_notebook(name, book).parent == shipped_folder()
    own = book / "notebooks" / f"{name}.ipynb"
    assert own in copy_notebooks(book)
    assert not any(cell.get("outputs") for cell in nbformat.read(own, 4).cells)
    own.write_text("edited")
    assert copy_notebooks(book) == []
    assert find_notebook(name, book).read_text() == "edited"
