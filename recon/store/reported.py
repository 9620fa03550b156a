"""What the ledger's own reports settle, so that nobody has to type it."""

from datetime import date

from msgspec.structs import replace

from recon.model.calendars import epoch_us, start_of
from recon.model.settings import Opening, Settings
from recon.store.manifest import Manifest


def completed(settings: Settings, manifest: Manifest) -> Settings:
    """A partial report makes an extract, and a balance brought forward a start in the middle."""
    if any(report.is_partial for report in manifest.reports):
        settings = replace(settings, ledger=replace(settings.ledger, extract=True))
    first_day, brought = brought_forward(settings, manifest)
    for name, gateway in settings.gateways.items():
        found = {
            code: Opening() for account, code in brought if account == gateway.clearing_account
        }
        if found:
            gateways = settings.gateways | {name: replace(gateway, opening=found | gateway.opening)}
            start = settings.start_date or first_day
            settings = replace(settings, start_date=start, gateways=gateways)
    return settings


def brought_forward(
    settings: Settings, manifest: Manifest
) -> tuple[date, dict[tuple[str, str], int]]:
    """The first report's first day, and what each account held by then in each currency.

    A later export of those days corrects it. Earlier entries, if the book has any, stand instead.
    """
    first_day = min((report.first_day for report in manifest.reports), default=date.min)
    stated = {
        (account, currency): amount
        for report in manifest.reports
        if report.first_day == first_day
        for account, currency, amount in report.openings
    }
    if not any(stated.values()):
        return first_day, {}
    first_us = epoch_us(start_of(first_day, settings.zone))
    has_earlier = any(part.count and part.first_us < first_us for part in manifest.parts("ledger"))
    return first_day, {} if has_earlier else {k: amount for k, amount in stated.items() if amount}
