from itertools import pairwise

import pytest

from cubeyard.client import NotFoundError
from myapp.lineage.links import Thing
from myapp.lineage.walking import walk
from tests.harness import eventually
from tests.lineage.stories import cleaning, run, tell
from tests.pipelines.conftest import Studio
from tests.serving.in_pipelines.conftest import client
from tests.serving.in_pipelines.test_steps import task

__all__ = ["client"]


@pytest.fixture
def studio(shared_server):
    return Studio(shared_server.api)


def edges_of(lineage):
    return {(source.name, target.name) for source, target in lineage.edges}


def test_it_leads_from_a_dataset_to_a_service_and_back_and_outlives_runs_and_versions(client, tmp_path):
    cleaned, trained = tell(client, tmp_path)
    client.request("POST", f"projects/{client.project}/services", body={"name": "api", "model": "churn@1"})
    way = ["raw@1", cleaned.id, "visits@1", "activity", "set@1", trained.id, "churn@1", "api"]
    forth = set(pairwise(way))
    assert edges_of(client.lineage("dataset", "raw")) == forth
    assert edges_of(client.lineage("service", "api")) == forth | {("labels@1", "set@1")}
    assert edges_of(client.lineage("feature_view", "activity")) == forth
    assert client.lineage("run", trained, direction="upstream").upstream("run") == [cleaned.id]
    assert client.lineage("dataset", "raw", limit=2).truncated
    of_view = client.request("GET", f"projects/{client.project}/feature-views/activity/models")
    assert of_view["items"] == [{"model": "churn@1", "training_set": "set@1", "services": ["api"]}]

    run(client, cleaning, raw="raw", name="visits")
    newer = client.lineage("dataset", "visits@2")
    assert (newer.downstream("feature_view"), newer.downstream("model")) == (["activity"], [])
    assert client.lineage("model", "churn").upstream("dataset") == ["set@1", "labels@1", "visits@1", "raw@1"]

    for each in (cleaned, trained):
        each.delete()
    client.request("DELETE", f"projects/{client.project}/datasets/raw")
    eventually(lambda: client.models.version("churn").run_id is None, "the run's rows to go")
    after = client.lineage("service", "api")
    assert edges_of(after) == forth | {("labels@1", "set@1")}
    assert {node.title for node in after.nodes if not node.exists} == {"raw@1", cleaned.name, trained.name}


def test_nothing_of_another_project_is_found(client, shared_server):
    other = Studio(shared_server.api)
    run = other.start(other.create({"tasks": [task("shell", script="true")]})).removeprefix("/runs/")
    for kind, name in (("run", run), ("dataset", "absent"), ("service", "absent"), ("model", "absent")):
        with pytest.raises(NotFoundError):
            client.lineage(kind, name)


def test_a_run_that_uses_what_it_published_is_walked_once():
    class Ring:
        def of(self, thing, direction, limit):
            return [(thing, data if thing == maker else maker)]

        def through(self, thing, direction):
            return []

    maker, data = Thing("run", "r"), Thing("dataset", "d@1")
    found = walk(Ring(), maker, "downstream", most=10, widest=10)
    assert (found.came_from, list(found.edges)) == ({data: maker}, [(maker, data), (data, maker)])
