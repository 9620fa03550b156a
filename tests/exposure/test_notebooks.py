from pathlib import Path

import papermill
import pytest

from recon.demo.exposures import write_exposure_demo
from recon.exposure import Verdict, open_desk
from recon.views.exposure.console import Console
from tests.browser import free_port
from tests.exposure.fleet import MARKUP

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.mark.parametrize("name", ["exposure_console.ipynb", "exposure_report.ipynb"])
def test_papermill_resolves_nothing_and_shows_no_secret(mixed, monkeypatch, name):
    mixed.client.execute_command("ACL", "SETUSER", "ops", "on", ">hunter2", "~*", "+@all")
    address = f"redis://ops:hunter2@127.0.0.1:{mixed.port}"
    secrets = {"TX402_SPEND_STORE": address, "TX402_SPEND_STORE_ADMIN": address}
    secrets["RPC"] = f"http://127.0.0.1:{free_port()}/hunter2"
    for variable, value in (mixed.env | secrets).items():
        monkeypatch.setenv(variable, value)
    mixed.expose("on base", asset="eip155:8453/erc20:0x833589fcd6edb6e08f4c7c32d4f71b54bda02913")
    with (mixed.folder / "recon.toml").open("a") as settings:
        payers = f'payers = ["0x{"a1" * 20}"]'
        settings.write(f'[exposure.networks."eip155:8453"]\n{payers}\nrpc_url_env = "RPC"\n')
    out = mixed.folder / name
    papermill.execute_notebook(
        NOTEBOOKS / name, out, {"book": str(mixed.folder)}, progress_bar=False
    )
    text = out.read_text()
    assert "5 exposed payments to resolve" in text
    assert "did not answer" in text
    assert "hunter2" not in text
    assert MARKUP not in text
    assert len(mixed.exposed()) == 5
    assert not (mixed.folder / "exposure").exists()


def test_without_the_admin_credential_the_console_says_why(mixed):
    del mixed.env["TX402_SPEND_STORE_ADMIN"]
    parts = [w for c in Console(mixed.desk()).widget.children for w in getattr(c, "children", [c])]
    assert any("TX402_SPEND_STORE_ADMIN is not set" in str(getattr(w, "value", "")) for w in parts)
    actions = [w for w in parts if getattr(w, "description", "").endswith("…")]
    assert [action.disabled for action in actions] == [True] * 3


def test_the_demo_needs_no_server_and_remembers(tmp_path, demo, fleet):
    write_exposure_demo(tmp_path)
    fleet.expose("real")
    desk = open_desk(tmp_path, env=fleet.env)
    review = desk.review()
    assert desk.is_demo
    assert ({f.verdict for f in review.findings}, review.problems) == (set(Verdict), [])
    desk.resolve(desk.plan(review.proven, operator="ops", reason="trying it"))
    again = open_desk(tmp_path, env={}).review()
    assert (len(again.findings), again.proven) == (len(review.findings) - len(review.proven), [])
    assert fleet.exposed() == {"real"}


def test_the_script_in_the_docs_runs_on_the_demo(tmp_path, monkeypatch, capsys):
    (book := tmp_path / "recon-demo").mkdir()
    (book / "recon.toml").write_text("")
    write_exposure_demo(book)
    page = (NOTEBOOKS.parent / "docs" / "exposures.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(page.split("```python")[1].split("```")[0], {})
    assert capsys.readouterr().out.count(" applied ") == 8
