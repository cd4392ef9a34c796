"""A start from its launch to its removal, and each cause as the cluster really gives it."""

import asyncio
import base64
import json

import pytest
from sqlalchemy import delete

from cubeyard.workflow.reading import read_documents
from myapp.clusters.checks.access import rights
from myapp.clusters.connecting import connect
from myapp.clusters.options import options_of
from myapp.clusters.registering import replace_credentials
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.account import CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, account_objects
from myapp.compute.kubernetes.resources import NAMESPACES, PODS, SECRETS, Resource
from myapp.compute.workloads import LogKept, Noted, Placed
from myapp.engine.events import Ended, Held, Ready, Started, Warned
from myapp.errors import ConflictError
from myapp.runs.preparing import Submission
from myapp.runs.queueing.destinations import Destination
from myapp.runs.submitting import check_submission, submit_run
from myapp.secrets.keeping import set_secret
from myapp.workloads import reaching
from myapp.workloads.models import Workload
from tests.cluster.projects import document, script, set_options, workflow
from tests.cluster.proxy import Proxy
from tests.cluster.workloads.conftest import TOKEN
from tests.harness import eventually

QUOTAS = Resource("v1", "ResourceQuota", "resourcequotas")


def use_credentials(scene, kubeconfig):
    with scene.installation.database.write() as session:
        replace_credentials(session, scene.installation.cipher, scene.admin, "test", kubeconfig)


def test_a_start_is_furnished_outlives_its_leader_and_leaves_nothing(scene):
    workspaces = scene.installation.home.workspaces
    set_options(scene.registered, workspace_volume={"hostPath": {"path": str(workspaces)}})
    with scene.installation.database.write() as session:
        set_secret(session, scene.installation.cipher, scene.admin, "default", "KEY", "the project's key")
    started = scene.start('echo "$CUBEYARD_WORKLOAD_TOKEN, $KEY"; exec sleep 600', port=8888)
    bare = scene.start(workspaces=False, project_secrets=False)
    started.report(Ready), bare.report(Ready)

    assert started.report(Placed).host == started.pod["spec"]["nodeName"]
    assert any("has its image" in each.text for each in started.reports(Noted))
    assert sorted(started.objects()) == ["Pod", "Secret", "Service"]
    assert TOKEN not in json.dumps(started.pod)
    look = "echo $CUBEYARD_WORKLOAD_TOKEN $KEY $(ls /workspaces /var/run/secrets 2>/dev/null | grep -v :)"
    assert started.run("sh", "-c", f"{look}; echo kept > /workspaces/private/a") == (
        f"{TOKEN} the project's key private shared\n"
    )
    assert bare.run("sh", "-c", look) == f"{TOKEN}\n"
    assert (workspaces / f"private/{scene.admin.id}/a").read_text() == "kept\n"
    assert reaching.read_log(scene.installation, started.target) == "***, ***\n"

    pod_uid = started.pod["metadata"]["uid"]
    with scene.installation.database.write() as session:
        session.execute(delete(Workload).filter_by(uid=bare.launch.uid))
    scene.lead()
    started.adopt()
    started.report(Ready)
    assert started.pod["metadata"]["uid"] == pod_uid
    eventually(lambda: not bare.objects(), "the removal of what has no row")

    scene.side.stop(started.launch)
    assert started.report(Ended).phase == "Succeeded"
    assert (started.has_processes, started.report(LogKept).tail) == (False, "***, ***\n")
    scene.side.release(started.launch)
    eventually(lambda: not started.objects(), "the removal")


def test_a_failure_reads_as_a_tasks(scene):
    small = {"resources": {"limits": {"memory": "16Mi"}}}
    logging = {"terminationMessagePolicy": "FallbackToLogsOnError"}
    helper = {"name": "helper", "image": scene.kubernetes.image, "command": ["sh", "-c", "sleep 600"]}
    exits = scene.start("echo boom $CUBEYARD_WORKLOAD_TOKEN; exit 3", logging)
    hungry = scene.start("tail /dev/zero; sleep 3; exit 137", small)  # containerd overlooks a kill just before the end
    missing = scene.start(container={"command": ["nothing"]})
    unprepared = scene.start(template={"initContainers": [helper | {"command": ["sh", "-c", "echo no data; exit 1"]}]})
    done = scene.start(
        "true", template={"sidecars": [helper | {"command": ["sh", "-c", "trap exit TERM; sleep 600 & wait"]}]}
    )

    assert exits.failure().cause == "it exited with code 3, after printing “boom ***”"
    assert TOKEN not in json.dumps(exits.pod)
    assert hungry.failure().cause == "it used more than its memory limit of 16Mi"
    assert hungry.failure().next_step.startswith("Give it more memory")
    assert missing.failure().cause == "the program `nothing` is not in its image"
    assert unprepared.failure().cause == "its init container `helper` exited with code 1, after printing “no data”"
    assert (done.report(Ended).phase, done.has_processes) == ("Succeeded", False)
    assert "no workspace volume" in done.report(Warned).text


def test_a_wait_has_its_cause_and_its_grace_period(scene, registry):
    set_options(scene.registered, image_grace_seconds=1)
    variable = {"name": "A", "valueFrom": {"secretKeyRef": {"name": "later", "key": "a"}}}
    unpulled = scene.start(container={"image": f"{registry.host}/nothing:1"})
    unpublished = scene.start(container={"image": "cubeyard/notebook:none"})
    huge = scene.start(container={"resources": {"requests": {"cpu": "4000"}}})
    elsewhere = scene.start(terms={"node_selector": {"pool": "none"}})
    patient = scene.start(container={"env": [variable]})

    assert unpulled.report(Held).diagnosis.reason == "ImageNotFound"
    assert unpulled.failure().cause.endswith("does not exist in its registry, and that did not change in 1 s")
    assert "the cluster's option `images`" in unpublished.failure().next_step
    assert "Insufficient cpu" in huge.report(Held).diagnosis.next_step
    assert elsewhere.report(Held).diagnosis.reason == "NoUsableNode"
    assert patient.report(Held).diagnosis.cause == "the Secret `later` does not exist"
    scene.api.create(SECRETS, SECRETS.new({"name": "later", "namespace": scene.namespace}, stringData={"a": "b"}))
    scene.side.stop(huge.launch)
    assert (huge.report(Ended).phase, huge.reports(Started)) == ("Succeeded", [])
    patient.report(Ready)


def test_a_pod_that_is_taken_away_fails_and_is_not_made_again(scene):
    polite = "trap 'exit 0' TERM; echo working; sleep 600 & wait"
    evicted, deleted, unseen = (scene.start(polite) for _ in range(3))
    for each in (evicted, deleted, unseen):
        each.report(Ready)
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": evicted.name}}
    scene.api.request("POST", PODS.path(scene.namespace, evicted.name, "eviction"), body=eviction)
    scene.api.delete(PODS, scene.namespace, deleted.name)
    assert (evicted.failure().reason, evicted.failure().next_step) == ("Evicted", "Start it again.")
    assert deleted.failure().reason == "PodDeleted"

    scene.close()
    scene.api.delete(PODS, scene.namespace, unseen.name)
    eventually(lambda: unseen.pod is None, "the pod to go")
    scene.lead()
    unseen.adopt()
    assert (unseen.failure().reason, unseen.pod) == ("PodDeleted", None)


def test_it_may_do_no_more_than_a_task(scene):
    other = scene.start(container={"resources": {"requests": {"cpu": "4000"}}})
    mount = {"volumeMounts": [{"name": "v", "mountPath": "/v"}]}
    attempts = {
        "mounts a folder of the node": scene.start(
            container=mount, volumes=[{"name": "v", "hostPath": {"path": "/x"}}]
        ),
        "the platform's own": scene.start(container={"envFrom": [{"secretRef": {"name": other.name}}]}),
        "everybody's workspaces": scene.start(
            container=mount, volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "cubeyard-workspaces"}}]
        ),
        "only they set it": scene.start(template={"metadata": {"labels": {labels.WORKLOAD: other.launch.uid}}}),
        "tolerates a taint": scene.start(template={"tolerations": [{"operator": "Exists"}]}),
    }
    for words, attempt in attempts.items():
        assert words in attempt.failure().cause
        assert attempt.objects() == []


def test_it_has_copies_of_what_came_with_its_run(scene):
    given = (document("ConfigMap", "mine", data={"A": "plain"}), document("Secret", "mine", stringData={"B": "hid"}))
    text = "\n---\n".join(map(json.dumps, (workflow(script("a", "none", "true")), *given)))
    with scene.installation.database.write() as session:
        submission = Submission(read_documents(text.encode(), "test.yaml"))
        checked = check_submission(session, scene.admin, submission, "default", Destination(cluster="test"))
        run_id = submit_run(session, scene.installation.cipher, scene.admin, checked).run.id
    sources = [{"configMapRef": {"name": "mine"}}, {"secretRef": {"name": "mine"}}]
    started = scene.start("echo $A $B", {"envFrom": sources}, run_id=run_id)
    assert started.report(LogKept).tail == "plain hid\n"
    scene.side.release(started.launch)
    eventually(lambda: not started.objects(), "the removal")


def test_it_waits_out_an_outage_and_a_used_up_quota_and_is_made_once(scene):
    scene.api.create(
        NAMESPACES, NAMESPACES.new({"name": scene.namespace, "labels": {labels.CLUSTER: scene.cluster.uid}})
    )
    quota = QUOTAS.new({"name": "few", "namespace": scene.namespace}, spec={"hard": {"services": "0"}})
    scene.api.create(QUOTAS, quota)
    with Proxy(scene.api.endpoint) as proxy:
        use_credentials(scene, proxy.kubeconfig)
        proxy.go_dark()
        started = scene.start(port=8888)
        assert started.report(Held).diagnosis.cause == "the cluster `test` cannot be reached"
        proxy.come_back()
        started.report(Held, lambda held: held.diagnosis.reason == "Quota")
        unanswered = proxy.drop_answer("pods")
        scene.api.delete(QUOTAS, scene.namespace, "few")
        started.report(Ready)
        assert unanswered.struck.is_set()
        assert sorted(started.objects()) == ["Pod", "Secret", "Service"]
        proxy.go_dark()
        started.report(Warned, lambda warned: "cannot be reached" in warned.text)
        told = len(started.reports(Held))
        scene.side.stop(started.launch)
        (delay,) = eventually(lambda: started.reports(Held)[told:], "the cause of the stop's delay")
        assert delay.diagnosis.reason == "ClusterUnavailable"
        proxy.come_back()
        assert (started.report(Ended).phase, started.has_processes) == ("Succeeded", False)


def test_with_the_rights_of_an_earlier_release_it_says_which_are_lacking(scene, namespace):
    new = ("services", "pods/attach", "pods/portforward")
    made = account_objects(namespace, "old")[1:]
    for resource, body in made:
        if "rules" in body:
            body["rules"] = [rule for rule in body["rules"] if rule["resources"][0] not in new]
        scene.api.apply(resource, body)
    try:
        token = eventually(lambda: scene.api.get(SECRETS, namespace, "old-token").get("data", {}).get("token"))
        user = scene.kubernetes.config["users"][0] | {"user": {"token": base64.b64decode(token).decode()}}
        use_credentials(scene, scene.kubernetes.config | {"users": [user]})
        served, shell = scene.start(port=8888), scene.start(console=True)
        assert served.failure().cause == "Cubeyard may not create services in the cluster `test`"
        scene.side.release(served.launch)
        eventually(lambda: not served.objects(), "the removal")
        shell.report(Ready)
        with pytest.raises(ConflictError, match=r"may not \w+ pods/attach .* `cubeyard cluster rbac`"):
            asyncio.run(reaching.attach(scene.installation, shell.target).__aenter__())
        (finding,) = rights(connect(scene.cluster, scene.installation.cipher), options_of(scene.cluster))
        assert (finding.status, [name for name in new if name not in finding.message]) == ("warning", [])
    finally:
        for resource in (CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES):
            scene.api.delete(resource, None, f"{namespace}:old")
