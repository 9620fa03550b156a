import shutil
from pathlib import Path

import papermill
import pytest
from playwright.sync_api import expect

from recon.demo.exposures import write_exposure_demo
from recon.exposure import Verdict, open_desk
from recon.views.exposure.console import Console
from tests.browser import KERNEL_IDLE, free_port, run_notebook
from tests.exposure.fleet import hex32, recording

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def mixed(fleet):
    for offset, name in enumerate(("paid", "unpaid", "twin-a", "twin-b")):
        fleet.expose(name, 50_000 if "twin" in name else 900_000, at=fleet.old + offset)
    fleet.expose(MARKUP, 7_000, at=fleet.now + 600)
    fleet.record(recording("paid", 900_000, fleet.old))
    fleet.export(("paid", 900_000, fleet.old + 2), ("twin", 50_000, fleet.old + 5))
    return fleet


def test_the_console_clicked_through(mixed):
    shutil.copy(NOTEBOOKS / "exposure_console.ipynb", mixed.folder)
    env = mixed.env | {"RECON_BOOK": str(mixed.folder)}
    with run_notebook(mixed.folder, "exposure_console.ipynb", env=env, height=2400) as page:

        def button(name):
            return page.get_by_role("button", name=name, exact=True)

        def see(text):
            expect(page.get_by_text(text).first).to_be_visible()

        def fill(label, text):
            # A busy kernel gets a field's value late, and a click could overtake it.
            page.wait_for_function(KERNEL_IDLE)
            page.get_by_label(label).fill(text)

        def open_evidence(name):
            page.locator(".rc-row:visible", has_text=name).get_by_role("button").click()
            expect(page.locator(".rc-chosen")).to_contain_text(name)

        see("4 exposed payments to resolve")
        open_evidence(MARKUP)
        see("This payment cannot be released")
        expect(button("Release…")).to_be_disabled()
        button("Resolve all 2 proven…").click()
        see("The operator is blank")
        fill("Operator", "ops")
        fill("Reason", MARKUP)
        button("Resolve all 2 proven…").click()
        see("About to commit 1 payment (0.90 USDC) and release 1 payment (0.90 USDC)")
        button("Cancel").click()
        expect(button("Confirm")).to_be_hidden()
        assert len(mixed.exposed()) == 5
        button("Resolve all 2 proven…").click()
        button("Confirm").dblclick()
        see("2 exposed payments to resolve")
        assert mixed.exposed() == {"twin-a", "twin-b", MARKUP}

        open_evidence("twin-a")
        fill("Settlement id", hex32("tx twin"))
        button("Check on chain").click()
        see("The merchant's settlement id names a final transfer")
        open_evidence("twin-b")
        fill("Reason", "to be safe")
        button("Commit…").click()
        see("so this is an override")
        expect(button("Confirm")).to_be_disabled()
        page.get_by_label("Override the verdict").check()
        button("Confirm").click()
        see("1 exposed payment to resolve")
        assert page.locator(".rc-console img").count() == 0
    assert mixed.exposed() == {"twin-a", MARKUP}
    assert mixed.budget().cumulative_committed_atomic == "950000"
    history = [(e.outcome, e.reason, e.override) for e in mixed.desk().history()]
    assert history == [
        ("committed", MARKUP, False),
        ("released", MARKUP, False),
        ("committed", "to be safe", True),
    ]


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
    actions = [w for w in parts if w.description.endswith("…")]
    assert [action.disabled for action in actions] == [True] * 3


def test_the_demo_needs_no_server_and_remembers(tmp_path, fleet):
    (tmp_path / "recon.toml").write_text("")
    write_exposure_demo(tmp_path)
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
