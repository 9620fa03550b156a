"""What a word in an export means: by the feed's settings, and then by ``words.toml``."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path


def literal(text: str) -> str:
    """Text as an SQL constant, for the places that are built from a file's header."""
    return "'" + text.replace("\0", "").replace("'", "''") + "'"


@cache
def vocabularies() -> dict[str, dict[str, str]]:
    """Each table of ``words.toml``, from word to meaning."""
    tables = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
    return {
        name: {word: meaning for meaning, words in table.items() for word in words}
        for name, table in tables.items()
    }


def _plain(word: str) -> str:
    """As the macro ``read_word`` has it."""
    letters = unicodedata.normalize("NFD", word.lower().replace("_", " "))
    if letters.isascii():
        return letters
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _regex(word: str) -> str:
    return ".*".join(map(re.escape, word.split("*")))


def _sort_of(item: tuple[str, str]) -> tuple[str, bool]:
    return item[1], "*" in item[0]


class Words:
    """Meanings from several layers, each a setting or the name of a vocabulary. The first wins."""

    def __init__(self, *layers: str | Mapping[str, object]) -> None:
        self.layers = layers

    @cached_property
    def _meanings(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for layer in self.layers:
            for word, meaning in (
                vocabularies()[layer] if isinstance(layer, str) else layer
            ).items():
                found.setdefault(_plain(word), str(meaning))
        return dict(sorted(found.items(), key=lambda item: "*" in item[0]))

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], str]]:
        return [(re.compile(_regex(w)), m) for w, m in self._meanings.items() if "*" in w]

    def meaning(self, word: str) -> str | None:
        word = _plain(word)
        fitting = (meaning for pattern, meaning in self._patterns if pattern.fullmatch(word))
        return self._meanings.get(word) or next(fitting, None)

    def regex(self, *meanings: str) -> str:
        return "|".join(_regex(word) for word, m in self._meanings.items() if m in meanings)

    def sql(self, text: str) -> str:
        """The meaning of an SQL expression, or null."""
        word, cases = f"read_word({text})", []
        for (meaning, is_pattern), items in groupby(self._meanings.items(), key=_sort_of):
            words = [known for known, _ in items]
            if is_pattern:
                test = f"regexp_full_match({word}, {literal('|'.join(map(_regex, words)))})"
            else:
                test = f"list_contains([{', '.join(map(literal, words))}], {word})"
            cases.append(f"WHEN {test} THEN {literal(meaning)}")
        return f"CASE {' '.join(cases)} END"
