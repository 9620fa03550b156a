"""``recon exposures``. It only lists: resolving is a judgement, so no command does it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from recon.cli.common import Outcome, answers, book_option

if TYPE_CHECKING:
    from recon.exposure.listing import Listing

ROWS_SHOWN = 50


@click.command()
@book_option
@click.option("--scope", "scopes", multiple=True, metavar="HOST", help="A scope behind a gateway.")
@click.option("--asset", "assets", multiple=True, metavar="ID", help="An asset other than USDC.")
@answers
def exposures(folder: Path, scopes: tuple[str, ...], assets: tuple[str, ...]) -> Outcome:
    """List tx402 payments whose outcome is unknown.

    Reads the store named by TX402_SPEND_STORE, and needs no book or chain. Exits 3 when a
    payment is too old to be in flight.
    """
    from recon.exposure import open_desk

    desk = open_desk(folder, read_only=True, scopes=scopes, assets=assets)
    listing = desk.listing()
    for problem in listing.problems:
        click.echo(f"Warning: {problem}", err=True)
    due = sum(not listing.in_flight(exposure) for exposure in listing.exposures)
    mark = "Demo store: these payments are made up.\n" * desk.is_demo
    return Outcome(
        {"demo": desk.is_demo, "to_resolve": due, **_data(listing)},
        mark + _text(listing, due),
        needs_attention=due > 0,
    )


def _data(listing: Listing) -> dict[str, Any]:
    return {
        "exposures": [
            {
                "reservation_id": e.ref.reservation_id,
                "policy_scope": e.ref.policy_scope,
                "asset_id": e.ref.asset_id,
                # Text, because most JSON readers round large numbers.
                "amount_atomic": str(e.amount_atomic),
                "created_at_epoch_ms": e.created_at_ms,
                "age_seconds": listing.age_seconds(e),
                "may_be_in_flight": listing.in_flight(e),
            }
            for e in listing.exposures
        ],
        "scopes": listing.scopes,
        "warnings": listing.problems,
    }


def _text(listing: Listing, due: int) -> str:
    from recon.api.page import Table, as_text
    from recon.exposure.assets import format_amount, network_name
    from recon.exposure.records import age_text

    count = len(listing.exposures)
    if not count:
        return f"No exposure was found. Scopes read: {len(listing.scopes):,}."
    rows = [
        (
            e.ref.policy_scope,
            network_name(e.ref.asset_id),
            e.ref.reservation_id,
            format_amount(e.amount_atomic, e.ref.asset_id),
            age_text(listing.age_seconds(e)),
            "may be in flight" * listing.in_flight(e),
        )
        for e in listing.exposures[:ROWS_SHOWN]
    ]
    title = f"{count:,} exposed, {due:,} too old to be in flight"
    title += f"; the oldest {ROWS_SHOWN} (--json lists all):" if count > ROWS_SHOWN else ":"
    table = Table(title, ("scope", "network", "reservation", "amount", "age", ""), rows, [3, 4])
    advice = ["Next: `recon lab`, and open exposure_console.ipynb."] * bool(due)
    return as_text([table, *advice])
