"""Seals that users hold must verify in every release, so no value here ever changes."""

import shutil
import subprocess
import sys

import msgspec

import recon
from recon.closing.records import Marker
from tests import scenario
from tests.books.make_format_1 import TARGET

SEAL = "916d0d6b6544c3b38682ffcd0790911b5572105c7842e2fed97a75dc6d93dfe5"
NO_ROWS = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
MARKER = {
    "format": 1,
    "period_start": "2026-09-01",
    "period_end": "2026-09-30",
    "starts_at": "2026-08-31T22:00:00.000000Z",
    "ends_at": "2026-09-30T21:59:59.999999Z",
    "closed_at": "2027-01-02T11:37:39.135668Z",
    "as_of": "2026-10-31T22:59:59.999999Z",
    "journal_seq": 21,
    "entry_count": 22,
    "net_minor_units": {"USD": 920},
    "checksum": "2cd48679b53f9bcb69a40475d8fbd41843446539b84212ee0c7eb3588c40300f",
    "digests": {
        "notes": "4b912ff465c8107e1f9aab20890879e92e4b04e74a45ae958b771939333ba30e",
        "settlements": "0e93ba9e5e18b1a367f68fc1a938d8a1c827fc7644a87f59d0b0895cd1d74af3",
        "bank": "ee23cca4b65ccc9f7014b4093085a1b0e6f3a5a100ff1c98d8fb56b5ccedf968",
        "in_transit": NO_ROWS,
        "decisions": "8953cc804276f69e9c7acbf3f75465687aa692774b915d72be9ec35b50c6e900",
        "prior_period": NO_ROWS,
        "sources": "ff9251b6991b8404f5da0fa0dbcbc2438c51fe86677d300b85ea41eb78e38c2a",
        "settings": "d536db412ff6003f9c4ddf5e551683ebcdb9ced83e914e5b24385f30c3c542e5",
    },
    "previous_seal": "",
    "seal": SEAL,
}


def test_a_marker_gives_its_seal():
    assert msgspec.convert(MARKER, Marker).computed_seal() == SEAL


def test_a_close_of_format_1_verifies_in_the_book_and_in_its_pack(tmp_path):
    book = recon.open(shutil.copytree(TARGET, tmp_path / "book"))
    assert book.closes[0].to_dict() == MARKER
    assert book.verify().ok
    book.audit_pack("2026-09", tmp_path / "pack")
    command = [sys.executable, "-S", "-I", tmp_path / "pack/check.py", SEAL]
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    assert printed.split() == ["checksum", MARKER["checksum"], "seal", SEAL, "OK"]


def test_a_fresh_close_gives_the_digests_that_the_first_release_gave(book):
    book.ingest_bank(scenario.bank("04 +2813 po_1"), through=scenario.END)
    marker = book.close("2026-09", scenario.END)
    assert marker.digests.keys() == MARKER["digests"].keys()
    assert marker.checksum == "664b558bebdfb769dd89e1a78fe104346337b6a549402f4661c564afbd4dc3cf"
    rows = ("notes", "settlements", "bank", "in_transit")
    assert [marker.digests[name] for name in rows] == [
        "dfaa69a3c08925f564439ae8378bfc464a3646d049ae0ce89fbc60a60c3e3ade",
        "f9f6e70b1ca1414c65589b47429e87010c20fbe3151285b3be3fce2b03212811",
        "2779e13123fc71743fd50108ecaec86c6bed460300afdea3937a09b0b2389b77",
        "a547a2a1536be0dfadb8c6e76303f622a45a2e10dc5ec440ceed14294eb496d3",
    ]
