"""What a bookkeeper does on reading a break's remedy.

A mistake in an export is mended by exporting again, which gives the correct books. One in the
ledger stays there, and is mended by further entries.
"""

from collections import Counter
from dataclasses import replace

from tests.mutants.styles import negated


def remedied(mutant, verdict):
    """The books with the entry that `recon adjust` proposes, or else the one that is described."""
    entries = verdict.adjustments or _by_hand(mutant, verdict.breaks[0]["bucket"])
    is_stray = any(found["bucket"] == "missing_in_gateway" for found in verdict.breaks)
    if verdict.adjustments and (is_stray or mutant.mistake == "date: 2062"):  # or its alert says so
        entries = [*entries, _reversal(*mutant.wrong)]
    return replace(mutant.books, ledger=[*mutant.books.ledger, *entries])


def _reversal(entry):
    return replace(entry, id="undo", legs=negated(entry.legs), corrects=entry.id)


def _by_hand(mutant, bucket):
    right = mutant.right
    wrong = [entry for entry in mutant.wrong if entry != right]
    if not wrong:
        return [right]
    (entry,) = wrong
    undo = _reversal(entry)
    if right in mutant.wrong:
        return [undo]
    if bucket in ("amount_mismatch", "payout_misbooked") and entry.day == right.day:
        sums = Counter()
        for account, amount, currency in (*undo.legs, *right.legs):
            sums[account, currency] += amount
        return [replace(undo, legs=tuple((a, n, c) for (a, c), n in sums.items() if n))]
    return [undo, replace(right, id="again")]
