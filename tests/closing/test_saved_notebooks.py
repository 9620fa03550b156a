"""What someone tried in JupyterLab, and left saved, never steers `recon report`."""

from datetime import UTC, datetime

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from recon.views.html import day_text
from recon.views.notebooks import copy_notebooks
from tests.scenario import END


def autosave(book, name, parameters="", *cells):
    copy_notebooks(book.folder)
    notebook = nbformat.read(path := book.folder / f"notebooks/{name}.ipynb", 4)
    notebook.cells[1].source += f"\n{parameters}"
    notebook.cells[2:2] = cells
    nbformat.write(notebook, path)
    return book.folder / f"reports/{name}.html"


def test_a_saved_close_does_not_turn_a_preview_into_a_close(book, cli):
    injected = new_code_cell("close = True", metadata={"tags": ["injected-parameters"]})
    page = autosave(book, "close_report", "close = True", injected)
    status, answer = cli("report", "close_report", "-p", "period", "2026-09", "-p", "as_of", END)
    assert (status, answer["verdict"], book.closes) == (0, "September 2026 is ready to close", [])
    assert "Judged as of 30 Sep 2026, 23:59 UTC" in page.read_text()


def test_a_saved_period_and_as_of_do_not_freeze_the_month_end(closed, cli):
    page = autosave(closed, "close_report", 'period = "2026-09"\nas_of = "2026-10-08"')
    status, answer = cli(
        "report", "close_report", "-p", "period", "last-month", "-p", "close", "true"
    )
    assert (status, "was refused" in answer["verdict"]) == (3, True)
    assert f"Judged as of {day_text(datetime.now(UTC))}" in page.read_text()
    status, answer = cli("report", "close_report", "-p", "close", "true")
    assert (status, "Name the period" in answer["error"]) == (2, True)


def test_a_saved_as_of_does_not_freeze_the_nightly_report(book, cli):
    page = autosave(book, "discrepancy_report", f'as_of = "{END}"')
    assert cli("report", "discrepancy_report")[0] == 3  # by now the feeds are behind
    assert f"As of {day_text(datetime.now(UTC))}" in page.read_text()


@pytest.mark.parametrize("tags", [[], ["parameters"]])
@pytest.mark.parametrize("line", ["close = True", "as_of = '2026-09-30'"])
def test_a_value_fixed_in_another_cell_is_refused(book, cli, line, tags):
    autosave(book, "close_report", "", new_code_cell(f"import os\n{line}", metadata={"tags": tags}))
    status, answer = cli("report", "close_report", "-p", "period", "2026-09")
    assert (status, line in answer["error"], book.closes) == (2, True, [])
