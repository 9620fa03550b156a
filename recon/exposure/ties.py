"""Which transfer belongs to which payment, by recorded authorization or by transaction id."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tx402.diagnostics import settlement_id_hash

from recon.exposure.records import Claim, Link, Ref, Transfer
from recon.exposure.scans import Question, Scan
from recon.exposure.windows import links_by_ref, window_of


@dataclass
class Ties:
    # A payment's transfer. It is exact when the payment is among the transfer's signers.
    transfer_of: dict[Ref, Transfer] = field(default_factory=dict)
    signers: dict[Transfer, set[Ref]] = field(default_factory=dict)
    claimants: dict[Transfer, set[Ref]] = field(default_factory=dict)

    def is_claimed(self, transfer: Transfer) -> bool:
        # Of two merchants who name one transfer, one is wrong, so neither is believed.
        return transfer in self.signers or len(self.claimants.get(transfer, ())) == 1


def tie(
    question: Question,
    scan: Scan,
    transfers: Sequence[Transfer],
    links: Sequence[Link],
    claims: Iterable[Claim],
) -> Ties:
    ties = Ties()
    signed = {(t.payer, key): t for t in transfers for key in t.authorizations or ()}
    for link in links:
        if transfer := signed.get((link.payer, link.authorization)):
            ties.transfer_of[link.ref] = transfer
            if transfer.amount_atomic == link.amount_atomic and (
                transfer.pay_to in (None, link.pay_to)
            ):
                ties.signers.setdefault(transfer, set()).add(link.ref)

    named: dict[str, list[Transfer]] = defaultdict(list)
    for transfer in transfers:
        if transfer not in ties.signers:
            named[settlement_id_hash(transfer.transaction)].append(transfer)
    own_links = links_by_ref(links)
    for claim in claims:
        if claim.ref in ties.transfer_of or claim.transaction_hash not in named:
            continue
        own = own_links.get(claim.ref, ())
        window = window_of(question.asset, claim.made_at, question.skew, own)
        end = scan.ends.get(window.deadline, window.usual_end)
        fitting = [
            t
            for t in named[claim.transaction_hash]
            if t.amount_atomic == claim.amount_atomic
            and window.start <= t.time <= end
            and could_be(t, own)
        ]
        if fitting:
            # One transaction can hold several equal payments, and each claim takes one of them.
            transfer = next((t for t in fitting if t not in ties.claimants), fitting[0])
            ties.transfer_of[claim.ref] = transfer
            ties.claimants.setdefault(transfer, set()).add(claim.ref)
    return ties


def could_be(transfer: Transfer, links: Sequence[Link]) -> bool:
    """False when a payment's recording rules the transfer out."""
    return not links or any(
        transfer.payer == link.payer
        and (transfer.authorizations is None or link.authorization in transfer.authorizations)
        for link in links
    )
