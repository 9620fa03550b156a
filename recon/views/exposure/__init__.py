"""Exposed tx402 payments on a page: ``report`` is static, and ``console`` can resolve."""
