"""Every later version must open the kept book of format 1 whole."""

import shutil

import pytest

import recon
from tests.books.make_format_1 import AS_OF, TARGET
from tests.scenario import breaks, bridge, gateway


@pytest.fixture
def book(tmp_path):
    return recon.open(shutil.copytree(TARGET, tmp_path / "book"))


def test_it_gives_the_figures_that_it_was_made_with(book):
    head, run = book.store.journal.head(), book.reconcile(AS_OF)
    assert book.store.journal.head() == head, "Its files were read again."
    assert breaks(run) == [("missing_in_gateway", "ch_10", 250)]
    assert run.line_counts == {"matched": 8, "matched_by_hand": 1, "accepted": 1}
    assert run.alerts == []
    assert {name: amount for name, amount in bridge(run).items() if amount} == {
        "missing_in_gateway": 250,
        "accepted": -5,
    }
    payouts = run.payouts.select("payout_id", "amount", "lines", "status", "bank_status")
    assert sorted(payouts.rows()) == [
        ("po_1", 4268, 2, "proven", "deposited"),
        ("po_2", 770, 1, "proven", "deposited"),
    ]
    assert dict(book.balances(AS_OF).select("account", "balance").rows()) == {
        "bank": 5038,
        "cash_in_transit": 1170,
        "processor_fees": 162,
        "rent": 9,
        "revenue": -6370,
        "equity": -9,
    }
    assert [balance.amount for balance in book.snapshot().manifest.balances.values()] == [925]
    assert book.decisions_of(run).select("action", "status").reverse().rows() == [
        ("comment", "noted"),
        ("write_off", "undone"),
        ("undo", "noted"),
        ("accept", "standing"),
        ("match", "standing"),
        ("adjust", "standing"),
        ("unmatch", "undone"),
        ("undo", "noted"),
    ]


def test_its_close_verifies(book):
    (marker,) = book.closes
    assert (str(marker.period), marker.entry_count) == ("2026-09", 22)
    assert marker.net_minor_units == {"USD": 920}
    assert marker.checksum == "2cd48679b53f9bcb69a40475d8fbd41843446539b84212ee0c7eb3588c40300f"
    found = book.verify()
    assert (found.ok, found.carried) == (True, 2)


def test_work_can_go_on_in_it(book):
    for export in sorted(book.folder.glob("files/*.csv")):
        if export.read_text().startswith("balance_transaction_id"):
            again = book.ingest_settlements(export)
            assert (again.added, again.updated) == (0, 0)
    book.ingest_settlements(gateway("l10 ch_10 10-02 charge +250"))
    book.close_status("2026-10", AS_OF, close=True, who="ann")  # this book sets approvals
    assert (
        book.close("2026-10", AS_OF, who="ben", approve=True).previous_seal == book.closes[0].seal
    )
    assert book.verify().ok
