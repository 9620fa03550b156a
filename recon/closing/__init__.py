"""Closing a period, sealing it, and proving later that nothing in it changed."""
