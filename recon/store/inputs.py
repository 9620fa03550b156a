"""What a user hands to an ingest: paths, globs, frames or a database, as files to keep."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from recon.model.errors import InputError
from recon.model.schemas import TableName
from recon.store.files import Stage
from recon.store.manifest import Source
from recon.store.snapshot import Snapshot

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Named:
    """A file that is known by another name than its path, such as a download."""

    name: str
    path: Path


Input: TypeAlias = "str | os.PathLike[str] | Named | pl.DataFrame | pl.LazyFrame"
Inputs: TypeAlias = "Input | Iterable[Input]"


def is_database(given: object) -> bool:
    return isinstance(given, str) and "://" in given


def keep_inputs(
    inputs: Inputs, table: TableName, stage: Stage, snapshot: Snapshot
) -> tuple[Source, ...]:
    sources = []
    for given in listed(inputs):
        if is_database(given):
            found = [_pulled(str(given), table, stage, snapshot)]
        elif isinstance(given, Named):
            found = [(given.name, given.path)]
        elif isinstance(given, str | os.PathLike):
            found = [(str(path), path) for path in files_matching(os.fspath(given))]
        else:
            found = [("a data frame", _written(given, stage))]
        for name, path in found:
            file, sha256 = stage.keep(path)
            sources.append(Source(name, sha256, file))
    if not sources:
        raise InputError("There is nothing to ingest. Give at least one file.")
    return tuple(sources)


def listed(inputs: Inputs) -> list[Input]:
    if isinstance(inputs, str | os.PathLike) or hasattr(inputs, "columns"):
        return [inputs]  # type: ignore[list-item]
    if not isinstance(inputs, Iterable):
        raise InputError(f"Cannot ingest a {type(inputs).__name__}. Give a path or a Polars frame.")
    return list(inputs)


def files_matching(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    if path.is_file():
        return [path]
    if path.is_dir():
        raise InputError(f"{pattern} is a folder. Name its files, such as '{path / '*.csv'}'.")
    found = map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207 - may be absolute
    files = sorted(match for match in found if match.is_file())
    if not files:
        raise InputError(f"{pattern}: no such file. Check the path.")
    return files


def _written(frame: object, stage: Stage) -> Path:
    import polars as pl

    if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        raise InputError(
            f"Cannot ingest a {type(frame).__name__}. Give a path or a Polars frame "
            "(polars.from_pandas converts one)."
        )
    path = stage.new_path()
    try:
        frame.lazy().sink_parquet(path, compression="lz4")
    except pl.exceptions.PolarsError as error:
        raise InputError(f"The data frame cannot be stored: {error}") from None
    return path


def _pulled(url: str, table: TableName, stage: Stage, snapshot: Snapshot) -> tuple[str, Path]:
    from recon.sources import postgres

    if table != "ledger" or not postgres.is_url(url):
        raise InputError(
            "Only a ledger can come from a URL, and only from postgresql://. "
            "Download the file and give its path."
        )
    name, tables, path = postgres.display_name(url), snapshot.tables(), stage.new_path()
    tables.rows("ledger", "entries")
    tables.con.execute("SET VARIABLE source = $name", {"name": name})
    tables.con.execute("CREATE VIEW held AS FROM entries WHERE source_file = getvariable('source')")
    postgres.pull(tables.con, url, path, snapshot.settings.ledger, "held")
    return name, path
