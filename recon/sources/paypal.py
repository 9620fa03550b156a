"""PayPal's settlement report, activity download and monthly statement."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Any

from recon.model.errors import InputError
from recon.model.sql import Connection
from recon.model.zones import Zone
from recon.sources.plan import STEPS, Cell, Header, Plan
from recon.sources.reading import Request, Statement, bad_row
from recon.sources.words import Words, vocabularies

# In English, Spanish, German, French, Italian and Dutch.
_NAMES = {
    "date": ("Date", "Fecha", "Datum", "Data"),
    "clock": ("Time", "Hora", "Uhrzeit", "Heure", "Ora", "Orario", "Tijd"),
    "zone": ("TimeZone", "Zona horaria", "Zeitzone", "Fuseau horaire", "Fuso orario", "Tijdzone"),
    "type": ("Type", "Tipo", "Typ", "Description", "Descripción", "Beschreibung", "Descrizione",
             "Omschrijving"),
    "currency": ("Currency", "Divisa", "Währung", "Devise", "Valuta"),
    "gross": ("Gross", "Bruto", "Brutto", "Avant commission", "Brut", "Lordo"),
    "fee": ("Fee", "Comisión", "Tarifa", "Entgelt", "Gebühr", "Commission", "Frais", "Tariffa",
            "Kosten"),
    "net": ("Net", "Neto", "Netto"),
    "balance": ("Balance", "Saldo", "Guthaben", "Solde"),
    "id": ("Transaction ID", "Id. de transacción", "Transaktionscode", "Numéro de transaction",
           "Codice transazione", "Transactiereferentie"),
    "parent": ("Reference Txn ID", "PayPal Reference ID", "Id. de referencia de trans.",
               "Zugehöriger Transaktionscode", "Numéro de la transaction de référence",
               "Codice transazione di riferimento"),
    "invoice": ("Invoice ID", "Invoice Number", "Id. de factura", "Número de factura",
                "Rechnungsnummer", "Numéro de facture", "Numero fattura", "Factuurnummer"),
    "custom": ("Custom Field", "Custom Number"),
    "status": ("Status", "Estado", "État", "Stato"),
    "receipt": ("Receipt ID",),
    "impact": ("Balance Impact", "Auswirkung auf Guthaben", "Impact sur le solde",
               "Repercusiones en el saldo", "Impatto sul saldo", "Effect op saldo"),
}  # fmt: skip
_REFERENCES = [_NAMES[name] for name in ("id", "parent", "invoice", "custom", "receipt")]
_FRAME_ROWS = ("RH", "FH", "SH", "CH", "SF", "SC", "RF", "RC", "FF")


def plan(request: Request, header: Header) -> Plan | None:
    if header.find("Transaction Event Code") and header.find("CH"):
        found = _settlement_report(request, header)
    elif all(header.find(*_NAMES[name]) for name in ("id", "gross", "clock")):
        found = _activity(request, header)
    else:
        return None
    found.take("paypal_id", "id", *_NAMES["id"], need="value")
    found.take("parent_id", "id", *_NAMES["parent"])
    found.take("bank_ref", "text", "Bank Reference ID")
    found.take_reference(*_REFERENCES)
    found.take_other_refs(c for names in _REFERENCES for c in header.every(*names)[:1])
    return found


def _activity(request: Request, header: Header) -> Plan:
    found = Plan(
        "paypal-activity",
        header,
        request.options,
        steps=["paypal_activity", "paypal"],
        repeats=True,
    )
    found.take("reported_at", "time", *_NAMES["date"], need="value")
    clock = [c for name in ("clock", "zone") for c in header.every(*_NAMES[name])[:1]]
    day = found.cells["reported_at"]
    found.cells["reported_at"] = replace(day, columns=(*day.columns, *clock))
    found.cells["written"] = Cell("wall", (*day.columns, *clock))
    found.take("source_kind", "text", *_NAMES["type"], need="value")
    found.take("currency", "currency", *_NAMES["currency"], need="value")
    found.take("amount", "major", *_NAMES["gross"], need="value")
    found.take("fee", "major", *_NAMES["fee"], need="column")
    found.take("net", "major", *_NAMES["net"])
    found.take("balance", "major", *_NAMES["balance"])
    found.take("description", "text", "Subject", "Item Title")
    found.classify("source_kind", "paypal-types")
    if impact := header.find(*_NAMES["impact"]):
        found.leave_out(impact, f"contains(read_word({impact}), 'memo')")
    elif not found.missing:
        _choose_rows(found)
    return found


def _choose_rows(found: Plan) -> None:
    """Which rows moved the balance, in a download with no Balance Impact column to say."""
    word, code, gross = (found.cells[n].columns for n in ("source_kind", "currency", "amount"))
    found.leave_out(word[0], f"{Words('paypal-memos').sql(word[0])} = 'memo'")
    if not (status := found.header.find(*_NAMES["status"])):
        return
    moved, own = "false", found.options.statuses
    for balance in found.cells["balance"].columns:
        near = f"({balance}) OVER (PARTITION BY {(*code, 'NULL')[0]} ORDER BY source_row)"
        moved = f"{balance} IS NOT NULL AND NOT list_contains([lag{near}, lead{near}], {balance})"
    # Whatever is pending has moved the balance, but for a sale that has yet to clear.
    is_pending = f"{Words(own, 'paypal-statuses').sql(status)} = 'pending'"
    is_sale = f"{Words(found.options.kinds, 'paypal-types').sql(word[0])} = 'charge'"
    is_credit = f"{gross[0]} NOT LIKE '%-%'"
    found.leave_out(status, f"{is_pending} AND {is_sale} AND {is_credit} AND NOT ({moved})")
    booked = dict.fromkeys(vocabularies()["paypal-statuses"], "booked")
    found.take_status(status, Words(own, booked, "statuses"), unless=moved)


def _settlement_report(request: Request, header: Header) -> Plan:
    found = Plan(
        "paypal-stl", header, request.options, steps=["paypal_report", "paypal"], repeats=True
    )
    found.left_out[f"upper({header.find('CH')}) IN {_FRAME_ROWS}"] = "''"
    found.decimals = {"*": 2}
    completed = ("Transaction Completion Date", "Transaction Initiation Date")
    found.take("reported_at", "time", *completed, need="value")
    found.take("source_kind", "text", "Transaction Event Code", need="value")
    found.take("currency", "currency", "Gross Transaction Currency", need="value")
    found.take("amount", "minor", "Gross Transaction Amount", need="value")
    found.take("amount_side", "text", "Transaction Debit or Credit", need="value")
    found.take("fee", "minor", "Fee Amount", need="column")
    found.take("fee_side", "text", "Fee Debit or Credit", need="column")
    found.take("fee_currency", "text", "Fee Currency")
    found.classify("source_kind", "paypal-codes")
    found.footers, found.needs_order = _footers, True
    return found


def _footers(con: Connection, request: Request) -> tuple[Statement, ...]:
    """Hold the rows against the report's own totals, and pass on the balances that it states."""
    totals = STEPS.rows(con, "paypal_footers")
    has_end = "SELECT 1 FROM read_raw WHERE upper(c0) IN ('SF', 'SC', 'RF', 'RC', 'FF')"
    if not totals and not con.execute(has_end).fetchall():
        raise InputError(f"{request.name} ends at its header, so it is cut off. Download it again.")
    for total in totals:
        if total["stated"] is None:
            raise InputError(
                f"{request.name} has no SF footer for its {total['currency']} rows, so it is cut "
                "off or an excerpt. Download the whole report again."
            )
        if total["stated"] != total["summed"] or (total["stated_rows"] or 0) > total["rows"]:
            raise bad_row(
                request,
                total["source_row"],
                f"the SF footer's {total['currency']} totals (gross credits, gross debits, fee "
                f"credits, fee debits, in hundredths) are {total['stated']} over "
                f"{total['stated_rows']} rows, but its {total['rows']} rows add up to "
                f"{total['summed']}. Download the report again.",
            )
    statements = (_statement(total, Zone(request.timezone)) for total in totals)
    return tuple(statement for statement in statements if statement)


def _statement(total: dict[str, Any], zone: Zone) -> Statement | None:
    """A balance can be checked only where the report's day is the book's day."""
    try:
        start, end = (
            datetime.strptime(total[bound] or "", "%Y/%m/%d %H:%M:%S %z").astimezone(zone)
            for bound in ("period_start", "period_end")
        )
        after = end + timedelta(seconds=1)
    except (ValueError, OverflowError):
        return None
    if total["opening"] is None or {start.time(), after.time()} != {time()}:
        return None
    return Statement(
        None, total["currency"], start.date(), end.date(), total["opening"], total["closing"]
    )
