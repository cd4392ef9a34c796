import pytest

from cubeyard.workflow.gangs import GANG, GangError, read_gang

from .builders import dag, leaf, parameters, problems, workflow


def declared(framework, **fields):
    return {GANG: framework, **{f"{GANG}.{name.replace('_', '.')}": str(value) for name, value in fields.items()}}


def members(framework, **fields):
    return [each.name + "!" * each.is_awaited for each in read_gang(declared(framework, **fields)).members]


def test_ranks_follow_the_roles_and_servers_are_not_awaited():
    assert members("pytorch") == ["worker-0!"]
    assert members("indexed", server_replicas=1, worker_replicas=2) == ["worker-0!", "worker-1!", "server-0"]
    assert members("ray", worker_replicas=" 2 ") == ["head-0!", "worker-0", "worker-1"]
    assert members("tensorflow", chief_replicas=1, ps_replicas="") == ["chief-0!", "worker-0!"]
    assert members("tensorflow", worker_replicas=2, ps_replicas=1) == ["worker-0!", "worker-1", "ps-0"]
    assert read_gang({"other": "x", GANG: ""}) is None


def test_a_role_changes_only_the_amounts_that_it_names_and_coordinators_get_no_devices():
    device = {"amd.com/gpu": "2", "cubeyard/accelerator-memory": "8Gi"}
    task = {"requests": {"cpu": "1"}, "limits": {"cpu": "2", "memory": "1Gi", **device}}
    chief, worker, server = read_gang(
        declared("tensorflow", chief_replicas=1, chief_gpu=1, ps_replicas=1, ps_cpu=4, ps_memory="9Gi")
    ).roles
    assert worker.resources(task) == task
    assert chief.resources(task)["limits"] == task["limits"] | {"amd.com/gpu": "1"}
    assert server.resources(task) == {"requests": {"cpu": "4", "memory": "9Gi"}, "limits": {"memory": "9Gi"}}
    assert chief.resources({}) == {"limits": {"nvidia.com/gpu": "1"}}


@pytest.mark.parametrize(
    ("template", "words"),
    [
        (leaf(annotations=declared("torch")), "'torch' is not a framework"),
        (leaf(annotations={f"{GANG}.worker.replicas": "2"}), "names no framework"),
        (leaf(annotations=declared("pytorch", ps_replicas=1)), "no role 'ps'"),
        (leaf(annotations=declared("pytorch", worker_count=1)), "no field 'count'"),
        (leaf(annotations=declared("pytorch", worker_replicas=0)), "from 1 to 512"),
        (leaf(annotations=declared("pytorch", worker_replicas="٢")), "from 1 to 512"),
        (leaf(annotations=declared("ray", head_replicas=2)), "exactly 1"),
        (leaf(annotations=declared("ray", worker_replicas=512)), "513 members"),
        (leaf(annotations=declared("mpi", worker_memory=4)), "at least 1Mi"),
        (leaf(annotations=declared("mpi", worker_gpu=-1)), "a number of devices"),
        (leaf(annotations=declared("mpi", worker_replicas="{{inputs.parameters.gone}}")), "gone"),
        (leaf(annotations=declared("mpi"), container={"image": "x"}), "no command"),
        (leaf(annotations=declared("mpi"), daemon=True), "cannot have daemon"),
        (leaf(metadata={"annotations": declared("mpi")}), "template's own annotations"),
        (dag({"name": "a", "inline": leaf("")}, annotations=declared("mpi")), "dag template cannot be a gang"),
    ],
)
def test_an_impossible_gang_is_refused_before_it_runs(template, words):
    assert [each for each in problems(workflow(template)) if words in str(each) and each.severity == "error"]


def test_a_size_may_be_a_tag_until_the_task_starts():
    annotations = declared("pytorch", worker_replicas="{{inputs.parameters.n}}")
    assert problems(workflow(leaf(annotations=annotations, inputs=parameters(n="2")))) == []
    with pytest.raises(GangError, match="not filled in"):
        read_gang(annotations)
