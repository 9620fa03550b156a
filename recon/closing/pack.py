"""The audit pack: a closed period in plain files, with a script that checks them."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from recon.closing.records import Close
from recon.closing.sections import SECTIONS
from recon.closing.verify import recompute, reopened
from recon.model.errors import DamagedBookError, InputError
from recon.model.export import write_table
from recon.model.progress import progress
from recon.store.store import Store


def write_pack(
    store: Store,
    close: Close,
    folder: Path,
    write_report: Callable[[Path], Path] | None,
) -> None:
    """The folder appears whole or not at all. ``write_report`` renders into the folder given."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not empty. Name a new folder for the pack.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        (draft := Path(scratch) / "pack").mkdir()
        with ThreadPoolExecutor(1) as pool:  # the report mostly waits for its kernel
            tables = pool.submit(_write_tables, store, close, draft)
            try:
                if write_report:
                    page = write_report(draft).rename(draft / "report.html")
                    digest = hashlib.sha256(page.read_bytes()).hexdigest()
                    (draft / "report.sha256").write_text(f"{digest}  report.html\n")
            finally:
                tables.result()
        (draft / "settings.json").write_bytes(close.settings.encode())
        (draft / "marker.json").write_text(json.dumps(close.to_dict(), indent=2) + "\n")
        shutil.copyfile(Path(__file__).with_name("check_pack.py"), draft / "check.py")
        draft.replace(folder)


def _write_tables(store: Store, close: Close, folder: Path) -> None:
    if faults := recompute(store, close).faults:
        raise DamagedBookError(f"{close.period} does not verify. {' '.join(faults)}")
    sealed = reopened(store, close)
    with progress(f"Writing the pack of {close.period}") as state:
        for section in SECTIONS:
            state.step = section.name
            write_table(sealed.con, section.query, folder / f"{section.name}.csv", section.name)
