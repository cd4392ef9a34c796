"""The cluster's own refusals. Every pod and claim here is a dry run, so nothing is ever mounted or started."""

import secrets
from contextlib import closing

import pytest

from cubeyard.workflow.merging import strategic_merge
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.kubeconfig import endpoint_for
from myapp.compute.kubernetes.policy import guard
from myapp.compute.kubernetes.policy.allowances import ALLOWANCES, namespace_labels
from myapp.compute.kubernetes.policy.groups import group_annotations
from myapp.compute.kubernetes.resources import (
    CLAIMS,
    CONFIG_MAPS,
    NAMESPACES,
    PODS,
    SECRETS,
    SERVICE_ACCOUNTS,
    WORKFLOWS,
)
from myapp.compute.kubernetes.tenancy.accounts import keep_object_rights
from myapp.compute.kubernetes.tenancy.place import Place
from tests.harness import eventually
from tests.policy.patches import GAINS, HARMLESS, SELECTOR, TOLERATIONS, main, tolerating
from tests.runs.resources import CLAIM_SPEC

METADATA = {
    "labels": {labels.RUNNER: "7", labels.PROJECT: "1"},
    "annotations": group_annotations(SELECTOR, TOLERATIONS),
}
SPEC = {
    "serviceAccountName": "cubeyard-task",
    "nodeSelector": SELECTOR,
    "tolerations": TOLERATIONS,
    "volumes": [{"name": "cubeyard-workspaces", "persistentVolumeClaim": {"claimName": "cubeyard-workspaces"}}],
    **main(
        image="none",
        volumeMounts=[
            {"name": "cubeyard-workspaces", "mountPath": "/workspaces/private", "subPath": "private/7"},
            {"name": "cubeyard-workspaces", "mountPath": "/workspaces/shared", "subPath": "shared/1"},
        ],
    ),
}


class Guarded:
    def __init__(self, api, namespace):
        self.api, self.namespace, self.uid = api, namespace, secrets.token_hex(16)
        for name in ("cubeyard-task", "other"):
            api.create(SERVICE_ACCOUNTS, SERVICE_ACCOUNTS.new({"name": name, "namespace": namespace}))

    def allow(self, allowed):
        own = {labels.CLUSTER: self.uid, labels.PROJECT: "1", **namespace_labels(allowed)}
        self.api.apply(NAMESPACES, NAMESPACES.new({"name": self.namespace, "labels": own}))
        guard.ensure_guard(self.api, self.uid, self.namespace, allowed)

    def refusal(self, resource, spec, **metadata):
        body = resource.new({"name": "tried", "namespace": self.namespace, **metadata}, spec=spec)
        try:
            self.api.create(resource, body, dryRun="All")
        except KubeError as error:
            return error.message
        return ""

    def pod_refusal(self, patch, **metadata):
        return self.refusal(PODS, strategic_merge(SPEC, patch), **strategic_merge(METADATA, metadata))


@pytest.fixture(scope="module")
def guarded(kubernetes):
    with kubernetes.namespace() as namespace:
        guarded = Guarded(kubernetes.api, namespace)
        yield guarded
        guard.remove_guard(kubernetes.api, guarded.uid)
    assert not list(kubernetes.api.list(guard.POLICIES, labelSelector=f"{labels.CLUSTER}={guarded.uid}"))


def test_without_allowances_only_ordinary_pods_are_admitted(guarded):
    guarded.allow([])
    assert [gain for gain in GAINS if not guarded.pod_refusal(gain.patch)] == []
    assert "PodSecurity" in guarded.pod_refusal({"hostPID": True})
    accelerated = tolerating(key="example.com/npu", operator="Exists", effect="NoSchedule") | HARMLESS[1]
    assert [refusal for refusal in map(guarded.pod_refusal, [*HARMLESS, accelerated]) if refusal] == []


def test_each_allowance_admits_its_own_gains_and_no_others(guarded):
    guarded.allow(ALLOWANCES)
    # An API server can be set to refuse privileged containers before any policy sees them.
    possible = [gain for gain in GAINS if "disallowed by cluster policy" not in guarded.pod_refusal(gain.patch)]
    for allowance in dict.fromkeys(gain.allowance for gain in GAINS):
        gains = [gain for gain in possible if gain.allowance == allowance]
        guarded.allow([name for name in ALLOWANCES if name != allowance])
        for gain in gains:
            refusal = guarded.pod_refusal(gain.patch).partition("denied request: ")[2]
            assert gain.field in refusal, gain
            assert refusal.endswith(f"the allowance `{allowance}`."), gain
        guarded.allow([allowance])
        for gain in gains:
            assert guarded.pod_refusal(gain.patch) == "", gain


def test_no_allowance_lets_a_task_pass_for_a_workload_or_read_its_secret(guarded):
    guarded.allow(ALLOWANCES)
    own, owner = "cubeyard-workload-wa-1", {"apiVersion": "v1", "kind": "Workflow", "name": "run", "uid": "1"}
    workload = {"name": own, "labels": {labels.WORKLOAD: "wa", labels.START: "1"}}
    readings = (
        main(env=[{"name": "A", "valueFrom": {"secretKeyRef": {"name": own, "key": "a"}}}]),
        {"initContainers": [{"name": "first", "image": "none", "envFrom": [{"secretRef": {"name": own}}]}]},
        {"volumes": [{"name": "a", "secret": {"secretName": own}}]},
        {"volumes": [{"name": "a", "projected": {"sources": [{"secret": {"name": own}}]}}]},
    )
    for reading in readings:
        assert guarded.pod_refusal(reading, **workload) == ""
        assert "Secret of a workload" in guarded.pod_refusal(reading, ownerReferences=[owner])
        assert "Secret of a workload" in guarded.pod_refusal(reading, **workload | {"name": "cubeyard-workload-wb-1"})
    for forged in ({"name": own}, {"labels": {labels.WORKLOAD: "wa"}}, {"labels": {labels.START: "1"}}):
        assert "label of a workload" in guarded.pod_refusal({}, ownerReferences=[owner], **forged)
    guarded.allow([])
    foreign = main(volumeMounts=[{"name": "cubeyard-workspaces", "mountPath": "/x", "subPath": "private/8"}])
    assert "`any-workspace`" in guarded.pod_refusal(foreign, **workload)


def test_no_allowance_lets_a_task_pass_for_a_replica_or_read_its_secret(guarded):
    guarded.allow(ALLOWANCES)
    own, marks = "cubeyard-revision-ra", {labels.REVISION: "ra"}
    task = {"apiVersion": "v1", "kind": "Workflow", "name": f"{own}-1", "uid": "1"}
    its_set = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": f"{own}-5d8f", "uid": "2"}
    another = {"labels": {labels.REVISION: "rb"}, "ownerReferences": [its_set | {"name": "cubeyard-revision-rb-1"}]}
    for reading in (
        main(env=[{"name": "A", "valueFrom": {"secretKeyRef": {"name": own, "key": "token"}}}]),
        {"volumes": [{"name": "a", "projected": {"sources": [{"secret": {"name": own}}]}}]},
    ):
        assert guarded.pod_refusal(reading, labels=marks, ownerReferences=[its_set]) == ""
        assert "Secret of a service" in guarded.pod_refusal(reading, ownerReferences=[task])
        assert "Secret of a service" in guarded.pod_refusal(reading, **another)
    for owners in ([], [task], [its_set, task], [its_set | {"name": "mine-5d8f"}]):
        assert "label of a service's replica" in guarded.pod_refusal({}, labels=marks, ownerReferences=owners)


def test_annotations_that_loosen_a_pod_are_refused(guarded):
    guarded.allow(["host-path"])  # so that Pod Security does not answer first
    assert "`host-network`" in guarded.pod_refusal({}, annotations={"k8s.v1.cni.cncf.io/networks": "fabric"})
    profile = {"container.apparmor.security.beta.kubernetes.io/main": "unconfined"}
    assert "`privileged`" in guarded.pod_refusal({}, annotations=profile)


def test_a_runs_claim_cannot_pick_or_copy_a_foreign_volume(guarded):
    owner = {"apiVersion": WORKFLOWS.api_version, "kind": "Workflow", "name": "run", "uid": "1"}
    plain = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
    gains = [
        ("spec.volumeName", {"volumeName": "no-such-volume"}),
        ("spec.selector", {"selector": {"matchLabels": {"no": "such"}}}),
        ("spec.dataSource", {"dataSource": {"kind": "PersistentVolumeClaim", "name": "cubeyard-workspaces"}}),
    ]
    guarded.allow([])
    assert guarded.refusal(CLAIMS, plain, ownerReferences=[owner]) == ""
    for field, gain in gains:
        assert field in guarded.refusal(CLAIMS, plain | gain, ownerReferences=[owner])
        assert guarded.refusal(CLAIMS, plain | gain) == ""  # the platform's or an admin's
    guarded.allow(["any-volume", "any-workspace"])
    assert [guarded.refusal(CLAIMS, plain | gain, ownerReferences=[owner]) for _, gain in gains] == ["", "", ""]


def test_resource_templates_reach_only_what_runs_have_made(guarded, kubernetes):
    api, namespace = guarded.api, guarded.namespace
    token = api.request("POST", SERVICE_ACCOUNTS.path(namespace, "cubeyard-task", "token"), body={"spec": {}})
    users = [{**user, "user": {"token": token["status"]["token"]}} for user in kubernetes.config["users"]]
    place, plain = Place(api, namespace, guarded.uid, 1), CLAIM_SPEC
    api.create(CONFIG_MAPS, CONFIG_MAPS.new(place.metadata("stored", "project")))
    for name in ("cubeyard-workspaces", "made"):
        api.create(CLAIMS, CLAIMS.new({"name": name, "namespace": namespace}, spec=plain))
    guarded.allow(["resource-templates"])

    with closing(KubeApi(endpoint_for({**kubernetes.config, "users": users}))) as task:

        def refusal(method, resource, name=None, **body):
            kind = "merge-patch+json" if method == "PATCH" else "json"
            try:
                task.request(method, resource.path(namespace, name), {"dryRun": "All"}, body or None, kind)
            except KubeError as error:
                return error.message
            return ""

        def making(resource, name="new", marks=None, **body):
            return refusal("POST", resource, **resource.new({"name": name, "labels": marks}, **body))

        assert "cannot create" in making(CONFIG_MAPS)
        keep_object_rights(place, ["resource-templates"])
        eventually(lambda: not making(CONFIG_MAPS), "the rights")
        assert [making(CLAIMS, spec=plain), refusal("DELETE", CLAIMS, "made")] == ["", ""]
        assert "cannot create" in making(SECRETS)
        assert "`any-volume`" in making(CLAIMS, spec=plain | {"volumeName": "other"})
        assert "pick a volume" in refusal("PATCH", CLAIMS, "made", spec={"volumeName": "other"})
        assert "the platform's" in making(CONFIG_MAPS, "cubeyard-storage")
        assert "the platform's" in refusal("DELETE", CLAIMS, "cubeyard-workspaces")
        assert "plug-in" in making(CONFIG_MAPS, marks={"workflows.argoproj.io/configmap-type": "ExecutorPlugin"})
        assert "`cubeyard apply`" in refusal("PATCH", CONFIG_MAPS, "stored", metadata={"labels": None})

        keep_object_rights(place, ["resource-templates", "service-accounts"])
        eventually(lambda: not making(SECRETS), "the right to Secrets")
        keep_object_rights(place, [])
        eventually(lambda: "cannot create" in making(CONFIG_MAPS), "the rights to go")


def test_a_pod_cannot_claim_another_runner_or_group_than_its_workflow(guarded, argo):
    guarded.allow([])
    unseen = {labels.CLUSTER: guarded.uid, "workflows.argoproj.io/controller-instanceid": guarded.uid}
    metadata = {"name": "run", "namespace": guarded.namespace, "labels": unseen}
    made = guarded.api.create(WORKFLOWS, WORKFLOWS.new(metadata, spec={"suspend": True, "podMetadata": METADATA}))
    owners = [{"apiVersion": WORKFLOWS.api_version, "kind": "Workflow", "name": "run", "uid": made["metadata"]["uid"]}]
    theirs = main(volumeMounts=[{"mountPath": "/workspaces/private", "subPath": "private/8"}])

    refusal = eventually(lambda: guarded.pod_refusal(theirs, labels={labels.RUNNER: "8"}, ownerReferences=owners))
    assert "metadata.labels[cubeyard/runner] is not as the platform set it" in refusal
    anywhere = dict.fromkeys(METADATA["annotations"])
    refusal = guarded.pod_refusal(
        {"nodeSelector": None, "tolerations": None}, annotations=anywhere, ownerReferences=owners
    )
    assert "cubeyard/group-selector" in refusal
    assert guarded.pod_refusal({}, ownerReferences=owners) == ""


def test_a_guard_that_cannot_be_installed_or_is_not_enforced_is_reported(kubernetes, namespace, monkeypatch):
    api, uid = kubernetes.api, Guarded(kubernetes.api, namespace).uid
    token = api.request("POST", SERVICE_ACCOUNTS.path(namespace, "other", "token"), body={"spec": {}})["status"][
        "token"
    ]
    config = {**kubernetes.config, "users": [{**user, "user": {"token": token}} for user in kubernetes.config["users"]]}
    with (
        closing(KubeApi(endpoint_for(config))) as powerless,
        pytest.raises(guard.GuardUnavailableError, match=r"does not take the admission policy.*forbidden"),
    ):
        guard.ensure_guard(powerless, uid, namespace, [])

    monkeypatch.setattr(guard, "PATIENCE_SECONDS", 0)
    try:
        with pytest.raises(guard.GuardUnavailableError, match="should refuse was admitted"):
            guard.ensure_guard(api, uid, namespace, [])  # the namespace lacks the label that the policy selects
    finally:
        guard.remove_guard(api, uid)
