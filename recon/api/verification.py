"""What ``book.verify`` found, for programs and for people."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from recon.api.closing_status import changes_table
from recon.api.page import Block, Page, counted
from recon.closing.changes import Changes, late_changes
from recon.closing.records import carries_of, closed_periods, closes_of
from recon.closing.verify import Checked, check_files, compare, recompute
from recon.model.errors import DamagedBookError, InputError
from recon.store import ingest
from recon.store.inputs import Inputs
from recon.store.store import Store


@dataclass(frozen=True, repr=False)
class Verification(Page):
    """``changes`` are the book's own since its closes; ``differences`` are the export's."""

    periods: list[Checked]
    faults: list[str]
    changes: Changes
    differences: Changes | None
    carried: int

    @property
    def ok(self) -> bool:
        faults = self.faults or any(checked.faults for checked in self.periods)
        return not (faults or self.changes or self.differences)

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "periods": [c.marker.to_dict() | {"faults": c.faults} for c in self.periods],
            "faults": self.faults,
            "changes": asdict(self.changes),
            "carried": self.carried,
            "against": None if self.differences is None else asdict(self.differences),
        }

    def blocks(self) -> list[Block]:
        closed = counted(len(self.periods), "closed period")
        blocks: list[Block] = [f"{'Verified' if self.ok else 'Not verified'}: {closed}."]
        blocks += self.faults
        for checked in self.periods:
            marker = checked.marker
            intact = f"{counted(marker.entry_count, 'entry')} give seal {marker.seal}"
            blocks.append(f"{marker.period}: {' '.join(checked.faults) or intact}")
        if self.carried:
            blocks.append(f"Changed later and carried forward: {counted(self.carried, 'entry')}.")
        if self.changes:
            blocks += [
                changes_table("Changed in the book since the close", self.changes),
                "Next: `recon retract BATCH` if that was a mistake, or `recon carry --why REASON`.",
            ]
        if self.differences:
            blocks.append(changes_table("Changed in the export", self.differences))
        elif self.differences is not None:
            blocks.append("The export holds the same entries for them.")
        return blocks


def verify_book(store: Store, period: str | None, against: Inputs | None) -> Verification:
    snapshot = store.snapshot()
    closes = closed_periods(snapshot, period) if period else closes_of(snapshot)
    if against is not None and not closes:
        raise InputError("No period is closed, so there is nothing to hold the export against.")
    faults, late, differences = [], Changes(), None
    try:
        snapshot = ingest.current(store)
        check_files(snapshot)
        late = late_changes(store, snapshot, cached=False)
        if against is not None:
            differences = compare(store, snapshot, closes, against)
    except DamagedBookError as error:
        faults.append(str(error))
    periods = [recompute(store, close) for close in closes]
    carried = sum(carry.entry_count for carry in carries_of(snapshot))
    return Verification(periods, faults, late, differences, carried)
