import json
import re
import signal
import socket
import subprocess
import sys

import psutil

from tests.harness import PATIENCE, Server, eventually, has_ended
from tests.platform.conftest import new_browser, sign_in

CHILDREN = ("web", "watch", "worker", "beat")
SUPERVISE = """
import pathlib, sys
from myapp.supervisor.children import Child, Supervisor
children = [Child(name, ["sh", "-c", script], pathlib.Path(f"{name}.log")) for name, script in zip("ab", sys.argv[1:])]
sys.exit(not Supervisor(children, lambda: None).run())
"""


def can_sign_in(server, password):
    with new_browser(server) as browser:
        sign_in(browser, password=password)
        return browser.get("/api/v1/me").status_code == 200


def shown_password(server):
    shown = re.search(r"with the password (\w+)\n", server.output)
    return shown and shown[1]


def stop_and_check(server, number):
    processes = server.processes()
    server.process.send_signal(number)
    assert server.process.wait(PATIENCE) == 0
    assert all(map(has_ended, processes))
    assert "Traceback" not in server.output
    socket.create_server(("127.0.0.1", server.port)).close()


def test_the_password_is_shown_once_and_each_signal_stops_cleanly(cli, tmp_path):
    (tmp_path / "myapp").mkdir()  # the user's own, in the working directory
    (tmp_path / "myapp/__init__.py").write_text("raise SystemExit(3)")
    first = Server(cli, password="", env={"PATH": "/usr/bin:/bin"})
    password = shown_password(first)
    assert {child.cmdline()[4] for child in psutil.Process(first.process.pid).children()} == set(CHILDREN)
    stop_and_check(first, signal.SIGINT)

    second = Server(cli, port=first.port, password="too late")
    assert "password" not in second.output
    assert can_sign_in(second, password)
    stop_and_check(second, signal.SIGTERM)

    third = Server(cli, "--reset-admin-password", password="")
    assert can_sign_in(third, shown_password(third))
    assert not can_sign_in(third, password)
    stop_and_check(third, signal.SIGHUP)


def test_whatever_is_killed_nothing_is_left_in_the_way(cli):
    server = Server(cli)
    [gunicorn_worker] = server.child("web").children()
    killed = [server.child(name) for name in CHILDREN]
    for process in killed:
        process.kill()
    eventually(lambda: all(map(has_ended, [*killed, gunicorn_worker])))
    server.wait_until_healthy()
    assert {server.child(name).ppid() for name in CHILDREN} == {server.process.pid}

    for how_many in (1, None):  # `up` alone, then all
        processes = server.processes()
        for process in processes[:how_many][::-1]:
            process.kill()
        server = Server(cli, port=server.port)
        assert all(map(has_ended, processes))
    assert server.api.get("/me").json()["username"] == "admin"


def test_a_second_up_on_one_home_is_refused(shared_server):
    result = shared_server.cli("up", "--port", shared_server.port)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"already running on {shared_server.cli.home}, at {shared_server.url}" in result.stderr
    assert shared_server.api.get("/me").status_code == 200


def test_a_taken_port_is_refused_before_a_password_is_set(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("up", "--port", taken.getsockname()[1])
    assert result.returncode == 2
    assert re.fullmatch(r"Port \d+ on 127.0.0.1 is in use\..*--port\.\n", result.stderr)


def test_a_crash_loop_ends_the_server_and_shows_the_cause(tmp_path):
    scripts = ["echo $$ > pid; exec sleep 600", "echo out of cheese; exit 3"]
    result = subprocess.run(
        [sys.executable, "-c", SUPERVISE, *scripts], cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE
    )
    assert result.returncode == 1
    assert "b exited with code 3. It has failed 5 times" in result.stderr
    assert "out of cheese" in result.stderr
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_doctor_sees_a_running_server_from_here_and_from_afar(shared_server):
    def examine(**env):
        result = shared_server.cli("doctor", "--json", env=env)
        return result.returncode, {finding["check"]: finding["status"] for finding in json.loads(result.stdout)}

    code, statuses = examine()
    assert code == 0
    assert {statuses[check] for check in ("home", "database", "schema", "server", *CHILDREN)} == {"ok"}
    assert examine(**shared_server.client_env) == (0, {"python": "ok", "server": "ok", "token": "ok"})
    assert examine(CUBEYARD_URL=shared_server.url, CUBEYARD_TOKEN="cy_wrong")[1]["token"] == "error"
