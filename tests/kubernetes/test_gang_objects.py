"""What a gang's template becomes in a cluster: the stand-in, and the objects that are made after its pattern."""

import json
import subprocess
from random import Random

import pytest
import yaml

from cubeyard.workflow.expressions import parse_expression
from cubeyard.workflow.gangs import read_gang
from cubeyard.workflow.tags import find_tags
from myapp.compute.kubernetes.accelerators import accelerators_of
from myapp.compute.kubernetes.gangs import marks
from myapp.compute.kubernetes.gangs.kubeflow import KINDS, as_training_job
from myapp.compute.kubernetes.gangs.objects import as_jobs, as_pod_group
from myapp.compute.kubernetes.gangs.patterns import Pattern
from myapp.compute.kubernetes.labels import NODE_ID
from myapp.compute.kubernetes.placing import Placement, place
from myapp.database import utc_now
from tests.compute.test_manifests import box, only
from tests.policy.test_documents import problems, template

WORKERS = "{{inputs.parameters.the-workers}}"
GPUS = {"requests": {"cpu": "500m"}, "limits": {"nvidia.com/gpu": "0.5"}}


def declared(framework, **roles):
    notes = {f"cubeyard/gang.{name.replace('_', '.')}": str(value) for name, value in roles.items()}
    return {"cubeyard/gang": framework, **notes}


def gang_template(annotations, command=("train",), **fields):
    return only({"annotations": annotations, "container": box(command=list(command), resources=GPUS), **fields})


def filled(text, **parameters):
    for tag in reversed(list(find_tags(text))):
        value = parse_expression(tag.body).evaluate(
            {"inputs": {"parameters": parameters}}, now=utc_now(), random=Random(0)
        )
        text = text[: tag.start] + value + text[tag.end :]
    return text


def pattern(annotations, **fields):
    """With a stand-in as Argo makes it."""
    made = gang_template(annotations, **fields)
    main = {**made["container"], "resources": {}}
    main["command"] = ["/var/run/argo/argoexec", "emissary", "--", *main["command"]]
    about = {
        "name": "run-train-1",
        "namespace": "ours-7",
        "uid": "aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee",
        "labels": {"cubeyard/run": "r", "team": "a", "workflows.argoproj.io/workflow": "run", marks.REPLICA_INDEX: "9"},
        "annotations": {**made["metadata"]["annotations"], NODE_ID: "run-1"},
    }
    init = box("init", env=[{"name": "TWICE", "value": "first"}, {"name": "TWICE", "value": "last"}])
    spec = {"containers": [box("wait"), main], "initContainers": [init], "schedulerName": made["schedulerName"]}
    return Pattern({"metadata": about, "spec": spec}, read_gang(annotations), accelerators_of())


def templates(pieces):
    return [each.body["spec"]["template"] for each in pieces if each.resource.kind == "Job"]


def variables(container):
    return {each["name"]: each.get("value") for each in container["env"]}


def test_one_member_is_an_ordinary_pod_with_the_gangs_variables_and_its_roles_amounts():
    made = gang_template(declared("pytorch", worker_memory="1Gi"))

    assert not made.keys() & {"schedulerName", "podSpecPatch", "metadata"}
    assert made["container"]["resources"]["limits"] == {"nvidia.com/gpu": "0.5", "memory": "1Gi"}
    assert made["container"]["command"][-2:] == ["pytorch", "train"]
    assert variables(made["container"]).items() >= {"CUBEYARD_RANK": "0", "CUBEYARD_WORLD_SIZE": "1"}.items()


@pytest.mark.parametrize(
    ("workers", "servers", "cpu", "is_ordinary"),
    [("1", "0", "", True), ("", "", "", True), ("2", "0", "", False), ("1", "1", "", False), ("1", "0", "2", False)],
)
def test_argo_chooses_between_a_pod_and_a_stand_in_where_parameters_tell_the_size(workers, servers, cpu, is_ordinary):
    roles = {"server_replicas": "{{=inputs.parameters.servers}}", "worker_cpu": "{{=inputs.parameters['cpu']}}"}
    made = gang_template(declared("indexed", worker_replicas=WORKERS, **roles), schedulerName="own")
    given = {"the-workers": workers, "servers": servers, "cpu": cpu}

    assert filled(made["schedulerName"], **given) == ("own" if is_ordinary else marks.NO_SCHEDULER)
    (patch,) = yaml.safe_load(filled(made["podSpecPatch"], **given))["containers"]
    assert patch == {"name": "main"} | ({} if is_ordinary else {"resources": None})


@pytest.mark.parametrize("replicas", ["{{item}}", "{{=item.n}}", f"1{WORKERS}", "many"])
def test_a_size_that_no_expression_can_tell_gets_a_stand_in(replicas):
    assert gang_template(declared("indexed", worker_replicas=replicas))["schedulerName"] == marks.NO_SCHEDULER


@pytest.mark.parametrize("body", ["1) != '') ? 'tty: true' : ((string('{{'", "1 // tty", "len('tty')"])
def test_no_expression_of_the_users_gets_into_the_platforms_patch(body):
    made = gang_template(declared("indexed", worker_replicas=f"{{{{={body}}}}}"))

    assert yaml.safe_load(made["podSpecPatch"]) == {"containers": [{"name": "main", "resources": None}]}
    assert made["schedulerName"] == marks.NO_SCHEDULER


def test_a_users_patch_is_kept():
    made = gang_template(declared("indexed", worker_replicas=2), podSpecPatch="{{inputs.parameters.patch}}")

    assert made["podSpecPatch"] == "{{inputs.parameters.patch}}"
    assert marks.RESOURCES not in made["metadata"]["annotations"]


def test_each_role_has_its_resources_and_only_rank_0_saves_outputs():
    first, workers, servers = templates(as_jobs(pattern(declared("tensorflow", worker_replicas=3, ps_replicas=2))))

    assert [[each["name"] for each in pod["spec"]["containers"]] for pod in (first, workers)] == [
        ["main", "wait"],
        ["main"],
    ]
    halves = {"nvidia.com/gpu": "1", "nvidia.com/gpucores": "50", "nvidia.com/gpumem-percentage": "50"}
    assert workers["spec"]["containers"][0]["resources"] == {"requests": {"cpu": "500m"}, "limits": halves}
    assert servers["spec"]["containers"][0]["resources"] == {"requests": {"cpu": "500m"}}
    assert "schedulerName" not in servers["spec"]
    assert servers["metadata"]["labels"].keys() == {"cubeyard/run", "team", marks.GANG_OF}
    second_server = {
        "metadata": {**servers["metadata"], "labels": {**servers["metadata"]["labels"], marks.JOB_INDEX: "1"}}
    }
    assert marks.member_of(second_server).rank == 4


def test_a_shell_gives_a_member_its_rank_and_passes_the_command_on_unchanged():
    command = ["sh", "-c", 'echo "$CUBEYARD_RANK $CUBEYARD_ROLE_INDEX $0"', "a 'b' $c"]
    _, workers = templates(as_jobs(pattern(declared("indexed", worker_replicas=4), command=command)))
    words = workers["spec"]["containers"][0]["command"]

    environment = {"PATH": "/usr/bin:/bin", "CUBEYARD_INDEX_IN_JOB": "2"}
    assert subprocess.check_output(words[words.index("--") + 1 :], env=environment, text=True) == "3 3 a 'b' $c\n"


def test_the_addresses_of_the_largest_gang_fit_into_a_variable_and_their_labels_into_dns():
    (pod, *_) = templates(as_jobs(pattern(declared("spark", executor_replicas=511))))
    text = variables(pod["spec"]["containers"][0])["CUBEYARD_MEMBERS"]

    assert len(text) < 100_000
    assert len(set(json.loads(text)["executor"])) == 511
    assert max(len(each.partition(".")[0]) for each in json.loads(text)["executor"]) <= 63


def test_volcano_is_told_all_that_the_members_need_together():
    group, *rest = as_pod_group(pattern(declared("ray", worker_replicas=3, head_memory="1Mi", worker_gpu=2)))

    assert group.body["spec"] == {
        "minMember": 4,
        "minResources": {"cpu": "2000m", "memory": "1048576", "nvidia.com/gpu": "6"},
    }
    marked = {
        (pod["spec"]["schedulerName"], pod["metadata"]["annotations"]["scheduling.k8s.io/group-name"])
        for pod in templates(rest)
    }
    assert marked == {("volcano", group.body["metadata"]["name"])}


@pytest.mark.parametrize(
    ("annotations", "replicas", "container", "last_address"),
    [
        (declared("pytorch", worker_replicas=3), {"Master": 1, "Worker": 2}, "pytorch", "NAME-worker-1"),
        (declared("xgboost", worker_replicas=2), {"Master": 1, "Worker": 1}, "xgboost", "NAME-worker-0"),
        (declared("tensorflow", ps_replicas=2), {"Chief": 1, "PS": 2}, "tensorflow", "NAME-ps-1"),
        (declared("mpi", worker_replicas=2), {"Launcher": 1, "Worker": 2}, "main", "NAME-worker-1.NAME"),
    ],
)
def test_kubeflows_objects_have_the_types_and_names_that_its_operators_use(
    annotations, replicas, container, last_address
):
    kind = KINDS[annotations["cubeyard/gang"]]
    (piece,) = as_training_job(pattern(annotations), kind)
    specs = piece.body["spec"][kind.replicas_field]

    assert {name: each["replicas"] for name, each in specs.items()} == replicas
    for pod in (each["template"] for each in specs.values()):
        main = pod["spec"]["containers"][0]
        assert main["name"] == marks.main_container(pod) == container
        assert pod["spec"]["initContainers"][0]["env"] == [{"name": "TWICE", "value": "last"}]
        addresses = json.loads(variables(main)["CUBEYARD_MEMBERS"]).popitem()[1]
        assert addresses[-1] == f"{last_address.replace('NAME', piece.body['metadata']['name'])}:29500"


def test_a_model_is_asked_for_when_only_a_role_has_gpus():
    notes = {**declared("ray", worker_gpu=1), "cubeyard/accelerator-model": "A100"}

    placed = place(template(annotations=notes, container=box()), Placement({}, [], accelerators_of()))

    assert "nvidia.com/gpu.product" in json.dumps(placed["templates"][0]["affinity"])


@pytest.mark.parametrize("key", ["cubeyard/gang", "cubeyard/gang.worker.replicas", marks.RESOURCES, marks.GANG_OF])
@pytest.mark.parametrize("kind", ["labels", "annotations"])
def test_no_pods_metadata_may_declare_a_gang_or_pass_for_a_member(kind, key):
    metadata = {kind: {key: "500"}}
    for spec in (template(metadata=metadata), {"podMetadata": metadata}, {"templateDefaults": {"metadata": metadata}}):
        (problem,) = problems(spec)
        assert "template's own `annotations`" in problem.fix


@pytest.mark.parametrize("patch", ['{"schedulerName": "a"}', '{"scheduler\\u004eame": "a"}', "SchedulerName: null"])
def test_no_patch_may_give_a_stand_in_a_scheduler(patch):
    gang, patched = {"annotations": declared("pytorch")}, {"podSpecPatch": patch}

    for spec in (
        {**template(**gang), **patched},
        {**template(**patched), "templateDefaults": gang},
        template(steps=[[{"name": "a", "inline": gang | patched}]]),
    ):
        (problem,) = problems(spec)
        assert "stand-in" in problem.message
    assert problems(template(**patched)) == []
