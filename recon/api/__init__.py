"""Book and Run, the front door."""

from recon.api.book import Book, open
from recon.api.bookless import reconcile
from recon.api.run import Run
from recon.api.setting_up import init
from recon.api.story import Story
from recon.ledger import Leg, Transaction
from recon.setup.draft import UnsettledError

__all__ = [
    "Book",
    "Leg",
    "Run",
    "Story",
    "Transaction",
    "UnsettledError",
    "init",
    "open",
    "reconcile",
]
