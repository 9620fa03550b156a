"""A book whose files arrive in inbox/."""

import json

from click.testing import CliRunner

from recon.cli import main
from tests.scenario import gateway, ledger, new_book

DAY = "2026-09-10"
SOURCES = """
[ledger]
source = "inbox/ledger*.csv"
[gateways.default]
source = "inbox/lines*.csv"
"""


def inbox_book(folder, settings=SOURCES):
    """Its first sale agrees, and both feeds reach ``DAY``."""
    book = new_book(folder, settings)
    (folder / "inbox").mkdir()
    sale(book, 1, day="10")
    return book


def sale(book, number, booked=2900, settled=2900, day="01", reference=None):
    inbox, name = book.folder / "inbox", f"ch_{number}"
    files = {}
    if booked:
        files["ledger"] = ledger(f"t{number} {name} {day} clearing {booked} revenue {-booked}")
    if settled:
        files["lines"] = gateway(f"l{number} {name} {day} charge {settled}")
    for kind, rows in files.items():
        rows = rows.with_columns(rows["external_ref"].replace(name, reference or name))
        rows.write_csv(inbox / f"{kind}{number}.csv")


def call(book, *words, status=0):
    arguments = [*words, "--book", str(book.folder), "--json"]
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return json.loads(done.stdout)


def taken(synced):
    return sorted(name for batch in synced.ingested for name in batch.files)


def failures(synced):
    return [alert.message for alert in synced.alerts if alert.kind == "source_failed"]


def assert_kept_out(secret, book, *said):
    """Of what was said, and of every file that recon wrote."""
    assert not [text for text in said if secret in str(text)]
    files = (
        path for path in book.folder.rglob("*") if path.is_file() and path.name != "recon.toml"
    )
    assert not [path for path in files if secret.encode() in path.read_bytes()]
