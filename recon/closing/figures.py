"""A period's headline figures, from what moved on each account."""

from collections import defaultdict
from dataclasses import dataclass

from recon.closing.periods import Period
from recon.ledger.balances import movements
from recon.store.snapshot import Snapshot


@dataclass
class Figures:
    """In one currency. Net cash is the movement on the clearing and bank accounts together."""

    gross_revenue: int = 0
    refunds: int = 0
    fees: int = 0
    net_cash: int = 0
    entries: int = 0


def figures_of(snapshot: Snapshot, period: Period) -> dict[str, Figures]:
    gateways = snapshot.settings.gateways.values()
    cash = {account for g in gateways for account in (g.clearing_account, g.bank_account)}
    fees = {account for gateway in gateways for account in gateway.fee_accounts}
    found: dict[str, Figures] = defaultdict(Figures)
    for row in movements(snapshot, period.starts_at, period.ends_at):
        figures = found[row.currency]
        figures.entries += row.entries
        if row.account in cash:
            figures.net_cash += row.balance
        elif row.account in fees:
            figures.fees += row.balance
        elif row.account == "refunds":
            figures.refunds += row.balance
        elif row.kind == "revenue":
            figures.gross_revenue -= row.balance
    return dict(found)
