"""From a notebook to one HTML file that shows no code, runs no script and fetches nothing."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markupsafe import Markup
from nbconvert import HTMLExporter
from nbformat import NotebookNode

from recon.model.errors import InputError
from recon.model.export import drafted
from recon.views.html import METADATA_KEY, templates, words
from recon.views.notebooks import find_notebook
from recon.views.notebooks_run import execute, parameter_defaults, read_notebook, typed_parameters

_STATIC_FORMS = (
    "text/html", "text/markdown", "image/svg+xml", "image/png", "image/jpeg", "text/plain",
)  # fmt: skip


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
    defaults = parameter_defaults(notebook)
    values = typed_parameters(parameters or {}, defaults)
    if "book" in defaults:
        values.setdefault("book", str(book.resolve()))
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
    path.parent.mkdir(parents=True, exist_ok=True)
    with drafted(path) as draft:
        draft.write_text(page(executed, words(source.stem)), encoding="utf-8")
    return Report(source, path, worst.get("verdict"), worst.get("needs_attention", False))


def page(executed: NotebookNode, title: str) -> str:
    """The text and outputs of a notebook, less the cells tagged ``notebook-only``."""
    cells = [c for c in executed.cells if "notebook-only" not in c.metadata.get("tags", ())]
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


def _check_writable(path: Path) -> None:
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if path.is_dir() or not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Cannot write {path}. Give --out a folder that you can write to.")
