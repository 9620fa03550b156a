import json
import os
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from click.testing import CliRunner

import recon
from recon.cli import main
from tests.browser import free_port, server


def test_lab_serves_the_books_notebooks_behind_a_token(tmp_path):
    book, port = recon.init(tmp_path / "book").folder, free_port()
    home = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "recon", "lab", "--book", book, "--port", str(port)]
    command += ["--no-browser", "--allow-root"]
    get = build_opener(ProxyHandler({})).open
    with server(command, port, env=os.environ | home | {"JUPYTER_TOKEN": "t"}):
        address = f"http://127.0.0.1:{port}"
        listing = json.load(get(f"{address}/api/contents/notebooks?token=t"))
        assert "discrepancy_report.ipynb" in [entry["name"] for entry in listing["content"]]
        assert "/lab/tree/notebooks/investigate.ipynb" in get(f"{address}/?token=t").url
        with pytest.raises(HTTPError, match="403"):
            get(f"{address}/api/contents")
        [described] = (tmp_path / "RUNTIME").glob("jpserver-*.json")
        assert json.loads(described.read_text())["hostname"] == "127.0.0.1"


def test_lab_needs_a_book(tmp_path):
    result = CliRunner().invoke(main, ["lab", "--book", str(tmp_path)])
    assert result.exit_code == 2
    assert "is not a book" in result.stderr
    assert not any(tmp_path.iterdir())
