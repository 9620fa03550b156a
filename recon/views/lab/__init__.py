"""What spares a newcomer from knowing Jupyter: widgets start unasked, and say when they die."""

import json
from pathlib import Path

from recon.views.notebooks import shipped_folder

_HERE = Path(__file__).parent
EXTENSIONS = _HERE / "extensions"


def script(path: Path) -> str:
    """A widget's module, which may call ``watchKernel``."""
    return "\n".join(file.read_text(encoding="utf-8") for file in (_HERE / "lifeline.js", path))


def starting_cells() -> list[str]:
    """The code that the page may run unasked: that which shows a shipped notebook's widget."""
    notebooks = [json.loads(path.read_bytes()) for path in shipped_folder().glob("*.ipynb")]
    return [
        "".join(cell["source"])
        for notebook in notebooks
        if notebook["metadata"].get("recon", {}).get("interactive")
        for cell in notebook["cells"]
        if cell["cell_type"] == "code" and "parameters" not in cell["metadata"].get("tags", ())
    ]
