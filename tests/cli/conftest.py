import json
import subprocess
import uuid

import pytest

from myapp.accounts.actors import home_admin
from myapp.projects.applying import checked_objects
from myapp.projects.objects import save_object
from tests.api.workflows import CLAIM, Gate


class User:
    """Types commands. A dict among the words stands for a file that holds it."""

    def __init__(self, cli, env, home):
        self.cli, self.env, self.home, self.folder = cli, env, home, cli.home.parent
        self.gates = []

    def __call__(self, *words, expect=0, **options):
        done = self.cli(*map(self._word, words), env=self.env, **options)
        assert done.returncode == expect, done.stderr
        assert "Traceback" not in str(done.stderr)
        return done

    def start(self, *words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        return self.cli.start(*map(self._word, words), env=self.env, **options)

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def gate(self):
        self.gates.append(Gate(self.home))
        return self.gates[-1]

    def _word(self, word):
        if not isinstance(word, dict):
            return word
        file = self.folder / f"{uuid.uuid4().hex}.json"
        file.write_text(json.dumps(word))
        return file


def read_until(stream, ending):
    """The lines up to the first that has this ending."""
    lines = []
    for line in stream:
        lines.append(line)
        if line.rstrip("\n").endswith(ending):
            return "".join(lines)
    raise AssertionError(f"{ending!r} never came: {lines}")


@pytest.fixture
def at_home(cli, installation):
    with installation.database.write() as session:
        admin = home_admin(session)
        (claim,), _ = checked_objects(session, admin, "default", CLAIM.encode())
        save_object(session, installation.cipher, admin, "default", claim)
    user = User(cli, {}, cli.home)
    yield user
    for gate in user.gates:
        gate.open()


@pytest.fixture
def remote(cli, shared_server):
    shared_server.api.post("/projects/default/objects", content=CLAIM).raise_for_status()
    user = User(cli, shared_server.client_env, shared_server.cli.home)
    yield user
    for gate in user.gates:
        gate.open()
    assert not cli.home.exists()


@pytest.fixture(params=["at_home", "remote"])
def user(request):
    return request.getfixturevalue(request.param)
