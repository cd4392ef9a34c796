"""Several containers, their life cycle and their limits."""

import socket

from myapp.compute.local.runner.meter import last_reading
from myapp.compute.local.scratch import task_folder
from myapp.engine.events import Ready, Warned
from tests.compute.harness import until

SHARED = {"volumeMounts": [{"name": "v", "mountPath": "/v"}]}
VOLUMES = [{"name": "v", "emptyDir": {}}]
MEBIBYTE = 2**20


def test_init_containers_and_sidecars_share_only_volumes_and_mirrored_inputs(machine, podman, sh):
    template = {
        "inputs": {"artifacts": [{"name": "a", "path": "/in", "raw": {"data": "input\n"}}]},
        "initContainers": [sh("cp /in /v/init; touch /own", name="init", mirrorVolumeMounts=True)],
        "sidecars": [sh("echo sidecar > /v/s; mv /v/s /v/side; sleep 600", name="side", **SHARED)],
        "container": sh("until [ -e /v/side ]; do sleep 0.02; done; cat /v/init /v/side; [ ! -e /own ]", **SHARED),
    }
    assert machine.result(template, volumes=VOLUMES, grace_seconds=600) == "input\nsidecar"
    assert podman.containers() == []


def test_a_member_of_a_set_is_retried_in_its_own_files_before_those_that_depend_on_it(machine, sh):
    members = [
        sh("[ -e /tried ] || { touch /tried; exit 3; }; echo second > /v/try", name="first"),
        sh("cat /v/try", name="main", dependencies=["first"]),
    ]
    template = {"containerSet": {"containers": members, "retryStrategy": {"retries": 2}, **SHARED}}
    assert machine.result(template, volumes=VOLUMES) == "second"


def test_a_daemon_is_probed_and_hooked_inside_its_image_and_serves_on_this_machine(machine, sh):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    container = sh(
        f"trap 'cat /started /stopping; exit 0' TERM; httpd -p 127.0.0.1:{port}; touch /up; sleep 600 & wait",
        readinessProbe={"exec": {"command": ["test", "-e", "/up"]}},
        lifecycle={
            "postStart": {"exec": {"command": ["sh", "-c", "echo post > /started"]}},
            "preStop": {"exec": {"command": ["sh", "-c", "echo pre > /stopping"]}},
        },
    )
    task = machine.start({"container": container, "daemon": True})
    socket.create_connection((machine.wait(task, Ready).address, port)).close()
    machine.stop(task)
    ended = machine.wait(task)
    assert (ended.phase, ended.outputs["result"]) == ("Succeeded", "post\npre")


def test_a_stop_reaches_the_whole_group_and_is_forced_after_the_grace(machine, podman, sh):
    script = "trap '' TERM; python -c \"$0\"; sleep 600"
    child = "import signal as s; s.signal(15, lambda *_: print('told', flush=True)); print('up', flush=True); s.pause()"
    container = sh(script, image=podman.python, args=[child])
    task = machine.start({"container": container}, grace_seconds=1)
    assert machine.first_line(task) == "up"
    machine.stop(task)
    ended = machine.wait(task)
    assert (ended.diagnosis.reason, ended.outputs["exitCode"], ended.outputs["result"]) == (
        "Stopped",
        "137",
        "up\ntold",
    )
    assert podman.containers() == []


def test_a_container_over_its_memory_limit_is_oom_killed_and_one_that_only_fails_is_not(machine, sh):
    limits = {"resources": {"limits": {"memory": "24Mi", "cpu": "500"}}}
    greedy = machine.start({"container": sh("dd if=/dev/zero of=/dev/null bs=200M count=1", **limits)})
    failing = machine.run({"container": sh("exit 137", **limits)})
    assert machine.wait(greedy).message == "main: OOMKilled (exit code 137)"
    assert machine.wait(greedy).diagnosis.cause == "it used more than its memory limit of 24Mi"
    assert failing.message == "main: Error (exit code 137)"


def test_the_pods_memory_limit_holds_too(machine, sh):
    template = {"container": sh("dd if=/dev/zero of=/dev/null bs=64M"), "podResources": {"limits": {"memory": "24Mi"}}}
    assert machine.run(template).diagnosis.reason == "OutOfMemory"


def test_usage_is_that_of_the_container_and_its_cpu_limit_is_set(machine, podman, sh):
    container = sh("dd if=/dev/zero of=/dev/null bs=100M", resources={"limits": {"cpu": "500m"}})
    task = machine.start({"container": container})
    folder = task_folder(machine.options.scratch, task.run_id, task.id)
    until(lambda: (reading := last_reading(folder)) and reading["memory"] > 100 * MEBIBYTE and reading["cpu_seconds"])
    quota = podman.run("inspect", "--format={{.HostConfig.NanoCpus}}", podman.containers()[0]["Id"])
    machine.stop(task)
    usage = machine.wait(task).usage
    assert quota == ("0" if machine.reports_of(task, Warned) else "500000000")  # rootless Podman may be unable
    assert 100 * MEBIBYTE < usage["memory_peak"] < 110 * MEBIBYTE
    assert usage["cpu_seconds"] > 0
