"""``recon lab``."""

import os
import sys
from pathlib import Path

import click

from recon.cli.common import Outcome, answers, book_option


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
@book_option
@answers
def lab(options: tuple[str, ...], folder: Path) -> Outcome:
    """Open this book's workbench in JupyterLab.

    It listens on this machine only, behind JupyterLab's token. OPTIONS, such as --port 8890 or
    --no-browser, go to JupyterLab.
    """
    import recon
    from recon.views.lab import EXTENSIONS, starting_cells
    from recon.views.notebooks import FOLDER_NAME, copy_notebooks

    recon.open(folder)
    book = folder.resolve()
    copy_notebooks(book)
    page = {"reconStartingCells": starting_cells()}
    defaults = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.root_dir": str(book),
        "LabApp.default_url": f"/lab/tree/{FOLDER_NAME}/investigate.ipynb",
        "LabApp.extra_labextensions_path": str(EXTENSIONS),
        "ServerApp.tornado_settings": repr({"page_config_data": page}),
        "LabApp.news_url": "None",
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    arguments = [f"--{name}={value}" for name, value in defaults.items()]
    # Kernels start the first `python` on the path, and it has to be the one that has recon.
    path = os.pathsep.join((str(Path(sys.executable).parent), os.environ.get("PATH", "")))
    environment = os.environ | {"RECON_BOOK": str(book), "PATH": path}
    os.execve(
        sys.executable, [sys.executable, "-m", "jupyterlab", *arguments, *options], environment
    )
