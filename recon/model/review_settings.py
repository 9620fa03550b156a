"""The settings of people's work: approvals, and the fees that were agreed."""

import msgspec


class ReviewSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The ``[review]`` table."""


class FeeRate(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One ``[[gateways.NAME.fee_schedule]]`` table."""
