"""A client of a workload's terminal, as a person would use it."""

import json
import os
import pty
import re
import secrets
import select
import termios
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.harness import PATIENCE, eventually

_ESCAPES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|\r")


class Shell:
    def __init__(self, connection):
        self.connection = connection
        self._unread = b""

    def type(self, text):
        self.connection.send(text.encode())

    def resize(self, columns, rows):
        self.connection.send(json.dumps({"type": "resize", "columns": columns, "rows": rows}))

    def read_until(self, text):
        """What was shown before it, since the last read."""
        deadline = time.monotonic() + PATIENCE  # signs of life would keep it waiting for ever
        while text.encode() not in self._unread:
            assert time.monotonic() < deadline, self._unread
            if isinstance(message := self.connection.recv(PATIENCE), bytes):
                self._unread += message[1:]
            else:
                assert json.loads(message)["type"] in ("ready", "alive"), (message, self._unread)
        before, _, self._unread = self._unread.partition(text.encode())
        return _ESCAPES.sub("", before.decode(errors="replace"))

    def run(self, command):
        """What it prints. The marks are computed, so that their echo is not taken for them."""
        mark = secrets.token_hex(4)  # the screen may replay those of earlier clients
        self.type(f"echo {mark}-$((0 + 1)); {command}; echo {mark}-$((0 + 2))\n")
        self.read_until(f"{mark}-1")
        return self.read_until(f"{mark}-2").removeprefix("\n")

    def last_word(self):
        while isinstance(message := self.connection.recv(PATIENCE), bytes) or (
            json.loads(message)["type"] in ("ready", "alive")
        ):
            pass
        return json.loads(message)


class Tty:
    """A real terminal for commands, of 19 rows and 93 columns."""

    def __init__(self):
        self._ours, self.theirs = pty.openpty()
        self._unread = b""
        termios.tcsetwinsize(self.theirs, (19, 93))

    def start(self, cli, *arguments, env=None):
        return cli.start(*arguments, stdin=self.theirs, stdout=self.theirs, stderr=self.theirs, env=env)

    def type(self, text):
        os.write(self._ours, text.encode())

    def read_until(self, text):
        while text.encode() not in self._unread:
            assert select.select([self._ours], [], [], PATIENCE)[0], self._unread
            self._unread += os.read(self._ours, 65536)
        self._unread = self._unread.partition(text.encode())[2]

    def close(self):
        os.close(self._ours)
        os.close(self.theirs)


def in_phase(api, terminal, *phases):
    def reached():
        view = api.get(f"/workloads/{terminal}").json()
        return view if view["phase"] in (*phases, "Stopped", "Failed") else None

    view = eventually(reached, f"the phase {phases}")
    assert view["phase"] in phases, (view["cause"], view["next_step"])
    return view


def bearer_of(api):
    request = api.build_request("GET", "/")
    request = next(api.auth.auth_flow(request)) if api.auth else request
    return {"Authorization": request.headers["Authorization"]}


@contextmanager
def attached(api, terminal, headers=None):
    address = f"ws{str(api.base_url).removeprefix('http')}workloads/{terminal}/terminal"
    headers = bearer_of(api) if headers is None else headers
    with connect(address, additional_headers=headers, proxy=None, open_timeout=PATIENCE, max_size=None) as connection:
        yield Shell(connection)


@contextmanager
def terminal_of(api, project, **body):
    """The id of a running terminal, which is ended afterwards."""
    made = api.post(f"{project}/terminals", json=body)
    assert made.status_code == 201, made.text
    terminal = made.json()["id"]
    try:
        in_phase(api, terminal, "Running")
        yield terminal
    finally:
        if api.post(f"/workloads/{terminal}/stop").is_success:
            in_phase(api, terminal, "Stopped", "Failed")


@contextmanager
def shell_in(api, project, **body):
    with terminal_of(api, project, **body) as terminal, attached(api, terminal) as shell:
        yield shell


def failure_with_image(api, terminal, image):
    """Why a stopped terminal does not start in another image."""
    api.patch(f"/workloads/{terminal}", json={"image": image}).raise_for_status()
    api.post(f"/workloads/{terminal}/start").raise_for_status()
    return in_phase(api, terminal, "Failed")["cause"]


def refusal_of(api, project, **body):
    answer = api.post(f"{project}/terminals", json=body)
    assert answer.is_error, answer.text
    return answer.status_code, answer.json()["error"]["message"]
