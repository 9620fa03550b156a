"""No settled payment ever gets ``not_settled``, whatever fleet, merchants and endpoint do."""

from collections import Counter
from dataclasses import dataclass
from functools import reduce
from operator import or_

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tx402.diagnostics import settlement_id_hash
from web3 import Web3

from recon.exposure.evidence import Sources
from recon.exposure.records import Claim, Exposure, Ref
from recon.model.exposure_settings import ExposureSettings, Network
from tests.exposure.fleet import SCOPE, hex32, recording
from tests.exposure.servers import ASSET, MERCHANT, NETWORK, TOKEN, NodeError, rpc_server

GENESIS, BLOCK_SECONDS, SKEW = 1_790_000_000, 12, 120
WALLETS = ["0x" + "a1" * 20, "0x" + "a2" * 20]
STRANGER = "0x" + "5e" * 20
TRANSFER = Web3.keccak(text="Transfer(address,address,uint256)").to_0x_hex()
USED = Web3.keccak(text="AuthorizationUsed(address,bytes32)").to_0x_hex()
_DIGEST = Web3.keccak(hexstr=TOKEN)
BLOOM = reduce(or_, (1 << (((_DIGEST[i] << 8) | _DIGEST[i + 1]) & 2047) for i in (0, 2, 4)))


@dataclass
class Payment:
    made: int
    amount: int
    payer: str
    agent_clock: int
    signing_took: int
    # How much of the signature's life had passed when it settled; None if it never did.
    settled_after: int | None
    exposed: bool
    recorded: bool
    # Its merchant names the transfer of the payment this many places on: 0 is the truth.
    # A merchant who lies has a scope of its own.
    names: int | None

    @property
    def signed_at(self):
        return GENESIS + self.made + self.signing_took + self.agent_clock

    @property
    def block(self):
        """The last block within the delay, or the first after signing; never past the expiry."""
        if self.settled_after is None:
            return None
        really_signed = self.made + self.signing_took
        latest = (self.signed_at + self.settled_after - GENESIS) // BLOCK_SECONDS
        block = max(latest, -(-really_signed // BLOCK_SECONDS))
        return block if GENESIS + block * BLOCK_SECONDS < self.signed_at + 60 else None


def edgy(low, high):
    return st.sampled_from([low, high]) | st.integers(low, high)


payments = st.builds(
    Payment,
    made=st.integers(300, 700) | st.integers(300, 2500),
    amount=st.sampled_from([100, 2**200]),
    payer=st.sampled_from(WALLETS),
    agent_clock=st.just(0) | edgy(-SKEW, SKEW),
    signing_took=edgy(0, 119),
    settled_after=edgy(0, 59) | st.none(),
    exposed=st.sampled_from([True, True, False]),
    recorded=st.booleans(),
    names=st.sampled_from([None, None, None, 0, 0, 1]),
)
faults = st.dictionaries(
    st.sampled_from(["limit", "clamp", "truncate", "prune", "prune_loudly", "lag", "flaky"]),
    st.integers(2, 12) | st.integers(2, 200),
    max_size=2,
)


class Node:
    """An EVM endpoint in a few lines, with the ways in which real ones fall short."""

    def load(self, fleet, final, faults):
        self.final, self.faults, self.calls, self.logs = final, faults, 0, []
        events = [(block, "noise", [(TRANSFER, STRANGER, MERCHANT, 100)]) for block in (20, 90)]
        for name, p in enumerate(fleet):
            if p.block is not None:
                used, moved = (USED, p.payer, hex32(name), 0), (TRANSFER, p.payer, MERCHANT)
                events.append((p.block, name, [used, (*moved, p.amount)]))
        for block, name, logs in sorted(events, key=lambda event: event[0]):
            for *topics, amount in logs:
                log = {"address": TOKEN, "blockNumber": hex(block), "data": hex(amount)}
                log["topics"] = ["0x" + topic[2:].zfill(64) for topic in topics]
                log |= {"logIndex": hex(len(self.logs)), "transactionHash": hex32(f"tx {name}")}
                self.logs.append(log)

    def __call__(self, method, params):
        self.calls += 1
        if self.calls % self.faults.get("flaky", 10**9) == 0:
            raise NodeError("try again")
        return getattr(self, method)(*params)

    def eth_chainId(self):
        return hex(84532)

    def eth_getCode(self, *_):
        return "0x60"

    def eth_blockNumber(self):
        return hex(self.final + 5)

    def eth_getBlockByNumber(self, tag, _):
        number = self.final if tag == "finalized" else int(tag, 16)
        if number < self.faults.get("prune_loudly", 0):
            return None
        bloom = BLOOM if any(log["blockNumber"] == hex(number) for log in self.logs) else 0
        time = GENESIS + number * BLOCK_SECONDS
        return {"number": hex(number), "timestamp": hex(time), "logsBloom": hex(bloom)}

    def eth_getLogs(self, query):
        first, last = int(query["fromBlock"], 16), int(query["toBlock"], 16)
        if last - first >= self.faults.get("limit", 10**9):
            raise NodeError("range too wide")
        last = min(last, first + self.faults.get("clamp", 10**9), self.faults.get("lag", 10**9))
        first = max(first, self.faults.get("prune", 0))
        found = [
            log
            for log in self.logs
            if first <= int(log["blockNumber"], 16) <= last
            and all(t in any_of for t, any_of in zip(log["topics"], query.get("topics", ())))  # noqa: B905
        ]
        return found[: self.faults.get("truncate")]

    def eth_call(self, call, block):
        used = (log for log in self.logs if int(log["blockNumber"], 16) <= int(block, 16))
        return hex(any(log["topics"][2] == "0x" + call["data"][-64:] for log in used))

    def eth_getBlockReceipts(self, block):
        return [{"logs": [log for log in self.logs if log["blockNumber"] == block]}]

    def eth_getTransactionReceipt(self, transaction):
        logs = [log for log in self.logs if log["transactionHash"] == transaction]
        return {"status": "0x1", "logs": logs} if logs else None


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    folder, node = tmp_path_factory.mktemp("fleet"), Node()

    def judge(fleet, final, faults):
        node.load(fleet, final, faults)
        lines, exposures, claims, entered = [], [], [], {}
        for name, p in enumerate(fleet):
            scope = f"liar-{name}.example" if p.names else SCOPE
            ref = Ref(str(name), scope, ASSET)
            if p.recorded:
                lines.append(
                    recording(str(name), p.amount, p.signed_at, payer=p.payer, policy_scope=scope)
                )
            if p.exposed:
                exposures.append(Exposure(ref, p.amount, (GENESIS + p.made) * 1000))
            if p.names is not None:
                named = hex32(f"tx {(name + p.names) % len(fleet)}")
                if p.exposed:
                    entered[ref] = named
                else:
                    claims.append(Claim(ref, p.amount, GENESIS + p.made, settlement_id_hash(named)))
        (folder / "payments.jsonl").write_text("".join(lines))
        now_ms = (GENESIS + final * BLOCK_SECONDS + 900) * 1000
        findings, _ = sources.findings(exposures, [], claims, entered, lambda: now_ms)
        return [(fleet[int(f.exposure.ref.reservation_id)], f.verdict) for f in findings]

    with rpc_server(node) as url:
        networks = {NETWORK: Network(payers=tuple(WALLETS), rpc_url=url)}
        table = ExposureSettings(recordings=("payments.jsonl",), networks=networks)
        sources = Sources(folder, table, {}.get)
        yield judge


def test_no_settled_payment_is_ever_not_settled(judged):
    seen = Counter()

    @settings(max_examples=250)
    @given(st.lists(payments, min_size=1, max_size=7), st.just(400) | st.integers(20, 250), faults)
    def check(fleet, final, faults):
        for payment, verdict in judged(fleet, final, faults):
            seen[verdict] += 1
            if payment.block is not None:
                assert verdict != "not_settled"
            elif not payment.names:
                assert verdict != "settled"

    check()
    assert len(seen) == 6, seen


@pytest.mark.parametrize("liar_is_exposed", [False, True])
def test_a_merchant_who_names_anothers_transfer_gets_nothing_released(judged, liar_is_exposed):
    paid = Payment(600, 100, WALLETS[0], 0, 0, 0, True, False, None)
    liar = Payment(610, 100, WALLETS[0], 0, 0, None, liar_is_exposed, False, 1)
    assert judged([paid, liar], 400, {})[0] == (paid, "ambiguous")


@settings(max_examples=25)
@given(st.lists(payments, min_size=1, max_size=7))
def test_recorded_payments_on_a_sound_endpoint_are_all_decided(judged, made):
    for payment, verdict in judged(made, 400, {}):
        if payment.recorded and not payment.names:
            assert verdict == ("not_settled" if payment.block is None else "settled")


@pytest.mark.parametrize("fault", ["clamp", "truncate", "prune", "lag"])
def test_a_silent_fault_cannot_hide_one_of_two_payments_in_a_block(judged, fault):
    made = [Payment(600, amount, WALLETS[0], 0, 0, 0, True, False, None) for amount in (1, 2)]
    limit = {"clamp": 2, "truncate": 2, "prune": 60, "lag": 45}[fault]
    verdicts = {verdict for _, verdict in judged(made, 400, {fault: limit})}
    assert verdicts == ({"likely_settled"} if fault == "clamp" else {"unknown"})
