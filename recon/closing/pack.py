"""The audit pack: closed periods in plain files, with a script that checks them."""

from __future__ import annotations

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from recon.closing.records import Close
from recon.closing.sample import Sample
from recon.closing.schedules import NAMES, Evidence, Judge
from recon.closing.sections import SECTIONS
from recon.closing.verify import recompute, reopened
from recon.model.errors import DamagedBookError, InputError
from recon.model.export import write_table
from recon.model.progress import progress
from recon.model.sql import connect
from recon.store.store import Store

if TYPE_CHECKING:
    import polars as pl

Render = Callable[[Path], Path]


def write_pack(
    store: Store,
    closes: Sequence[Close],
    folder: Path,
    judge: Judge,
    sample: Sample,
    render: Render | None,
) -> None:
    """The folder appears whole or not at all. Several closes get a folder each within it.

    ``render`` writes a report into the folder given, which is named after its period.
    """
    import polars as pl

    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not empty. Name a new folder for the pack.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        (whole := Path(scratch) / "pack").mkdir()
        lots, rolled = [], []
        for close in closes:
            (draft := whole / str(close.period)).mkdir()
            evidence = Evidence(store, close.period, judge, close)
            try:
                frames = {name: getattr(evidence.schedules, name) for name in NAMES}
            except DamagedBookError as error:
                raise _unverified(close, [str(error)]) from None
            rolled.append(frames["roll_forward"].select(pl.lit(draft.name).alias("period"), "*"))
            clearing = [g.clearing_account for g in close.own_settings.gateways.values()]
            lots += sample.draw(reopened(store, close), clearing)
            traced = sample.trace(lots, evidence.afterwards) if close is closes[-1] else None
            del evidence  # its runs' memory is needed for sorting
            _write_period(store, close, draft, render)
            _write_extras(draft, frames | ({"sample": traced} if len(closes) == 1 else {}))
        if len(closes) > 1:
            _write_extras(draft := whole, {"roll_forward": pl.concat(rolled), "sample": traced})
        draft.replace(folder)


def _write_period(store: Store, close: Close, folder: Path, render: Render | None) -> None:
    with ThreadPoolExecutor(1) as pool:  # the report mostly waits for its kernel
        tables = pool.submit(_write_tables, store, close, folder)
        try:
            if render:
                _write_hashes(folder / "report", [render(folder).rename(folder / "report.html")])
        finally:
            tables.result()
    (folder / "settings.json").write_bytes(close.settings.encode())
    (folder / "marker.json").write_text(json.dumps(close.to_dict(), indent=2) + "\n")


def _write_tables(store: Store, close: Close, folder: Path) -> None:
    if faults := recompute(store, close).faults:
        raise _unverified(close, faults)
    sealed = reopened(store, close)
    with progress(f"Writing the pack of {close.period}") as state:
        for section in SECTIONS:
            state.step = section.name
            write_table(sealed.con, section.query, folder / f"{section.name}.csv", section.name)


def _write_extras(folder: Path, schedules: Mapping[str, pl.DataFrame | None]) -> None:
    """What no seal covers: the schedules, the script, and a note on both."""
    (within := folder / "schedules").mkdir()
    con = connect()
    for name, rows in schedules.items():
        con.register("schedule", rows)
        write_table(con, "FROM schedule", within / f"{name}.csv", name)
    _write_hashes(within, sorted(within.iterdir()))
    shutil.copyfile(Path(__file__).with_name("check_pack.py"), folder / "check.py")
    shutil.copyfile(Path(__file__).with_name("pack_readme.txt"), folder / "README.txt")


def _write_hashes(name: Path, files: Sequence[Path]) -> None:
    """NAME.sha256, as sha256sum writes it."""
    lines = (
        f"{hashlib.sha256(f.read_bytes()).hexdigest()}  {f.relative_to(name.parent).as_posix()}\n"
        for f in files
    )
    name.with_suffix(".sha256").write_text("".join(lines))


def _unverified(close: Close, faults: Sequence[str]) -> DamagedBookError:
    return DamagedBookError(f"{close.period} does not verify. {' '.join(faults)}")
