"""The narrow files kept beside each part, so that most work never reads a row's text.

``ids`` finds rows already held. ``index`` has a row for each transaction or line, sorted by the
key of its reference. ``links`` ties keys that must be judged together. ``totals`` sums by day.
"""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from recon.model.calendars import epoch_us
from recon.model.schemas import SCHEMAS, TableName
from recon.model.settings import Settings
from recon.model.sql import Steps, bind_rows
from recon.store.manifest import Part
from recon.store.tables import Tables, scan

_steps = Steps(__file__)
_FEE_BITS = 62


def ids_view(tables: Tables, table: TableName, name: str, parts: Sequence[Part]) -> None:
    def path_of(part: Part) -> Path:
        return tables.derive(table, part, "ids", _steps.text("ids"), id_column=SCHEMAS[table].id)

    tables.derived(table, name, parts, path_of, by_row=True)


def index_view(
    tables: Tables, table: TableName, name: str, parts: Sequence[Part], *, live: bool = True
) -> None:
    tables.derived(table, name, parts, lambda p: _index(tables, table, p), by_row=True, live=live)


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

    tables.derived(table, name, parts, path_of, by_row=True)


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
    query = _steps.text(f"{table}_index")
    if table != "ledger":
        return tables.derive(table, part, "index", query)
    roles = _roles(tables.settings)
    shape = {"account": "VARCHAR", "gateway_no": "SMALLINT", "flag": "BIGINT", "allows": "BIGINT"}
    return tables.derive(
        table,
        part,
        "index",
        query,
        prepare=lambda: bind_rows(tables.con, "roles", roles, shape),
        depends_on=roles,
    )


def _roles(settings: Settings) -> list[dict[str, object]]:
    """What each account means to the index.

    Each fee account has a bit of ``flag``, and a clearing account ``allows`` its gateway's. Bit 0,
    which none allows, marks the accounts whose transactions always need the full rules.
    """
    gateways = [settings.gateways[name] for name in sorted(settings.gateways)]
    fee_accounts = sorted({account for gateway in gateways for account in gateway.fee_accounts})
    flags = {account: 2 << n if n < _FEE_BITS else 1 for n, account in enumerate(fee_accounts)}
    flags |= dict.fromkeys(
        (settings.ledger.fx_rounding_account, *(g.bank_account for g in gateways)), 1
    )
    roles: dict[str, dict[str, object]] = {a: {"flag": flag} for a, flag in flags.items()}
    for number, gateway in enumerate(gateways):
        allows = sum({flags[account] for account in gateway.fee_accounts} - {1})
        roles[gateway.clearing_account] = {"gateway_no": number, "allows": allows}
    return [{"account": account} | role for account, role in roles.items()]
