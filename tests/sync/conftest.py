import os
from types import SimpleNamespace

import pytest

from recon.views import notebooks_report
from tests.sync.servers import Webhook, serving


@pytest.fixture(autouse=True)
def surroundings(request, monkeypatch, tmp_path_factory):
    """No client may find this machine's keys, agent or proxy. A report takes seconds, so only
    the tests that ask for ``real_report`` write one.
    """
    for name in list(os.environ):
        if name.upper().startswith(("AWS_", "SSH_", "PG")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("RECON_QUIET", "1")
    monkeypatch.setenv("RECON_STRIPE_URL", "http://127.0.0.1:1")
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "MADEUPKEYID")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-secret")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    if "real_report" not in request.fixturenames:
        monkeypatch.setattr(notebooks_report, "write_report", lambda *_: SimpleNamespace(path=None))


@pytest.fixture
def real_report():
    pass


@pytest.fixture
def chat(monkeypatch):
    """The webhook that $CHAT names."""
    with serving(hook := Webhook()) as place:
        monkeypatch.setenv("CHAT", f"json://{place}/hooks/T0KEN-made-up")
        yield hook
