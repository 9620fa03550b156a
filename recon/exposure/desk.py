"""The front door, for the console and for a reviewed script alike."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from recon.exposure.assets import Asset
from recon.exposure.budgets import Budget
from recon.exposure.evidence import Sources
from recon.exposure.journal import EnteredId, Entry, Journal, Result, Status, standing
from recon.exposure.listing import Listing, list_store
from recon.exposure.plans import (
    Decision,
    Effect,
    Outcome,
    Plan,
    check,
    check_named,
    check_unchanged,
    proven,
)
from recon.exposure.records import Finding
from recon.exposure.resolving import carry_out, follow_up
from recon.exposure.scans import Progress, quiet
from recon.exposure.store import Ledger, SpendStore, ledger_of, open_store
from recon.model.errors import InputError, RefusedError
from recon.model.exposure_settings import ExposureSettings
from recon.model.settings import FILE_NAME, load_settings


@dataclass(frozen=True)
class Review:
    listing: Listing
    findings: list[Finding]
    problems: list[str]
    # How the resolutions that were unconfirmed stand now.
    recovered: list[Result]
    # Every settlement id entered or withdrawn, oldest first.
    settlement_ids: list[EnteredId]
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
    """Only ``resolve`` changes an exposure. Each step reads settings and evidence anew."""

    def __init__(
        self,
        open_store: Callable[[], SpendStore],
        read_sources: Callable[[], Sources],
        journal: Journal,
        *,
        read_only: bool,
        is_demo: bool,
    ) -> None:
        self._open_store, self._read_sources, self._journal = open_store, read_sources, journal
        self._read_only, self.is_demo = read_only, is_demo

    def listing(self) -> Listing:
        return list_store(self._open_store(), self._read_sources().settings)

    def review(self, progress: Progress = quiet) -> Review:
        """Read the store and the evidence, and give each exposure its verdict."""
        recovered = []
        if not self._read_only and self._journal.path.exists():
            # Without the turn, an open intent belongs to a process that is still at work.
            with self._journal.turn(wait=False) as mine:
                recovered = follow_up(self._open_store(), self._journal) if mine else []
        return self._judge(self._open_store(), progress, recovered)

    def history(self) -> list[Entry]:
        return self._journal.history()

    def enter_settlement_id(self, finding: Finding, text: str | None, *, operator: str) -> None:
        """Keep a merchant's transaction id for each later review to check. None withdraws it."""
        ref = finding.exposure.ref
        if why := self._why_read_only(self._open_store(), [ledger_of(ref)]):
            raise RefusedError(f"No settlement id can be entered or withdrawn. {why}")
        check_named(operator=operator)
        asset, operator = Asset.of(ref.asset_id), operator.strip()
        if text is not None and not re.fullmatch(asset.proof_pattern, text.strip()):
            form = "0x and 64 hexadecimal digits" if asset.is_evm else "a base58 signature"
            raise InputError(f"That is not a transaction id on {asset.network}. It takes {form}.")
        settlement_id = None if text is None else asset.spell(text.strip())
        with self._turn() as store:
            last = standing(self._journal.settlement_ids()).get(ref)
            if settlement_id == (last.settlement_id if last else None):
                return
            if last and last.settlement_id != finding.settlement_id and last.operator != operator:
                raise RefusedError(
                    f"{last.operator} has changed the settlement id of {ref.reservation_id} "
                    "since its verdict. Review it again."
                )
            if settlement_id and not store.still_exposed([ref]):
                raise RefusedError(f"{ref.reservation_id} is no longer exposed. Review again.")
            self._journal.enter(ref, settlement_id, operator, store.now_ms())

    def plan(
        self, decisions: Iterable[Decision], *, operator: str, reason: str, override: bool = False
    ) -> Plan:
        """Check the decisions and work out what they would do to each budget."""
        plan, store = Plan(tuple(decisions), operator, reason, override), self._open_store()
        self._check(plan, store)
        grouped: dict[Ledger, list[Decision]] = defaultdict(list)
        for decision in plan.decisions:
            grouped[ledger_of(decision.finding.exposure.ref)].append(decision)
        effects = tuple(_effect(store, ledger, grouped[ledger]) for ledger in sorted(grouped))
        return replace(plan, effects=effects)

    def resolve(self, plan: Plan, progress: Progress = quiet) -> list[Result]:
        """Work out the verdicts again and, if none has changed, send the plan. There is no undo."""
        self._check(plan, self._open_store())
        with self._turn() as store:
            current = self._judge(store, progress, follow_up(store, self._journal)).findings
            check_unchanged(plan, current)
            unjudged = {d.finding.exposure.ref for d in plan.decisions}
            unjudged -= {finding.exposure.ref for finding in current}
            for ref in store.still_exposed(unjudged):
                raise RefusedError(
                    f"Nothing was resolved. {ref.reservation_id} is exposed, and the settings no "
                    "longer name its scope or asset. Review it again."
                )
            return carry_out(plan, store, self._journal)

    @contextmanager
    def _turn(self) -> Iterator[SpendStore]:
        """No other desk on this book writes between a check and the write that rests on it."""
        with self._journal.turn(wait=True) as mine:
            if not mine:
                raise RefusedError("Another resolution is running on this book. Try again later.")
            yield self._open_store()

    def _judge(self, store: SpendStore, progress: Progress, recovered: list[Result]) -> Review:
        sources = replace(self._read_sources(), progress=progress)
        listing, entered = list_store(store, sources.settings), self._journal.settlement_ids()
        committed = {
            entry.exposure.ref: entry.exposure
            for entry in self.history()
            if entry.status is not Status.NOT_APPLIED
            and (entry.direction or entry.outcome) is Outcome.COMMITTED
        }
        findings, problems = sources.findings(
            listing.exposures,
            list(committed.values()),
            listing.claims,
            {ref: e.settlement_id for ref, e in standing(entered).items() if e.settlement_id},
            store.now_ms,
        )
        if self._read_sources().settings != sources.settings:
            raise RefusedError(f"{FILE_NAME} changed while the evidence was read. Review again.")
        ledgers = [ledger_of(e.ref) for e in listing.exposures] or [
            budget.ledger for budget in listing.budgets
        ]
        why = self._why_read_only(store, ledgers[:1])
        return Review(listing, findings, [*listing.problems, *problems], recovered, entered, why)

    def _check(self, plan: Plan, store: SpendStore) -> None:
        check(plan, store.now_ms() // 1000)
        ledgers = {ledger_of(decision.finding.exposure.ref) for decision in plan.decisions}
        if why := self._why_read_only(store, ledgers):
            raise RefusedError(f"Nothing can be resolved. {why}")

    def _why_read_only(self, store: SpendStore, ledgers: Iterable[Ledger]) -> str | None:
        return "The desk was opened read-only." if self._read_only else store.why_read_only(ledgers)


def _effect(store: SpendStore, ledger: Ledger, decisions: list[Decision]) -> Effect:
    now_ms = store.now_ms()
    state = store.budget(ledger, now_ms)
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
    demo_store = _settings(home).demo_store

    def read_sources() -> Sources:
        settings = _settings(home)
        if settings.demo_store != demo_store:
            raise RefusedError(
                f"demo_store has changed in {FILE_NAME}, so this desk is on the wrong store. "
                "Open a new one: in a notebook, run the cell again."
            )
        settings = structs.replace(
            settings, scopes=(*settings.scopes, *scopes), assets=(*settings.assets, *assets)
        )
        return Sources(home, settings, lambda name: env.get(name))

    if demo_store is None:
        journal = Journal(home / "exposure" / "journal.sqlite")
        store = open_store(env, read_only=read_only, clock=clock)
        return Desk(lambda: store, read_sources, journal, read_only=read_only, is_demo=False)

    from recon.exposure.demo_store import open_demo_store

    def reopen() -> SpendStore:
        return open_demo_store(home / demo_store, journal.history(), read_only=read_only)

    journal = Journal(home / "exposure" / "demo-journal.sqlite")
    return Desk(reopen, read_sources, journal, read_only=read_only, is_demo=True)


def _settings(home: Path) -> ExposureSettings:
    file = home / FILE_NAME
    return load_settings(file).exposure if file.exists() else ExposureSettings()
