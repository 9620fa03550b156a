"""Compressed files, opened within a limit on their size."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from recon.model.errors import InputError
from recon.sources import decoding, limits
from recon.sources.reading import Request

_CHUNK_BYTES = 2**20
_STREAMS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGED = (EOFError, OSError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


def unpack(request: Request, scratch: Path) -> tuple[Path, bool]:
    """The uncompressed file, and whether it is a workbook, which stays packed."""
    with request.path.open("rb") as file:
        magic = file.read(8)
    try:
        if magic.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(request.path) as archive:
                check_size(request, sum(member.file_size for member in archive.infolist()))
                if {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
                    # The sizes above are only claims, and the workbook library trusts them.
                    if damaged := archive.testzip():
                        raise zipfile.BadZipFile(f"{damaged} fails its checksum")
                    return request.path, True
                return _save(request, _parts(request, archive), scratch), False
        for prefix, opener in _STREAMS.items():
            if magic.startswith(prefix):
                with opener(request.path) as stream:
                    chunks = iter(partial(stream.read, _CHUNK_BYTES), b"")
                    return _save(request, chunks, scratch), False
    except (*_DAMAGED, lzma.LZMAError) as error:
        raise InputError(
            f"{request.name} cannot be unpacked ({error}). If it is damaged or cut off, "
            "download it again; otherwise unpack it yourself."
        ) from None
    return request.path, False


def _parts(request: Request, archive: zipfile.ZipFile) -> Iterator[bytes]:
    """The parts of one table, end to end: a long PayPal download arrives in several."""
    names = [n for n in sorted(archive.namelist()) if n[-1] != "/" and Path(n).name[:1] != "."]
    headers = [decoding.head(request, archive.open(name)).splitlines()[:1] for name in names]
    last = b"\n"
    for name, header in zip(names, headers, strict=True):
        if header != headers[0]:
            raise InputError(
                f"{request.name} holds files of different kinds ({name!r} has another "
                "header). Unpack it and ingest each."
            )
        if not last.endswith((b"\n", b"\r")):
            yield b"\n"
        with archive.open(name) as part:
            while chunk := part.read(_CHUNK_BYTES):
                yield (last := chunk)


def _save(request: Request, chunks: Iterator[bytes], scratch: Path) -> Path:
    path = scratch / "unpacked"
    with path.open("wb") as file:
        for chunk in chunks:
            file.write(chunk)
            check_size(request, file.tell())
    return path


def check_size(request: Request, unpacked_bytes: int) -> None:
    allowed = limits.UNPACKED_RATIO * request.path.stat().st_size
    if unpacked_bytes > max(allowed, limits.UNPACKED_BYTES_ALWAYS_ALLOWED):
        raise InputError(
            f"{request.name} unpacks to more than {limits.UNPACKED_RATIO} times its size, which "
            "is the limit. If it is a real export, unpack it or save it as CSV, and ingest that."
        )
