"""The tutorial and the README's first screen, followed as printed."""

import glob
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

import recon
from recon.cli import init, main

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S))


def shortens(shown, printed):
    """Whether the texts are alike but for spacing, and for what ``...`` leaves out."""
    pieces = (re.escape(" ".join(piece.split())) for piece in shown.split("..."))
    return re.fullmatch(".*".join(pieces), " ".join(printed.split()))


def test_the_tutorial_prints_what_it_shows(tmp_path):
    shutil.copytree(ROOT / "tests/packages/saas", tmp_path / "tests/packages/saas")
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "PYTHONPATH": str(ROOT),
    }
    folder = tmp_path
    for step in re.split(r"^\$ ", blocks("docs/tutorial.md", "console"), flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        if command.startswith("cd "):
            folder /= command.removeprefix("cd ")
            continue
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        needs_attention = "Needs attention" in shown or "cannot be closed" in shown
        assert done.returncode == 3 * needs_attention, (command, done.stderr)
        assert shortens(shown, done.stdout), (command, done.stdout)
    assert [close.closed_by for close in recon.open(folder).closes] == ["Ana"]
    assert "unknown" not in (folder / "pack/report.html").read_text().lower()


def test_the_readme_goes_from_exports_to_a_close(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RECON_BOOK", raising=False)
    monkeypatch.setattr(init, "_has_a_person", lambda: True)
    exports = ROOT / "tests/packages/saas/correct"
    Path("stripe").mkdir()
    for name in ("stripe_activity.csv", "stripe_payouts.csv"):
        shutil.copy(exports / name, "stripe")
    shutil.copy(exports / "qbo_gl.csv", "ledger.csv")
    shutil.copy(exports / "bank.csv", "bank.csv")

    for line in blocks("README.md", "sh").splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "cd":
            monkeypatch.chdir(*words)
        elif program == "recon" and words != ["lab"]:  # the workbench's tests start the lab
            words = [name for word in words for name in glob.glob(word) or [word]]  # noqa: PTH207
            words += ["--as-of", "2026-10-08"]
            done = CliRunner().invoke(main, words, input="America/New_York\n" * 2)
            assert done.exit_code == 0, done.output
    assert [str(close.period_end) for close in recon.open(".").closes] == ["2026-09-30"]


def test_every_make_target_that_is_shown_exists():
    pages = "".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    shown = set(re.findall(r"(?:^|`)make (\w+)", pages, re.M))
    assert shown == set(re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.M))
