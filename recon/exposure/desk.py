"""The front door, for the console and for a reviewed script alike."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from recon.exposure.assets import Asset
from recon.exposure.budgets import Budget
from recon.exposure.evidence import Sources
from recon.exposure.journal import Entry, Journal, Result, Status
from recon.exposure.listing import Listing, list_store
from recon.exposure.plans import Decision, Effect, Outcome, Plan, check, check_named, proven
from recon.exposure.records import Finding, Ref
from recon.exposure.resolving import carry_out, settle_interrupted
from recon.exposure.store import Ledger, SpendStore, ledger_of, open_store
from recon.model.errors import InputError, RefusedError
from recon.model.exposure_settings import ExposureSettings
from recon.model.settings import FILE_NAME, load_settings


@dataclass(frozen=True)
class Review:
    listing: Listing
    findings: list[Finding]
    problems: list[str]
    # What became of resolutions that had been interrupted.
    recovered: list[Result]
    why_read_only: str | None

    @property
    def proven(self) -> list[Decision]:
        """Commit what is ``settled`` and release what is ``not_settled``."""
        return proven(self.findings)

    def finding(self, reservation_id: str) -> Finding:
        found = [f for f in self.findings if f.exposure.ref.reservation_id == reservation_id]
        if len(found) != 1:
            raise InputError(
                f"{len(found)} exposures have the id {reservation_id!r}. Pick one from findings."
            )
        return found[0]


class Desk:
    """Only ``resolve`` changes an exposure."""

    def __init__(
        self, store: SpendStore, sources: Sources, journal: Journal, *, read_only: bool
    ) -> None:
        self._store, self._sources, self._journal = store, sources, journal
        self._read_only = read_only
        self.is_demo = sources.settings.demo_store is not None

    def listing(self) -> Listing:
        return list_store(self._store, self._sources.settings)

    def review(self) -> Review:
        """Read the store and the evidence, and give each exposure its verdict."""
        recovered = [] if self._read_only else settle_interrupted(self._store, self._journal)
        listing = self.listing()
        committed = {
            entry.exposure.ref: entry.exposure
            for entry in self.history()
            if entry.status is not Status.NOT_APPLIED
            and (entry.direction or entry.outcome) is Outcome.COMMITTED
        }
        findings, problems = self._sources.findings(
            listing.exposures,
            list(committed.values()),
            listing.claims,
            self._journal.settlement_ids(),
            self._store.now_ms,
        )
        why = self._why_read_only([exposure.ref for exposure in listing.exposures])
        return Review(listing, findings, [*listing.problems, *problems], recovered, why)

    def history(self) -> list[Entry]:
        return self._journal.history()

    def enter_settlement_id(self, finding: Finding, text: str | None, *, operator: str) -> None:
        """Keep a merchant's transaction id for each later review to check. None withdraws it."""
        if self._read_only:
            raise RefusedError("The desk was opened read-only.")
        check_named(operator=operator)
        ref = finding.exposure.ref
        asset = Asset.of(ref.asset_id)
        if text is not None and not re.fullmatch(asset.proof_pattern, text.strip()):
            form = "0x and 64 hexadecimal digits" if asset.is_evm else "a base58 signature"
            raise InputError(f"That is not a transaction id on {asset.network}. It takes {form}.")
        settlement_id = None if text is None else asset.spell(text.strip())
        self._journal.enter(ref, settlement_id, operator.strip(), self._store.now_ms())

    def plan(
        self, decisions: Iterable[Decision], *, operator: str, reason: str, override: bool = False
    ) -> Plan:
        """Check the decisions and work out what they would do to each budget."""
        plan = Plan(tuple(decisions), operator, reason, override)
        self._check(plan)
        grouped: dict[Ledger, list[Decision]] = defaultdict(list)
        for decision in plan.decisions:
            grouped[ledger_of(decision.finding.exposure.ref)].append(decision)
        effects = tuple(self._effect(ledger, grouped[ledger]) for ledger in sorted(grouped))
        return replace(plan, effects=effects)

    def resolve(self, plan: Plan) -> list[Result]:
        """Send the plan to the store. There is no undo."""
        self._check(plan)
        return carry_out(plan, self._store, self._journal)

    def _check(self, plan: Plan) -> None:
        check(plan, self._store.now_ms() // 1000)
        findings = [decision.finding for decision in plan.decisions]
        if why := self._why_read_only([finding.exposure.ref for finding in findings]):
            raise RefusedError(f"Nothing can be resolved. {why}")
        entered = self._journal.settlement_ids()
        for finding in findings:
            ref = finding.exposure.ref
            if entered.get(ref) != finding.settlement_id:
                raise RefusedError(
                    f"The settlement id of {ref.reservation_id} has changed since its verdict. "
                    "Review it again."
                )

    def _why_read_only(self, refs: Sequence[Ref]) -> str | None:
        if self._read_only:
            return "The desk was opened read-only."
        return self._store.why_read_only(ledger_of(refs[0]) if refs else None)

    def _effect(self, ledger: Ledger, decisions: list[Decision]) -> Effect:
        now_ms = self._store.now_ms()
        state = self._store.budget(ledger, now_ms)
        exposed = {row.reservation_id for row in state.reservations if row.state == "exposed"}
        live = [d for d in decisions if d.finding.exposure.ref.reservation_id in exposed]
        before = Budget.of(ledger, state, now_ms)
        after = before.after(
            (d.finding.exposure for d in live if d.outcome is Outcome.COMMITTED),
            (d.finding.exposure for d in live if d.outcome is Outcome.RELEASED),
            now_ms,
        )
        return Effect(before, after)


def open_desk(
    folder: str | os.PathLike[str] | None = None,
    *,
    read_only: bool = False,
    scopes: Sequence[str] = (),
    assets: Sequence[str] = (),
    env: Mapping[str, str] = os.environ,
    clock: Callable[[], int] | None = None,
) -> Desk:
    """The folder holds recon.toml, if any, and the journal. Default: $RECON_BOOK, else here.

    ``scopes`` and ``assets`` add to the settings. ``clock`` gives Unix milliseconds in place of
    the store's own, for tests.
    """
    home = Path(folder or env.get("RECON_BOOK") or ".").expanduser().absolute()
    if not home.is_dir():
        raise InputError(f"{home} is not a folder. Name the book's folder.")
    file = home / FILE_NAME
    settings = load_settings(file).exposure if file.exists() else ExposureSettings()
    settings = structs.replace(
        settings, scopes=(*settings.scopes, *scopes), assets=(*settings.assets, *assets)
    )
    if settings.demo_store is None:
        journal = Journal(home / "exposure" / "journal.sqlite")
        store = open_store(env, read_only=read_only, clock=clock)
    else:
        from recon.exposure.demo_store import open_demo_store

        journal = Journal(home / "exposure" / "demo-journal.sqlite")
        store = open_demo_store(home / settings.demo_store, journal.history(), read_only=read_only)
    sources = Sources(home, settings, lambda name: env.get(name))
    return Desk(store, sources, journal, read_only=read_only)
