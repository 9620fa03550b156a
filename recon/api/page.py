"""A few paragraphs and tables, written once for both a terminal and a notebook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Table:
    """``figures`` are the positions of the columns that align right."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]
    figures: Sequence[int] = ()


Block = str | Table


class Page:
    """Subclasses say what they hold, and so print and display alike."""

    def blocks(self) -> list[Block]:
        raise NotImplementedError

    def __str__(self) -> str:
        return as_text(self.blocks())

    __repr__ = __str__

    def _repr_html_(self) -> str:
        body = "".join(map(_html, self.blocks()))
        # These classes keep MathJax from reading a dollar sign in a user's text as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def as_text(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_text, blocks))


def counted(count: int, noun: str) -> str:
    plural = {"entry": "entries", "batch": "batches"}.get(noun, f"{noun}s")
    return f"{count:,} {noun if count == 1 else plural}"


def _plain(value: object) -> str:
    """A user's text must not move the cursor or recolour the terminal."""
    return "" if value is None else _CONTROL.sub(" ", str(value))


def _text(block: Block) -> str:
    if isinstance(block, str):
        return _plain(block)
    rows = [[_plain(cell) for cell in row] for row in (block.headers, *block.rows) if row]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.rjust(width) if n in block.figures else cell.ljust(width)
            for n, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    ]
    return "\n".join([_plain(block.title), *(f"  {line}".rstrip() for line in lines)])


def _html(block: Block) -> str:
    if isinstance(block, str):
        return f"<p>{escape(block)}</p>"

    def line(tag: str, row: Sequence[object]) -> str:
        cells = (
            f'<{tag} style="text-align:{"right" if n in block.figures else "left"}">'
            f"{escape(_plain(cell))}</{tag}>"
            for n, cell in enumerate(row)
        )
        return f"<tr>{''.join(cells)}</tr>"

    head = f"<thead>{line('th', block.headers)}</thead>" if block.headers else ""
    body = "".join(line("td", row) for row in block.rows)
    return (
        f"<p><b>{escape(block.title)}</b></p>"
        f'<table style="margin-left:0">{head}<tbody>{body}</tbody></table>'
    )
