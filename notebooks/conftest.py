"""nbval runs each notebook on a demo book of its own, and compares the saved outputs."""

import tempfile
from pathlib import Path

import pytest

from recon.demo.book import build_demo


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    # nbval's cells take no fixtures. The kernel starts, and takes its environment, while the first
    # cell to run is set up.
    if getattr(item.parent, "kernel", None) and item.parent.kernel.is_alive():
        return (yield)
    scratch = tempfile.TemporaryDirectory(prefix="recon-")
    item.config.add_cleanup(scratch.cleanup)
    book = Path(scratch.name) / "recon-demo"
    build_demo(book)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RECON_BOOK", str(book))
        patch.setenv("RECON_QUIET", "1")
        return (yield)
