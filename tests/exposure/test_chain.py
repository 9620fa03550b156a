"""The real paying client, a merchant over HTTP, anvil and Redis. Then endpoints that misbehave."""

import asyncio
import base64
import json
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Lock
from types import SimpleNamespace

import pytest
from tx402 import AmbiguousPaymentError, AsyncTx402Client, Policy, RoutingPolicy, Tx402Client
from tx402.signers import private_key_to_evm_signer

from recon.exposure import Recorder
from tests.browser import free_port
from tests.exposure.fleet import Fleet, hex32
from tests.exposure.servers import (
    FACILITATOR,
    MERCHANT,
    NETWORK,
    TOKEN,
    NodeError,
    anvil,
    http_server,
    rpc_server,
)

# Within the life of the SDK's manifest, whatever today is.
PINNED_CLOCK_MS = 1_790_000_000_000
SETTLE = "transferWithAuthorization(address,address,uint256,uint256,uint256,bytes32,uint8,bytes32,bytes32)"  # noqa: E501
KEY = "k3y-0f-the-provider"


def header(document):
    return base64.b64encode(json.dumps(document).encode()).decode()


class Merchant:
    """Sells /PRICE/settle|keep/ok|500|hang, and remembers what it was sent."""

    def __init__(self, chain):
        self.chain, self.lock, self.closing = chain, Lock(), Event()
        self.signatures, self.transactions = [], {}

    def __call__(self, request, _):
        _, price, action, ending = request.path.split("/")
        if not (sent := request.headers["PAYMENT-SIGNATURE"]):
            offer = {"scheme": "exact", "network": NETWORK, "asset": TOKEN, "amount": price}
            offer |= {"payTo": MERCHANT, "maxTimeoutSeconds": 3600}
            offer |= {"extra": {"name": "USDC", "version": "2"}}
            resource = {"url": f"http://{request.headers['Host']}{request.path}"}
            challenge = {"x402Version": 2, "resource": resource, "accepts": [offer]}
            return 402, {}, {"PAYMENT-REQUIRED": header(challenge)}
        payload = json.loads(base64.b64decode(sent))["payload"]
        self.signatures.append(payload["signature"][2:])
        transaction = self.settle(payload) if action == "settle" else None
        self.transactions[request.path] = transaction
        if ending == "hang":
            self.closing.wait()
        if ending != "ok":
            return 500, {}
        receipt = {"success": True, "transaction": transaction, "network": NETWORK}
        return 200, {}, {"PAYMENT-RESPONSE": header(receipt)}

    def settle(self, payload):
        terms, signature = payload["authorization"], bytes.fromhex(payload["signature"][2:])
        numbers = (int(terms[name]) for name in ("value", "validAfter", "validBefore"))
        proof = (bytes.fromhex(terms["nonce"][2:]), signature[64], signature[:32], signature[32:64])
        with self.lock:
            return self.chain.send(
                FACILITATOR, SETTLE, terms["from"], terms["to"], *numbers, *proof
            )


@pytest.fixture(scope="module")
def world(tmp_path_factory, redis_port):
    folder = tmp_path_factory.mktemp("chain")
    fleet = Fleet(folder, redis_port, folder.name)
    signer, recorder = private_key_to_evm_signer(hex32("key")), Recorder(folder / "payments.jsonl")
    payer, expected = signer.get_address(), {}
    with anvil(fleet.now - 600) as chain, http_server(merchant := Merchant(chain)) as url:
        chain.fund(payer)
        chain.move_to(int(time.time()), 40)
        plain = {
            "evm_signer": signer,
            "spend_store": fleet.live,
            "policy": Policy(allowed_networks=[NETWORK]),
            "routing": RoutingPolicy(rpc_overrides={NETWORK: [chain.url]}),
            "clock": lambda: PINNED_CLOCK_MS,
            "allow_insecure_localhost": True,
            "payment_retry_timeout_ms": 60_000,
        }
        recorded = plain | {"evm_signer": recorder.signer(signer), "logger": recorder}
        impatient = {"payment_retry_timeout_ms": 1500}

        def pay(options, path, verdict=None):
            try:
                with Tx402Client(**options) as client:
                    client.get(url + path)
            except AmbiguousPaymentError as error:
                expected[error.context.reservation_id] = verdict

        async def pay_async(client, path, verdict):
            with pytest.raises(AmbiguousPaymentError) as raised:
                await client.get(url + path)
            expected[raised.value.context.reservation_id] = verdict

        async def together(*purchases):
            async with AsyncTx402Client(**recorded) as client:
                await asyncio.gather(*(pay_async(client, *purchase) for purchase in purchases))

        equal = [("/1000/settle/500", "settled"), ("/1000/keep/500", "not_settled")] * 3
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(lambda purchase: pay(recorded, *purchase), equal))
        asyncio.run(together(*equal))
        pay(recorded | impatient, "/1000/settle/hang", "settled")
        pay(recorded | impatient, "/1000/keep/hang", "not_settled")
        pay(recorded, "/1000/settle/ok")
        pay(plain, "/1000/keep/500", "not_settled")
        pay(plain, "/2000/settle/ok")
        pay(plain, "/2000/keep/500", "not_settled")
        pay(plain, "/3000/settle/500", "likely_settled")
        chain("anvil_mine", [30])
        pay(plain, "/4000/settle/500", "ambiguous")
        pay(plain, "/4000/keep/500", "ambiguous")
        pay(recorded, "/5000/keep/500", "not_settled")
        assert recorder.flush(30)
        lines = [json.loads(line) for line in recorder.path.read_text().splitlines()]
        chain.send(payer, "cancel(bytes32)", bytes.fromhex(lines[-1]["authorization"][2:]))
        merchant.closing.set()
        later = int(time.time()) + 1200

        def review(endpoint, now=later):
            fleet.env["RPC"] = f"{endpoint}/{KEY}" if endpoint != chain.url else endpoint
            fleet.configure('rpc_url_env = "RPC"', payers=[payer])
            return fleet.desk(clock=lambda: now * 1000).review()

        before_finality = review(chain.url)
        chain.finalize(later - 300)
        yield SimpleNamespace(**locals())


def verdicts(review):
    return {f.exposure.ref.reservation_id: f.verdict for f in review.findings}


def through(world, node, **options):
    with rpc_server(node, **options) as url:
        return world.review(url)


def test_real_timeouts_and_server_errors_get_their_verdicts(world):
    assert len(world.expected) == 20
    assert verdicts(world.review(world.chain.url)) == world.expected


def test_nothing_is_released_before_the_expiry_is_final(world):
    assert set(verdicts(world.before_finality).values()) <= {"too_early", "settled"}


def test_the_recorder_keeps_every_payment_and_no_signature(world):
    assert len({line["reservation_id"] for line in world.lines}) == 16
    assert sum("settlement_id_hash" in line for line in world.lines) == 1
    text = world.recorder.path.read_text()
    assert not any(signature[:64] in text for signature in world.merchant.signatures)


def test_a_settlement_id_is_checked_on_the_chain(world):
    name = next(name for name, verdict in world.expected.items() if verdict == "likely_settled")
    finding, desk = world.review(world.chain.url).finding(name), world.fleet.desk()
    try:
        for text, verdict in (
            (hex32("no such transaction"), "likely_settled"),
            (world.merchant.transactions["/4000/settle/500"], "likely_settled"),
            (world.merchant.transactions["/3000/settle/500"], "settled"),
        ):
            desk.enter_settlement_id(finding, text, operator="ops")
            assert world.review(world.chain.url).finding(name).verdict == verdict
    finally:
        desk.enter_settlement_id(finding, None, operator="ops")


def span(method, params):
    if method != "eth_getLogs":
        return range(0)
    return range(int(params[0]["fromBlock"], 16), int(params[0]["toBlock"], 16) + 1)


def test_it_adapts_to_limits_and_reads_each_range_once(world, waits):
    calls, read = [], []

    def frugal(method, params):
        calls.append(method)
        if len(calls) % 25 == 0:
            raise NodeError("slow down", 429, 429, {"Retry-After": "3"})
        if len(span(method, params)) > 10:
            raise NodeError("eth_getLogs is limited to a 10 range", -32614, 413)
        if method == "eth_call" and params[1] != world.chain("eth_blockNumber"):
            raise NodeError("missing trie node")
        result = world.chain(method, params)
        if method == "eth_getLogs" and len(params[0].get("topics", ())) == 2:
            read.extend(span(method, params))
            return [{k: v for k, v in log.items() if k != "blockTimestamp"} for log in result]
        return result

    review = through(world, frugal, batch_max=3)
    assert verdicts(review) == world.expected, review.findings[0].explanation
    assert 3 in waits
    assert read and len(read) == len(set(read))


@pytest.mark.parametrize("fault", ["clamped", "truncated"])
def test_an_answer_cut_short_in_silence_is_noticed_and_made_up(world, fault):
    def node(method, params):
        if fault == "clamped" and len(blocks := span(method, params)) > 5:
            params = [params[0] | {"toBlock": hex(blocks[4])}]
        result = world.chain(method, params)
        return result[:4] if fault == "truncated" and method == "eth_getLogs" else result

    assert verdicts(through(world, node)) == world.expected


def refuse(*arguments):
    def reply(_):
        raise NodeError(*arguments)

    return reply


@pytest.mark.parametrize(
    ("broken", "reply"),
    [
        ("eth_chainId", lambda _: "0x2105"),
        ("eth_getCode", lambda _: "0x"),
        ("eth_getLogs", lambda _: []),
        ("eth_getLogs", lambda _: None),
        ("eth_getLogs", lambda _: [{"address": TOKEN}]),
        ("eth_getLogs", refuse("pruned history unavailable", 4444)),
        ("eth_getLogs", refuse(f"the key {KEY} is over its rate limit", -32005)),
        ("eth_getLogs", refuse("bad gateway", -1, 502)),
        ("eth_getBlockByNumber", lambda _: None),
        ("eth_chainId", refuse(f"unknown key {KEY.upper()}", -32600, 401)),
    ],
)
def test_a_broken_endpoint_gives_unknown(world, waits, broken, reply):
    review = through(world, lambda m, p: reply(p) if m == broken else world.chain(m, p))
    assert set(verdicts(review).values()) == {"unknown"}
    assert any(problem.startswith(NETWORK) for problem in review.problems)
    assert KEY not in repr(review).lower()


def test_an_endpoint_that_is_down_or_no_endpoint_gives_unknown(world):
    with http_server(lambda *_: (200, f"<html>{KEY}</html>".encode())) as page:
        for url in (page, f"http://127.0.0.1:{free_port()}"):
            review = world.review(url)
            assert set(verdicts(review).values()) == {"unknown"}
            assert KEY not in repr(review)


def test_the_token_has_the_last_word_on_a_nonce(world):
    def node(method, params):
        return "0x" + "1".zfill(64) if method == "eth_call" else world.chain(method, params)

    findings = through(world, node).findings
    recorded = [f for f in findings if f.links and f.exposure.amount_atomic == 1000]
    assert {f.verdict for f in recorded} == {"settled", "unknown"}


def test_a_store_clock_behind_the_chain_stops_releases(world):
    review = world.review(world.chain.url, now=world.later - 600)
    assert "not_settled" not in verdicts(review).values()
