"""Settings in the making: those that were given, those that were found, and the open questions."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from recon.model.errors import InputError

Key = tuple[str, ...]


def dotted(key: Key) -> str:
    return ".".join(p if re.fullmatch(r"[\w-]+", p, re.ASCII) else json.dumps(p) for p in key)


def leaves(tables: Mapping[str, Any], above: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in tables.items():
        if isinstance(value, Mapping) and value:
            yield from leaves(value, (*above, name))
        else:
            yield (*above, name), value


def nested(values: Mapping[Key, Any]) -> dict[str, Any]:
    tables: dict[str, Any] = {}
    for key, value in values.items():
        table = tables
        for name in key[:-1]:
            table = table.setdefault(name, {})
            if not isinstance(table, dict):
                raise InputError(f"{dotted(key)} is set, but {name} has a value too. Remove one.")
        if value != {} or key[-1] not in table:
            table[key[-1]] = {} if value == {} else value
    return tables


@dataclass(frozen=True)
class Question:
    """``choices`` are likely answers, and ``form`` stands for any other."""

    key: str
    text: str
    choices: tuple[str, ...]
    form: str

    @property
    def option(self) -> str:
        # Never one of the choices, which would be pasted unread.
        return f"--set {shlex.quote(f'{self.key}={self.form}')}"

    def __str__(self) -> str:
        likely = f" Perhaps {' or '.join(map(repr, self.choices))}." if self.choices else ""
        return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", self.text + likely)


class UnsettledError(InputError):
    """The files leave ``questions`` open. Each is answered by the setting that it names."""

    def __init__(self, questions: Iterable[Question]) -> None:
        self.questions = list(questions)
        self.details = {"questions": [asdict(question) for question in self.questions]}
        super().__init__(
            "The files cannot settle everything, so nothing was made. Run it again with:"
            + "".join(f"\n\n  {q.option}\n      {q}" for q in self.questions)
        )


@dataclass
class Draft:
    given: dict[Key, Any]
    found: dict[Key, Any] = field(default_factory=dict)
    evidence: dict[Key, str] = field(default_factory=dict)
    questions: dict[Key, Question] = field(default_factory=dict)

    @property
    def values(self) -> dict[Key, Any]:
        return self.found | self.given

    def find(self, key: Key, value: object, evidence: str) -> None:
        """What was given stands."""
        if key not in self.given:
            self.found[key], self.evidence[key] = value, evidence

    def ask(self, key: Key, text: str, choices: Iterable[object] = (), form: str = "") -> None:
        if key not in self.given:
            question = Question(dotted(key), text, tuple(map(str, choices)), form or "VALUE")
            self.questions.setdefault(key, question)

    def require_answers(self) -> None:
        if self.questions:
            raise UnsettledError(self.questions.values())
