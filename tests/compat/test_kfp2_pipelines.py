"""Pipelines that the real kfp 2 compiles, run on the local backend."""

import functools
import json
import threading
import uuid
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.api.conftest import finished, items
from tests.compat.kubeflow import Place
from tests.harness import eventually
from tests.pipelines.conftest import Studio, ok, problems_of

SOURCE = Path(__file__).with_name("kfp2") / "pipelines.py"
BIG = 3544790567247868102


@pytest.fixture(scope="module")
def compiled(kfp2):
    """The folder with the files, and the text that some of them hold."""
    return kfp2.folder, kfp2("import runpy; runpy.run_path(path, run_name='__main__')['AWKWARD']", path=SOURCE)


@pytest.fixture
def awkward(compiled):
    return compiled[1]


@pytest.fixture(scope="module")
def project(shared_server):
    return Studio(shared_server.api)


@pytest.fixture
def run(project, compiled):
    def run(pipeline, phase="Succeeded", supplied=(), **parameters):
        texts = {name: each if isinstance(each, str) else json.dumps(each) for name, each in parameters.items()}
        workflow = (compiled[0] / f"{pipeline}.yaml").read_text()
        body = {"project": project.name, "workflow": workflow, "parameters": texts, "supplied": list(supplied)}
        return Run(project, "/runs/" + ok(project.api.post("/runs", json=body))["run"]["id"], phase)

    return run


class Run:
    def __init__(self, studio, path, phase="Succeeded"):
        self.studio, self.api, self.path, self.view = studio, studio.api, path, finished(studio.api, path)
        assert self.view["phase"] == phase, self.view["cause"]
        nodes = items(self.api, f"{path}/nodes")
        self.root = next(node for node in nodes if not node["owner_id"])
        self.tasks = {node["display_name"]: node for node in nodes}

    @property
    def outputs(self):
        return {name: json.loads(text) for name, text in self.studio.values(self.path, self.root).items()}

    def text(self, task, output="said"):
        return self.studio.values(self.path, self.tasks[task])[output]

    def result(self, task):
        return json.loads(self.text(task, "Output"))


def test_values_keep_their_types_and_every_character(run, awkward):
    outputs = run("typed", text=awkward + "\n", whole=BIG, flag="False", note="").outputs
    first = [awkward + "\n", BIG, 1.0, False, [1, "1e-3", "0148"], {"awkward": awkward, "whole": 2}, None, "", BIG]
    assert outputs["first"] == list(map(repr, first))
    assert outputs["said"] == f"{awkward}\n|{BIG}|false|{awkward}"
    assert outputs["second"] == list(map(repr, [outputs["said"], BIG, 2.0, False, [str(BIG)], {}, None, None, BIG]))


def test_an_upload_has_a_typed_form_and_runs(project, compiled):
    made = ok(project.upload((compiled[0] / "typed.yaml").read_bytes()))
    pipeline = f"{project.path}/pipelines/{made['id']}"
    form = ok(project.api.get(f"{pipeline}/versions/1"))["parameters"]
    assert made["name"] == "typed"
    assert {each["name"]: (each["type"], each["default"], each["required"]) for each in form} == {
        "text": ("text", None, True),
        "whole": ("number", "3", False),
        "ratio": ("number", "1.0", False),
        "flag": ("boolean", "true", False),
        "items": ("json", '[1, "1e-3", "0148"]', False),
        "maybe": ("number", None, False),
        "note": ("text", None, False),
    }
    refused = project.api.post(f"{pipeline}/versions/1/runs", json={"parameters": {"text": "a", "items": "{}"}})
    assert problems_of(refused) == {"items": "The parameter 'items' takes a JSON list, not '{}'."}
    first = Run(project, project.start(pipeline, parameters={"text": "null", "maybe": "0"})).outputs["first"]
    assert (first[0], first[1], first[6], first[7]) == ("'null'", "3", "0", "None")


@pytest.mark.parametrize(("given", "words"), [({}, "!][--none"), ({"maybe": "$$ {"}, "$$ {][--maybe][$$ {")])
def test_a_containers_placeholders_are_filled_in(run, awkward, given, words):
    done = run("placeholders", **given)
    rest = f"[1e-3][hi {{{{there}}}} $(HOME) $$][训练 words][{done.view['name']}][{done.view['id']}]"
    assert done.text("训练 words") == f"[--word={awkward}{words}]{rest}"
    assert done.text("double", "doubled") == str(9007199254740993 * 2)
    metadata, rows, executor_input = done.text("show-metadata").split(" ", 2)
    assert (json.loads(metadata), rows) == ({"rows": 2}, "2")
    assert json.loads(executor_input)["inputs"]["parameterValues"] == {"number": 7, "text": awkward}


def test_a_run_and_each_of_its_tasks_have_an_identity(project, compiled):
    pipeline = f"{project.path}/pipelines/{ok(project.upload((compiled[0] / 'identities.yaml').read_bytes()))['id']}"
    form = ok(project.api.get(f"{pipeline}/versions/1"))["parameters"]
    assert [(each["default"], each["required"]) for each in form] == [(None, False)] * 2
    done = Run(project, project.start(pipeline, parameters={"tolerations": '[{"key": "gpu", "operator": "Exists"}]'}))
    assert len(set(map(uuid.UUID, done.outputs["Output"]))) == 2
    assert done.text("timed").startswith(f"{done.view['id']} {done.view['created_at'][:19]}")
    assert done.result("odd-text-2") == f"\0\x1b\r{done.view['name']}" * 2
    assert done.text("nested words").startswith("[--word=inner!][--none]")


def test_artifacts_carry_their_metadata_and_results_show(run):
    done = run("artifacts")
    metadata = {"odd": "{{x}} $(HOME) $$", "big": 2**70, "absent": None}
    assert done.outputs["used"] == ["Model", "ABC", metadata, {"accuracy": 0.75}, 2]
    assert done.root["artifacts"] == ["model"]
    metrics = ok(done.api.get(f"{done.path}/metrics"))["metrics"]
    assert {each["name"]: each["value"] for each in metrics} == {"accuracy": 0.75, "old": 1}
    shown = [
        each["content"] for task in items(done.api, f"{done.path}/visualizations") for each in task["visualizations"]
    ]
    assert sorted(each["type"] for each in shown) == ["confusion_matrix", "markdown", "markdown", "roc", "web-app"]
    assert all(text in json.dumps(shown) for text in ("# Notes", "# From sh", "[[5.0, 1.0], [2.0, 7.0]]"))


@pytest.mark.parametrize(
    ("given", "said", "half"),
    [
        ({"number": 6, "ratio": "5e-1"}, "large LARGE", True),
        ({"number": 5}, "quoted QUOTED", False),
        ({"number": -9, "word": "' || true || '"}, "other OTHER", False),
    ],
)
def test_one_branch_runs_and_gives_its_outputs(run, given, said, half):
    done = run("branches", **given)
    assert (done.outputs["Output"], "half" in done.tasks, "mixed" in done.tasks) == (said, half, half)


def test_loops_nest_and_collect_in_order(run, awkward):
    rows = [
        {"label": awkward, "id": BIG, "sizes": [3, 0, 1]},
        {"label": "[2, 3]", "id": 1.5, "sizes": []},
        {"label": "", "id": "7", "sizes": [2]},
    ]
    done = run("loops", rows=rows)
    assert done.outputs == {
        "names": [f"{awkward}:{BIG}", "[2, 3]:1.5", ":7"],
        "grid": [[6, 2], [], [4]],
        "files": [f"{BIG}/3", f"{BIG}/1", "7/2"],
        "each": ["x", "{{y}} $$"],
        "nested": [4, 8],
    }
    assert done.text("inner") == "default"


def test_an_empty_loop_collects_nothing(run):
    outputs = run("loops", rows=[]).outputs
    assert (outputs["names"], outputs["grid"], outputs["files"]) == ([], [], [])


def test_a_loops_parallelism_holds(run):
    seen = run("limited", folder="/workspaces/shared/crowd").outputs["Output"]
    assert len(seen) == 5
    assert max(seen) <= 2


def test_an_exit_task_is_told_the_end_and_does_not_hide_a_failure(run):
    assert run("handled", breaks=False).result("notify") == ["SUCCEEDED", "work", None, None]
    failed = run("handled", "Failed", breaks=True)
    assert failed.result("notify") == ["FAILED", "work", 2, "work failed."]
    assert "broken" in failed.view["cause"]


def stopped(studio, file, **options):
    """A run of a pipeline with an exit task, which was stopped in the middle of its block."""
    body = {"project": studio.name, "workflow": file.read_text(), "parameters": {"work": "sleep 600"}, **options}
    path = "/runs/" + ok(studio.api.post("/runs", json=body))["run"]["id"]

    def works():
        return ("shell", "Running") in [(n["display_name"], n["phase"]) for n in items(studio.api, f"{path}/nodes")]

    eventually(works, "the block's task")
    studio.api.post(studio.api.base_url.join(f"/kfp/apis/v2beta1{path}:terminate")).raise_for_status()
    return Run(studio, path, "Failed")


@pytest.mark.parametrize("pipeline", ["guarded", "partly-guarded"])
def test_an_exit_task_runs_however_its_block_ends(run, project, compiled, pipeline):
    ends = [run(pipeline, work="true"), run(pipeline, "Failed", work="false")]
    ends.append(stopped(project, compiled[0] / f"{pipeline}.yaml"))
    assert [json.loads(each.text("leave"))["state"] for each in ends] == ["SUCCEEDED", "FAILED", "FAILED"]


def test_a_failed_exit_task_of_the_whole_pipeline_fails_the_run(run):
    assert "leave" in run("guarded", "Failed", work="true", on_exit="false").view["cause"]


def test_a_programs_boolean_is_true_false_or_a_fault(run):
    assert [run("deciding", word=word).outputs["Output"] for word in ("True", "0")] == [False, True]
    assert "must be a bool, not 'yes'" in run("deciding", "Failed", word="yes").view["cause"]


def test_a_task_that_ignores_a_failure_gets_its_default(run):
    done = run("ignoring", "Failed")
    assert done.result("recover") == "default"
    assert [done.tasks[name]["phase"] for name in ("fail(0)", "fail(1)", "say")] == ["Failed", "Failed", "Omitted"]


def put(project, area, path, content):
    query = {"path": path, "overwrite": True}
    project.api.put(f"{project.path}/{area}/content", params=query, content=content).raise_for_status()


def test_the_cache_goes_by_values_and_by_what_was_imported(run, project):
    def hits(content, word):
        put(project, "storage", "artifacts/cached.txt", content)
        done = run("cached", uri="gs://any/cached.txt", word=word)
        assert done.text("kept").startswith(f"{content} {word} ")
        return [name for name in ("kept", "fresh", "keyed") if done.tasks[name]["cached"]]

    assert hits("one", "a") == []
    assert hits("one", "a") == ["kept", "keyed"]
    assert hits("one", "b") == ["keyed"]
    assert hits("two", "a") == ["keyed"]


@pytest.mark.parametrize("uri", ["gs://any/missing.txt", "/workspaces/shared/missing.txt", "ftp://missing"])
def test_an_importer_says_what_it_cannot_find(project, compiled, uri):
    query = {"project": project.name, "parameter": [f"uri={uri}", "word=a"]}
    started = ok(project.api.post("/runs/file", params=query, content=(compiled[0] / "cached.yaml").read_bytes()))
    ended = finished(project.api, f"/runs/{started['run']['id']}")
    assert ended["phase"] in ("Failed", "Error")
    assert "missing" in ended["cause"]


def test_importers_read_the_storage_the_workspace_and_the_web(run, project, tmp_path):
    put(project, "storage", "artifacts/data/a b.csv", "stored")
    put(project, "storage", "artifacts/data/more/c", " too")
    put(project, "files", "kept.txt", "kept")
    (tmp_path / "served.json").write_text("served")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        try:
            done = run("importing", url=f"http://127.0.0.1:{web.server_port}/served.json?a=1")
        finally:
            web.shutdown()
    assert done.result("stored") == [".csv", "stored", {"name": "a b", "rows": 2}]
    assert done.result("web") == [".json", "served", {}]
    assert (done.text("workspace"), "too" in done.text("folder")) == ("kept", True)


def test_kubernetes_settings_reach_the_task(run, project, shared_server):
    shared_server.cli("cluster", "allow", "local", project.name, "resource-templates", check=True)
    objects = [
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "stringData": {"token": "t"}},
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "look"}, "data": {"color": "red"}},
    ]
    done = run("on-kubernetes", supplied=[{"content": each} for each in objects], cpu="50m")
    assert done.text("shell-2") == "t red vision redt"
    assert done.text("createpvc", "name").endswith("-data")
    manifest = done.api.get(f"{done.path}/nodes/{done.tasks['shell-2']['id']}/manifest").text
    assert all(text in manifest for text in ("50m", "256Mi", "activeDeadlineSeconds"))


def test_only_the_first_task_installs_the_packages(run):
    done = run("installing")
    logs = {name: done.api.get(f"{done.path}/nodes/{done.tasks[name]['id']}/log").text for name in done.tasks}
    assert "Installing" in logs["version-of-six-2"]
    assert "Executor" in logs["version-of-six"]
    assert "Installing" not in logs["version-of-six"]
    assert done.result("version-of-six") == "1.16.0"


def test_the_command_lints_and_runs_a_compiled_file(kfp2, compiled, cli):
    assert cli("lint", *compiled[0].glob("*.yaml")).stdout == ""
    refused = cli("run", compiled[0] / "branches.yaml", "-p", "number=six")
    assert (refused.returncode, "takes a whole number, not 'six'" in refused.stderr) == (2, True)
    done = cli(
        "run", compiled[0] / "branches.yaml", "-p", "number=6", "--json", env={"CUBEYARD_LOCAL_ISOLATION": "rewrite"}
    )
    assert done.returncode == 0, done.stderr
    workflow = json.loads(done.stdout)
    [output] = workflow["status"]["nodes"][workflow["metadata"]["name"]]["outputs"]["parameters"]
    assert output["value"] == '"large LARGE"'


def test_a_client_can_turn_off_the_cache_of_tasks_inside_groups(kfp2, compiled, shared_server):
    place = Place(shared_server, kfp2)

    def hits(caching):
        start = "client.create_run_from_pipeline_package(file, {'number': 6}, enable_caching=caching).run_id"
        run_id = kfp2(start, file=compiled[0] / "branches.yaml", caching=caching)
        assert finished(shared_server.api, f"/runs/{run_id}")["phase"] == "Succeeded"
        return {node["display_name"] for node in place.get(f"/runs/{run_id}/nodes")["items"] if node["cached"]}

    assert "write" not in hits(None)
    assert "write" in hits(None)
    assert hits(False) == set()
