"""The balanced entries that clear items with a mechanical remedy, and the posting of them."""

from collections.abc import Sequence
from datetime import date, datetime
from itertools import groupby

from msgspec.structs import replace

from recon.ledger import Leg, Poster, Transaction, first_open_day
from recon.ledger.lookup import Lookup
from recon.ledger.poster import reversal_key
from recon.matching.result import Result
from recon.matching.story import hold_case_rows
from recon.model.calendars import start_of
from recon.model.errors import InputError
from recon.model.schemas import LEDGER
from recon.model.settings import Settings
from recon.model.sql import Connection, bind, create_table, records
from recon.review import notes
from recon.review.log import Case, Decision, differences, parts_of
from recon.review.notes import steps
from recon.review.view import View, listed

QUERY = "FROM chosen_adjustments"
JOURNAL = (
    f"SELECT {', '.join(LEDGER.columns)} "
    "FROM (SELECT *, adjustment_id AS transaction_id FROM chosen_adjustments)"
)
_TEXT = "VARCHAR"


def load_accounts(result: Result) -> None:
    """Table ``gateway_accounts``: each gateway's clearing and fee accounts."""
    rows = [
        {
            "gateway": name,
            "account": gateway.clearing_account,
            "fee_account": next(iter(gateway.fee_accounts), None),
            "fee_accounts": gateway.fee_accounts,
            "is_monthly": gateway.fees_booked == "monthly",
        }
        for name, gateway in result.snapshot.settings.gateways.items()
    ]
    shape = dict.fromkeys(["gateway", "account", "fee_account"], _TEXT)
    shape |= {"fee_accounts": "VARCHAR[]", "is_monthly": "BOOLEAN"}
    create_table(result.con, "gateway_accounts", rows, shape)


def propose(result: Result) -> None:
    """The table ``adjustable`` and the view ``chosen_adjustments``."""
    con, tables, ledger = result.with_explained(), result.tables, result.snapshot.settings.ledger
    load_accounts(result)
    hold_case_rows(result)
    booked = steps.text("booked_adjustments")
    tables.derived("ledger", "adjustment_entries", booked, tables.parts("ledger"))
    steps.run(con, "adjustable")
    tables.fetch("ledger", "anchor_rows", "other_entries")
    steps.run(
        con,
        "remedies",
        rounding_account=ledger.fx_rounding_account,
        rate_account=ledger.fx_gain_loss_account,
        revenue=result.snapshot.settings.review.revenue_account,
        is_extract=ledger.extract,
        every_adjustment=True,
    )


def sort_ledger(result: Result) -> None:
    """Make the sorted files that a post looks things up in, so that no lock is held meanwhile."""
    lookup = Lookup(result.snapshot)
    lookup.prepare("keys")
    lookup.prepare("charges")


def select(view: View, ids: Sequence[str] | None) -> Connection:
    """The connection, on which ``QUERY`` now gives these adjustments, or all."""
    con = view.prepare(propose)
    create_table(con, "asked_adjustments", [{"id": name} for name in ids or ()], {"id": _TEXT})
    bind(con, every_adjustment=ids is None, first_open_day=first_open_day(view.store.snapshot()))
    return con


def proposed(view: View, ids: Sequence[str] | None) -> list[str]:
    """The cases, of those named, whose adjustments are yet to be booked."""
    con = select(view, ids)
    found = con.execute(f"SELECT DISTINCT break_id, adjustment_id, status {QUERY}").fetchall()
    known = {name for row in found for name in row[:2]} | {
        name for (name,) in con.execute("SELECT adjustment_id FROM booked_adjustments").fetchall()
    }
    known |= {f"brk_{name.split('_')[1]}" for name in known}
    if unknown := sorted(set(ids or ()) - known):
        raise InputError(
            f"There is no adjustment for {listed([repr(name) for name in unknown])}. "
            "`recon adjust` lists those that there are, with their ids."
        )
    wanted = ("proposed",) if ids is None else ("proposed", "pending")
    return [break_id for break_id, _, status in found if status in wanted]


def post(view: View, poster: Poster, cases: Sequence[Case]) -> tuple[str, ...]:
    """Post these cases' adjustments, and return their ids."""
    legs = records(select(view, [case.break_id for case in cases]).execute(QUERY))
    transactions = []
    for key, group in groupby(legs, lambda leg: leg["adjustment_id"]):
        own = list(group)
        if own[0]["status"] != "booked":
            transactions.append(
                Transaction(
                    key,
                    own[0]["occurred_at"],
                    [Leg(x["account"], x["amount"], x["external_ref"], x["currency"]) for x in own],
                    corrects=own[0]["corrects"],
                    memo=own[0]["memo"],
                )
            )
    poster.post(transactions, chart_only=False)
    return tuple(transaction.key for transaction in transactions)


def post_remainders(view: View, poster: Poster, match: Decision) -> Decision:
    """Book what is left of a match, and return it with those entries among its cases."""
    settings, head = view.result.snapshot.settings, view.store.journal.head()
    entries: list[dict[str, object]] = []
    parts: dict[str, int] = {}
    for part in parts_of(match.cases):
        item_at = max(case.occurred_at for case in part)
        at, gateway = _open_time(view, item_at), part[0].gateway
        for currency, difference in differences(part).items():
            if difference:
                key = f"remainder_{head + 1}_{len(entries) + 1}"
                entry = {"id": key, "gateway": gateway, "currency": currency, "at": at}
                entries.append(entry | {"gross": -difference})
                # The match must hold as of a closed period too, where a later entry is not seen.
                parts[key] = part[0].part if at == item_at else -len(entries)
    shape = dict.fromkeys(["id", "gateway", "currency"], _TEXT)
    create_table(view.con, "remainders", entries, shape | {"at": "TIMESTAMPTZ", "gross": "BIGINT"})
    keys = {break_id: key for key, break_id in steps.run(view.con, "remainder").fetchall()}
    added = [
        replace(case, part=parts[keys[case.break_id]])
        for case in notes.read_cases(view.con, "remainder_cases", list(keys))
    ]
    poster.post(
        Transaction(
            keys[case.break_id],
            case.occurred_at,
            remainder_legs(settings, case.gateway, -case.difference, match.account),
            currency=case.currency,
            external_ref=case.external_ref,
            memo="The remainder of a match by hand",
        )
        for case in added
    )
    return replace(match, cases=(*match.cases, *added), transactions=tuple(parts))


def remainder_legs(
    settings: Settings, gateway: str | None, difference: int, account: str | None
) -> list[Leg]:
    """The entry that moves a match's difference off the clearing account."""
    return [
        Leg(settings.gateways[gateway or ""].clearing_account, -difference),
        Leg(account or settings.review.write_off_account, difference),
    ]


def reverse(view: View, poster: Poster, keys: Sequence[str]) -> tuple[str, ...]:
    """Post the negation of what a decision posted, dated with it or on the first open day."""
    held = poster.held([*keys, *(reversal_key(key) for key in keys)])
    opens = _open_time(view, None)
    reversals = [
        Transaction(
            reversal_key(key),
            max(held[key][0].occurred_at, opens),
            [Leg(e.account, -e.amount, e.external_ref, e.currency) for e in held[key]],
            corrects=key,
        )
        for key in keys
        if reversal_key(key) not in held
    ]
    poster.post(reversals, chart_only=False)
    return tuple(reversal.key for reversal in reversals)


def _open_time(view: View, at: datetime | None) -> datetime:
    """``at``, unless its period is closed."""
    snapshot = view.store.snapshot()
    opens = start_of(first_open_day(snapshot) or date(1900, 1, 1), snapshot.settings.zone)
    return max(at or opens, opens)
