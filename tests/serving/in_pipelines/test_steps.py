import json
import runpy
from pathlib import Path

import pytest

from cubeyard import dsl
from cubeyard.workflow.duties import DEPLOY
from myapp.serving.in_pipelines.topics import TOPICS
from tests.api.conftest import finished
from tests.harness import eventually
from tests.pipelines.conftest import ok
from tests.serving.samples import corrupt_onnx, linear_onnx

EXAMPLE = Path(__file__).parents[3] / "examples" / "serving" / "train_and_deploy.py"
AWKWARD = 'it\'s {{workflow.name}} $(HOME) $$ "二"\\'
ABSENT = {"model": {"kind": "file", "path": "/workspaces/shared/absent.onnx"}}
register, deploy, shell = map(dsl.job_template, ("register-model", "deploy-model", "shell"))


def task(template, inputs=None, **arguments):
    texts = {
        name: {"kind": "text", "text": each} if isinstance(each, str) else each for name, each in arguments.items()
    }
    ref = {"scope": "builtin", "name": template, "version": 1}
    return {"id": template, "name": template, "template": ref, "arguments": texts, "inputs": inputs or {}}


def from_workspace(client, file, name, registering=None, **deploying):
    """The editor's graph that registers a file of the shared workspace, and deploys it."""
    path = client.files.upload(file, f"{name}/")
    model = {"kind": "file", "path": path}
    version = {"kind": "output", "task": "register-model", "output": "version"}
    first = task("register-model", {"model": model}, name=name, **(registering or {}))
    return {"tasks": [first, task("deploy-model", model=version, **deploying)]}


def test_the_example_trains_evaluates_registers_and_deploys(client):
    run = client.run(runpy.run_path(EXAMPLE)["train_and_deploy"], {"algorithm": "linear"})
    run.wait(progress=False, timeout=300)

    version = client.models.version("iris@production")
    assert version.metrics["accuracy"] >= 0.85
    assert version.lineage["run"]["id"] == run.id
    columns = [each["name"] for each in version.signature["inputs"]]
    flowers = dict(zip(columns, ([5.1, 6.9], [3.5, 3.1], [1.4, 5.8], [0.2, 2.3]), strict=True))
    assert client.services.get("iris").predict(flowers)["prediction"] == ["setosa", "virginica"]


def test_a_drawn_pipeline_deploys_all_at_first_then_canaries_and_reports_a_corrupt_model(client, studio, tmp_path):
    def run(file, phase="Succeeded"):
        about = {"description": AWKWARD, "aliases": '["newest"]', "metrics": '{"loss": 0.5}'}
        graph = from_workspace(client, file, "线性", about, mode="canary", percent="25", max_replicas="3")
        return studio.run(studio.create(graph), phase=phase)

    first = run(linear_onnx(tmp_path / "double.onnx", 2))
    outputs, service = studio.values(first, studio.nodes(first)["deploy-model"]), client.services.get("线性")
    assert outputs == {"url": service.address, "service": "线性", "revision": "1"}
    assert (service.predict([[1, 1, 1, 1]]), service.scaling["max_replicas"]) == ({"y": [[2, 2, 2, 2]]}, 3)
    version = client.models.version("线性@newest")
    assert (version.description, version.metrics) == (AWKWARD, {"loss": 0.5})

    run(linear_onnx(tmp_path / "triple.onnx", 3))
    failed = ok(studio.api.get(run(corrupt_onnx(tmp_path / "cut.onnx"), "Failed")))
    assert (failed["reason"], "cut.onnx" in failed["cause"]) == ("DeploymentFailed", True), failed["cause"]
    live = ok(studio.api.get(f"{studio.path}/services/线性"))["revisions"]
    assert [(each["role"], each["rollout"]["percent"]) for each in live][1:] == [("canary", 25)]


def test_a_waiting_deployment_says_why_cannot_be_approved_and_fails_with_its_service(client, studio, tmp_path):
    run = studio.start(studio.create(from_workspace(client, linear_onnx(tmp_path / "m.onnx"), "held", service="a")))
    assert finished(studio.api, run)["phase"] == "Succeeded"
    client.services.get("a").stop()

    run = studio.start(studio.create({"tasks": [task("deploy-model", model="held", service="a")]}))
    eventually(lambda: "The service a is stopped." in studio.api.get(f"{run}/events").text, "the cause of the wait")
    assert studio.nodes(run)["deploy-model"]["reason"] == "Deploying"
    assert studio.api.post(f"{run}/resume", json={}).status_code == 409
    client.services.get("a").delete()
    assert "the service a was deleted" in finished(studio.api, run)["cause"]
    assert not list(client.services.list())


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (task("deploy-model", model="absent@3"), "absent"),
        (task("deploy-model", model="m", settings='{"replicas": 2}'), "`replicas`: Extra inputs"),
        (task("deploy-model", model="m", settings="[]"), "must be a JSON object"),
        (task("register-model", ABSENT, name="m"), "absent.onnx"),
        (task("register-model", ABSENT, name="m", metrics='{"a": []}'), "metrics.a"),
    ],
)
def test_a_step_that_cannot_be_done_fails_with_the_cause(studio, step, cause):
    ended = ok(studio.api.get(studio.run(studio.create({"tasks": [step]}), phase="Failed")))
    assert ended["reason"] in ("RegistrationFailed", "DeploymentFailed")
    assert (cause in ended["cause"], "Cubeyard itself" in ended["cause"]) == (True, False), ended["cause"]


@pytest.mark.parametrize(("path", "cause"), [("/models/m", "neither a task's file"), ("/workspaces/shared/../1", "..")])
def test_a_hand_written_step_reaches_no_file_outside_a_workspace(client, studio, tmp_path, path, cause):
    given = {"cubeyard-register": "{}", "name": "m", "model": path}
    step = {"name": "keep", "inputs": {"parameters": [{"name": key, "value": given[key]} for key in given]}}
    spec = {"entrypoint": "keep", "templates": [step | {"suspend": {}}]}
    head = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"generateName": "by-hand-"}}
    (file := tmp_path / "by-hand.json").write_text(json.dumps(head | {"spec": spec}))
    ended = finished(studio.api, f"/runs/{client.run(file).id}")
    assert (ended["reason"], cause in ended["cause"]) == ("RegistrationFailed", True), ended["cause"]
    assert "m" not in [model.name for model in client.models.list()]


def test_each_item_of_a_loop_registers_its_own_file(client):
    @dsl.pipeline
    def several():
        with dsl.ParallelFor(["one", "two", "three"]) as word:
            written = shell(script='printf %s "$1" > "$CUBEYARD_OUTPUT"', arguments=[word])
            register(model=written.outputs["output"], name="words", description=word)

    client.run(several).wait(progress=False, timeout=120)
    sizes = {each.description: each.size for each in client.models.get("words").versions()}
    assert sizes == {"one": 3, "two": 3, "three": 5}


def test_without_a_server_it_registers_and_says_what_a_deployment_needs(cli, tmp_path):
    (file := tmp_path / "alone.py").write_text(
        "from cubeyard import dsl\n"
        "@dsl.pipeline\n"
        "def alone():\n"
        "    made = dsl.job_template('shell')(script='echo 1 > \"$CUBEYARD_OUTPUT\"').outputs['output']\n"
        "    kept = dsl.job_template('register-model')(model=made, name='m')\n"
        "    dsl.job_template('deploy-model')(model=kept.outputs['version'])\n"
    )
    result = cli("run", file)
    assert (result.returncode, "Start `cubeyard up`" in result.stderr) == (1, True), result.stderr
    assert [each["name"] for each in json.loads(cli("model", "list", "--json").stdout)] == ["m"]
    assert json.loads(cli("service", "list", "--json").stdout) == []


def test_a_deployment_does_not_fail_while_only_watch_is_away(cli, installation, tmp_path):
    def has_begun():
        assert running.poll() is None
        return json.loads(cli("service", "list", "--json").stdout)

    (file := tmp_path / "patient.py").write_text(
        "from cubeyard import dsl\n@dsl.pipeline\ndef patient():\n    dsl.job_template('deploy-model')(model='m')\n"
    )
    cli("model", "register", "m", linear_onnx(tmp_path / "model.onnx"), check=True)
    cli.start("worker")
    eventually(lambda: installation.wake.has_listeners(TOPICS[DEPLOY]), "the worker")
    running = cli.start("run", file)
    assert [each["state"] for each in eventually(has_begun, "the service")] == ["RollingOut"]
