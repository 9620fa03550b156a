"""The fee audit: what the gateway charged, against the schedule that was agreed."""

from collections import Counter

from msgspec.structs import asdict

from recon.matching.result import Result
from recon.model.errors import InputError
from recon.model.settings import FILE_NAME
from recon.model.sql import create_table
from recon.review.notes import steps

_SHAPE = dict.fromkeys(["gateway", "kind", "currency"], "VARCHAR") | {
    "millionths": "BIGINT",
    "fixed": "BIGINT",
    "effective_from": "DATE",
    "effective_to": "DATE",
}


def audit(result: Result) -> None:
    """The views ``audit_lines`` and ``audit_months``."""
    rates = [
        asdict(rate) | {"gateway": name, "millionths": int(rate.millionths)}
        for name, gateway in result.snapshot.settings.gateways.items()
        for rate in gateway.fee_schedule
    ]
    starts = Counter((r["gateway"], r["kind"], r["currency"], r["effective_from"]) for r in rates)
    for (gateway, kind, currency, _), count in starts.items():
        if count > 1:
            raise InputError(
                f"{FILE_NAME}: the fee_schedule of {gateway} has {count} rates for a {kind} in "
                f"{currency or 'any currency'} that begin together. Give each its effective_from."
            )
    create_table(result.con, "fee_rates", rates, _SHAPE)
    steps.run(result.with_rows(), "overcharged")
    result.tables.fetch("settlements", "overcharged", "overcharged_lines")
    steps.run(result.con, "fee_audit")
