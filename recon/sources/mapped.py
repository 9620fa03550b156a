"""What a mapping means: the plan for reading a table by it."""

from dataclasses import replace

import msgspec

from recon.model.read_options import Mapping
from recon.model.schemas import KINDS, Schema
from recon.sources import balances
from recon.sources.cells import MAY_BE_BLANK
from recon.sources.plan import CANONICAL_REFERENCES, Cell, CellType, Header, Plan, literal
from recon.sources.reading import Request

_ANY_TABLE = {"debit": "BIGINT", "credit": "BIGINT", "direction": "VARCHAR"}
_CLOCK = {"clock": "VARCHAR", "zone": "VARCHAR"}
_EXTRA_ROLES = {
    "ledger": _ANY_TABLE | _CLOCK | {"balance": "BIGINT", "journal": "VARCHAR"},
    "settlements": _ANY_TABLE | _CLOCK | {"balance": "BIGINT", "net": "BIGINT"},
    "bank": _ANY_TABLE | {"balance": "BIGINT", "fee": "BIGINT", "kind": "VARCHAR"},
}
_JOINED = ("description", "memo", "reference")
_FILLED_DOWN = ("occurred_at", "transaction_id", "journal", "external_ref")
_IDENTITY = ("account", "kind", "amount", "currency", "external_ref")
_SETTINGS = ("source_timezone", "date_format", "decimal_mark", "currency", "account")
_DEBIT_WORDS = ("debit", "dr", "d", "dbit", "soll", "s", "af", "withdrawal")
_CREDIT_WORDS = ("credit", "cr", "c", "crdt", "haben", "h", "bij", "deposit")


def roles_of(schema: Schema) -> dict[str, str]:
    """The keys that a mapping's ``columns`` may have, with their types."""
    return schema.columns | _EXTRA_ROLES[schema.name]


def names_of(mapping: Mapping, role: str) -> tuple[str, ...]:
    names = mapping.columns.get(role, ())
    return (names,) if isinstance(names, str) else names


def plan_of(request: Request, header: Header, name: str, mapping: Mapping) -> Plan:
    stated = {s: getattr(mapping, s) for s in _SETTINGS if getattr(mapping, s) is not None}
    options = msgspec.structs.replace(request.options, **stated)
    schema = request.schema
    plan = Plan(name, header, options, sections=mapping.sections)
    plan.decimals = {code.upper(): decimals for code, decimals in mapping.decimals.items()}
    for role, sql_type in roles_of(schema).items():
        _take(plan, schema, mapping, role, sql_type)
    _take_time(plan, schema)
    _take_amounts(plan, schema, mapping)
    _take_identity(plan, schema, mapping)
    if schema.name != "bank":
        _take_reference(plan, mapping)
    if schema.name == "settlements":
        _take_kind(plan, mapping)
    _choose_rows(plan, mapping)
    if schema.name == "bank" or plan.cells["balance"].columns:
        plan.controls = balances.running
    return plan


def _cell_type(role: str, sql_type: str, mapping: Mapping) -> CellType:
    if role.endswith("currency"):
        return "currency"
    if role.endswith(("_id", "_ref")) or role in ("corrects", "reference"):
        return "id"
    types: dict[str, CellType] = {"BIGINT": mapping.units, "TIMESTAMPTZ": "time", "DATE": "day"}
    return types.get(sql_type, "text")


def _take(plan: Plan, schema: Schema, mapping: Mapping, role: str, sql_type: str) -> None:
    names = names_of(mapping, role)
    columns = plan.header.every(*names)
    default = {"currency": plan.options.currency, "account": plan.options.account}.get(role)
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


def _take_amounts(plan: Plan, schema: Schema, mapping: Mapping) -> None:
    cells = plan.cells
    has = {role for role, cell in cells.items() if cell.columns}
    if "original_amount" in has and "original_currency" not in has:
        plan.missing.append(next(iter(names_of(mapping, "original_currency")), "original_currency"))
    signed = {r: f"(-{r})" if r in mapping.negate else r for r in (*cells, "fee")}
    plan.derived |= {role: signed[role] for role in mapping.negate if role in cells}
    if fees := [role for role in cells if role.startswith("fee_")]:
        total = f"list_sum([fee, {', '.join(fees)}])"
        signed["fee"] = plan.derived["fee"] = "-" * ("fee" in mapping.negate) + total
    debit_sign = 1 if schema.name == "ledger" else -1
    amount = signed["amount"]
    if "amount" not in has:
        if not {"debit", "credit"} <= has and not plan.missing:
            plan.missing.append("amount, or debit and credit")
        debit = signed["debit"]
        if schema.name == "bank":  # some banks print the minus sign in the debit column too
            debit = "CASE WHEN max(debit) OVER () <= 0 THEN -debit ELSE debit END"
        amount = f"{debit_sign} * list_sum([{debit}, -({signed['credit']})])"
    elif "direction" in has or (schema.name == "bank" and "kind" in has):
        amount = _directed(plan, mapping, amount, debit_sign)
    if schema.name == "bank" and "fee" in has:
        amount = f"{amount} - coalesce({signed['fee']}, 0)"
    plan.derived["amount"] = amount


def _directed(plan: Plan, mapping: Mapping, amount: str, debit_sign: int) -> str:
    """An amount whose sign is a word in another column."""
    signs = dict.fromkeys(_DEBIT_WORDS, debit_sign) | dict.fromkeys(_CREDIT_WORDS, -debit_sign)
    signs |= {word.lower(): sign for word, sign in mapping.signs.items()}
    cases = " ".join(f"WHEN {literal(word)} THEN {sign}" for word, sign in signs.items())
    if not plan.cells["direction"].columns:
        # A bank's type column gives the direction only where no amount carries a sign.
        sign = f"CASE lower(kind) {cases} END"
        unsigned = f"min({amount}) OVER () >= 0 AND min({sign}) OVER () < 0"
        plan.derived["problem"] = f"""CASE WHEN {unsigned} AND {sign} IS NULL THEN concat(
            'no amount has a sign, and the type ''', kind, ''' does not say whether money came ',
            'or went. Write a mapping with columns.direction and signs.') END"""
        return f"CASE WHEN {unsigned} THEN {sign} ELSE 1 END * {amount}"
    sign = f"CASE lower(direction) {cases} END"
    plan.derived["problem"] = f"""CASE
        WHEN {sign} IS NULL THEN concat('the direction ''', direction,
            ''' is not known. Give it 1 or -1 under signs in a mapping.')
        WHEN {sign} > 0 AND {amount} < 0 THEN concat('the amount is negative, against its ',
            'direction ''', direction, '''. Correct one, or leave direction out of the mapping.')
        END"""
    return f"{sign} * abs({amount})"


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
    content = f"json_array({', '.join(f'({part})::VARCHAR' for part in parts)})"
    if schema.name == "settlements":
        plan.derived[schema.id] = f"md5({content})"
    else:
        plan.derived["line_key"] = f"md5({content})"
        plan.step = "journal_ids"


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
    plan.classify("kind", {kind: kind for kind in KINDS} | mapping.kinds)
    is_own_word = f"lower(kind) NOT IN {KINDS}" if plan.format == "canonical" else "true"
    plan.derived["source_kind"] = f"coalesce(source_kind, CASE WHEN {is_own_word} THEN kind END)"
    if plan.format != "canonical":  # until a line has a payout, its date is only a forecast
        plan.derived["arrives_on"] = "CASE WHEN payout_id IS NOT NULL THEN arrives_on END"


def _choose_rows(plan: Plan, mapping: Mapping) -> None:
    tests = [
        f"coalesce(lower({column}) NOT IN ({', '.join(literal(w.lower()) for w in words)}), true)"
        for name, words in mapping.skip.items()
        if words and (column := plan.header.find(name))
    ]
    if mapping.fill_down and mapping.table == "ledger":
        filled = (plan.cells[role].columns for role in _FILLED_DOWN)
        plan.fill_down = tuple(dict.fromkeys(column for columns in filled for column in columns))
        if not plan.cells["journal"].columns:
            plan.cells["journal"] = Cell("text", ("journal",))
        sides = [plan.cells[role].columns for role in ("account", "debit", "credit")]
        if all(sides):  # a journal's own total
            account, debit, credit = (columns[0] for columns in sides)
            tests.append(f"NOT coalesce({account} IS NULL AND {debit} = {credit}, false)")
    if balance := plan.cells["balance"].columns:  # a row that only states the balance
        moves = [c for role in ("amount", "debit", "credit") for c in plan.cells[role].columns]
        tests.append(f"({balance[0]} IS NULL OR concat({', '.join(moves) or 'NULL'}) <> '')")
    plan.keep = " AND ".join(tests) or "true"
    plan.needs_order |= bool(tests or plan.fill_down or plan.sections)
