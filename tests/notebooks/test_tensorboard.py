import os
import shutil
from pathlib import Path

import pytest

from cubeyard import dsl
from cubeyard.client import ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from tests.harness import PATIENCE, eventually
from tests.notebooks.conftest import running
from tests.notebooks.programs import needs_tensorboard

pytestmark = [pytest.mark.notebooks, needs_tensorboard]


@dsl.task
def train(where: str, saved: dsl.OutputPath) -> None:
    import os
    import time

    from tensorboard.summary import Writer

    shared = os.environ["CUBEYARD_SHARED_WORKSPACE"]
    os.makedirs(saved)
    folder = f"{saved}/deep" if where == "artifact" else f"{shared}/{where}"
    dsl.log_tensorboard(folder, title="Training")
    writer = Writer(folder)
    for step, gate in enumerate(("", f"{where}-end")):
        while not os.path.exists(f"{shared}/{gate}"):
            time.sleep(0.05)
        writer.add_scalar("loss", 1 / (step + 1), step)
        writer.flush()


@dsl.pipeline
def training(where: str):
    train(where=where)


def shell(script):
    template = {"name": "main", "container": {"image": "busybox", "command": ["sh", "-xc", script]}}
    spec = {"entrypoint": "main", "templates": [template]}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"generateName": "a-"}, "spec": spec}


def listed(client, run):
    return client.request("GET", f"/runs/{run.id}/tensorboards")["items"]


def losses(site, board):
    answer = site.through_proxy(board).request("GET", "data/plugin/scalars/scalars", params={"run": ".", "tag": "loss"})
    return [value for _, _, value in answer.json()] if answer.is_success else []


@pytest.mark.parametrize("place", ["site", "rewriting_site"])
def test_it_follows_a_task_that_is_still_training(request, place):
    site = request.getfixturevalue(place)
    client = site.client
    run = client.run(training, {"where": "日志 [1]"})
    try:
        (found,) = eventually(lambda: listed(client, run), "the announcement")
        assert (found["task"], found["finished"], found["problem"]) == ("train", False, None)
        board = client.tensorboards.open(run=run).wait(PATIENCE)
        eventually(lambda: losses(site, board) == [1], "the first point")
    finally:
        (site.shared / "日志 [1]-end").touch()
    eventually(lambda: losses(site, board) == [1, 0.5], "the second point")
    assert [each["title"] for each in listed(client, run.wait(progress=False))] == ["Training"]
    assert client.tensorboards.open("/workspaces/shared//日志 [1]/") == board
    assert board.idle_seconds == 1800
    board.stop().wait(PATIENCE)
    with running(client.tensorboards.open(run=run, task="train")) as again:
        assert (again, again.phase) == (board, "Running")


@pytest.mark.parametrize("place", ["site", "rewriting_site"])
def test_logs_in_an_artifact_open_once_the_task_has_saved_them(request, place):
    site = request.getfixturevalue(place)
    run = site.client.run(training, {"where": "artifact"})
    try:
        eventually(lambda: listed(site.client, run), "the announcement")
        with pytest.raises(ConflictError, match="To follow them live"):
            site.client.tensorboards.open(run=run)
    finally:
        (site.shared / "artifact-end").touch()
    run.wait(progress=False)
    opened = site.cli("tensorboard", "open", "--run", run.id, "--json")
    assert opened.returncode == 0, opened.stderr
    with running(site.client.tensorboards.open(run=run)) as board:
        assert board.id in opened.stdout
        eventually(lambda: losses(site, board) == [1, 0.5], "the points")


def test_the_command_opens_a_stopped_one_as_it_was_set_up(site):
    (site.shared / "again").mkdir(parents=True)
    board = site.client.tensorboards.open("/workspaces/shared/again", resources={"memory": "1Gi"}, idle_seconds=9000)
    board.stop().wait(PATIENCE)
    over_http = {"CUBEYARD_URL": site.server.url, "CUBEYARD_TOKEN": site.token}
    site.cli("tensorboard", "open", "/workspaces/shared/again", "--detach", env=over_http, check=True)
    assert (board.refresh().resources, board.idle_seconds) == ({"memory": "1Gi"}, 9000)
    assert board.phase != "Stopped"
    board.delete()


def test_its_name_does_not_give_a_private_folder_away(site):
    (site.private / "secret-plan").mkdir(parents=True)
    board = site.client.tensorboards.open("/workspaces/private/secret-plan")
    assert "secret-plan" not in board.name
    board.delete()


@pytest.mark.parametrize(
    ("folder", "error", "words"),
    [
        ("/etc", InvalidInputError, "in no workspace"),
        ("/workspaces/sharedx", InvalidInputError, "in no workspace"),
        ("/workspaces/shared/../private", InvalidInputError, r"cannot hold `\.\.`"),
        ("/workspaces/shared/traps/out", InvalidInputError, "leads out"),
        ("/workspaces/shared/traps/up/x", InvalidInputError, "leads out"),
        ("/workspaces/shared/traps/file", InvalidInputError, "not a folder"),
        ("/workspaces/shared/absent", NotFoundError, "no 'absent'"),
        ("/workspaces/shared/a\0", InvalidInputError, "NUL"),
        (None, InvalidInputError, "Give a `folder`"),
    ],
)
def test_a_folder_that_is_not_in_a_workspace_is_refused(site, folder, error, words):
    shutil.rmtree(traps := Path(site.shared, "traps"), ignore_errors=True)
    traps.mkdir(parents=True)
    (traps / "file").touch()
    os.symlink("/etc", traps / "out")
    os.symlink("../..", traps / "up")
    with pytest.raises(error, match=words):
        site.client.tensorboards.open(folder)


def test_any_task_can_name_folders_and_each_says_why_it_cannot_be_opened(site):
    folders = ["$CUBEYARD_PRIVATE_WORKSPACE", "/mnt/gone", "https://example.org/logs", "s3://bucket/absent"]
    script = "".join(f'echo "::tensorboard:: {folder}"\n' for folder in folders)
    run, (other, _) = site.client.run(shell(script)).wait(progress=False), site.member()
    problems = [each["problem"] for each in listed(other, run)]
    expected = ["private workspace", "went with the task", "https:// address", "nothing with the key"]
    assert [words in problem for words, problem in zip(expected, problems, strict=True)] == [True] * 4
    assert listed(site.client, run)[0]["problem"] is None
    with pytest.raises(ForbiddenError):
        other.tensorboards.open(run=run)
    with pytest.raises(NotFoundError, match="no such folder"):
        other.tensorboards.open("/workspaces/shared", run=run)
