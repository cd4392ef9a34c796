import uuid
from contextlib import closing
from xml.etree import ElementTree

import pytest

from cubeyard import Client
from tests.api.conftest import api, gate, new_user, project, served
from tests.client.relay import Relay

__all__ = ["api", "gate", "new_user", "project", "served"]


@pytest.fixture
def client(shared_server):
    return Client(shared_server.url, shared_server.token)


@pytest.fixture
def name():
    return f"训练 &?#% {uuid.uuid4().hex[:8]}"


@pytest.fixture
def relay(shared_server):
    with closing(Relay(shared_server)) as relay:
        yield relay


@pytest.fixture
def relayed(relay, shared_server):
    return Client(relay.url, shared_server.token)


def ended(client, document, *arguments, **options):
    return client.run(document, *arguments, **options).wait(progress=False, check=False)


def boxes(html):
    return [tuple(text.text for text in box.iter("text")) for box in ElementTree.fromstring(html).iter("g")]
