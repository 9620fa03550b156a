"""``recon report``."""

from pathlib import Path

import click

from recon.cli.common import Outcome, answers, book_option


@click.command()
@click.argument("notebook")
@click.option(
    "-p",
    "--parameter",
    "parameters",
    nargs=2,
    multiple=True,
    metavar="NAME VALUE",
    help="Set one of the notebook's parameters.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where to write NOTEBOOK.html. Default: reports/ in the book.",
)
@book_option
@answers
def report(
    notebook: str, parameters: tuple[tuple[str, str], ...], out: Path | None, folder: Path
) -> Outcome:
    """Run a notebook and write it as one HTML file.

    NOTEBOOK is a name, such as discrepancy_report, or the path of an .ipynb file. The book's own
    copy in notebooks/ is preferred to the one that ships with recon.
    """
    click.echo(f"Running {notebook}...", err=True)
    from recon.views.notebooks_report import write_report

    written = write_report(notebook, folder, dict(parameters), out)
    return Outcome(
        {
            "report": written.path,
            "notebook": written.notebook,
            "verdict": written.verdict,
            "needs_attention": written.needs_attention,
        },
        "\n".join(filter(None, (written.verdict, f"Report: {written.path}"))),
        written.needs_attention,
    )
