import gzip
import io
import json
import tarfile
import zipfile

import pytest

from tests.pipelines.builders import output, sh
from tests.pipelines.conftest import Studio, ok, problems_of

KFP_SPEC = {
    "name": "Nested 训练",
    "description": "From KFP",
    "inputs": [{"name": "epochs", "type": "Integer"}, {"name": "fast", "type": "Boolean", "description": "Hurry"}],
}
WORKFLOW = f"""
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: nested-
  annotations:
    pipelines.kubeflow.org/pipeline_spec: '{json.dumps(KFP_SPEC)}'
spec:
  entrypoint: main
  arguments:
    parameters:
      - name: epochs
      - {{name: fast, value: "False"}}
      - {{name: at, value: 10:30, enum: [10:30, no, 1e3, 0148], description: When}}
  templates:
    - name: main
      steps:
        - [{{name: first, template: say}}]
        - [{{name: inner, template: inner}}, {{name: again, template: main, when: "1 == 2"}}]
    - name: inner
      dag:
        tasks:
          - {{name: a, template: say, withItems: [1]}}
          - {{name: b, template: say, depends: a.AnySucceeded}}
    - name: say
      container: {{image: busybox, command: [test, "{{{{workflow.parameters.at}}}}", "=", "0148"]}}
""".encode()
JUNK = {"__MACOSX/._pipeline.yaml": b"\0\5", "._pipeline.yaml": b"\0\5", ".DS_Store": b""}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def test_an_upload_gets_a_form_an_outline_and_versions_and_runs(studio):
    made = ok(studio.upload(zipped({**JUNK, "pipeline.yaml": WORKFLOW, "other.yaml": b"a: 1"})))
    assert (made["name"], made["description"], made["latest"]["task_count"]) == ("Nested 训练", "From KFP", 3)
    pipeline = f"{studio.path}/pipelines/{made['id']}"
    version = ok(studio.api.get(f"{pipeline}/versions/1"))
    assert [
        [each[key] for key in ("type", "required", "default", "choices", "help")] for each in version["parameters"]
    ] == [
        ["number", True, None, [], ""],
        ["choice", False, "False", ["True", "False"], "Hurry"],
        ["choice", False, "10:30", ["10:30", "no", "1e3", "0148"], "When"],
    ]
    outline = version["outline"]
    assert [(node["id"], node["parent"], node["type"], node["loop"]) for node in outline["nodes"]] == [
        ("[0].first", None, "Pod", False),
        ("[1].inner", None, "DAG", False),
        ("[1].inner.a", "[1].inner", "Pod", True),
        ("[1].inner.b", "[1].inner", "Pod", False),
        ("[1].again", None, "Steps", False),
    ]
    edges = {("[0].first", "[1].inner"), ("[0].first", "[1].again"), ("[1].inner.a", "[1].inner.b")}
    assert {(edge["source"], edge["target"]) for edge in outline["edges"]} == edges

    assert list(problems_of(studio.api.post(f"{pipeline}/versions/1/runs"))) == ["epochs"]
    run = studio.run(pipeline, parameters={"epochs": "3", "at": "0148"})
    assert ok(studio.api.get(f"{run}/outline")) == outline

    def again(content):
        return ok(studio.api.post(f"{pipeline}/versions/upload", content=content))["created"]

    assert not again(tarred({**JUNK, "./folder/any.yml": WORKFLOW}))
    assert not again(studio.api.get(f"{pipeline}/versions/1/export").content)
    assert again(WORKFLOW.replace(b"busybox", b"alpine"))
    (change,) = ok(studio.api.get(f"{pipeline}/versions/2/diff"))["changes"]
    assert (change["subject"], change["name"], change["field"]) == ("template", "say", "container")


def test_an_export_comes_back_editable_only_where_its_templates_match(api, studio):
    tasks = [sh("a", "echo 'no'  \n\t0148\n", position={"x": 1.5, "y": 2}), sh("b", output("a", "value"))]
    version = f"{studio.create({'tasks': tasks}, '导出')}/versions/1"
    exported, other = api.get(f"{version}/export").content, Studio(api)
    made = ok(other.upload(exported))
    back = ok(api.get(f"{other.path}/pipelines/{made['id']}/versions/1"))
    assert (made["name"], back["graph"]) == ("导出", ok(api.get(version))["graph"])

    ok(api.post("/projects", json={"name": (bare := f"{other.name}-bare")}))
    made = ok(api.post(f"/projects/{bare}/pipelines/upload", content=exported))
    assert (made["latest"]["source"], made["latest"]["runnable"]) == ("upload", True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "no document"),
        (lambda: WORKFLOW.replace(b"template: inner", b"template: iner"), "iner"),
        (lambda: WORKFLOW + b"---\n{apiVersion: v1, kind: Secret, metadata: {name: s}}", "holds a Secret"),
        (lambda: b"pipelineInfo: {name: x}\nroot: {}", "`root.dag` is missing"),
        (lambda: zipped(JUNK), "holds no .yaml"),
        (lambda: zipped({"a.yaml": WORKFLOW, "b.yaml": WORKFLOW}), "several documents"),
        (lambda: zipped({"a.yaml": WORKFLOW})[:-30], "damaged"),
        (lambda: tarred({"a.yaml": WORKFLOW})[:-30], "damaged"),
        (lambda: zipped({"a.yaml": b" " * (16 * 2**20 + 1)}), "limit of 16 MiB"),
        (lambda: zipped({str(n): b"" for n in range(1001)}), "1,000 entries"),
        (lambda: gzip.compress(bytes(2**20)) * 65, "limit of 64 MiB"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause(studio, content, cause):
    answer = studio.upload(content())
    assert answer.status_code in (400, 413)
    assert cause in answer.json()["error"]["message"]
