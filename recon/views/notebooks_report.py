"""From a notebook to one HTML file that shows no code, runs no script and fetches nothing."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markupsafe import Markup
from nbconvert import HTMLExporter
from nbformat import NotebookNode

from recon.model.errors import InputError
from recon.model.export import drafted
from recon.model.ownership import handed_over, make_folder
from recon.views.html import METADATA_KEY, templates, words
from recon.views.notebooks import find_notebook
from recon.views.notebooks_run import execute, parameter_defaults, read_notebook, typed_parameters

_STATIC_FORMS = (
    "text/html", "text/markdown", "image/svg+xml", "image/png", "image/jpeg", "text/plain",
)  # fmt: skip
_SET_BY_HAND = re.compile(r"""^(book|close|period|as_of) *= *(True\b|["']).*""", re.MULTILINE)


@dataclass(frozen=True)
class Report:
    notebook: Path
    path: Path
    verdict: str | None
    needs_attention: bool


def write_report(
    name: str, book: Path, parameters: Mapping[str, object] | None = None, out: Path | None = None
) -> Report:
    """Run the notebook on the book, and write NAME.html into ``out`` or the book's reports/."""
    source = find_notebook(name, book)
    notebook = read_notebook(source)
    if notebook.metadata.get(METADATA_KEY, {}).get("interactive"):
        raise InputError(f"{source.name} is interactive, not a report. Open it with `recon lab`.")
    notebook.cells = [cell for cell in notebook.cells if not _has_tag(cell, "injected-parameters")]
    values = _values(notebook, source, book, parameters or {})
    path = (out or book / "reports") / f"{source.stem}.html"
    _check_writable(path)  # first, since a notebook may close a period

    executed = execute(notebook, values, str(source))
    verdicts = [
        output.metadata[METADATA_KEY]
        for cell in executed.cells
        for output in cell.get("outputs", ())
        if METADATA_KEY in output.get("metadata", ())
    ]
    worst: dict[str, Any] = max(
        verdicts, key=lambda said: bool(said["needs_attention"]), default={}
    )
    make_folder(path.parent)
    with drafted(path) as draft:
        draft.write_text(page(executed, words(source.stem)), encoding="utf-8")
        handed_over(draft)
    return Report(source, path, worst.get("verdict"), worst.get("needs_attention", False))


def page(executed: NotebookNode, title: str) -> str:
    """The text and outputs of a notebook, less the cells tagged ``notebook-only``."""
    cells = [cell for cell in executed.cells if not _has_tag(cell, "notebook-only")]
    for cell in cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            for output in cell.outputs:
                if "data" in output:
                    output.data = {k: v for k, v in output.data.items() if k in _STATIC_FORMS}
    exporter = HTMLExporter(  # type: ignore[no-untyped-call]
        template_name="basic",
        exclude_input=True,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
    )
    executed.cells, executed.metadata = cells, {}  # the metadata holds widgets' state
    body, _ = exporter.from_notebook_node(executed)
    return templates().get_template("page.html").render(title=title, body=Markup(body))


def _values(
    notebook: NotebookNode, source: Path, book: Path, given: Mapping[str, object]
) -> dict[str, Any]:
    """Nothing that someone tried in JupyterLab, and left saved, may steer a scheduled job."""
    defaults = parameter_defaults(notebook)
    unsteered = {"book": str(book.resolve()), "close": False, "period": None, "as_of": None}
    reset = {name: value for name, value in unsteered.items() if name in defaults}
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    overridden = next((cell for cell in code if _has_tag(cell, "parameters")), None)
    for found in _SET_BY_HAND.finditer("\n".join(c.source for c in code if c is not overridden)):
        if found[1] in {"close", *reset}:
            raise InputError(
                f"{source} sets `{found[0]}` outside its parameters cell. A report takes "
                f"{found[1]} from its command line alone: remove that line."
            )
    return reset | typed_parameters(given, defaults | reset)


def _has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def _check_writable(path: Path) -> None:
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if path.is_dir() or not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Cannot write {path}. Give --out a folder that you can write to.")
