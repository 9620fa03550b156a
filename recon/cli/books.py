"""Commands that change which rows a book holds."""

from dataclasses import asdict
from pathlib import Path

import click

import recon
from recon.cli.common import Outcome, answers, book_option

gateway_option = click.option("--gateway", metavar="NAME", help="Needed if the book has several.")


@click.command()
@click.argument("table", type=click.Choice(["ledger", "settlements", "bank"]))
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@gateway_option
@click.option("--through", metavar="DATE", help="The feed is complete to this date.")
@click.option("--supersede", is_flag=True, help="Let rows replace held ones that differ.")
@book_option
@answers
def ingest(
    table: str,
    files: tuple[str, ...],
    gateway: str | None,
    through: str | None,
    supersede: bool,
    folder: Path,
) -> Outcome:
    """Take in files, as one batch.

    FILE may be a glob or, for the ledger, a postgresql:// URL.
    """
    book = recon.open(folder)
    if table == "settlements":
        done = book.ingest_settlements(files, gateway=gateway, through=through, supersede=supersede)
    elif gateway:
        raise recon.InputError(f"All gateways share the {table}. Leave --gateway out.")
    else:
        take = book.ingest_ledger if table == "ledger" else book.ingest_bank
        done = take(files, through=through, supersede=supersede)
    return Outcome(asdict(done), str(done))


@click.command()
@book_option
@answers
def batches(folder: Path) -> Outcome:
    """List the batches that the book holds."""
    book = recon.open(folder)
    return Outcome({"batches": [asdict(batch) for batch in book.ingests()]}, str(book))


@click.command()
@click.argument("batch", type=int)
@book_option
@answers
def retract(batch: int, folder: Path) -> Outcome:
    """Take a batch back. The journal keeps both events."""
    from recon.api.page import as_text

    done = recon.open(folder).retract(batch)
    retracted = f"Retracted batch {batch}, {done.table} from {done.origin}."
    return Outcome(asdict(done), as_text([retracted, *done.notes]))


# Unknown options pass, so that a negative amount is not taken for one.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("day", metavar="DATE")
@click.argument("amount")
@click.argument("currency")
@click.option("--minor", "is_minor", is_flag=True, help="AMOUNT is in minor units: 2813.")
@gateway_option
@book_option
@answers
def balance(
    day: str, amount: str, currency: str, is_minor: bool, gateway: str | None, folder: Path
) -> Outcome:
    """Record a gateway's own balance at the end of a day.

    AMOUNT is in major units, with its decimals: 28.13, or 5000.00.
    """
    from recon.model.money import format_money, typed_to_minor

    minor = typed_to_minor(amount, currency)
    is_whole = "." not in amount
    if is_minor and not is_whole:
        raise recon.InputError(f"{amount} is not in whole minor units. Leave --minor out.")
    if is_minor:
        minor = int(amount)
    elif is_whole and minor != int(amount):
        code = currency.strip().upper()
        major, small = format_money(minor, code), format_money(int(amount), code)
        raise recon.InputError(
            f"{amount} may mean {major} or {small}. For the first write "
            f"{major.split()[0].replace(',', '')}, and for the second add --minor."
        )
    kept = recon.open(folder).record_balance(day, minor, currency, gateway=gateway)
    return Outcome(
        {
            "gateway": kept.gateway,
            "date": kept.day,
            "currency": kept.currency,
            "amount": kept.amount,
        },
        f"Recorded a balance of {format_money(kept.amount, kept.currency)} at the {kept.gateway} "
        f"gateway on {kept.day}.",
    )
