import pytest

from tests.exposure.fleet import Fleet
from tests.exposure.servers import redis_server


@pytest.fixture(scope="session")
def redis_port():
    with redis_server() as port:
        yield port


@pytest.fixture
def fleet(tmp_path, redis_port, request):
    return Fleet(tmp_path, redis_port, namespace=f"{tmp_path.name}-{id(request)}")


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the RPC client asks for, which are noted and not taken."""
    asked = []
    monkeypatch.setattr("recon.exposure.rpc.sleep", asked.append)
    return asked
