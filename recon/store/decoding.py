"""One pass over stored rows, in Polars: it checks their text and writes their narrow indexes.

The indexes hold hashes in place of text. `ref_hash` finds a reference's rows, and is 0 for none.
`ref_check` is a second hash, of the reference with its gateway and currency. Rows that agree in
both are taken to have the same three.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import polars as pl
from polars import col

from recon.model.schemas import SCHEMAS, TableName
from recon.model.settings import Settings
from recon.sources.limits import CELL_CHARACTERS
from recon.store.manifest import Part

_TYPES = {"VARCHAR": pl.String, "BIGINT": pl.Int64}
_LISTED = ("currency", "original_currency", "kind")  # their readers hold these to a list of words
_PAIRED = {"ledger": ("movements", "gross"), "settlements": ("index", "amount")}


@dataclass(frozen=True)
class Days:
    """A day, counted from 1970, and the instants at which the next ones begin for the book."""

    first: int
    midnights_us: Sequence[int]

    def of(self, instant_us: pl.Expr) -> pl.Expr:
        begun = pl.lit(pl.Series(self.midnights_us, dtype=pl.Int64))
        count = begun.search_sorted(instant_us, side="right")
        return (count.cast(pl.Int32) + self.first).cast(pl.Date)


def hashed(text: pl.Expr) -> pl.Expr:
    """Even, which leaves the matcher a bit for the direction."""
    return (text.hash(1) & (2**64 - 2)) * text.is_not_null()


def hashes_of(texts: Sequence[str | None]) -> list[int]:
    return pl.select(hashed(pl.lit(pl.Series(texts, dtype=pl.String)))).to_series().to_list()


def decode(
    table: TableName,
    parts: Mapping[Part, Path],
    settings: Settings,
    days: Days,
    targets: Mapping[str, Path],
) -> None:
    """Write ``index``, one row a row; ``checks``, one row; and for a ledger ``movements``."""
    schema = SCHEMAS[table]
    scans = [_scan(table, part, path) for part, path in parts.items()]
    rows = pl.concat(scans or [_completed(table, pl.LazyFrame(schema={"row_id": pl.Int64}), ())])
    texts = {name for part in parts for name in part.columns if name not in _LISTED}
    untidy = [_is_untidy(col(name)) for name in texts if schema.columns.get(name) == "VARCHAR"]
    rows = rows.with_columns(
        id_hash=hashed(col(schema.id)), is_untidy=pl.any_horizontal(False, *untidy)
    )
    imbalance = pl.lit(0)
    if table == "ledger":
        rows = _legs(rows, settings).cache()
        index = rows.select("row_id", "id_hash", "transaction_hash", "ref_hash", "corrects_hash")
        files = {"index": index, "movements": _movements(rows, days)}
        # If every transaction sums to zero in each currency, so does any weighted sum of the legs.
        weight = (col("transaction_hash") ^ col("currency_hash")).cast(pl.Int128)
        imbalance = (weight * col("amount").cast(pl.Int128)).sum()
    elif table == "settlements":
        rows = _lines(rows, settings, days).cache()
        files = {"index": rows.drop("is_untidy")}
    else:
        files = {"index": rows.select("row_id", "id_hash")}
    sinks = [
        frame.sink_parquet(targets[name], compression="uncompressed", lazy=True)
        for name, frame in files.items()
    ]
    found = rows.select(col("is_untidy").any(), is_unbalanced=imbalance != 0)
    checks, *_ = pl.collect_all([found, *sinks], engine="streaming")
    repeated = pl.Series(dtype=pl.UInt64)
    if table in _PAIRED:
        file, amount = _PAIRED[table]
        repeated = _repeated(targets[file], col("ref_hash") | (col(amount) < 0).cast(pl.UInt64))
    checks.with_columns(
        repeats_ids=len(_repeated(targets["index"], col("id_hash"))) > 0,
        repeated_ways=repeated.implode(),
    ).write_parquet(targets["checks"])


def _repeated(path: Path, value: pl.Expr) -> pl.Series:
    """Sorting finds them in less time and memory than counting does."""
    values = pl.scan_parquet(path, glob=False).select(value).collect().to_series().sort()
    return values[1:].filter(values[1:] == values[:-1]).unique()


def _scan(table: TableName, part: Part, path: Path) -> pl.LazyFrame:
    rows = pl.scan_parquet(path, glob=False, hive_partitioning=False).select(part.columns)
    rows = rows.with_row_index("row_id").with_columns(
        col("row_id").cast(pl.Int64) + (part.number << 40), gateway=pl.lit(part.gateway, pl.String)
    )
    return _completed(table, rows, (*part.columns, "gateway"))


def _completed(table: TableName, rows: pl.LazyFrame, held: Sequence[str]) -> pl.LazyFrame:
    """Every column of text or money in one type, and the time in microseconds."""
    schema = SCHEMAS[table]
    columns = {
        name: (col(name) if name in held else pl.lit(None)).cast(_TYPES[kind])
        for name, kind in (schema.columns | {"gateway": "VARCHAR"}).items()
        if kind in _TYPES
    }
    at_us = col(schema.time).dt.epoch("us") if held else pl.lit(None, pl.Int64)
    return rows.select("row_id", at_us=at_us, **columns)


def _is_untidy(text: pl.Expr) -> pl.Expr:
    """Blank, padded or too long: a file with such text must go through its reader."""
    size = text.str.len_bytes()
    return (text.str.strip_chars().str.len_bytes() != size) | ~size.is_between(1, CELL_CHARACTERS)


def _legs(rows: pl.LazyFrame, settings: Settings) -> pl.LazyFrame:
    """``gateways`` has a bit for each gateway whose pairs may hold a leg on this account."""
    gateways, bits = settings.gateways.values(), _gateway_bits(settings)
    clearing = [gateway.clearing_account for gateway in gateways]
    fees = {account for gateway in gateways for account in gateway.fee_accounts}
    allowed = dict.fromkeys([*clearing, *sorted(fees)], 0)
    for name, gateway in settings.gateways.items():
        for account in (gateway.clearing_account, *gateway.fee_accounts):
            allowed[account] |= bits[name]
    allowed |= dict.fromkeys([account for g in gateways for account in g.bank_accounts], 0)
    allowed[settings.ledger.fx_rounding_account] = 0
    number = col("account").cast(pl.Enum(list(allowed)), strict=False).to_physical()
    # An entry that has been through another ledger carries its link in the memo.
    linked = col("memo").str.extract(r"recon-corrects:([0-9A-Za-z_.~%-]+)")
    corrects = pl.coalesce("corrects", linked.map_elements(unquote, pl.String))
    return rows.select(
        "row_id",
        "id_hash",
        "is_untidy",
        "amount",
        "at_us",
        transaction_hash=hashed(col("transaction_id")),
        ref_hash=hashed(col("external_ref")),
        ref_check=col("external_ref").hash(2),
        corrects_hash=hashed(corrects).replace(0, None),
        currency_hash=col("currency").hash(3),
        is_clearing=number < len(clearing),
        gateways=pl.lit(pl.Series(list(allowed.values()), dtype=pl.UInt64)).gather(number),
    )


def _movements(legs: pl.LazyFrame, days: Days) -> pl.LazyFrame:
    """One row a transaction that touches a clearing account, with its legs in any order.

    It is pairable if it is one movement as it stands: one gateway, reference and currency, and no
    leg on the bank or the rounding account. Of any other, only the rules can say what it is.
    """
    part = (col("row_id") // 2**40).cast(pl.UInt64)  # a later part may replace the transaction
    grouped = (
        legs.filter(col("gateways").is_not_null())
        .with_columns(
            pl.when("is_clearing").then(col("row_id", "ref_hash", "ref_check")),
            cleared_us=pl.when("is_clearing").then("at_us"),
            version=col("transaction_hash") ^ part,
            fee=col("amount") * ~col("is_clearing"),
        )
        .group_by("version")
        .agg(
            col("row_id", "cleared_us").min(),
            col("ref_hash", "currency_hash").min().name.prefix("first_"),
            col("ref_hash", "currency_hash", "at_us", "ref_check").max(),
            col("amount", "fee").sum(),
            col("gateways").bitwise_and(),
        )
    )
    return grouped.filter(col("row_id").is_not_null()).select(
        "row_id",
        "ref_hash",
        "fee",
        transaction_hash=col("version") ^ part,
        ref_check=col("ref_check") ^ col("currency_hash") ^ col("gateways"),
        gross="amount",
        day=days.of(col("cleared_us")),
        earlier_us=pl.when(col("cleared_us") < col("at_us")).then("cleared_us"),
        last_at=col("at_us").cast(pl.Datetime("us", "UTC")),
        is_pairable=pl.all_horizontal(
            col("gateways", "ref_hash", "amount") != 0,
            col("first_ref_hash") == col("ref_hash"),
            col("first_currency_hash") == col("currency_hash"),
        ),
    )


def _lines(rows: pl.LazyFrame, settings: Settings, days: Days) -> pl.LazyFrame:
    """``original_hash`` is that of the charge behind a line, or of a payout's second reference."""
    is_payout = col("kind") == "payout"
    ref = pl.coalesce(pl.when(is_payout).then("payout_id"), "external_ref")
    original = pl.when(is_payout).then("external_ref").otherwise("original_ref")
    bit = col("gateway").replace_strict(_gateway_bits(settings), return_dtype=pl.UInt64)
    return rows.select(
        "row_id",
        "id_hash",
        "is_untidy",
        "gateway",
        "kind",
        "currency",
        "amount",
        "payout_id",
        col("fee").fill_null(0),
        ref_hash=hashed(ref),
        ref_check=ref.hash(2) ^ col("currency").hash(3) ^ bit,
        original_hash=hashed(original).replace(0, None),
        paid=pl.coalesce("original_amount", "amount"),
        is_converted=(col("original_currency") != col("currency")).fill_null(False),
        day=days.of(col("at_us")),
        last_at=col("at_us").cast(pl.Datetime("us", "UTC")),
        is_pairable=~col("kind").is_in(["payout", "fee", "conversion"]),
    )


def _gateway_bits(settings: Settings) -> dict[str, int]:
    """A gateway with no bit is never paired in bulk: a summary book, or one past the 64th."""
    return {
        name: 1 << number if gateway.match_by == "reference" and number < 64 else 0
        for number, (name, gateway) in enumerate(settings.gateways.items())
    }
