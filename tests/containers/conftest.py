import os

import pytest

from tests.compute.harness import Machine


@pytest.fixture(scope="module", autouse=True)
def _own_store(podman):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in podman.environment.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    shared = Machine(home, containers="podman", workspaces=home / "workspaces")
    yield shared
    shared.close()


@pytest.fixture
def new_machine(tmp_path):
    made = []

    def make(**options):
        made.append(Machine(tmp_path / "home", **{"containers": "podman", **options}))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def fake_program(tmp_path, monkeypatch):
    """Puts a shell script first on PATH."""

    def make(name, script):
        (folder := tmp_path / "bin").mkdir(exist_ok=True)
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    return make


@pytest.fixture
def sh(podman):
    """A container of Busybox. `$$` is doubled, so that the shell gets the script as written."""
    return lambda script, **fields: {
        "image": podman.busybox,
        "command": ["sh", "-ec", script.replace("$$", "$$$$")],
        **fields,
    }
