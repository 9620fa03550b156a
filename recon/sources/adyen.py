"""Adyen's settlement details report."""

from dataclasses import replace

from recon.sources.plan import Header, Plan
from recon.sources.reading import Request

_SIGNATURE = ("Psp Reference", "Net Credit (NC)", "Batch Number", "Merchant Account")
_FEES = {
    "commission": "Commission (NC)",
    "markup": "Markup (NC)",
    "scheme_fees": "Scheme Fees (NC)",
    "interchange": "Interchange (NC)",
}
_REFERENCES = (
    "Psp Reference",
    "Merchant Reference",
    "Modification Reference",
    "Modification Merchant Reference",
    "Merchant Order Reference",
    "Dispute Reference",
)


def plan(request: Request, header: Header) -> Plan | None:
    if len(header.every(*_SIGNATURE)) < 3:
        return None
    found = Plan("adyen", header, request.options, steps=["adyen"], repeats=True)
    found.take("merchant_account", "text", "Merchant Account", need="value")
    found.take("batch", "text", "Batch Number", need="value")
    found.take("psp_reference", "id", "Psp Reference", need="column")
    found.take("modification", "id", "Modification Reference", need="column")
    found.take("modification_note", "text", "Modification Merchant Reference")
    found.take("source_kind", "text", "Type", need="value")
    found.classify("source_kind", "adyen")
    found.take("reported_at", "time", "Creation Date", need="value")
    created = found.cells["reported_at"]
    columns = (*created.columns, *header.every("TimeZone"))
    found.cells["reported_at"] = replace(created, columns=columns)

    found.take("currency", "currency", "Net Currency", need="value")
    found.take("net_debit", "major", "Net Debit (NC)", need="column")
    found.take("net_credit", "major", "Net Credit (NC)", need="column")
    found.take("original_currency", "currency", "Gross Currency", need="column")
    for side in ("debit", "credit"):
        column = f"Gross {side.title()} (GC)"
        found.take(f"gross_{side}", "major", column, need="column", currency="original_currency")
    found.take("rate", "text", "Exchange Rate")
    for name, column in _FEES.items():
        found.take(name, "major", column)
    # This column repeats the total of those four.
    found.take("payment_fees", "major", "Payment Fees (NC)")

    found.take_reference(_REFERENCES[:1])
    found.take_other_refs(header.every(*_REFERENCES))
    return found
