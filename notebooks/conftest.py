"""nbval runs each notebook on a demo book of its own, and compares the saved outputs."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

import pytest

from recon.demo.book import build_demo


@cache
def demo(config):
    scratch = tempfile.TemporaryDirectory(prefix="recon-")
    config.add_cleanup(scratch.cleanup)
    build_demo(folder := Path(scratch.name) / "recon-demo")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    # nbval's cells take no fixtures. The kernel starts, and takes its environment, while the first
    # cell to run is set up.
    if getattr(item.parent, "kernel", None) and item.parent.kernel.is_alive():
        return (yield)
    original = demo(item.config)
    book = original.parent / item.path.stem / original.name
    shutil.copytree(original, book, dirs_exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RECON_BOOK", str(book))
        patch.setenv("RECON_QUIET", "1")
        return (yield)
