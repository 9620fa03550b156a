"""What the ledger's own reports settle, so that nobody has to type it."""

from msgspec.structs import replace

from recon.model.settings import Settings
from recon.sources.reading import Report


def completed(settings: Settings, reports: list[Report]) -> Settings:
    if any(report.is_partial for report in reports):
        settings = replace(settings, ledger=replace(settings.ledger, extract=True))
    return settings
