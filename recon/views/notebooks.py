"""The notebooks that ship with recon, and a book's own copies of them."""

import json
from pathlib import Path

from recon.model.errors import InputError
from recon.model.ownership import handed_over, make_folder

FOLDER_NAME = "notebooks"


def shipped_folder() -> Path:
    """Inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    inside = package / FOLDER_NAME
    return inside if inside.is_dir() else package.parent / FOLDER_NAME


def copy_notebooks(book: Path) -> list[Path]:
    """Give the book each notebook that it lacks, and return those. Its own are left alone."""
    folder = book / FOLDER_NAME
    make_folder(folder)
    copied = []
    for source in sorted(shipped_folder().glob("*.ipynb")):
        target = folder / source.name
        if not target.exists():
            target.write_text(_without_outputs(source), encoding="utf-8")
            copied.append(handed_over(target))
    return copied


def _without_outputs(source: Path) -> str:
    # The saved outputs show the sample company, which nobody should take for their own.
    notebook = json.loads(source.read_text(encoding="utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def find_notebook(name: str, book: Path) -> Path:
    """A path to a notebook, else the book's own of that name, else the shipped one."""
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name)
    known = {
        path.stem: path
        for folder in (shipped_folder(), book / FOLDER_NAME)
        for path in folder.glob("*.ipynb")
    }
    if found := known.get(name.removesuffix(".ipynb")):
        return found
    raise InputError(
        f"There is no notebook {name!r}. "
        f"Give the path of an .ipynb file, or one of: {', '.join(sorted(known))}."
    )
