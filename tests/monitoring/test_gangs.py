"""The use of a gang's members: of real processes, and of pods on nodes that the test plays."""

import json
from datetime import timedelta

import pytest
from sqlalchemy import select, true

from myapp.compute.kubernetes.labels import NODE_ID
from myapp.database import utc_now
from myapp.monitoring.kubernetes import ClusterSampler
from myapp.monitoring.models import MemberUsage
from myapp.monitoring.presenting import task_details
from myapp.monitoring.sampling import Sampler
from myapp.monitoring.settling import enter_tasks
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.models import Run, RunNode
from tests.harness import eventually
from tests.monitoring.entries import GIB, MIB
from tests.monitoring.standins import cluster_with_tasks, serving
from tests.monitoring.test_clusters import container
from tests.monitoring.test_local import Driver
from tests.runs.conftest import AT_GATE

SERVED = f"""
templates:
  - name: main
    annotations:
      {{cubeyard/gang: indexed, cubeyard/gang.worker.replicas: "2",
        cubeyard/gang.server.replicas: "1", cubeyard/gang.server.memory: 128Mi}}
    script:
      {{SHARED, command: [sh], resources: {{requests: {{cpu: 100m}}, limits: {{memory: 48Mi, nvidia.com/gpu: 1}}}},
        source: "case $CUBEYARD_RANK in
          0) sleep 600;;
          1) {AT_GATE}; python -Sc 'import time; held = b\\"x\\" * (80 << 20); time.sleep(600)';;
          2) python -Sc 'import time; held = b\\"x\\" * (60 << 20); time.sleep(600)';;
          esac"}}
"""


def members(database):
    with database.read() as session:
        return session.scalars(select(MemberUsage).order_by(MemberUsage.rank)).all()


def test_local_members_have_their_own_figures_and_count_once_in_the_totals(platform, site, cli, monkeypatch):
    Driver(monkeypatch, (80, GIB), (40, 2 * GIB))
    monkeypatch.setattr("myapp.monitoring.tally.SHORTEST_STRETCH_SECONDS", 0.1)
    platform.start_watch(local_gpus=2)
    run, admin, sampler = platform.submit(SERVED), site.signed_in("admin"), Sampler(platform.installation)
    path = f"/runs/{run}/nodes/main/usage"

    def has_seen_the_server():
        sampler.round()
        rows = members(platform.database)
        if rows and all(each.sample_count for each in rows):
            samples = admin.api("GET", f"{path}?member=server-0").json()["samples"]
            return (
                samples[-1]["memory"] > 60 * MIB and admin.api("GET", path).json()["samples"][-1]["memory"] > 60 * MIB
            )
        return False

    eventually(has_seen_the_server)
    gang, second = (admin.api("GET", path + query).json() for query in ("", "?member=worker-1"))
    assert [(each["name"], each["gpu"] and each["gpu"]["mean"]) for each in gang["members"]] == [
        ("worker-0", pytest.approx(0.8)),
        ("worker-1", pytest.approx(0.4)),
        ("server-0", None),
    ]
    assert (gang["cpu"]["request"], gang["memory"]["limit"], gang["gpu"]["request"]) == (0.3, 224 * MIB, 2)
    assert (second["member"], second["cpu"]["request"], second["memory"]["limit"]) == ("worker-1", 0.1, 48 * MIB)
    assert all(each["memory"] < 48 * MIB for each in second["samples"])
    unknown = admin.api("GET", f"{path}?member=ps-0")
    assert (unknown.status_code, "It has worker-0, worker-1, server-0." in unknown.text) == (404, True)

    platform.open_gate()
    platform.finished(run)
    [gang] = admin.api("GET", f"/runs/{run}/usage").json()["items"]
    assert [each["out_of_memory"] for each in (gang, *gang["members"])] == [True, False, True, False]
    assert gang["memory"]["peak"] == sum(each["memory"]["peak"] for each in gang["members"])
    total = json.loads(cli("usage", "--json", check=True).stdout)["total"]
    assert admin.api("GET", f"/runs/{run}/usage").json()["items"] == [gang]
    core_hours = sum(each.cpu_mean * each.seconds for each in members(platform.database)) / 1000 / 3600
    assert (total["tasks"], total["cpu_hours"]["used"]) == (1, pytest.approx(core_hours, abs=1e-8))
    assert total["gpu_hours"]["requested"] == pytest.approx(total["cpu_hours"]["requested"] / 0.3 * 2, rel=1e-3)
    lines = cli("usage", run, check=True).stdout.splitlines()[1:]
    assert [line.split()[:2] for line in lines] == [
        ["main", "Out"],
        ["worker-0", "Stopped"],
        ["worker-1", "Out"],
        ["server-0", "Stopped"],
    ]


def test_pods_on_several_nodes_add_up_and_one_that_ends_early_counts_for_its_time(installation, monkeypatch):
    clock, database = {"seconds": 10}, installation.database

    def kubelet(path):
        at, seconds = began + timedelta(seconds=clock["seconds"]), clock["seconds"]
        # The server has run for 10 s longer than the gang.
        own = {"a": ("worker-0", 2 * seconds, 100 * MIB), "b": ("ps-0", seconds + 10, 900 * MIB)}.get(
            path.split("/")[4]
        )
        return (
            (200, {"pods": [{"podRef": {"uid": own[0]}, "containers": [container("main", at, *own[1:])]}]})
            if own
            else (503, "")
        )

    def sample_at(seconds):
        clock["seconds"] = seconds
        monkeypatch.setattr("myapp.monitoring.kubernetes.utc_now", lambda: began + timedelta(seconds=seconds))
        ClusterSampler(installation, cluster).sample()

    def shown(member=None):
        with database.read() as session:
            return task_details(
                session, session.scalar(select(Run)), session.scalar(select(RunNode)), member, utc_now()
            )

    with serving(kubelet) as url:
        cluster, began = cluster_with_tasks(installation, "east", url, {"gang": None})
        pods = {"worker-0": ("a", "2", 0), "worker-1": ("lost", "2", 0), "ps-0": ("b", "1", -10)}
        with database.write() as session:
            node = session.scalar(select(RunNode))
            states = [{"rank": rank, "name": name, "phase": "Running"} for rank, name in enumerate(pods)]
            node.details = {"gang": {"framework": "tensorflow", "members": states}}
            for rank, (name, (host, cpu, start)) in enumerate(pods.items()):
                spec = {"containers": [{"name": "main", "resources": {"limits": {"cpu": cpu, "memory": "1Gi"}}}]}
                own = {"uid": name, "name": name, "host": host, "gang_of": "gang", "member_rank": rank}
                seen = {"phase": "Running", "requests": {}, "first_seen_at": began, "namespace": "n"}
                seen["account"] = {"running_at": (began + timedelta(seconds=start)).isoformat()}
                seen["manifest"] = {"metadata": {"annotations": {NODE_ID: "gang"}}, "spec": spec}
                session.add(RunPod(run_id=node.run_id, cluster_id=cluster.id, **own, **seen))
        enter_tasks(database, true())
        sample_at(10)
        with database.write() as session:
            session.get(RunPod, "ps-0").finished_at = began
        sample_at(20)
    gang = shown()
    assert [(each.cpu, each.memory) for each in gang.samples] == [(3, 1000 * MIB), (2, 100 * MIB)]
    assert [each.note and each.note.reason for each in (gang, *gang.members)] == ["NoAnswer", None, "NoAnswer", None]
    assert (gang.cpu.request, [each.cpu for each in shown("ps-0").samples]) == (5, [1])

    with database.write() as session:
        session.scalar(select(RunNode)).finished_at = began + timedelta(seconds=20)
    enter_tasks(database, true())
    gang = shown()
    assert [(each.finished_at - began).seconds for each in gang.members] == [20, 20, 10]
    assert (gang.cpu.mean, gang.memory.mean, gang.memory.peak) == (2.5, 550 * MIB, 1000 * MIB)
