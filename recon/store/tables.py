"""Views, on one connection, over a set of parts and over the files derived from them."""

import glob
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from recon.model.schemas import SCHEMAS, TableName
from recon.model.settings import Settings
from recon.model.sql import Connection, Steps, bind, bind_rows, connect, quoted
from recon.store.cache import Cache
from recon.store.files import File
from recon.store.manifest import PENDING, Part
from recon.store.segments import Segment, name_of, segments_of

PROVENANCE = {"source_file": "VARCHAR", "source_row": "BIGINT"}
_NO_ROW_IDS = "(SELECT 0::BIGINT AS row_id LIMIT 0)"
_steps = Steps(__file__)


def book_connection(settings: Settings) -> Connection:
    """A connection that knows the book's time zone and the macros that all layers share."""
    con = connect()
    con.execute("SET parquet_metadata_cache = true")  # no stored file ever changes
    _steps.run(con, "macros", timezone=settings.timezone)
    return con


def write_parquet(con: Connection, query: str, path: Path, *, compression: str = "lz4") -> None:
    # Dictionaries pay only for short lists such as accounts; trying them on ids is slow.
    con.execute(
        f"COPY ({query}\n) TO $path (FORMAT parquet, COMPRESSION {compression}, "
        "DICTIONARY_SIZE_LIMIT 1000, WRITE_BLOOM_FILTER false, USE_TMP_FILE false, "
        "PRESERVE_ORDER true)",
        {"path": str(path)},
    )


def scan(con: Connection, name: str, paths: Iterable[Path]) -> str:
    """A FROM clause over Parquet files, whose paths are bound under ``name``."""
    bind_rows(con, name, [glob.escape(str(path)) for path in paths], "VARCHAR")
    return f"read_parquet(getvariable('{name}'), hive_partitioning = false)"


class Tables:
    """``locate`` gives the paths of stored files, having checked their hashes."""

    def __init__(
        self,
        con: Connection,
        settings: Settings,
        parts: Callable[[TableName], list[Part]],
        locate: Callable[[list[File]], list[Path]],
        cache: Cache,
    ) -> None:
        self.con, self.settings, self.parts = con, settings, parts
        self.locate, self.cache = locate, cache

    def rows(
        self, table: TableName, name: str, parts: Sequence[Part] | None = None, *, live: bool = True
    ) -> None:
        """View ``name``: the canonical columns, gateway, source_file, source_row and row_id."""
        parts = self.parts(table) if parts is None else parts
        shapes = defaultdict(list)
        for part in parts:
            shapes[part.columns].append(part)
        branches = [
            self._branch(table, f"{name}_{n}", group) for n, group in enumerate(shapes.values())
        ]
        union = " UNION ALL ".join(branches) or self._branch(table, name, [])
        self._view(name, union, table, parts if live else [])

    def fetch(
        self,
        table: TableName,
        wanted: str,
        name: str,
        without: Sequence[str] = (),
        held: str | None = None,
    ) -> None:
        """Table ``name``: the rows whose row_id is in ``wanted``. Only their files are read.

        Those that the table ``held`` has are taken from there, unless they are posts that have
        yet to get their lasting row ids.
        """
        con, missing = self.con, f"SELECT row_id FROM {wanted}"
        kept = f"FROM {held} WHERE part_of(row_id) <> {PENDING} AND row_id IN ({missing})"
        missing += f" ANTI JOIN ({kept}) USING (row_id)" if held else ""
        con.execute(f"CREATE OR REPLACE VIEW missing_rows AS {missing}")
        found = con.execute("SELECT DISTINCT part_of(row_id) FROM missing_rows").fetchall()
        numbers = {number for (number,) in found}
        parts = [part for part in self.parts(table) if part.number in numbers]
        self.rows(table, "fetched_from", parts, live=False)
        bind(con, unwanted=["position", *without])
        con.execute(f"CREATE OR REPLACE TABLE {name} AS {_steps.text('fetch')}")
        if held:
            con.execute(f"INSERT INTO {name} {kept}")

    def derive(
        self,
        table: TableName,
        segment: Segment,
        name: str,
        query: str,
        *,
        live: bool = False,
        depends_on: object = None,
        **values: object,
    ) -> Path:
        """The cached result of ``query`` over the segment's rows, which it reads as ``part_rows``.

        With ``live``, rows that later parts replaced are left out. ``depends_on`` is whatever else
        the query reads.
        """

        def write(path: Path) -> None:
            self.rows(table, "part_rows", segment, live=live)
            bind(self.con, **values)
            write_parquet(self.con, query, path, compression="uncompressed")

        hidden = [part.replaced for part in self._replacers(table, segment) if live]
        recipe = (query, _steps.text("macros"), values, depends_on, self.settings.timezone, hidden)
        return self.cache.get(name_of(segment), name, recipe, write)

    def derived(
        self, table: TableName, name: str, query: str, parts: Sequence[Part], *depends_on: object
    ) -> list[Path]:
        """View ``name``: the live rows of ``query``, which gives a row_id, over these parts."""
        paths = [
            # The versions of a transaction in several parts must not be taken for one.
            self.derive(table, segment, name, query, live=len(segment) > 1, depends_on=depends_on)
            for segment in segments_of(parts) or [()]
        ]
        self.view(table, name, paths, parts)
        return paths

    def view(
        self, table: TableName, name: str, paths: Sequence[Path], live: Sequence[Part] = ()
    ) -> None:
        """View ``name`` over derived files, less what is replaced of the parts ``live``."""
        self._view(name, f"FROM {scan(self.con, f'{name}_files', paths)}", table, live)

    def replaced(self, name: str, parts: Iterable[Part]) -> None:
        """View ``name``: the row_ids that these parts replace."""
        paths = self.locate([part.replaced for part in parts if part.replaced])
        source = scan(self.con, f"{name}_files", paths) if paths else _NO_ROW_IDS
        self.con.execute(f"CREATE OR REPLACE VIEW {name} AS SELECT row_id FROM {source}")

    def _view(self, name: str, select: str, table: TableName, live: Sequence[Part]) -> None:
        if replacers := self._replacers(table, live):
            self.replaced(f"{name}_replaced", replacers)
            select = f"FROM ({select}) ANTI JOIN {name}_replaced USING (row_id)"
        self.con.execute(f"CREATE OR REPLACE VIEW {name} AS {select}")

    def _replacers(self, table: TableName, parts: Sequence[Part]) -> list[Part]:
        numbers = {part.number for part in parts}
        return [p for p in self.parts(table) if p.replaces and not numbers.isdisjoint(p.replaces)]

    def _branch(self, table: TableName, name: str, parts: list[Part]) -> str:
        held = parts[0].columns if parts else ()
        fallback = {
            "source_file": self._of(name, "source"),
            "source_row": f"(file_row_number + {self._of(name, 'first_row')})",
        }
        columns = [
            f"{quoted(column) if column in held else fallback.get(column, 'NULL')}::{kind} "
            f"AS {quoted(column)}"
            for column, kind in (SCHEMAS[table].columns | PROVENANCE).items()
        ]
        self._bind_parts(name, parts)
        source = (
            scan(self.con, f"{name}_files", self.locate([part.rows for part in parts]))
            if parts
            else "(SELECT 0 AS file_index, 0::BIGINT AS file_row_number LIMIT 0)"
        )
        return (
            f"SELECT {', '.join(columns)}, {self._of(name, 'gateway')} AS gateway, "
            f"row_id_of({self._of(name, 'number')}, file_row_number) AS row_id, "
            f"file_row_number AS position FROM {source}"
        )

    def _bind_parts(self, name: str, parts: Sequence[Part]) -> None:
        shape = {"number": "BIGINT", "gateway": "TEXT", "source": "TEXT", "first_row": "BIGINT"}
        rows = [{field: getattr(part, field) for field in shape} for part in parts]
        bind_rows(self.con, f"{name}_parts", rows, shape)

    @staticmethod
    def _of(name: str, field: str) -> str:
        return f"(getvariable('{name}_parts')[file_index::BIGINT + 1]).{field}"
