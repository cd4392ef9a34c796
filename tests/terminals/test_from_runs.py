"""A shell in the environment of a run's task."""

import json
import shutil

from sqlalchemy import delete, select

from myapp.runs.models import Run, TaskManifest
from tests.terminals.shells import attached, in_phase, refusal_of, shell_in, terminal_of
from tests.terminals.workflows import PRINTED, ended_run, failing, workflow

_SDK_FILE = """
from cubeyard import dsl


@dsl.task
def make(rows: dsl.OutputPath) -> None:
    rows.write_text("1,2,3")


@dsl.task
def train(rows: dsl.InputPath, text: str, count: int) -> int:
    print(repr((rows.read_text(), text, count)))
    open("mended").close()
    return count


@dsl.pipeline
def main() -> None:
    train(rows=make().outputs["rows"], text="$(HOME) {{x}} it's", count=3544790567247868102)
"""


def forget_manifests(installation, run):
    """As on Kubernetes, where none is kept."""
    with installation.database.write() as session:
        session.execute(delete(TaskManifest).filter_by(run_id=session.scalar(select(Run.id).filter_by(uid=run))))


def test_rerun_does_exactly_what_the_task_did_and_saves_nothing(studio, failed_run, served):
    (result,) = served.home.storage.glob("projects/*/artifacts/kept/result.tgz")
    saved = result.read_bytes()
    with terminal_of(studio.api, studio.path, run=failed_run, task="train") as terminal:
        view = in_phase(studio.api, terminal, "Running")
        assert (view["image"], view["resources"]) == ("busybox", {"cpu": "10m", "memory": "256Mi"})
        with attached(studio.api, terminal) as shell:
            greeting = shell.read_until("Type `rerun`")
            assert "This is the environment of train of the run x-" in greeting
            assert "训练\\n\\x1b[31m\\n' '' '$(MODE)'" in greeting
            assert shell.run("rerun; echo $?") == f"{PRINTED}[]1\n"
            assert shell.run("touch mended; cd /; rerun; echo $?") == f"{PRINTED}[mended]0\n"
            assert shell.run("echo $CUBEYARD_RUN_ID") == f"{failed_run}\n"
            shell.type("echo other > /result.txt; exit\n")
            assert shell.last_word() == {"type": "exit", "code": 0}
        in_phase(studio.api, terminal, "Stopped")
    assert result.read_bytes() == saved


def test_a_colleague_gets_their_own_workspace_and_not_the_runs_volumes(studio, developer):
    script = "echo mine | tee /workspaces/private/diary > /scratch/copy; exit 1"
    mounts = [{"name": "scratch", "mountPath": "/scratch"}]
    claim = {"metadata": {"name": "scratch"}, "spec": {"resources": {"requests": {"storage": "1Mi"}}}}
    task = {"name": "write", "container": {"image": "x", "command": ["sh", "-c", script], "volumeMounts": mounts}}
    run = ended_run(studio.api, workflow(task, volumeClaimTemplates=[claim]), project=studio.name)
    seen = []
    for api in (studio.api, developer.api):
        with shell_in(api, studio.path, run=run, task="write") as shell:
            is_told = "so `scratch` is empty" in shell.read_until("Type `rerun`")
            seen.append((is_told, shell.run("cat /workspaces/private/diary /scratch/copy 2>/dev/null")))
    assert seen == [(False, "mine\nmine\n"), (True, "")]


def test_a_task_is_made_again_where_no_whole_manifest_was_kept(studio, served):
    source = (
        'echo "{{inputs.parameters.word}} {{workflow.parameters.all}} {{retries}} $COLOUR"; exit 1\n#' + "x" * 70_000
    )
    inline = {
        "inputs": {"parameters": [{"name": "word"}]},
        "retryStrategy": {"limit": 1},
        "script": {"image": "x", "command": ["sh"], "source": source},
    }
    call = {"name": "try", "inline": inline, "withItems": ["a"]}
    call["arguments"] = {"parameters": [{"name": "word", "value": "item-{{item}}"}]}
    patch = json.dumps({"containers": [{"name": "main", "env": [{"name": "COLOUR", "value": "red"}]}]})
    arguments = {"parameters": [{"name": "all", "value": "global"}]}
    document = workflow({"name": "main", "dag": {"tasks": [call]}}, arguments=arguments, podSpecPatch=patch)
    large, usual = (ended_run(studio.api, each, project=studio.name) for each in (document, _elsewhere(failing())))
    forget_manifests(served, usual)
    for run, task, printed in ((large, "try(0:a)", "item-a global 1 red\n"), (usual, "train", f"{PRINTED}[]")):
        with shell_in(studio.api, studio.path, run=run, task=task) as shell:
            assert shell.run("rerun") == printed


def test_an_sdk_task_runs_again(studio, shared_server, tmp_path):
    (tmp_path / "flow.py").write_text(_SDK_FILE)
    done = shared_server.cli("run", tmp_path / "flow.py", "--project", studio.name, "--json")
    run = json.loads(done.stdout)["metadata"]["uid"]
    with shell_in(studio.api, studio.path, run=run, task="train") as shell:
        values = repr(("1,2,3", "$(HOME) {{x}} it's", 3544790567247868102))
        failure = shell.run("rerun")
        assert (values in failure, "FileNotFoundError" in failure) == (True, True)
        assert shell.run("touch mended; rerun; echo $?") == f"{values}\n0\n"


def test_of_a_container_set_it_is_the_container_that_failed(studio):
    members = [
        {"name": "main", "image": "x", "command": ["true"]},
        {"name": "late", "image": "x", "command": ["sh", "-c", "echo late; exit 1"], "dependencies": ["main"]},
    ]
    run = ended_run(studio.api, workflow({"name": "set", "containerSet": {"containers": members}}), project=studio.name)
    with shell_in(studio.api, studio.path, run=run, task="set") as shell:
        assert shell.run("rerun") == "late\n"


def test_what_cannot_be_debugged_says_why(studio, served, new_user):
    document = _elsewhere(failing())
    steps = [{"name": "wait", "template": "wait"}, {"name": "never", "template": "make", "when": "false"}]
    document["spec"]["templates"][0]["steps"][0] += steps
    document["spec"]["templates"].append({"name": "wait", "suspend": {"duration": "0"}})
    run = ended_run(studio.api, document, project=studio.name)
    name = studio.api.get(f"/runs/{run}").json()["name"]
    (folder,) = served.home.storage.glob(f"projects/*/artifacts/{name}")
    shutil.rmtree(folder)
    expected = {
        "train": (409, "The input `rows` of train of the run"),
        "wait": (409, "wait is a wait, which has no container"),
        "never": (409, "never never had a container"),
        "main": (409, "main is a Steps node"),
        "nonesuch": (404, f"The run {name} has no task"),
    }
    for task, (status, words) in expected.items():
        refusal = refusal_of(studio.api, studio.path, run=run, task=task)
        assert (refusal[0], refusal[1][: len(words)]) == (status, words)
    assert refusal_of(studio.api, "/projects/default", run=run, task="make")[0] == 404
    assert refusal_of(studio.api, studio.path, task="make")[0] == 400
    viewer = new_user()
    studio.api.put(f"{studio.path}/members/{viewer.name}", json={"role": "viewer"}).raise_for_status()
    assert refusal_of(viewer.api, studio.path, run=run, task="make")[0] == 403


def _elsewhere(document):
    """Leaves the shared run's output alone."""
    del document["spec"]["templates"][2]["outputs"]["artifacts"][0]["s3"]
    return document
