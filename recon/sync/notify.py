"""One message to each address that has news waiting, through Apprise."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from recon.api.page import as_text, counted
from recon.matching.stored import Alert
from recon.model.buckets import label_of
from recon.model.errors import InputError
from recon.model.money import format_money
from recon.sync import environment
from recon.sync.state import News, State

DEADLINE_SECONDS = 60
_MOST_LISTED = 10
_MOST_CHARACTERS = 400
# What chat services act on even in plain text: @everyone, <!channel>, <at>, [words](link).
_ACTIVE = re.compile(r"(?<!\w)@|<(?=[!#]|at>|https?:)|\](?=\()")


def queue(state: State, entries: list[str], news: News) -> None:
    """Add the news to what each address has yet to hear."""
    state.unsent = {
        key: [waiting.then(news) for waiting in state.unsent.get(key, ())]
        for key in map(_key, entries)
    }


def send(state: State, entries: list[str], company: str, book: Path) -> tuple[int, list[Alert]]:
    """How many messages went out, and an alert for each address that could not be told."""
    sent, failures = 0, []
    for number, written in enumerate(entries, 1):
        # An address may hold a token anywhere, so only a variable's name is ever shown.
        name = f"notify {written if re.fullmatch(r'[$][{]?[A-Z_0-9]+[}]?', written) else number}"
        try:
            senders = _senders(written)
        except InputError as error:
            failures.append(Alert("notify_failed", f"{name}: {error}"))
            continue
        waiting = state.unsent[_key(written)]
        waiting += [News(state.found) for _ in senders[len(waiting) :]]  # new: tell what is open
        del waiting[len(senders) :]
        for place, (sender, news) in enumerate(zip(senders, list(waiting), strict=True)):
            if not (news.new or news.cleared):
                continue
            if sender.notify(
                title=_inert(f"{company}: {_headline(news)}"),
                body="\n".join(map(_inert, _lines(news))),
                notify_type="warning" if news.new else "success",
                body_format="text",
                timeout=DEADLINE_SECONDS,
            ):
                sent, waiting[place] = sent + 1, News()
                state.save(book)
            else:
                problem = f"{sender[0].service_name} did not take the message"
                remedy = "Check the address; the next sync sends it again."
                failures.append(Alert("notify_failed", f"{name}: {problem}. {remedy}"))
    return sent, failures


def _senders(written: str) -> list[Any]:
    from apprise import Apprise, OverflowMode

    addresses = Apprise()
    if not addresses.add(environment.expanded(written)):
        raise InputError("it is not an Apprise address, such as slack://... or mailtos://...")
    is_literal = "$" not in written
    if environment.holds_secret(written) or (
        is_literal and addresses.urls() != addresses.urls(True)
    ):
        raise environment.written_secret()
    for service in addresses:
        service.overflow_mode = OverflowMode.TRUNCATE  # one message, and never too long to be taken
    return [Apprise(service) for service in addresses]


def _key(written: str) -> str:
    return hashlib.sha256(written.encode()).hexdigest()[:16]


def _headline(news: News) -> str:
    counts = (
        (len(news.new.breaks), "new break"),
        (len(news.new.alerts), "new alert"),
        (len(news.cleared.breaks), "cleared break"),
        (len(news.cleared.alerts), "cleared alert"),
    )
    return ", ".join(counted(count, noun) for count, noun in counts if count)


def _lines(news: News) -> Iterator[str]:
    cleared = [
        label_of(alert["kind"]) + about.removeprefix(alert["kind"])
        for about, alert in news.cleared.alerts.items()
    ]
    sections = {
        "New alerts": [f"{label_of(a['kind'])}: {a['message']}" for a in news.new.alerts.values()],
        "New breaks": list(map(break_line, news.new.breaks.values())),
        "Cleared": [*cleared, *map(break_line, news.cleared.breaks.values())],
    }
    for title, lines in sections.items():
        if lines:
            yield f"{title}:"
            yield from (f"- {line}" for line in lines[:_MOST_LISTED])
        if len(lines) > _MOST_LISTED:
            yield f"- and {len(lines) - _MOST_LISTED:,} more"


def break_line(row: dict[str, Any]) -> str:
    has_amount = row["difference"] is not None and row["currency"]
    amount = format_money(row["difference"], row["currency"]) if has_amount else None
    gateway = None if row["gateway"] == "default" else row["gateway"]
    reference = (row["external_ref"] or row["break_id"])[:100]
    return f"{reference}: {', '.join(filter(None, (label_of(row['bucket']), amount, gateway)))}"


def _inert(text: str) -> str:
    line = " ".join(as_text([text]).split())
    line = line if len(line) <= _MOST_CHARACTERS else f"{line[:_MOST_CHARACTERS]}..."
    return _ACTIVE.sub("\\g<0>\N{ZERO WIDTH SPACE}", line)
