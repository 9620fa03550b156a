"""The ``[exposure]`` table of recon.toml."""

import msgspec


class ExposureSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Where tx402 exposures and the evidence about them come from."""
