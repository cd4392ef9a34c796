import uuid

import pytest

from tests.api.conftest import finished, items
from tests.pipelines.builders import SPECS
from tests.platform.conftest import api, new_user, served

__all__ = ["api", "new_user", "served"]


def ok(response):
    assert response.is_success, response.text
    return response.json()


def problems_of(response, status=400):
    assert response.status_code == status, response.text
    return {each["path"][-1] if each["path"] else "": each["message"] for each in response.json()["error"]["problems"]}


class Studio:
    """A project with the test templates. Pipelines and runs are named by their API paths."""

    def __init__(self, api):
        self.api, self.name = api, f"训练 {uuid.uuid4().hex}"
        self.path = f"/projects/{self.name}"
        ok(api.post("/projects", json={"name": self.name}))
        api.put(f"/clusters/local{self.path}").raise_for_status()
        for spec in SPECS:
            ok(api.post(f"{self.path}/job-templates", json={"spec": spec}))

    def create(self, graph, name=None):
        made = ok(self.api.post(f"{self.path}/pipelines", json={"name": name or uuid.uuid4().hex, "graph": graph}))
        return f"{self.path}/pipelines/{made['id']}"

    def save(self, pipeline, graph, base, **fields):
        return self.api.post(f"{pipeline}/versions", json={"graph": graph, "base_version": base, **fields})

    def upload(self, content, **query):
        return self.api.post(f"{self.path}/pipelines/upload", content=content, params=query)

    def check(self, graph):
        return ok(self.api.post(f"{self.path}/pipelines/check", json={"graph": graph}))

    def start(self, pipeline, version=1, **body):
        return "/runs/" + ok(self.api.post(f"{pipeline}/versions/{version}/runs", json=body))["run"]["id"]

    def run(self, pipeline, version=1, phase="Succeeded", **body):
        run = self.start(pipeline, version, **body)
        ended = finished(self.api, run)
        assert ended["phase"] == phase, ended["cause"]
        return run

    def nodes(self, run):
        """By what follows the run's name in theirs."""
        return {node["name"].partition(".")[2]: node for node in items(self.api, f"{run}/nodes") if node["owner_id"]}

    def values(self, run, node, side="outputs"):
        found = ok(self.api.get(f"{run}/nodes/{node['id']}"))
        return {each["name"]: each["value"] for each in found[side]["parameters"]}

    def value(self, run, name):
        return self.values(run, self.nodes(run)[name])["value"]


@pytest.fixture(scope="session")
def studio(shared_server):
    return Studio(shared_server.api)
