"""A terminal in a real pod, through the real web server, with no Argo."""

import json
import os
import pty
import subprocess
import termios
import time
from urllib.parse import urlencode

import httpx
import pytest
from websockets.exceptions import InvalidStatus

from tests.cluster.logs.scene import Scene, last_word
from tests.harness import PATIENCE, eventually
from tests.platform.conftest import sign_in


def read_until(read, text):
    seen = b""
    while text not in seen:
        seen += data if isinstance(data := read(), bytes) else b""


@pytest.fixture
def scene(kubernetes, registered, namespace, cli):
    return Scene(kubernetes, registered, namespace, cli)


def test_only_the_runner_and_admins_get_in_and_only_while_they_may(scene):
    refusals = {caller: scene.ending(caller)["code"] for caller in (None, "outsider", "viewer", "developer", "owner")}
    assert list(refusals.values()) == ["unauthenticated", "not_found", "forbidden", "forbidden", "forbidden"]

    with httpx.Client(base_url=scene.url, trust_env=False, timeout=PATIENCE) as browser:
        sign_in(browser)
        cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in browser.cookies.items())}
        assert browser.get("/api/v1/runs/bare/nodes/train/terminal").status_code == 426
    for origin in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1"}, {"Origin": f"{scene.url}.example.org"}):
        with pytest.raises(InvalidStatus, match="403"):
            scene.ending(headers=cookie | origin)
    assert scene.audited() == []
    assert scene.ending(None, "command=false", cookie | {"Origin": scene.url}) == {"type": "exit", "code": 1}

    assert "has no shell" in scene.ending("runner", "container=bare")["message"]
    assert "It has: main, bare" in scene.ending("runner", "container=wait")["message"]
    with scene.terminal("runner") as connection:
        connection.send('{"type": "resize", "columns": 0}')
        assert last_word(connection)["code"] == "invalid_input"

    with scene.terminal("runner") as connection:
        connection.send(json.dumps({"type": "resize", "columns": 91, "rows": 17}))
        connection.send("until [ \"$(stty size)\" = '17 91' ]; do :; done; echo 训练-$((6 * 7))\n".encode())
        read_until(lambda: connection.recv(PATIENCE), b"-42")
        demotion = {"headers": {"Authorization": f"Bearer {scene.tokens['owner']}"}, "json": {"role": "viewer"}}
        httpx.put(f"{scene.url}/api/v1/projects/default/members/runner", trust_env=False, **demotion).raise_for_status()
        assert (last_word(connection)["code"], connection.close_code) == ("forbidden", 4403)
    assert scene.audited() == [("admin", "main", "false"), ("runner", "bare", None), *[("runner", "main", None)] * 2]

    scene.run.delete(scene.pod)
    scene.run.await_phase(scene.run.start("train", main="exec sleep 600"), "Running")
    assert "train has ended" in scene.ending("admin")["message"], "another pod has its name now"


def test_exec_passes_bytes_and_exit_codes_and_gives_a_terminal(scene, cli):
    data = bytes(range(256)) * 2000
    for env in (None, scene.env("runner")):
        script = ("sh", "-c", 'cat; echo "$0" >&2; exit 7', "a b&c=训")
        done = cli("exec", "bare", "train", "--", *script, input=data, text=False, env=env)
        assert (done.returncode, done.stderr.decode(), done.stdout == data) == (7, "a b&c=训\n", True)
    missing = cli("exec", "bare", "train", "--", "nonesuch", stdin=subprocess.DEVNULL, env=scene.env("runner"))
    assert (missing.returncode, missing.stderr) == (2, "The image of train has no program 'nonesuch'.\n")

    with scene.terminal("runner") as connection:
        connection.send(b"echo $$ > /tmp/shell; echo written-$((6 * 7))\n")
        read_until(lambda: connection.recv(PATIENCE), b"-42")
    gone = ("sh", "-c", "while [ -d /proc/$(cat /tmp/shell) ]; do sleep 0.1; done")
    assert scene.ending("runner", urlencode({"command": gone}, True))["code"] == 0, "a closed terminal leaves no shell"

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (19, 93))
    before = termios.tcgetattr(theirs)
    shell = cli.start("exec", "bare", "train", stdin=theirs, stdout=theirs, env=scene.env("runner"))
    eventually(lambda: termios.tcgetattr(theirs) != before, "raw input")
    os.write(ours, b"until [ \"$(stty size)\" = '19 93' ]; do :; done; exit 3\n")
    assert (shell.wait(PATIENCE), termios.tcgetattr(theirs)) == (3, before)
    os.close(ours)
    os.close(theirs)


def test_exec_without_piped_input_keeps_a_large_output_whole_for_a_slow_reader(scene, cli):
    ours, theirs = pty.openpty()
    flood = "head -c 20971520 /dev/zero; exit 7"
    for script, stdin, env in ((f"cat; {flood}", subprocess.DEVNULL, None), (flood, theirs, scene.env("runner"))):
        arguments = ("exec", "bare", "train", "--", "sh", "-c", script)
        copying, size = cli.start(*arguments, stdin=stdin, stdout=subprocess.PIPE, env=env), 0
        while data := os.read(copying.stdout.fileno(), 2**16):
            size += len(data)
            time.sleep(0.4 * len(data) / 2**20)  # longer in all than the 5 s between the API server's pings
        assert (size, copying.wait(PATIENCE)) == (20 * 2**20, 7)
    os.close(ours)
    os.close(theirs)
