"""The ``recon`` command. Each command imports what it needs, so that ``--help`` is instant."""

import sys

import click

from recon.cli import adjust, books, closing, decide, demo, exposures, init, lab, report, runs, sync


class _InOrderOfUse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrderOfUse, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="recon-workbench")
def main() -> None:
    """Prove a ledger against gateway settlements and bank statements, to the minor unit.

    Exit status: 0 all is well; 2 bad input, nothing changed; 3 the books need attention.
    """
    # jsonschema, which notebooks and charts import, would spend a second on this optional parser.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


for command in (
    demo.demo,
    init.init,
    books.ingest,
    books.batches,
    books.retract,
    books.balance,
    runs.run,
    sync.sync,
    runs.explain,
    runs.export,
    report.report,
    lab.lab,
    decide.decide,
    adjust.adjust,
    adjust.fees,
    closing.trial_balance,
    closing.close,
    closing.verify,
    closing.carry,
    closing.audit_pack,
    exposures.exposures,
):
    main.add_command(command)
