"""The official library against a stand-in for Stripe."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.scenario import new_book, when
from tests.sync.inbox import assert_kept_out, call, failures
from tests.sync.servers import KEY, Stripe, serving

stripe_api = pytest.importorskip("recon.sync.stripe_api")

SETTINGS = '[gateways.default]\nsource = "stripe:$STRIPE_API_KEY"\n'
LEDGER = "t1 ch_1 01 clearing 2900 revenue -2900"
REPORT = """\
balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,charge_id,\
payment_intent_id,customer_facing_amount,customer_facing_currency,automatic_payout_id,\
automatic_payout_effective_at_utc,payment_metadata[order]
txn_1,2026-09-01 12:00:00,usd,29.00,0.87,28.13,charge,ch_1,ch_1,pi_1,29.00,usd,po_1,2026-09-07 00:00:00,A1
txn_2,2026-09-02 12:00:00,usd,11.00,0.50,10.50,charge,ch_2,ch_2,pi_2,10.00,eur,po_1,2026-09-07 00:00:00,A2
txn_3,2026-09-03 12:00:00,usd,-9.00,0.00,-9.00,refund,re_1,ch_1,pi_1,-9.00,usd,po_1,2026-09-07 00:00:00,A1
txn_4,2026-09-04 12:00:00,usd,-29.63,0.00,-29.63,payout,po_1,,,,,po_1,2026-09-07 00:00:00,
txn_5,2026-09-08 12:00:00,usd,-2.00,0.00,-2.00,fee,,,,,,,,
"""  # noqa: E501


def at(day):
    return int(when(day).timestamp())


@pytest.fixture
def account(monkeypatch):
    monkeypatch.setattr(stripe_api, "WAITS_SECONDS", (0.01, 0.02))
    monkeypatch.setenv("STRIPE_API_KEY", KEY)
    with serving(stand_in := Stripe()) as place:
        monkeypatch.setenv("RECON_STRIPE_URL", f"http://{place}")
        stand_in.charge("ch_1", 2900, at("01"), fee=87, order="A1")
        yield stand_in


@pytest.fixture
def book(tmp_path):
    return new_book(tmp_path / "acme", SETTINGS + 'reference_column = "source_id"', LEDGER)


def lines(book, *columns):
    return book.reconcile(remember=False).lines.select(*columns).rows()


def many(account, count, day):
    for number in range(count):
        account.charge(f"ch_{day}_{number}", 100, at(day) + 100 * number)


@pytest.mark.parametrize(
    "column", ["source_id", "charge_id", "payment_intent_id", "payment_metadata[order]"]
)
def test_pulled_lines_equal_those_of_the_report(account, tmp_path, column):
    settings = f'{SETTINGS}reference_column = "{column}"'
    pulled, exported = (new_book(tmp_path / name, settings, LEDGER) for name in "ab")
    account.charge("ch_2", 1100, at("02"), fee=50, paid=(1000, "eur"), order="A2")
    account.refund("re_1", "ch_1", 900, at("03"))
    account.pay_out("po_1", at("04"), at("07T00:00"))
    account.line("fee", None, -200, at("08"), type="stripe_fee")
    account.line("issuing_transaction", None, -5, at("08"), balance_type="issuing")
    assert failures(pulled.sync()) == []
    assert failures(pulled.sync()) == []  # this pull has only the fee, and so no metadata
    (tmp_path / "report.csv").write_text(REPORT)
    exported.ingest_settlements(tmp_path / "report.csv")
    ours, theirs = (
        book.reconcile().lines.drop("other_refs", "source_file", "source_row", "bucket", "break_id")
        for book in (pulled, exported)
    )
    assert ours.rows(named=True) == theirs.rows(named=True)
    assert pulled.ingest_settlements(tmp_path / "report.csv").added == 0


def test_a_pull_is_kept_as_it_came_and_says_how_far_it_reaches(account, book):
    (batch,) = book.sync().ingested
    assert batch.through == datetime.now(UTC).date() - timedelta(days=1)
    (kept,) = (book.folder / "files").glob("*.json")
    assert json.loads(kept.read_text()).items() >= account.lines[0].items()
    assert book.sync().ingested == []


def test_requests_are_those_that_pages_and_new_payouts_need(account, book, monkeypatch):
    monkeypatch.setattr(stripe_api, "LINES_A_FILE", 100)
    many(account, 248, "02")
    account.pay_out("po_1", at("04"), at("07T00:00"))
    (batch,) = book.sync().ingested
    assert (batch.added, len(batch.files)) == (250, 3)
    assert len(account.requests) == 2 + 3 + 1 + 3  # balance, by time, payouts, by payout
    account.requests.clear()
    book.sync()
    assert len(account.requests) == 2 + 1 + 1
    account.requests.clear()
    many(account, 5, "05")
    account.pay_out("po_2", at("06"), at("08T00:00"))
    assert book.sync().ingested[0].added == 6
    assert [query["payout"] for _, query in account.requests if "payout" in query] == ["po_2"]
    assert len(account.requests) == 2 + 1 + 1 + 1


def test_a_payout_that_is_worked_out_moved_and_failed_later(account, book):
    payout = account.pay_out("po_1", at("04"), at("07T00:00"), status="in_progress")
    book.sync()
    assert lines(book, "payout_id") == [(None,), ("po_1",)]
    payout["reconciliation_status"] = "completed"
    many(account, 1, "05")
    book.sync()
    assert lines(book, "payout_id") == [("po_1",), ("po_1",), (None,)]
    payout["arrival_date"] = at("06T00:00")
    book.sync()
    assert lines(book, "arrives_on")[:2] == [(when("06").date(),)] * 2
    account.fail(payout, at("09"))
    account.pay_out("po_2", at("10"), at("14T00:00"))
    run = book.sync().run
    assert lines(book, "kind", "original_ref", "payout_id")[3] == ("adjustment", "po_1", "po_2")
    assert run.payouts["gap"].to_list() == [0, 0]


def test_a_line_that_is_listed_again_keeps_its_payout(account, book):
    account.pay_out("po_1", at("01") + 60, at("07T00:00"))
    book.sync()
    held = lines(book, "payout_id", "arrives_on")
    assert held == [("po_1", when("07").date())] * 2
    book.sync()
    assert lines(book, "payout_id", "arrives_on") == held


def test_a_manual_payout_is_not_asked_for_lines(account, book):
    account.pay_out("po_1", at("04"), at("07T00:00"), status="not_applicable")["automatic"] = False
    assert failures(book.sync()) == []
    assert lines(book, "payout_id", "arrives_on") == [(None, None), ("po_1", when("07").date())]


def test_a_payout_s_own_row_is_known_by_its_category_whichever_way_it_runs(account, book):
    account.refund("re_1", "ch_1", 2900, at("02"))
    payout = account.pay_out("po_1", at("04"), at("07T00:00"), status="in_progress")
    account.line("advance_funding", payout, -50, at("05"))
    assert failures(book.sync()) == []
    assert lines(book, "kind", "amount", "payout_id", "arrives_on")[2:] == [
        ("payout", 87, "po_1", when("07").date()),
        ("hold", -50, None, None),
    ]


def test_the_balance_shows_a_line_that_the_list_withheld(account, book):
    account.charge("ch_isk", 50_000, at("02"), currency="isk")
    account.charge("ch_today", 700, int(time.time()))
    assert "balance_mismatch" not in book.sync().run.break_counts
    held = {b.currency: b.amount for b in book.snapshot().manifest.balances.values()}
    assert held == {"USD": 2813, "ISK": 500}
    account.charge("ch_backdated", 1234, at("03"))
    found = book.sync().run.breaks.filter(bucket="balance_mismatch")
    assert found["difference"].to_list() == [-1234]


def test_a_sale_during_the_pull_does_not_spoil_the_balance(account, book):
    def sell(number, _path):
        if number in (2, 3, 6):
            account.charge(f"ch_now_{number}", 700, int(time.time()))

    account.trouble = sell
    book.sync()
    assert [b.amount for b in book.snapshot().manifest.balances.values()] == [2813]


@pytest.mark.parametrize("status", [429, 500, "cut", "slow"])
def test_passing_trouble_is_waited_out(account, book, monkeypatch, status):
    def trouble(number, _path):
        if number in (2, 3):
            return time.sleep(1.5) if status == "slow" else status
        return None

    monkeypatch.setattr(stripe_api, "DEADLINE_SECONDS", 0.5)
    account.trouble = trouble
    synced = book.sync()
    assert (failures(synced), synced.ingested[0].added) == ([], 1)
    assert len(account.requests) >= 6


@pytest.mark.parametrize(
    ("status", "said"),
    [(429, "status 429"), (500, "status 500"), ("cut", "no full reply"), (403, "rak_payout_read")],
)
def test_an_interrupted_pull_leaves_no_gap(account, book, status, said):
    book.sync()
    many(account, 150, "02")
    account.trouble = lambda *_: "starting_after" in account.requests[-1][1] and status
    answer = call(book, "sync", status=3)
    assert answer["ingested"] == [] and said in answer["alerts"][0]["message"]
    assert_kept_out(KEY, book, answer)
    account.trouble = lambda *_: None
    many(account, 1, "20")
    assert book.sync().ingested[0].added == 151


def test_a_wrong_key_is_neither_tried_again_nor_repeated(account, book, monkeypatch):
    monkeypatch.setenv("STRIPE_API_KEY", "made-up-wrong")
    synced = book.sync()
    assert "does not accept the key" in failures(synced)[0] and len(account.requests) == 1
    assert_kept_out("made-up-wrong", book, synced)


def test_retracting_a_pull_leaves_no_gap(account, book):
    many(account, 1, "02")
    first = book.sync().ingested[0].batch
    many(account, 1, "03")
    book.sync()
    book.retract(first)
    book.sync()
    assert len(lines(book, "amount")) == 3


def test_an_opening_balance_spares_the_history(account, tmp_path):
    account.charge("ch_old", 500, at("01-05"))
    opening = "[gateways.default.opening.USD]\ngateway_balance = 500\nledger_balance = 500"
    book = new_book(tmp_path, f"start_date = 2026-09-01\n{SETTINGS}{opening}", LEDGER)
    synced = book.sync()
    assert synced.ingested[0].added == 1 and "balance_mismatch" not in synced.run.break_counts


def test_an_account_with_no_transactions_yet(account, book):
    account.lines.clear()
    synced = book.sync()
    assert (failures(synced), synced.ingested[0].added) == ([], 0)
