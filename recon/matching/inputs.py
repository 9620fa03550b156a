"""The facts of a run, other than rows, as tables: settings, calendars, balances and decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from string import Formatter
from typing import Literal

from msgspec.structs import asdict

from recon.matching.work import sql
from recon.model.buckets import BUCKETS, Wording
from recon.model.calendars import DAY, end_of, start_of
from recon.model.money import exponents
from recon.model.schemas import TableName
from recon.model.settings import Settings
from recon.model.sql import Connection, bind, bind_rows, create_table
from recon.store.files import fingerprint
from recon.store.manifest import PENDING, STATEMENT_SHAPE
from recon.store.reported import brought_forward
from recon.store.snapshot import Snapshot

SIDES: tuple[TableName, ...] = ("ledger", "settlements")

# How long a line may wait for its payout: after the start date, too, for lines from before it.
PAYOUT_DAYS = 31
_NO_START = date(1800, 1, 1)
_TEXT, _MONEY = "VARCHAR", "HUGEINT"
_parse = Formatter().parse


@dataclass(frozen=True)
class Ruling:
    """One case of a person's decision. It holds while the case still has this ``state``."""

    decision: int
    outcome: str  # its row in the bridge
    break_id: str
    state: str
    part: int = 0  # the parts of one decision lapse apart
    currency: str | None = None
    gateway_currency: str | None = None  # of a currency mismatch


@dataclass(frozen=True)
class Unmatched:
    """A movement or line that a person has said must not pair by itself."""

    side: Literal["ledger", "gateway"]
    gateway: str
    id: str  # transaction_id or settlement_line_id
    external_ref: str


def pairings(rulings: Sequence[Ruling], unmatched: Sequence[Unmatched]) -> str:
    """A name for the decisions that a run rests on. All others are merely laid over it."""
    return fingerprint([r for r in rulings if r.outcome == "matched_by_hand"], list(unmatched))


def features_of(snapshot: Snapshot) -> list[str]:
    settings = snapshot.settings
    has: dict[str, object] = {
        "a bank": snapshot.manifest.of("bank"),
        "an extract": settings.ledger.extract,
        "summaries": any(gateway.is_summary for gateway in settings.gateways.values()),
        "amounts": any(gateway.match_by == "amount" for gateway in settings.gateways.values()),
        "an opening": any(gateway.opening for gateway in settings.gateways.values()),
    }
    return [feature for feature, present in has.items() if present]


def bind_moment(con: Connection, settings: Settings, as_of: datetime) -> None:
    """The variables and macros that a fresh run and a stored one both need."""
    today = as_of.astimezone(settings.zone).date()
    start = settings.start_date or _NO_START
    bind(
        con,
        as_of=as_of,
        today=today,
        complete_day=today if as_of >= end_of(today, settings.zone) else today - DAY,
        start=start,
        opening_until=start + timedelta(PAYOUT_DAYS),
        payout_days=PAYOUT_DAYS,
        is_extract=settings.ledger.extract,
        bulk_lag_days=min(gateway.max_lag_days for gateway in settings.gateways.values()),
    )
    gateways = sorted(settings.gateways.items())
    bind_rows(con, "summary_gateways", [n for n, g in gateways if g.is_summary], _TEXT)
    bind_rows(con, "amount_gateways", [n for n, g in gateways if g.match_by == "amount"], _TEXT)
    con.execute(
        "SET VARIABLE exponents = map($codes, $decimals::INTEGER[])",
        {"codes": list(exponents()), "decimals": list(exponents().values())},
    )
    stated = [
        code + name
        for name, g in gateways
        for code, o in g.opening.items()
        if o.unbooked_fees or o.gateway_balance is None
    ]
    bind_rows(con, "fees_stated", stated, _TEXT)
    sql.run(con, "macros")
    _load_buckets(con)


def load_gateways(con: Connection, snapshot: Snapshot) -> None:
    gateways = [
        asdict(gateway)
        | {
            "name": name,
            "bank_accounts": sorted(set(gateway.bank_accounts)),
            "fx_tolerance": int(gateway.fx_tolerance_percent * 10**6),
            "through": _through(snapshot, "settlements", name),
        }
        for name, gateway in snapshot.settings.gateways.items()
    ]
    texts = ["name", "clearing_account", "fees_booked", "match_by"]
    shape = dict.fromkeys([*texts, "statement_account"], _TEXT) | {
        "fee_accounts": "VARCHAR[]",
        "bank_accounts": "VARCHAR[]",
        "window_days": "INTEGER",
        "max_lag_days": "INTEGER",
        "hold_days": "INTEGER",
        "expected_every_days": "INTEGER",
        "fx_tolerance": _MONEY,
        "through": "DATE",
    }
    create_table(con, "gateways", gateways, shape)


def load_settings(con: Connection, snapshot: Snapshot, unmatched: Sequence[Unmatched]) -> None:
    settings, ledger = snapshot.settings, snapshot.settings.ledger
    load_gateways(con, snapshot)
    # A ledger that lives in this book, and nowhere else, is never behind.
    is_own = not ledger.external and all(b.posted for b in snapshot.manifest.of("ledger"))
    bind(
        con,
        clearing_accounts=[gateway.clearing_account for gateway in settings.gateways.values()],
        fx_accounts=[ledger.fx_rounding_account, ledger.fx_gain_loss_account],
        ledger_through=date(2999, 12, 31) if is_own else _through(snapshot, "ledger"),
        ledger_every_days=ledger.expected_every_days,
        bank_every_days=settings.bank.expected_every_days,
        bank_through=_through(snapshot, "bank"),
    )
    names = ["side", "gateway", "id", "external_ref"]
    create_table(con, "unmatched", unmatched, dict.fromkeys(names, _TEXT))
    _load_openings(con, snapshot)
    _load_balances(con, snapshot)
    _load_late_parts(con, snapshot)


def load_rulings(con: Connection, rulings: Sequence[Ruling]) -> None:
    shape = dict.fromkeys(["decision", "part"], "BIGINT")
    shape |= dict.fromkeys(["outcome", "break_id", "state", "currency", "gateway_currency"], _TEXT)
    create_table(con, "rulings", rulings, shape)


def load_wordings(con: Connection) -> None:
    """Table ``wordings``: each bucket's sentences, cut at the names of their values."""

    def cut(wording: Wording | None) -> list[object]:
        texts = {"otherwise": wording} if isinstance(wording, str) else wording or {}
        return [
            {"trait": trait, "pieces": [{"text": t, "name": n} for t, n, *_ in _parse(text)]}
            for trait, text in texts.items()
        ]

    rows = [
        {"bucket": name, "explanations": cut(bucket.explanation), "remedies": cut(bucket.remedy)}
        for name, bucket in BUCKETS.items()
    ]
    shape = "STRUCT(trait VARCHAR, pieces STRUCT(text VARCHAR, name VARCHAR)[])[]"
    create_table(con, "wordings", rows, {"bucket": _TEXT, "explanations": shape, "remedies": shape})


def _load_buckets(con: Connection) -> None:
    rows = [
        {
            "bucket": name,
            "is_open": bucket.state != "final",
            "is_waiting": bucket.state == "waiting",
            "is_break": bucket.state == "break",
            "is_case": bucket.explanation is not None,
            "agrees": bucket.agrees,
            "stands_alone": bucket.stands_alone,
            "cancels": bucket.cancels,
        }
        for name, bucket in BUCKETS.items()
    ]
    create_table(con, "known_buckets", rows, dict.fromkeys(rows[0], "BOOLEAN") | {"bucket": _TEXT})


def _through(snapshot: Snapshot, table: TableName, gateway: str | None = None) -> date | None:
    batches = [batch for batch in snapshot.manifest.of(table) if batch.gateway == gateway]
    stated = sorted(((b.through, b.id) for b in batches if b.through), reverse=True)
    return next((day for day, batch in stated if _had_come(snapshot, day, batch)), None)


def _had_come(snapshot: Snapshot, day: date, batch: int) -> bool:
    """No file can be complete to a day that lay ahead when it was ingested."""
    ((ingested_at,),) = snapshot.journal.execute("SELECT at FROM events WHERE seq = ?", (batch,))
    return start_of(day, snapshot.settings.zone) <= datetime.fromisoformat(ingested_at)


def _load_openings(con: Connection, snapshot: Snapshot) -> None:
    settings, manifest = snapshot.settings, snapshot.manifest
    _, brought = brought_forward(settings, manifest)
    eve = (settings.start_date or _NO_START) - DAY
    openings, items = [], []
    for name, gateway in settings.gateways.items():
        for number, item in enumerate(gateway.opening_items, 1):
            items.append(asdict(item) | {"gateway": name, "number": number, "day": item.date})
        for currency, opening in gateway.opening.items():
            place = {"gateway": name, "currency": currency}
            reported = brought.get((gateway.clearing_account, currency))
            openings.append(asdict(opening) | place | {"reported": reported})
            if opening.held:
                hold = {"side": "gateway", "kind": "hold", "amount": -opening.held, "number": 0}
                items.append(hold | place | {"day": eve})
    amounts = dict.fromkeys(
        ["gateway_balance", "ledger_balance", "unbooked_fees", "reported"], _MONEY
    )
    create_table(con, "openings", openings, {"gateway": _TEXT, "currency": _TEXT} | amounts)
    shape = dict.fromkeys(["side", "gateway", "external_ref", "kind", "currency"], _TEXT)
    create_table(
        con,
        "opening_items",
        items,
        shape | {"amount": "BIGINT", "day": "DATE", "number": "INTEGER"},
    )


def _load_balances(con: Connection, snapshot: Snapshot) -> None:
    manifest = snapshot.manifest
    # Some reports count from zero whatever came before, so an opening of zero says nothing.
    latest = {
        (account, currency): {"first_day": report.first_day, "opening": amount}
        for report in manifest.reports
        for account, currency, amount in report.openings
    }
    rows = [{"account": a, "currency": c} | row for (a, c), row in latest.items() if row["opening"]]
    shape = {"account": _TEXT, "currency": _TEXT, "first_day": "DATE", "opening": _MONEY}
    create_table(con, "latest_openings", rows, shape)
    statements = [
        vars(statement)
        | {"gateway": batch.gateway, "has_ended": _had_come(snapshot, statement.last_day, batch.id)}
        for batch in (*manifest.of("settlements"), *manifest.of("bank"))
        for statement in batch.statements
    ]
    shape = STATEMENT_SHAPE | {"gateway": _TEXT, "has_ended": "BOOLEAN"}
    create_table(con, "statements", statements, shape)
    reported = [
        asdict(b) for b in manifest.balances.values() if b.gateway in snapshot.settings.gateways
    ]
    shape = {"gateway": _TEXT, "currency": _TEXT, "day": "DATE", "amount": _MONEY}
    create_table(con, "typed_balances", reported, shape)


def _load_late_parts(con: Connection, snapshot: Snapshot) -> None:
    """Each part that came after a close, with the last day that was closed by then."""
    closes = snapshot.journal.events("close", upto=snapshot.seq)
    came = {b.part.number: b.id for b in snapshot.manifest.batches.values() if b.part}
    rows = [
        {"part": part, "closed_to": max(ends)}
        for part, seq in (came | {PENDING: snapshot.seq + 1}).items()
        if (ends := [close.body["period_end"] for close in closes if close.seq < seq])
    ]
    create_table(con, "late_parts", rows, {"part": "BIGINT", "closed_to": "DATE"})
