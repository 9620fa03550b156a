"""Statement text: decoded, held within limits, and made searchable by whole token."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from unicodedata import normalize

from recon.sources.bank.statement import AGAIN, Defect
from recon.sources.decoding import decoded
from recon.sources.reading import Request

FILE_BYTES_MAX = 2**30
FIELD_CHARS_MAX = 65_536
RECORD_CHARS_MAX = 2**24  # a camt.053 batch with all its details, or a BAI2 file on one line
NESTING_MAX = 64
CHUNK_CHARS = 65_536

_FILLERS = {"", "NONREF", "NOTPROVIDED"}
_LABEL = re.compile(r"[A-Z]{2,4}[:+]")  # EREF+ or REMI: opens a new item, whatever came before
_SET_ENCODING = 'Set encoding under [bank] in recon.toml, such as "cp1252" or "utf-16".'


def numbered_lines(request: Request, chars_max: int) -> Iterator[tuple[int, str]]:
    with decoded(request, newline=None) as file:
        for number, line in enumerate(iter(lambda: file.readline(chars_max + 2), ""), 1):
            line = line.rstrip("\n")
            if len(line) > chars_max:
                raise too_long(number, "line", chars_max)
            refuse_zero_bytes(number, line)
            yield number, line.strip("\x01\x03\x1a")  # transmission characters


def refuse_zero_bytes(line: int, text: str) -> None:
    if "\0" in text:
        raise Defect(
            line,
            f"it holds zero bytes: it is damaged, or UTF-16. {_SET_ENCODING}",
            wants="encoding",
        )


def too_long(line: int, what: str, chars_max: int = FIELD_CHARS_MAX) -> Defect:
    return Defect(line, f"the {what} is over the limit of {chars_max:,} characters. {AGAIN}")


def joined(parts: Iterable[str]) -> str:
    """The parts that say something, each once, with single spaces."""
    distinct = dict.fromkeys(" ".join(normalize("NFC", part).split()) for part in parts)
    return " ".join(part for part in distinct if part not in _FILLERS)


def unwrapped(pieces: Sequence[str], width: int | None = None) -> str:
    """Text that a bank cut into pieces, with every word whole again.

    A piece that fills ``width`` was cut wherever it happened to end, and runs on. After any other,
    nothing says whether the cut fell between words or inside one, so both readings are kept: the
    words apart, and then in brackets the words that they would make together.
    """
    if len(pieces) < 2:
        return "".join(pieces)
    pieces = [piece.rstrip() for piece in pieces]  # editors add and strip these spaces
    apart, together = [pieces[0]], [pieces[0]]
    for before, piece in pairwise(pieces):
        if _LABEL.match(piece):
            piece = " " + piece
        elif len(before) != width:
            apart.append(" ")
        apart.append(piece)
        together.append(piece)
    text = "".join(apart)
    words = set(text.split())
    others = [word for word in "".join(together).split() if word not in words]
    return f"{text} [ {' '.join(others)} ]" if others else text
