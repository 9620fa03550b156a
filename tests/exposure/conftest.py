import pytest

from recon.demo.exposures import write_exposure_demo
from tests.exposure.fleet import MARKUP, Fleet, recording
from tests.exposure.servers import redis_server


@pytest.fixture(scope="session")
def redis_port():
    with redis_server() as port:
        yield port


@pytest.fixture
def fleet(tmp_path, redis_port, request):
    return Fleet(tmp_path, redis_port, namespace=f"{tmp_path.name}-{id(request)}")


@pytest.fixture
def demo(tmp_path):
    (tmp_path / "recon.toml").write_text("")
    write_exposure_demo(tmp_path)
    return tmp_path


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the RPC client asks for, which are noted and not taken."""
    asked = []
    monkeypatch.setattr("recon.exposure.rpc.sleep", asked.append)
    return asked


@pytest.fixture
def mixed(fleet):
    for offset, name in enumerate(("paid", "unpaid", "twin-a", "twin-b")):
        fleet.expose(name, 50_000 if "twin" in name else 900_000, at=fleet.old + offset)
    fleet.expose(MARKUP, 7_000, at=fleet.now + 600)
    fleet.record(recording("paid", 900_000, fleet.old))
    fleet.export(("paid", 900_000, fleet.old + 2), ("twin", 50_000, fleet.old + 5))
    return fleet
