"""What a run with a gang is taken to need, and the gangs that are refused before they hold anything."""

import json

import pytest
import yaml
from sqlalchemy import update

from myapp.clusters.models import Cluster
from myapp.clusters.nodes import store_nodes
from myapp.runs.queueing.amounts import load_of
from myapp.runs.queueing.demand import TooLarge, asks_for, read_demand
from myapp.runs.queueing.estimating import estimate
from tests.queueing.conftest import one_task

GPU, AMD, NIC = "nvidia.com/gpu", "amd.com/gpu", "example.com/nic"
GIB = 2**30
TEMPLATES = yaml.safe_load("""
- name: train
  inputs: {parameters: [{name: size}, {name: cpu, default: ""}]}
  annotations:
    cubeyard/gang: pytorch
    cubeyard/gang.worker.replicas: "{{inputs.parameters.size}}"
    cubeyard/gang.worker.cpu: "{{inputs.parameters.cpu}}"
  container: {resources: {requests: {cpu: 1}}}
- name: served
  annotations:
    cubeyard/gang: tensorflow
    cubeyard/gang.worker.replicas: "3"
    cubeyard/gang.ps.replicas: "2"
    cubeyard/gang.ps.cpu: "4"
  container: {resources: {requests: {cpu: 1}, limits: {nvidia.com/gpu: 0.25}}}
- {name: one, container: {resources: {requests: {cpu: 1}}}}
""")
LATER = "{{steps.a.outputs.result}}"


def train(size, name="b", cpu="", **more):
    parameters = [{"name": "size", "value": str(size)}, {"name": "cpu", "value": cpu}]
    return {"name": name, "template": "train", "arguments": {"parameters": parameters}, **more}


def demand_of(*steps, **spec):
    templates = [{"name": "main", "steps": [list(steps)]}, *TEMPLATES]
    return read_demand(
        estimate({"kind": "Workflow", "spec": {"entrypoint": "main", "templates": templates, **spec}}, ()).dump()
    )


@pytest.mark.parametrize(
    ("steps", "quota", "cpus", "pods", "cap"),
    [
        ([train(4)], {"cpu": 4}, 4, 4, None),
        ([train(4, cpu="2")], {"cpu": 8}, 8, 4, None),
        ([train(4), {"name": "c", "template": "one"}], {"cpu": 5}, 5, 5, None),
        ([train("{{item}}", withItems=[2, 3, 4])], {"cpu": 9}, 9, 9, None),
        ([train("{{item}}", withItems=[2, 3, 4])], {"cpu": 8}, 7, 7, 2),
        ([train(4), train(4, "c")], {"pods": 7}, 4, 4, 1),
        ([{"name": "c", "template": "served"}], {}, 11, 5, None),
        ([train(LATER)], {"cpu": 16, "pods": 20}, 16, 20, None),
        ([train(LATER), train(2, "c")], {"cpu": 16}, 16, 2, 1),
        ([train(3, cpu=LATER)], {"cpu": 16, "pods": 20}, 16, 3, None),
    ],
)
def test_every_member_counts_and_a_cap_only_makes_gangs_take_turns(steps, quota, cpus, pods, cap):
    ask = asks_for(demand_of(*steps), load_of(quota))[0]
    assert (ask.load["cpu"] / 1000, ask.load["pods"] / 1000, ask.parallelism) == (cpus, pods, cap)


def test_the_workflows_own_parallelism_takes_no_member_away():
    assert asks_for(demand_of(train(4), parallelism=1), {})[0].load["cpu"] == 4000
    assert isinstance(asks_for(demand_of(train(4), parallelism=1), load_of({"cpu": 3})), TooLarge)


def test_each_members_part_of_a_device_takes_a_whole_one_where_none_are_shared():
    demand = demand_of({"name": "c", "template": "served"})
    assert asks_for(demand, load_of({GPU: 1}))[0].load[GPU] == 750
    assert asks_for(demand, load_of({GPU: 3}), whole={GPU})[0].load[GPU] == 3000
    assert asks_for(demand, load_of({GPU: 2}), whole={GPU}).amount == 3000


def test_a_size_that_is_not_known_claims_no_resource_that_the_gang_does_not_use():
    assert GPU not in asks_for(demand_of(train(LATER)), load_of({"cpu": 4, GPU: 8}))[0].load


@pytest.mark.parametrize(
    ("roles", "written", "patched", "expected"),
    [
        pytest.param({}, {}, {GPU: 2}, {GPU: 4}, id="a head gets no accelerator from a patch"),
        pytest.param({"worker.gpu": "1"}, {}, {GPU: 8}, {GPU: 2}, id="a role asks for less than a patch"),
        pytest.param({"worker.gpu": "4"}, {}, {AMD: 0}, {AMD: 8}, id="only a patch names the accelerator"),
        pytest.param({"worker.gpu": "4"}, {GPU: 0}, {GPU: None, AMD: 0}, {AMD: 8}, id="a patch replaces it"),
        pytest.param({"worker.gpu": "4"}, {NIC: 1, GPU: 1}, {}, {GPU: 8, NIC: 2}, id="another device is named first"),
    ],
)
def test_a_role_has_the_last_word_on_accelerators_as_it_has_in_the_pods(roles, written, patched, expected):
    workflow = one_task()
    [task] = workflow["spec"]["templates"]
    own = {f"cubeyard/gang.{name}": text for name, text in {"worker.replicas": "2", **roles}.items()}
    task["annotations"], task["container"]["resources"] = {"cubeyard/gang": "ray", **own}, {"limits": written}
    task["podSpecPatch"] = json.dumps({"containers": [{"name": "main", "resources": {"limits": patched}}]})
    [ask] = asks_for(estimate(workflow, ()), {})
    assert {name: amount / 1000 for name, amount in ask.load.items() if "/" in name} == expected


@pytest.mark.parametrize("roles", [{"worker.gpu": LATER}, {"server.replicas": LATER, "server.gpu": "4"}])
def test_an_unknown_number_of_accelerators_claims_the_kind_that_the_task_names_though_with_none(roles):
    workflow = one_task(**{AMD: 0})
    own = {f"cubeyard/gang.{name}": text for name, text in roles.items()}
    workflow["spec"]["templates"][0]["annotations"] = {"cubeyard/gang": "indexed", **own}
    assert estimate(workflow, ()).unsure_among({AMD: 8000, GPU: 8000}) == {AMD: 8000}


def test_a_gang_of_one_counts_the_larger_of_its_role_and_a_patch():
    patch = json.dumps({"containers": [{"name": "main", "resources": {"requests": {"cpu": "4"}}}]})
    asks = [asks_for(demand_of(train(1, cpu=cpu), podSpecPatch=patch), {})[0] for cpu in ("2", "6")]
    assert [each.load["cpu"] for each in asks] == [4000, 6000]


def gang(size, **requests):
    workflow = one_task(spec={"arguments": {"parameters": [{"name": "size", "value": str(size)}]}}, **requests)
    annotations = {"cubeyard/gang": "indexed", "cubeyard/gang.worker.replicas": "{{workflow.parameters.size}}"}
    workflow["spec"]["templates"][0]["annotations"] = annotations
    return workflow


def set_nodes(queue, cluster="east", **gpus):
    """A value is the node's GPUs, or those and other columns."""
    nodes = {}
    for name, given in gpus.items():
        count, columns = given if isinstance(given, tuple) else (given, {})
        allocatable = {"cpu": 8000, "memory": 32 * GIB, "pods": 110, GPU: count}
        usual = {"labels": {}, "taints": [], "used_by_others": {}, "ready": True, "cordoned": False}
        nodes[name] = {**usual, "allocatable": allocatable, **columns}
    with queue.database.write() as session:
        store_nodes(session, queue.clusters[cluster], nodes, whole=True)
    queue.set_health(cluster)


def autoscale(queue):
    with queue.database.write() as session:
        session.execute(update(Cluster).filter_by(name="east").values(options={"autoscaled": True}))


def test_gangs_wait_for_the_quota_whole_and_by_priority(queue):
    queue.set_quota(cpu="6")
    first = queue.submit(gang(4))
    queue.admit()
    usual, urgent = queue.submit(gang(4)), queue.submit(gang(4), priority=5)
    queue.admit()
    assert queue.groups(first, usual, urgent) == ["east", None, None]
    assert "it needs 4 CPUs" in queue.view(usual).cause
    queue.finish(first)
    queue.admit()
    assert queue.groups(usual, urgent) == [None, "east"]


def test_a_gang_that_is_larger_than_the_quota_is_refused(queue):
    queue.set_quota(cpu="6")
    uid = queue.submit(gang(7))
    queue.admit()
    run = queue.view(uid)
    assert (run.phase, run.reason, run.group) == ("Error", "NeverFits", None)
    assert "the gang train, with its 7 members, asks for 7 CPUs, and the quota of group `east` is 6 CPUs" in run.cause


def test_a_gang_that_its_parameters_make_impossible_is_refused(queue):
    workflow = one_task(spec={"entrypoint": "main"})
    workflow["spec"]["templates"] = [
        {"name": "main", "steps": [[train("{{item}}", withItems=[2, 0])]]},
        {**TEMPLATES[0], "container": workflow["spec"]["templates"][0]["container"]},
    ]
    uid = queue.submit(workflow)
    queue.admit()
    run = queue.view(uid)
    assert (run.phase, run.reason, run.group) == ("Error", "InvalidGang", None)
    assert "in b, the role worker cannot have '0' as its replicas" in run.cause


def test_a_gang_that_the_nodes_could_never_hold_goes_elsewhere_or_is_refused_unless_nodes_are_added(queue):
    set_nodes(queue, a=3, b=3, down=(3, {"ready": False}))
    set_nodes(queue, "west", big=8)
    large = gang(4, **{GPU: 2})
    refused, moved = queue.submit(large), queue.submit(large, groups=("east", "west"))
    needs_the_sick_node = queue.submit(gang(3, **{GPU: 2}))
    queue.admit()
    assert queue.groups(refused, moved, needs_the_sick_node) == [None, "west", "east"]
    assert queue.view(refused).cause == (
        "The run cannot start: the gang train needs 4 × 2 nvidia.com/gpu at once, "
        "and even if they were empty the nodes of group `east` would hold 3."
    )
    autoscale(queue)
    hopeful = queue.submit(large)
    queue.admit()
    assert queue.groups(hopeful) == ["east"]
