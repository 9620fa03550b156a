"""A token's logs, with a check that the endpoint left none out.

Nodes clamp, prune and truncate ``eth_getLogs`` without saying so. Block headers show, by their
Bloom filters, where the token's first and last events in a range are. The range is asked for
with their senders added as witnesses, and an answer that lacks either event is refused.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from web3 import Web3

from recon.exposure.rpc import BATCH_MAX, Rpc, RpcRefusedError, well_formed

TRANSFER = Web3.keccak(text="Transfer(address,address,uint256)").to_0x_hex()
USED = Web3.keccak(text="AuthorizationUsed(address,bytes32)").to_0x_hex()
CANCELED = Web3.keccak(text="AuthorizationCanceled(address,bytes32)").to_0x_hex()
EVENTS = [TRANSFER, USED, CANCELED]


@dataclass(frozen=True, order=True)
class Log:
    block: int
    position: int
    transaction: str
    event: str
    sender: str
    # The payee as a 32-byte word, or the nonce.
    subject: str
    amount: int
    time: int | None = field(compare=False)


class TokenLogs:
    def __init__(self, rpc: Rpc, token: str) -> None:
        self._rpc, self._token = rpc, token
        digest = Web3.keccak(hexstr=token)
        self._bloom_bits = sum({1 << int.from_bytes(digest[i : i + 2]) % 2048 for i in (0, 2, 4)})
        # For each block: its time, and whether it may hold the token's logs.
        self._headers: dict[int, tuple[int, bool]] = {}
        self._edges: dict[int, list[Log]] = {}

    def time_of(self, block: int) -> int:
        self.load_headers([block])
        return self._headers[block][0]

    def load_headers(self, blocks: Iterable[int]) -> None:
        wanted = sorted({block for block in blocks if block not in self._headers})
        replies = self._rpc.each("eth_getBlockByNumber", [(hex(n), False) for n in wanted])
        for number, header in zip(wanted, replies, strict=True):
            with well_formed():
                if header is None or int(header["number"], 16) != number:
                    raise RpcRefusedError(f"The endpoint does not hold block {number}.")
                bits = int(header["logsBloom"], 16) & self._bloom_bits
                self._headers[number] = int(header["timestamp"], 16), bits == self._bloom_bits

    def sent_by(self, payers: frozenset[str], first: int, last: int) -> list[Log]:
        blocks = range(first, last + 1)
        earliest, latest = self._nearest(blocks), self._nearest(blocks[::-1])
        witnesses = {*earliest[:1], *latest[-1:]}
        senders = sorted(payers | {witness.sender for witness in witnesses})
        logs = self._get(first, last, [EVENTS, [word(sender) for sender in senders]])
        # Two answers of one length may both have hit a cap, and then the witness is false too.
        suspects = [edge for edge in (earliest, latest) if edge and len(edge) == len(logs)]
        if not witnesses <= set(logs) or not all(map(self._is_whole, suspects)):
            raise RpcRefusedError(f"The endpoint left out logs of blocks {first} to {last}.")
        return [log for log in logs if log.sender in payers]

    def of_receipts(self, receipts: Sequence[Any]) -> list[Log]:
        with well_formed():
            return self._parse([log for r in receipts for log in r["logs"] if log["topics"]])

    def _is_whole(self, logs: list[Log]) -> bool:
        return logs == self.of_receipts(self._rpc.call("eth_getBlockReceipts", hex(logs[0].block)))

    def _parse(self, entries: Sequence[Any]) -> list[Log]:
        with well_formed():
            if not isinstance(entries, list) or any(entry.get("removed") for entry in entries):
                raise ValueError
            return sorted(
                {
                    _log(entry)
                    for entry in entries
                    if entry["address"].lower() == self._token
                    and entry["topics"][0].lower() in EVENTS
                }
            )

    def _nearest(self, blocks: range) -> list[Log]:
        """All the token's events in the first of these blocks that has any."""
        step = 1
        while blocks:
            some, blocks = blocks[:step], blocks[step:]
            self.load_headers(some)
            for block in some:
                if self._headers[block][1] and (logs := self._in_block(block)):
                    return logs
            step = min(step * 4, BATCH_MAX)
        return []

    def _in_block(self, block: int) -> list[Log]:
        if block not in self._edges:
            logs = self._get(block, block, [EVENTS])
            # A Bloom filter can be wrong about the token, but not about there being logs.
            if not logs and not self._rpc.call("eth_getLogs", _blocks(block, block)):
                raise RpcRefusedError(f"The endpoint does not hold the logs of block {block}.")
            self._edges[block] = logs
        return self._edges[block]

    def _get(self, first: int, last: int, topics: list[list[str]]) -> list[Log]:
        query = {**_blocks(first, last), "address": self._token, "topics": topics}
        return [
            log
            for log in self._parse(self._rpc.call("eth_getLogs", query))
            if first <= log.block <= last
        ]


def word(address: str) -> str:
    return "0x" + address[2:].rjust(64, "0")


def _blocks(first: int, last: int) -> dict[str, str]:
    return {"fromBlock": hex(first), "toBlock": hex(last)}


def _log(entry: Any) -> Log:
    event, sender, subject = (topic.lower() for topic in entry["topics"])
    return Log(
        block=int(entry["blockNumber"], 16),
        position=int(entry["logIndex"], 16),
        transaction=entry["transactionHash"].lower(),
        event=event,
        sender="0x" + sender[-40:],
        subject=subject,
        amount=int(entry["data"], 16) if event == TRANSFER else 0,
        # Some nodes omit a log's time, and some send zero.
        time=int(entry.get("blockTimestamp") or "0x0", 16) or None,
    )
