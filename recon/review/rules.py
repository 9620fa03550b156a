"""What may be decided: which cases go together, and how much a decision puts at stake."""

from collections.abc import Sequence

from recon.model.buckets import BUCKETS, label_of
from recon.model.errors import InputError
from recon.model.money import format_money
from recon.review.log import Case, by_sign, differences, parts_of

BANK_LINE = "other_bank_line"
REMAINDERS = (None, "write_off", "adjust")


def check_match(cases: Sequence[Case], remainder: str | None) -> None:
    if remainder not in REMAINDERS:
        raise InputError(
            f"remainder is {remainder!r}. Give 'write_off' or 'adjust', or leave it out."
        )
    for part in parts_of(list(cases)):
        buckets = {case.bucket for case in part}
        families = {BUCKETS[bucket].matches_with for bucket in buckets}
        if len(part) < 2 and not remainder:
            raise InputError("A match needs at least two items. Choose both sides.")
        if len(families) > 1 or None in families:
            raise InputError(
                f"{' and '.join(sorted(map(label_of, buckets)))} cannot be matched. Match "
                "entries with lines, or payouts with bank lines; accept or write off the rest."
            )
        if "bank" in families:
            _check_deposit(part)
        elif len({case.gateway for case in part}) > 1:
            raise InputError(
                "These items belong to different gateways, so one clearing account holds the "
                "other's money. Move it with an entry instead."
            )
        left = [format_money(n, code) for code, n in sorted(differences(part).items()) if n]
        if left and not remainder:
            raise InputError(
                f"These items leave a difference of {' and '.join(left)}. Add the item that is "
                "missing, or say what becomes of the remainder: a write-off or an adjustment."
            )
        if left and remainder == "adjust" and "items" not in families:
            raise InputError(
                "This difference is not on a clearing account's items, so no entry there would "
                "clear it. Write it off instead."
            )


def is_settleable(bucket: str) -> bool:
    return bucket != BANK_LINE


def check_settle(cases: Sequence[Case]) -> None:
    if not all(is_settleable(case.bucket) for case in cases):
        raise InputError("A bank line that is no payout is no break. Match it to one, or leave it.")


def stakes(action: str, cases: Sequence[Case]) -> dict[str, int]:
    """By currency, the sum that a decision takes off the queue. A match counts its larger side."""
    ups, downs = by_sign([case.differences for case in cases])
    return ups | downs if action == "match" else ups + downs


def _check_deposit(part: list[Case]) -> None:
    paid = {case.currency for case in part if case.bucket != BANK_LINE}
    if any(case.currency not in paid for case in part):
        raise InputError("A bank line must be matched to a payout in its own currency.")
