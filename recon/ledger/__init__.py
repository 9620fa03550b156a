"""Posting and balances."""

from recon.ledger.periods import first_open_day, first_open_instant
from recon.ledger.poster import Posted, Poster
from recon.ledger.transactions import Leg, Transaction

__all__ = ["Leg", "Posted", "Poster", "Transaction", "first_open_day", "first_open_instant"]
