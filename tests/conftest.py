import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from recon.matching import stored

# Small books would otherwise send every row through the rules, from scratch, and leave the bulk
# pairs and the nightly run untested.
stored.FEWEST_ROWS = 0

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """Public sample files, which keep their own licences and so live beside the checkout."""
    folder = Path(os.environ.get("RECON_SAMPLES", Path(__file__).parents[2] / "shared" / "samples"))
    if not folder.is_dir():
        pytest.skip("no sample files: set RECON_SAMPLES to their folder")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails under CI: {report.longrepr}"
    return report
