import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from myapp.engine.events import Held, Ready, Started, Warned
from tests.compute.harness import sh, until

only_namespaces = pytest.mark.parametrize("way", ["namespaces"], indirect=True)


def daemon(script, **probe):
    return {"daemon": True, "container": sh(script, readinessProbe=probe)}


def serving(port):
    return daemon(f"exec python -m http.server -b 127.0.0.1 {port}", tcpSocket={"port": port})


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        return placeholder.getsockname()[1]


def finish(machine, *tasks):
    for task in tasks:
        machine.stop(task)
    return [machine.wait(task) for task in tasks]


def test_a_daemon_waits_for_a_port_that_a_program_has_and_can_be_stopped(machine):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        stopped = machine.start(serving(port))
        assert f"port {port}" in machine.wait(stopped, Held).diagnosis.cause
        assert finish(machine, stopped)[0].diagnosis.reason == "Stopped"
        patient = machine.start(serving(port))
        machine.wait(patient, Held)
        assert not machine.reports_of(stopped, Started) + machine.reports_of(patient, Started)
    machine.wait(patient, Ready)
    finish(machine, patient)


def test_a_daemon_has_its_port_before_it_listens(machine):
    port = free_port()
    first = machine.start(daemon("sleep 600", tcpSocket={"port": port}))
    machine.wait(first, Started)
    second = machine.start(serving(port))
    assert "another daemon" in machine.wait(second, Held).diagnosis.cause
    finish(machine, first)
    machine.wait(second, Ready)
    finish(machine, second)


def test_a_probe_that_keeps_failing_says_why(machine):
    silent, wrong = free_port(), free_port()
    server = f"exec python -m http.server -b 127.0.0.1 {wrong}"
    cases = {
        f"connection refused on port {silent}": daemon("sleep 600", httpGet={"port": silent}),
        f"status 404 on port {wrong}": daemon(server, httpGet={"port": wrong, "path": "/no"}, periodSeconds=1),
        "its command exits with code 3": daemon("sleep 600", exec={"command": ["sh", "-c", "exit 3"]}),
    }
    tasks = {f"its readiness probe fails: {fault}": machine.start(template) for fault, template in cases.items()}
    for cause, task in tasks.items():
        until(lambda cause=cause, task=task: cause in [held.diagnosis.cause for held in machine.reports_of(task, Held)])
    finish(machine, *tasks.values())


@pytest.mark.parametrize(("text", "is_changed"), [("/data/x", True), ("/tmp/x", False), ("s3://b/data", False)])
def test_rewriting_is_announced_when_it_changes_something(machine, way, text, is_changed):
    outputs = {"artifacts": [{"name": "a", "path": "/data/x", "optional": True}]}
    task = machine.start({"script": {"command": ["sh"], "source": f"echo {text}"}, "outputs": outputs})
    machine.wait(task)
    named = ["/data " in warned.text for warned in machine.reports_of(task, Warned)]
    assert named == ([True] if is_changed and way == "rewrite" else [])


def test_an_absolute_link_inside_an_output_works_for_its_consumer(machine):
    script = "mkdir -p /tmp/m/d; echo 1 > /tmp/m/e3; ln -s /tmp/m/e3 /tmp/m/d/latest"
    ended = machine.run({"container": sh(script), "outputs": {"artifacts": [{"name": "m", "path": "/tmp/m"}]}})
    assert machine.result({"container": sh("cat /tmp/m/d/latest"), "inputs": ended.outputs}) == "1"


@only_namespaces
def test_a_path_that_only_the_machine_has_is_pointed_out(machine, tmp_path):
    (file := tmp_path / "rows.csv").touch()
    for script in (f"echo hunter2; cat {file}", f"python -c 'open(\"{file}\")'"):
        advice = machine.run({"container": sh(script)}).diagnosis.next_step
        assert all(word in advice for word in (str(file), "hostPath", "CUBEYARD_LOCAL_VISIBLE_PATHS"))
        assert "hunter2" not in advice
    for script in (f"cat {file}.absent", f"ls {machine.options.volumes}", "echo /bin/sh: x not found; false"):
        assert machine.run({"container": sh(script)}).diagnosis.next_step == "Read the end of its log."


def run_confined(preparation, *arguments, **variables):
    """The mounts and limits belong to a new user namespace, so they leave the machine's alone."""
    command = ["unshare", "-Urm", "sh", "-ec", f'{preparation}; exec "$@"', "sh", sys.executable, *arguments]
    environment = {**os.environ, **variables}
    return subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, capture_output=True, text=True)


@only_namespaces
def test_a_full_disk_is_pointed_out(way, tmp_path):
    program = (
        "import pathlib, sys; from tests.compute.harness import Machine, sh\n"
        "machine = Machine(pathlib.Path(sys.argv[1]))\n"
        "print(machine.run({'container': sh('head -c 9000000 /dev/zero > /tmp/f')}).diagnosis.next_step)"
    )
    done = run_confined(f"mount -t tmpfs -o size=4m small {tmp_path}", "-c", program, tmp_path)
    assert f"The disk of {tmp_path}/scratch, where tasks write, is full" in done.stdout, done.stderr


@only_namespaces
def test_doctor_says_that_namespaces_are_not_allowed(way, tmp_path):
    forbid = "for kind in user mnt; do echo 0 > /proc/sys/user/max_${kind}_namespaces; done"
    said = " ".join(run_confined(forbid, "-m", "myapp", "doctor", CUBEYARD_HOME=str(tmp_path)).stdout.split())
    assert ("user namespaces are not allowed here" in said, "No space" in said) == (True, False), said


@pytest.mark.parametrize(("policy", "quote"), [("File", ""), ("FallbackToLogsOnError", ", after printing “no 列”")])
def test_the_last_line_is_quoted_when_the_container_asks(machine, policy, quote):
    script = r"echo first; printf '10%%\r\033[31mno 列\033[0m\n\n' >&2; exit 3"
    ended = machine.run({"container": sh(script, terminationMessagePolicy=policy)})
    assert ended.diagnosis.cause == f"it exited with code 3{quote}"
