"""The audit pack: a closed period in plain files, with a script that checks them."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from recon.closing.records import Close
from recon.closing.sections import SECTIONS
from recon.closing.verify import recompute, reopened
from recon.model.errors import DamagedBookError, InputError
from recon.model.progress import progress
from recon.model.sql import Connection
from recon.store.store import Store


def write_pack(
    store: Store,
    close: Close,
    folder: Path,
    write_csv: Callable[[Connection, str, Path, str], object],
    write_report: Callable[[Path], Path] | None,
) -> None:
    """The folder appears whole or not at all. ``write_report`` renders into the folder given."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not empty. Name a new folder for the pack.")
    if faults := recompute(store, close).faults:
        raise DamagedBookError(f"{close.period} does not verify. {' '.join(faults)}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        (draft := Path(scratch) / "pack").mkdir()
        if write_report:
            page = write_report(draft).rename(draft / "report.html")
            digest = hashlib.sha256(page.read_bytes()).hexdigest()
            (draft / "report.sha256").write_text(f"{digest}  report.html\n")
        sealed = reopened(store, close)
        with progress(f"Writing the pack of {close.period}") as state:
            for section in SECTIONS:
                state.step = section.name
                write_csv(sealed.con, section.query, draft / f"{section.name}.csv", section.name)
        (draft / "settings.json").write_bytes(close.settings.encode())
        (draft / "marker.json").write_text(json.dumps(close.to_dict(), indent=2) + "\n")
        shutil.copyfile(Path(__file__).with_name("check_pack.py"), draft / "check.py")
        draft.replace(folder)
