"""A gang through the API, the client and the command line."""

import pytest

from cubeyard import Client
from cubeyard.client import GangMember
from myapp.terminals.scenes import scene_of
from tests.gangs.declaring import annotations, shell_gang

SOURCE = """
echo "::metrics:: step=1 rank=$CUBEYARD_RANK"
echo "hello from $CUBEYARD_RANK"
"""
MERGED = ["[rank 0 worker-0] hello from 0", "[rank 1 worker-1] hello from 1"]


@pytest.fixture(scope="module")
def run(shared_server):
    gang = shell_gang(SOURCE, annotations(worker=2), {"image": "i"}, name="train", retryStrategy={"limit": 1})
    workflow = {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Workflow",
        "metadata": {"generateName": "gang-"},
        "spec": {
            "entrypoint": "main",
            "templates": [{"name": "main", "steps": [[{"name": "train", "template": "train"}]]}, gang],
        },
    }
    return Client(shared_server.url, shared_server.token).run(workflow).wait(progress=False)


def test_the_client_lists_the_members_and_reads_all_or_one(run):
    task = run.task("train")
    assert task.members() == [GangMember(rank, f"worker-{rank}", "Succeeded", 0, None, None) for rank in (0, 1)]
    assert sorted(task.logs().splitlines()) == MERGED
    assert [line.text for line in task.stream_logs(container="worker-1")] == ["hello from 1"]


def test_the_routes_filter_by_member_and_only_rank_0_has_points(run, shared_server):
    api, path = shared_server.api, f"/runs/{run.id}/nodes/train(0)"
    node = api.get(path).json()
    assert [log["container"] for log in node["logs"]] == ["main", "worker-0", "worker-1"]
    assert "usage" not in node["gang"]["members"][0]
    assert api.get(
        f"{path}/log",
        params={
            "container": "worker-1",
        },
    ).text.endswith("rank=1\nhello from 1\n")
    assert "has no member 'worker-2'" in api.get(f"{path}/log", params={"container": "worker-2"}).text
    assert run.metric_series("rank") == {1: 0}
    address = f"{shared_server.url}/argo/api/v1/workflows/default/{run.name}/log"
    argo = api.get(address, headers={"Accept": "text/event-stream"}).text
    assert [argo.count(line) for line in (*MERGED, "hello")] == [1, 1, 2]


def test_the_commands_show_the_members_and_each_line_once(run, shared_server):
    def printed(*words):
        return shared_server.cli(*words, env=shared_server.client_env, check=True).stdout

    assert sorted(printed("logs", run.id).splitlines()) == [f"train(0) | {line}" for line in MERGED]
    assert printed("logs", run.id, "train", "--member", "worker-1").endswith("hello from 1\n")
    assert "members: 2 succeeded" in printed("show", run.id)
    assert "rank 1 worker-1 Succeeded" in " ".join(printed("show", run.id, "train(0)").split())


def test_a_debug_terminal_is_rank_0_alone_with_the_resources_of_its_role():
    declared = annotations("ray", head={"memory": "1Gi"}, worker=4)
    template = shell_gang("true", declared, {"resources": {"limits": {"nvidia.com/gpu": 8}}})
    scene = scene_of("train", template, [], {}, None)
    assert "annotations" not in scene["template"]
    assert scene["template"]["script"]["resources"]["limits"] == {"memory": "1Gi"}
    assert {"name": "CUBEYARD_ROLE", "value": "head"} in scene["template"]["script"]["env"]
    assert "head-0 alone" in scene["notes"][0]
    assert "env" not in template["script"]
