"""The settings for reading: a file is read in the way that agrees with the other tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from recon.model.schemas import SCHEMAS
from recon.model.sql import Connection, Steps
from recon.setup.draft import Draft, Key
from recon.setup.exports import Export, view

_steps = Steps(__file__)
_FORMS = {"currency": "CODE", "date_format": "FORMAT", "decimal_mark": "MARK"}
_ASKED = {
    "currency": "Which currency is {} in? It names none",
    "date_format": "In which order does {} write its dates? They can be read in several",
    "decimal_mark": "Which decimal mark does {} use? Its amounts can be read with either",
}
_SLASHED_DATE = re.compile(rb'(?:^|[,;\t"])((\d\d?)/(\d\d?)/(?:19|20)\d\d)(?=[,;\t"])', re.M)
_HEAD_BYTES = 2**18


@dataclass(frozen=True)
class Weighed:
    """One setting of one file. Without ``evidence``, the first of its ``values`` is a guess."""

    file: str
    name: str
    values: list[str]
    evidence: str | None


def weigh(con: Connection, export: Export, exports: Sequence[Export]) -> list[Weighed]:
    """Put the export's best way first, and say how sure each of its tried settings is."""
    names = sorted({name for way in export.ways for name in way.tried} & _FORMS.keys())
    if not names:
        return []
    table, time = export.feed.table, SCHEMAS[export.feed.table].time
    for other in SCHEMAS:
        ways = [w for e in exports if e.feed.table == other != table for w in e.ways]
        view(con, f"other_{other}", other, ways)
    _steps.run(con, "other_amounts")
    scored = []
    for way in export.ways:
        view(con, "tried", table, [way])
        con.execute(f"CREATE OR REPLACE VIEW own AS SELECT *, {time} AS t FROM tried")
        scored.append((_steps.value(con, "agreement"), way))
    scored.sort(key=lambda pair: -pair[0])
    export.ways = [way for _, way in scored]
    (most, best), weighed = scored[0], []
    for name in names:
        values = list(dict.fromkeys(w.tried[name] for w in export.ways if name in w.tried))
        rival = max((n for n, w in scored if w.tried.get(name) != best.tried.get(name)), default=0)
        evidence = f"read so, {most:,} amounts agree with the other files"
        evidence += f", and otherwise {rival:,}" * (len(values) > 1)
        weighed.append(Weighed(export.name, name, values, evidence * (most > 2 * rival) or None))
    if all(own.evidence for own in weighed):  # its other ways must lend no file their support
        export.ways = [best]
    return weighed


def settle(draft: Draft, table: Key, exports: Sequence[Export], weighed: Sequence[Weighed]) -> None:
    """A feed has one value of each setting, so its files must agree on it."""
    for export in exports:  # any bytes are text in some encoding, so a reading proves none
        if encoding := export.ways[0].tried.get("encoding"):
            text = f"In which encoding is {export.name}? It is not UTF-8."
            draft.ask((*table, "encoding"), text, [encoding], "NAME")
    for name, form in _FORMS.items():
        own = [w for w in weighed if w.name == name]
        sure = {w.values[0]: w.evidence for w in own if w.evidence}
        if name == "date_format":
            sure = _date_orders(exports) | sure
        if len(sure) == 1:
            draft.find((*table, name), *sure.popitem())
        elif own:
            files = " and ".join(w.file for w in own[:3])
            text = f"{_ASKED[name].format(files)}, and the other files do not settle it."
            draft.ask((*table, name), text, own[0].values, form)


def _date_orders(exports: Sequence[Export]) -> dict[str, str]:
    """The order that these files prove is kept for a later one, which may end before the 13th."""
    orders: dict[str, str] = {}
    for export in exports:
        with export.file.path.open("rb") as file:
            for text, first, second in _SLASHED_DATE.findall(file.read(_HEAD_BYTES)):
                if int(first) > 12 or int(second) > 12:
                    order = "%d/%m/%Y" if int(first) > 12 else "%m/%d/%Y"
                    orders.setdefault(order, f"{export.name} has the date {text.decode()}")
    return orders
