"""The analyst's workbench: one widget that takes every break from found to resolved."""

from recon.views.workbench.widget import Workbench

__all__ = ["Workbench"]
