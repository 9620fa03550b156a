"""A camt.053 document as a stream of flat parts, within limits on depth and size."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any
from xml.parsers import expat

from recon.sources.bank.statement import AGAIN, Defect
from recon.sources.bank.text import (
    CHUNK_CHARS,
    FIELD_CHARS_MAX,
    NESTING_MAX,
    RECORD_CHARS_MAX,
    too_long,
)
from recon.sources.decoding import decoded
from recon.sources.reading import Request

_SIBLINGS = {"BkToCstmrAcctRpt": "camt.052 report", "BkToCstmrDbtCdtNtfctn": "camt.054 notice"}
_PARTS = {
    ("BkToCstmrStmt", "Stmt"),
    ("BkToCstmrStmtV01", "Stmt"),
    ("Stmt", "Bal"),
    ("Stmt", "Ntry"),
}
_NAME_CHARS_MAX = 200
_NAMES_MAX = 10_000
_LEAVES_MAX = 1_000_000


@dataclass(slots=True)
class Part:
    """A ``Bal``, an ``Ntry``, or what is left of a ``Stmt`` without those."""

    name: str
    line: int
    leaves: list[tuple[str, str]] = field(default_factory=list)  # path below the part, text
    first: dict[str, str] = field(default_factory=dict)
    size: int = 0

    def get(self, *paths: str) -> str:
        """The text at the first of these paths that the part has."""
        for path in paths:
            if path in self.first:
                return self.first[path].strip()
        return ""


def parts(request: Request) -> Iterator[Part]:
    """Each part as it ends. The file's own declaration stands in for the default encoding."""
    is_default = request.options.encoding == "utf-8"
    with request.path.open("rb") if is_default else decoded(request, newline=None) as file:
        yield from _Flattener().feed(file)


class _Flattener:
    def __init__(self) -> None:
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = self._doctype
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self.stack: list[tuple[str, str]] = [("", "")]  # name, path below its part
        self.open: list[Part] = []
        self.done: list[Part] = []
        self.names: set[str] = set()
        self.paths: dict[str, str] = {}  # one copy of each, however many leaves share it
        self.text = ""
        self.skipped_lines = 0

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber + self.skipped_lines

    def feed(self, file: IO[Any]) -> Iterator[Part]:
        first = file.read(CHUNK_CHARS)
        chunk = first.lstrip()  # XML allows nothing before its declaration; people do
        self.skipped_lines = len(first[: len(first) - len(chunk) + 1].splitlines()) - 1
        stalled = 0
        while True:
            position = self.parser.CurrentByteIndex
            self._parse(chunk)
            yield from self.done
            self.done.clear()
            if not chunk:
                return
            # The parser holds an unfinished tag or comment in memory, and reports nothing.
            stalled = stalled + len(chunk) if self.parser.CurrentByteIndex == position else 0
            if stalled > 16 * FIELD_CHARS_MAX:
                raise too_long(self.line, "tag or comment", 16 * FIELD_CHARS_MAX)
            chunk = file.read(CHUNK_CHARS)

    def _parse(self, chunk: bytes | str) -> None:
        try:
            self.parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            problem = expat.ErrorString(error.code) if chunk else "the file is cut short"
            raise Defect(
                error.lineno + self.skipped_lines,
                f"it is not valid XML: {problem}. Download it again or, if it is not in the "
                "encoding that it declares, set encoding under [bank] in recon.toml.",
                wants="encoding",
            ) from None
        except (LookupError, ValueError):
            raise Defect(
                1,
                "its declared encoding is unknown. Set encoding under [bank] in recon.toml.",
                wants="encoding",
            ) from None

    def _doctype(self, *_: object) -> None:
        raise Defect(self.line, f"it has a DOCTYPE, which no bank statement has. {AGAIN}")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if tag not in self.names or attributes:
            self._admit(name, [tag, *attributes])
        if len(self.stack) > NESTING_MAX:
            raise Defect(self.line, f"elements nest over the limit of {NESTING_MAX} deep. {AGAIN}")
        parent, path = self.stack[-1]
        if (parent, name) in _PARTS:
            self.open.append(Part(name, self.line))
            path = ""
        elif name == "Ntry":
            raise Defect(self.line, f"the entry lies outside a statement. {AGAIN}")
        else:
            path = f"{path}/{name}" if path else name
        self.stack.append((name, path))
        self.text = ""
        if "Ccy" in attributes:
            self._leaf(f"{path}@Ccy", attributes["Ccy"])

    def _admit(self, name: str, names: list[str]) -> None:
        if sibling := _SIBLINGS.get(name.removesuffix("V01")):
            raise Defect(self.line, f"this is a {sibling}. Download the day's camt.053 statement.")
        self.names.update(names)  # the parser keeps every distinct name for good
        if len(self.names) > _NAMES_MAX:
            raise Defect(self.line, f"it is over the limit of {_NAMES_MAX:,} tag names. {AGAIN}")
        if max(map(len, names)) > _NAME_CHARS_MAX:
            raise too_long(self.line, "tag name", _NAME_CHARS_MAX)

    def _characters(self, text: str) -> None:
        self.text += text
        if len(self.text) > FIELD_CHARS_MAX:
            raise too_long(self.line, "field")

    def _end(self, _: str) -> None:
        name, path = self.stack.pop()
        if not path:
            self.done.append(self.open.pop())
        elif self.text.strip() or name == "RmtInf":  # that end keeps details' texts apart
            self._leaf(path, self.text)
        self.text = ""

    def _leaf(self, path: str, text: str) -> None:
        if not self.open:
            return
        part, path = self.open[-1], self.paths.setdefault(path, path)
        if len(self.paths) > _NAMES_MAX:
            raise Defect(self.line, f"it is over the limit of {_NAMES_MAX:,} tag names. {AGAIN}")
        part.leaves.append((path, text))
        part.first.setdefault(path, text)
        part.size += len(text)
        if part.size > RECORD_CHARS_MAX:
            raise too_long(part.line, f"text of the {part.name}", RECORD_CHARS_MAX)
        if len(part.leaves) > _LEAVES_MAX:
            raise Defect(
                part.line, f"the {part.name} is over the limit of {_LEAVES_MAX:,} fields. {AGAIN}"
            )
