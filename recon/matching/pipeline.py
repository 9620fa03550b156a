"""Judge a snapshot: give the steps their inputs, run them, and prove the result."""

from collections.abc import Sequence
from datetime import datetime

import duckdb

from recon.matching import inputs, stored
from recon.matching.alerts import reading_alerts, row_alerts
from recon.matching.future import future_alerts
from recon.matching.inputs import SIDES, Ruling, Unmatched
from recon.matching.result import Result
from recon.matching.selector import select_rows
from recon.matching.totals import load_days
from recon.matching.work import Work, sql
from recon.model.errors import InputError
from recon.model.progress import progress
from recon.model.sql import bind
from recon.store.snapshot import Snapshot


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
    """With ``remember``, the result becomes the book's last run."""
    snapshot.check_ahead(SIDES, "index", "movements")
    tables = snapshot.tables()
    work = Work(tables.con, inputs.features_of(snapshot))
    with progress("Reconciling") as state:
        try:
            sql.run(work.con, "tuning")
            inputs.bind_moment(work.con, snapshot.settings, as_of)
            inputs.load_settings(work.con, snapshot, unmatched)
            inputs.load_rulings(work.con, rulings)  # the fee check follows matches made by hand
            tables.rows("bank", "bank_rows")
            state.step = "summing balances"
            load_days(work, tables, as_of)
            state.step = "pairing by reference"
            before = None if from_scratch else stored.resume(snapshot, work.con, as_of)
            if before:
                work.present.add("history")
            else:
                snapshot.check_ahead(SIDES, rows=True)
            bind(work.con, every_row=every_row or stored.is_small(snapshot))
            select_rows(work, tables, as_of, before)
            state.step = "judging what is left"
            work.need(*stored.RESULTS)
            prove(work)
            alerts = [*reading_alerts(snapshot, tables, as_of), *row_alerts(work, tables)]
            alerts += future_alerts(work, snapshot, tables, as_of)
            result = Result(snapshot, tables, work, as_of, alerts)
        except (duckdb.ConversionException, duckdb.OutOfRangeException) as error:
            raise InputError(
                "A balance or a difference passes 64 bits of minor units. Check the unit of the "
                "largest amounts, and retract the file that holds them."
            ) from error
        if remember:
            has_previous = result.load_previous(as_last_run=False)
            pairings = inputs.pairings(rulings, unmatched)
            stored.save(snapshot, work.con, as_of, pairings, alerts, has_previous)
    work.con.execute("RESET preserve_insertion_order")  # people's own queries may rely on it
    return result


def prove(work: Work) -> None:
    for fault in work.rows("proof"):
        raise RuntimeError(
            f"For {fault['gateway']} in {fault['currency']}, {fault['fault']}. This is a fault in "
            "recon, not in your books: no result is given. Please report it."
        )
