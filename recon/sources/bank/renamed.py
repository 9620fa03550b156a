"""OFX has no opening balance, so no sum shows that a download repeats lines under new ids."""

from recon.model.errors import InputError
from recon.model.money import format_money
from recon.model.sql import Connection, Steps, records
from recon.sources.reading import shown

_STEPS = Steps(__file__)


def refuse_renamed(con: Connection, listed: str) -> None:
    """``listed`` is a query for the lines of several downloads, as sql/renamed.sql wants them."""
    query = f"WITH listed AS ({listed}) FROM ({_STEPS.text('renamed')}\n)"
    for found in records(con.execute(query)):
        earlier, later = (
            f"{shown(line['words'])} ({line['source_file']}, line {line['source_row']})"
            for line in (found["earlier"], found["later"])
        )
        amount = format_money(found["amount"], found["currency"])
        raise InputError(
            f"{earlier} and {later} are both {amount} on {found['booked_on']}, in different "
            "downloads. They may be two transactions, or one whose FITID or text the bank has "
            "changed. Download those days whole, as one statement. If that is refused too, retract "
            "the earlier batch first, and let later downloads start on a new day."
        )
