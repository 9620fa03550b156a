"""Which format a header belongs to, and what to tell the user when it belongs to none."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from recon.model.errors import InputError, LayoutError
from recon.model.schemas import SCHEMAS
from recon.sources import adyen, limits, mapped, mappings, paypal, stripe
from recon.sources.plan import Header, Plan, key
from recon.sources.reading import Request, feed_table, shown

Place = TypeVar("Place")

_COLUMNS_LISTED = 60
_DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{2,4}\b")
_STARTER_ROLES = {
    "ledger": ("transaction_id", "occurred_at", "account", "amount", "currency", "external_ref"),
    "settlements": ("reported_at", "external_ref", "kind", "amount", "fee", "currency"),
    "bank": ("booked_on", "amount", "currency", "description"),
}


def recognise(
    request: Request, candidates: Iterable[tuple[Place, Sequence[str]]], *, is_json: bool = False
) -> tuple[Place, Plan]:
    """The first of these rows that is a whole header of some format, and that format's plan."""
    nearest: Plan | None = None
    widest = Header([])
    for place, names in candidates:
        if len(names) > limits.COLUMNS:
            raise InputError(
                f"{request.name} has {len(names):,} columns, and the limit is {limits.COLUMNS:,}. "
                "Export fewer."
            )
        header = Header(names, request.options.ignore, is_json=is_json)
        widest = max(widest, header, key=lambda h: sum(not k[0].isdigit() for k in h.by_key))
        if len(header.by_key) < 2:
            continue
        for plan in _plans(request, header):
            if not plan.missing:
                _refuse_twins(request, plan)
                return place, plan
            if nearest is None or _closeness(plan) > _closeness(nearest):
                nearest = plan
    raise _unknown(request, nearest, widest)


def _plans(request: Request, header: Header) -> Iterator[Plan]:
    yield from mappings.own_plans(request, header)
    if request.options.mapping:
        return
    if request.schema.name == "settlements":
        for gateway in (stripe, adyen, paypal):
            if plan := gateway.plan(request, header):
                yield plan
                return
    yield from mappings.shipped_plans(request, header)


def _closeness(plan: Plan) -> int:
    return len(plan.columns_used) - len(plan.missing)


def _refuse_twins(request: Request, plan: Plan) -> None:
    header = plan.header
    for name, cell in plan.cells.items():
        for column in cell.columns if cell.type != "text" or cell.required else ():
            if len(header.by_key.get(key(header.label(column)), ())) > 1:
                raise InputError(
                    f"{request.name} has two columns named {header.label(column)!r}, and either "
                    f"could be its {name}. Remove or rename one."
                )


def _listed(header: Header) -> str:
    names = [shown(name) for name in header.names.values() if name]
    return ", ".join(names[:_COLUMNS_LISTED]) + ", ..." * (len(names) > _COLUMNS_LISTED)


def _unknown(request: Request, nearest: Plan | None, widest: Header) -> InputError:
    name, schema = request.name, request.schema
    if not widest.by_key:
        return InputError(f"{name} is empty. Export it again, with its header row.")
    for other in SCHEMAS.values():
        if other is not schema and all(map(widest.find, {*other.required, other.id})):
            return LayoutError(
                f"{name} has the columns of the {other.name} table, not of {schema.name}. "
                f"Load it with `recon ingest {other.name}`."
            )
    if any(map(_DATE.match, widest.names.values())) and not (nearest and _closeness(nearest) >= 2):
        return LayoutError(
            f"{name} has no header row: where one should be, it has {_listed(widest)}. Add a "
            "first line that names its columns, such as Date, Description and Amount."
        )
    is_near = nearest is not None and (_closeness(nearest) >= 2 or request.options.mapping)
    if nearest is None or not is_near:
        return LayoutError(
            f"{name} is not a supported {schema.name} export. Columns found: {_listed(widest)}. "
            f"Columns wanted: {', '.join(schema.required)}. {_starter(request, widest)}",
            _listed(widest),
        )
    table = feed_table(request)
    hints = {
        "currency": f'If every row is in one currency, set currency = "USD" in {table}',
        "account": f'If every row is of one account, set account = "NAME" in {table}',
        request.options.reference_column: "Export it too, or change reference_column",
    }
    if all(column in hints for column in nearest.missing):
        remedy = " ".join(f"{hints[column]}." for column in nearest.missing)
        wants = "currency" if "currency" in nearest.missing else None
    else:
        wants = None
        remedy = f"Export the file with what is missing. {_starter(request, nearest.header)}"
    return LayoutError(
        f"{name}: missing column {', '.join(map(repr, nearest.missing))}, wanted by the nearest "
        f"format, {nearest.format}. Columns found: {_listed(nearest.header)}. {remedy}",
        _listed(nearest.header),
        wants,
    )


def _starter(request: Request, header: Header) -> str:
    """A mapping with the likeliest columns filled in."""
    schema = request.schema
    known = [m for m in mappings.shipped().values() if m.table == schema.name]
    units = "minor" if header.find(schema.id, schema.time, "external_ref") else "major"
    lines = [f'units = "{units}"  # "major" for amounts like 29.00, "minor" for 2900']
    for role in _STARTER_ROLES[schema.name]:
        names = [role, *(n for m in known for n in mapped.names_of(m, role))]
        column = header.find(*names)
        guess = json.dumps(header.label(column), ensure_ascii=False) if column else '"?"'
        lines.append(f"columns.{role} = {guess}")
    return (
        "For a table of another kind, add a mapping like this to recon.toml, with the file's "
        "column for each ? (docs/settings.md has the rest):\n\n"
        f'[mappings.my_export]\ntable = "{schema.name}"\n' + "\n".join(lines)
    )
