import json

import pytest

from tests.api.workflows import CLAIM, Gate
from tests.harness import eventually
from tests.platform.conftest import api, new_user, project, served

__all__ = ["api", "new_user", "project", "served"]


def submit(api, document, **fields):
    """The new run's path."""
    response = api.post("/runs", json={"workflow": document, **fields})
    assert response.status_code == 201, response.text
    return f"/runs/{response.json()['run']['id']}"


def until(api, run, condition):
    return eventually(lambda: condition(found := api.get(run).json()) and found, "the run")


def finished(api, run):
    return until(api, run, lambda found: found["finished_at"])


def pages(api, path, **query):
    while True:
        page = api.get(path, params=query).raise_for_status().json()
        yield page["items"]
        if not page["next_cursor"]:
            return
        query["cursor"] = page["next_cursor"]


def items(api, path, **query):
    return [item for page in pages(api, path, **query) for item in page]


def stream(api, path, cursor=None, **query):
    """Name, id and data of each event."""
    with api.stream("GET", path, params=query, headers={"Last-Event-ID": cursor} if cursor else {}) as response:
        assert response.status_code == 200, response.read()
        pending = b""
        for block in response.iter_bytes():
            *events, pending = (pending + block).split(b"\n\n")
            for event in events:
                fields = dict(line.split(": ", 1) for line in event.decode().split("\n") if line != ":")
                if fields:
                    yield fields["event"], fields.get("id"), json.loads(fields["data"])


@pytest.fixture
def gate(api, shared_server):
    api.post("/projects/default/objects", content=CLAIM).raise_for_status()
    gate = Gate(shared_server.cli.home)
    yield gate
    gate.open()
