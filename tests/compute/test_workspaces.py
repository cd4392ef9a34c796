import os
import tarfile

import pytest

from myapp.compute.tasks import PRIVATE_WORKSPACE, SHARED_WORKSPACE, WorkspaceMount
from myapp.engine.events import Warned
from myapp.storage.keys import artifact_key
from tests.compute.harness import Machine, sh

MOUNTS = [WorkspaceMount(PRIVATE_WORKSPACE, "private/1"), WorkspaceMount(SHARED_WORKSPACE, "shared/1")]


@pytest.fixture(scope="module")
def machine(way, tmp_path_factory):
    home = tmp_path_factory.mktemp("a home")
    for folder in ("private/1", "private/2", "shared/1"):
        (home / "workspaces" / folder).mkdir(parents=True)
        (home / "workspaces" / folder / "name").write_text(f"{folder}\n")
    made = Machine(home, isolation=way, workspaces=home / "workspaces")
    yield made
    made.close()


def test_every_container_reads_and_writes_both_by_path_and_by_variable(machine):
    template = {
        "initContainers": [{"name": "first", **sh("echo early > $CUBEYARD_PRIVATE_WORKSPACE/early")}],
        "container": sh(
            'cat /workspaces/private/early "$DATA" $CUBEYARD_PRIVATE_WORKSPACE/name; echo /workspaces/shared/x',
            env=[{"name": "DATA", "value": "$(CUBEYARD_SHARED_WORKSPACE)/name"}],
        ),
    }
    ended = machine.run(template, workspaces=MOUNTS)
    assert ended.outputs["result"].split() == ["early", "shared/1", "private/1", "/workspaces/shared/x"]
    assert (machine.home / "workspaces/private/1/early").exists()
    assert not [report for report in machine.reports if isinstance(report, Warned) and report.task_id == ended.task_id]


def test_other_folders_stay_hidden_and_the_root_is_used_again_without_the_last_ones(machine, way):
    other = [WorkspaceMount(PRIVATE_WORKSPACE, "private/2"), WorkspaceMount(SHARED_WORKSPACE, "shared/new")]
    script = "cat /workspaces/*e/name $CUBEYARD_PRIVATE_WORKSPACE/name 2>/dev/null | tail -1; ls /workspaces/shared"
    assert machine.result({"container": sh(script)}, workspaces=MOUNTS).startswith("private/1")
    ended = machine.run({"container": sh(script)}, workspaces=other)
    assert ended.outputs["result"] == "private/2"
    assert not os.path.exists(machine.home / "scratch/run" / ended.task_id / "main.root")
    if way == "namespaces":
        script = f"ls /workspaces/private/..; test ! -e '{machine.home}/workspaces/private/2'"
        assert machine.result({"container": sh(script)}, workspaces=MOUNTS).split() == ["private", "shared"]


def test_a_workspace_that_is_nobodys_starts_empty_each_time(machine):
    template = {"container": sh("ls /workspaces/private; touch /workspaces/private/left")}
    assert [machine.result(template, workspaces=[WorkspaceMount(PRIVATE_WORKSPACE, None)]) for _ in "12"] == ["", ""]


def test_a_templates_own_mount_or_input_wins_and_leaves_the_files_alone(machine):
    volumes = [{"name": "own", "emptyDir": {}}]
    for path, seen in ((SHARED_WORKSPACE, "private/1"), ("/workspaces", "")):
        script = f"ls {path}; cat /workspaces/private/name 2>/dev/null || true"
        container = sh(script, volumeMounts=[{"name": "own", "mountPath": path}])
        assert machine.result({"container": container}, workspaces=MOUNTS, volumes=volumes) == seen
    inputs = {"artifacts": [{"name": "a", "path": "/workspaces/shared/name", "raw": {"data": "input\n"}}]}
    container = sh("cat /workspaces/shared/name $CUBEYARD_SHARED_WORKSPACE/name /workspaces/private/name")
    result = machine.result({"container": container, "inputs": inputs}, workspaces=MOUNTS)
    assert result.split() == ["input", "input", "private/1"]
    assert (machine.home / "workspaces/shared/1/name").read_text() == "shared/1\n"


def test_a_working_folder_an_output_or_a_mount_may_lie_inside(machine):
    mounts = [{"name": "own", "mountPath": "/workspaces/shared/cache"}]
    script = "cat ../name > out; touch /workspaces/shared/cache/passing"
    template = {
        "container": sh(script, workingDir="/workspaces/shared/job", volumeMounts=mounts),
        "outputs": {"parameters": [{"name": "p", "valueFrom": {"path": "/workspaces/shared/job/out"}}]},
    }
    ended = machine.run(template, workspaces=MOUNTS, volumes=[{"name": "own", "emptyDir": {}}])
    assert ended.outputs["parameters"][0]["value"] == "shared/1"
    assert (machine.home / "workspaces/shared/1/job/out").exists()
    assert not (machine.home / "workspaces/shared/1/cache/passing").exists()


def test_an_output_around_a_workspace_does_not_publish_it(machine):
    template = {
        "container": sh("mkdir -p /workspaces; touch /workspaces/own"),
        "outputs": {"artifacts": [{"name": "all", "path": "/workspaces"}]},
    }
    key = machine.run(template, workspaces=MOUNTS).outputs["artifacts"][0]["s3"]["key"]
    with machine.storage.open(artifact_key(1, key)) as file, tarfile.open(fileobj=file) as archive:
        assert archive.getnames() == ["workspaces", "workspaces/own"]
