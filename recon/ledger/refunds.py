"""No refund may take more than is left of its charge."""

from collections import Counter
from collections.abc import Mapping, Sequence

from recon.ledger.lookup import Lookup
from recon.ledger.transactions import Entry
from recon.model.errors import RefusedError
from recon.model.money import format_money
from recon.model.settings import Settings
from recon.model.sql import Steps, bind_rows

_steps = Steps(__file__)
_SHAPE = dict.fromkeys(Entry._fields, "VARCHAR") | {"amount": "BIGINT", "row_id": "BIGINT"}


def references_at_stake(transactions: Sequence[Sequence[Entry]], settings: Settings) -> set[str]:
    """The references of the transactions that take money out of a clearing account."""
    clearing = {gateway.clearing_account for gateway in settings.gateways.values()}
    return {
        entry.external_ref
        for entries in transactions
        if any(entry.account in clearing and entry.amount < 0 for entry in entries)
        for entry in entries
        if entry.external_ref
    }


def refuse_over_refunds(
    lookup: Lookup, new: Sequence[Sequence[Entry]], refund_of: Mapping[str, str]
) -> None:
    """``refund_of`` gives, by key, the charges that the caller says must exist."""
    references = references_at_stake(new, lookup.tables.settings)
    if not references and not refund_of:
        return
    legs = [*lookup.posted(references=references), *(entry for entries in new for entry in entries)]
    rows = [leg._asdict() | {"row_id": n} for n, leg in enumerate(legs)]
    bind_rows(lookup.con, "given_legs", rows, _SHAPE)
    given = _steps.run(lookup.con, "journal_claims").fetchall()

    left: Counter[tuple[str, str]] = Counter()
    charged = set()
    for reference, currency, amount in (*lookup.claims(references), *(row[1:4] for row in given)):
        left[reference, currency] += amount
        if amount > 0:
            charged.add((reference, currency))

    keys, unproven = {entries[0].transaction_id for entries in new}, dict(refund_of)
    for key, reference, currency, amount, is_exempt in reversed(given):
        is_named = refund_of.get(key) == reference
        if key in keys and amount < 0 and (reference, currency) in charged:
            if is_named:
                unproven.pop(key, None)
            if left[reference, currency] < 0 and (is_named or not is_exempt):
                raise over_refund(key, reference, currency, amount, left[reference, currency])
    for key, reference in unproven.items():
        raise RefusedError(
            f"Refund {key!r} was not posted: the ledger has no charge {reference!r} in its "
            "currency. Post the payment first, and name its reference on a leg of the refund."
        )


def over_refund(key: str, reference: str, currency: str, amount: int, after: int) -> RefusedError:
    return RefusedError(
        f"Refund {key!r} was not posted: it takes {format_money(-amount, currency)} from "
        f"{reference!r}, of which {format_money(max(after - amount, 0), currency)} is left. "
        "Check whether it has been refunded or disputed already."
    )
