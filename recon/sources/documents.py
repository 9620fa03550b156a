"""JSON as an API gives it: one object, a list, a page of a list, or any of these a line."""

import json
from collections.abc import Iterator
from pathlib import Path

from recon.model.errors import InputError
from recon.model.sql import Connection
from recon.sources import limits
from recon.sources.decoding import decoded, undecodable
from recon.sources.delimited import split_cells
from recon.sources.plan import STEPS, Plan, Table, exact_path
from recon.sources.reading import Request
from recon.sources.recognise import recognise
from recon.sources.words import literal

_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_BRACKETS = bytes(set(range(256)) - set(b'{}[]"'))
_LEVELS_READ = 3


def open_table(con: Connection, request: Request, scratch: Path) -> tuple[Table, Plan]:
    path = scratch / "documents.json"
    path.write_bytes(_checked_text(request))
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE read_objects AS
        WITH documents AS (FROM read_json_objects({exact_path(path)}, format = 'unstructured',
            hive_partitioning = false, maximum_object_size = {max(path.stat().st_size, 2**20)}))
        FROM ({STEPS.text("json_objects")}\n)"""
    )
    shape = con.execute("SELECT json_group_structure(object) FROM read_objects").fetchall()[0][0]
    # A day without transactions is an empty page, read as a canonical table with no rows.
    structure = json.loads(shape) if shape else dict.fromkeys(request.schema.columns)
    paths = list(_paths(con, structure, ()))
    _, plan = recognise(request, [(None, [".".join(path) for path in paths])], is_json=True)
    pointers = ", ".join(_pointer(path) for path in paths)
    # An id may be expanded to its whole object on some rows only.
    cells = f"""list_transform(json_extract_string(object, [{pointers}]), lambda x:
        CASE WHEN prefix(x, '{{') AND json_valid(x) THEN x ->> 'id' ELSE x END)"""
    rows = f"(SELECT source_row, {cells} AS cells FROM read_objects)"
    return Table(plan.header, lambda: split_cells(plan.header, rows, 0), is_text=False), plan


def _checked_text(request: Request) -> bytes:
    if request.path.stat().st_size > limits.JSON_BYTES:
        raise InputError(
            f"{request.name} is past the limit of {limits.JSON_BYTES // 2**20} MB for JSON. "
            "Save its pages as several files."
        )
    with decoded(request) as file:
        text = file.read().encode()
    if b"\0" in text:
        raise undecodable(request)
    marks = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_BRACKETS, _NOT_BRACKETS)
    brackets = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    for _ in range(limits.JSON_DEPTH):
        brackets = brackets.replace(b"[]", b"")
    if brackets:
        raise InputError(
            f"{request.name}: its brackets do not close within {limits.JSON_DEPTH} levels, so it "
            "is cut off or nested past the limit. Export it again."
        )
    return text


def _paths(con: Connection, shape: object, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if shape == "JSON" and len(path) == 1:  # objects on some rows, plain values on others
        yield path
        inner = f"json_extract(object, {_pointer(path)})"
        query = f"SELECT json_group_structure({inner}) FROM read_objects WHERE json_type({inner})"
        shape = json.loads(con.execute(query + " = 'OBJECT'").fetchall()[0][0] or "[]")
    if isinstance(shape, dict):
        for name, inner_shape in shape.items() if len(path) < _LEVELS_READ else ():
            yield from _paths(con, inner_shape, (*path, name))
    elif path and not isinstance(shape, list):
        yield path


def _pointer(path: tuple[str, ...]) -> str:
    return literal("".join("/" + name.replace("~", "~0").replace("/", "~1") for name in path))
