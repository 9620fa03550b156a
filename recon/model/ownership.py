"""What root writes into someone's book is theirs, or one ``sudo recon`` would lock them out."""

import os
from contextlib import suppress
from pathlib import Path


def handed_over(path: Path) -> Path:
    """Give what was just made to the owner of the folder that holds it."""
    if os.name == "posix" and os.geteuid() == 0:
        with suppress(OSError):  # some file systems have no owners, or take root for nobody
            folder = path.parent.stat()
            if folder.st_uid:
                os.chown(path, folder.st_uid, folder.st_gid, follow_symlinks=False)
    return path


def make_folder(path: Path) -> None:
    for missing in reversed([folder for folder in (path, *path.parents) if not folder.is_dir()]):
        missing.mkdir(exist_ok=True)
        handed_over(missing)
