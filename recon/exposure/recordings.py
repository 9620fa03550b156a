"""Read the recorder's JSON Lines files, whoever wrote them."""

import glob
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from recon.exposure.assets import Asset, canonical_id
from recon.exposure.records import Claim, Exposure, Link, Ref
from recon.model.exposure_settings import Instant

DAY_SECONDS = 86_400


class _Line(msgspec.Struct, kw_only=True):
    version: Literal[1]
    reservation_id: Annotated[str, Meta(min_length=1)]
    policy_scope: str
    asset_id: str
    amount_atomic: Annotated[str, Meta(pattern="^[0-9]{1,78}$")]
    payer: str
    pay_to: str
    authorization: str
    signed_at: Instant
    valid_before: int | None = None
    settlement_id_hash: str | None = None


@dataclass
class Recordings:
    links: list[Link] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    # Every wallet seen paying, however long ago, with the id of the asset that it paid in.
    payers: set[tuple[str, str]] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)


def read_recordings(
    folder: Path, patterns: Sequence[str], exposures: Sequence[Exposure]
) -> Recordings:
    """A bad line is reported and passed over: a crash tears one, and losing a link is safe."""
    ids = {exposure.ref.reservation_id for exposure in exposures}
    days = {e.created_at // DAY_SECONDS + shift for e in exposures for shift in (-1, 0, 1)}

    def matters(line: _Line) -> bool:
        return line.reservation_id in ids or line.signed_at.timestamp() // DAY_SECONDS in days

    found = Recordings()
    for pattern in patterns:
        names = sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
        if not names:
            found.problems.append(f"No recording matches {pattern}. Check exposure.recordings.")
        for name in names:
            try:
                _read(folder / name, name, matters, found)
            except OSError as error:
                found.problems.append(
                    f"{name}: {error.strerror}. Its payments count as unrecorded."
                )
    found.links = list(dict.fromkeys(found.links))
    return found


def _read(path: Path, name: str, matters: Callable[[_Line], bool], found: Recordings) -> None:
    decoder = msgspec.json.Decoder(_Line)
    first_fault, faults, wallets = "", 0, set()
    with path.open("rb") as file:
        for number, text in enumerate(file, 1):
            if not text.strip():
                continue
            try:
                line = decoder.decode(text.decode("utf-8-sig"))
                if (line.asset_id, line.payer) in wallets and not matters(line):
                    continue
                link = _link(line)
            except (ValueError, RecursionError) as error:
                first_fault, faults = first_fault or f"line {number}: {error}", faults + 1
                continue
            wallets.add((line.asset_id, line.payer))
            found.payers.add((link.ref.asset_id, link.payer))
            found.links.append(link)
            if digest := line.settlement_id_hash:
                found.claims.append(Claim(link.ref, link.amount_atomic, link.signed_at, digest))
    if faults:
        found.problems.append(
            f"{name}, {first_fault}. Bad lines: {faults}; their payments count as unrecorded."
        )


def _link(line: _Line) -> Link:
    asset, signed_at = Asset.of(line.asset_id), int(line.signed_at.timestamp())
    for name, pattern in (
        ("payer", asset.address_pattern),
        ("pay_to", asset.address_pattern),
        ("authorization", asset.proof_pattern),
    ):
        if not re.fullmatch(pattern, getattr(line, name)):
            raise ValueError(f"{name} is not written as on its chain")
    if not 2000 <= line.signed_at.year < 3000:
        raise ValueError("signed_at is not the time of signing")
    if asset.is_evm and abs((line.valid_before or 0) - signed_at) > DAY_SECONDS:
        raise ValueError("valid_before must be Unix seconds, within a day of signed_at")
    return Link(
        ref=Ref(line.reservation_id, line.policy_scope, canonical_id(line.asset_id)),
        amount_atomic=int(line.amount_atomic),
        payer=asset.spell(line.payer),
        pay_to=asset.spell(line.pay_to),
        authorization=asset.spell(line.authorization),
        signed_at=signed_at,
        valid_before=line.valid_before if asset.is_evm else None,
    )
