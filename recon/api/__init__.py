"""Book and Run, the front door."""

from recon.api.book import Book, init, open
from recon.api.bookless import reconcile
from recon.api.run import Run
from recon.api.story import Story
from recon.ledger import Leg, Transaction

__all__ = ["Book", "Leg", "Run", "Story", "Transaction", "init", "open", "reconcile"]
