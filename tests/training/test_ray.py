import json
import re

import pytest

from myapp.compute.gangs.runtime.daemons import is_listening
from myapp.compute.gangs.runtime.place import Address
from tests.compute.harness import is_gone

pytestmark = pytest.mark.training
WORKERS = ["worker-0", "worker-1"]


@pytest.mark.parametrize("isolation", ["auto", "rewrite"])
def test_actors_in_both_workers_fit_one_line(train, isolation):
    found = train("ray_actors.py", "ray", env={"CUBEYARD_LOCAL_ISOLATION": isolation}).result
    assert found["line"] == pytest.approx([3, -2], abs=0.02)
    assert sorted(found["members"]) == WORKERS


def test_tune_finds_the_best_step_and_reads_a_checkpoint_that_a_worker_wrote(train):
    done = train("ray_tune.py", "ray")
    assert done.result == {"rate": 0.4, "x": pytest.approx(3, abs=1e-4), "members": WORKERS}

    first, *lines = map(json.loads, re.findall(r"::trial:: (.*)", done.log))
    assert first["study"]["objectives"] == [{"metric": "loss", "direction": "minimize"}]
    rates = {line["id"]: line["parameters"]["rate"] for line in lines if "parameters" in line}
    states = {rates[line["id"]]: line["state"] for line in lines if "state" in line}
    assert (len(states), states[0.4], states[1.1]) == (4, "succeeded", "pruned")
    curve = [(line["step"], line["metrics"]) for line in lines if "step" in line and rates[line["id"]] == 0.4]
    assert curve == [(step, {"loss": pytest.approx(49 * 0.04**step)}) for step in range(1, 9)]


SIDE_BY_SIDE = """
from cubeyard import dsl


@dsl.task(packages=["ray"])
def describe(side: str) -> dict:
    import os, pathlib, time, ray

    ray.init()
    met = pathlib.Path(os.environ["CUBEYARD_SHARED_WORKSPACE"], "met")
    met.mkdir(exist_ok=True)
    (met / side).touch()
    while len(list(met.iterdir())) < 2:
        time.sleep(0.1)
    token, worker = ray.get(ray.remote(lambda: (os.environ["CUBEYARD_GANG_TOKEN"], os.getpid())).remote())
    nodes = {node["NodeName"]: node["Resources"] for node in ray.nodes() if node["Alive"]}
    is_own = token == os.environ["CUBEYARD_GANG_TOKEN"]
    return {"nodes": nodes, "is_own": is_own, "worker": worker, "address": os.environ["RAY_ADDRESS"]}


@dsl.task
def both(left: dict, right: dict) -> list:
    return [left, right]


@dsl.pipeline
def side_by_side():
    gang = dsl.Gang("ray", worker=dsl.Role(1, memory="2Gi"))
    return both(*(describe(side).set(gang=gang).output for side in ("left", "right"))).output
"""


def test_two_clusters_side_by_side_have_their_members_resources_and_leave_nothing(train, tmp_path):
    (file := tmp_path / "side_by_side.py").write_text(SIDE_BY_SIDE)
    for side in train(file, "ray").result:
        head, worker = side["nodes"].pop("head-0"), side["nodes"].pop("worker-0")
        assert (side["nodes"], side["is_own"], "CPU" in head) == ({}, True, False)
        assert (worker["CPU"], worker["memory"] + worker["object_store_memory"]) == (1, 2**31)
        assert is_gone(side["worker"])
        host, port = side["address"].split(":")
        assert not is_listening(Address(host, int(port)))
