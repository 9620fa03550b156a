"""What a run knows from the daily totals alone: its days' windows, and each feed's reach."""

from datetime import datetime

from recon.matching.inputs import steps
from recon.model.calendars import add_business_days
from recon.model.errors import InputError
from recon.model.settings import Settings
from recon.model.sql import Connection, create_table
from recon.store import indexes
from recon.store.tables import Tables


def load_totals(tables: Tables, as_of: datetime) -> None:
    con = tables.con
    indexes.totals_view(tables, "ledger", "ledger_totals", tables.parts("ledger"), as_of)
    indexes.totals_view(tables, "settlements", "line_totals", tables.parts("settlements"), as_of)
    con.execute("CREATE VIEW accounts_ever AS FROM ledger_totals")
    if steps.rows(con, "unused_accounts"):  # perhaps only not yet
        con.execute("DROP VIEW accounts_ever")
        indexes.totals_view(tables, "ledger", "accounts_ever", tables.parts("ledger"))
        for gateway in steps.rows(con, "unused_accounts"):
            raise InputError(
                _unused(gateway["name"], gateway["clearing_account"], gateway["accounts"])
            )
    _load_calendar(con, tables.settings)
    steps.run(con, "feeds")


def _unused(gateway: str, account: str, accounts: list[str] | None) -> str:
    if not accounts:
        return "The book has no ledger yet. Add one with `recon ingest ledger FILE`."
    listed = ", ".join(accounts[:20]) + (", ..." if len(accounts) > 20 else "")
    return (
        f"The clearing account {account!r} never appears in the ledger, whose accounts are: "
        f"{listed}. Set clearing_account under [gateways.{gateway}] in recon.toml to the account "
        "that mirrors the gateway's balance."
    )


def _load_calendar(con: Connection, settings: Settings) -> None:
    """``due`` is a day's last day within the window, and ``earliest`` its first."""
    days = [day for (day,) in steps.run(con, "calendar_days").fetchall()]
    rows = [
        {
            "gateway": name,
            "day": day,
            "due": add_business_days(day, gateway.window_days, gateway.calendar),
            "earliest": add_business_days(day, -gateway.window_days, gateway.calendar),
        }
        for name, gateway in settings.gateways.items()
        for day in days
    ]
    shape = {"gateway": "VARCHAR", "day": "DATE", "due": "DATE", "earliest": "DATE"}
    create_table(con, "calendar", rows, shape)
