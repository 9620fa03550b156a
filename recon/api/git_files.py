"""What git must be told about a book, so that a clone of it is whole."""

from pathlib import Path

from recon.model.ownership import handed_over

_IGNORE = """\
/cache/
/reports/
.env
.ipynb_checkpoints/
# These are the book itself, whatever is ignored elsewhere.
!/files/**
!/rows/**
!journal.sqlite
"""
_WHY = "# Files are known by their hashes, so git must leave their line ends alone.\n"


def write_git_files(book: Path) -> None:
    """To a file that is there already, add only the line that the book cannot do without."""
    for name, whole, needed in (
        (".gitignore", _IGNORE, "/cache/"),
        (".gitattributes", f"{_WHY}* -text\n", "/files/** -text"),
    ):
        path = book / name
        if not path.exists():
            path.write_bytes(whole.encode())
            handed_over(path)
        elif not {needed.encode(), b"* -text"} & set(path.read_bytes().splitlines()):
            with path.open("ab") as file:
                file.write(f"\n{needed}\n".encode())
