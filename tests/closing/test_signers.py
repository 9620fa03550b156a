import json
import subprocess
import sys

import pytest

from recon.closing.blockers import CloseRefusedError
from tests import scenario
from tests.scenario import END


@pytest.fixture
def guarded(book):
    (book.folder / "recon.toml").write_text("[review]\napproval_above = { USD = 100000 }\n")
    return book


def kinds(answer):
    return [blocker["kind"] for blocker in answer["blockers"]]


def test_the_seal_covers_who_closed(book, tmp_path):
    marker = book.close("2026-09", END, who="Zoë")
    assert (marker.closed_by, marker.approved_by, book.verify().ok) == ("Zoë", "", True)
    book.audit_pack("2026-09", pack := tmp_path / "pack")
    command = [sys.executable, pack / "check.py", marker.seal]
    assert subprocess.run(command, capture_output=True).returncode == 0
    (pack / "marker.json").write_text(json.dumps(marker.to_dict() | {"closed_by": "Zoe"}))
    assert subprocess.run(command, capture_output=True).returncode == 1


def test_with_approvals_one_person_asks_and_another_approves(guarded, cli):
    close = ("close", "2026-09", "--as-of", END, "--who")
    assert kinds(cli(*close, "bo", "--approve")[1]) == ["not_requested"]
    for attempt in (["ann"], ["ANN", "--approve"], ["cron"]):
        status, answer = cli(*close, *attempt)
        assert (status, kinds(answer), guarded.closes) == (3, ["awaiting_approval"], [])
    status, answer = cli(*close, "bo", "--approve")
    assert (status, answer["closed_by"], answer["approved_by"]) == (0, "ann", "bo")


def test_a_request_outlives_later_rows_but_not_a_change_to_its_period(guarded, october):
    with pytest.raises(CloseRefusedError, match="ann has asked"):
        guarded.close("2026-09", END, who="ann")
    october()
    assert guarded.close_status("2026-09").request.who == "ann"
    guarded.ingest_ledger(scenario.ledger("t9 - 15 rent +40 bank -40"))
    with pytest.raises(CloseRefusedError, match="trial balance has changed"):
        guarded.close("2026-09", who="bo", approve=True)
