"""The discrepancy report, one function a section. None grows with the number of rows."""

from recon.views.discrepancy.breaks import breaks, largest_breaks
from recon.views.discrepancy.bridges import bank, bridge
from recon.views.discrepancy.payouts import payouts
from recon.views.discrepancy.summary import summary
from recon.views.discrepancy.trends import fx_residue, lag

__all__ = ["bank", "breaks", "bridge", "fx_residue", "lag", "largest_breaks", "payouts", "summary"]
