import hashlib
import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from cubeyard.dsl.components.linting import read_laxly
from cubeyard.dsl.components.model import Concat, If, Reference
from cubeyard.dsl.components.reading import check_component, is_component, read_component
from cubeyard.workflow.problems import InvalidDocumentError
from cubeyard.workflow.reading import read_file
from myapp.templates.importing import convert_component
from tests.dsl.components import COUNT_WORDS, component, graph


def problems_of(data):
    with pytest.raises(InvalidDocumentError) as refusal:
        read_component(data, "component.yaml")
    return refusal.value.problems


def test_a_component_is_read_with_its_placeholders():
    read = read_component(COUNT_WORDS.encode()).component
    assert [(one.name, one.required) for one in read.inputs] == [
        ("Source text", True),
        ("Least length", False),
        ("Language", False),
        ("Stop word", False),
    ]
    assert read.container.args[-1] == If(
        Reference("isPresent", "Stop word"), (Concat(("--stop=", Reference("inputValue", "Stop word"))),)
    )


@pytest.mark.parametrize("typed", ["no", "010", "1.10", "1e3", "True", "10:30", "2024-01-02", "3544790567247868102"])
def test_scalars_stay_as_typed(typed):
    data = component(f"[ {typed} ]", f"[{{name: {typed} , default: {typed} }}]", container=f"env: {{A: {typed} }}")
    read = read_component(data).component
    assert (read.inputs[0].name, read.inputs[0].default) == (typed, typed)
    assert (read.container.command, read.container.environment) == ((typed,), {"A": typed})


@pytest.mark.parametrize(
    ("typed", "default"),
    [
        ("[1.10, 010, no, true, null, '5', 训练]", '[1.10, "010", "no", true, null, "5", "训练"]'),
        ("{depth: 3, 7: {}}", '{"depth": 3, "7": {}}'),
        ("''", ""),
        ("null", None),
        ("'null'", "null"),
    ],
)
def test_defaults_that_are_not_strings(typed, default):
    assert read_component(component(inputs=f"[{{name: a, default: {typed}}}]")).component.inputs[0].default == default


def test_the_digest_ignores_windows_line_ends():
    data = COUNT_WORDS.encode()
    windows = read_component(data.replace(b"\n", b"\r\n"))
    assert windows.digest == hashlib.sha256(data).hexdigest()
    assert windows.component == read_component(data).component


@pytest.mark.parametrize(
    ("data", "line", "words"),
    [
        (component(inputs="[{name: a, defualt: 1}]"), 2, "Did you mean 'default'?"),
        (component(inputs="[{name: a}, {name: a}]"), 2, "'a' is repeated in inputs"),
        (component(inputs="[{type: String}]"), 2, "inputs[0].name is missing"),
        (component(inputs="{a: String}"), 2, "must be a list"),
        (component(inputs="[a]"), 2, "must be a mapping"),
        (component(inputs="[{name: a, optional: maybe}]"), 2, "must be true or false"),
        (component("run --fast"), 7, "must be a list"),
        (component("[{inputValue: Rte}]", "[{name: Rate}]"), 7, "Did you mean 'Rate'?"),
        (component("[{outputPath: a}]", "[{name: a}]"), 7, "not an output"),
        (component("[{inputvalue: a}]", "[{name: a}]"), 7, "Did you mean 'inputValue'?"),
        (component("[run, null]"), 7, "is empty"),
        (component("[[a]]"), 7, "is a list"),
        (component("[{if: {then: [a]}}]"), 7, "has no cond"),
        (component("[{if: {cond: true}}]"), 7, "has no then"),
        (component("[{if: {cond: {isPresent: b}, then: a}}]"), 7, "isPresent names 'b'"),
        (component("[{inputUri: a}]", "[{name: a}]"), 7, "inputUri is a placeholder of Kubeflow Pipelines v2"),
        (component("[\"{{$.inputs.parameters['a']}}\"]"), 7, "Kubeflow Pipelines v2"),
        (component(container="fileOutputs: {a: /a}"), 8, "fileOutputs names 'a'"),
        (component(container="image: again"), 8, "is repeated"),
        (component() + b"---\n" + component(), 10, "A second document"),
        (b"name: a\ninputs: []", 1, "has no implementation"),
        (b"pipelineInfo: {name: a}", 1, "v2, so it is a pipeline"),
        (b"apiVersion: v1\nkind: Workflow", 2, "not a component"),
        (b"", 1, "A component has a name"),
        (graph("{a: {}}"), 6, "has no componentRef"),
        (graph("{a: {componentRef: {url: u}, arguments: {p: {graphInput: {inputName: z}}}}}"), 6, "not an input"),
        (graph("{a: {componentRef: {}, arguments: {p: {taskOutput: {taskId: a, outputName: o}}}}}"), 6, "each other"),
        (graph("{a: {componentRef: {}}}", "{y: {taskOutput: {taskId: b, outputName: o}}}"), 7, "not a task"),
    ],
)
def test_a_mistake_has_one_problem_with_its_line_and_a_fix(data, line, words):
    [problem] = problems_of(data)
    assert (problem.file, problem.line, bool(problem.fix)) == ("component.yaml", line, True)
    assert words in str(problem)


def test_all_problems_come_at_once_in_order_of_line():
    data = component("[{inputPath: b}]", "[{name: a}, {name: a}]", "[{name: o, kind: x}]", "envs: {}")
    assert [problem.line for problem in problems_of(data)] == [2, 3, 7, 8]


def _places(value):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(child, dict | list):
            yield from _places(child)


_KEYS = st.sampled_from(["name", "if", "cond", "then", "concat", "inputValue", "outputPath", "graph", "tasks", "env"])
_ANY = st.recursive(
    st.sampled_from([None, "", " ", True, 1, "Language", "Word count"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.data(), _ANY)
def test_any_value_at_any_place_is_converted_or_refused(data, value):
    document = yaml.load(COUNT_WORDS, yaml.CSafeLoader)
    places = list(_places(document))
    holder, key = places[data.draw(st.integers(0, len(places) - 1))]
    holder[key] = value
    with suppress(InvalidDocumentError):
        assert convert_component(json.dumps(document).encode()).spec.image


def linted(file, data):
    file.write_bytes(data)
    try:
        documents, problems = read_file(file), []
    except InvalidDocumentError as error:
        documents, problems = read_laxly(file, error)
    assert all(map(is_component, documents))
    return [*problems, *(problem for document in documents for problem in check_component(document)[1])]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (component("[{inputUri: a}]", "[{name: a}]"), "inputUri is a placeholder"),
        (component("[{executorInput: null}]"), "executorInput is a placeholder"),
        (component("['{{$}}']"), "Kubeflow Pipelines v2"),
        (component("[{if: {cond: maybe, then: a}}]"), "not a condition"),
        (component().replace(b"busybox", b"''"), "image is missing"),
        (component(outputs="[{name: ''}]"), "name is missing"),
        (b"description: only this", "has no implementation"),
        (b"{}", "holds no document"),
        (component("[{inputValue: b}]", "[{name: a, name: b}]"), "is repeated"),
        (b"<<: {name: a}\n<<: {inputs: [{name: b}]}", "is repeated"),
        (component('["a\\0b"]'), "a NUL character"),
        (component(inputs="[{name: a, annotations: {b: !!binary YQ==, c: !!set {d}}}]"), "!!binary"),
        (component(inputs="[{name: a, annotations: &loop {b: *loop}}]"), "inside the value"),
        (graph("{}"), "has no tasks"),
        (graph("{a: {componentRef: {url: u}}}", "{y: {graphInput: {inputName: z}}}"), "not an input"),
    ],
)
def test_lint_only_warns_of_what_kubeflow_loads_and_loading_refuses_it(tmp_path, data, words):
    problems = linted(tmp_path / "component.yaml", data)
    assert ({problem.severity for problem in problems}, words in str(problems[0])) == ({"warning"}, True)
    assert words in str(problems_of(data)[0])


_DOUBLING = "".join(f"      k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    "data",
    [
        component("[{inputUri: absent}]"),
        component("[{inputValue: a}]", "[{name: a, name: b}]"),
        component("[!local a]"),
        component("[a"),
        b"metadata: {name: a, name: b}\nspec: {}",
        f"name: a\ninputs:\n  - name: b\n    default:\n      k0: &k0 a\n{_DOUBLING}".encode(),
    ],
)
def test_lint_still_refuses_what_is_wrong_anywhere(tmp_path, data):
    assert "error" in {problem.severity for problem in linted(tmp_path / "component.yaml", data)}


def test_lint_reads_a_component_in_a_zip(tmp_path):
    def zipped(name):
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, component(outputs="[{name: o}]"))
        return packed.getvalue()

    file, whole = tmp_path / "a.zip", zipped("component.yaml")
    assert [(one.line, one.severity) for one in linted(file, whole)] == [(3, "warning")]
    assert "has no component.yaml" in str(linted(file, zipped("other.yaml"))[0])
    assert "cannot be read" in str(linted(file, whole[:50] + bytes(20) + whole[70:])[0])


def test_lint_checks_components_beside_workflows(tmp_path):
    files = {
        "good.yaml": COUNT_WORDS.encode(),
        "graph.yaml": graph("{a: {componentRef: {url: u}}}"),
        "unwritten.yaml": component(outputs="[{name: o}]"),
        "bad.yaml": component("[{inputValue: a}]"),
        "workflow.yaml": b"metadata: {name: a}\nspec: {}",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", "from myapp.cli.main import main; main()", "lint", "--json", *files]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    found = [(one["file"], one["line"], one["severity"]) for one in json.loads(result.stdout)]
    assert result.returncode == 2
    assert found[:3] == [("unwritten.yaml", 3, "warning"), ("bad.yaml", 7, "error"), ("workflow.yaml", 1, "error")]
    assert "kind" in json.loads(result.stdout)[2]["message"]
