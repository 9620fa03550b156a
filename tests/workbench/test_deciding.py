import io

import polars as pl
import pytest

import recon
from recon.views.workbench import Workbench
from tests.workbench.books import AUGUST, SETTINGS, act, clicks, make_book, queued, text


@pytest.fixture
def workbench(tmp_path):
    return Workbench(make_book(tmp_path / "book"), "ana")


def decide(workbench, form, search, **answers):
    act(workbench, "pick", ids=queued(workbench, search=search))
    act(workbench, "ask", form=form)
    return act(workbench, "confirm", **answers)


def test_a_decision_shows_at_once_and_without_a_run(workbench):
    run = workbench.run
    assert "Accept ch_small (0.05 USD)" in decide(workbench, "accept", "ch_small", why="A tip")
    assert queued(workbench) == [] and not workbench.state.picked
    assert len(queued(workbench, show="settled")) == 1
    assert "Accepted 0.05 USD" in act(workbench, "tab", page="overview")
    assert "A tip" in act(workbench, "tab", page="decisions")
    assert workbench.run is run


def test_a_double_click_records_one_decision(workbench):
    decide(workbench, "comment", "ch_small", text="Asked support")
    act(workbench, "confirm", text="Asked support")
    assert workbench.book.decisions.height == 1


def test_the_queue_filters_by_owner(workbench):
    decide(workbench, "assign", "ch_small", owner="ben")
    assert queued(workbench, owner="ben") == queued(workbench, search="ch_small")
    assert len(queued(workbench, owner="(nobody)")) == 4


def test_ticks_outlast_the_filter_so_that_any_items_can_be_matched(workbench):
    act(workbench, "pick", ids=queued(workbench, bucket="missing_in_ledger"))
    decide(workbench, "match", "Rt4v")
    assert set(workbench.run.break_counts) == {"amount_mismatch", "fee_netted"}


def test_a_refused_answer_leaves_the_dialog_open_with_the_reason(workbench):
    act(workbench, "ask", form="accept", ids=queued(workbench, search="ch_small"))
    workbench.act("confirm", why=" ")
    assert 'role="alert"' in workbench.html.split("<dialog")[1]
    assert workbench.book.decisions.is_empty()


def test_a_stale_view_is_refused_with_what_changed(workbench):
    ids = queued(workbench, search="ch_small")
    act(workbench, "ask", form="accept", ids=ids)
    recon.open(workbench.book.folder).review("ben").write_off(ids, "Too small to chase")
    workbench.act("confirm", why="A tip")
    assert "ben took decision" in text(workbench)
    assert "<dialog" not in workbench.html and queued(workbench) == []


def test_a_lapsed_decision_is_shown_on_its_break(workbench):
    decide(workbench, "accept", "ch_small", why="A tip")
    line = workbench.run.lines.filter(external_ref="ch_small").with_columns(amount=4000)
    workbench.book.ingest_settlements(line.select(line.columns[:8]), supersede=True)
    assert "The book has changed" in act(workbench, "tab", page="overview")
    act(workbench, "refresh")
    [lapsed] = queued(workbench, show="lapsed")
    assert "now differs by 10.05 USD" in act(workbench, "open", page="detail", id=lapsed)


def test_a_matched_reference_can_be_looked_up_and_unmatched(workbench):
    act(workbench, "open", page="detail", id="ch_fine")
    [asked] = [given for _, given in clicks(workbench) if given.get("form") == "unmatch"]
    act(workbench, "ask_about", **asked)
    act(workbench, "confirm", why="Another customer's payment")
    assert len(queued(workbench, search="ch_fine")) == 2


def test_a_pattern_is_handled_as_one(tmp_path):
    netted = [(3 + n, f"ch_{n}", 2813 + n, f"ch_{n}", 2900 + n, 87) for n in range(20)]
    workbench = Workbench(make_book(tmp_path, netted), "ana")
    act(workbench, "tab", page="patterns")
    asked = next(given for _, given in clicks(workbench) if given.get("form") == "adjust")
    assert "20 breaks" in act(workbench, "queue", pattern=asked["pattern"])
    act(workbench, "pick_all")
    assert len(workbench.state.picked) == 20
    act(workbench, "ask", **asked)
    act(workbench, "confirm")
    assert workbench.book.reconcile("2026-09-30").break_counts == {}


def test_the_fee_audit_lists_what_passed_the_contract(tmp_path):
    schedule = '[[gateways.default.fee_schedule]]\ncurrency = "USD"\npercent = 2\nfixed = 0\n'
    workbench = Workbench(make_book(tmp_path, settings=SETTINGS + schedule), "ana")
    screen = act(workbench, "tab", page="fees")
    assert "ch_netted" in screen and "0.29 USD" in screen


def test_a_blocked_period_says_why_and_cannot_be_closed(workbench):
    assert "Fee netted, 1 open break" in act(workbench, "tab", page="close")
    assert "ask_close" not in dict(clicks(workbench))


def test_users_text_stays_text_on_every_page_and_in_excel(tmp_path, monkeypatch):
    odd = "=1+1 <i id=odd>\"'{{ 7*7 }} $x"
    book = make_book(tmp_path, [*AUGUST, (8, odd, 2**53 + 1, None, 0, 0)], memo=odd)
    workbench = Workbench(book, odd)
    decide(workbench, "assign", "409.93", owner=odd)
    [found] = queued(workbench, owner=odd)
    act(workbench, "ask", form="comment", ids=[found])
    assert "<i id" not in workbench.html
    act(workbench, "confirm", text=odd)
    for page in ("queue", "decisions", "suggestions", "patterns", "close"):
        assert odd in act(workbench, "tab", page=page) and "<i id" not in workbench.html
    assert "90,071,992,547,409.93 USD" in act(workbench, "open", page="detail", id=found)
    assert "<i id" not in workbench.html

    sent = []
    monkeypatch.setattr(workbench, "send", lambda message, buffers: sent.extend(buffers))
    act(workbench, "export")
    assert odd in pl.read_excel(io.BytesIO(sent[0]))["external_ref"]


def test_an_unexpected_error_shows_in_the_widget(workbench, monkeypatch):
    monkeypatch.setattr(workbench.desk, "patterns", lambda: 1 / 0)
    workbench.act("tab", page="patterns")
    assert "ZeroDivisionError" in text(workbench) and "Open breaks" in text(workbench)


def test_a_ledger_that_is_kept_elsewhere_gets_its_adjustments_as_a_file(tmp_path, monkeypatch):
    book = make_book(tmp_path, settings=SETTINGS + "[ledger]\nexternal = true\n")
    workbench, sent = Workbench(book, "ana"), []
    monkeypatch.setattr(workbench, "send", lambda message, buffers: sent.extend(buffers))
    [netted] = queued(workbench, search="ch_netted")
    assert "Post adjustment" not in act(workbench, "open", page="detail", id=netted)
    act(workbench, "export_adjustments", ids=[netted])
    assert "processor_fees" in pl.read_csv(sent[0])["account"]


def test_confident_suggestions_are_accepted_together(tmp_path):
    references = ["ch_7Hq2LmX9Rt4v", "ch_Zk81PbWc3Nd6", "ch_Ue5Ty0GaJs27"]
    typos = [(3, ref[:-1], 100 + n, ref, 100 + n, 0) for n, ref in enumerate(references)]
    workbench = Workbench(make_book(tmp_path, typos), "ana")
    assert "Accept all 3 confident" in act(workbench, "tab", page="suggestions")
    act(workbench, "ask_confident")
    assert "No suggestions" in act(workbench, "confirm")
    assert workbench.run.break_counts == {}


def test_a_break_that_an_adjustment_cleared_still_opens_with_its_history(workbench):
    [netted] = queued(workbench, search="ch_netted")
    act(workbench, "open", page="detail", id=netted)
    act(workbench, "ask", form="adjust", ids=[netted])
    act(workbench, "confirm", why="Booked net")
    screen = act(workbench, "refresh")
    assert "ch_netted Matched" in screen and "Booked net" in screen


def test_a_dialog_shows_what_is_at_stake_where_differences_cancel(workbench):
    screen = act(workbench, "ask", form="write_off", ids=queued(workbench, search="Rt4"))
    assert "net difference 0.00 USD Without their signs 86.42 USD" in screen


def test_a_dialog_is_refused_if_the_run_under_it_was_replaced(workbench):
    act(workbench, "ask", form="write_off", ids=queued(workbench, search="ch_small"))
    line = workbench.run.lines.filter(external_ref="ch_small").with_columns(amount=4000)
    workbench.book.ingest_settlements(line.select(line.columns[:8]), supersede=True)
    workbench.desk.refresh()
    workbench.act("confirm", why="Five cents")
    assert "Nothing was recorded" in text(workbench) and workbench.book.decisions.is_empty()


def test_an_export_of_a_screen_that_is_behind_says_so(workbench, monkeypatch):
    monkeypatch.setattr(workbench, "send", lambda message, buffers: None)
    workbench.book.reconcile("2026-10-01")
    assert "The book has changed since this run" in act(workbench, "export")


def test_a_period_that_gained_entries_under_the_dialog_is_not_closed(tmp_path):
    book = make_book(tmp_path, AUGUST[:1])
    settings = book.folder / "recon.toml"  # without approvals, one person closes
    settings.write_text(settings.read_text().replace("approval_above", "# approval_above"))
    workbench = Workbench(book, "ana")

    def close_after_an_entry_on(day):
        act(workbench, "tab", page="close")
        [given] = [given for action, given in clicks(workbench) if action == "ask_close"]
        act(workbench, "ask_close", **given)
        legs = [recon.Leg("bank", 5), recon.Leg("revenue", -5)]
        book.post(recon.Transaction(day, day, legs, currency="USD"))
        workbench.act("confirm")
        return text(workbench)

    assert "2026-08 has other entries" in close_after_an_entry_on("2026-08-20")
    assert not book.closes
    assert "2026-08 is closed" in close_after_an_entry_on("2026-09-20")


def offered(workbench):
    return {given["form"] for _, given in clicks(workbench) if "form" in given}


def test_only_what_can_work_is_offered_and_it_takes_only_what_it_can(workbench):
    act(workbench, "pick", ids=queued(workbench, search="Rt4"))
    assert {"match", "accept"} <= offered(workbench) and "adjust" not in offered(workbench)
    act(workbench, "pick", ids=queued(workbench, search="ch_netted"))
    screen = act(workbench, "ask", form="adjust")
    assert "Left out: 2 items" in screen and "Credit revenue 0.87 USD" in screen
    assert "Debit processor_fees: 0.87 USD" in act(workbench, "confirm")


def test_a_tick_on_a_cleared_break_is_dropped(workbench):
    small, netted = (queued(workbench, search=name) for name in ("ch_small", "ch_netted"))
    act(workbench, "pick", ids=small + netted)
    workbench.book.review("ben").post_adjustment(netted)
    assert "1 selected" in act(workbench, "refresh")
    act(workbench, "ask", form="accept")
    assert "Accept ch_small" in act(workbench, "confirm", why="A tip")


def test_the_second_person_sees_the_money_and_the_accounts_and_can_reject(workbench):
    act(workbench, "pick", ids=queued(workbench, search="ch_small"))
    decide(workbench, "match", "ch_large", why="One order", remainder="adjust", account="revenue")
    number = workbench.state.notice.decision
    act(workbench, "tab", page="decisions")
    assert offered(workbench) == {"as_of", "undo"}

    ben = Workbench(workbench.book, "ben")
    assert "booking 1,500.05 USD to revenue" in act(ben, "tab", page="decisions")
    screen = act(ben, "ask_about", form="approve", target=number)
    assert "Debit revenue 1,500.05 USD Credit cash_in_transit 1,500.05 USD" in screen
    act(ben, "ask_about", form="reject", target=number)
    screen = act(ben, "confirm", why="Two orders")
    assert f"Reject decision {number}" in screen and "revenue) Rejected" in screen


def test_a_day_that_has_not_come_is_refused(workbench):
    workbench.act("move", as_of="2999-01-01")
    assert "a day that has not come" in text(workbench) and "as of 30 Sep 2026" in text(workbench)


def test_the_close_tab_owns_up_to_a_break_that_the_queue_does_not_have_yet(tmp_path):
    book = make_book(tmp_path, [*AUGUST[:1], (31, "ch_last", 700, None, 0, 0)])
    workbench = Workbench(book, "ana", "2026-09-01")
    assert "lacks 1 of these" in act(workbench, "tab", page="close")
    screen = act(workbench, "move", as_of="now")
    assert "ch_last" in screen and "lacks" not in screen
    assert len(queued(workbench, bucket="missing_in_gateway")) == 1


def test_whoever_asks_for_a_close_cannot_approve_it(tmp_path):
    workbench = Workbench(make_book(tmp_path, AUGUST[:1]), "ana")
    assert "Ask for the close" in act(workbench, "tab", page="close")
    act(workbench, "ask_close", **dict(clicks(workbench))["ask_close"])
    assert "ana has asked for this close" in act(workbench, "confirm")
    assert "ask_close" not in dict(clicks(workbench)) and not workbench.book.closes
