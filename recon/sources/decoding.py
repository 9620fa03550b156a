"""The one place where a file's bytes become text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TextIO

from recon.model.errors import InputError, ReadError
from recon.sources.reading import Request, feed_table

_HEAD_CHARACTERS = 65_536


def is_utf8(request: Request) -> bool:
    return codecs.lookup(request.options.encoding).name in ("utf-8", "utf-8-sig")


@contextmanager
def decoded(
    request: Request,
    raw: IO[bytes] | None = None,
    *,
    errors: str = "strict",
    newline: str | None = "",
) -> Iterator[TextIO]:
    """The file, or ``raw``, in the feed's encoding and without a byte-order mark."""
    with raw or request.path.open("rb") as file:
        try:
            encoding = "utf-8-sig" if is_utf8(request) else request.options.encoding
            text = io.TextIOWrapper(file, encoding, errors, newline)
        except (LookupError, ValueError):
            raise InputError(
                f"{request.name}: there is no encoding {request.options.encoding!r}. "
                f'In {feed_table(request)}, use a name such as "utf-8", "cp1252" or "utf-16".'
            ) from None
        try:
            with text:
                yield text
        except UnicodeError:
            raise undecodable(request) from None


def head(request: Request, raw: IO[bytes] | None = None) -> str:
    """How the text begins. Enough to tell its format, even if its encoding is not the feed's."""
    with decoded(request, raw, errors="ignore") as text:
        return text.read(_HEAD_CHARACTERS).replace("\0", "").lstrip()


def undecodable(request: Request) -> ReadError:
    return ReadError(
        f"{request.name} is not {request.options.encoding} text, nor Parquet or a workbook. If it "
        f'is text, set encoding under {feed_table(request)} in recon.toml: encoding = "cp1252" '
        'for Windows and Latin-1, or "utf-16" for UTF-16 (Excel\'s "Unicode text").',
        wants="encoding",
    )
