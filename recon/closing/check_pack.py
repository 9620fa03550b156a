"""Check this audit pack: python3 check.py [SEAL]

Recomputes the checksum and the seal from the files beside it, with the standard library alone.
Give the seal that was recorded elsewhere at the close: anyone can make a pack that agrees with
itself. For a pack of several periods, give the last one's. Exit status 0 means that all agrees.
"""

import csv
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

ENTRY = "ledger_entry_id transaction_id account amount currency external_ref occurred_at"
TABLES = {
    "entries": ENTRY,
    "notes": "ledger_entry_id corrects memo",
    "settlements": "gateway settlement_line_id external_ref kind amount fee currency reported_at "
    "payout_id original_amount original_currency original_ref",
    "bank": "bank_line_id account amount currency booked_on reference description",
    "in_transit": "break_id gateway bucket external_ref difference currency occurred_at due",
    "decisions": "seq recorded_at body",
    "prior_period": f"seq carried_at who why change version {ENTRY}",
    "sources": "batch feed gateway name sha256",
}
INTEGERS = {"amount", "fee", "original_amount", "difference", "seq", "batch"}
# Text that a spreadsheet would run as a formula is written behind one more apostrophe.
GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")


def text(value: str) -> bytes:
    return b"%d:%s," % (len(value.encode()), value.encode())


def microseconds(value: str) -> int:
    """Of a UTC time such as 2026-09-01 12:00:00.25+00, since 1970."""
    found = re.fullmatch(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(?:\.(\d{1,6}))?\+00", value)
    if not found:
        raise ValueError(f"{value!r} is not a time")
    seconds = int(datetime.fromisoformat(f"{found[1]}+00:00").timestamp())
    return seconds * 10**6 + int((found[2] or "").ljust(6, "0"))


def field(column: str, value: str) -> bytes:
    if column.endswith("_at"):
        return b"%d," % microseconds(value)
    return value.encode() + b"," if column in INTEGERS else text(value)


def rows(folder: Path, table: str) -> Iterator[dict[str, str]]:
    columns = TABLES[table].split()
    with (folder / f"{table}.csv").open(encoding="utf-8", newline="") as file:
        reader = csv.reader(file, strict=True)
        if next(reader, None) != columns:
            raise ValueError(f"{table}.csv has other columns")
        for row in reader:
            if len(row) != len(columns):
                raise ValueError(f"{table}.csv, line {reader.line_num} has other columns")
            yield {name: GUARD.sub("", row[n]) for n, name in enumerate(columns)}


def faults(folder: Path, expected_seal: str) -> Iterator[str]:
    marker = json.loads((folder / "marker.json").read_bytes())
    settings = (folder / "settings.json").read_bytes()
    clearing = {g["clearing_account"] for g in json.loads(settings)["gateways"].values()}
    digests, count = {"settings": hashlib.sha256(settings).hexdigest()}, 0
    net: dict[str, int] = {}
    for table in TABLES:
        digest = hashlib.sha256()
        for row in rows(folder, table):
            digest.update(b"".join(field(*cell) for cell in row.items()) + b"\n")
            count += table == "entries"
            if table == "entries" and row["account"] in clearing:
                net[row["currency"]] = net.get(row["currency"], 0) + int(row["amount"])
        digests[table] = digest.hexdigest()

    found = {"checksum": digests.pop("entries"), "entry_count": count, "net_minor_units": net}
    yield from (
        f"entries.csv does not give {name}" for name in found if found[name] != marker[name]
    )
    yield from (
        f"{name} has changed" for name in digests if digests[name] != marker["digests"][name]
    )

    fields = {name: value for name, value in marker.items() if name != "seal"}
    for group in ("net_minor_units", "digests"):
        fields.update({f"{group}.{name}": value for name, value in fields.pop(group).items()})
    records = (text(name) + text(str(fields[name])) + b"\n" for name in sorted(fields))
    seal = hashlib.sha256(b"".join(records)).hexdigest()
    print(f"checksum {found['checksum']}\nseal     {seal}")
    if seal != marker["seal"]:
        yield "marker.json does not give its seal"
    if expected_seal and seal != expected_seal:
        yield "this is not the pack that was sealed"
    yield from changed_files(folder)


def changed_files(folder: Path) -> Iterator[str]:
    """The report and the schedules are not sealed. Their hashes only show an accident."""
    for name, pattern in (("report", "report.html"), ("schedules", "schedules/*.csv")):
        if files := {f.relative_to(folder).as_posix(): f for f in folder.glob(pattern)}:
            for line in (folder / f"{name}.sha256").read_text().splitlines():
                digest, file = line.split()
                if (
                    file not in files
                    or hashlib.sha256(files[file].read_bytes()).hexdigest() != digest
                ):
                    yield f"{file} has changed"


def faults_of_run(folder: Path, expected_seal: str) -> Iterator[str]:
    markers = {f.parent: json.loads(f.read_bytes()) for f in folder.glob("*/marker.json")}
    if (folder / "marker.json").exists() or not markers:
        yield from faults(folder, expected_seal)
        return
    # From the last period back, since each seal names the one before.
    for period in sorted(markers, key=lambda path: markers[path]["period_start"], reverse=True):
        print(period.name)
        yield from (f"{period.name}: {fault}" for fault in faults(period, expected_seal))
        expected_seal = markers[period]["previous_seal"] or "none"
    yield from changed_files(folder)


if __name__ == "__main__":
    csv.field_size_limit(2**31 - 1)
    try:
        problems = list(faults_of_run(Path(__file__).parent, "".join(sys.argv[1:2]).lower()))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, csv.Error) as error:
        problems = [f"the pack cannot be read: {error!r}"]
    print("\n".join(f"FAILED: {problem}" for problem in problems) or "OK")
    sys.exit(1 if problems else 0)
