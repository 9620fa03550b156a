"""From generated files to a book."""

import shutil
from importlib.util import find_spec
from pathlib import Path

from recon.api import Book, Run, init
from recon.demo.exposures import write_exposure_demo
from recon.demo.generator import Generated
from recon.demo.sample import write_sample
from recon.model.errors import InputError
from recon.model.settings import FILE_NAME

_MARK = ".recon-demo"


def load(made: Generated, folder: Path) -> Book:
    """A book that holds all of a generated company. What it has already is left as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / FILE_NAME).exists():
        shutil.copyfile(made.settings, folder / FILE_NAME)
    book = init(folder)
    held = {Path(name).name for batch in book.ingests() for name in batch.files}
    if made.ledger.name not in held:
        book.ingest_ledger(made.ledger)
    for gateway, path in made.settlements.items():
        if path.name not in held:
            book.ingest_settlements(path, gateway=gateway)
    if made.bank and made.bank.name not in held:
        book.ingest_bank(made.bank)
    if not book.snapshot().manifest.balances:
        for gateway, day, amount, currency in made.balances:
            book.record_balance(day, amount, currency, gateway=gateway)
    return book


def build_demo(folder: Path) -> Run:
    """Make the sample book and run it. An earlier demo keeps what its user has done in it."""
    is_free = not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
    if not is_free and not (folder / _MARK).is_file():
        raise InputError(f"{folder} exists and is not a demo. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).write_text("`recon demo` made this folder, and may write to it again.\n")
    made = write_sample(folder / "exports")
    book = load(made, folder)
    if find_spec("tx402"):
        write_exposure_demo(folder)
    return book.reconcile(made.as_of)
