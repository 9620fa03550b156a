"""Real JupyterLab on loopback, driven through Chromium.

with run_notebook(folder, "console.ipynb") as page:
    page.get_by_role("button", name="Refresh").click()
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

TIMEOUT_SECONDS = 120
KERNEL_IDLE = """() => {
    const context = window.jupyterapp?.shell.currentWidget?.sessionContext;
    return context?.isReady && context.session?.kernel?.status === 'idle';
}"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server(command, port, **options):
    """Run a program until the block ends, entering it once the program listens on the port."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while not _listens(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read().decode()}")
                time.sleep(0.05)
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium_page(width=1400, height=1400):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=TIMEOUT_SECONDS * 500)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        try:
            page = browser.new_page(viewport={"width": width, "height": height})
            page.set_default_timeout(TIMEOUT_SECONDS * 1000)
            yield page
        finally:
            browser.close()


@contextmanager
def run_notebook(folder, name, *, env=None, dark=False, width=1400, height=1400):
    """Serve the folder, open the notebook in it, run every cell, and yield the page.

    JupyterLab saves as it goes, so pass a copy of the notebook. ``env`` reaches the kernel.
    """
    size = {"width": width, "height": height}
    settings = {
        "apputils-extension/themes": {"theme": f"JupyterLab {'Dark' if dark else 'Light'}"},
        "notebook-extension/tracker": {"windowingMode": "none"},  # every cell is in the page
    }
    with _lab(
        ["jupyterlab", "--ip=127.0.0.1"], folder, f"lab/tree/{name}", env, size, settings
    ) as page:
        page.wait_for_function(KERNEL_IDLE)
        page.evaluate("() => jupyterapp.shell.collapseLeft()")
        page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells') }")
        page.wait_for_function(KERNEL_IDLE)
        yield page


def recon_lab(book, *, env=None, width=1100, height=800):
    """The page as `recon lab` opens it, sidebar and all. Nothing is run from here."""
    return _lab(["recon", "lab"], book, "", env, {"width": width, "height": height}, {})


@contextmanager
def _lab(program, folder, path, env, size, settings):
    port, token = free_port(), secrets.token_hex(16)
    command = [
        *(sys.executable, "-m", *program, "--no-browser", "--allow-root"),
        f"--port={port}",
        "--ServerApp.port_retries=0",
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
    ]
    with tempfile.TemporaryDirectory() as home, chromium_page(**size) as page:
        environment = os.environ | _private_home(Path(home), settings) | (env or {})
        with server(command, port, cwd=folder, env=environment):
            page.goto(f"http://127.0.0.1:{port}/{path}?token={token}")
            yield page


def _private_home(home, settings):
    """Settings of its own, with no news or update requests."""
    quiet = {"apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False}}
    for name, values in (quiet | settings).items():
        path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    return {
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "IPYTHONDIR": str(home / "ipython"),
    }
