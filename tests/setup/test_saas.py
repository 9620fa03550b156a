"""One company's raw exports, with only the time zones given."""

import csv
import json

import fastexcel
import pytest
from click.testing import CliRunner

import recon
from recon.cli import main
from tests.packages.test_saas import ANSWERS, LEDGERS, MISTAKES
from tests.setup.shops import NEW_YORK, SAAS, found, saas

AS_OF = "2026-10-08"


def call(*words, status=0):
    done = CliRunner().invoke(main, [*map(str, words), "--json"], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return json.loads(done.stdout)


@pytest.mark.parametrize("ledger", LEDGERS)
@pytest.mark.parametrize("folder", ANSWERS)
def test_each_ledger_file_gives_the_stated_answers(tmp_path, folder, ledger):
    has_payouts = (LEDGERS.index(ledger) + list(ANSWERS).index(folder)) % 2
    files, settings = saas(folder, ledger, *["stripe_payouts.csv"] * has_payouts), NEW_YORK
    if (folder, ledger) == ("with-history", "qbo_journal.csv"):  # which states no balances
        with pytest.raises(recon.UnsettledError) as raised:
            recon.init(tmp_path / "book", files, settings)
        (question,) = raised.value.questions
        settings = settings | {question.key: "7262.00"}
    book = recon.init(tmp_path / "book", files, settings, as_of=AS_OF)
    run, (in_ledger, at_stripe) = book.last_run(), book.at_gateways("2026-09-30").row(0)[2:]
    if not has_payouts:  # only they say that the payout of 1 October left on 30 September
        at_stripe -= 265202 if folder == "with-history" else 702064
    assert (found(run), in_ledger, at_stripe) == ANSWERS[folder]
    assert not run.alerts


def test_from_init_through_five_fixes_to_a_closed_september(tmp_path):
    book = ("--book", tmp_path / "acme")
    zones = [word for setting in NEW_YORK.items() for word in ("--set", "=".join(setting))]
    files = saas("five-mistakes", "qbo_gl.csv", "stripe_payouts.csv")
    made = call("init", book[1], *files, *zones, "--as-of", AS_OF, status=3)
    assert sum(made["breaks"].values()) == 5
    assert 'reference_column = "charge_id"  # 331 of 333' in (book[1] / "recon.toml").read_text()
    call("close", "2026-09", "--as-of", AS_OF, *book, status=3)

    fixed = SAAS / "correct" / "qbo_gl.csv"
    assert "--supersede" in call("ingest", "ledger", fixed, *book, status=2)["error"]
    call("ingest", "ledger", fixed, "--supersede", *book)
    assert len(call("run", "--as-of", AS_OF, *book)["cleared_breaks"]) == 5
    call("close", "2026-09", "--as-of", AS_OF, *book)
    call("verify", *book)
    closed = recon.open(book[1])
    assert [str(marker.period) for marker in closed.closes] == ["2026-09"]
    assert closed.at_gateways("2026-09-30").row(0)[2:] == (769300, 43904)


def test_adjustments_go_into_quickbooks_and_clear_their_items_when_they_return(tmp_path):
    files, out = saas("five-mistakes", "qbo_journal.csv"), tmp_path / "import.csv"
    book = recon.init(tmp_path / "book", files, NEW_YORK, as_of=AS_OF)
    call("adjust", "--out", out, "--for", "quickbooks", "--book", book.folder)
    lines = list(csv.DictReader(out.read_text().splitlines()))
    assert [(x["Journal Date"], x["Account Name"], x["Debits"], x["Credits"]) for x in lines] == [
        ("09/07/2026", "Stripe Clearing", "", "49.00"),
        ("09/07/2026", "Accounts Receivable (A/R)", "49.00", ""),
        ("09/10/2026", "Stripe Fees", "10.00", ""),
        ("09/10/2026", "Stripe Clearing", "", "10.00"),
    ]
    assert max(len(line["Journal No."]) for line in lines) <= 21

    numbers = {"Stripe Clearing": 1050, "Accounts Receivable (A/R)": 1200, "Stripe Fees": 6100}
    returned = "".join(
        (",,,," if n % 2 else f",{x['Journal Date']},Journal Entry,{x['Journal No.']},")
        + f",{x['Description']},{numbers[x['Account Name']]} {x['Account Name']},"
        f"{x['Debits']},{x['Credits']}\n"
        for n, x in enumerate(lines)
    )
    head, rows = files[0].read_text().split("Debit,Credit\n")
    rows = "".join(row for row in rows.splitlines(True) if not row.startswith("TOTAL"))
    (tmp_path / "again.csv").write_text(f"{head}Debit,Credit\n{returned}{rows}")
    book.ingest_ledger(tmp_path / "again.csv")
    assert found(book.reconcile(AS_OF)) == [MISTAKES[0], *MISTAKES[3:]]
    assert book.review().export_adjustments(out, package="quickbooks") == []


def test_no_account_is_made_up_for_a_report_of_the_clearing_account(tmp_path):
    files, out = saas("five-mistakes", "xero.xlsx"), tmp_path / "import.csv"
    book = recon.init(tmp_path / "book", files, NEW_YORK, as_of=AS_OF)
    settings = book.folder / "recon.toml"

    def export():
        return book.review(as_of=AS_OF).export_adjustments(out, package="xero")

    with pytest.raises(recon.InputError, match=r"revenue_account under.*fee_accounts in"):
        export()
    named = settings.read_text().replace("stripe]", 'stripe]\nfee_accounts = ["404 Fees"]')
    settings.write_text(named := f'{named}\n[review]\nrevenue_account = "Sales (200)"\n')
    with pytest.raises(recon.InputError, match=r'codes = \{ "Stripe Clearing" = "CODE" \}'):
        export()
    assert not out.exists()
    settings.write_text(named + 'account_codes = { "Stripe Clearing" = "610" }\n')
    export()
    lines = list(csv.DictReader(out.read_text().splitlines()))
    assert [(line["*AccountCode"], line["*Amount"]) for line in lines] == [
        ("610", "-49.00"),
        ("200", "49.00"),
        ("404", "10.00"),
        ("610", "-10.00"),
    ]

    sheet = fastexcel.read_excel(files[0]).load_sheet(0, header_row=None).to_polars()
    rows = [
        r[:6] for r in sheet.rows() if not (r[0] or "").startswith(("Total", "Closing", "Open"))
    ]
    rows += [
        (
            f"2026-{x['*Date'][:5].replace('/', '-')}",
            "Manual Journal",
            x["Description"],
            "",
            0,
            credit,
        )
        for x in lines
        if x["*AccountCode"] == "610" and (credit := x["*Amount"].removeprefix("-"))
    ]
    with (again := tmp_path / "again.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [(r[0] and r[0].removesuffix(" 00:00:00"), *r[1:]) for r in rows]
        )
    book.ingest_ledger(again)
    assert found(book.reconcile(AS_OF)) == [MISTAKES[0], *MISTAKES[3:]]
