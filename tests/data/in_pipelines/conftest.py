import pytest

from cubeyard import Client
from tests.pipelines.conftest import studio

__all__ = ["studio"]


@pytest.fixture
def client(shared_server, studio):
    return Client(shared_server.url, shared_server.token, project=studio.name)
