"""One book's life as a list of writes, each of which the harness interrupts, and what it holds."""

from click.testing import CliRunner

import recon
from recon.cli import main
from recon.ledger import poster
from recon.model.schemas import SCHEMAS
from tests.scenario import END, bank, gateway, ledger, new_book, when

AS_OF = "2026-10-31"
LEDGER = """
    t1 ch_1 01 clearing +2900 revenue -2900
    t2 ch_2 02 clearing +1500 revenue -1500
    t3 po_1 04 bank +4400 clearing -4400
"""
LINES = """
    l1 ch_1 01 charge +2900 payout=po_1
    l2 ch_2 02 charge +1500 payout=po_1
    l3 -    04 payout -4400 payout=po_1
    l4 ch_4 08 charge +700
    l5 ch_5 09 charge +800 fee=30
    l6 ch_6 10 charge +60
    l7 ch_7 11 charge +70
    l8 ch_8 12 charge +80
    l9 ch_9 14 charge +90
"""
MORE = "t4 ch_4 08 clearing +{0} revenue -{0}\nt5 ch_5 09 clearing +770 revenue -770"
EXPORTS = {
    "first.csv": gateway(LINES),
    "more.csv": ledger(MORE.format(701)),
    "mended.parquet": ledger(MORE.format(700)),
    "stray.csv": gateway("x1 ch_x 15 charge +5"),
    "again.csv": gateway("x1 ch_x 15 charge +5\nx2 ch_y 16 charge +6"),
    "bank.csv": bank("07 +4400 po_1"),
    "late.csv": ledger("t0 - 20 rent +9 equity -9"),
}


def begin(folder):
    """The book before the first write, with the exports beside it in ``folder``."""
    new_book(folder / "book", ledger_table=LEDGER)
    for name, frame in EXPORTS.items():
        write = frame.write_csv if name.endswith(".csv") else frame.write_parquet
        write(folder / name)


def command(*words):
    """Through the command line, where a failure must be one line and status 2."""

    def write(folder):
        result = CliRunner().invoke(main, [*words, "--book", folder], catch_exceptions=False)
        if result.exit_code == 2 or result.stderr:
            assert (result.exit_code, result.stdout) == (2, ""), result.output
            raise recon.ReconError(result.stderr.removeprefix("Error: ").strip())

    return write


def sale(number, amount):
    legs = [recon.Leg("cash_in_transit", amount), recon.Leg("revenue", -amount)]
    key, reference = f"p{number}", f"ch_{number}"
    return recon.Transaction(key, when("10"), legs, currency="USD", external_ref=reference)


def post(folder):
    recon.open(folder).post([sale(6, 60), sale(7, 70)])


def post_and_move(folder):
    poster.PENDING_LEGS_MAX = 1  # each write has a process of its own
    recon.open(folder).post(sale(8, 80))


def post_frame(folder):
    recon.open(folder).post(ledger("p9 ch_9 14 clearing +90 revenue -90"))


def adjust(folder):
    """A decision and the entries that it posts, in one commit."""
    desk = recon.open(folder).review("tester", AS_OF)
    if ids := desk.run.breaks.filter(bucket="fee_netted")["break_id"].to_list():
        desk.post_adjustment(ids, "the fee was netted")


def accept(folder):
    desk = recon.open(folder).review("tester", AS_OF)
    if ids := desk.run.breaks["break_id"].to_list():
        desk.accept(ids, "understood")


def retract(folder):
    """A later batch leans on this one, so it is worked out again in the same commit."""
    for batch in recon.open(folder).ingests():
        if batch.files == ["stray.csv"]:
            command("retract", str(batch.batch))(folder)


# Each may be repeated, and then changes nothing. File names are relative to ``begin``'s folder.
WRITES = {
    "ingest lines": command("ingest", "settlements", "first.csv", "--through", END),
    "ingest entries": command("ingest", "ledger", "more.csv"),
    "first run": command("run", "--as-of", AS_OF),
    "supersede": command("ingest", "ledger", "mended.parquet", "--supersede"),
    "ingest a stray": command("ingest", "settlements", "stray.csv"),
    "ingest an overlap": command("ingest", "settlements", "again.csv"),
    "retract": retract,
    "ingest bank": command("ingest", "bank", "bank.csv", "--through", END),
    "post": post,
    "post and move": post_and_move,
    "post a frame": post_frame,
    "nightly run": command("run", "--as-of", AS_OF),
    "adjust": adjust,
    "accept": accept,
    "close": command("close", "2026-09", "--as-of", AS_OF),
    "ingest late": command("ingest", "ledger", "late.csv"),
    "carry": command("carry", "--why", "booked late"),
}


def holdings(folder):
    """All that the book holds, without the times of day and numbers that differ between tries."""
    book = recon.open(folder)
    snapshot = book.store.snapshot()
    snapshot.verify_files()
    tables, held = snapshot.tables(), {}
    for table in SCHEMAS:
        tables.rows(table, table)
        query = f"SELECT {', '.join(SCHEMAS[table].columns)} FROM {table} ORDER BY ALL"
        held[table] = tables.con.execute(query).fetchall()
    events = snapshot.journal.events("decision", "carry")
    return held | {
        "batches": [b.files for b in book.ingests() if b.formats != ["posted"]],
        "decisions": [(e.kind, e.body["why"], e.body.get("transactions")) for e in events],
        "closes": [(m.checksum, m.entry_count, m.net_minor_units) for m in book.closes],
    }


def verdict(folder, from_scratch=False):
    """What a run, which builds on whatever the cache holds, and ``verify`` make of the book."""
    book = recon.open(folder)
    run = book.reconcile(AS_OF, remember=False, from_scratch=from_scratch)
    found = book.verify()
    assert not found.faults and not any(period.faults for period in found.periods), str(found)
    return run.summary(), found.ok
