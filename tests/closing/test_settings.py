"""Settings and the close: a sealed period keeps its own, a change shows, and none is guessed."""

import shutil

import pytest

from recon.views import close as report
from recon.views import close_figures, discrepancy
from tests import scenario
from tests.closing.test_close_report import text_of
from tests.scenario import END


def configure(book, text):
    (book.folder / "recon.toml").write_text(text)


def page_of(book):
    status = book.close_status("2026-09")
    parts = (report.summary, close_figures.headline, close_figures.trial_balance, report.bridges)
    return text_of(*(part(status) for part in parts)), book.trial_balance(END).rows()


@pytest.mark.parametrize(
    "changed",
    [
        '[gateways.default]\nfee_accounts = ["other_fees"]\nbank_account = "savings"',
        'timezone = "Asia/Tokyo"\ncompany = "Renamed"\n[accounts]\nrevenue = "liability"',
    ],
)
def test_a_closed_period_is_drawn_from_its_own_settings(closed, changed):
    sealed = page_of(closed)
    assert "Fees 0.87 USD" in sealed[0]
    configure(closed, changed)
    assert page_of(closed) == sealed
    assert closed.close_status("2026-10").last_period[1]["USD"].fees == 87


@pytest.mark.parametrize(
    ("changed", "told"),
    [
        ("start_date = 2026-09-29", "start_date was not set and is now 2026-09-29"),
        (
            "[gateways.default]\nwindow_days = 300",
            "gateways.default.window_days was 3 and is now 300",
        ),
    ],
)
def test_a_setting_that_clears_a_break_leaves_a_trace(tmp_path, changed, told):
    sales = "t1 ch_1 01 clearing +5 revenue -5\nt2 ch_2 30 clearing +7 revenue -7"
    book = scenario.new_book(tmp_path, "", sales, "l2 ch_2 30 charge +7")
    first = book.reconcile(END)
    assert (first.break_counts, first.setting_changes) == ({"missing_in_gateway": 1}, [])
    shutil.rmtree(book.folder / "cache")
    configure(book, changed)
    run = book.reconcile(END)
    assert (run.break_counts, run.summary()["setting_changes"]) == ({}, [told])
    assert told in str(run)
    assert told in text_of(discrepancy.summary(book.current_run()))

    book.ingest_ledger(scenario.ledger("t3 - 10-05 rent +1 bank -1"), through="2026-10-31")
    assert book.reconcile(END).setting_changes == []
    assert told in str(book.close_status("2026-09", END))
    book.close("2026-09", END)
    assert told in text_of(report.summary(book.close_status("2026-09")))
    assert book.close_status("2026-10").setting_changes == []


def test_a_change_that_no_run_used_or_that_was_taken_back_is_in_the_close_report(closed, october):
    october()
    configure(closed, "[gateways.default]\nwindow_days = 30")
    closed.reconcile()
    configure(closed, "[gateways.default]\nwindow_days = 4")
    closed.close("2026-10")
    changes = closed.close_status("2026-10").setting_changes
    assert [(change.old, change.new) for change in changes] == [("3", "30"), ("30", "4")]
    assert closed.close_status("2026-11").setting_changes == []


SALES, BOTH = 'Sales = "revenue"\n', 'Sales = "revenue"\nReturns = "revenue"\n'


@pytest.mark.parametrize(
    ("refunded_to", "kinds", "refund_accounts", "gross", "refunds", "setting"),
    [
        ("Returns", "", None, None, None, "Give the kind of Sales under [accounts]"),
        ("Returns", BOTH, None, None, None, "refund_accounts"),
        ("Returns", SALES, None, 20000, None, "refund_accounts"),
        ("Returns", BOTH, ["Retruns"], None, None, "refund_accounts"),
        ("Returns", BOTH, ["Returns"], 20000, 2500, ""),
        ("Returns", SALES, ["Returns"], 20000, 2500, ""),
        ("Returns", SALES + 'Returns = "expense"', None, 20000, None, "refund_accounts"),
        ("Returns", SALES + 'Returns = "expense"', ["Returns"], 20000, 2500, ""),
        ("Sales", SALES, None, None, None, "refund_accounts"),
        ("Sales", SALES, ["Sales"], 20000, 2500, ""),
        ("refunds", SALES, None, 20000, 2500, ""),
    ],
)
def test_revenue_and_refunds_are_right_or_unknown(
    tmp_path, refunded_to, kinds, refund_accounts, gross, refunds, setting
):
    book = scenario.new_book(
        tmp_path,
        f"ledger.refund_accounts = {refund_accounts}\n" * bool(refund_accounts)
        + f"[accounts]\n{kinds}",
        f"t1 ch_1 01 clearing +20000 Sales -20000\nt2 re_1 02 clearing -2500 {refunded_to} +2500",
        "l1 ch_1 01 charge +20000\nl2 re_1 02 refund -2500 of=ch_1",
    )
    status = book.close_status("2026-09", END)
    figures, shown = status.figures["USD"], text_of(close_figures.headline(status))
    assert (figures.gross_revenue, figures.refunds) == (gross, refunds)
    assert setting in shown
    assert ("Refunds Unknown" in shown) == (refunds is None)


def test_fees_and_net_cash_are_unknown_while_their_accounts_are_not_named(tmp_path):
    entries = (
        "t1 ch_1 01 clearing +100 revenue -100\nt2 po_1 02 Checking +97 Charges +3 clearing -100"
    )
    book = scenario.new_book(tmp_path, "", entries, "l1 ch_1 01 charge +100 fee=3")
    figures = book.close_status("2026-09", END).figures["USD"]
    assert (figures.gross_revenue, figures.fees, figures.net_cash) == (100, None, None)
    assert "Gross revenue 1.00 USD 0.00 USD" in text_of(
        close_figures.comparison(book.close_status("2026-10"))
    )
    configure(book, '[gateways.default]\nfee_accounts = ["Charges"]\nbank_account = "Checking"')
    figures = book.close_status("2026-09", END).figures["USD"]
    assert (figures.refunds, figures.fees, figures.net_cash, figures.unknown) == (0, 3, 97, {})
