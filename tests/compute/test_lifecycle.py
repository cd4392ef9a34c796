"""Hooks, and startup and liveness probes."""

import socket
import sys

import pytest

from myapp.engine.events import Ready, Started
from tests.compute.harness import is_gone, sh, until

QUICK = {"periodSeconds": 1, "failureThreshold": 1}
SERVER = """
import http.server, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        print(self.path)
        self.send_error(500)
    def log_message(self, *_): pass
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def running(script):
    return {"exec": {"command": ["sh", "-ec", script]}}


def test_hooks_run_inside_the_container_and_end_with_it(machine):
    hooks = {
        "postStart": running("sleep 600 & echo $! $WORD > /tmp/new; mv /tmp/new /tmp/up"),
        "preStop": running("echo first > /tmp/stopping"),
    }
    script = "trap 'cat /tmp/stopping; exit 3' TERM; until cat /tmp/up 2>&-; do sleep 0.01; done; sleep 600 & wait"
    task = machine.start({"container": sh(script, lifecycle=hooks, env=[{"name": "WORD", "value": "seen"}])})
    left_running, word = machine.first_line(task).split()
    machine.stop(task)
    ended = machine.wait(task)
    assert (word, ended.outputs["exitCode"], machine.log(ended).splitlines()[1]) == ("seen", "3", "first")
    until(lambda: is_gone(int(left_running)))


def test_a_hook_that_outlasts_the_grace_is_cut_short(machine):
    container = sh("echo up; exec sleep 600", lifecycle={"preStop": {"sleep": {"seconds": 600}}})
    machine.first_line(task := machine.start({"container": container}, grace_seconds=0.1))
    machine.stop(task)
    assert machine.wait(task).outputs["exitCode"] == "143"


def test_what_fails_ends_the_container_with_its_cause(machine):
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    server = {
        "command": [sys.executable, "-c", SERVER, str(port)],
        "ports": [{"name": "web", "containerPort": port}],
        "startupProbe": {"tcpSocket": {"port": "web"}},
        "livenessProbe": {"httpGet": {"port": "web", "path": "/alive"}, **QUICK, "failureThreshold": 2},
        "lifecycle": {"preStop": {"httpGet": {"port": "web", "path": "/drain"}}},
    }
    containers = {
        "its postStart hook failed: its command exits with code 4": sh(
            "sleep 600", lifecycle={"postStart": running("exit 4")}
        ),
        "its startup probe failed: its command exits with code 1": sh(
            "sleep 600", startupProbe=running("false") | QUICK
        ),
        f"its liveness probe failed: status 500 on port {port}": server,
    }
    ends = [machine.wait(task) for task in [machine.start({"container": each}) for each in containers.values()]]
    assert [(end.phase, end.diagnosis.cause) for end in ends] == [("Failed", cause) for cause in containers]
    assert machine.log(ends[2]).split() == ["/alive", "/alive", "/drain"]


def test_a_pass_clears_earlier_failures(machine):
    every_other = running("echo >> /tmp/probes; test $(($(wc -l < /tmp/probes) % 2)) = 0".replace("$(", "$$("))
    script = "touch /tmp/probes; until [ $(wc -l < /tmp/probes) = 3 ]; do sleep 0.05; done; sleep 0.2; echo alive"
    probe = every_other | QUICK | {"failureThreshold": 2}
    assert machine.result({"container": sh(script, livenessProbe=probe)}) == "alive"


@pytest.mark.parametrize("field", ["lifecycle", "startupProbe"])
def test_a_daemon_is_ready_only_once_it_has_started(machine, tmp_path, field):
    check = {
        "lifecycle": {"postStart": running("until [ -e /w/go ]; do sleep 0.01; done")},
        "startupProbe": running("test -e /w/go"),
    }
    mounts = [{"name": "w", "mountPath": "/w"}]
    container = sh("sleep 600", readinessProbe=running("true"), volumeMounts=mounts, **{field: check[field]})
    volumes = [{"name": "w", "hostPath": {"path": str(tmp_path)}}]
    machine.wait(task := machine.start({"daemon": True, "container": container}, volumes=volumes), Started)
    machine.result({"container": sh("sleep 0.1")})
    assert not machine.reports_of(task, Ready)
    (tmp_path / "go").touch()
    machine.wait(task, Ready)
    machine.stop(task)
    machine.wait(task)
