import pytest

from cubeyard import Client
from tests.harness import eventually
from tests.pipelines.conftest import studio

__all__ = ["studio"]


@pytest.fixture
def client(shared_server, studio):
    """Of the studio's project. Replicas outlive the server, so it ends those that a test left."""
    client = Client(shared_server.url, shared_server.token, project=studio.name)
    yield client
    for service in list(client.services.list()):
        service.stop()
        eventually(lambda service=service: not list(service.replicas()), "its replicas to end")
        service.delete()
