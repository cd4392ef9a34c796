"""Components and job templates as functions, and tasks as components."""

import hashlib
import http.server
import inspect
import threading
import zipfile
from functools import partial
from typing import NamedTuple

import pytest
import yaml

from cubeyard import dsl
from tests.dsl.components import COUNT_WORDS
from tests.harness import eventually
from tests.sdk.tasks import add, cat, read, same_text, write

_FLAGS = """\
name: Flags
inputs:
- {name: Loud, type: Boolean, default: false}
- {name: Rows, type: JsonArray, optional: true}
- {name: Limit, type: Integer, optional: true}
outputs: [{name: Words}]
implementation:
  container:
    image: busybox
    command: [sh, -c, 'echo "$@" "$MODE" > "$0"', {outputPath: Words}]
    args:
    - {if: {cond: {inputValue: Loud}, then: [--loud], else: [--quiet]}}
    - {inputValue: Loud}
    - {inputValue: Rows}
    - {if: {cond: {isPresent: Limit}, then: [{concat: [--limit=, {inputValue: Limit}]}]}}
    env: {MODE: '{{plain}}'}
"""


@pytest.fixture
def served(tmp_path):
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_component_loads_from_a_file_a_url_text_and_a_zip_with_one_digest(tmp_path, served):
    (tmp_path / "component.yaml").write_bytes(COUNT_WORDS.replace("\n", "\r\n").encode())
    with zipfile.ZipFile(tmp_path / "packed.zip", "w") as archive:
        archive.writestr("component.yaml", COUNT_WORDS)
    digest = hashlib.sha256(COUNT_WORDS.encode()).hexdigest()
    loaded = [
        dsl.load_component(tmp_path / "component.yaml", digest=digest),
        dsl.load_component(tmp_path / "packed.zip"),
        dsl.load_component(url=f"{served}/packed.zip"),
        dsl.load_component(f"{served}/component.yaml"),
        dsl.load_component(text=COUNT_WORDS),
    ]
    assert {each.digest for each in loaded} == {digest}
    assert list(inspect.signature(loaded[0]).parameters) == ["source_text", "least_length", "language", "stop_word"]
    with pytest.raises(dsl.PipelineError, match=f"has the digest {digest}, not 0"):
        dsl.load_component(text=COUNT_WORDS, digest="0")
    with pytest.raises(dsl.PipelineError, match=r"/gone answered 404") as raised:
        dsl.load_component(url=f"{served}/gone?token=hidden")
    assert "hidden" not in str(raised.value)
    with pytest.raises(dsl.PipelineError, match=r"<text>:3: error: 'inptus' is not a field"):
        dsl.load_component(text=COUNT_WORDS.replace("inputs:", "inptus:"))


def test_a_component_reads_constants_values_and_files(run):
    count = dsl.load_component(text=COUNT_WORDS)

    @dsl.pipeline
    def counting(text: str = "a {{b}} $$"):
        given = ["one two", text, same_text(text).output, write(text).output, cat("x y").output]
        return [add(count(each, least_length=1).output, 0).output for each in given] + [count("short").output]

    ended = run(counting)
    assert ended.output == [2, 3, 3, 3, 2, 0]
    assert "010 no []" in ended.logs("Count words-6")


def test_a_components_words_follow_constants_and_run_time_values(run):
    flags = dsl.load_component(text=_FLAGS)

    @dsl.pipeline
    def flagged(loud: bool, limit: int | None = None):
        return [dsl.as_value(each.output) for each in (flags(), flags(True, ["a"], 0), flags(loud, limit=limit))]

    constant = ["--quiet false {{plain}}", '--loud True ["a"] --limit=0 {{plain}}']
    assert run(flagged, loud=False).output == [*constant, "--quiet False {{plain}}"]
    assert run(flagged, loud=True, limit=3).output[2] == "--loud True --limit=3 {{plain}}"


def test_a_graph_component_runs_its_tasks(run, tmp_path, served):
    (tmp_path / "add.yaml").write_text(add.to_component())
    first = {"componentRef": {"url": f"{served}/add.yaml"}, "arguments": {"a": {"graphInput": {"inputName": "n"}}}}
    second = {
        "componentRef": {"spec": yaml.safe_load(add.to_component())},
        "arguments": {"a": {"taskOutput": {"taskId": "First", "outputName": "output"}}, "b": "10"},
    }
    results = {"sum": {"taskOutput": {"taskId": "Second", "outputName": "output"}}}
    graph = {"graph": {"tasks": {"Second": second, "First": first}, "outputValues": results}}
    text = yaml.safe_dump({"inputs": [{"name": "n"}], "outputs": [{"name": "sum"}], "implementation": graph})
    assert run(dsl.pipeline(lambda: dsl.load_component(text=text)(5).output)).output == 16


class Report(NamedTuple):
    text: str
    sizes: list[int]


@dsl.task(name="Make report", env={"END": "!"})
def report(
    title: str, data: dsl.InputPath, copy: dsl.OutputPath, exact: bool = False, top: int | None = None
) -> Report:
    """Says what it was given."""
    import os

    copy.write_bytes(data.read_bytes())
    dsl.log_metric("rows", 2)
    return Report(f"{{{{{title}}}}} $$ {exact} {top}{os.environ['END']}", [len(data.read_text())])


def test_an_exported_task_is_a_component_that_does_the_same(run, client, tmp_path):
    text = report.to_component(tmp_path / "component.yaml")
    assert "{{" not in text
    assert yaml.safe_load(text)["inputs"] == [
        {"name": "title", "type": "String"},
        {"name": "data"},
        {"name": "exact", "type": "Boolean", "default": "false"},
        {"name": "top", "type": "Integer", "optional": True},
    ]

    def results(function):
        @dsl.pipeline
        def both():
            file = write("abc").output
            first, second = function("t", file), function("训练", file, exact=True, top=3)
            return [
                first.outputs["text"],
                second.outputs["text"],
                second.outputs["sizes"],
                read(first.outputs["copy"]).output,
            ]

        ended = run(both)
        return ended.output, [each.name for each in ended.metrics()]

    expected = (["{{t}} $$ False None!", "{{训练}} $$ True 3!", [3], "abc"], ["rows", "rows"])
    assert results(report) == results(dsl.load_component(tmp_path / "component.yaml")) == expected


def test_job_templates_are_functions(run, client):
    spec = {"name": "sdk-greet", "image": "busybox", "outputs": [{"name": "said", "kind": "value"}]}
    spec["command"] = ["sh", "-c", 'echo "$1" "${#KEY}" > "$0"', {"outputPath": "said"}, {"inputValue": "to-whom"}]
    spec["arguments"] = [{"name": "to-whom", "required": True}, {"name": "key", "type": "secret"}]
    client.request(
        "POST", "/projects/default/job-templates", body={"spec": spec | {"environment": {"KEY": {"inputValue": "key"}}}}
    )
    client.request("PUT", "/projects/default/secrets/SDK_KEY", body={"value": "eight ch"})
    greet, shell = dsl.job_template("sdk-greet", scope="project", client=client), dsl.job_template("shell", version=1)

    @dsl.pipeline
    def templated():
        approved = dsl.job_template("manual-approval")("Go?")
        made = shell('cat "$CUBEYARD_INPUT" > "$CUBEYARD_VALUE"', input=write("$$ you").output).after(approved)
        return greet(to_whom=made.outputs["value"], key="SDK_KEY").output

    started = client.run(templated)
    eventually(lambda: [task for task in started.tasks() if task.name == "manual-approval"])
    assert started.resume().wait(progress=False).output == "$$ you 8"
    with pytest.raises(dsl.PipelineError, match="'sdk-great' was not found"):
        dsl.job_template("sdk-great", scope="project", client=client)
