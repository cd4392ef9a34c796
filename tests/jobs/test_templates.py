"""The templates as they ship, and run for real."""

import json
import sys
import uuid
import venv
import zipfile

import pytest

from cubeyard import dsl
from cubeyard.jobs.flags import PROGRAMS
from myapp.templates.builtins import builtin_templates
from myapp.templates.spec import walk_parts
from tests.api.conftest import finished, items
from tests.harness import eventually
from tests.jobs.conftest import customers
from tests.sdk.documented import DOCS, python_blocks

SPECS = [spec for versions in builtin_templates().values() for spec in versions.values()]
AWKWARD = 'echo "foo" \\ $(x) $$ {{y}}\n训练'


@pytest.mark.parametrize("spec", [spec for spec in SPECS if spec.command[:1] == ["cubeyard-job"]], ids=lambda s: s.name)
def test_a_program_takes_every_flag_and_default_of_every_version(spec):
    flags = PROGRAMS[spec.command[1]].flags
    words = [part for each in spec.command for part, _ in walk_parts(each) if isinstance(part, str)]
    assert {word.strip("-=").replace("-", "_") for word in words[2:]} <= set(flags)
    given = {getattr(part, "input_value", None) for each in spec.command for part, _ in walk_parts(each)}
    for argument in (each for each in spec.arguments if each.name in given):
        for text in filter(None, [argument.default, argument.minimum, argument.maximum, *argument.choices]):
            flags[argument.name].read(text)


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)
def test_every_field_has_help_in_both_languages(spec):
    fields = {
        f"{part}.{each.name}": each for part in ("arguments", "inputs", "outputs") for each in getattr(spec, part)
    }
    assert all(field.label and field.help for field in fields.values())
    wanted = {f"{name}.{key}" for name in fields for key in ("label", "help")}
    wanted |= {"title", "description", "category", *(f"groups.{argument.group}" for argument in spec.arguments)}
    assert wanted <= set(spec.translations["zh"])


def output(of, name):
    return {"kind": "output", "task": of, "output": name}


def task(template, inputs=None, settings=None, **arguments):
    texts = {name: json.dumps(value) if isinstance(value, list) else value for name, value in arguments.items()}
    return {
        "id": template,
        "name": template,
        "template": {"scope": "builtin", "name": template, "version": 1},
        "arguments": {
            name: text if isinstance(text, dict) else {"kind": "text", "text": text} for name, text in texts.items()
        },
        "inputs": inputs or {},
        **(settings or {}),
    }


@pytest.fixture
def project(shared_server):
    """Its path in the API."""
    name = uuid.uuid4().hex
    shared_server.api.post("/projects", json={"name": name}).raise_for_status()
    shared_server.api.put(f"/clusters/local/projects/{name}").raise_for_status()
    return f"/projects/{name}"


def save(api, project, tasks):
    made = api.post(f"{project}/pipelines", json={"name": "all", "graph": {"tasks": tasks}}).raise_for_status().json()
    return f"{project}/pipelines/{made['id']}/versions/1"


def wheel(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("greeting.py", "WORD = 'hello'")
        archive.writestr("greeting-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1\n")
        archive.writestr("greeting-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr("greeting-1.dist-info/RECORD", "")
    return path.read_bytes()


def test_the_templates_feed_each_other_in_a_real_run(shared_server, project, tmp_path):
    api, package = shared_server.api, "greeting-1-py3-none-any.whl"
    table = "".join(";".join(map(str, row[:5])).replace(".", ",") + "\r\n" for row in customers(120, seed=1))
    for name, content in {"客户.csv": table.encode("gbk"), package: wheel(tmp_path / package)}.items():
        api.put(f"{project}/files/content", params={"path": name}, content=content).raise_for_status()
    scored = {"model": output("train-xgboost", "model"), "data": output("split-data", "test")}
    good = {"left": output("evaluate", "score"), "operator": "greater", "right": {"kind": "text", "text": "0.8"}}
    script = "import greeting, os, sys\nopen(os.environ['CUBEYARD_VALUE'], 'w').write(greeting.WORD + sys.argv[1])"
    tasks = [
        task("download", path="/workspaces/shared/客户.csv"),
        task("split-data", {"data": output("download", "data")}, stratify="churn"),
        task("train-xgboost", {"data": output("split-data", "train")}, target="churn", parameters='{"n_jobs": 1}'),
        task("evaluate", scored),
        task("batch-predict", scored),
        task("manual-approval", settings={"condition": good}),
        task(
            "shell",
            {"input": output("batch-predict", "predictions")},
            {"after": ["manual-approval"]},
            script='head -n 1 "$CUBEYARD_INPUT" | tr -d "\\r" > "$CUBEYARD_VALUE"',
        ),
        task("python", script=script, arguments=[AWKWARD], packages=[f"/workspaces/shared/{package}"]),
        task(
            "custom-image",
            image="busybox",
            command='printf %s "$1" > "$CUBEYARD_VALUE"',
            argument=output("python", "value"),
        ),
    ]
    run = "/runs/" + api.post(f"{save(api, project, tasks)}/runs", json={}).raise_for_status().json()["run"]["id"]

    def nodes():
        return {node["name"].partition(".")[2]: node for node in items(api, f"{run}/nodes")}

    def value(name):
        [only] = api.get(f"{run}/nodes/{nodes()[name]['id']}").json()["outputs"]["parameters"]
        return only["value"]

    def is_held():
        return nodes().get("manual-approval", {}).get("phase") == "Running"

    eventually(lambda: is_held() or api.get(run).json()["finished_at"], "the approval")
    assert is_held(), api.get(run).json()["cause"]
    assert "shell" not in nodes()
    api.post(f"{run}/resume", json={}).raise_for_status()
    ended = finished(api, run)
    assert ended["phase"] == "Succeeded", ended["cause"]
    assert value("shell") == "customer_id;zip;plan;age;churn;prediction"
    assert value("custom-image") == f"hello{AWKWARD}"


def test_they_run_without_namespaces_and_beside_a_python_that_lacks_cubeyard(shared_server, project, cli, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    script = (
        "import importlib.util, os\n"
        "assert not importlib.util.find_spec('sklearn')\n"
        "open(os.environ['CUBEYARD_OUTPUT'], 'w').write('a,b\\n1,2\\n3,4\\n')"
    )
    tasks = [task("python", script=script), task("split-data", {"data": output("python", "output")})]
    api = shared_server.api
    (tmp_path / "pipeline.yaml").write_text(api.get(f"{save(api, project, tasks)}/export").raise_for_status().text)
    path = ":".join(folder for folder in cli.env["PATH"].split(":") if not folder.startswith(f"{sys.prefix}/"))
    settings = {"CUBEYARD_LOCAL_PYTHON": str(tmp_path / "bare"), "CUBEYARD_LOCAL_ISOLATION": "rewrite", "PATH": path}
    done = cli("run", "pipeline.yaml", env=settings)
    assert done.returncode == 0, done.stderr
    assert "Split 2 rows" in done.stderr


def test_a_malformed_training_line_ends_the_run_before_the_training_is_queued(shared_server, project):
    api, lines = shared_server.api, b'{"text": "fine"}\n{"prompt": "2 + 2 is"}\n'
    api.put(f"{project}/files/content", params={"path": "a.jsonl"}, content=lines).raise_for_status()
    data = {"data": output("prepare-text-data", "train")}
    tasks = [
        task("prepare-text-data", path="/workspaces/shared/a.jsonl"),
        task("train-language-model", data, workers="2"),
        task("fine-tune-language-model", data | {"model_folder": output("train-language-model", "model")}),
        task("evaluate-language-model", data | {"model_folder": output("fine-tune-language-model", "model")}),
    ]
    run = "/runs/" + api.post(f"{save(api, project, tasks)}/runs", json={}).raise_for_status().json()["run"]["id"]
    assert "Line 2 of the data has no `completion`" in finished(api, run)["cause"]
    queued = [each["message"] for each in items(api, f"{run}/events") if each["type"] == "queued" and each["node_id"]]
    assert queued == ["prepare-text-data is queued."]


def test_the_manuals_fine_tuning_compiles():
    (example,) = python_blocks(DOCS / "language-models.md")
    exec(example, defined := {})
    assert "fine-tune-language-model" in json.dumps(dsl.compile(defined["support"]))
