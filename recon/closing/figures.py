"""A period's headline figures, from what moved on each account. None is a guess."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from recon.closing.periods import Period
from recon.ledger.balances import AccountBalance, balances, movements
from recon.model.settings import DEFAULT_ACCOUNTS, Settings
from recon.store.snapshot import Snapshot

_NAMED_MAX = 3


@dataclass(frozen=True)
class Figures:
    """In one currency. A figure is None if the settings leave it open, and ``unknown`` says why."""

    gross_revenue: int | None = 0
    refunds: int | None = 0
    fees: int | None = 0
    net_cash: int | None = 0
    entries: int = 0
    unknown: dict[str, str] = field(default_factory=dict)


def figures_of(snapshot: Snapshot, period: Period) -> dict[str, Figures]:
    ever = balances(snapshot, period.ends_at)
    moved = defaultdict(list)
    for row in movements(snapshot, period.starts_at, period.ends_at):
        moved[row.currency].append(row)
    return {code: _figures(snapshot.settings, rows, ever) for code, rows in moved.items()}


def _figures(
    settings: Settings, moved: list[AccountBalance], ever: list[AccountBalance]
) -> Figures:
    gateways = settings.gateways.values()
    banks = {account for gateway in gateways for account in gateway.bank_accounts}
    cash = banks | {gateway.clearing_account for gateway in gateways}
    fees = {account for gateway in gateways for account in gateway.fee_accounts}
    refunds = set(settings.refund_accounts)
    others = [row for row in moved if row.account not in cash | fees | refunds]
    sales = [row for row in others if row.kind == "revenue"]
    # A refunds account that stands in credit holds the sales too.
    mixed = {
        r.account for r in ever if r.account in refunds and r.kind == "revenue" and r.balance < 0
    }
    sold = sum(row.credits for row in moved if row.account in mixed)

    def net(accounts: Collection[str]) -> int:
        return sum(row.balance for row in moved if row.account in accounts)

    def elsewhere(named: Collection[str], *kinds: str) -> list[AccountBalance]:
        """Where the money may have gone instead, if the ledger has never used those named."""
        if not named or any(row.account in named for row in ever):
            return []
        own = {settings.ledger.fx_rounding_account, settings.ledger.fx_gain_loss_account}
        own |= DEFAULT_ACCOUNTS.keys() - {"revenue"}
        return [r for r in others if r.debits and r.kind in (None, *kinds) and r.account not in own]

    refunded = elsewhere(refunds, "revenue", "expense")
    if settings.ledger.refund_accounts is None:
        refunded += [row for row in sales if row.balance > 0]
    unknown = {
        "refunds": _advice(refunded, "refund_accounts under [ledger], or set it to [] for none"),
        "fees": _advice(elsewhere(fees, "expense"), "the gateway's fee_accounts"),
        "net_cash": _advice(elsewhere(banks, "asset"), "the gateway's bank_account"),
    }
    if unkinded := [row for row in others if row.credits and not row.kind]:
        unknown["gross_revenue"] = f"Give the kind of {_names(unkinded)} under [accounts]."
    elif any(row in sales for row in refunded):
        unknown["gross_revenue"] = unknown["refunds"]
    amounts = {
        "gross_revenue": -sold - sum(row.balance for row in sales),
        "refunds": net(refunds) - sold,
        "fees": net(fees),
        "net_cash": net(cash),
    }
    return Figures(
        **{name: None if unknown.get(name) else amount for name, amount in amounts.items()},
        entries=sum(row.entries for row in moved),
        unknown={name: advice for name, advice in unknown.items() if advice},
    )


def _advice(candidates: list[AccountBalance], setting: str) -> str:
    advice = f"The amount may be on {_names(candidates)}. Name the right account in {setting}."
    return advice if candidates else ""


def _names(rows: list[AccountBalance]) -> str:
    names = sorted({row.account for row in rows})
    rest = len(names) - _NAMED_MAX
    return ", ".join(names[:_NAMED_MAX]) + f" and {rest:,} more" * (rest > 0)
