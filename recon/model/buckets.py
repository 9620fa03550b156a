"""The table of buckets in buckets.toml, which the matcher, the review and the pages all read."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

Wording = str | dict[str, str]  # one sentence, or one for each trait of a case


class Bucket(Struct, frozen=True, forbid_unknown_fields=True):
    state: Literal["final", "waiting", "listed", "break"]
    agrees: bool = False
    stands_alone: bool = False
    cancels: bool = False
    matches_with: str | None = None
    label: str | None = None
    meaning: str | None = None
    explanation: Wording | None = None
    remedy: Wording | None = None


BUCKETS = msgspec.toml.decode(
    Path(__file__).with_suffix(".toml").read_bytes(), type=dict[str, Bucket]
)


def label_of(name: str) -> str:
    """A bucket, or any other code such as an alert's kind, in words."""
    words = name.replace("_", " ").capitalize().replace("Fx ", "FX ")
    return (name in BUCKETS and BUCKETS[name].label) or words
