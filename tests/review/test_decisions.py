import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import recon
from recon.model.errors import InputError, RefusedError
from tests.review.desks import ids, open_desk, statuses
from tests.scenario import END, bank, breaks, bridge, buckets, gateway, ledger, new_book

LEDGER = """
    t1 ch_1  01 clearing +2900 revenue -2900
    t2 ch_2x 01 clearing +5000 revenue -5000
    t3 ch_3  02 clearing +1000 revenue -1000
"""
LINES = """
    l1 ch_1 01 charge +2900
    l2 ch_2 01 charge +5000
    l3 ch_3 02 charge +990
"""
LIMIT = "[review]\napproval_above = { USD = 1000 }"


@pytest.fixture
def book(tmp_path):
    return new_book(tmp_path, "", LEDGER, LINES)


def test_each_kind_of_decision_has_its_own_row_in_the_bridge(book):
    book.ingest_settlements(gateway("l4 ch_4 03 charge +700"))
    desk = open_desk(book)
    run = desk.run
    desk.match(ids(desk, "ch_2", "ch_2x"))
    desk.write_off(ids(desk, "ch_3"), "Too small to chase")
    desk.accept(ids(desk, "ch_4"), "A test payment")

    assert desk.run is run
    for judged in (run, recon.open(book.folder).reconcile(END), book.last_run()):
        assert breaks(judged) == []
        assert bridge(judged) == {"matched_by_hand": 0, "written_off": 10, "accepted": -700}
    assert buckets(run)["l2"] == "matched_by_hand"


def test_a_decision_records_who_when_and_why_as_plain_json(book):
    desk = open_desk(book, "Ana")
    taken = desk.write_off(ids(desk, "ch_3"), "The bank's cut")

    [row] = book.decisions.to_dicts()
    assert (row["who"], row["at"], row["why"]) == ("Ana", taken.at, "The bank's cut")
    assert row["summary"] == "Write off ch_3 (0.10 USD)"
    [(body,)] = book.store.journal.execute("SELECT body FROM events WHERE kind = 'decision'")
    assert json.loads(body)["cases"][0]["external_ref"] == "ch_3"


def test_an_event_of_a_later_release_is_read_and_settles_nothing(book):
    book.store.journal.append("decision", {"action": "escalate", "who": "Ana", "to": "legal"})
    assert len(breaks(open_desk(book).run)) == 3


def test_the_person_comes_from_the_environment(book, monkeypatch):
    monkeypatch.setenv("RECON_USER", "cron")
    assert book.review().who == "cron"


def test_looking_changes_nothing(book):
    head = book.store.journal.head()
    desk = open_desk(book)
    desk.prepare(), desk.history(), desk.fee_audit(), desk.refresh()
    assert book.store.journal.head() == head


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda d: d.accept(ids(d, "ch_3"), "  "), "needs a reason"),
        (lambda d: d.accept([], "why"), "Nothing is chosen"),
        (lambda d: d.accept("brk_0'; --", "why"), "no open item"),
        (lambda d: d.accept(7, "why"), "not an id"),
        (lambda d: d.match(ids(d, "ch_2")), "at least two"),
        (lambda d: d.match(ids(d, "ch_2", "ch_3")), "difference of -49.90 USD"),
        (lambda d: d.match(ids(d, "ch_2", "ch_3"), remainder="write_off"), "needs a reason"),
        (lambda d: d.match(ids(d, "ch_2", "ch_3"), "x", "ignore"), "remainder is"),
        (lambda d: d.match(ids(d, "ch_2", "ch_3"), "x", "adjust", "bank"), "matcher checks"),
        (lambda d: d.match(ids(d, "ch_2", "ch_3"), "x", "adjust", "nowhere"), "no account"),
        (lambda d: d.comment(ids(d, "ch_2"), ""), "empty"),
        (lambda d: d.unmatch("ch_2", "why"), "no entry and line"),
        (lambda d: d.undo(999), "no decision 999"),
        (lambda d: d.post_adjustment(ids(d, "ch_3")), "no adjustment"),
    ],
)
def test_bad_requests_are_explained_and_leave_nothing(book, attempt, message):
    head = book.store.journal.head()
    with pytest.raises(InputError, match=message):
        attempt(open_desk(book))
    assert book.store.journal.head() == head


def test_any_number_match_any_number(tmp_path):
    entries = "t1 a 01 clearing +300 revenue -300\nt2 b 01 clearing +700 revenue -700"
    lines = "l1 c 01 charge +100\nl2 d 01 charge +400\nl3 - 30 charge +500"
    desk = open_desk(new_book(tmp_path, "", entries, lines))
    desk.match([*desk.run.breaks["break_id"], *desk.run.in_transit["break_id"]])
    assert bridge(desk.run) == {"matched_by_hand": 0}


def test_items_of_two_gateways_do_not_match(tmp_path):
    book = new_book(tmp_path, '[gateways.a]\n[gateways.b]\nclearing_account = "b"')
    book.ingest_ledger(ledger("t1 x 01 clearing +5 revenue -5\nt2 y 01 b -5 revenue +5"))
    desk = open_desk(book)
    with pytest.raises(InputError, match="different gateways"):
        desk.match(desk.run.in_transit["break_id"])


@pytest.mark.parametrize("settings", ["", LIMIT])
def test_a_remainder_can_be_booked_and_the_booking_undone(tmp_path, settings):
    book = new_book(
        tmp_path, settings, "t1 a 01 clearing +5000 sales -5000", "l1 b 01 charge +4920"
    )
    desk = open_desk(book)
    taken = desk.match(ids(desk, "a", "b"), "Short by a wire fee", remainder="adjust")
    if settings:
        open_desk(book, "Ben").approve(taken)
        desk.refresh()

    for run in (desk.run, book.reconcile(END)):
        assert bridge(run) == {"matched_by_hand": 0}
    assert dict(book.balances(END).select("account", "balance").rows())["write_offs"] == 80

    desk.undo(taken)
    assert breaks(desk.run) == [
        ("missing_in_gateway", "a", 5000),
        ("missing_in_ledger", "b", -4920),
    ]
    assert dict(book.balances(END).select("account", "balance").rows())["write_offs"] == 0


def test_a_short_transfer_is_written_off_with_its_reason(tmp_path):
    entries = "t1 c 01 clearing +10000 revenue -10000\nt2 po_77 03 bank +10000 clearing -10000"
    lines = "l1 c 01 charge +10000 payout=po_77\nl2 po_77 03 payout -10000 payout=po_77"
    book = new_book(tmp_path, "", entries, lines)
    book.ingest_bank(bank("01 -50000 rent\n04 +9920 transfer"), through=END)
    desk = open_desk(book)
    both = desk.run.sql("FROM open_cases WHERE difference <> 50000")["break_id"]
    with pytest.raises(InputError, match="is no break"):
        desk.accept(both, "why")
    desk.match(both, "The correspondent's charge", remainder="write_off")

    assert breaks(desk.run) == []
    assert desk.run.summary()["bridge"][0]["bank"]["rows"] == {"written_off": 80}
    assert book.decisions["why"].to_list() == ["The correspondent's charge"]


def test_undo_is_a_new_event_and_both_are_kept(book):
    desk = open_desk(book)
    taken = desk.match(ids(desk, "ch_2", "ch_2x"))
    undoing = desk.undo(taken, "Another customer")

    assert len(breaks(desk.run)) == len(breaks(book.reconcile(END))) == 3
    assert statuses(book) == [("match", "undone"), ("undo", "noted")]
    assert desk.history(ids(desk, "ch_2")[0])["action"].to_list() == ["undo", "match"]
    with pytest.raises(RefusedError, match="Ana has undone it"):
        desk.undo(taken)
    with pytest.raises(InputError, match="Take that one again"):
        desk.undo(undoing)


@pytest.mark.parametrize("name", ["ch_1", "t1", "l1"])
def test_unmatch_opens_both_sides_until_it_is_undone(book, name):
    book.reconcile(END)
    desk = book.review("Ana")
    taken = desk.unmatch(name, "The reference was reused")
    parted = {("missing_in_gateway", "ch_1", 2900), ("missing_in_ledger", "ch_1", -2900)}

    assert parted <= set(breaks(desk.run)) and parted <= set(breaks(book.reconcile(END)))
    assert desk.suggestions(ids(desk, "ch_1")[0]).is_empty()
    desk.undo(taken)
    assert buckets(desk.run)["l1"] == buckets(book.reconcile(END))["l1"] == "matched"


def test_unmatch_of_one_line_leaves_the_rest_of_its_reference(book):
    book.ingest_ledger(ledger("t9 ch_1 05 clearing -400 refunds +400"))
    book.ingest_settlements(gateway("l9 ch_1 05 refund -400"))
    desk = open_desk(book)
    desk.unmatch("l9", "Another refund")
    assert (buckets(desk.run)["l1"], buckets(desk.run)["l9"]) == ("matched", "missing_in_ledger")


def test_owners_and_comments_can_be_queried(book):
    desk = open_desk(book)
    [chosen] = ids(desk, "ch_3")
    desk.assign(chosen, "Ben")
    second = desk.assign(chosen, "Cleo")
    desk.comment(chosen, "=1+1 <b>asked</b>")
    notes = "SELECT owner, comments FROM case_notes"

    assert desk.run.sql(notes).rows() == [("Cleo", 1)]
    desk.undo(second)
    assert open_desk(book).run.sql(notes).rows() == [("Ben", 1)]
    desk.assign(chosen, None)
    assert desk.run.sql(notes).rows() == [(None, 1)]
    assert "=1+1 <b>asked</b>" in desk.history(chosen)["why"]


def test_decisions_survive_importing_the_rows_again(book):
    desk = open_desk(book)
    desk.accept(desk.run.breaks["break_id"], "Known")
    for batch in book.ingests():
        book.retract(batch.batch)
    book.ingest_settlements(gateway(LINES).reverse(), through=END)
    book.ingest_ledger(ledger(LEDGER).reverse(), through=END)
    assert breaks(book.reconcile(END)) == []


def test_a_decision_lapses_only_where_its_rows_change_and_says_how(book):
    desk = open_desk(book)
    desk.accept(desk.run.breaks["break_id"], "Known")
    book.ingest_settlements(gateway("l3 ch_3 02 charge +100"), supersede=True)
    desk.refresh()

    assert breaks(desk.run) == [("amount_mismatch", "ch_3", 900)]
    change = "ch_3 differed by 0.10 USD and now differs by 9.00 USD"
    assert desk.history().select("status", "changed").rows() == [("lapsed", change)]
    assert change in desk.run.sql("SELECT lapsed FROM case_notes").item()


def test_a_lapsed_match_cannot_come_back_over_a_later_one(book):
    desk = open_desk(book)
    desk.match(ids(desk, "ch_2", "ch_2x"))
    other = book.ingest_settlements(gateway("l2 ch_2 01 charge +4000"), supersede=True)
    book.ingest_settlements(gateway("l5 ch_5 01 charge +5000"))
    desk.refresh()
    desk.match(ids(desk, "ch_5", "ch_2x"))
    book.retract(other.batch)

    assert ("missing_in_ledger", "ch_2", -5000) in breaks(book.reconcile(END))
    assert statuses(book) == [("match", "replaced"), ("match", "standing")]


def test_above_the_limit_a_second_person_must_approve(tmp_path):
    book = new_book(tmp_path, LIMIT, LEDGER, LINES)
    ana = open_desk(book, "Ana")
    assert not ana.write_off(ids(ana, "ch_3"), "Small").is_pending
    taken = ana.match(ids(ana, "ch_2", "ch_2x"))

    assert taken.is_pending and len(breaks(book.reconcile(END))) == 2
    with pytest.raises(RefusedError, match="another must approve"):
        open_desk(book, " ANA ").approve(taken)
    with pytest.raises(RefusedError, match="awaits approval"):
        ana.accept(ids(ana, "ch_2"), "Meanwhile")
    ben = open_desk(book, "Ben")
    ben.approve(taken.number)
    assert breaks(ben.run) == breaks(book.reconcile(END)) == []
    assert book.decisions.filter(action="match")["approved_by"].to_list() == ["Ben"]
    with pytest.raises(RefusedError, match="Ben has approved it"):
        open_desk(book, "Cleo").approve(taken)


def test_the_limit_counts_a_whole_selection_and_unlisted_currencies(tmp_path):
    lines = "l1 a 01 charge +600\nl2 b 01 refund -600\nl3 c 01 charge +1 EUR"
    desk = open_desk(new_book(tmp_path, LIMIT, "t1 x 01 clearing +1 revenue -1", lines))
    assert desk.accept(ids(desk, "a", "b"), "Both").is_pending
    assert desk.accept(ids(desk, "c"), "One cent").is_pending


def test_what_has_changed_or_was_rejected_cannot_be_approved(tmp_path):
    book = new_book(tmp_path, LIMIT, LEDGER, LINES)
    ana = open_desk(book, "Ana")
    taken = ana.accept(ids(ana, "ch_2"), "Known")
    book.ingest_settlements(gateway("l2 ch_2 01 charge +9000"), supersede=True)
    ben = open_desk(book, "Ben")
    with pytest.raises(RefusedError, match=r"now differs by -90\.00 USD"):
        ben.approve(taken)
    ben.undo(taken, "Rejected")
    with pytest.raises(RefusedError, match="Ben has rejected it"):
        ben.approve(taken)


def test_another_persons_decision_makes_a_view_stale(book):
    ana, ben = open_desk(book, "Ana"), open_desk(recon.open(book.folder), "Ben")
    chosen = ids(ben, "ch_3")
    ana.write_off(chosen, "Small")

    assert ben.is_behind
    with pytest.raises(RefusedError, match=r"Ana took decision \d+ .*Write off ch_3"):
        ben.accept(chosen, "Fine")
    assert len(breaks(ben.run)) == 2 and not ben.is_behind
    with pytest.raises(RefusedError, match="settled by"):
        ben.accept(chosen, "Fine")


def test_changed_rows_make_a_view_stale_and_unrelated_writes_do_not(book):
    desk, other = open_desk(book), recon.open(book.folder)
    pair, short = ids(desk, "ch_2", "ch_2x"), ids(desk, "ch_3")
    open_desk(other, "Ben").comment(pair, "Looks like a typo")
    other.ingest_settlements(gateway("l8 ch_8 03 charge +1"))
    other.reconcile(END)
    desk.match(pair)

    other.ingest_ledger(ledger("t9 ch_3 02 clearing -10 revenue +10 corrects=t3"))
    with pytest.raises(RefusedError, match="ch_3 is no longer open"):
        desk.write_off(short, "Small")
    assert statuses(book) == [("comment", "noted"), ("match", "standing")]


def test_of_two_people_deciding_at_once_one_is_refused(book):
    desks = [open_desk(recon.open(book.folder), name) for name in ("Ana", "Ben")]
    chosen = ids(desks[0], "ch_3")
    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(desk.write_off, chosen, "Small") for desk in desks]
    assert {type(attempt.exception()) for attempt in tries} == {type(None), RefusedError}
    assert statuses(book) == [("write_off", "standing")]


def test_a_summary_names_the_money_even_where_it_cancels_or_is_booked(tmp_path):
    ledger = "t1 a 01 clearing +900000 revenue -900000\nt2 c 02 clearing +50000 revenue -50000"
    book = new_book(tmp_path, "", ledger, "l1 b 01 charge +900000\nl2 d 02 charge +26435")
    desk = book.review("ana", END)
    lost = desk.write_off(ids(desk, "a", "b"), "Lost")
    assert lost.summary.endswith("(9,000.00 USD and -9,000.00 USD)")
    desk.undo(lost)
    assert desk.match(ids(desk, "a", "b")).summary.endswith("by hand (9,000.00 USD)")

    shown = desk.preview("match", ids(desk, "c", "d")).postings
    assert shown == [("write_offs", "USD", 23565), ("cash_in_transit", "USD", -23565)]
    booked = desk.match(ids(desk, "c", "d"), "A coupon", remainder="adjust")
    assert booked.summary.endswith("by hand (booking 235.65 USD to write_offs)")
    assert "remainder_" not in booked.summary
    assert set(desk.preview("undo", booked).postings) == {(a, c, -n) for a, c, n in shown}


def test_a_rejection_is_told_from_an_undoing(tmp_path):
    limit = "[review]\napproval_above = { USD = 1 }\n"
    book = new_book(tmp_path, limit, "t1 a 01 clearing +900 revenue -900", "l1 a 01 charge +100")
    for who, verb, status in (("ana", "Undo", "undone"), ("ben", "Reject", "rejected")):
        desk = book.review("ana", END)
        pending = desk.write_off(ids(desk, "a"), "Lost")
        assert book.review(who, END).undo(pending).summary == f"{verb} decision {pending.number}"
        assert book.decisions.filter(decision=pending.number)["status"].item() == status


def test_a_match_stands_as_of_a_day_between_its_items(tmp_path):
    book = new_book(tmp_path, "", "t1 a 01 clearing +900 revenue -900", "l1 b 20 charge +900")
    desk = open_desk(book)
    desk.match(ids(desk, "a", "b"), "A typo")
    earlier = book.review("Ana", as_of="2026-09-10")
    assert earlier.run.sql("SELECT status FROM decisions").rows() == [("standing",)]
