"""Exposed tx402 payments: what is held, what the chain says, and who resolved what.

Names load on first use, so that an agent which only wants the ``Recorder`` imports little.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from recon.model.errors import InputError

if TYPE_CHECKING:
    from recon.exposure.desk import Desk, Review, open_desk
    from recon.exposure.plans import Decision, Outcome, Plan
    from recon.exposure.recorder import Recorder
    from recon.exposure.records import Finding, Verdict

__all__ = [
    "Decision", "Desk", "Finding", "Outcome", "Plan", "Recorder", "Review", "Verdict", "open_desk",
]  # fmt: skip

_HOMES = {
    "Decision": "plans", "Desk": "desk", "Finding": "records", "Outcome": "plans", "Plan": "plans",
    "Recorder": "recorder", "Review": "desk", "Verdict": "records", "open_desk": "desk",
}  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    except ModuleNotFoundError as error:
        raise InputError(
            f"Exposures need the package {error.name}: pip install '.[tx402]' in the checkout."
        ) from None
