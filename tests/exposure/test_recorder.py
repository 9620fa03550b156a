"""The recorder when things go wrong. test_chain.py has it inside the real client."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from recon.exposure import Recorder
from tests.exposure.fleet import PAYER, SCOPE
from tests.exposure.servers import ASSET, MERCHANT

RESERVED = {
    "event": "budget.reserved",
    "requestId": "request",
    "reservationId": "r",
    "assetId": ASSET,
    "amountAtomic": "100",
}


def sign(recorder, amount="100"):
    shown = SimpleNamespace(
        asset_id=ASSET, amount_atomic=amount, resource_host=SCOPE, recipient=MERCHANT
    )
    message = {"from": PAYER, "nonce": bytes(32), "validBefore": 1}
    signer = recorder.signer(Mock(sign_typed_data=lambda _: b"signature"))
    return signer.sign_typed_data(SimpleNamespace(presentation=shown, message=message))


def test_a_file_that_cannot_be_written_fails_no_payment(tmp_path):
    recorder = Recorder(tmp_path)
    recorder.info(RESERVED)
    assert sign(recorder) == b"signature"
    assert recorder.flush(30)
    assert recorder.lost == 1


def test_a_file_that_hangs_holds_up_no_payment(tmp_path):
    os.mkfifo(pipe := tmp_path / "nobody reads this yet")
    recorder = Recorder(pipe)
    recorder.info(RESERVED)
    assert sign(recorder) == b"signature"
    assert not recorder.flush(0.05)
    assert json.loads(pipe.read_text())["reservation_id"] == "r"


@pytest.mark.parametrize("between", ["signed", "request.failed", "request.started", "other amount"])
def test_a_signature_is_never_linked_to_a_stale_reservation(tmp_path, between):
    recorder = Recorder(tmp_path / "payments.jsonl")
    recorder.path.touch()
    recorder.info(RESERVED)
    if between == "signed":
        sign(recorder)
    recorder.info({"event": between})
    sign(recorder, "5" if between == "other amount" else "100")
    assert recorder.flush(30)
    assert len(recorder.path.read_text().splitlines()) == (between == "signed")


def test_events_go_on_to_the_agents_own_logger(tmp_path):
    own = Mock()
    Recorder(tmp_path / "payments.jsonl", logger=own).warn(RESERVED)
    own.warn.assert_called_once_with(RESERVED)


def test_an_agent_imports_little_and_loses_nothing_at_exit(tmp_path):
    script = f"""
import sys
from types import SimpleNamespace as Bag
from recon.exposure import Recorder
assert not {{"duckdb", "polars", "web3", "redis"}} & set(sys.modules)
recorder = Recorder(sys.argv[1])
shown = Bag(asset_id="{ASSET}", amount_atomic="100", resource_host="a", recipient="b")
request = Bag(presentation=shown, message={{"from": "c", "nonce": "d", "validBefore": 1}})
for _ in range(200):
    recorder.info({RESERVED!r})
    recorder.signer(Bag(sign_typed_data=id)).sign_typed_data(request)
"""
    file = tmp_path / "payments.jsonl"
    agents = [subprocess.Popen([sys.executable, "-c", script, file]) for _ in range(2)]
    assert [agent.wait() for agent in agents] == [0, 0]
    assert [json.loads(line)["payer"] for line in file.read_text().splitlines()] == ["c"] * 400
