"""Evidence from a Parquet or CSV export of transfers, trusted as far as its stated coverage."""

import glob
from pathlib import Path

import duckdb

from recon.exposure.records import Transfer, utc_text
from recon.exposure.scans import Question, Scan
from recon.model.errors import InputError
from recon.model.exposure_settings import TransferExport
from recon.model.sql import Connection, Steps, bind, connect

REQUIRED = ("transaction", "token", "payer", "pay_to", "amount_atomic", "block_time")
_STEPS = Steps(__file__)


def scan_export(path: Path, export: TransferExport, question: Question, scan: Scan) -> None:
    if not path.is_file():
        raise InputError(f"{export.path} does not exist. Check the export's path in recon.toml.")
    through = int(export.covers_through.timestamp())
    if through > path.stat().st_mtime:
        raise InputError(
            f"{export.path} was written before {utc_text(through)}, so it cannot cover that "
            "moment. Set covers_through to the last final block that it holds."
        )
    with connect() as con:
        try:
            _load(con, path, export.path, question)
            rows = _STEPS.run(
                con,
                "export_transfers",
                amounts=sorted({str(case.exposure.amount_atomic) for case in question.cases}),
                recorded=[link.authorization for case in question.cases for link in case.links],
            ).fetchall()
        except duckdb.Error as error:
            problem = str(error).splitlines()[0].replace(str(path), export.path)
            raise InputError(
                f"{export.path} cannot be read ({problem}). Export it again, as Parquet or as "
                "CSV in UTF-8 with a header."
            ) from None
    scan.transfers = [
        Transfer(transaction, row, payer, pay_to, int(amount), time, (key,) if key else None)
        for transaction, row, payer, pay_to, amount, time, key in rows
    ]
    scan.final_through = through
    scan.covered = [(-int(-export.covers_from.timestamp() // 1), through)]
    if question.asset.is_evm:
        scan.ends = {case.window.deadline: case.window.deadline for case in question.cases}


def _load(con: Connection, path: Path, name: str, question: Question) -> None:
    asset, pattern = question.asset, glob.escape(str(path))
    if path.suffix.lower() == ".parquet":
        table = con.read_parquet(pattern)
    else:
        table = con.read_csv(pattern, header=True, all_varchar=True, skiprows=0, comment="")
    columns = {column.lower() for column in table.columns}
    if missing := [column for column in REQUIRED if column not in columns]:
        raise InputError(f"{name} has no column {missing[0]}. It needs {', '.join(REQUIRED)}.")
    if "authorization" not in columns:
        table = table.project('*, NULL AS "authorization"')
    table.create_view("export_file")
    bind(con, token=asset.token, payers=sorted(question.payers), folds_case=asset.is_evm)
    _STEPS.run(con, "export_rows")
    patterns = {"address": asset.address_pattern, "proof": asset.proof_pattern}
    for fault in _STEPS.rows(con, "export_faults", **patterns):
        raise InputError(
            f"{name}, row {fault['row_number']}: {fault['field']} is {fault['value']!r:.100}. "
            f"Write it as {fault['remedy']}."
        )
    if not _STEPS.rows(con, "export_has_payer"):
        raise InputError(
            f"{name} holds no transfer of {asset.token} from a declared payer, so it cannot be "
            "told from the wrong file. Check payers, or export a longer period."
        )
