"""Files and databases, as checked canonical rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recon.sources.reading import Reading, Request, Statement

if TYPE_CHECKING:
    from recon.model.sql import Connection

__all__ = ["Reading", "Request", "Statement", "read"]


def read(con: Connection, request: Request) -> Reading:
    """Recognise a file by its content and check every row, or raise ``InputError``."""
    from recon.sources.dispatch import read_file

    return read_file(con, request)
