"""Which mappings a table is tried against: the canonical one, the user's and the shipped ones."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from recon.model.errors import InputError
from recon.model.read_options import Mapping
from recon.model.schemas import KINDS, SCHEMAS, Schema, TableName
from recon.model.zones import is_zone
from recon.sources.mapped import names_of, plan_of, roles_of
from recon.sources.plan import Header, Plan
from recon.sources.reading import Request, feed_table


@cache
def shipped() -> dict[str, Mapping]:
    tables = tomllib.loads(Path(__file__).with_name("mappings.toml").read_text(encoding="utf-8"))
    return msgspec.convert(tables, dict[str, Mapping])


@cache
def _canonical(table: TableName) -> Mapping:
    schema = SCHEMAS[table]
    optional = (*schema.optional, *(["net"] if table == "settlements" else []))
    return Mapping(
        table=schema.name,
        columns={name: name for name in (*schema.required, *optional)},
        optional=optional,
        units="minor",
    )


def own_plans(request: Request, header: Header) -> Iterator[Plan]:
    """By the chosen mapping or else each of the user's, then as a canonical table."""
    schema, chosen = request.schema, request.options.mapping
    mappings = request.mappings
    for role in request.options.columns.keys() - roles_of(schema).keys():
        raise InputError(
            f"columns.{role}, in {feed_table(request)}, is not one of "
            f"{', '.join(roles_of(schema))}. Correct it; see docs/settings.md."
        )
    if chosen:
        known = {n: m for n, m in (shipped() | mappings).items() if m.table == schema.name}
        if chosen not in known:
            raise InputError(
                f"{request.name}: there is no {schema.name} mapping {chosen!r}. "
                f"Add [mappings.{chosen}] to recon.toml, or choose one of {', '.join(known)}."
            )
        mappings = {chosen: known[chosen]}
    canonical = plan_of(request, header, "canonical", _canonical(schema.name))
    if not chosen and not canonical.missing:
        yield canonical
    for name, mapping in sorted(mappings.items()):
        if mapping.table == schema.name:
            _check(schema, name, mapping)
            yield plan_of(request, header, name, mapping)
    yield canonical


def shipped_plans(request: Request, header: Header) -> Iterator[Plan]:
    for name, mapping in shipped().items():
        if mapping.table == request.schema.name and name not in request.mappings:
            yield plan_of(request, header, name, mapping)


def _check(schema: Schema, name: str, mapping: Mapping) -> None:
    roles = roles_of(schema)
    money = [role for role, kind in roles.items() if kind == "BIGINT"]
    problems = [
        f"{setting} has {word!r}, which is not one of {', '.join(allowed)}"
        for setting, words, allowed in (
            ("columns", mapping.columns, roles),
            ("optional", mapping.optional, mapping.columns),
            ("negate", mapping.negate, money),
            ("kinds", mapping.kinds.values(), KINDS),
        )
        for word in words
        if word not in allowed
    ]
    needed = [schema.time, *(["account"] if schema.name == "ledger" and mapping.fill_down else [])]
    needed += ["kind"] if schema.name == "settlements" and "*" not in mapping.kinds else []
    problems += [f"columns.{role} is missing" for role in needed if not names_of(mapping, role)]
    if mapping.round and (schema.name, mapping.units) != ("settlements", "major"):
        problems.append("round is for settlements in major units")
    if not is_zone(mapping.source_timezone or "UTC"):
        problems.append(f"{mapping.source_timezone!r} is no IANA zone, such as Europe/Berlin")
    if problems:
        raise InputError(f"[mappings.{name}]: {problems[0]}. Correct it; see docs/settings.md.")
