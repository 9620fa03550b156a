"""Run the matcher's steps in order."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial

import duckdb

from recon.matching import inputs, scope, stored
from recon.matching.alerts import row_alerts
from recon.matching.inputs import Ruling, Unmatched, steps
from recon.matching.result import Result
from recon.model.errors import InputError
from recon.model.progress import progress
from recon.model.settings import Settings
from recon.model.sql import Connection, beside
from recon.store import indexes
from recon.store.snapshot import Snapshot
from recon.store.tables import Tables

PAIRING = (
    "legs", "gateway_lines", "movement_rules", "corrections", "movements", "lump_fees",
    "implied_payouts", "extract_roles", "payout_refs", "summary_groups", "items", "idle_holds",
    "equal_amounts", "extract_fees", "netting", "differences", "one_sided", "outcomes",
)  # fmt: skip
CHECKS = (
    "flows", "balances", "payout_gaps", "loose_fees", "fee_groups", "unlisted_fees", "payouts",
    "fees", "reported_balances", "over_refunds", "bridge",
)  # fmt: skip
BANK = ("statements", "deposits", "bank")


def match(
    snapshot: Snapshot,
    as_of: datetime,
    rulings: Sequence[Ruling] = (),
    unmatched: Sequence[Unmatched] = (),
    *,
    from_scratch: bool = False,
    remember: bool = False,
    every_row: bool = False,
) -> Result:
    """Judge a snapshot. With ``remember``, the result becomes the book's last run."""
    snapshot.check_ahead(inputs.SIDES, "index")
    tables = snapshot.tables()
    con = tables.con
    with progress("Reconciling") as state:
        try:
            steps.run(con, "tuning")
            inputs.bind_moment(con, snapshot.settings, as_of)
            inputs.load_settings(con, snapshot, unmatched)
            state.step = "summing balances"
            _load_totals(tables, as_of)
            state.step = "pairing by reference"
            before = None if from_scratch else stored.resume(snapshot, con, as_of)
            if not before:
                snapshot.check_ahead(inputs.SIDES, "rows")
            scope.select_rows(tables, as_of, before, every_row)
            state.step = "judging what is left"
            _pair(con, snapshot.settings)
            steps.run(con, "nightly/kept_outcomes" if before else "scope/no_kept_outcomes")
            state.step = "proving payouts and the bridge"
            for step in ("checks/item_cases", "results/open_views", "checks/open_items"):
                steps.run(con, step)
            inputs.load_rulings(con, rulings)  # the fee check follows matches made by hand
            alerts = _check(tables, has_bank=bool(snapshot.manifest.of("bank")))
            result = Result(snapshot, tables, as_of, rulings, alerts)
        except (duckdb.ConversionException, duckdb.OutOfRangeException) as error:
            raise InputError(
                "A balance or a difference passes 64 bits of minor units. Check the unit of the "
                "largest amounts, and retract the file that holds them."
            ) from error
        if remember:
            has_previous = result.load_previous(as_last_run=False)
            stored.save(
                snapshot, con, as_of, inputs.pairings(rulings, unmatched), alerts, has_previous
            )
    con.execute("RESET preserve_insertion_order")  # people's own queries may rely on it
    return result


def _pair(con: Connection, settings: Settings) -> None:
    steps.run(con, "pairing/routes")
    other = beside(con, "timezone", "today", "gateway_names")
    with ThreadPoolExecutor(1) as pool:  # DuckDB gives each of these small steps one thread
        meanwhile = pool.map(partial(steps.run, other), ["pairing/singles", "pairing/couples"])
        for step in PAIRING:
            if settings.ledger.extract or not step.startswith("extract"):
                steps.run(con, f"pairing/{step}")
        list(meanwhile)
    steps.run(con, "pairing/all_outcomes")


def _load_totals(tables: Tables, as_of: datetime) -> None:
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
    inputs.load_calendar(con, tables.settings)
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


def _check(tables: Tables, has_bank: bool) -> list[stored.Alert]:
    con = tables.con
    if has_bank:
        tables.rows("bank", "bank_rows")
    for step in (*CHECKS, *(BANK if has_bank else ["no_bank"]), "summaries"):
        steps.run(con, f"checks/{step}")
    steps.run(con, "results/sum_views")
    for fault in steps.rows(con, "checks/proof"):
        raise RuntimeError(
            f"For {fault['gateway']} in {fault['currency']}, {fault['fault']}. This is a fault in "
            "recon, not in your books: no result is given. Please report it."
        )
    return row_alerts(tables, has_bank)
