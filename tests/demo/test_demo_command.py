import json
import subprocess
from pathlib import Path

from click.testing import CliRunner

import recon
from recon.cli import main
from recon.demo import FAULTS
from recon.demo.book import build_demo
from recon.demo.sample import write_sample

DATA = Path(__file__).parents[2] / "data"


def test_the_sample_data_is_what_the_generator_writes(tmp_path):
    """To refresh it, copy in the exports/ folder of a new demo."""
    write_sample(tmp_path)
    written = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert {name: (DATA / name).read_text() for name in written} == written


def test_the_demo_finds_every_kind_of_fault_and_exits_0(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["demo", "--json"], catch_exceptions=False)
    answer = json.loads(result.stdout)
    assert result.exit_code == 0
    assert answer["breaks"] == write_sample(tmp_path / "again").breaks
    assert set(answer["breaks"]) == set(FAULTS)
    assert answer["alerts"] == []
    desk = recon.open("recon-demo").review("ana")
    assert desk.patterns().select("kind", "breaks").rows() == [("fee", 4), ("burst", 3)]
    assert desk.fee_audit().months["month"].to_list() == ["2026-09"]
    assert "22 breaks need attention" in Path(answer["report"]).read_text(encoding="utf-8")
    assert (tmp_path / "recon-demo" / "notebooks" / "discrepancy_report.ipynb").is_file()


def test_a_second_demo_keeps_what_its_user_changed(tmp_path):
    first = build_demo(tmp_path)
    settings = tmp_path / "recon.toml"
    settings.write_text(settings.read_text().replace("Sample Company", "Mine"))
    second = build_demo(tmp_path)
    assert second.settings.company == "Mine"
    assert second.summary() == first.summary()
    assert len(recon.open(tmp_path).ingests()) == 4


def test_the_demo_never_writes_into_a_folder_of_the_users(tmp_path):
    (tmp_path / "recon.toml").write_text("# mine")
    for taken in (tmp_path, tmp_path / "recon.toml"):
        result = CliRunner().invoke(main, ["demo", str(taken)])
        assert result.exit_code == 2
        assert "is not a demo" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["# mine"]


def test_the_suggested_commands_work_as_printed_with_recon_off_the_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    printed = CliRunner().invoke(main, ["demo", "my demo"], catch_exceptions=False).stdout
    lines = printed.split("Then try these.")[1].splitlines()
    go, *commands, lab = [line for line in lines if line.startswith("  ")]
    statuses = [
        subprocess.run(f"{go} && {command}", shell=True, stdin=subprocess.DEVNULL).returncode
        for command in (*commands, f"{lab} --help")
    ]
    assert statuses == [3, 0, 0, 0]
