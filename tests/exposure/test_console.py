"""The console in JupyterLab, through Chromium."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from playwright.sync_api import expect

from recon.exposure import open_desk
from tests.browser import KERNEL_IDLE, run_notebook
from tests.exposure.fleet import MARKUP, hex32, keep_only_30_september
from tests.exposure.servers import NodeError, rpc_server

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "exposure_console.ipynb"
CUT_OFF = """() => [...document.querySelectorAll('.rc-console :is(.rc-table, .rc-row)')]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.innerText)"""


class Screen:
    def __init__(self, page):
        self.page = page

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def text(self, text):
        return self.page.locator(".rc-console").get_by_text(text).first

    def see(self, text):
        expect(self.text(text)).to_be_visible()

    def see_without_scrolling(self, text):
        expect(self.text(text)).to_be_in_viewport(ratio=0.99)

    def fill(self, label, text):
        # A busy kernel gets a field's value late, and a click could overtake it.
        self.page.wait_for_function(KERNEL_IDLE)
        self.page.get_by_label(label).fill(text)

    def open_evidence(self, name):
        self.page.locator(".rc-row:visible", has_text=name).first.get_by_role("button").click()
        expect(self.page.locator(".rc-chosen")).to_contain_text(name)


@contextmanager
def console(folder, env=None, **size):
    shutil.copy(NOTEBOOK, folder)
    env = (env or {}) | {"RECON_BOOK": str(folder)}
    with run_notebook(folder, NOTEBOOK.name, env=env, **size) as page:
        yield Screen(page)


def test_the_console_clicked_through(mixed):
    with console(mixed.folder, mixed.env, height=2400) as ui:
        ui.see("4 exposed payments to resolve")
        ui.open_evidence(MARKUP)
        ui.see("This payment cannot be released")
        expect(ui.button("Release…")).to_be_disabled()
        ui.button("Resolve all 2 proven…").click()
        ui.see("The operator is blank")
        ui.fill("Operator", "ops")
        ui.fill("Reason", MARKUP)
        ui.button("Resolve all 2 proven…").click()
        ui.see("About to commit 1 payment (0.90 USDC) and release 1 payment (0.90 USDC)")
        ui.button("Cancel").click()
        expect(ui.button("Confirm")).to_be_hidden()
        assert len(mixed.exposed()) == 5
        ui.button("Resolve all 2 proven…").click()
        ui.button("Confirm").dblclick()
        ui.see("2 exposed payments to resolve")
        ui.see("2 applied")
        assert mixed.exposed() == {"twin-a", "twin-b", MARKUP}

        ui.open_evidence("twin-a")
        ui.fill("Settlement id", hex32("tx twin"))
        ui.button("Commit…").click()
        ui.see("Press Check on chain first")
        ui.button("Check on chain").click()
        ui.see("The merchant's settlement id names a final transfer")
        ui.see("Entered by ops, 20")
        ui.open_evidence("twin-b")
        ui.see("Entered for twin-a by ops, 20")
        ui.fill("Reason", "to be safe")
        ui.button("Commit…").click()
        ui.see("so this is an override")
        expect(ui.button("Confirm")).to_be_disabled()
        ui.page.get_by_label("Override the verdict").check()
        ui.button("Confirm").click()
        ui.see("1 exposed payment to resolve")
        assert ui.page.locator(".rc-console img").count() == 0
    assert mixed.exposed() == {"twin-a", MARKUP}
    assert mixed.budget().cumulative_committed_atomic == "950000"
    history = [(e.outcome, e.reason, e.override) for e in mixed.desk().history()]
    assert history == [
        ("committed", MARKUP, False),
        ("released", MARKUP, False),
        ("committed", "to be safe", True),
    ]


def test_the_demo_on_a_small_screen(demo):
    reason = "see https://tickets.example/" + "0123456789" * 12
    with console(demo, width=1100, height=700) as ui:
        ui.open_evidence("Settled")
        ui.see_without_scrolling("A final transfer carries the recorded authorization")
        assert ui.page.evaluate(CUT_OFF) == []

        ui.fill("Operator", "ops")
        ui.fill("Reason", "first thought")
        ui.button("Resolve all 7 proven…").click()
        ui.see_without_scrolling("About to commit 3 payments")
        ui.page.get_by_label("Show", exact=True).select_option(label="Settled")
        expect(ui.button("Confirm")).to_be_hidden()
        ui.button("Resolve all 3 proven…").click()
        settled = [f for f in open_desk(demo).review().findings if f.verdict == "settled"]
        listed = ui.page.locator(".rc-notice code")
        expect(listed).to_have_text([f.exposure.ref.reservation_id for f in settled])
        expect(ui.button("Confirm")).to_be_in_viewport()
        assert ui.page.evaluate(CUT_OFF) == []

        ui.fill("Operator", "night shift")
        ui.fill("Reason", reason)
        ui.see(f"As night shift, because “{reason}”")
        ui.button("Confirm").click()
        ui.see("8 exposed payments to resolve")
        ui.see_without_scrolling("3 applied")
        assert ui.page.evaluate(CUT_OFF) == []
    history = [(e.outcome, e.operator, e.reason) for e in open_desk(demo).history()]
    assert history == [("committed", "night shift", reason)] * 3


def test_changes_behind_the_screen(demo):
    paid = {f.exposure.ref for f in open_desk(demo).review().findings if f.transfers and f.links}
    with console(demo, height=700) as ui:
        ui.fill("Operator", "ops")
        ui.fill("Reason", "weekly review")
        ui.button("Resolve all 7 proven…").click()
        ui.see("About to")
        keep_only_30_september(demo)
        ui.button("Confirm").dblclick()
        expect(ui.button("Resolve all 4 proven…")).to_be_enabled()
        ui.see_without_scrolling("was settled and is now unknown")

        settings = (demo / "recon.toml").read_text()
        (demo / "recon.toml").write_text(settings.replace("payers", "payres"))
        ui.button("Refresh").click()
        ui.see_without_scrolling("payres")
        ui.button("Next").click()
        ui.see("11 to 12 of 12")
        ui.open_evidence("Not settled")
        ui.see("Out of date")
        for name in ("Check on chain", "Commit…", "Release…", "Resolve all 4 proven…"):
            expect(ui.button(name)).to_be_disabled()
        (demo / "recon.toml").write_text(settings)
        ui.button("Refresh").click()
        expect(ui.button("Release…")).to_be_enabled()
        expect(ui.text("Out of date")).to_have_count(0)
        assert open_desk(demo).history() == []
        ui.button("Resolve all 4 proven…").click()
        ui.button("Confirm").click()
        ui.see("4 applied")
    resolved = {(e.exposure.ref in paid, e.outcome) for e in open_desk(demo).history()}
    assert resolved == {(True, "committed"), (False, "released")}


def test_a_slow_endpoint_and_a_lost_credential(mixed):
    answer = Event()

    def node(*_):
        answer.wait()
        raise NodeError("no such method")

    mixed.client.execute_command("ACL", "SETUSER", "lapsing", "on", ">secret", "~*", "+@all")
    mixed.env["TX402_SPEND_STORE_ADMIN"] = f"redis://lapsing:secret@127.0.0.1:{mixed.port}"
    with rpc_server(node) as url, console(mixed.folder, mixed.env) as ui:
        ui.open_evidence("twin-a")
        expect(ui.button("Commit…")).to_be_enabled()
        mixed.configure(f'rpc_url = "{url}"')
        ui.button("Refresh").click()
        ui.see_without_scrolling("Reading Base Sepolia. Answers: 0")
        expect(ui.page.locator(".rc-console button:enabled")).to_have_count(0)
        mixed.client.execute_command("ACL", "SETUSER", "lapsing", "-@write")
        answer.set()
        expect(ui.page.locator(".rc-verdict li")).to_contain_text("refused eth_chainId")
        ui.see("Read-only")
        expect(ui.button("Refresh")).to_be_enabled()
        expect(ui.page.get_by_label("Settlement id")).to_be_disabled()
        expect(ui.button("Check on chain")).to_be_disabled()

        # The first review runs before there is a console to show its progress in.
        answer.clear()
        ui.page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")
        progress = ui.page.get_by_text("Reading Base Sepolia")
        expect(progress).to_be_visible()
        answer.set()
        ui.see("refused eth_chainId")
        expect(progress).to_have_count(0)

        mixed.export(covers=(mixed.old - 4000, mixed.old))
        ui.button("Refresh").click()
        expect(ui.page.locator(".rc-verdict li")).to_contain_text("the evidence stops at")
