"""Gives each real client an environment of its own, and runs a test's code in it."""

import fcntl
import itertools
import json
import os
import select
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.harness import PATIENCE

HERE = Path(__file__).parent
TOOLS = HERE.parents[1] / ".tools"


def environment(name):
    """The Python of .tools/clients/NAME, which holds exactly what pins/NAME.txt lists."""
    pins, folder = HERE / "pins" / f"{name}.txt", TOOLS / "clients" / name
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # several test processes may come at once
        if not (python.exists() and installed.exists() and installed.read_text() == pins.read_text()):
            _uv("venv", "--clear", "--python", sys.executable, folder)
            _uv("pip", "sync", "--python", python, pins)
            shutil.copyfile(pins, installed)
    return python


def _uv(*arguments):
    uv = shutil.which("uv", path=f"{TOOLS}{os.pathsep}{os.environ['PATH']}")
    if uv is None:
        pytest.skip("needs uv: run `make install`")
    env = {"UV_SYSTEM_CERTS": "1", **os.environ}
    done = subprocess.run([uv, "--quiet", "--no-config", *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


class ClientError(Exception):
    """What the code raised: its class's name as `kind`, its `message`, and for HTTP errors `status` and `body`."""

    def __init__(self, kind, message, status, body, traceback):
        super().__init__(traceback)
        self.kind, self.message, self.status, self.body = kind, message, status, body


class Interpreter:
    """A running Python of one client's environment, which works in `folder`.

    `python("client.get_run(run_id)", run_id=...)` executes the code with those variables, and returns the value of
    its last expression as plain data. Names stay defined for later calls, so a client is imported only once. Each
    piece is saved as a file, since compilers read the source of a function.
    """

    def __init__(self, name, folder):
        self.executable, self.folder = environment(name), folder
        self._pieces = itertools.count(1)
        self._log = folder / "output.log"
        # Nothing of the developer's: no proxy, kubeconfig or saved context can lead a client to another host.
        env = {"PATH": f"{self.executable.parent}{os.pathsep}{os.defpath}", "HOME": str(folder), "PYTHONUTF8": "1"}
        with self._log.open("w") as log:
            command = [self.executable, "-u", "-P", HERE / "interpreter.py"]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=log)

    @property
    def output(self):
        """All that the code has printed."""
        return self._log.read_text()

    def __call__(self, code, /, **values):
        path = self.folder / f"piece_{next(self._pieces)}.py"
        path.write_text(textwrap.dedent(code), encoding="utf-8")
        self._process.stdin.write(json.dumps({"path": path, "values": values}, default=os.fspath).encode() + b"\n")
        self._process.stdin.flush()
        if not select.select([self._process.stdout], [], [], PATIENCE)[0]:
            self._process.kill()  # its late reply would be taken for that of the next piece
        line = self._process.stdout.readline()
        assert line, f"the interpreter hung or ended:\n{self.output}"
        reply = json.loads(line)
        if "error" in reply:
            raise ClientError(**reply["error"])
        return reply["value"]

    def error(self, code, /, **values):
        """The ClientError that the code must raise."""
        with pytest.raises(ClientError) as raised:
            self(code, **values)
        return raised.value

    def close(self):
        self._process.kill()
        self._process.communicate()
