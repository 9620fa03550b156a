"""Gateway lines whose word for their kind is not known, and the setting that classes them."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from recon.model.money import format_money
from recon.model.schemas import KINDS
from recon.model.sql import Steps, create_table
from recon.sources.reading import shown
from recon.store.manifest import Batch
from recon.store.snapshot import Snapshot
from recon.store.tables import Tables

CHOICES = f"KIND is {', '.join(KINDS[:-1])} or {KINDS[-1]}."

_steps = Steps(__file__)


@dataclass(frozen=True)
class UnclassedWord:
    word: str
    currency: str
    rows: int
    amount: int
    setting: str


def words_of(batch: Batch) -> list[UnclassedWord]:
    rows, amounts = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for source in batch.sources:
        for found in source.unclassed:
            rows[found.word, found.currency] += found.rows
            amounts[found.word, found.currency] += found.amount
    return [UnclassedWord(*key, n, amounts[key], _setting(key[0])) for key, n in rows.most_common()]


def possible_payouts(snapshot: Snapshot, tables: Tables, as_of: datetime) -> Iterator[str]:
    """A message a word. A payout that is kept as an adjustment is never held against the bank."""
    words = [
        {"gateway": batch.gateway, "word": found.word}
        for batch in snapshot.manifest.of("settlements")
        for source in batch.sources
        for found in source.unclassed
        if found.may_be_payout
    ]
    if not words:
        return
    create_table(tables.con, "unclassed_words", words, dict.fromkeys(words[0], "VARCHAR"))
    tables.rows("settlements", "classed_lines")
    for found in _steps.rows(tables.con, "possible_payouts", unclassed_until=as_of):
        sums = ", ".join(format_money(s["amount"], s["currency"]) for s in found["sums"])
        yield (
            f"The {found['gateway']} gateway has {found['rows']:,} line{'s' * (found['rows'] != 1)}"
            f" of the unknown kind {shown(found['word'])}, for {sums}. If that is a payout, nothing"
            f" holds it against the bank. Under {table_of(found['gateway'])}, set "
            f"{_setting(found['word'])}. {CHOICES}"
        )


def table_of(gateway: str | None) -> str:
    return f"[gateways.{_key(gateway or '')}]"


def _setting(word: str) -> str:
    return f'kinds.{_key(word)} = "KIND"'


def _key(text: str) -> str:
    return text if re.fullmatch(r"[\w-]+", text, re.ASCII) else json.dumps(text, ensure_ascii=False)
