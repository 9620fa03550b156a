"""Gather what is known about the exposures, asset by asset, and have it judged."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tx402.diagnostics import settlement_id_hash

from recon.exposure.assets import Asset, network_name
from recon.exposure.recordings import read_recordings
from recon.exposure.records import Claim, Exposure, Finding, Ref, utc_text
from recon.exposure.scans import Progress, Question, Scan, quiet
from recon.exposure.verdicts import judge
from recon.exposure.windows import Case, consistent, links_by_ref, observed_skew, window_of
from recon.model.errors import InputError
from recon.model.exposure_settings import ExposureSettings, Network


@dataclass(frozen=True)
class Sources:
    folder: Path
    settings: ExposureSettings
    # A function, so that no repr of this object shows a key.
    getenv: Callable[[str], str | None]
    progress: Progress = quiet

    def findings(
        self,
        exposures: Sequence[Exposure],
        committed: Sequence[Exposure],
        claims: Sequence[Claim],
        settlement_ids: Mapping[Ref, str],
        now_ms: Callable[[], int],
    ) -> tuple[list[Finding], list[str]]:
        """A finding for each exposure, and the problems met on the way.

        Exposures that an operator has ``committed`` still compete for transfers, or the transfer
        that one was committed on would be offered to the next.
        """
        everyone = [*exposures, *_rivals(committed, exposures)]
        recordings = read_recordings(self.folder, self.settings.recordings, everyone)
        problems = recordings.problems
        links = consistent(recordings.links, everyone)
        if disagreeing := len(recordings.links) - len(links):
            problems.append(
                "Recordings that differ from their reservation in scope, asset or amount: "
                f"{disagreeing}. Those payments count as unrecorded."
            )
        own_links, skew = links_by_ref(links), self.settings.clock_skew_seconds
        if (seen := observed_skew(everyone, own_links)) > skew + 1:
            problems.append(
                f"An agent's clock is at least {seen} s from the store's, so every window was "
                "widened by that. Correct the clock, or raise clock_skew_seconds."
            )
            skew += seen
        entered = [
            Claim(e.ref, e.amount_atomic, e.created_at, settlement_id_hash(settlement_ids[e.ref]))
            for e in everyone
            if e.ref in settlement_ids
        ]
        claims = consistent([*entered, *claims, *recordings.claims], everyone)
        found: dict[Ref, Finding] = {}
        for asset_id in sorted({e.ref.asset_id for e in exposures}):
            asset = Asset.of(asset_id)
            network = self.settings.networks.get(asset.network, Network())
            cases = []
            for e in (e for e in everyone if e.ref.asset_id == asset_id):
                own = own_links.get(e.ref, ())
                window = window_of(asset, e.created_at, skew, own)
                cases.append(Case(e, window, own, settlement_ids.get(e.ref)))
            question = Question(
                asset=asset,
                cases=cases,
                declared_payers=frozenset(map(asset.spell, network.payers)),
                recorded_payers=frozenset(p for a, p in recordings.payers if a == asset_id),
                skew=skew,
            )
            scan = self._scan(network, question)
            now = now_ms() // 1000
            problems += _shortfalls(question, scan, now)
            findings = judge(
                question,
                scan,
                [link for link in links if link.ref.asset_id == asset_id],
                [claim for claim in claims if claim.ref.asset_id == asset_id],
                now,
            )
            found |= {finding.exposure.ref: finding for finding in findings}
        return [found[e.ref] for e in exposures], list(dict.fromkeys(problems))

    def _scan(self, network: Network, question: Question) -> Scan:
        name = question.asset.network
        table = f'[exposure.networks."{name}"]'
        if not (network.export or network.rpc_url or network.rpc_url_env):
            return Scan("none", f"There is no evidence for {name}. Name a source under {table}.")
        source = f"the export {network.export.path}" if network.export else f"JSON-RPC, {name}"
        if not question.payers:
            return Scan(source, f"No payers are declared. List every wallet under {table}.")
        scan = Scan(source)
        try:
            if network.export:
                from recon.exposure.export import scan_export

                scan_export(self.folder / network.export.path, network.export, question, scan)
            else:
                self._scan_endpoint(network, question, scan)
        except InputError as error:
            return Scan(source, str(error))
        return scan

    def _scan_endpoint(self, network: Network, question: Question, scan: Scan) -> None:
        from recon.exposure.rpc import Rpc, RpcError

        url = network.rpc_url or (self.getenv(network.rpc_url_env or "") or "").strip()
        if not url.startswith(("http://", "https://")):
            raise InputError(f"Set {network.rpc_url_env} to the endpoint's http(s) URL.")
        if question.asset.is_evm:
            from recon.exposure.evm import scan_evm as read
        else:
            from recon.exposure.solana import scan_solana as read
        reading = f"Reading {network_name(question.asset.id)}."
        rpc = Rpc(url, self.settings.endpoint_seconds, lambda s: self.progress(f"{reading} {s}"))
        try:
            read(rpc, question, scan)
        except RpcError as error:
            raise InputError(f"{question.asset.network}: {error}") from None


def _shortfalls(question: Question, scan: Scan, now: int) -> Iterator[str]:
    """What keeps a source from giving verdicts, once for all the payments that it affects."""
    name = question.asset.network
    if scan.failure:
        yield scan.failure
    failed = [*(gap.reason for gap in scan.gaps), *scan.unchecked.values(), *scan.doubts.values()]
    if failed:
        yield f"{name}: part of the evidence is unread. {failed[0]}"
    if (through := scan.final_through) is not None:
        # An export always stops in the past, which matters only once a payment needs more.
        needed = any(through < case.window.usual_end < now for case in question.cases)
        if now > through + scan.finality_seconds and (scan.finality_seconds or needed):
            yield f"{name}: the evidence stops at {utc_text(through)}. Use a newer source."


def _rivals(committed: Sequence[Exposure], exposures: Sequence[Exposure]) -> list[Exposure]:
    """The committed payments near enough in time, and equal in amount, to share a transfer."""
    live = {e.ref for e in exposures}
    hours = {(e.ref.asset_id, e.amount_atomic, e.created_at // 3600) for e in exposures}
    return [
        c
        for c in committed
        if c.ref not in live
        and any(
            (c.ref.asset_id, c.amount_atomic, c.created_at // 3600 + d) in hours for d in (-1, 0, 1)
        )
    ]
