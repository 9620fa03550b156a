"""``python notebooks/refresh.py [NAME]...``: run notebooks on the demo, and save their outputs."""

import os
import sys
import tempfile
from pathlib import Path

import nbformat

from recon.demo.book import build_demo
from recon.views.notebooks_run import execute, read_notebook


def refresh(path: Path) -> None:
    notebook = read_notebook(path)
    with tempfile.TemporaryDirectory(prefix="recon-") as scratch:
        book = Path(scratch) / "recon-demo"
        build_demo(book)
        os.environ.update(RECON_BOOK=str(book), RECON_QUIET="1")
        executed = execute(read_notebook(path), {}, path.name)
    # Only the outputs are taken, as papermill's metadata holds the time of day.
    for cell, ran in zip(notebook.cells, executed.cells, strict=True):
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = ran.outputs, ran.execution_count
    nbformat.write(notebook, path)


if __name__ == "__main__":
    folder = Path(__file__).parent
    named = [folder / f"{Path(name).stem}.ipynb" for name in sys.argv[1:]]
    for path in named or sorted(folder.glob("*.ipynb")):
        refresh(path)
        print(f"Saved {path.name}")
