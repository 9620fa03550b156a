"""Against a stand-in that follows Solana's documented JSON-RPC replies. It is no validator."""

import base64
import json

import httpx
import pytest
from solders.hash import Hash
from solders.keypair import Keypair
from solders.transaction import VersionedTransaction
from tx402 import AmbiguousPaymentError, Policy, RoutingPolicy, Tx402Client
from tx402.signers import keypair_to_solana_signer
from tx402.solana import TOKEN_PROGRAM_ADDRESS, derive_associated_token_account

from recon.exposure import Recorder
from tests.exposure.fleet import COLUMNS, recording
from tests.exposure.servers import NodeError, rpc_server

GENESIS_HASH = "EtWTRABZaYq6iMfeYKouRu166VU2xqa1wcaWoxPkrZBG"
NETWORK, MINT = f"solana:{GENESIS_HASH[:32]}", "4zMMC9srt5Ri5X14GAgXhaHii3GnPAEERYPJgZJDncDU"
ASSET = f"{NETWORK}/token:{MINT}"
BUYER, SELLER, FEE_PAYER = (Keypair.from_seed(bytes([n] * 32)) for n in (1, 2, 3))
PAYER, PAYEE = str(BUYER.pubkey()), str(SELLER.pubkey())


def signature(name):
    return str(BUYER.sign_message(name.encode()))


class Validator:
    """Two slots a second, every fifth one skipped, and a halt if one is set."""

    def __init__(self, now):
        self.genesis_time, self.now = now - 20_000, now
        self.genesis_hash, self.first_slot, self.halt = GENESIS_HASH, 0, (0, 0)
        self.history, self.pages, self.unreadable, self.untimed = {}, 0, set(), set()

    def __call__(self, method, params):
        if params and isinstance(params[-1], dict) and method.startswith(("getSig", "getTrans")):
            assert params[-1]["commitment"] == "finalized"
        return getattr(self, method)(*params)

    def time_of(self, slot):
        time = self.genesis_time + slot // 2
        return time + self.halt[1] * (time > self.halt[0])

    def pay(self, name, amount, time, error=None, buyer_signature=None):
        def balances(mine, theirs):
            return [
                {"accountIndex": i, "mint": MINT, "owner": o, "uiTokenAmount": {"amount": str(a)}}
                for i, (o, a) in enumerate(((PAYER, mine), (PAYEE, theirs)), 2)
            ]

        moved = 0 if error else amount
        meta = {"err": error, "preTokenBalances": balances(2**63, 0)}
        meta["postTokenBalances"] = balances(2**63 - moved, moved)
        signatures = [signature(f"tx {name}"), buyer_signature or signature(name)]
        reply = {"blockTime": time, "meta": meta, "transaction": {"signatures": signatures}}
        self.history[signatures[0]] = reply

    def getGenesisHash(self):
        return self.genesis_hash

    def getSlot(self, _):
        return (self.now - 15 - self.halt[1] - self.genesis_time) * 2 // 5 * 5

    def getFirstAvailableBlock(self):
        return self.first_slot

    def getBlocksWithLimit(self, slot, *_):
        slot = max(slot, self.first_slot)
        return [slot + (slot % 5 == 4)]

    def getBlock(self, slot, _):
        if slot % 5 == 4:
            raise NodeError(f"Slot {slot} was skipped", -32007)
        return {"blockHeight": slot - slot // 5, "blockTime": self.time_of(slot)}

    def getSignaturesForAddress(self, account, options):
        assert account == derive_associated_token_account(mint=MINT, owner=PAYER)
        self.pages += 1
        held = [
            k for k, t in self.history.items() if t["blockTime"] >= self.time_of(self.first_slot)
        ]
        held.sort(key=lambda key: -self.history[key]["blockTime"])
        rest = held[held.index(options["before"]) + 1 :] if "before" in options else held
        return [
            {
                "signature": key,
                "err": self.history[key]["meta"]["err"],
                "blockTime": None if key in self.untimed else self.history[key]["blockTime"],
            }
            for key in rest[: options["limit"]]
        ]

    def getTransaction(self, key, options):
        version = self.history.get(key, {}).get("version", 0)
        if options.get("maxSupportedTransactionVersion", -1) < version:
            raise NodeError(f"Transaction version ({version}) is not supported", -32015)
        return None if key in self.unreadable else self.history.get(key)

    def getAccountInfo(self, *_):
        amount = {"amount": "1000000000", "decimals": 6}
        info = {"owner": PAYER, "mint": MINT, "tokenAmount": amount}
        return {"value": {"owner": TOKEN_PROGRAM_ADDRESS, "data": {"parsed": {"info": info}}}}

    def getLatestBlockhash(self, *_):
        return {"value": {"blockhash": str(Hash.hash(b"block"))}}


@pytest.fixture
def node(fleet):
    validator = Validator(fleet.now)
    with rpc_server(validator) as validator.url:
        fleet.configure(f'rpc_url = "{validator.url}"', [PAYER], NETWORK)
        yield validator


def recorded(name, at, signed=None):
    fields = {"asset_id": ASSET, "payer": PAYER, "pay_to": PAYEE, "valid_before": None}
    return recording(name, 100, at, authorization=signature(signed or name), **fields)


def test_the_real_client_is_recorded_and_judged(fleet, node):
    def merchant(request):
        if sent := request.headers.get("PAYMENT-SIGNATURE"):
            wire = base64.b64decode(json.loads(base64.b64decode(sent))["payload"]["transaction"])
            buyer = str(VersionedTransaction.from_bytes(wire).signatures[1])
            if request.url.path == "/settled":
                node.pay("real", 1000, fleet.now + 5, buyer_signature=buyer)
            return httpx.Response(503)
        offer = {"scheme": "exact", "network": NETWORK, "asset": MINT, "amount": "1000"}
        offer |= {"payTo": PAYEE, "maxTimeoutSeconds": 60}
        offer["extra"] = {"feePayer": str(FEE_PAYER.pubkey())}
        challenge = {"x402Version": 2, "resource": {"url": str(request.url)}, "accepts": [offer]}
        header = base64.b64encode(json.dumps(challenge).encode()).decode()
        return httpx.Response(402, headers={"PAYMENT-REQUIRED": header})

    recorder, expected = Recorder(fleet.folder / "payments.jsonl"), {}
    client = Tx402Client(
        solana_signer=recorder.signer(keypair_to_solana_signer(bytes(BUYER))),
        logger=recorder,
        spend_store=fleet.live,
        policy=Policy(allowed_networks=[NETWORK]),
        routing=RoutingPolicy(rpc_overrides={NETWORK: [node.url]}),
        transport=httpx.MockTransport(merchant),
        clock=lambda: 1_790_000_000_000,
        allow_insecure_localhost=True,
    )
    for verdict in ("settled", "not_settled"):
        with pytest.raises(AmbiguousPaymentError) as raised:
            client.get(f"https://Shop.example:8443/{verdict}")
        expected[raised.value.context.reservation_id] = verdict
    assert recorder.flush(30)
    node.now += 1000
    assert fleet.verdicts(clock=lambda: node.now * 1000) == expected


def test_history_is_paged_back_past_the_window(fleet, node):
    for name, amount in (("paid", 100), ("failed", 200), ("unpaid", 300)):
        fleet.expose(name, amount, asset=ASSET)
    node.pay("paid", 100, fleet.old + 1)
    node.pay("failed", 200, fleet.old + 1, error={"InstructionError": [2, "Custom"]})
    for number in range(2100):
        node.pay(f"later {number}", 300, fleet.old + 1000 + number)
    assert fleet.verdicts() == {
        "paid": "likely_settled",
        "failed": "not_settled",
        "unpaid": "not_settled",
    }
    assert node.pages == 4


def test_version_1_transactions_are_read(fleet, node):
    for name, amount in (("paid", 100), ("unpaid", 200)):
        fleet.expose(name, amount, asset=ASSET)
    for name, amount in (("paid", 100), ("unrelated", 5)):
        node.pay(name, amount, fleet.old + 1)
        node.history[signature(f"tx {name}")]["version"] = 1
    assert fleet.verdicts() == {"paid": "likely_settled", "unpaid": "not_settled"}


def test_a_stale_head_is_a_problem_even_if_no_verdict_needs_more(fleet, node):
    fleet.expose("r", asset=ASSET)
    assert fleet.desk().review().problems == []
    node.now -= 3000
    review = fleet.desk().review()
    assert review.finding("r").verdict == "not_settled"
    assert "the evidence stops at" in review.problems[0]


def test_a_head_that_moves_on_does_not_void_a_plan(fleet, node):
    fleet.expose("r", asset=ASSET)
    desk = fleet.desk()
    plan = desk.plan(desk.review().proven, operator="ops", reason="unpaid")
    node.now += 10
    assert [result.status for result in desk.resolve(plan)] == ["applied"]


def test_one_transaction_signed_for_two_reservations_is_ambiguous(fleet, node):
    for name in "ab":
        fleet.expose(name, asset=ASSET)
        fleet.record(recorded(name, fleet.old, signed="same"))
    node.pay("same", 100, fleet.old + 1)
    assert fleet.verdicts() == {"a": "ambiguous", "b": "ambiguous"}


def test_expiry_is_by_height_when_the_chain_halts(fleet, node):
    fleet.expose("r", asset=ASSET)
    node.halt = (fleet.old + 310, 3000)
    node.pay("after the halt", 100, fleet.old + 3315)
    assert fleet.verdicts() == {"r": "likely_settled"}


def test_a_blockhash_that_is_still_alive_is_not_released(fleet, node):
    fleet.expose("r", at=fleet.now - 900, asset=ASSET)
    node.halt = (fleet.now - 700, 670)
    assert fleet.verdicts() == {"r": "too_early"}


@pytest.mark.parametrize("fault", ["unreadable", "untimed", "pruned", "wrong chain"])
def test_a_gap_is_unknown(fleet, node, fault):
    fleet.expose("r", asset=ASSET)
    fleet.expose("newer", at=fleet.old + 3000, asset=ASSET)
    node.pay("other", 5, fleet.old + 1)
    node.pay("between", 5, fleet.old + 1500)
    if fault == "pruned":
        node.first_slot = (fleet.old + 60 - node.genesis_time) * 2 // 5 * 5
    elif fault == "wrong chain":
        node.genesis_hash = "5eykt4UsFv8P8NJdTREpY1vzqKqZKvdpKuc147dw2N9d"
    else:
        getattr(node, fault).add(signature("tx other"))
    newer = "unknown" if fault == "wrong chain" else "not_settled"
    assert fleet.verdicts() == {"r": "unknown", "newer": newer}


def test_a_settlement_id_is_checked(fleet, node):
    fleet.expose("r", asset=ASSET)
    node.pay("r", 100, fleet.old + 1)
    desk = fleet.desk()
    desk.enter_settlement_id(desk.review().finding("r"), signature("tx r"), operator="ops")
    assert fleet.verdicts() == {"r": "settled"}


def test_an_export_has_no_heights_so_it_releases_nothing(fleet):
    for name in ("paid", "unpaid"):
        fleet.expose(name, asset=ASSET)
        fleet.record(recorded(name, fleet.old))
    row = f"{signature('tx')},{MINT},{PAYER},{PAYEE},100,{fleet.old},{signature('paid')}"
    (fleet.folder / "transfers.csv").write_text(f"{COLUMNS},authorization\n{row}\n")
    fleet.use_export(payers=[PAYER], network=NETWORK)
    assert fleet.verdicts() == {"paid": "settled", "unpaid": "unknown"}


def test_a_payer_cut_short_is_named(fleet, node):
    fleet.expose("r", asset=ASSET)
    fleet.configure(f'rpc_url = "{node.url}"', [PAYER[:-4]], NETWORK)
    finding = fleet.desk().review().finding("r")
    assert (finding.verdict, PAYER[:-4] in finding.explanation) == ("unknown", True)
