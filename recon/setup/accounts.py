"""A gateway's accounts, told by the amounts that they take and never by their names."""

from recon.setup.draft import Draft, Key
from recon.setup.traces import Books, Traces, leader

_SALES = {"charge": "payments", "day_total": "days' totals", "payout_total": "payouts' totals"}
_FEES = {
    "charge_fee": "payments' fees",
    "payout_fees": "payouts' fees",
    "day_fees": "days' fees",
    "month_fees": "months' fees",
    "fee_line": "separate fees",
    "dispute_fee": "disputes' fees",
    "refund_fee": "refunds' fees",
}
_CHOICES_MAX = 5


def clearing_candidates(traces: Traces) -> list[str]:
    """The accounts that payments enter and payouts leave. One, where the rows leave no doubt."""
    paid = traces.shown("payout")
    most = max(paid.values(), default=0)
    # A payout's amount may meet another account's entry by chance, but not so half of them.
    payers = [account for account, n in paid.items() if 2 * n >= max(most, traces.items("payout"))]
    for kind in ("quoted", *_SALES):
        taken, given_up = traces.shown(kind), traces.shown(kind, "opposite")
        counts = {
            account: n
            for account, n in taken.items()
            # Receivables take each payment's amount too, but give it up again.
            if (account in payers if payers else 2 * given_up.get(account, 0) < n)
            and 4 * n >= traces.items("charge" if kind == "quoted" else kind)
            and (payers or kind != "payout_total")  # which the bank has as well
        }
        if counts:
            return [only] if (only := leader(counts)) else list(counts)
    return payers * (not any(map(traces.items, _SALES)))


def clearing_evidence(traces: Traces, account: str) -> str:
    kind = max(_SALES, key=lambda k: 2 * traces.shown(k).get(account, 0) > traces.items(k))
    evidence = f"has the amounts of {traces.share(kind, account)} {_SALES[kind]}"
    return evidence + f" and {traces.share('payout', account)} payouts" * bool(
        traces.items("payout")
    )


def ask_clearing(draft: Draft, table: Key, traces: Traces, books: Books) -> None:
    likely = clearing_candidates(traces)
    why = "Several accounts have its payments." if likely else "No account has its payments."
    if not any(map(traces.items, _SALES)):
        why = f"It has no payments in the ledger's days, {books.first_day} to {books.last_day}."
    likely = likely or [*traces.shown("payout")] or books.accounts
    text = f"Which account mirrors the balance at the gateway {table[-1]!r}? {why}"
    draft.ask((*table, "clearing_account"), text, likely[:_CHOICES_MAX], "ACCOUNT")


def find_bank(draft: Draft, table: Key, traces: Traces, others: list[str]) -> list[str]:
    """In each currency, where nearly all payouts go. One that went elsewhere stays a break."""
    counts = {a: n for a, n in traces.shown("payout", "opposite").items() if a in others}
    codes = {account: traces.currencies("payout", account) for account in counts}
    leaders = [
        leader({account: n for account, n in counts.items() if code in codes[account]})
        for code in sorted({code for own in codes.values() for code in own})
    ]
    banks = [account for account in counts if account in leaders]
    if banks and all(leaders):
        evidence = f"receives {sum(map(counts.__getitem__, banks)):,} of {traces.items('payout'):,}"
        value = banks if len(banks) > 1 else banks[0]
        draft.find((*table, "bank_account"), value, f"{evidence} payouts")
    elif others and traces.items("payout"):
        why = "Several accounts receive them." if counts else "No account has their amounts."
        text = f"Which account receives the payouts of {table[-1]!r}? {why}"
        draft.ask((*table, "bank_account"), text, list(counts or others)[:_CHOICES_MAX], "ACCOUNT")
    return list(counts)


def find_fees(draft: Draft, table: Key, traces: Traces, others: list[str]) -> None:
    """An account is for fees if it takes most of some kind. A stray fee makes none so."""
    # An account that takes the payments themselves would make a fee of each.
    gross = [
        account
        for kind in ("charge", "refund", "dispute")
        for account, n in traces.shown(kind, "opposite").items()
        if 2 * n > traces.items(kind)
    ]
    taken: dict[str, list[str]] = {}
    for kind in _FEES:
        counts = {a: n for a, n in traces.shown(kind).items() if a in others and a not in gross}
        # The first month is often partial, and the last one's invoice still to come.
        enough = traces.items(kind) - (kind == "month_fees")
        if (account := leader(counts)) and 2 * counts[account] >= enough:
            taken.setdefault(account, []).append(kind)
    kinds = {kind for own in taken.values() for kind in own}
    if taken:
        shares = (f"{traces.share(k, a)} {_FEES[k]}" for a, own in taken.items() for k in own)
        draft.find((*table, "fee_accounts"), list(taken), f"has {', '.join(shares)}")
    elif others and traces.items("day_fees"):
        text = f"Which account is for the fees of {table[-1]!r}? None has their amounts."
        likely = [account for account in others if account not in gross]
        draft.ask((*table, "fee_accounts"), text, likely[:_CHOICES_MAX], "ACCOUNT")
    if "month_fees" in kinds and not kinds & {"charge_fee", "payout_fees", "day_fees"}:
        draft.find((*table, "fees_booked"), "monthly", "each month's fees are booked as one sum")


def refund_account(traces: Traces, others: list[str]) -> str | None:
    """Not one that takes the payments too, such as receivables."""
    sales = traces.shown("charge", "opposite")
    counts = {
        account: n
        for account, n in traces.shown("refund", "opposite").items()
        if account in others and account not in sales and 2 * n > traces.items("refund")
    }
    return leader(counts)
