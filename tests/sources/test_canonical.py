"""Canonical CSV and Parquet: what is tidied, what is kept as it is, and what is refused."""

import uuid
from datetime import UTC, date, datetime
from decimal import Decimal

import polars as pl
import pytest

from tests.scenario import new_book

LINE = {
    "settlement_line_id": "l1",
    "external_ref": "ch_1",
    "kind": "charge",
    "amount": 2900,
    "fee": 87,
    "currency": "USD",
    "reported_at": datetime(2026, 9, 1, 10, tzinfo=UTC),
}


def csv(**changes):
    """A good line, then a changed one."""
    changed = LINE | {"settlement_line_id": "l2"} | changes
    rows = [changed, [LINE.get(name, "") for name in changed], changed.values()]
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)


def frame(**changes):
    return pl.DataFrame([LINE | changes])


def test_text_is_trimmed_and_blank_is_null(lines):
    rows = lines(csv(settlement_line_id=" L2\t", external_ref="  ", currency=" usd", kind="Refund"))
    assert rows.of("settlement_line_id", "external_ref", "currency", "kind", "source_row") == [
        ("l1", "ch_1", "USD", "charge", 2),
        ("L2", None, "USD", "refund", 3),
    ]


def test_another_kind_is_an_adjustment_that_keeps_its_word(lines):
    assert lines(csv(kind="payout_failure")).of("kind", "source_kind") == [
        ("charge", None),
        ("adjustment", "payout_failure"),
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"amount": "29.5"}, ["'29.5'", "fraction of a minor unit"]),
        ({"amount": "29.00"}, ["'29.00'", "minor units"]),
        ({"amount": "0x10"}, ["'0x10'", "not an amount"]),
        ({"amount": "1_000"}, ["'1_000'", "not an amount"]),
        ({"amount": "NaN"}, ["'NaN'", "not an amount"]),
        ({"amount": "1.23E+04"}, ["'1.23E+04'", "rounded"]),
        ({"amount": ""}, ["no amount"]),
        ({"amount": 2**63}, [str(2**63), "64 bits"]),
        ({"amount": -(2**63), "fee": 0}, ["64 bits"]),
        ({"amount": 2**63 - 1, "fee": -1}, ["64 bits"]),
        ({"currency": "USX"}, ["'USX'", "unknown currency"]),
        ({"currency": ""}, ["'currency' is blank"]),
        ({"settlement_line_id": " "}, ["'settlement_line_id' is blank"]),
        ({"kind": "payout"}, ["29.00 USD", "negative"]),
        ({"net": 2900}, ["29.00 USD", "0.87 USD", "net"]),
        ({"original_amount": 5, "original_currency": ""}, ["original_currency"]),
        ({"reported_at": "2026-02-30 10:00:00"}, ["2026-02-30", "not a date"]),
        ({"reported_at": "2026-02-03 25:00:00"}, ["25:00", "no time"]),
        ({"reported_at": "0026-02-03 10:00:00"}, ["0026", "1900"]),
        ({"reported_at": "3026-02-03"}, ["3026", "2999"]),
        ({"reported_at": "infinity"}, ["'infinity'"]),
        ({"external_ref": "1.23E+15"}, ["'1.23E+15'", "spreadsheet", "reference_column"]),
    ],
    ids=str,
)
def test_a_bad_value_is_refused_with_its_file_and_row(lines, change, words):
    message = lines.refusal(csv(**change))
    assert message.startswith("in.csv, row 3: ")
    assert [word for word in words if word not in message] == []
    assert not (lines.folder / "out.parquet").exists()


def test_the_largest_amount_is_exact(lines):
    assert lines(csv(amount=2**63 - 1, fee=0)).of("amount") == [2900, 2**63 - 1]


def test_a_missing_column_is_named(lines):
    message = lines.refusal(csv().replace("reported_at", "when"))
    assert "missing column 'reported_at'" in message
    assert "'when'" in message


def test_two_columns_of_one_name_are_refused(lines):
    assert "two columns named 'amount'" in lines.refusal(csv(Amount=1))


def test_another_tables_file_says_so(legs):
    assert "recon ingest settlements" in legs.refusal(csv())


def test_a_header_alone_has_no_rows_but_an_empty_file_is_refused(lines):
    assert lines(csv().splitlines()[0]) == []
    assert "is empty" in lines.refusal(b"")


@pytest.mark.parametrize("quote", ['"', ""])
@pytest.mark.parametrize("cut", [5, 30, 45])
def test_a_cut_off_file_is_refused(lines, quote, cut):
    message = lines.refusal(csv().replace('"', quote)[:-cut])
    assert "row 3" in message
    assert "cut off" in message or "2026-09-01 10:00:00+0" in message


@pytest.mark.parametrize("last", ["", "po_1"])
def test_a_row_whose_cells_slipped_is_refused(lines, last):
    text = csv(description="Hats, red", payout_id=last).replace('"', "")
    assert "row 3: it has 10 cells" in lines.refusal(text)


def test_a_reference_can_come_from_other_refs(lines):
    text = csv(other_refs="pre_order=1; order=A-7; x=y")
    assert lines(text, reference_column="order").of("external_ref") == [None, "A-7"]


@pytest.mark.parametrize("title", ["", "Export\n"])
@pytest.mark.parametrize(("saved", "meant"), [("'=1", "=1"), ("''-1", "'-1"), ("'tis", "'tis")])
def test_an_exports_guard_against_formulas_is_taken_off(lines, title, saved, meant):
    assert lines(title + csv(external_ref=saved, bucket="matched"))[1]["external_ref"] == meant


def test_a_path_is_not_a_pattern(lines, tmp_path):
    (tmp_path / "currency=EUR").mkdir()
    for name in ("it's [1]*.csv", "it's 1x.csv"):
        (tmp_path / "currency=EUR" / name).write_text(csv(external_ref=name))
    rows = lines(tmp_path / "currency=EUR" / "it's [1]*.csv")
    assert rows.of("external_ref", "currency") == [("ch_1", "USD"), ("it's [1]*.csv", "USD")]


def test_canonical_parquet_is_not_written_again(lines):
    rows = lines(frame(note=" any other column ", description="Été à Orléans, payé"), as_is=True)
    assert rows.reading.rows == lines.folder / "kept"
    assert not (lines.folder / "out.parquet").exists()


@pytest.mark.parametrize(
    "change",
    [
        {"external_ref": " ch_1"},
        {"external_ref": "ch_1\n"},
        {"external_ref": "ch_1\xa0"},
        {"external_ref": "\xa0ch_1"},
        {"payout_id": ""},
        {"currency": "usd"},
        {"kind": "Charge"},
        {"original_amount": 2900, "original_currency": "USD"},
        {"amount": Decimal(2900)},
        {"reported_at": datetime(2026, 9, 1, 10)},  # noqa: DTZ001
        {"reported_at": "2026-09-01T12:00:00+02:00"},
    ],
    ids=str,
)
def test_untidy_parquet_reads_like_the_tidy_file(lines, change, tmp_path):
    assert lines(frame(**change)) == lines(frame())
    book = new_book(tmp_path / "book")
    book.ingest_settlements(frame(**change))
    again = book.ingest_settlements(frame())
    assert (again.added, again.updated, again.skipped) == (0, 0, 1)
    tables = book.snapshot().tables()
    tables.rows("settlements", "held")
    assert tables.con.execute("SELECT external_ref, payout_id FROM held").fetchall() == [
        ("ch_1", None)
    ]


def test_a_frames_own_types_are_read(legs, lines):
    typed = frame(settlement_line_id=7, other_refs=["a=1", "b=2"], payout_id=None).cast(
        {"kind": pl.Categorical, "amount": pl.Int32, "reported_at": pl.Datetime("ns")}
    )
    names = ("settlement_line_id", "amount", "other_refs", "payout_id", "reported_at")
    assert lines(typed, source_timezone="Asia/Tokyo").of(*names) == [
        ("7", 2900, "a=1; b=2", None, "2026-09-01 01:00:00")
    ]
    path, entry = legs.folder / "uuid.parquet", uuid.UUID(int=5)
    legs.con.execute(
        f"""COPY (SELECT '{entry}'::UUID AS ledger_entry_id, 1 AS transaction_id, 'a' AS account,
        5 AS amount, 'USD' AS currency, NULL AS external_ref, $day AS occurred_at) TO '{path}'""",
        {"day": date(2026, 9, 1)},
    )
    rows = legs(path, timezone="America/New_York")
    assert rows.of("ledger_entry_id", "occurred_at") == [(str(entry), "2026-09-01 04:00:00")]


@pytest.mark.parametrize(
    ("change", "word"),
    [
        ({"amount": 29.0}, "floating-point"),
        ({"payout_id": 1234.0}, "floating-point"),
        ({"amount": Decimal("29.50")}, "fraction of a minor unit"),
        ({"amount": None}, "no amount"),
        ({"amount": 2**63 - 1, "fee": -1}, "64 bits"),
        ({"currency": "USX"}, "unknown currency"),
        ({"currency": None}, "blank"),
        ({"kind": None}, "blank"),
        ({"kind": "payout"}, "negative"),
        ({"settlement_line_id": ""}, "blank"),
        ({"reported_at": datetime(1, 1, 1, tzinfo=UTC)}, "1900"),
        ({"external_ref": "x" * 200_000}, "limit"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_parquet_is_refused_with_its_row(lines, change, word):
    both = pl.concat([frame(), frame(**change)], how="diagonal_relaxed")
    message = lines.refusal(both)
    assert word in message
    assert ", row " in message


def test_cut_off_parquet_is_refused(lines):
    lines(frame())
    assert "cut off" in lines.refusal((lines.folder / "kept").read_bytes()[:-20])


def test_no_table_stays_on_the_connection(lines):
    lines(csv(amount="1,000"))
    assert lines.con.execute("SELECT table_name FROM duckdb_tables()").fetchall() == []
