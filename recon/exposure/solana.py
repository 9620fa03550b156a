"""Evidence from a Solana endpoint: the final history of each payer's token account."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from typing import Any

from tx402.solana import derive_associated_token_account

from recon.exposure.records import Transfer
from recon.exposure.rpc import Rpc, RpcError, RpcRefusedError, well_formed
from recon.exposure.scans import Gap, Question, Scan
from recon.exposure.timeline import Timeline
from recon.exposure.windows import Span, merged
from recon.model.errors import InputError

BLOCKHASH_LIFETIME_BLOCKS = 151
FINALITY_SECONDS = 600
PAGE_SIZE = 1000
_FINAL = {"commitment": "finalized"}
_VERSIONED = {**_FINAL, "encoding": "json", "maxSupportedTransactionVersion": 1}


@dataclass(frozen=True)
class _Block:
    slot: int
    height: int
    time: int


def scan_solana(rpc: Rpc, question: Question, scan: Scan) -> None:
    with well_formed():
        if f"solana:{rpc.call('getGenesisHash')[:32]}" != question.asset.network:
            raise RpcError(f"The endpoint serves another chain than {question.asset.network}.")
        reader = _Reader(rpc, question, scan, int(rpc.call("getSlot", _FINAL)))
    scan.final_through = through = reader.head.time - 1
    scan.finality_seconds = FINALITY_SECONDS
    reader.find_ends()
    windows = [case.window for case in question.cases]
    spans = merged((w.start, min(scan.ends.get(w.deadline, w.usual_end), through)) for w in windows)
    if spans:
        oldest = spans[0][0]
        reached = [reader.read_history(payer, spans) for payer in sorted(question.payers)]
        covered_from = max([oldest, *reached])
        scan.covered = [(max(start, covered_from), end) for start, end in spans]
    for transaction in question.settlement_ids:
        try:
            if (reply := rpc.call("getTransaction", transaction, _VERSIONED)) is not None:
                scan.transfers += _transfers(transaction, reply, question.asset.token)
        except RpcError as error:
            scan.unchecked[transaction] = str(error)


class _Reader:
    def __init__(self, rpc: Rpc, question: Question, scan: Scan, final_slot: int) -> None:
        self.rpc, self.question, self.scan = rpc, question, scan
        self.blocks: dict[int, _Block] = {}
        self.head = self.block_from(final_slot)
        self.timeline = Timeline(lambda slot: self.block_from(slot).time, self.head.slot)

    def block_from(self, slot: int) -> _Block:
        """The first block at or after a slot, since slots can be skipped."""
        if slot not in self.blocks:
            with well_formed():
                found = int(self.rpc.call("getBlocksWithLimit", slot, 1, _FINAL)[0])
                options = {**_VERSIONED, "transactionDetails": "none", "rewards": False}
                block = self.rpc.call("getBlock", found, options)
                self.blocks[slot] = _Block(
                    found, int(block["blockHeight"]), int(block["blockTime"])
                )
        return self.blocks[slot]

    def find_ends(self) -> None:
        """A blockhash expires by height, however long the chain takes to get there."""
        for window in {case.window for case in self.question.cases}:
            # Rounding up to the minute lets exposures share their requests.
            signed_by = -(-window.deadline // 60) * 60
            try:
                if signed_by < self.head.time and (end := self._expiry(signed_by)):
                    self.scan.ends[window.deadline] = end
            except RpcError as error:
                self.scan.gaps.append(Gap(window.deadline, window.deadline, str(error)))

    def _expiry(self, signed_by: int) -> int | None:
        block = self.block_from(self.timeline.first_after(signed_by))
        dead_at = block.height + BLOCKHASH_LIFETIME_BLOCKS + 1
        while block.height < dead_at:
            slot = block.slot + dead_at - block.height
            if slot > self.head.slot:
                return None
            block = self.block_from(slot)
        return block.time

    def read_history(self, payer: str, spans: list[Span]) -> int:
        """Page back past the oldest window. Returns the moment from which nothing was missed."""
        oldest, reached = spans[0][0], self.head.time
        # A node that lags behind the head we saw must refuse, not answer with less.
        options: dict[str, object] = {
            **_FINAL,
            "limit": PAGE_SIZE,
            "minContextSlot": self.head.slot,
        }
        untimed = False
        try:
            account = derive_associated_token_account(mint=self.question.asset.token, owner=payer)
        except ValueError:
            raise InputError(f"The payer {payer} is not a Solana address. Correct it.") from None
        try:
            with well_formed():
                while reached >= oldest:
                    page = self.rpc.call("getSignaturesForAddress", account, options)
                    if page == []:
                        return reached + 1 if untimed else min(reached + 1, self._history_start())
                    if page[-1]["signature"] == options.get("before"):
                        raise ValueError
                    for entry in page:
                        time = entry["blockTime"]
                        if time is None:
                            untimed = untimed or entry["err"] is None
                            continue
                        if untimed:
                            self.scan.gaps.append(Gap(time, reached, "A transaction has no time."))
                        if entry["err"] is None and _inside(time, spans):
                            self._read(payer, entry["signature"], time)
                        reached, untimed = time, False
                    options["before"] = page[-1]["signature"]
        except RpcError as error:
            self.scan.gaps.append(Gap(oldest, reached, str(error)))
        return reached + 1

    def _history_start(self) -> int:
        """An account's history also ends where the node's own does."""
        return self.block_from(int(self.rpc.call("getFirstAvailableBlock"))).time + 1

    def _read(self, payer: str, transaction: str, time: int) -> None:
        try:
            reply = self.rpc.call("getTransaction", transaction, _VERSIONED)
            self.scan.transfers += _transfers(transaction, reply, self.question.asset.token, payer)
        except RpcRefusedError as error:
            self.scan.gaps.append(Gap(time, time, f"A transaction is unreadable. {error}"))


def _inside(time: int, spans: list[Span]) -> bool:
    index = bisect_right(spans, time, key=lambda span: span[0]) - 1
    return index >= 0 and time <= spans[index][1]


def _transfers(transaction: str, reply: Any, mint: str, payer: str | None = None) -> list[Transfer]:
    """What each owner lost. A tx402 transaction holds one transfer, so that is its amount."""
    with well_formed():
        meta = reply["meta"]
        if meta["err"] is not None:
            return []
        changes: Counter[str] = Counter()
        for sign, balances in ((-1, meta["preTokenBalances"]), (1, meta["postTokenBalances"])):
            for balance in balances:
                if balance["mint"] == mint:
                    changes[balance["owner"]] += sign * int(balance["uiTokenAmount"]["amount"])
        if payer is not None and payer not in changes:
            raise ValueError
        payees = [owner for owner, change in changes.items() if change > 0]
        return [
            Transfer(
                transaction=transaction,
                position=0,
                payer=owner,
                pay_to=payees[0] if len(payees) == 1 else None,
                amount_atomic=-change,
                time=int(reply["blockTime"]),
                authorizations=tuple(reply["transaction"]["signatures"]),
            )
            for owner, change in changes.items()
            if change < 0
        ]
