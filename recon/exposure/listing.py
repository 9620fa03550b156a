"""What the store holds: its ledgers, their budgets and their exposures. No chain is read."""

from dataclasses import dataclass, field
from enum import StrEnum

from tx402 import BudgetState, normalize_policy_host
from tx402.diagnostics import settlement_id_hash

from recon.exposure.assets import Asset, canonical_id, is_asset_id, known_assets
from recon.exposure.budgets import Budget
from recon.exposure.records import Claim, Exposure, Ref
from recon.exposure.store import Ledger, SpendStore, StoreError
from recon.exposure.windows import window_of
from recon.model.errors import InputError
from recon.model.exposure_settings import ExposureSettings


class ScopeState(StrEnum):
    EXPOSED = "exposed"
    NOTHING_EXPOSED = "nothing_exposed"
    NO_SUCH_SCOPE = "no_such_scope"
    # A gateway answers for a misspelt scope as it does for one that has never spent.
    NO_TRACE = "no_trace"


@dataclass
class Listing:
    now_ms: int
    skew: int
    exposures: list[Exposure] = field(default_factory=list)
    budgets: list[Budget] = field(default_factory=list)
    scopes: dict[str, ScopeState] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def age_seconds(self, exposure: Exposure) -> int:
        return (self.now_ms - exposure.created_at_ms) // 1000

    def in_flight(self, exposure: Exposure) -> bool:
        window = window_of(Asset.of(exposure.ref.asset_id), exposure.created_at, self.skew)
        return self.now_ms // 1000 <= window.in_flight_until


def list_store(store: SpendStore, settings: ExposureSettings) -> Listing:
    listing = Listing(store.now_ms(), settings.clock_skew_seconds)
    named, assets = {_scope(text) for text in settings.scopes}, _assets(settings)
    ledgers = _discover(store, named, listing)
    discovered = ledgers is not None
    if ledgers is None:
        ledgers = {Ledger(scope, asset) for scope in named for asset in assets}
    used = set()
    for ledger in sorted(ledgers):
        listing.exposures += store.exposures(ledger, listing.now_ms)
        try:
            state = store.budget(ledger, listing.now_ms)
        except StoreError as error:
            listing.problems.append(str(error))
            used.add(ledger.scope)
            continue
        budget = Budget.of(ledger, state, listing.now_ms)
        limited = budget.hour_limit is not None or budget.cumulative_limit is not None
        if discovered or budget.cumulative or state.reservations or limited:
            used.add(ledger.scope)
            listing.budgets.append(budget)
            listing.claims += _claims(ledger, state)
    listing.exposures.sort(key=lambda e: (e.created_at_ms, e.ref.reservation_id))
    listing.scopes = dict.fromkeys(sorted(named | used), ScopeState.NOTHING_EXPOSED)
    listing.scopes |= {e.ref.policy_scope: ScopeState.EXPOSED for e in listing.exposures}
    for scope in sorted(named - used):
        if listing.scopes[scope] is not ScopeState.EXPOSED:
            listing.scopes[scope] = ScopeState.NO_SUCH_SCOPE if discovered else ScopeState.NO_TRACE
            listing.problems.append(
                f"The store has no scope {scope}. Check its spelling."
                if discovered
                else f"The store shows no trace of {scope}: it is misspelt, or has never spent "
                "these assets."
            )
    return listing


def _discover(store: SpendStore, named: set[str], listing: Listing) -> set[Ledger] | None:
    try:
        ledgers = store.discover()
    except StoreError as error:
        if error.reason is None or not named:
            raise
        listing.problems.append(f"{error} Only the scopes that you named were read.")
        return None
    if ledgers is None and not named:
        raise InputError(
            "A gateway cannot list its scopes. Name the merchants' hosts in recon.toml, as "
            "scopes under [exposure], or with --scope."
        )
    if ledgers == set():
        listing.problems.append(
            f"The store holds nothing at all in the namespace {store.namespace!r}. If agents have "
            "paid, check TX402_SPEND_STORE_NAMESPACE and the database number."
        )
    return ledgers


def _scope(text: str) -> str:
    try:
        return normalize_policy_host(text if "://" in text else f"https://{text.strip()}")
    except ValueError:
        raise InputError(f"The scope {text!r} is not a host such as api.example.com.") from None


def _assets(settings: ExposureSettings) -> set[str]:
    for text in settings.assets:
        if not is_asset_id(text):
            raise InputError(
                f"{text!r} is not an asset id. Write NETWORK/erc20:ADDRESS or NETWORK/token:MINT."
            )
    return {*known_assets(), *map(canonical_id, settings.assets)}


def _claims(ledger: Ledger, state: BudgetState) -> list[Claim]:
    """For an hour, the store remembers which transaction paid each ordinary payment."""
    asset = Asset.of(ledger.asset_id)
    created = {row.reservation_id: row.created_at_epoch_ms for row in state.reservations}
    return [
        Claim(
            Ref(entry.reservation_id, *ledger),
            int(entry.amount_atomic),
            created[entry.reservation_id] // 1000,
            settlement_id_hash(asset.spell(entry.settlement_id)),
        )
        for entry in state.entries
        if entry.settlement_id and entry.reservation_id in created
    ]
