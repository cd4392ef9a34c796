import pytest

from cubeyard import Client


@pytest.fixture
def client(shared_server):
    return Client(shared_server.url, shared_server.token)


@pytest.fixture
def run(client):
    """Runs a pipeline to its end, which must be `phase`."""

    def run(pipeline, phase="Succeeded", **parameters):
        ended = client.run(pipeline, parameters).wait(check=False, progress=False, timeout=120)
        assert ended.phase == phase, f"{ended.cause}\n{ended.logs()}"
        return ended

    return run
