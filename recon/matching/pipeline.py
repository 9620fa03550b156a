"""Run the matcher's steps in order."""

from collections.abc import Sequence
from datetime import datetime

import duckdb

from recon.matching import inputs, scope, stored
from recon.matching.alerts import row_alerts
from recon.matching.inputs import SIDES, Ruling, Unmatched, steps
from recon.matching.result import Result
from recon.matching.totals import load_totals
from recon.model.errors import InputError
from recon.model.progress import progress
from recon.model.sql import Connection, beside
from recon.store.snapshot import Snapshot

# Each stage has two lanes that run at once, because DuckDB gives a small step one thread.
Stage = tuple[Sequence[str], Sequence[str]]
PAIRING: Stage = (
    (
        "legs", "gateway_lines", "movement_rules", "corrections", "movements", "lump_fees",
        "implied_payouts", "extract_roles", "payout_refs", "summary_groups", "items", "idle_holds",
        "equal_amounts", "extract_fees", "netting", "differences", "one_sided", "outcomes",
    ),
    ("singles", "couples"),
)  # fmt: skip
CHECKS: Sequence[Stage] = (
    (("flows", "loose_fees"), ("balances", "payout_gaps", "over_refunds")),
    (("fee_groups", "unlisted_fees", "payouts"), ("statements",)),
    (("fees", "reported_balances", "bridge"), ("deposits", "bank", "no_bank", "summaries")),
)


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
    snapshot.check_ahead(SIDES, "index")
    tables = snapshot.tables()
    con, has_bank = tables.con, bool(snapshot.manifest.of("bank"))
    with progress("Reconciling") as state:
        try:
            steps.run(con, "tuning")
            inputs.bind_moment(con, snapshot.settings, as_of)
            inputs.load_settings(con, snapshot, unmatched)
            state.step = "summing balances"
            load_totals(tables, as_of)
            state.step = "pairing by reference"
            before = None if from_scratch else stored.resume(snapshot, con, as_of)
            if not before:
                snapshot.check_ahead(SIDES, "rows")
            scope.select_rows(tables, as_of, before, every_row)
            if has_bank:
                tables.rows("bank", "bank_rows")
            state.step = "judging what is left"
            _judge(con, rulings, _idle_steps(snapshot), is_nightly=bool(before))
            alerts = row_alerts(tables, has_bank)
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


def _idle_steps(snapshot: Snapshot) -> set[str]:
    idle = {"no_bank"} if snapshot.manifest.of("bank") else {"statements", "deposits", "bank"}
    return idle if snapshot.settings.ledger.extract else idle | {"extract_roles", "extract_fees"}


def _judge(con: Connection, rulings: Sequence[Ruling], idle: set[str], is_nightly: bool) -> None:
    def lane(on: Connection, folder: str, names: Sequence[str]) -> None:
        for name in names:
            if name not in idle:
                steps.run(on, f"{folder}/{name}")

    steps.run(con, "pairing/routes")
    other, pool = beside(con)
    with pool:

        def run(folder: str, stage: Stage) -> None:
            meanwhile = pool.submit(lane, other, folder, stage[1])
            lane(con, folder, stage[0])
            meanwhile.result()

        run("pairing", PAIRING)
        steps.run(con, "pairing/all_outcomes")
        steps.run(con, "nightly/kept_outcomes" if is_nightly else "scope/no_kept_outcomes")
        steps.run(con, "checks/item_cases")
        steps.run(con, "results/open_views")
        steps.run(con, "checks/open_items")
        inputs.load_rulings(con, rulings)  # the fee check follows matches made by hand
        for stage in CHECKS:
            run("checks", stage)
    steps.run(con, "results/sum_views")
    for fault in steps.rows(con, "checks/proof"):
        raise RuntimeError(
            f"For {fault['gateway']} in {fault['currency']}, {fault['fault']}. This is a fault in "
            "recon, not in your books: no result is given. Please report it."
        )
