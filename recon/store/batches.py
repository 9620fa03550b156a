"""From a batch's kept files to its part: read, merged with what is held, and checked."""

from msgspec import to_builtins
from msgspec.structs import fields, replace

from recon.model.errors import InputError
from recon.model.money import format_money
from recon.model.progress import Progress
from recon.model.read_options import ReadOptions
from recon.model.schemas import SCHEMAS, TableName
from recon.model.settings import Settings
from recon.model.sql import Steps, bind_rows, create_table
from recon.sources.reading import READERS_VERSION, Report, Request, Statement
from recon.store import indexes
from recon.store.files import Stage, fingerprint
from recon.store.manifest import STATEMENT_SHAPE, Batch, Part, Source
from recon.store.merge import describe, merge
from recon.store.reexports import Export
from recon.store.snapshot import Snapshot
from recon.store.tables import PROVENANCE, Tables, write_parquet
from recon.store.totals import load_totals

_steps = Steps(__file__)
_RIVALS = {"paypal-activity", "paypal-stl"}


def read_options(settings: Settings, table: TableName, gateway: str | None) -> ReadOptions:
    if table == "settlements":
        return settings.gateways[settings.gateway_name(gateway)]
    return settings.ledger if table == "ledger" else settings.bank


def options_of(settings: Settings, table: TableName, gateway: str | None) -> str:
    """A name for the settings that decide how a feed's files read.

    Only those that differ from their defaults count, so a release may add more.
    """
    options = read_options(settings, table, gateway)
    chosen = {
        field.name: to_builtins(getattr(options, field.name))
        for field in fields(ReadOptions)
        if getattr(options, field.name) != getattr(ReadOptions(), field.name)
    }
    if table == "ledger" and settings.ledger.extract:
        chosen["extract"] = True
    return fingerprint(chosen, to_builtins(settings.mappings), settings.timezone)


class Builder:
    """Works batches out one after another, each on top of those ``held`` before it."""

    def __init__(
        self,
        snapshot: Snapshot,
        stage: Stage,
        held: list[Batch],
        state: Progress,
        must_balance: bool = True,
    ) -> None:
        self.must_balance = must_balance
        self.settings, self.stage, self.held, self.state = snapshot.stated, stage, held, state
        self.number = snapshot.manifest.last_part
        self._base = snapshot.tables()
        self.con = self._base.con

    def build(self, batch: Batch) -> Batch:
        self.number += 1
        batch, new = self._read(batch)
        _refuse_rival_formats(batch, new, self.held)
        feed = self.tables(batch).parts(batch.table)
        if batch.table == "bank":
            _refuse_renamed(self._tables(feed), new, [*self.held, batch])
        self.state.step = "checking ids"
        if export := self._export(batch, new):
            export.refuse_rivals(self._tables(feed))
        merged = merge(self._tables(feed), self.stage, batch.table, new, batch.supersede, export)
        part = merged.part if new.count or merged.removed else None
        if part:
            self.state.step = "checking sums"
            self._check(self._tables([*feed, part]), batch, part)
        elif batch.table == "bank":  # every line is held already, though some may be owed twice
            load_totals(tables := self._tables(feed), "bank", "sums", feed)
            _refuse_doubled(tables, batch, self.held)
        batch = replace(
            batch,
            options=options_of(self.settings, batch.table, batch.gateway),
            readers_version=READERS_VERSION,
            refusal=None,
            part=part,
            added=merged.added,
            updated=merged.updated,
            skipped=new.count - merged.added - merged.updated,
            is_whole=export is not None,
            removed=merged.removed,
            changes=merged.changes,
            overlaps=merged.overlaps,
        )
        self.held.append(batch)
        return batch

    def _export(self, batch: Batch, new: Part) -> Export | None:
        """None where the batch makes no claim to be whole.

        A database is pulled by days, and proves those itself. A plain file that comes a second
        time is no new export. A batch that is read again is asked nothing that it was not at first.
        """
        if batch.table != "ledger" or batch.posted or any(map(_is_pull, batch.sources)):
            return None
        if batch.id:
            is_whole = batch.is_whole
        else:
            is_whole = batch.supersede or bool(batch.reports) or not is_held(batch, self.held)
        may_remove = batch.supersede or bool(batch.id)
        return Export(new, batch.reports, may_remove) if is_whole else None

    def _read(self, batch: Batch) -> tuple[Batch, Part]:
        """Parquet that looks canonical is taken as it is, unless decoding finds fault with it."""
        read, part, is_rewritten = self._read_sources(batch, as_is=True)
        self.state.step = "checking values"
        if not is_rewritten and not _is_tidy(self._tables([]), batch.table, part):
            read, part, _ = self._read_sources(batch, as_is=False)
        return read, part

    def _read_sources(self, batch: Batch, as_is: bool) -> tuple[Batch, Part, bool]:
        from recon.sources import read

        schema, stage = SCHEMAS[batch.table], self.stage
        options = read_options(self.settings, batch.table, batch.gateway)
        options = replace(options, source_timezone=options.source_timezone or batch.default_zone)
        sources, parts = [], []
        statements: list[Statement] = []
        reports: list[Report] = []
        for source in batch.sources:
            self.state.step = f"reading {source.name}"
            path = stage.path(source.file)
            request = Request(
                schema,
                path,
                source.name,
                stage.new_path(),
                options,
                self.settings.mappings,
                self.settings.timezone,
                as_is=as_is,
                is_extract=self.settings.ledger.extract,
            )
            reading = read(self.con, request)
            rewritten = reading.rows != path
            file = stage.add(reading.rows) if rewritten else source.file
            like = Part(
                self.number, file, (), 0, 0, 0, source.name, batch.gateway, reading.first_row
            )
            parts.append(describe(self.con, stage, batch.table, file, like, ours=rewritten))
            notes = {"left_out": reading.left_out, "unclassed": reading.unclassed}
            sources.append(replace(source, format=reading.format, **notes))
            statements += reading.statements
            reports += filter(None, [reading.report])
        batch = replace(
            batch, sources=tuple(sources), statements=tuple(statements), reports=tuple(reports)
        )
        is_rewritten = {part.rows for part in parts}.isdisjoint(s.file for s in sources)
        if len(parts) == 1:
            return batch, parts[0], is_rewritten
        self._tables([]).rows(batch.table, "joined", parts)
        columns = ", ".join(schema.columns | PROVENANCE)
        write_parquet(self.con, f"SELECT {columns} FROM joined", path := stage.new_path())
        return (
            batch,
            describe(self.con, stage, batch.table, stage.add(path), parts[0]),
            is_rewritten,
        )

    def _check(self, tables: Tables, batch: Batch, part: Part) -> None:
        is_partial = self.settings.ledger.extract or any(r.is_partial for r in batch.reports)
        if batch.table == "ledger" and (batch.posted or (self.must_balance and not is_partial)):
            _refuse_unbalanced(tables, part)
        load_totals(tables, batch.table, "sums", tables.parts(batch.table))
        for fault in _steps.rows(self.con, "overflow"):
            raise InputError(
                f"{part.source}: with this file the {fault['currency']} amounts add up to "
                f"{fault['total']} minor units, which is past 64 bits. Check the amounts' unit."
            )
        if batch.table == "bank":
            _refuse_doubled(tables, batch, self.held)

    def _tables(self, parts: list[Part]) -> Tables:
        return Tables(self.con, self.settings, lambda _: parts, self.stage.paths, self._base.cache)

    def tables(self, batch: Batch) -> Tables:
        """Views of the batch's feed as it stands so far."""
        return self._tables([b.part for b in self.held if b.part and _feed(b) == _feed(batch)])


def is_held(batch: Batch, held: list[Batch]) -> bool:
    """Whether each of its files has come before."""
    known = {source.sha256 for other in held for source in other.sources}
    return all(source.sha256 in known for source in batch.sources)


def _is_pull(source: Source) -> bool:
    return source.name.startswith("postgresql://")


def _feed(batch: Batch) -> tuple[TableName, str | None]:
    return batch.table, batch.gateway


def _is_tidy(tables: Tables, table: TableName, part: Part) -> bool:
    import polars as pl

    try:
        return not indexes.checks_of(tables, table, part).is_untidy
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return False  # the reader will say what is wrong with the file


def _refuse_rival_formats(batch: Batch, new: Part, held: list[Batch]) -> None:
    overlapping = [
        other
        for other in held
        if _feed(other) == _feed(batch)
        and other.part
        and max(other.part.first_us, new.first_us) <= min(other.part.last_us, new.last_us)
    ]
    found = {source.format: source.name for b in (*overlapping, batch) for source in b.sources}
    if found.keys() >= _RIVALS:
        raise InputError(
            f"{' and '.join(found[name] for name in sorted(_RIVALS))} are two kinds of PayPal "
            "export, which name their rows differently, so days that both cover would count "
            "twice. Use one kind for any stretch of days, each in a batch of its own."
        )


def _refuse_renamed(tables: Tables, new: Part, batches: list[Batch]) -> None:
    from recon.sources.bank import refuse_renamed

    unproven = (b for b in batches if any(s.opening is None for s in b.statements))
    if names := [s.name for b in unproven for s in b.sources if s.format in ("ofx", "bank-csv")]:
        tables.rows("bank", "held_lines")
        tables.rows("bank", "new_lines", [new])
        bind_rows(tables.con, "unproven_files", names, "VARCHAR")
        refuse_renamed(tables.con, _steps.text("bank_downloads"))


def _refuse_unbalanced(tables: Tables, part: Part) -> None:
    if not indexes.checks_of(tables, "ledger", part).is_unbalanced:
        return
    tables.rows("ledger", "new_rows", [part])
    for fault in _steps.rows(tables.con, "unbalanced"):
        others = f" {fault['faults'] - 1:,} more do not either." if fault["faults"] > 1 else ""
        raise InputError(
            f"{fault['source_file']}, row {fault['source_row']}: transaction "
            f"{fault['transaction_id']!r} does not balance: its legs sum to "
            f"{format_money(fault['imbalance'], fault['currency'])} "
            f"({fault['imbalance']} minor units), not zero.{others} Export every leg of each "
            "transaction, or set extract = true under [ledger] if this is one account alone."
        )


def _refuse_doubled(tables: Tables, batch: Batch, held: list[Batch]) -> None:
    """Bank lines have no ids, so the same days in another format or wording would count twice."""
    from recon.sources.bank.spans import spans_to_prove

    stated_by_all = [statement for other in (*held, batch) for statement in other.statements]
    whole_days = spans_to_prove(batch.statements, stated_by_all)
    create_table(tables.con, "stated", whole_days, STATEMENT_SHAPE)
    for fault in _steps.rows(tables.con, "statement_sums"):
        stated, moved = (
            format_money(amount, fault["currency"])
            for amount in (fault["closing"] - fault["opening"], fault["moved"])
        )
        raise InputError(
            f"{batch.sources[0].name}: from {fault['first_day']} to {fault['last_day']} the "
            f"statement moves by {stated}, but with the lines already held for those days the "
            f"book would move by {moved}. Those days were ingested in another format or wording, "
            "or in part: retract that batch, and ingest those days as one file."
        )
