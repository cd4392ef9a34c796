"""A start that cannot succeed says why, and leaves the workspace as it was."""

import json
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from contextlib import closing
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from cubeyard.client import ForbiddenError, WorkloadFailedError
from myapp.notebooks.programs import PROGRAMS
from tests.harness import PATIENCE
from tests.notebooks.conftest import Site, contents_of
from tests.notebooks.programs import needs_jupyterlab, needs_tensorboard

heavy = pytest.mark.notebooks


def test_what_is_installed_on_demand_is_what_the_extras_ask_for():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    asked = {name: [each.requirement] for name, each in PROGRAMS.items() if each.requirement}
    assert asked == {name: project["optional-dependencies"][name] for name in ("jupyterlab", "tensorboard")}


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """Its tasks' Python has no packages, and its package index is a folder."""
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder / "python", symlinks=True)
    (folder / "index").mkdir()
    variables = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder / "index")}
    variables |= {"CUBEYARD_LOCAL_PYTHON": str(folder / "python"), "CUBEYARD_CODE_SERVER": str(folder / "code-server")}
    with closing(Site(folder / "home", **variables)) as site:
        site.client.private_files.write("thesis.txt", "Years of work")
        yield site


def failure_of(workload):
    with pytest.raises(WorkloadFailedError) as failure:
        workload.wait(PATIENCE)
    return str(failure.value)


@heavy
@pytest.mark.parametrize(("kind", "advice"), [("jupyterlab", "notebook install jupyterlab"), ("vscode", "conda-forge")])
def test_a_missing_program_is_known_before_a_start_and_is_its_cause(bare, kind, advice):
    before, program = contents_of(bare.private), bare.client.request("GET", f"/programs/{kind}")
    assert (program["installed"], advice in program["advice"]) == (False, True)
    cause = failure_of(notebook := bare.client.notebooks.create(kind=kind))
    assert ("is not installed" in cause, advice in cause) == (True, True)
    assert contents_of(bare.private) == before
    assert notebook.id not in bare.server.api.get("/tokens").text


@heavy
def test_a_program_that_fails_is_quoted(bare):
    program = bare.cli.home.with_name("code-server")
    program.write_text("#!/bin/sh\necho 'libnode.so is missing' >&2\nexit 3\n")
    program.chmod(0o755)
    bare.restart()
    try:
        cause = failure_of(notebook := bare.client.notebooks.create(kind="vscode"))
    finally:
        program.unlink()
    assert ("code 3" in cause, "libnode.so is missing" in cause) == (True, True), cause
    own = {path: content for path, content in contents_of(bare.private).items() if path.parts[0] != ".cubeyard"}
    assert own == {Path("thesis.txt"): b"Years of work"}
    assert notebook.id not in bare.server.api.get("/tokens").text


def repack(name, index, done):
    """Wheels of an installed package and of all that it needs."""
    found = metadata.distribution(name)
    if found.name in done:
        return
    done.add(found.name)
    with zipfile.ZipFile(index / f"{found.name.replace('-', '_')}-{found.version}-py3-none-any.whl", "w") as wheel:
        for file in found.files:
            if file.parts[0] != ".." and file.suffix != ".pyc":
                wheel.write(file.locate(), file)
    for each in map(Requirement, found.requires or ()):
        if each.marker is None or each.marker.evaluate({"extra": ""}):
            repack(each.name, index, done)


@heavy
@needs_tensorboard
def test_an_admin_installs_a_program_and_it_starts_without_a_restart(bare):
    member, _ = bare.member()
    with pytest.raises(ForbiddenError):
        member.request("POST", "/programs/tensorboard/install")
    assert bare.cli("notebook", "install", "vscode").returncode == 2

    failed = bare.cli("notebook", "install", "tensorboard")
    assert (failed.returncode, "index has no version" in failed.stderr) == (1, True), failed.stderr
    seen = member.request("GET", "/programs/tensorboard")
    assert (seen["may_install"], seen["installation"]["state"], seen["installation"]["log"]) == (False, "failed", "")
    assert list(bare.installation.home.programs.iterdir()) == []

    repack("tensorboard", bare.cli.home.with_name("index"), set())
    for _ in range(2):
        assert bare.client.request("POST", "/programs/tensorboard/install")["installation"]["state"] == "running"
    done = bare.cli("notebook", "install", "tensorboard")
    assert (done.returncode, done.stderr.count("Successfully installed")) == (0, 1), done.stderr
    board = bare.client.tensorboards.open("/workspaces/shared").wait(PATIENCE)
    assert bare.through_proxy(board).request("GET", "data/runs").json() == []
    assert not list(bare.cli.home.with_name("python").rglob("tensorboard*"))


@heavy
def test_an_image_that_lacks_the_program_is_the_cause(home, podman):
    with closing(Site(home, **podman.settings)) as site:
        client = site.client
        starts = {
            "no Python": client.notebooks.create(image=podman.busybox),
            "no JupyterLab": client.notebooks.create(image=podman.python),
            "no code-server": client.notebooks.create(kind="vscode", image=podman.python),
            "no TensorBoard": client.tensorboards.open("/workspaces/shared", image=podman.python),
        }
        for words, workload in starts.items():
            assert f"The image has {words}" in failure_of(workload)
        assert contents_of(site.private) == {}


def start_on_small_disk(home):
    with closing(Site(Path(home))) as site:
        site.client.private_files.list()
        (site.private / "thesis.txt").write_text("Years of work")
        cause = failure_of(site.client.notebooks.create())
        print(json.dumps([cause, {str(path): text.decode() for path, text in contents_of(site.private).items()}]))


@heavy
@needs_jupyterlab
def test_a_full_disk_is_the_cause(home):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-Urm", "true"], capture_output=True).returncode:
        pytest.skip("a small disk needs a user namespace")
    (home / "workspaces").mkdir(parents=True)
    script = 'mount -t tmpfs -o size=1m small "$1/workspaces"; exec "$0" -c "$2" "$1"'
    program = f"import sys; from {__name__} import start_on_small_disk; start_on_small_disk(sys.argv[1])"
    command = ["unshare", "-Urm", "sh", "-ec", script, sys.executable, home, program]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    cause, files = json.loads(done.stdout)
    assert ("disk of the workspaces is full" in cause, files) == (True, {"thesis.txt": "Years of work"}), cause
