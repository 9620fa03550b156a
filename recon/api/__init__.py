"""Book and Run, the front door."""

from recon.api.book import Book, init, open
from recon.api.bookless import reconcile
from recon.api.run import Run
from recon.api.story import Story

__all__ = ["Book", "Run", "Story", "init", "open", "reconcile"]
