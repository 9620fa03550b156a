"""What is asked, what is given, and what a refusal leaves behind."""

import json
import re
from datetime import date

import pytest
from click.testing import CliRunner

import recon
from recon.cli import init, main
from tests.setup import shops
from tests.setup.shops import CLEARING, FEES, LONDON, SALES, saas

MADE = shops.sales(days=21)
END = MADE[-1].day


@pytest.fixture
def files(tmp_path):
    return shops.pottery(tmp_path, MADE, shops.journals(MADE))


def asked(tmp_path, files, settings=LONDON):
    before = set(tmp_path.iterdir())
    with pytest.raises(recon.UnsettledError) as raised:
        recon.init(tmp_path / "new" / "book", files, settings)
    assert set(tmp_path.iterdir()) == before
    return {question.key: question for question in raised.value.questions}


def test_all_questions_come_at_once_as_options(tmp_path):
    stranger = shops.written(tmp_path, "Date,Description,Amount\n01/02/2026,Rent,-7.77\n")
    files = [*saas("with-history", "qbo_journal.csv")[:2], *stranger]
    done = CliRunner().invoke(main, ["init", str(tmp_path / "book"), *map(str, files), "--json"])
    assert done.exit_code == 2
    assert [question["key"] for question in json.loads(done.stdout)["questions"]] == [
        "timezone",
        "source_timezone",
        "gateways.stripe.opening.USD.ledger_balance",
        "bank.currency",
        "bank.date_format",
    ]
    assert "--set timezone=ZONE" in done.stderr
    assert list(tmp_path.iterdir()) == stranger


def test_a_person_answers_at_a_prompt(tmp_path, files, monkeypatch):
    monkeypatch.setattr(init, "_has_a_person", lambda: True)
    words = ["init", str(tmp_path / "book"), *map(str, files), "--as-of", str(END)]
    done = CliRunner().invoke(main, words, input="Europe/London\n")
    assert done.exit_code == 0, done.output
    assert "Reconciled" in done.stdout
    assert recon.open(tmp_path / "book").settings.timezone == "Europe/London"


def test_the_order_of_the_files_changes_nothing(tmp_path, files):
    books = [recon.init(tmp_path / str(step), files[::step], LONDON) for step in (1, -1)]
    assert len({(book.folder / "recon.toml").read_text() for book in books}) == 1


def test_ids_in_a_third_of_the_memos_are_not_dropped_unasked(tmp_path):
    booked = [
        (day, number, text if n % 3 == 0 else "Sale", legs)
        for n, (day, number, text, legs) in enumerate(shops.journals(MADE))
    ]
    assert list(asked(tmp_path, shops.pottery(tmp_path, MADE, booked))) == [
        "gateways.shopify.match_by"
    ]


def test_fees_that_no_account_has_are_asked_about_and_then_breaks(tmp_path):
    booked = shops.journals(MADE)
    for *_, legs in booked:
        if fee := legs.pop(FEES, 0):
            legs[SALES] += fee
    files, key = shops.pottery(tmp_path, MADE, booked), "gateways.shopify.fee_accounts"
    assert list(asked(tmp_path, files)) == [key]
    book = recon.init(tmp_path / "book", files, LONDON | {key: "404"}, as_of=END)
    assert book.settings.gateways["shopify"].fee_accounts == ("404",)
    assert list(book.last_run().break_counts) == ["fee_netted"]


def test_a_stray_early_entry_is_not_hidden_by_a_start_date(tmp_path):
    booked = [(date(2026, 5, 2), "", "Typo", {CLEARING: 500, SALES: -500}), *shops.journals(MADE)]
    question = asked(tmp_path, shops.pottery(tmp_path, MADE, booked))["start_date"]
    assert question.choices == ("2026-06-01", "2026-05-02")


def test_another_companys_ledger_is_not_fitted_to_the_gateway(tmp_path, files):
    other = shops.xero(shops.journals(shops.sales(days=21, seed=4)), END)
    assert "gateways.shopify.clearing_account" in asked(
        tmp_path, [files[2], *shops.written(tmp_path, other)]
    )


def test_an_encoding_is_asked_for(tmp_path, files):
    files[1].write_bytes(files[1].read_text().replace("Fen", "Fén").encode("cp1252"))
    (key,) = asked(tmp_path, files)
    book = recon.init(tmp_path / "book", files, LONDON | {key: "cp1252"}, as_of=END)
    assert (key, book.last_run().break_counts) == ("ledger.encoding", {})


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda files: files[2].write_text("name,age\nAda,36\n"), "no ledger, gateway or bank"),
        (lambda files: files[2].write_text(files[0].read_text()), "No file is an export of a gate"),
        (lambda files: files[2].write_text(""), "is empty"),
        (lambda files: files[2].unlink(), "no such file"),
        (lambda f: f[1].write_text(f[1].read_text().replace("9.00", "9.x", 1)), "row .*9.x"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_made(tmp_path, files, spoil, said):
    spoil(files)
    with pytest.raises(recon.InputError, match=said):
        recon.init(tmp_path / "book", files, LONDON)
    assert all(path.is_file() for path in tmp_path.iterdir())


def test_one_ledger_in_two_reports_is_refused(tmp_path):
    with pytest.raises(recon.InputError, match="two kinds of report"):
        recon.init(tmp_path / "book", saas("correct", "qbo_clearing.csv", "xero.xlsx"), LONDON)


def test_a_gateway_that_refunds_overdraw_needs_no_opening_balance(tmp_path):
    first, later = MADE[0], date(2026, 6, 10)
    made = [first, shops.Sale(first.order, later, -first.amount // 2, 0)]
    files = shops.pottery(tmp_path, made, shops.journals(made))
    assert recon.init(tmp_path / "book", files, LONDON).settings.start_date is None


def test_a_refused_ingest_leaves_an_empty_book_as_it_was(tmp_path, files):
    book = recon.init(tmp_path / "book")
    before = {path: path.read_bytes() for path in book.folder.rglob("*")}
    rival = shops.written(tmp_path, shops.xero(shops.journals(MADE)[3:], END))
    with pytest.raises(recon.InputError, match="Ingest only the later"):
        recon.init(book.folder, [*files, *rival], LONDON)
    assert {path: path.read_bytes() for path in book.folder.rglob("*")} == before


def test_what_a_person_wrote_is_kept_and_a_book_is_set_up_once(tmp_path, files):
    book = recon.init(tmp_path / "book", settings={"company": "1200", "timezone": "Europe/London"})
    path = book.folder / "recon.toml"
    path.write_text(f"{path.read_text()}\n[review]  # as agreed\nwrite_off_account = 'Losses'\n")
    recon.init(book.folder, files, {"gateways.shop.window_days": "5"}, as_of=END)
    assert "# as agreed" in path.read_text()
    assert (book.settings.company, list(book.settings.gateways)) == ("1200", ["shop"])
    assert book.settings.gateways["shop"].window_days == 5
    assert book.last_run().break_counts == {}
    with pytest.raises(recon.InputError, match="set up already"):
        recon.init(book.folder, files)


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("timezone", "has no value"),
        ("time zone=UTC", "is no setting"),
        ("timezone=Mars", "unknown time zone"),
        ("ledger.curency=EUR", "unknown setting"),
        ("gateways.shopify.window_days=soon", "window_days"),
        ("gateways.shopify.clearing_account=Holding", "no account 'Holding'.*615"),
    ],
)
def test_a_wrong_setting_is_refused(tmp_path, files, setting, said):
    words = ["init", str(tmp_path / "book"), *map(str, files), "--set", "timezone=UTC"]
    done = CliRunner().invoke(main, [*words, "--set", setting])
    assert (done.exit_code, (tmp_path / "book").exists()) == (2, False)
    assert re.search(said, done.stderr)
