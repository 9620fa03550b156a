"""Where the analyst is, and what they have filtered and ticked. None of it is kept in the book."""

from dataclasses import dataclass, field
from typing import Any

from recon.review.previews import Preview

PAGE_ROWS = 15


@dataclass(frozen=True)
class Filters:
    """The queue's controls as they were typed. A blank one filters nothing."""

    show: str = "breaks"
    search: str = ""
    bucket: str = ""
    gateway: str = ""
    currency: str = ""
    owner: str = ""
    min_age: str = ""
    max_age: str = ""
    min_amount: str = ""
    max_amount: str = ""
    pattern: str = ""
    sort: str = "age"
    descending: bool = True


@dataclass(frozen=True)
class Place:
    page: str
    arguments: dict[str, Any] = field(default_factory=dict)
    offset: int = 0


@dataclass(frozen=True)
class Notice:
    text: str
    tone: str = "good"
    decision: int | None = None  # which the notice offers to undo


@dataclass(frozen=True)
class Question:
    """An open dialog. It acts on what it showed: ``shown`` must be the same at Confirm."""

    form: str
    target: Any
    about: str
    shown: object
    preview: Preview | None = None


@dataclass
class State:
    trail: list[Place] = field(default_factory=lambda: [Place("overview")])
    filters: Filters = field(default_factory=Filters)
    picked: set[str] = field(default_factory=set)
    walk: list[str] = field(default_factory=list)  # the whole queue, as it was when a row opened
    notice: Notice | None = None
    question: Question | None = None

    @property
    def place(self) -> Place:
        return self.trail[-1]
