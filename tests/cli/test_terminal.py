"""What a person reads and does at a terminal."""

import json
import re

import pytest
from click.testing import CliRunner

from recon.cli import main
from recon.model.buckets import BUCKETS
from recon.views import discrepancy
from tests import scenario
from tests.scenario import END

LEDGER = """
t1 ch_1 01 clearing +10000 revenue -10000
t2 typo 02 clearing +2000 revenue -2000
t3 - 03 clearing +700 revenue -700
t4 twice 03 clearing +1 revenue -1
t5 twice 04 clearing +2 revenue -2
"""
LINES = """
l1 ch_1 01 charge +10000 fee=290
l2 ch_2 02 charge +2000
l3 - 05 fee -15
"""


@pytest.fixture
def book(tmp_path):
    made = scenario.new_book(tmp_path, "[review]\napproval_above = { USD = 5000 }", LEDGER, LINES)
    made.reconcile(END)
    return made


def say(book, *words, status=0):
    given = [*map(str, words), "--book", str(book.folder)]
    done = CliRunner().invoke(main, given, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.stderr if status == 2 else done.stdout


def test_a_match_by_hand_counts_in_the_terminal_as_in_the_report(book):
    assert "1 of 2 lines matched" in str(book.current_run())
    assert "Match" in say(book, "decide", "match", "typo", "ch_2", "--why", "a slip")
    run = book.current_run()
    assert "2 of 2 lines matched" in str(run)
    assert "2 of 2" in discrepancy.summary(run).markup
    assert run.lines_matched == (2, 2)


def test_no_code_reaches_the_terminal_and_a_blocker_tells_its_break(book):
    refusal = say(book, "close", "2026-09", "--as-of", END, status=3)
    assert "The ledger booked 7.00 USD with no reference on 2026-09-03" in refusal
    printed = refusal + str(book.current_run()) + say(book, "explain", "typo")
    assert "Fees not yet booked" in printed
    assert [code for code in BUCKETS if "_" in code and re.search(rf"\b{code}", printed)] == []


def test_a_decision_waits_for_its_second_person_and_can_be_undone(book):
    (book.folder / "recon.toml").write_text("[review]\napproval_above = { USD = 5 }")
    as_of = ("--as-of", END)
    assert "needs a reason" in say(book, "decide", "write-off", "typo", *as_of, status=2)
    ambiguous = say(book, "decide", "accept", "twice", "--why", "x", *as_of, status=2)
    assert len(re.findall("brk_", ambiguous)) == 2
    asked = say(
        book, "decide", "write-off", "typo", "--why", "lost", "--who", "Ana", *as_of, status=3
    )
    number = re.search(r"recon decide approve (\d+)", asked)[1]
    assert re.search(r"pending +Ana +Write off typo \(20.00 USD", say(book, "decide", "list"))
    say(book, "decide", "approve", number, "--who", "Ana", *as_of, status=3)
    partly = say(book, "decide", "approve", number, 999, "--who", "Ben", *as_of, "--json", status=3)
    assert [taken["action"] for taken in json.loads(partly)["decisions"]] == ["approve"]
    assert scenario.bridge(book.reconcile(END))["written_off"] == 2000
    say(book, "decide", "undo", number)
    assert "written_off" not in scenario.bridge(book.current_run())


def test_unmatching_and_posting_a_remainder(book):
    say(book, "decide", "unmatch", "ch_1", "--why", "another customer's")
    assert book.current_run().lines_matched == (0, 2)
    match = ("decide", "match", book.current_run().breaks.filter(difference=700)["break_id"][0])
    assert "-13.00 USD" in say(book, *match, "ch_2", status=2)
    posted = say(book, *match, "ch_2", "--remainder", "adjust", "--why", "short")
    assert "against write_offs" in posted
    assert book.balances().filter(account="write_offs")["balance"].item() == -1300


def test_fees_gives_the_rates_with_no_schedule(book):
    assert re.search(r"2026-09 +2 +120.00 USD +3.05 USD +2.54%", say(book, "fees"))
    assert "fee_schedule" in say(book, "fees", "--out", book.folder / "over.csv", status=2)


def test_a_month_s_fees_are_not_said_to_have_no_entry(tmp_path):
    entries = "t1 ch_1 01 clearing +10000 revenue -10000\nt2 invoice 30 fees +200 clearing -200"
    settings = '[gateways.default]\nfees_booked = "monthly"'
    book = scenario.new_book(tmp_path, settings)
    book.ingest_ledger(scenario.ledger(entries), through="2026-10-31")
    book.ingest_settlements(scenario.gateway(LINES.splitlines()[1]), through="2026-10-31")
    story = book.reconcile("2026-10-31").explain("2026-09")
    assert "the ledger booked 2.00 USD" in story
    assert "has no" not in story
