"""What a mapping means: the plan for reading a table by it."""

from dataclasses import replace

import msgspec

from recon.model.read_options import Mapping, ReadOptions
from recon.model.schemas import KINDS, Schema
from recon.sources import references
from recon.sources.cells import MAY_BE_BLANK
from recon.sources.mapped_rows import choose_rows, signed_amount
from recon.sources.plan import CANONICAL_REFERENCES, Cell, CellType, Header, Plan
from recon.sources.reading import Request
from recon.sources.words import Words, literal

_ANY_TABLE = dict.fromkeys(("debit", "credit", "balance"), "BIGINT")
_ANY_TABLE |= dict.fromkeys(("direction", "status"), "VARCHAR")
_CLOCK = {"clock": "VARCHAR", "zone": "VARCHAR"}
_EXTRA_ROLES = {
    "ledger": _CLOCK | dict.fromkeys(("journal", "shared", "split"), "VARCHAR"),
    "settlements": _CLOCK | {"net": "BIGINT", "held": "BIGINT", "payout_status": "VARCHAR"},
    "bank": {"fee": "BIGINT", "net": "BIGINT", "kind": "VARCHAR"},
}
_JOINED = ("description", "memo", "reference", "shared")
_IDENTITY = ("account", "kind", "amount", "currency", "external_ref")
_SETTINGS = ("source_timezone", "date_format", "decimal_mark", "currency", "account")


def roles_of(schema: Schema) -> dict[str, str]:
    """The keys that a mapping's ``columns`` may have, with their types."""
    return schema.columns | _ANY_TABLE | _EXTRA_ROLES[schema.name]


def names_of(mapping: Mapping, role: str) -> tuple[str, ...]:
    names = mapping.columns.get(role, ())
    return (names,) if isinstance(names, str) else names


def plan_of(request: Request, header: Header, name: str, mapping: Mapping) -> Plan:
    stated = {s: getattr(mapping, s) for s in _SETTINGS if getattr(mapping, s) is not None}
    options = msgspec.structs.replace(request.options, **stated)
    schema = request.schema
    plan = Plan(name, header, options, sections=mapping.sections)
    plan.is_report = mapping.report and schema.name == "ledger"
    plan.decimals = {code.upper(): decimals for code, decimals in mapping.decimals.items()}
    if name != "canonical":
        mapping = _answered(mapping, options)
    code = _currency_in_header(plan, mapping)
    for role, sql_type in roles_of(schema).items():
        _take(plan, schema, mapping, role, sql_type, code)
    _take_time(plan, schema)
    if name == "bank-csv" and not header.find(options.columns.get("account", "")):
        _doubt_account(plan, mapping)
    _take_amounts(plan, mapping)
    _take_identity(plan, schema, mapping)
    if schema.name != "bank":
        _take_reference(plan, mapping)
    if options.patterns:
        references.take_pattern(plan)
    if schema.name == "settlements":
        _take_kind(plan, mapping)
    choose_rows(plan, mapping)
    return plan


def _answered(mapping: Mapping, options: ReadOptions) -> Mapping:
    """The mapping with the columns that the feed names, for those of its files that have them."""
    named = {role: (name, *names_of(mapping, role)) for role, name in options.columns.items()}
    optional = (*mapping.optional, *(role for role in named if role not in mapping.columns))
    return msgspec.structs.replace(mapping, columns=mapping.columns | named, optional=optional)


def _currency_in_header(plan: Plan, mapping: Mapping) -> str | None:
    """The EUR of "Amount (EUR)", where no column is plain "Amount"."""
    names = [name for role in ("amount", "debit", "credit") for name in names_of(mapping, role)]
    if mapping.units == "minor" or plan.header.find(*names):
        return None
    codes, chosen = list(plan.header.priced(*names)), (plan.options.currency or "").upper()
    return codes[0] if len(codes) == 1 else chosen if chosen in codes else None


def _doubt_account(plan: Plan, mapping: Mapping) -> None:
    columns = plan.header.every(*names_of(mapping, "account"))
    if columns and Words("headers").meaning(plan.header.label(columns[0])) != "own_account":
        plan.accounts = tuple(columns)


def _cell_type(role: str, sql_type: str, mapping: Mapping) -> CellType:
    if role.endswith("currency"):
        return "currency"
    if role.endswith(("_id", "_ref")) or role in ("corrects", "reference"):
        return "id"
    types: dict[str, CellType] = {"BIGINT": mapping.units, "TIMESTAMPTZ": "time", "DATE": "day"}
    return types.get(sql_type, "text")


def _take(
    plan: Plan, schema: Schema, mapping: Mapping, role: str, sql_type: str, code: str | None
) -> None:
    names = names_of(mapping, role)
    columns = plan.header.every(*names)
    default = {"currency": plan.options.currency, "account": plan.options.account}.get(role)
    if code and role == "currency":  # a column of that name is then the other party's
        columns, default = [], code
    elif code and sql_type == "BIGINT" and not columns:
        columns = [column for c, column in plan.header.priced(*names).items() if c == code]
    if role == "account" and mapping.sections and not columns:
        columns = ["section"]
    is_required = role in schema.required and role not in (*MAY_BE_BLANK, "amount")
    if not columns and not default:
        if is_required and role in ("currency", "account"):
            plan.missing.append(role if len(names) != 1 else names[0])
        elif names and role not in mapping.optional:
            plan.missing.append(names[0])
    cell_type = _cell_type(role, sql_type, mapping)
    if role == "fee":
        for column in columns[1:]:
            plan.cells[f"fee_{column}"] = Cell(cell_type, (column,))
    plan.cells[role] = Cell(
        cell_type,
        tuple(columns if role in _JOINED else columns[:1]),
        required=is_required,
        currency="original_currency" if role == "original_amount" else "currency",
        default=default,
    )


def _take_time(plan: Plan, schema: Schema) -> None:
    parts = [plan.cells.pop(role) for role in _CLOCK if role in plan.cells]
    time = plan.cells[schema.time]
    if time.columns:
        columns = time.columns + tuple(column for part in parts for column in part.columns)
        plan.cells[schema.time] = replace(time, columns=columns)


def _take_amounts(plan: Plan, mapping: Mapping) -> None:
    cells = plan.cells
    has = {role for role, cell in cells.items() if cell.columns}
    if "original_amount" in has and "original_currency" not in has:
        plan.missing.append(next(iter(names_of(mapping, "original_currency")), "original_currency"))
    signed = {r: f"(-{r})" if r in mapping.negate else r for r in (*cells, "fee")}
    plan.derived |= {role: signed[role] for role in mapping.negate if role in cells}
    if fees := [role for role in cells if role.startswith("fee_")]:
        total = f"list_sum([fee, {', '.join(fees)}])"
        signed["fee"] = plan.derived["fee"] = "-" * ("fee" in mapping.negate) + total
    plan.derived["amount"] = signed_amount(plan, mapping, signed)
    if "held" in has:
        plan.derived["residue"] = "0"
        plan.steps.append("reserves")
    if mapping.round:
        _round(plan)
    plan.needs_order |= bool(plan.steps)


def _round(plan: Plan) -> None:
    """Each amount to its minor unit. What that leaves over becomes a line of its payout."""
    money = [role for role, cell in plan.cells.items() if cell.type == "major"]
    fine = {role: f"({plan.derived.get(role, role)})" for role in money}
    for role in money:
        plan.derived[role] = f"read_rounded({fine[role]}, {plan.cells[role].currency})"
    exact = f"{fine['amount']} - coalesce({fine['fee']}, 0)"
    rounded = f"{plan.derived['amount']} - coalesce({plan.derived['fee']}, 0)"
    agrees = f"read_rounded({exact} - {fine['net']}, currency) = 0"
    plan.derived["net"] = f"CASE WHEN {agrees} THEN {rounded} ELSE {plan.derived['net']} END"
    plan.derived["residue"] = f"{exact} - ({rounded}) * read_fine_unit(currency)"
    plan.rounds = True
    plan.steps.append("rounding")


def _take_identity(plan: Plan, schema: Schema, mapping: Mapping) -> None:
    """An id from the row's content, for a table that has none."""
    cells = plan.cells
    if schema.name == "bank":
        return  # its rows are named as a statement's are
    if schema.name == "ledger" and not cells["transaction_id"].columns:
        plan.needs_order = True
    for role in {schema.id, "transaction_id"} & cells.keys():
        if not cells[role].columns:
            cells[role] = replace(cells[role], required=False)
    plan.repeats = not cells[schema.id].columns
    if plan.repeats and schema.name == "ledger" and not plan.needs_order:
        # Not by its amount, so that a journal edited since its last export is noticed.
        plan.derived[schema.id] = "transaction_id || '/' || account"
    if not plan.needs_order and (schema.name == "ledger" or not plan.repeats):
        return
    if mapping.identity:
        columns = [plan.header.find(name) for name in mapping.identity]
        plan.missing += [n for n, c in zip(mapping.identity, columns, strict=True) if not c]
        cells |= {f"key_{column}": Cell("text", (column,)) for column in columns if column}
        parts = [f"key_{column}" for column in columns]
    else:
        # The clock as written and the mapping's own reference, which no setting changes.
        cells["written"] = replace(cells[schema.time], type="wall")
        cells["own_ref"] = cells["external_ref"]
        named = {"external_ref": "own_ref", "kind": "lower(kind)", "amount": plan.derived["amount"]}
        parts = ["written", *(named.get(role, role) for role in _IDENTITY if role in cells)]
        # A day's equal payments are told apart by their ids, in whatever order they are listed.
        parts += [references.QUOTED] * bool(plan.options.patterns)
    content = f"json_array({', '.join(f'({part})::VARCHAR' for part in parts)})"
    if schema.name == "settlements":
        plan.derived[schema.id] = f"md5({content})"
    else:
        plan.derived["line_key"] = f"md5({content})"
        plan.steps.append("journal_ids")


def _take_reference(plan: Plan, mapping: Mapping) -> None:
    chosen, own = plan.options.reference_column, plan.cells["external_ref"]
    listed = plan.cells.get("other_refs")
    is_listed = listed and listed.columns and chosen not in CANONICAL_REFERENCES
    if chosen and is_listed and not plan.header.find(chosen):
        pair = literal(f"; {chosen}=")
        value = f"split_part(split_part('; ' || other_refs, {pair}, 2), '; ', 1)"
        plan.derived["external_ref"] = f"nullif({value}, '')"
    elif chosen and mapping.table == "ledger":
        plan.take("external_ref", "id", chosen, need="column")
    elif chosen:
        plan.take_reference(names_of(mapping, "external_ref") or (chosen,))
    if listed and not listed.columns and plan.format != "canonical":
        plan.take_other_refs([*own.columns, *plan.header.every(*mapping.other_refs)])


def _take_kind(plan: Plan, mapping: Mapping) -> None:
    if not plan.cells["kind"].columns:
        plan.cells["kind"] = Cell("text", (), default=mapping.kinds.get("*"))
    plan.classify("kind", mapping.kinds, mapping.kinds_of or {}, {kind: kind for kind in KINDS})
    is_own_word = f"lower(kind) NOT IN {KINDS}" if plan.format == "canonical" else "true"
    plan.derived["source_kind"] = f"coalesce(source_kind, CASE WHEN {is_own_word} THEN kind END)"
    if plan.format != "canonical":
        is_fee = f"{plan.derived['amount']} = 0 AND fee <> 0"
        plan.derived["kind"] = f"CASE WHEN {is_fee} THEN 'fee' ELSE {plan.derived['kind']} END"
        _take_payout(plan)


def _take_payout(plan: Plan) -> None:
    """Until a line has a payout, its date is only a forecast."""
    payout, named, dated = "payout_id", plan.cells["payout_id"], plan.cells["arrives_on"]
    if named.columns and named.columns == dated.columns:  # a payout is known by its date alone
        status = Words(plan.options.statuses, "statuses").sql("payout_status")
        payout = f"CASE WHEN {status} IS DISTINCT FROM 'unbooked' THEN arrives_on::VARCHAR END"
    plan.derived["payout_id"] = payout
    plan.derived["arrives_on"] = f"CASE WHEN {payout} IS NOT NULL THEN arrives_on END"
