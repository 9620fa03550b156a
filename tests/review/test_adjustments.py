import json
from datetime import date

import polars as pl
import pytest
from click.testing import CliRunner

import recon
from recon.cli import main
from recon.demo import Company, generate
from recon.demo.book import load
from recon.model.errors import RefusedError
from tests.review.desks import ids, open_desk, statuses
from tests.scenario import END, breaks, bridge, gateway, new_book

TOLERANT = "[gateways.default]\nfx_tolerance_percent = 1\n"
LEDGER = """
    t/1 round 01 clearing +1001 sales -1001
    t2  rate  01 clearing +9950 sales -9950
    t3  far   01 clearing +5500 sales -5500
    t4  net   01 clearing +2813 sales -2813
    t5  twice 01 clearing +970 fees +30 sales -900 tax -100
    t6  twice 02 clearing +970 fees +30 sales -900 tax -100
    t7  sale  01 clearing +4000 sales -4000
    t8  po_1  03 bank +3900 clearing -3900
"""
LINES = """
    l1 round 01 charge +1000 paid=900EUR
    l2 rate  01 charge +10000 paid=9000EUR
    l3 far   01 charge +5000 paid=4500EUR
    l4 net   01 charge +2900 fee=87
    l5 twice 01 charge +1000 fee=30
    l7 sale  01 charge +4000 fee=100 payout=po_1
    l8 po_1  03 payout -3900 payout=po_1
"""
REMEDIES = {
    "fx_rounding": {"cash_in_transit": -1, "fx_rounding": 1},
    "fx_rate": {"cash_in_transit": 50, "fx_gain_loss": -50},
    "fx_difference": {"cash_in_transit": -500, "fx_gain_loss": 500},
    "fee_netted": {"processor_fees": 87, "sales": -87},
    "duplicate_entry": {"cash_in_transit": -970, "processor_fees": -30, "sales": 900, "tax": 100},
    "fee_mismatch": {"processor_fees": 100, "cash_in_transit": -100},
}
FAR = "t3 far 01 clearing +5500 revenue -5500", "l3 far 01 charge +5000 paid=4500EUR"


def legs(desk):
    found = {}
    for bucket, account, amount in desk.adjustments()["bucket", "account", "amount"].rows():
        found.setdefault(bucket, {})[account] = amount
    return found


def adjust(book, *words, status=0):
    done = CliRunner().invoke(main, ["adjust", "--book", str(book.folder), "--json", *words])
    assert done.exit_code == status, done.output
    return json.loads(done.stdout)


def balance(book, account):
    return book.balances().filter(account=account)["balance"].sum()


def under_new_ids(path):
    """The journal as another ledger exports it: its own ids, and no ``corrects``."""
    entries = pl.read_csv(path, try_parse_dates=True, schema_overrides={"external_ref": pl.String})
    numbers = pl.col("transaction_id", "ledger_entry_id").rank("dense").cast(pl.String)
    return entries.drop("corrects").with_columns(numbers + f"-{path.stem}")


def test_every_remedy_clears_its_item_and_is_booked_once(tmp_path):
    book = new_book(tmp_path, TOLERANT, LEDGER, LINES)
    book.reconcile(END)
    desk, head = book.review("Ana"), book.store.journal.head()
    assert legs(desk) == REMEDIES
    listed = adjust(book)["adjustments"]
    assert book.store.journal.head() == head

    assert adjust(book, "--post", listed[0]["adjustment_id"])["posted"] == 1
    assert adjust(book, "--post")["posted"] == 5
    assert adjust(book, "--post", listed[0]["adjustment_id"])["posted"] == 0
    with pytest.raises(RefusedError, match="changed since you looked"):
        desk.post_adjustment()
    assert desk.post_adjustment() is None
    run = book.reconcile(END)
    assert breaks(run) == [] and bridge(run) == {}


def test_a_journal_for_another_ledger_clears_its_items_under_new_ids(tmp_path):
    book = new_book(tmp_path, f"{TOLERANT}[ledger]\nexternal = true", LEDGER, LINES)
    book.reconcile(END)
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    assert "kept elsewhere" in adjust(book, "--post", status=3)["error"]
    assert adjust(book, "--out", str(first))["written"] == 6
    adjust(book, "--out", str(second))
    assert first.read_text() == second.read_text()

    book.ingest_ledger(under_new_ids(first))
    run = book.reconcile(END)
    assert breaks(run) == [] and bridge(run) == {}
    assert adjust(book, "--out", str(second))["written"] == 0


def test_a_journal_that_the_other_ledger_booked_twice_is_taken_back(tmp_path):
    book = new_book(tmp_path, f"{TOLERANT}[ledger]\nexternal = true", LEDGER, LINES)
    first, second, third = (tmp_path / f"{name}.csv" for name in ("first", "second", "third"))
    for path in (first, second):
        open_desk(book).export_adjustments(path)
    book.ingest_ledger(under_new_ids(first))
    booked_once = book.balances().sort("account").select("account", "balance").rows()
    book.ingest_ledger(under_new_ids(second))

    assert len(open_desk(book).export_adjustments(third)) == 6
    book.ingest_ledger(under_new_ids(third))
    assert book.balances().sort("account").select("account", "balance").rows() == booked_once
    assert breaks(book.reconcile(END)) == [] and open_desk(book).adjustments().is_empty()


def test_a_journal_that_was_also_posted_adds_nothing(tmp_path):
    book = new_book(tmp_path, "", *FAR)
    desk = open_desk(book)
    desk.export_adjustments(tmp_path / "journal.csv")
    desk.post_adjustment()
    assert book.ingest_ledger(tmp_path / "journal.csv").added == 0


def test_a_post_shows_at_once_and_can_be_undone_and_posted_again(tmp_path):
    book = new_book(tmp_path, "", *FAR)
    desk = open_desk(book)
    run = desk.run
    first = desk.post_adjustment(ids(desk, "far"))
    assert bridge(run) == {"adjusted": 500} and desk.post_adjustment() is None

    desk.undo(first)
    assert breaks(run) == [("fx_difference", "far", 500)] and balance(book, "fx_gain_loss") == 0
    second = desk.post_adjustment()
    assert desk.run is run and first.transactions != second.transactions

    desk.refresh()
    assert bridge(desk.run) == {} and balance(book, "fx_gain_loss") == 500
    desk.undo(second)
    assert breaks(desk.run) == [("fx_difference", "far", 500)]
    desk.post_adjustment()
    assert breaks(book.reconcile(END)) == [] and balance(book, "fx_gain_loss") == 500


def test_undoing_every_remedy_brings_back_the_same_breaks(tmp_path):
    book = new_book(tmp_path, TOLERANT, LEDGER, LINES)
    desk = open_desk(book)
    before = breaks(desk.run)
    desk.undo(desk.post_adjustment())
    desk.refresh()
    assert breaks(desk.run) == before and legs(desk) == REMEDIES


def test_a_cause_that_recurs_is_adjusted_again(tmp_path):
    book = new_book(tmp_path, "", *FAR)
    for amount in (5000, 5500, 5000):
        book.ingest_settlements(gateway(f"l3 far 01 charge {amount} paid=4500EUR"), supersede=True)
        open_desk(book).post_adjustment()
        assert balance(book, "cash_in_transit") == amount


def test_an_adjustment_over_the_limit_is_posted_on_approval(tmp_path):
    book = new_book(tmp_path, "[review]\napproval_above = { USD = 100 }", *FAR)
    answer = adjust(book, "--post", status=3)
    assert (answer["posted"], answer["pending"], balance(book, "fx_gain_loss")) == (0, 1, 0)
    ben = open_desk(book, "Ben the second")
    ben.approve(answer["decision"])
    assert breaks(ben.run) == [] and balance(book, "fx_gain_loss") == 500


def test_a_closed_period_is_left_as_it_was(tmp_path):
    entries = "t1 a 01 clearing +1001 revenue -1001\nt2 b 02 clearing +5 revenue -5"
    lines = "l1 a 01 charge 1000 paid=900EUR\nl2 b 02 charge 5"
    book = new_book(tmp_path, "", entries, lines)
    marker = book.close("2026-09")
    desk = open_desk(book)

    assert desk.list_adjustments()[0]["date"] == date(2026, 10, 1)
    desk.post_adjustment()
    desk.unmatch("b", "Another customer's")
    assert open_desk(book).post_adjustment() is None  # though September cannot see it
    assert balance(book, "fx_rounding") == 1
    assert book.close("2026-09") == marker
    assert CliRunner().invoke(main, ["verify", "--book", str(tmp_path)]).exit_code == 0
    assert statuses(book) == [("adjust", "standing"), ("unmatch", "standing")]


def test_the_remainder_of_carried_items_is_booked_in_the_open_period(tmp_path):
    book = new_book(tmp_path, "", "t1 a 30 clearing +500 revenue -500", "l1 b 30 charge 480")
    book.close("2026-09", as_of="2026-10-02")
    desk = book.review("Ana", as_of="2026-10-02")
    desk.match(ids(desk, "a", "b"), "A coupon", remainder="adjust")

    assert bridge(desk.run) == {"matched_by_hand": 0}
    september = book.reconcile(END, remember=False)
    assert bridge(september) == {"matched_by_hand": 20}
    assert book.decisions_of(september)["status"].to_list() == ["standing"]


def test_a_duplicate_is_reversed_alone_and_as_corrected(tmp_path):
    entries = """
        t1 a 01 clearing +100 revenue -100
        t2 - 02 clearing@a +100 revenue@a -100 clearing@b +50 revenue@b -50
        t3 c 01 clearing +70 revenue -70
        t4 c 02 clearing +80 revenue -80
        t5 c 02 clearing -10 refunds +10 corrects=t4
    """
    lines = "l1 a 01 charge 100\nl2 b 01 charge 50\nl3 c 01 charge 70"
    book = new_book(tmp_path, "", entries, lines)
    open_desk(book).post_adjustment()
    assert breaks(book.reconcile(END)) == []
    assert (balance(book, "revenue"), balance(book, "refunds")) == (-220, 0)


@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize(
    ("match_by", "entries"),
    [
        ("day", "j1 JE-1 01 clearing +4901 fees +100 revenue -5001"),
        ("day", "j1 JE-1 01 clearing +4910 fees +90 revenue -5000"),
        ("day", "j1 - 01 clearing +4900 revenue -4900"),
        ("payout", "j1 JE-1 03 clearing +4901 fees +100 revenue -5001"),
        ("payout", "j1 po_1 03 clearing +4910 fees +90 revenue -5000"),
        ("payout", "j1 po_1 03 clearing +4900 revenue -4900"),
    ],
)
def test_summary_books_are_cleared_too(tmp_path, match_by, entries, external):
    lines = """
        l1 a    01 charge +3000 fee=60 payout=po_1 paid=2700EUR
        l2 b    01 charge +2000 fee=40 payout=po_1
        l3 po_1 03 payout -4900 payout=po_1
    """
    entries += "\nj2 po_1 03 bank +4900 clearing -4900"
    book = new_book(tmp_path, f'[gateways.default]\nmatch_by = "{match_by}"', entries, lines)
    desk = open_desk(book)
    if external:
        assert len(desk.export_adjustments(tmp_path / "journal.csv")) == 1
        book.ingest_ledger(under_new_ids(tmp_path / "journal.csv"))
    else:
        assert len(desk.post_adjustment().transactions) == 1
    assert bridge(book.reconcile(END)) == {}


@pytest.mark.parametrize("fees", ["payout", "charge", "monthly"])
def test_one_round_clears_a_generated_company_and_leaves_the_rest(tmp_path, fees):
    company = Company(payments=1500, fault_rate=0.03, fees=fees, seed=7, days=75)
    made = generate(company, tmp_path / "files")
    book = load(made, tmp_path / "book")
    desk = book.review("Ana", as_of=made.as_of)
    others = [found for found in breaks(desk.run) if found[0] not in REMEDIES]
    assert {"fee_netted", "duplicate_entry", "fx_difference", "fx_rounding"} <= set(legs(desk))

    desk.post_adjustment()
    after = recon.open(book.folder).review("Ana", as_of=made.as_of)
    assert breaks(after.run) == others
    assert after.adjustments().is_empty()


def test_a_fee_on_another_account_is_moved_and_not_booked_again(tmp_path):
    book = new_book(
        tmp_path,
        "",
        "t1  ch_1  01  clearing +2813  stripe_fees +87  revenue -2900",
        "l1  ch_1  01  charge +2900  fee=87",
    )
    desk = book.review("Ana", as_of="2026-09-30")
    assert "add that to fee_accounts" in desk.run.breaks["remedy"][0]
    desk.post_adjustment()
    balances = dict(book.balances().select("account", "balance").rows())
    assert (balances["revenue"], balances["processor_fees"], balances["stripe_fees"]) == (
        -2900,
        87,
        0,
    )
    assert breaks(book.reconcile("2026-09-30")) == []
