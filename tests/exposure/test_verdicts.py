"""The decision rule, on a real store and an export of transfers."""

import codecs
import os

import polars as pl
import pytest
from tx402.diagnostics import settlement_id_hash

from recon.exposure import Decision
from recon.model.errors import InputError
from tests.exposure.fleet import COLUMNS, PAYER, hex32, instant, recording
from tests.exposure.servers import MERCHANT, TOKEN

STRANGER = "0x" + "5e" * 20


@pytest.mark.parametrize(
    ("made", "moved", "expected"),
    [
        ([0], [], ["not_settled"]),
        ([0], [5], ["likely_settled"]),
        ([0], [-120], ["likely_settled"]),
        ([0], [-121], ["not_settled"]),
        ([0], [301], ["likely_settled"]),
        ([0], [302], ["not_settled"]),
        ([0, 10], [], ["not_settled", "not_settled"]),
        ([0, 10], [11], ["ambiguous", "ambiguous"]),
        ([0, 10], [1, 11], ["likely_settled", "likely_settled"]),
        ([0, 1000], [1001], ["not_settled", "likely_settled"]),
        # Three of each, yet the first two payments have only one transfer between them.
        ([0, 1, 400], [290, 600, 610], ["ambiguous"] * 3),
    ],
)
def test_equal_amounts_with_no_recording(fleet, made, moved, expected):
    for number, offset in enumerate(made):
        fleet.expose(f"r{number}", at=fleet.old + offset, scope=f"shop{number}.example")
    fleet.export(*((f"t{offset}", 100, fleet.old + offset) for offset in moved))
    assert list(fleet.verdicts().values()) == expected


def test_recordings_tell_equal_amounts_apart(fleet):
    for name in ("paid", "unpaid", "unrecorded"):
        fleet.expose(name)
    fleet.record(*(recording(name, 100, fleet.old) for name in ("paid", "unpaid", "ordinary")))
    fleet.export(("paid", 100, fleet.old + 3), ("ordinary", 100, fleet.old + 4))
    assert fleet.verdicts() == {
        "paid": "settled",
        "unpaid": "not_settled",
        "unrecorded": "not_settled",
    }


def test_an_export_without_nonces_cannot_rule_a_recorded_payment_out(fleet):
    fleet.expose("r")
    fleet.record(recording("r", 100, fleet.old))
    fleet.export(("ordinary", 100, fleet.old + 3), nonces=False)
    assert fleet.verdicts() == {"r": "likely_settled"}
    digest = settlement_id_hash(hex32("tx ordinary"))
    fleet.record(recording("ordinary", 100, fleet.old, settlement_id_hash=digest))
    assert fleet.verdicts() == {"r": "not_settled"}


@pytest.mark.parametrize(
    "mistake",
    [{"policy_scope": "api.merchant.example:443"}, {"reservation_id": "R "}, {"valid_before": 0}],
)
def test_a_miswritten_recording_does_not_give_the_transfer_away(fleet, mistake):
    fleet.expose("r")
    fleet.record(recording("r", 100, fleet.old, **mistake))
    fleet.export(("r", 100, fleet.old + 3))
    review = fleet.desk().review()
    assert review.finding("r").verdict == "likely_settled"
    assert "count as unrecorded" in review.problems[0]


def test_a_torn_line_costs_only_itself(fleet):
    fleet.expose("r")
    fleet.record("\ufeff" + recording("r", 100, fleet.old), '{"version": 1, "reserv')
    fleet.export(("r", 100, fleet.old + 3))
    review = fleet.desk().review()
    assert review.finding("r").verdict == "settled"
    assert review.problems[0].startswith("payments.jsonl, line 2")


def test_a_nonce_spent_on_another_amount_is_ambiguous(fleet):
    fleet.expose("r")
    fleet.record(recording("r", 100, fleet.old))
    fleet.export(("r", 99, fleet.old + 3))
    assert fleet.verdicts() == {"r": "ambiguous"}


def test_an_agent_with_a_wrong_clock_widens_every_window(fleet):
    fleet.expose("recorded", 5, at=fleet.old - 5000)
    fleet.expose("r")
    fleet.record(recording("recorded", 5, fleet.old - 4300))
    fleet.export(("r", 100, fleet.old + 700))
    assert fleet.verdicts()["r"] == "likely_settled"


def test_nothing_is_released_without_every_payer(fleet):
    fleet.expose("r")
    fleet.export(payers=())
    assert fleet.verdicts() == {"r": "unknown"}
    fleet.record(recording("r", 100, fleet.old))
    assert fleet.verdicts() == {"r": "unknown"}
    fleet.export()
    fleet.expose("unrecorded")
    fleet.record(recording("ordinary", 5, fleet.old, payer=STRANGER))
    review = fleet.desk().review()
    assert review.finding("r").verdict == "not_settled"
    assert review.finding("unrecorded").verdict == "unknown"
    assert STRANGER in review.finding("unrecorded").explanation


@pytest.mark.parametrize(("start", "through"), [(-119, 4000), (-4000, 300)])
def test_a_window_past_the_stated_coverage_is_unknown(fleet, start, through):
    fleet.expose("r")
    fleet.export(covers=(fleet.old + start, fleet.old + through))
    assert fleet.verdicts() == {"r": "unknown"}


def test_an_export_cannot_cover_time_after_it_was_written(fleet):
    fleet.expose("r")
    fleet.export()
    os.utime(fleet.folder / "transfers.csv", (fleet.old, fleet.old))
    assert fleet.verdicts() == {"r": "unknown"}


def test_with_no_source_only_age_speaks(fleet):
    fleet.expose("old")
    fleet.expose("young", at=fleet.now - 200)
    assert fleet.verdicts() == {"old": "unknown", "young": "too_early"}


def test_another_scopes_transfer_is_neither_offered_nor_ruled_out(fleet):
    at = fleet.now - 1000
    fleet.expose("r", at=at)
    fleet.export(("ordinary", 100, at + 2))
    ordinary = fleet.expose("ordinary", at=at, scope="other.example")
    fleet.live.commit(ref=ordinary, committed_at_epoch_ms=0, settlement_id=hex32("tx ordinary"))
    assert fleet.verdicts() == {"r": "ambiguous"}
    copycat = fleet.expose("copycat", at=at, scope="third.example")
    fleet.live.commit(ref=copycat, committed_at_epoch_ms=0, settlement_id=hex32("tx ordinary"))
    assert fleet.verdicts() == {"r": "likely_settled"}


def test_a_transfer_is_not_offered_twice(fleet):
    fleet.expose("a")
    fleet.expose("b")
    fleet.export(("t", 100, fleet.old + 1))
    desk = fleet.desk()
    decision = Decision(desk.review().finding("a"), "committed")
    desk.resolve(desk.plan([decision], operator="ops", reason="a guess", override=True))
    assert fleet.verdicts() == {"b": "ambiguous"}


@pytest.mark.parametrize(
    ("entered", "expected"),
    [
        ({"a": "t"}, ["settled", "not_settled"]),
        ({"a": "t", "b": "t"}, ["ambiguous", "ambiguous"]),
        ({"a": "missing"}, ["ambiguous", "ambiguous"]),
        ({"a": "smaller"}, ["ambiguous", "ambiguous"]),
        ({"a": "late"}, ["ambiguous", "ambiguous"]),
    ],
)
def test_settlement_ids_are_checked(fleet, entered, expected):
    fleet.expose("a")
    fleet.expose("b")
    fleet.export(("t", 100, fleet.old), ("smaller", 99, fleet.old), ("late", 100, fleet.old + 900))
    desk = fleet.desk()
    for name, transfer in entered.items():
        finding = desk.review().finding(name)
        desk.enter_settlement_id(finding, f" {hex32('tx ' + transfer)} ", operator="ops")
    assert list(fleet.verdicts().values()) == expected


def test_a_settlement_id_from_an_undeclared_wallet_stops_a_release(fleet):
    fleet.expose("r")
    fleet.export(("t", 100, fleet.old, STRANGER))
    desk = fleet.desk()
    finding = desk.review().finding("r")
    with pytest.raises(InputError, match="not a transaction id"):
        desk.enter_settlement_id(finding, "order 17", operator="ops")
    desk.enter_settlement_id(finding, hex32("tx t"), operator="ops")
    assert fleet.verdicts() == {"r": "ambiguous"}
    desk.enter_settlement_id(finding, None, operator="ops")
    assert fleet.verdicts() == {"r": "not_settled"}


def test_amounts_are_exact_beyond_64_bits(fleet):
    fleet.expose("paid", 2**200)
    fleet.expose("unpaid", 2**200 + 1)
    fleet.export(("t", 2**200, fleet.old))
    assert fleet.verdicts() == {"paid": "likely_settled", "unpaid": "not_settled"}
    assert fleet.desk().listing().budgets[0].exposed == 2**201 + 1


def row(at, **changes):
    values = (hex32("tx"), TOKEN, PAYER, MERCHANT, 100, instant(at))
    return dict(zip(COLUMNS.split(","), values, strict=True)) | changes


def test_exports_as_people_save_them(fleet):
    fleet.expose("r")
    frame = pl.DataFrame([row(fleet.old, payer="0x" + "A1" * 20)])
    zoned = pl.col("block_time").str.to_datetime(time_zone="Asia/Tokyo")
    frame.with_columns(zoned).write_parquet(fleet.folder / "a[1].parquet")
    text = frame.rename(str.upper).write_csv(separator=";", line_terminator="\r\n")
    (fleet.folder / "b.csv").write_bytes(codecs.BOM_UTF8 + text.encode())
    for name in ("a[1].parquet", "b.csv"):
        fleet.use_export(name)
        assert fleet.verdicts() == {"r": "likely_settled"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"amount_atomic": "0.0001"}, "row 1: amount_atomic is '0.0001'"),
        ({"amount_atomic": None}, "row 1: amount_atomic is None"),
        ({"block_time": "2026-09-30 12:00:00"}, "row 1: block_time"),
        ({"block_time": "1790000000000"}, "row 1: block_time"),
        ({"token": "USDC"}, "row 1: token"),
        ({"payer": "0xa1a1…a1a1"}, "row 1: payer"),
        ({"authorization": "17"}, "row 1: authorization"),
        ({"token": STRANGER}, "cannot be told from the wrong file"),
    ],
)
def test_a_doubtful_export_proves_nothing(fleet, changes, message):
    fleet.expose("r")
    pl.DataFrame([row(fleet.old, **changes)]).write_csv(fleet.folder / "transfers.csv")
    fleet.use_export()
    finding = fleet.desk().review().finding("r")
    assert finding.verdict == "unknown"
    assert message in finding.explanation


@pytest.mark.parametrize("cut", [1, 20, 100, 10_000])
def test_an_export_cut_short_within_a_row_proves_nothing(fleet, cut):
    fleet.expose("r")
    fleet.export(("t", 5, fleet.old))
    file = fleet.folder / "transfers.csv"
    file.write_text(file.read_text()[:-cut])
    assert fleet.verdicts() == {"r": "unknown"}
