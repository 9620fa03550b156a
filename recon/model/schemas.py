"""The canonical tables: their columns and DuckDB types, in stored order."""

from dataclasses import dataclass
from typing import Literal

TableName = Literal["ledger", "settlements", "bank"]
KINDS = ("charge", "refund", "dispute", "fee", "payout", "hold", "conversion", "adjustment")


@dataclass(frozen=True)
class Schema:
    name: TableName
    id: str
    time: str
    required: dict[str, str]
    optional: dict[str, str]

    @property
    def columns(self) -> dict[str, str]:
        return self.required | self.optional


LEDGER = Schema(
    "ledger",
    id="ledger_entry_id",
    time="occurred_at",
    required={
        "ledger_entry_id": "VARCHAR",
        "transaction_id": "VARCHAR",
        "account": "VARCHAR",
        "amount": "BIGINT",
        "currency": "VARCHAR",
        "external_ref": "VARCHAR",
        "occurred_at": "TIMESTAMPTZ",
    },
    optional={"corrects": "VARCHAR", "memo": "VARCHAR"},
)

SETTLEMENTS = Schema(
    "settlements",
    id="settlement_line_id",
    time="reported_at",
    required={
        "settlement_line_id": "VARCHAR",
        "external_ref": "VARCHAR",
        "kind": "VARCHAR",
        "amount": "BIGINT",
        "currency": "VARCHAR",
        "reported_at": "TIMESTAMPTZ",
    },
    optional={
        "payout_id": "VARCHAR",
        "fee": "BIGINT",
        "original_amount": "BIGINT",
        "original_currency": "VARCHAR",
        "original_ref": "VARCHAR",
        "other_refs": "VARCHAR",  # "column=value; column=value"
        "description": "VARCHAR",
        "source_kind": "VARCHAR",  # the source's own word for the kind
        "arrives_on": "DATE",  # when this line's payout is due at the bank
        "bank_ref": "VARCHAR",  # on a payout: the token that the bank statement will quote
    },
)

BANK = Schema(
    "bank",
    id="bank_line_id",
    time="booked_on",
    required={"amount": "BIGINT", "currency": "VARCHAR", "booked_on": "DATE"},
    optional={
        "bank_line_id": "VARCHAR",
        "reference": "VARCHAR",
        "description": "VARCHAR",
        "account": "VARCHAR",  # the bank's own name for the account, such as an IBAN
    },
)

SCHEMAS: dict[TableName, Schema] = {s.name: s for s in (LEDGER, SETTLEMENTS, BANK)}
