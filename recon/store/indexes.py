"""The narrow files kept beside each part, so that most work never reads a row's text.

``ids`` finds rows already held. ``index`` has a row for each transaction or line, sorted by the
key of its reference. ``links`` ties keys that must be judged together. ``totals`` sums by day.
``nodes`` finds a transaction's legs where they lie apart.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial, reduce
from itertools import pairwise
from operator import or_
from pathlib import Path

from recon.model.calendars import epoch_us
from recon.model.money import exponents
from recon.model.schemas import KINDS, SCHEMAS, TableName
from recon.model.settings import Settings
from recon.model.sql import Steps, bind_rows
from recon.store.manifest import Part
from recon.store.tables import Tables, scan

_steps = Steps(__file__)
LEGS_A_SLICE = 1_228_800
_SLICES_AT_ONCE = 10
_MOST_SHARES = 4
_BITS = 61  # the next one marks every clearing account


def ids_view(tables: Tables, table: TableName, name: str, parts: Sequence[Part]) -> None:
    def path_of(part: Part) -> Path:
        return tables.derive(table, part, "ids", _steps.text("ids"), id_column=SCHEMAS[table].id)

    tables.derived(table, name, parts, path_of, position="file_row_number")


def scattered_view(tables: Tables) -> None:
    """View ``scattered_legs``, which the macro ``legs_of`` needs."""
    parts = [part for part in tables.parts("ledger") if part.scattered]
    path_of = partial(tables.derive, "ledger", name="nodes", query=_steps.text("nodes"))
    tables.derived("ledger", "scattered_legs", parts, path_of, position="file_row_number")


def index_view(
    tables: Tables, table: TableName, name: str, parts: Sequence[Part], *, live: bool = True
) -> None:
    path_of = partial(_index, tables, table)
    tables.derived(table, name, parts, path_of, position="position", live=live)


def links_view(tables: Tables, table: TableName, name: str, parts: Sequence[Part]) -> None:
    def path_of(part: Part) -> Path:
        def prepare() -> None:
            source = scan(tables.con, "part_index_files", [_index(tables, table, part)])
            tables.con.execute(f"CREATE OR REPLACE VIEW part_index AS FROM {source}")

        query = _steps.text(f"{table}_links")
        if table != "ledger":
            return tables.derive(table, part, "links", query, prepare=prepare)
        banks = sorted(gateway.bank_account for gateway in tables.settings.gateways.values())
        roles = _roles(tables.settings)
        return tables.derive(
            table, part, "links", query, prepare=prepare, depends_on=roles, bank_accounts=banks
        )

    tables.derived(table, name, parts, path_of, position="position")


def totals_view(
    tables: Tables,
    table: TableName,
    name: str,
    parts: Sequence[Part],
    as_of: datetime | None = None,
) -> None:
    """Sums of the live rows to ``as_of``. Only a part that spans that instant is read again."""
    query, limit = _steps.text(f"{table}_totals"), epoch_us(as_of) if as_of else 2**62
    whole = [part for part in parts if part.last_us <= limit]
    cut = [part for part in parts if part.first_us <= limit < part.last_us]
    tables.derived(
        table,
        f"{name}_whole",
        whole,
        lambda part: tables.derive(table, part, "totals", query, live=True, upto_us=2**62),
    )
    con = tables.con
    con.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT * EXCLUDE (part) FROM {name}_whole")
    for part in cut:
        tables.rows(table, "part_rows", [part])
        con.execute("SET VARIABLE upto_us = $limit", {"limit": limit})
        con.execute(f"INSERT INTO {name} SELECT *, $feed FROM ({query}\n)", {"feed": part.gateway})


def _index(tables: Tables, table: TableName, part: Part) -> Path:
    roles = _roles(tables.settings) if table == "ledger" else {}

    def prepare() -> None:
        con = tables.con
        tables.rows("settlements", "part_payouts", [] if roles else [part], live=False)
        bind_rows(con, "currencies", currency_numbers(), "VARCHAR")
        _steps.run(con, "index_types", kinds=list(KINDS))
        if roles:
            _group_legs(tables, part, roles)

    query = _steps.text(f"{table}_index")
    recipe = roles, _steps.text("ledger_transactions"), currency_numbers(), _shares(part)
    path = tables.derive(table, part, "index", query, prepare=prepare, depends_on=recipe)
    if roles and part.count > _SLICES_AT_ONCE * LEGS_A_SLICE:
        tables.con.execute("DROP TABLE IF EXISTS grouped_legs")
    return path


def currency_numbers() -> list[str]:
    """The currencies in the order of the indexes' ``currency_no``, which joins faster than text."""
    return list(exponents())


def _shares(part: Part) -> int:
    """Legs that lie apart are shared out by hash, and each share reads the whole file."""
    is_shared = part.scattered and part.count > LEGS_A_SLICE
    return min(part.count // (3 * LEGS_A_SLICE) + 1, _MOST_SHARES) if is_shared else 0


def _group_legs(tables: Tables, part: Part, roles: dict[str, object]) -> None:
    """View ``part_transactions``. Grouping a slice at a time keeps the hash table small."""
    con, shares = tables.con, _shares(part)
    tables.rows("ledger", "part_rows", [part], live=False)
    _steps.run(con, "ledger_transactions", **roles)
    slices = [(0, part.count, share, shares) for share in range(shares)]
    if not shares:
        marks = range(LEGS_A_SLICE, part.count, LEGS_A_SLICE)
        cuts = {_steps.value(con, "slice_start", near=near) for near in marks} - {None}
        slices = [(*cut, 0, 1) for cut in pairwise([0, *sorted(cuts), part.count])]
    queries = [f"FROM transactions_of{numbers}" for numbers in slices]
    if part.count > _SLICES_AT_ONCE * LEGS_A_SLICE:  # each slice of a union holds some memory
        con.execute(f"CREATE OR REPLACE TABLE grouped_legs AS {queries[0]}")
        for query in queries[1:]:
            con.execute(f"INSERT INTO grouped_legs {query}")
        queries = ["FROM grouped_legs"]
    con.execute(f"CREATE OR REPLACE VIEW part_transactions AS {' UNION ALL '.join(queries)}")


def _roles(settings: Settings) -> dict[str, object]:
    """What each account means to the index, as bits that one ``bit_or`` gathers.

    Each clearing account and each fee account has a bit, and a gateway allows its own. Bit 0, which
    none allows, marks what always needs the full rules; so it serves when the bits run out too.
    """
    gateways = [settings.gateways[name] for name in sorted(settings.gateways)]
    clearing = [gateway.clearing_account for gateway in gateways]
    fees = sorted({account for gateway in gateways for account in gateway.fee_accounts})
    flags = {account: 2 << n if n < _BITS else 1 for n, account in enumerate(fees + clearing)}
    flags |= {account: flags[account] | 2 << _BITS for account in clearing}
    special = (settings.ledger.fx_rounding_account, *(g.bank_account for g in gateways))
    flags |= {account: flags.get(account, 0) | 1 for account in special}

    def mask(accounts: Iterable[str]) -> int:
        return reduce(or_, (flags[account] for account in accounts), 0) & ~1

    return {
        "accounts": list(flags),
        "flags": list(flags.values()),
        "clearing_flags": mask(clearing),
        "fee_flags": mask(fees),
        "gateway_flags": [mask([account]) for account in clearing],
        "allowed_flags": [mask([g.clearing_account, *g.fee_accounts]) for g in gateways],
    }
