"""``recon demo``."""

import shlex
from pathlib import Path

import click

from recon.cli.common import Outcome, answers


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default="recon-demo")
@answers
def demo(folder: Path) -> Outcome:
    """Make a sample book, reconcile it and write its report.

    DIR defaults to recon-demo. The company is generated, with faults of every kind planted in it.
    """
    click.echo("Making the sample book...", err=True)
    from recon.demo.book import build_demo
    from recon.views.notebooks import copy_notebooks
    from recon.views.notebooks_report import write_report

    folder = folder.expanduser()
    run = build_demo(folder)
    copy_notebooks(folder)
    click.echo("Writing its report...", err=True)
    day = run.as_of.date()
    report = write_report("discrepancy_report", folder)

    references = run.breaks.sort("bucket")["external_ref"].drop_nulls()
    steps = {
        f"recon run --as-of {day}": "the verdict and the bridge",
        **{f"recon explain {shlex.quote(r)}": "the story of one break" for r in references[:1]},
        "recon lab": "clear the breaks in JupyterLab",
        f"recon close 2026-08 --as-of {day}": "close a month that is in order",
    }
    width = max(map(len, steps))
    text = (
        f"A sample company's ledger, two gateways and bank, as of {day}: "
        f"{sum(run.line_counts.values()):,} lines, {sum(run.break_counts.values())} breaks.\n\n"
        f"  Report   {report.path}\n"
        f"  Book     {folder}\n"
        f"  Exports  {folder / 'exports'}\n\n"
        f"Open the report in a browser. Then try:\n\n  cd {shlex.quote(str(folder))}\n"
    ) + "\n".join(f"  {command:<{width}}  # {purpose}" for command, purpose in steps.items())
    return Outcome({"book": folder, "report": report.path} | run.summary(), text)
