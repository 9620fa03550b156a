import shutil
from pathlib import Path

import pytest

import recon
from tests.books.make_format_1 import AS_OF, TARGET
from tests.matching.test_properties import outcome


@pytest.fixture
def folder(tmp_path):
    """A copy of the kept book, which has one of everything and no cache."""
    return Path(shutil.copytree(TARGET, tmp_path / "book"))


@pytest.fixture(scope="session")
def used(tmp_path_factory):
    """Another copy, after a run has filled its cache, and that run's outcome. Copy it again."""
    folder = shutil.copytree(TARGET, tmp_path_factory.mktemp("used") / "book")
    return folder, outcome(recon.open(folder).reconcile(AS_OF))


@pytest.fixture
def warm(used, tmp_path):
    return Path(shutil.copytree(used[0], tmp_path / "warm"))


@pytest.fixture
def expected(used):
    return used[1]
