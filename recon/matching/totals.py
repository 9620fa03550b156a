"""What a run knows from the daily totals alone: its accounts, and its days' windows."""

from datetime import datetime

from recon.matching.work import Work
from recon.model.calendars import add_business_days
from recon.model.errors import InputError
from recon.model.settings import Settings
from recon.model.sql import create_table
from recon.store.tables import Tables
from recon.store.totals import load_totals


def load_days(work: Work, tables: Tables, as_of: datetime) -> None:
    con = tables.con
    load_totals(tables, "ledger", "ledger_totals", tables.parts("ledger"), as_of)
    load_totals(tables, "settlements", "line_totals", tables.parts("settlements"), as_of)
    con.execute("CREATE VIEW accounts_ever AS FROM ledger_totals")
    if work.rows("unused_accounts"):  # perhaps only not yet
        con.execute("DROP VIEW accounts_ever")
        load_totals(tables, "ledger", "accounts_ever", tables.parts("ledger"))
        for gateway in work.rows("unused_accounts"):
            raise InputError(
                _unused(gateway["name"], gateway["clearing_account"], gateway["accounts"])
            )
    _load_calendar(work, tables.settings)


def _unused(gateway: str, account: str, accounts: list[str] | None) -> str:
    if not accounts:
        return "The book has no ledger yet. Add one with `recon ingest ledger FILE`."
    listed = ", ".join(accounts[:20]) + (", ..." if len(accounts) > 20 else "")
    return (
        f"The clearing account {account!r} never appears in the ledger, whose accounts are: "
        f"{listed}. Set clearing_account under [gateways.{gateway}] in recon.toml to the account "
        "that mirrors the gateway's balance."
    )


def _load_calendar(work: Work, settings: Settings) -> None:
    """``due`` is a day's last day within the window, and ``earliest`` its first."""
    days = [row["day"] for row in work.rows("calendar_days")]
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
    create_table(work.con, "calendar", rows, shape)
