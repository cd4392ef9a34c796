import os
import socket
import subprocess

import pytest

from myapp.compute.local.runner import processes
from myapp.engine.events import ContainerChanged, Ready, Started
from tests.compute.harness import sh, until

SHARED = [{"name": "w", "mountPath": "/w"}]
VOLUMES = [{"name": "w", "emptyDir": {}}]


def wait_for(path):
    return f"until test -e {path}; do sleep 0.01; done"


def changes(machine, task):
    found = {}
    for report in machine.reports_of(task, ContainerChanged):
        found.setdefault(report.container, []).append(report.phase)
    return found


def test_init_containers_run_in_order_and_share_only_volumes(machine):
    template = {
        "initContainers": [
            sh("cat /in/f > /w/log; touch /tmp/own", name="first", mirrorVolumeMounts=True),
            sh("echo 2 >> /other/log; echo said", name="second", volumeMounts=[{"name": "w", "mountPath": "/other"}]),
        ],
        "container": sh("test ! -e /tmp/own; cat /w/log", volumeMounts=SHARED),
        "inputs": {"artifacts": [{"name": "f", "path": "/in/f", "raw": {"data": "1"}}]},
    }
    ended = machine.run(template, volumes=VOLUMES)
    assert (ended.outputs["result"], machine.log(ended, "second")) == ("12", "said\n")


def test_a_failed_init_container_keeps_the_main_one_from_running(machine):
    ended = machine.run({"initContainers": [sh("exit 5", name="prepare")], "container": sh("echo ran")})
    assert (ended.phase, ended.message) == ("Failed", "prepare: Error (exit code 5)")
    assert (ended.outputs, ended.log_sizes) == (None, {})


@pytest.mark.parametrize("prelude", ["true", "trap '' TERM"])
def test_a_sidecar_is_stopped_when_the_main_container_ends(machine, prelude):
    sidecar = sh(f"{prelude}; touch /w/up; sleep 600", name="side", mirrorVolumeMounts=True)
    template = {"container": sh(wait_for("/w/up"), volumeMounts=SHARED), "sidecars": [sidecar]}
    assert machine.run(template, volumes=VOLUMES, grace_seconds=0.05).phase == "Succeeded"


def test_any_other_failure_of_a_sidecar_fails_the_task(machine):
    sidecar = sh("trap '' TERM; touch /w/up; exit 2", name="side", mirrorVolumeMounts=True)
    ended = machine.run(
        {"container": sh(wait_for("/w/up"), volumeMounts=SHARED), "sidecars": [sidecar]}, volumes=VOLUMES
    )
    assert (ended.phase, ended.message, ended.outputs["exitCode"]) == ("Failed", "side: Error (exit code 2)", "0")


def test_a_container_set_follows_its_dependencies(machine):
    containers = [
        sh("cat /w/a /w/b | tee /w/all", name="main", dependencies=["a", "b"]),
        sh(f"{wait_for('/w/b')}; echo a > /w/a", name="a"),
        sh("echo b > /w/b", name="b"),
    ]
    outputs = {"parameters": [{"name": "all", "valueFrom": {"path": "/w/all"}}]}
    task = machine.start(
        {"containerSet": {"containers": containers, "volumeMounts": SHARED}, "outputs": outputs}, volumes=VOLUMES
    )
    ended = machine.wait(task)
    assert ended.outputs["result"] == ended.outputs["parameters"][0]["value"] == "a\nb"
    assert changes(machine, task) == {name: ["Running", "Succeeded"] for name in ("a", "b", "main")}


def test_a_failed_member_holds_back_only_its_dependents(machine):
    containers = [sh("true", name="b", dependencies=["a"]), sh("exit 2", name="a"), sh("true", name="c")]
    task = machine.start({"containerSet": {"containers": containers}})
    assert machine.wait(task).message == "a: Error (exit code 2)"
    assert changes(machine, task) == {"a": ["Running", "Failed"], "b": ["Error"], "c": ["Running", "Succeeded"]}


def test_stopping_a_container_set_starts_no_more_members(machine):
    containers = [
        sh("trap 'exit 0' TERM; echo up; sleep 600 & wait", name="a"),
        sh("true", name="b", dependencies=["a"]),
    ]
    task = machine.start({"containerSet": {"containers": containers}})
    machine.first_line(task, "a")
    machine.stop(task)
    assert machine.wait(task).diagnosis.reason == "Stopped"
    assert changes(machine, task)["b"] == ["Failed"]


@pytest.mark.parametrize(("retries", "phase", "log"), [("2", "Failed", "try\n" * 2), (5, "Succeeded", "try\n" * 3)])
def test_members_are_retried(machine, retries, phase, log):
    member = sh("echo try | tee -a /tmp/tries; test $(wc -l < /tmp/tries) -eq 3", name="a")
    ended = machine.run(
        {"containerSet": {"containers": [member], "retryStrategy": {"retries": retries, "duration": "10ms"}}}
    )
    assert (ended.phase, machine.log(ended, "a")) == (phase, log)


@pytest.mark.parametrize(
    "containers",
    [[sh("true", name="a", dependencies=["a"])], [sh("true", name="../a")], [sh("true", name="a")] * 2, []],
)
def test_a_malformed_container_set_is_an_error(machine, containers):
    assert machine.run({"containerSet": {"containers": containers}}).diagnosis.reason == "InvalidTemplate"


def test_a_daemon_without_a_probe_is_ready_once_started(machine):
    task = machine.start({"daemon": True, "container": sh("sleep 600")})
    assert machine.wait(task, Ready).address == "127.0.0.1"
    machine.stop(task)
    assert machine.wait(task).message == "main: Error (exit code 143)"


@pytest.mark.parametrize("kind", ["httpGet", "tcpSocket", "exec"])
def test_a_daemon_is_ready_when_its_probe_passes(machine, tmp_path, kind):
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    probe = {"command": ["test", "-e", "/tmp/up"]} if kind == "exec" else {"port": "web"}
    container = sh(
        f"{wait_for('/w/go')}; touch /tmp/up; exec python -m http.server -b 127.0.0.1 {port}",
        ports=[{"name": "web", "containerPort": port}],
        readinessProbe={kind: probe},
        volumeMounts=SHARED,
    )
    task = machine.start(
        {"daemon": True, "container": container}, volumes=[{"name": "w", "hostPath": {"path": str(tmp_path)}}]
    )
    machine.wait(task, Started)
    machine.result({"container": sh("sleep 0.05")})
    assert not machine.reports_of(task, Ready)
    (tmp_path / "go").touch()
    machine.wait(task, Ready)
    machine.stop(task)
    machine.wait(task)


def test_a_daemon_that_dies_is_never_ready(machine):
    task = machine.start({"daemon": True, "container": sh("exit 1", readinessProbe={"exec": {"command": ["false"]}})})
    assert (machine.wait(task).phase, machine.reports_of(task, Ready)) == ("Failed", [])


@pytest.mark.skipif(not os.path.exists("/bin/ps"), reason="needs ps")
def test_ps_finds_a_process_tree():
    with subprocess.Popen(["sh", "-c", "(cat; true); true"], stdin=subprocess.PIPE, process_group=0) as shell:
        tree = until(lambda: len(found := processes.descendants_from_ps(shell.pid)) == 2 and found)
    assert {(process.branch, process.group) for process in tree} == {(tree[0].pid, shell.pid)}
    assert tree[0].resident > 0
