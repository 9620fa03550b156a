"""One company in New York, whose ledger comes four ways. saas/README.md has the answers."""

from pathlib import Path

import pytest

import recon
from tests.packages.books import breaks

SAAS = Path(__file__).with_name("saas")
LEDGERS = ["qbo_journal.csv", "qbo_gl.csv", "qbo_clearing.csv", "xero.xlsx"]
TODAY = "2026-10-08"
SETTINGS = r"""
timezone = "America/New_York"
source_timezone = "America/New_York"
{start}
[ledger]
currency = "USD"
external = true
{ledger}
[bank]
currency = "USD"
[gateways.stripe]
clearing_account = "{number}Stripe Clearing"
fee_accounts = ["6100 Stripe Fees"]
bank_account = "1000 Checking"
{gateway}
"""
BY_ID = {"ledger": r"reference_pattern = 'ch_\w+'", "gateway": 'reference_column = "charge_id"'}
MISTAKES = [
    ("amount_mismatch", -900),
    ("duplicate_entry", 4900),
    ("fee_mismatch", -1000),
    ("missing_in_ledger", -2900),
    ("missing_in_ledger", 1450),
]
# The breaks; then, on 30 September, the clearing account and what Stripe held.
ANSWERS = {
    "correct": ([], 769300, 43904),
    "five-mistakes": (MISTAKES, 772850, 43904),
    "with-history": ([], 452200, 173077),
}


def company(folder, case, ledger, has_payouts=True, settings=BY_ID):
    settings = settings | {"number": "1050 " * (ledger != "xero.xlsx"), "start": ""}
    if (case, ledger) == ("with-history", "qbo_journal.csv"):  # it states no opening balance
        settings["start"] = "start_date = 2026-07-01"
        settings["gateway"] += "\nopening.USD.ledger_balance = 726200"
    (folder / "recon.toml").write_text(SETTINGS.format_map(settings))
    book = recon.init(folder)
    book.ingest_ledger(SAAS / case / ledger)
    book.ingest_settlements(
        SAAS / case / ("stripe_*.csv" if has_payouts else "stripe_activity.csv")
    )
    book.ingest_bank(SAAS / case / "bank.csv")
    return book


@pytest.mark.parametrize("has_payouts", [True, False], ids=["payouts", "no payouts"])
@pytest.mark.parametrize("ledger", LEDGERS)
@pytest.mark.parametrize("case", ANSWERS)
def test_each_ledger_gives_the_answer(tmp_path, case, ledger, has_payouts):
    book = company(tmp_path, case, ledger, has_payouts)
    mistakes, clearing, at_stripe = ANSWERS[case]
    run = book.reconcile(TODAY)
    assert (sorted(run.breaks.select("bucket", "difference").rows()), run.alerts) == (mistakes, [])
    ((*_, in_ledger, in_gateway),) = book.at_gateways("2026-09-30").rows()
    # The payout that left on the 30th is known only by its arrival, where it has no row.
    on_its_way = run.sql("SELECT amount FROM bank WHERE booked_on = '2026-10-01' AND amount > 0")
    assert (in_ledger, in_gateway) == (
        clearing,
        at_stripe + (0 if has_payouts else on_its_way.item()),
    )


@pytest.mark.parametrize("ledger", ["qbo_gl.csv", "xero.xlsx"])
def test_the_mistakes_are_fixed_at_the_source_and_september_closes(tmp_path, ledger):
    book = company(tmp_path, "five-mistakes", ledger)
    taken = book.ingest_ledger(SAAS / "correct" / ledger, supersede=True)
    assert [change.partition(") ")[2][:7] for change in taken.changes].count("is now ") == 2
    assert len(taken.changes) == 3
    assert breaks(book, TODAY) == []
    for month in ("2026-07", "2026-08", "2026-09"):
        book.close(month, TODAY)


def test_the_alert_names_settings_that_work(tmp_path):
    book = company(tmp_path, "correct", "qbo_clearing.csv", settings={"ledger": "", "gateway": ""})
    (alert,) = book.reconcile(TODAY).alerts
    assert alert.kind == "wrong_reference"
    gateway, ledger = alert.message.partition(" Set ")[2].split(" under [gateways.stripe] and ")
    advised = {"gateway": gateway, "ledger": ledger.removesuffix(" under [ledger].")}
    (tmp_path / "recon.toml").write_text(SETTINGS.format(start="", number="1050 ", **advised))
    assert not book.reconcile(TODAY).needs_attention


@pytest.mark.parametrize("ledger", ["qbo_journal.csv", "xero.xlsx"])
def test_amounts_alone_match_the_correct_books(tmp_path, ledger):
    settings = {"ledger": "", "gateway": 'match_by = "amount"'}
    run = company(tmp_path, "correct", ledger, settings=settings).reconcile(TODAY)
    assert not run.needs_attention
    assert "stripe: who paid, since it is matched by amount" in run.not_checked


def test_an_invoice_s_number_leads_to_its_payment_and_booked_fees_are_not_listed(tmp_path):
    run = company(tmp_path, "five-mistakes", "qbo_gl.csv").reconcile(TODAY)
    assert "The ledger has 90.00 USD under ch_" in run.explain("ACME-1235")
    unbooked = run.bridge_items.filter(row="fees_not_booked")
    assert unbooked.select("external_ref", "amount").rows() == [("2026-10", 4737)]
