"""Evidence from an EVM endpoint: each range of final blocks is read once, for all exposures."""

from web3 import Web3

from recon.exposure.evm_logs import CANCELED, TRANSFER, USED, Log, TokenLogs, word
from recon.exposure.records import Transfer
from recon.exposure.rpc import Rpc, RpcError, RpcRefusedError, well_formed
from recon.exposure.scans import Gap, Question, Scan
from recon.exposure.timeline import Timeline
from recon.exposure.windows import merged

BLOCKS_MAX = 2000
FINALITY_SECONDS = 3600
# Reading across a short pause costs less than finding two more edges.
BRIDGE_SECONDS = 600
_STATE_SELECTOR = Web3.keccak(text="authorizationState(address,bytes32)")[:4].to_0x_hex()


def scan_evm(rpc: Rpc, question: Question, scan: Scan) -> None:
    asset = question.asset
    with well_formed():
        network = f"eip155:{int(rpc.call('eth_chainId'), 16)}"
        if network != asset.network:
            raise RpcError(f"The endpoint serves {network}, not {asset.network}.")
        if len(rpc.call("eth_getCode", asset.token, "latest")) <= len("0x"):
            raise RpcError(f"The endpoint's chain has no contract at {asset.token}.")
        final = int(rpc.call("eth_getBlockByNumber", "finalized", False)["number"], 16)
    reader = _Reader(rpc, question, scan, final)
    # A later block may share the final block's second.
    scan.final_through = through = reader.logs.time_of(final) - 1
    scan.finality_seconds = FINALITY_SECONDS
    windows = [case.window for case in question.cases]
    scan.ends = {w.deadline: w.deadline for w in windows if w.deadline <= through}
    spans = merged(((w.start, min(w.deadline, through)) for w in windows), BRIDGE_SECONDS)
    for start, end in reversed(spans):
        reader.read_span(start, end)
    for transaction in question.settlement_ids:
        reader.look_up(transaction)
    reader.confirm_unused()


class _Reader:
    def __init__(self, rpc: Rpc, question: Question, scan: Scan, final: int) -> None:
        self.rpc, self.question, self.scan, self.final = rpc, question, scan, final
        self.logs = TokenLogs(rpc, question.asset.token)
        self.timeline = Timeline(self.logs.time_of, final)
        self.blocks_at_once = BLOCKS_MAX
        self.canceled: set[tuple[str, str]] = set()

    def read_span(self, start: int, end: int) -> None:
        """Newest first, so that history the endpoint has pruned spoils only the old windows."""
        covered_from, size = end + 1, self.blocks_at_once
        try:
            last = self.timeline.first_after(end)
            oldest = max(self.timeline.first_after(start - 1) - 1, 0)
            while last >= oldest:
                first = max(last - size + 1, oldest)
                try:
                    first_time = self.logs.time_of(first)
                    self._keep(self.logs.sent_by(self.question.payers, first, last))
                except RpcRefusedError:
                    if first == last:
                        raise
                    size = (last - first + 1) // 2
                    continue
                # Nothing precedes the first block, but a payment older than it was made elsewhere.
                covered_from = first_time + 1 if first else first_time - self.question.skew
                last = first - 1
            self.blocks_at_once = size
        except RpcError as error:
            self.scan.gaps.append(Gap(start, covered_from - 1, str(error)))
        self.scan.covered.append((max(covered_from, start), end))

    def look_up(self, transaction: str) -> None:
        try:
            receipt = self.rpc.call("eth_getTransactionReceipt", transaction)
            with well_formed():
                if receipt is not None and int(receipt["status"], 16) == 1:
                    logs = self.logs.of_receipts([receipt])
                    self._keep([log for log in logs if log.event != CANCELED])
        except RpcError as error:
            self.scan.unchecked[transaction] = str(error)

    def confirm_unused(self) -> None:
        """Ask the token itself about each recorded nonce that the logs did not show."""
        met = {(t.payer, nonce) for t in self.scan.transfers for nonce in t.authorizations or ()}
        expired = (c for c in self.question.cases if c.window.deadline in self.scan.ends)
        recorded = {(link.payer, link.authorization) for case in expired for link in case.links}
        wanted = sorted(recorded - met - self.canceled)
        try:
            try:
                states = self._states(wanted, self.final)
            except RpcRefusedError:
                # Most nodes keep only recent state. A nonce unused now has always been unused.
                with well_formed():
                    latest = max(int(self.rpc.call("eth_blockNumber"), 16), self.final)
                states = self._states(wanted, latest)
        except RpcError as error:
            self.scan.doubts = dict.fromkeys(wanted, str(error))
            return
        self.scan.doubts = {
            key: "The token says the nonce was used, and the window's logs do not show how."
            for key, used in zip(wanted, states, strict=True)
            if used
        }

    def _states(self, nonces: list[tuple[str, str]], block: int) -> list[bool]:
        token = self.question.asset.token
        calls = [
            ({"to": token, "data": _STATE_SELECTOR + word(payer)[2:] + nonce[2:]}, hex(block))
            for payer, nonce in nonces
        ]
        replies = self.rpc.each("eth_call", calls)
        with well_formed():
            return [int(reply, 16) != 0 for reply in replies]

    def _keep(self, logs: list[Log]) -> None:
        self.logs.load_headers(log.block for log in logs if log.time is None)
        # EIP-3009 tokens emit AuthorizationUsed, then the Transfer that it authorizes.
        pending: dict[tuple[str, str], str] = {}
        for log in logs:
            if log.event == USED:
                pending[log.transaction, log.sender] = log.subject
            elif log.event == CANCELED:
                self.canceled.add((log.sender, log.subject))
            elif log.event == TRANSFER:
                nonce = pending.pop((log.transaction, log.sender), None)
                self.scan.transfers.append(
                    Transfer(
                        transaction=log.transaction,
                        position=log.position,
                        payer=log.sender,
                        pay_to="0x" + log.subject[-40:],
                        amount_atomic=log.amount,
                        time=log.time or self.logs.time_of(log.block),
                        authorizations=(nonce,) if nonce else (),
                    )
                )
