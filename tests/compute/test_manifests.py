"""What a Workflow becomes on its way to a cluster, and its status on the way back."""

import json
import stat
from copy import deepcopy
from dataclasses import replace

import pytest

from myapp.bucket import BucketAccess
from myapp.clusters.registering import parse_options
from myapp.compute.kubernetes.manifests.names import RunNames
from myapp.compute.kubernetes.manifests.pods import Furnishings
from myapp.compute.kubernetes.manifests.restoring import Restorer
from myapp.compute.kubernetes.manifests.translating import Surroundings, translate
from myapp.compute.tasks import PRIVATE_WORKSPACE, SHARED_WORKSPACE, WorkspaceMount
from myapp.errors import InvalidInputError
from myapp.runs.artifacts import is_downloadable
from myapp.workspaces.folders import Workspace
from myapp.workspaces.opening import open_to_tasks

UID = "01234567-89ab-4def-8123-456789abcdef"
PREFIX = "projects/7/artifacts"
MOUNTS = [WorkspaceMount(PRIVATE_WORKSPACE, "private/3"), WorkspaceMount(SHARED_WORKSPACE, "shared/7")]
AROUND = Surroundings(
    namespace="ours-7",
    labels={"cubeyard/run": UID},
    instance_id="",
    furnishings=Furnishings(MOUNTS, {"CUBEYARD_RUN_ID": UID}, {"a/": "mirror/a/", "a/b:1": "exact:2"}),
    pull_secrets=["login"],
    bucket=BucketAccess("minio:9000", "bucket", False, None, "key", "secret"),
    artifact_prefix=PREFIX,
    artifact_folder="run",
    cache_prefix="ours-7-",
    shares_locks=False,
)


def box(name="main", **fields):
    return {"name": name, "image": "busybox", **fields}


def translated(*templates, library=(), supplied=(), around=AROUND, labels=None, **spec):
    metadata = {"name": "run", "uid": UID, "namespace": "argo", "labels": labels or {}}
    submitted = {"kind": "Workflow", "metadata": metadata, "spec": {"templates": list(templates), **spec}}
    before = deepcopy((submitted, library))
    made = translate(submitted, library, set(supplied), around)
    assert (submitted, library) == before
    return made


def only(template, **options):
    return translated({"name": "main", **template}, **options).workflow["spec"]["templates"][0]


def mounted(holder):
    return {each["mountPath"]: each.get("subPath") for each in holder.get("volumeMounts", [])}


def test_every_container_gets_the_workspaces_once_and_the_secrets_first():
    both = {PRIVATE_WORKSPACE: "private/3", SHARED_WORKSPACE: "shared/7"}
    own = {"envFrom": [{"configMapRef": {"name": "own"}}], "env": [{"name": "CUBEYARD_RUN_ID", "value": "mine"}]}
    inline = {
        "script": box(source="", volumeMounts=[{"name": "v", "mountPath": f"{SHARED_WORKSPACE}/"}]),
        "initContainers": [box("mirror", mirrorVolumeMounts=True)],
    }
    spec = translated(
        {"name": "main", "steps": [[{"name": "a", "inline": inline}]]},
        {"name": "set", "containerSet": {"containers": [box("one"), box("two")]}},
        templateDefaults={"script": own, "sidecars": [box("side")], "timeout": "30s"},
    ).workflow["spec"]
    steps, group = spec["templates"]
    inline = steps["steps"][0][0]["inline"]
    assert spec["templateDefaults"] == {"timeout": "30s"}
    assert set(steps) == {"name", "steps"}
    assert mounted(inline["script"]) == {PRIVATE_WORKSPACE: "private/3", f"{SHARED_WORKSPACE}/": None}
    assert mounted(inline["initContainers"][0]) == {}
    for holder in (inline["sidecars"][0], group["sidecars"][0], group["containerSet"]):
        assert (mounted(holder), len(holder["volumeMounts"])) == (both, 2)
    assert inline["script"]["envFrom"] == [{"secretRef": {"name": "cubeyard-secrets"}}, *own["envFrom"]]
    assert [each["value"] for each in inline["script"]["env"] if each["name"] == "CUBEYARD_RUN_ID"] == ["mine"]
    for member in group["containerSet"]["containers"]:
        assert {"name": "CUBEYARD_RUN_ID", "value": UID} in member["env"]


def test_only_an_account_that_an_admin_allowed_keeps_its_token():
    ours = only({"container": box(), "serviceAccountName": "default", "automountServiceAccountToken": True})
    assert (ours["serviceAccountName"], ours["automountServiceAccountToken"]) == ("cubeyard-task", False)
    other = only({"container": box()}, serviceAccountName="deployer")
    assert not other.keys() & {"executor", "automountServiceAccountToken"}


@pytest.mark.parametrize(("image", "used"), [("a/b:1", "exact:2"), ("a/b:2", "mirror/a/b:2"), ("ab/c", "ab/c")])
def test_images_are_mapped_by_name_or_by_beginning(image, used):
    assert only({"container": box(image=image)})["container"]["image"] == used


@pytest.mark.parametrize(("image", "policy"), [("cubeyard/runtime:0.1", "Never"), ("a/b:2", "Always")])
def test_our_own_image_is_not_pulled_from_whoever_has_its_name_on_docker_hub(image, policy):
    assert only({"container": box(image=image, imagePullPolicy="Always")})["container"]["imagePullPolicy"] == policy


@pytest.mark.parametrize(("written", "sent"), [(-1, None), (0, None), (1, 1)])
def test_a_parallelism_below_one_is_no_limit_as_in_local_runs(written, sent):
    spec = translated({"name": "main", "steps": [], "parallelism": written}, parallelism=written).workflow["spec"]
    assert (spec.get("parallelism"), spec["templates"][0].get("parallelism")) == (sent, sent)


@pytest.mark.parametrize(
    ("named", "waits"),
    [
        ({"manifest": "kind: PersistentVolumeClaim\nmetadata: {name: {{inputs.parameters.name}}}"}, False),
        ({"manifest": '{"kind": "PersistentVolumeClaim"}'}, False),
        ({"flags": ["pvc/data"]}, False),
        ({"flags": ["cm,persistentvolumeclaims", "--all"]}, False),
        ({"flags": ["pvc", "data", "--wait=true"]}, True),
        ({"flags": ["job", "fill-pvc"]}, True),
        ({"manifest": "kind: Pod\nspec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}"}, True),
    ],
)
def test_only_the_deletion_of_a_claim_does_not_wait(named, waits):
    sent = only({"resource": {"action": "delete", **named}})["resource"]
    assert ("--wait=false" not in sent.get("flags", [])) == waits


def test_a_workflow_cannot_relabel_itself_or_leave_its_namespace():
    forged = {"cubeyard/run": "other", "workflows.argoproj.io/completed": "true", "team": "a"}
    made = translated(
        {"name": "main", "container": box(), "metadata": {"labels": forged}},
        labels=forged,
        around=replace(AROUND, instance_id="second"),
        podMetadata={"labels": forged},
        workflowMetadata={"labelsFrom": {"cubeyard/run": {"expression": "'x'"}}},
        volumeClaimTemplates=[{"metadata": {"name": "work", "labels": forged}}],
        synchronization={"mutex": {"name": "lock", "namespace": "argo"}},
        imagePullSecrets=[{"name": "own"}],
        ttlStrategy={"secondsAfterCompletion": 1},
    )
    metadata, spec, kept = made.workflow["metadata"], made.workflow["spec"], {"cubeyard/run": UID, "team": "a"}
    assert metadata["namespace"] == "ours-7"
    assert metadata["labels"] == {**kept, "workflows.argoproj.io/controller-instanceid": "second"}
    assert spec["podMetadata"]["labels"] == spec["volumeClaimTemplates"][0]["metadata"]["labels"] == kept
    assert spec["templates"][0]["metadata"]["labels"] == {"team": "a"}
    assert spec["workflowMetadata"]["labelsFrom"] == {}
    assert spec["synchronization"] == {"mutexes": [{"name": "lock"}]}
    assert spec["imagePullSecrets"] == [{"name": "own"}, {"name": "login"}]
    assert "ttlStrategy" not in spec


def test_references_lead_to_the_runs_own_copies_and_values_are_left_alone():
    lookalike = {"templateRef": {"name": "lib"}, "s3": {"key": "k"}, "secretKeyRef": {"name": "keys"}}
    call = {"name": "a", "templateRef": {"name": "{{item}}", "template": "t"}, "withItems": [lookalike]}
    patch = "containers: [{name: main, image: '{{workflow.name}}', envFrom: [{secretRef: {name: keys}}]}]"
    size = {"configMapKeyRef": {"name": "sizes", "key": "n"}}
    leaf = {"name": "t", "container": box(envFrom=[{"configMapRef": {"name": "sizes"}}]), "podSpecPatch": patch}
    library = [
        {"kind": "WorkflowTemplate", "metadata": {"name": "lib"}, "spec": {"templates": [leaf]}},
        {"kind": "ClusterWorkflowTemplate", "metadata": {"name": "lib"}, "spec": {"entrypoint": "main"}},
    ]
    made = translated(
        {"name": "main", "steps": [[call]], "synchronization": {"semaphores": [size]}},
        library=library,
        supplied=[("Secret", "keys"), ("ConfigMap", "sizes")],
        workflowTemplateRef={"name": "lib", "clusterScope": True},
    )
    spec, [copy] = made.workflow["spec"], made.templates
    step, leaf = spec["templates"][0]["steps"][0][0], copy["spec"]["templates"][0]
    assert (spec["entrypoint"], step["withItems"]) == ("main", [lookalike])
    assert step["templateRef"]["name"].replace("{{item}}", "lib") == copy["metadata"]["name"] != "lib"
    assert leaf["container"]["envFrom"][1] == {"configMapRef": {"name": "sizes-run-0123456789"}}
    assert json.loads(leaf["podSpecPatch"])["containers"][0]["envFrom"][0]["secretRef"]["name"] == "keys-run-0123456789"
    assert (spec["templates"][0]["synchronization"]["semaphores"], made.semaphore_sources) == ([size], {"sizes"})


def test_the_workflows_uid_is_the_runs_unless_an_owner_reference_may_need_it():
    words = ["{{ workflow.uid }}", "{{='workflow.uid' + workflow.uid + a.workflow.uid}}", "workflow.uid"]
    filled = [UID, f"{{{{='workflow.uid' + '{UID}' + a.workflow.uid}}}}", "workflow.uid"]
    main, other = {"name": "main", "container": box(args=words)}, {"name": "other", "resource": {"action": "create"}}
    assert only(main)["container"]["args"] == filled
    assert translated(main, other).workflow["spec"]["templates"][0]["container"]["args"] == words


def test_keys_get_the_projects_prefix_and_lose_it_again():
    foreign = {"name": "far", "s3": {"endpoint": "other:9000", "bucket": "b", "key": "k"}}
    given = [{"name": "a", "gcs": {"key": "/./a//{{x}}"}, "artifactGC": {"strategy": "OnWorkflowDeletion"}}, foreign]
    made = translated({"name": "main", "container": box(), "outputs": {"artifacts": given}}, artifactRepositoryRef={})
    sent = made.workflow["spec"]["templates"][0]["outputs"]["artifacts"]
    assert sent == [{"name": "a", "s3": {"key": f"{PREFIX}/a/{{{{x}}}}"}}, foreign]
    assert [text.split("`")[1] for text in made.warnings] == ["artifactGC", "artifactRepositoryRef"]

    repository = {"artifactRepository": {"s3": {"endpoint": "argos:9000", "bucket": "b", "accessKeySecret": {}}}}
    status = {"outputs": {"artifacts": [*sent, {"name": "c", "s3": {"key": "c"}}]}, "artifactRepositoryRef": repository}
    back = Restorer(RunNames(UID), PREFIX, "ours-7-").status(status)["outputs"]["artifacts"]
    assert back[0]["s3"] == {"key": "a/{{x}}"}
    assert back[2]["s3"] == {"key": "c", "endpoint": "argos:9000", "bucket": "b"}
    assert list(map(is_downloadable, back)) == [True, False, False]


def test_a_run_is_warned_only_of_what_it_would_miss():
    empty = Furnishings([replace(each, sub_path=None) for each in MOUNTS], {}, {})
    bare = replace(AROUND, bucket=None, furnishings=empty)
    assert translated({"name": "main", "container": box()}, around=bare).warnings == []
    needy = {"container": box(args=[SHARED_WORKSPACE]), "outputs": {"artifacts": [{"name": "a", "path": "/a"}]}}
    storage, workspaces = translated({"name": "main", **needy}, around=bare).warnings
    assert "CUBEYARD_STORAGE_URL" in storage
    assert "workspace_volume" in workspaces


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"workspace_volume": {"nfs": {"server": "files"}}}, "needs server and path"),
        ({"workspace_volume": {"hostPath": {"path": "/a"}, "claimRef": {}}}, "one of nfs, csi and hostPath"),
        ({"pull_secrets": ["registry"]}, "namespace and name"),
        ({"images": {"a/": "b"}}, "must end in /"),
        ({"argo_instance_id": "a b"}, "label's value"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(options, cause):
    with pytest.raises(InvalidInputError, match=cause):
        parse_options(options)


def test_a_workspace_opens_to_all_users_but_not_through_its_links(tmp_path):
    top, outside, draft = tmp_path / "top", tmp_path / "outside", tmp_path / "draft"
    workspace = Workspace(top, SHARED_WORKSPACE)
    workspace.make_folder((b"old",))
    outside.mkdir(mode=0o700)
    (top / "link").symlink_to(outside)
    open_to_tasks(top)
    draft.touch(mode=0o644)
    workspace.store(draft, (b"new", b"file"), overwrite=False)
    modes = [stat.S_IMODE(each.stat().st_mode) for each in (top, top / "old", top / "new", top / "new/file", outside)]
    assert modes == [0o777, 0o777, 0o777, 0o666, 0o700]
