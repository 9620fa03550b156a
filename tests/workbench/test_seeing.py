import polars as pl
import pytest

import recon
from recon.demo import Company, generate
from recon.demo.book import load
from recon.model.buckets import label_of
from recon.model.money import format_money
from recon.views import discrepancy
from recon.views.workbench import Workbench
from tests.scenario import END, new_book
from tests.workbench.books import act, clicks, make_book, queued, shown_rows, text

COMPANY = Company(
    payments=1500,
    fault_rate=0.04,
    gateways={"stripe": ("USD", "EUR"), "adyen": ("JPY",)},
    bank=True,
    balances=True,
)


@pytest.fixture(scope="module")
def workbench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("company")
    made = generate(COMPANY, folder / "files")
    book = load(made, folder / "book")
    book.reconcile("2026-09-15")
    book.reconcile(made.as_of)
    workbench = Workbench(book, "ana")
    while workbench.prepare():
        assert not workbench.state.notice
    return workbench


def test_looking_at_everything_changes_nothing(workbench):
    head = workbench.book.store.journal.head()
    act(workbench, "tab", page="overview")
    for action, arguments in clicks(workbench):
        act(workbench, action, **arguments)
    assert workbench.book.store.journal.head() == head


def test_the_match_rate_is_the_reports(workbench):
    screen = act(workbench, "tab", page="overview")
    matched = screen.split("Lines matched ")[1].split(" New ")[0]
    rate, of = matched.split(" ", 1)
    report = discrepancy.summary(workbench.run).markup
    assert rate in report and of in report


def test_each_bridge_row_opens_onto_rows_that_add_up_to_it(workbench):
    rows = workbench.run.bridge
    assert rows["row"].n_unique() > 8 and "fees_not_booked" in rows["row"]
    for row in rows.to_dicts():
        place = {name: row[name] for name in ("gateway", "currency", "row")}
        act(workbench, "open", page="figure", figure="bridge", **place)
        assert shown_rows(workbench)["amount"].sum() == row["amount"], place


def test_conversions_and_unbooked_fees_open_onto_their_days_and_payouts(tmp_path):
    book = new_book(
        tmp_path,
        "",
        "t1 a 01 clearing +1000 revenue -1000 EUR\nt2 b 02 clearing +970 fees +30 revenue -1000",
        """
        l1  a  01  charge +1100  fee=40  paid=1000EUR  payout=po_1
        l2  b  02  charge +1000  fee=30
        l3  c  29  conversion -50
        """,
    )
    book.reconcile(END)
    workbench = Workbench(book, "ana")

    def opened(row, currency):
        place = {"gateway": "default", "currency": currency, "row": row}
        act(workbench, "open", page="figure", figure="bridge", **place)
        rows = shown_rows(workbench)
        assert rows["amount"].sum() == workbench.run.bridge.filter(**place)["amount"].item()
        return [(str(row[0]), row[-1]) for row in rows.rows()]

    assert opened("conversion", "USD") == [("2026-09-01", -1100), ("2026-09-29", 50)]
    assert opened("conversion", "EUR") == [("2026-09-01", 1000)]
    assert opened("fees_not_booked", "USD") == [("2026-09-01", 40)]


def test_both_balances_open_onto_rows_that_add_up_to_them(workbench):
    place = {"gateway": "stripe", "currency": "USD"}
    bridge = workbench.run.bridge.filter(**place).row(0, named=True)
    act(workbench, "open", page="figure", figure="entries", **place)
    assert shown_rows(workbench)["amount"].sum() == bridge["ledger_balance"]
    act(workbench, "open", page="figure", figure="lines", **place)
    lines = shown_rows(workbench)
    assert lines["amount"].sum() - lines["fee"].sum() == bridge["gateway_balance"]


def test_new_breaks_are_those_that_the_run_before_lacked(workbench):
    before = workbench.book.reconcile("2026-09-15", remember=False).breaks["break_id"]
    new = set(workbench.run.breaks["break_id"]) - set(before)
    assert new and f"New {len(new)} since" in act(workbench, "tab", page="overview")
    act(workbench, "queue", show="new")
    assert set(shown_rows(workbench)["break_id"]) == new


@pytest.mark.parametrize(
    ("filters", "keeps"),
    [
        ({"bucket": "fee_netted"}, pl.col("bucket") == "fee_netted"),
        ({"gateway": "adyen"}, pl.col("gateway") == "adyen"),
        ({"min_age": "10", "max_age": "30"}, pl.col("age_days").is_between(10, 30)),
        (
            {"currency": "USD", "min_amount": "4.50", "max_amount": "1,000"},
            (pl.col("currency") == "USD") & pl.col("difference").abs().is_between(450, 100000),
        ),
        (
            {"currency": "JPY", "min_amount": "1000"},
            (pl.col("currency") == "JPY") & (pl.col("difference").abs() >= 1000),
        ),
    ],
)
def test_filters(workbench, filters, keeps):
    expected = workbench.run.breaks.filter(keeps)["break_id"]
    assert 0 < len(expected) < workbench.run.breaks.height
    act(workbench, "queue", **filters)
    assert set(shown_rows(workbench)["break_id"]) == set(expected)


def test_pages_hold_every_break_once_and_in_order(workbench):
    breaks = workbench.run.breaks
    act(workbench, "queue")
    act(workbench, "sort", by="reference")
    seen = []
    for offset in range(0, breaks.height, 15):
        act(workbench, "turn", offset=offset)
        seen += queued(workbench)
    assert breaks.height > 45
    assert seen == breaks.sort("external_ref", "occurred_at", "break_id")["break_id"].to_list()


def test_search_finds_a_break_by_each_of_its_ids_and_amounts(workbench):
    case = workbench.run.breaks.filter(bucket="fee_netted", currency="USD").row(0, named=True)
    entry = workbench.run.explain(case["break_id"]).facts.entries[-1]
    ids = [case[name] for name in ("break_id", "external_ref", "transaction_id", "line_id")]
    amount = "{}.{:02}".format(*divmod(case["gateway_amount"], 100))
    for search in (*ids, entry["ledger_entry_id"], case["external_ref"][3:12].upper(), amount):
        assert case["break_id"] in queued(workbench, search=search), search
    assert queued(workbench, search="%") == []


def test_a_mistyped_filter_is_named_and_the_controls_stay(workbench):
    assert "'12,5' is not an amount" in act(workbench, "queue", min_amount="12,5")
    assert 'value="12,5"' in workbench.html


def test_every_kind_of_case_opens(workbench):
    cases = workbench.run.sql("FROM worded(cases)").unique("bucket").to_dicts()
    assert len(cases) > 15
    for case in cases:
        screen = act(workbench, "open", page="detail", id=case["break_id"])
        assert case["explanation"] in screen
        if case["bucket"] == "bank_mismatch":
            assert "bank.parquet, row" in screen and "wb-marked" in workbench.html
        if case["bucket"] == "over_refund":
            assert "Gateway refund" in screen


def test_rows_held_in_memory_tell_the_same_story_as_the_files(workbench):
    from_files = workbench.book.current_run()
    cases = from_files.sql("FROM cases").group_by("bucket").head(1)["break_id"]
    assert len(cases) > 15
    for case in cases:
        assert workbench.run.explain(case).facts == from_files.explain(case).facts


def test_an_unknown_id_is_an_error_in_the_widget_and_the_page_stays(workbench):
    before = queued(workbench, bucket="fee_netted")
    workbench.act("open", page="detail", id="nothing")
    assert "Nothing in the book has the id 'nothing'" in text(workbench)
    assert queued(workbench) == before


def test_an_empty_book_says_what_to_do_and_opens_once_it_is_done(tmp_path):
    workbench = Workbench(recon.init(tmp_path), "ana")
    assert not workbench.prepare()
    assert "recon init . FILE" in act(workbench, "refresh")
    make_book(tmp_path)
    assert "Open breaks 5" in act(workbench, "refresh")


def test_search_finds_what_the_screen_shows(workbench):
    for case in workbench.run.breaks.unique("bucket").to_dicts():
        facts = workbench.run.explain(case["break_id"]).facts
        shown = [format_money(case["difference"], case["currency"]), label_of(case["bucket"])]
        shown += {entry["transaction_id"] for entry in facts.entries}
        shown += [line["settlement_line_id"] for line in facts.lines]
        shown += [line["description"] for line in facts.bank]
        for search in shown:
            act(workbench, "queue", search=search)
            assert case["break_id"] in shown_rows(workbench)["break_id"], (case["bucket"], search)
    assert queued(workbench, search="29.00 CHF") == []
