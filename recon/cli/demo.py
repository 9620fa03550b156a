"""``recon demo``."""

import os
import shlex
import shutil
import sys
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
    recon = _program(folder)
    steps = {
        "Go to the book": f"cd {shlex.quote(str(folder))}",
        "See the verdict and the bridge": f"{recon} run --as-of {day}",
        **{f"Read the story of {r}": f"{recon} explain {shlex.quote(r)}" for r in references[:1]},
        "Close a month that is in order": f"{recon} close 2026-08 --as-of {day}",
        "Clear the breaks in a browser": f"{recon} lab",
    }
    text = (
        f"A sample company's ledger, two gateways and bank, as of {day}: "
        f"{sum(run.line_counts.values()):,} lines, {sum(run.break_counts.values())} breaks.\n\n"
        f"  Report   {report.path}\n"
        f"  Book     {folder}\n"
        f"  Exports  {folder / 'exports'}\n\n"
        "Open the report in a browser. Then try these.\n\n"
    ) + "\n".join(f"{purpose}:\n  {command}" for purpose, command in steps.items())
    return Outcome({"book": folder, "report": report.path} | run.summary(), text)


def _program(folder: Path) -> str:
    """How a shell in ``folder`` starts this recon, which `make demo` leaves off the path."""
    script, found = Path(sys.executable).with_name("recon"), shutil.which("recon")
    if not script.is_file():
        return f"{shlex.quote(sys.executable)} -m recon"
    if found and script.samefile(found):
        return "recon"
    nearby = os.path.relpath(script.resolve(), folder.resolve())
    return shlex.quote(min(str(script), nearby, key=len))
