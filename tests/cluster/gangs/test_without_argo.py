"""A real `watch` takes gangs through real Jobs. The test plays Argo: it makes the stand-in and reports its node."""

import base64
import json
from contextlib import ExitStack

import pytest

from myapp.clusters.access import set_grant
from myapp.clusters.registering import change_options, register_cluster
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.account import CLUSTER_ROLES, account_objects
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.gangs import marks
from myapp.compute.kubernetes.pods import has_ended
from myapp.compute.kubernetes.resources import PODS, SECRETS, WORKFLOWS, Resource
from tests.cluster.driving import AT_GATE
from tests.cluster.gangs.conftest import FOREVER
from tests.cluster.test_clusters import signed_in_by
from tests.harness import eventually

QUOTAS = Resource("v1", "ResourceQuota", "resourcequotas")
NOBODY = {"argo_instance_id": "nobody"}  # so that a real controller, if there is one, leaves the Workflows alone


class Task:
    """A run of one gang of indexed workers, whose roles are given as `worker_replicas=2`."""

    def __init__(self, platform, script, cluster="test", container=(), **roles):
        self.platform, self.api = platform, platform.api
        notes = {f"cubeyard/gang.{name.replace('_', '.')}": str(value) for name, value in roles.items()}
        fields = json.dumps({"command": ["sh", "-c", script], **dict(container)})[1:-1]
        annotations = json.dumps({"cubeyard/gang": "indexed", **notes})
        spec = f"templates: [{{name: main, annotations: {annotations}, container: {{IMAGE, {fields}}}}}]\n"
        self.uid = platform.submit(spec, cluster)
        (self.workflow,) = eventually(lambda: platform.workflows(self.uid), "the Workflow")
        self.name, self.namespace = (self.workflow["metadata"][key] for key in ("name", "namespace"))

    def pod(self):
        spec = self.workflow["spec"]
        (template,) = spec["templates"]
        notes = spec["podMetadata"]["annotations"] | template["metadata"]["annotations"] | {labels.NODE_ID: self.name}
        owner = {key: self.workflow[key] for key in ("apiVersion", "kind")}
        owner |= {key: self.workflow["metadata"][key] for key in ("name", "uid")}
        about = {"labels": dict(spec["podMetadata"]["labels"]), "annotations": notes, "ownerReferences": [owner]}
        own = {
            "containers": [{**template["container"], "name": "main", "resources": {}}],
            "schedulerName": template["schedulerName"],
            "restartPolicy": "Never",
            "terminationGracePeriodSeconds": 1,
            **{key: spec[key] for key in ("volumes", "serviceAccountName")},
        }
        return PODS.new({"name": self.name, "namespace": self.namespace, **about}, spec=own)

    def begin(self):
        self.api.create(PODS, self.pod())
        self.report("Pending")
        return self

    def report(self, phase, message=""):
        node = {"id": self.name, "name": self.name, "type": "Pod", "templateName": "main"}
        nodes = {self.name: {**node, "phase": phase, "message": message}}
        status = {"phase": "Running" if phase == "Pending" else phase, "message": message, "nodes": nodes}
        self.api.patch(WORKFLOWS, self.namespace, self.name, {"status": status})

    def ended_stand_in(self):
        return eventually(lambda: has_ended(pod := self.api.get(PODS, self.namespace, self.name)) and pod, "its end")

    def end(self):
        status = self.ended_stand_in()["status"]
        assert self.platform.made_for_gangs(self.uid) == []
        self.report(status["phase"], status.get("message", ""))
        return self.platform.finished(self.uid)

    def waits(self, reason):
        run = self.platform.until(self.uid, lambda run: run.reason == reason)
        assert (run.phase, self.platform.nodes(self.uid)["main"].phase) == ("Pending", "Pending")
        return run.cause


@pytest.fixture
def watch(platform):
    platform.set_options(**NOBODY)
    return platform.start_watch()


def test_rank_0_ends_well_while_the_servers_sleep_and_two_gangs_find_only_their_own_members(platform, watch):
    script = """
        echo "$CUBEYARD_ROLE $CUBEYARD_ROLE_INDEX is $CUBEYARD_RANK of $CUBEYARD_WORLD_SIZE"
        if [ $CUBEYARD_ROLE = server ]; then
          echo "$CUBEYARD_RUN_ID $CUBEYARD_RANK" > /tmp/index.html; exec httpd -f -p 29500 -h /tmp
        fi
        for host in `echo "$CUBEYARD_MEMBERS" | grep -o '[a-z0-9.-]*server[a-z0-9.-]*:' | tr -d :`; do
          until ip=`nslookup -type=a $host.$DOMAIN | sed -n '/^Name/,$s/^Address: //p'` && [ "$ip" ] &&
            printf 'GET / HTTP/1.0\\r\\n\\r\\n' | nc $ip 29500 2>/dev/null | grep "$CUBEYARD_RUN_ID"; do sleep 0.5; done
        done
    """
    domain = {"env": [{"name": "DOMAIN", "value": f"{platform.registered.namespace}.svc.cluster.local"}]}
    large = Task(platform, script, container=domain, server_replicas=2).begin()
    small = Task(platform, script, container=domain, server_replicas=1).begin()

    assert (large.end().phase, small.end().phase) == ("Succeeded", "Succeeded")
    assert platform.member_log(large.uid, "worker-0") == f"worker 0 is 0 of 3\n{large.uid} 1\n{large.uid} 2\n"
    assert platform.member_log(small.uid, "worker-0") == f"worker 0 is 0 of 2\n{small.uid} 1\n"
    assert platform.member_log(large.uid, "server-1") == "server 1 is 2 of 3\n"
    stopped = ("Stopped", None)
    assert platform.members(large.uid) == {"worker-0": ("Succeeded", 0), "server-0": stopped, "server-1": stopped}


def test_a_failure_while_watch_is_dead_stops_the_rest_later_and_starts_nothing_again(platform, watch):
    script = f"echo up; [ $CUBEYARD_RANK = 1 ] || {FOREVER}; {AT_GATE}; echo boom; exit 3"
    task = Task(platform, script, worker_replicas=3).begin()
    platform.node(task.uid, "main", "Running")
    eventually(lambda: platform.member_log(task.uid, "worker-2"), "its first line")
    watch.kill()
    watch.wait()
    platform.open_gate(task.uid)
    eventually(lambda: any(map(has_ended, platform.pods(task.uid))), "the member's end")

    platform.start_watch()

    (main,) = task.ended_stand_in()["status"]["containerStatuses"]
    assert main["state"]["terminated"]["exitCode"] == 3
    assert task.end().cause == "main failed: its member worker-1 (rank 1) exited with code 3, after printing “boom”."
    stopped = ("Stopped", None)
    assert platform.members(task.uid) == {"worker-0": stopped, "worker-1": ("Failed", 3), "worker-2": stopped}
    assert [platform.member_log(task.uid, f"worker-{n}") for n in range(3)] == ["up\n", "up\nboom\n", "up\n"]
    assert len(platform.pod_rows(task.uid)) == 4


def test_a_member_that_the_quota_refuses_holds_the_gang_pending_and_one_that_is_deleted_fails_it(platform, watch):
    task = Task(platform, FOREVER, worker_replicas=2)
    quota = QUOTAS.new({"name": "few", "namespace": task.namespace}, spec={"hard": {"pods": "2"}})
    platform.api.create(QUOTAS, quota)
    eventually(lambda: platform.api.get(QUOTAS, task.namespace, "few").get("status", {}).get("used"), "the quota")
    task.begin()

    assert "the project's quota `few` of pods=2 is used up" in task.waits("Quota")

    platform.api.delete(QUOTAS, task.namespace, "few")
    platform.node(task.uid, "main", "Running")
    second = next(pod for pod in platform.made_for_gangs(task.uid, PODS) if marks.member_of(pod).rank == 1)
    platform.api.delete(PODS, task.namespace, second["metadata"]["name"])

    assert task.end().cause == "main failed: for its member worker-1 (rank 1), its pod was deleted before it ended."


def test_a_stuck_member_is_named_and_a_stop_removes_it(platform, watch):
    secret = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "absent", "key": "k"}}}
    task = Task(platform, "true", container={"env": [secret]}, worker_replicas=2).begin()

    assert "), the Secret `absent` does not exist" in task.waits("SecretNotFound")

    task.report("Failed", "workflow shutdown with strategy:  Stop")
    assert platform.finished(task.uid).reason == "Stopped"
    assert platform.made_for_gangs(task.uid) == []
    assert task.ended_stand_in()["status"]["phase"] == "Failed"


def test_without_a_right_a_gang_names_it_and_with_just_the_printed_rights_it_runs(platform, kubernetes, namespace):
    api = kubernetes.api
    with ExitStack() as stack:
        objects = dict(account_objects(namespace, "cubeyard")[1:])
        role = objects[CLUSTER_ROLES]
        without = [
            {**rule, "verbs": [verb for verb in rule["verbs"] if (rule["resources"], verb) != (["jobs"], "create")]}
            for rule in role["rules"]
        ]
        for kind, body in (objects | {CLUSTER_ROLES: {**role, "rules": without}}).items():
            made = api.create(kind, body)["metadata"]
            stack.callback(api.delete, kind, made.get("namespace"), made["name"])
        token = eventually(lambda: api.get(SECRETS, namespace, "cubeyard-token").get("data"))["token"]
        config = signed_in_by(kubernetes, base64.b64decode(token).decode())
        with platform.database.write() as session:
            limited = register_cluster(session, platform.installation.cipher, platform.admin, "limited", config)
            set_grant(session, platform.admin, "limited", "default", granted=True)
            change_options(session, platform.admin, "limited", NOBODY)
        stack.callback(kubernetes.remove_objects_of, limited.uid)
        stack.callback(platform.cli.close)
        platform.start_watch()
        task = Task(platform, "echo $(CUBEYARD_RANK)", "limited", worker_replicas=3).begin()

        assert 'lacks a right that gangs need in this cluster: “create resource "jobs"' in task.waits("GangForbidden")
        assert platform.made_for_gangs(task.uid) == []

        api.replace(CLUSTER_ROLES, role)
        assert task.end().phase == "Succeeded"
        assert platform.member_log(task.uid, "worker-2") == "2\n"


def test_the_guard_lets_no_stand_in_run_and_no_task_pass_for_a_member(platform, watch):
    task = Task(platform, "true", worker_replicas=2)
    scheduled, posing = task.pod(), task.pod()
    scheduled["spec"]["schedulerName"] = "default-scheduler"
    posing["metadata"]["labels"][marks.GANG_OF] = "another"

    for pod, words in ((scheduled, "would let it run"), (posing, "label of a gang's member")):
        with pytest.raises(KubeError, match=words):
            platform.api.create(PODS, pod, dryRun="All")
    assert platform.api.create(PODS, task.pod(), dryRun="All")
