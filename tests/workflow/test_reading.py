import json
from functools import partial

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from cubeyard.workflow import limits
from cubeyard.workflow.normalizing import normalized
from cubeyard.workflow.problems import InvalidDocumentError
from cubeyard.workflow.reading import Document, parse_value, read_documents, read_file
from cubeyard.workflow.writing import to_yaml

from .builders import call, dag, parameters, saying, workflow

BODY = workflow(saying("训练 😀\nsecond line"))
CLEAN = yaml.safe_dump(BODY, allow_unicode=True, sort_keys=False)


def read(text):
    [document] = read_documents(text.encode(), "in.yaml")
    return document


def refusal(data):
    with pytest.raises(InvalidDocumentError) as caught:
        read_documents(data if isinstance(data, bytes) else data.encode(), "in.yaml")
    [problem] = caught.value.problems
    assert problem.file == "in.yaml"
    assert problem.fix
    return problem


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("text", [CLEAN, json.dumps(BODY, indent="\t")], ids=["yaml", "json"])
def test_encodings_and_line_ends_read_like_a_clean_file(text, newline, encoding):
    [document] = read_documents(text.replace("\n", newline).encode(encoding))
    assert document.body == BODY


@pytest.mark.parametrize(
    "text",
    [
        f"---\n# nothing\n---\n{CLEAN}---\n\ufeff{CLEAN}...\n---\n",
        json.dumps({"apiVersion": "v1", "kind": "List", "items": [BODY, BODY]}),
        json.dumps(BODY) + "\n" + json.dumps(BODY),
    ],
    ids=["yaml", "list", "json"],
)
def test_a_file_may_hold_several_documents(text):
    assert [document.body for document in read_documents(text.encode())] == [BODY, BODY]


def test_flow_yaml_that_starts_like_json_is_read():
    assert read('{"kind": Thing, a: [b,],}').body == {"kind": "Thing", "a": ["b"]}


def test_anchors_and_merge_keys_give_separate_copies():
    body = read("a: &a {x: 1, y: [2]}\nb: &b {x: 5, z: 6}\nc: {x: 0, <<: [*a, *b]}\nd: *a\ne: {'<<': 1}").body
    assert body["c"] == {"x": 0, "y": [2], "z": 6}
    assert body["d"] == body["a"]
    assert body["d"]["y"] is not body["a"]["y"]
    assert body["e"] == {"<<": 1}


@pytest.mark.parametrize("text", [CLEAN, json.dumps(BODY, indent=2)], ids=["yaml", "json"])
def test_a_path_gives_its_line_or_that_of_the_nearest_value_around_it(text):
    document, lines = read(text), text.split("\n")
    container = ("spec", "templates", 0, "container")
    assert "echo" in lines[document.line_of((*container, "command", 0)) - 1]
    assert "container" in lines[document.line_of((*container, "absent", 3)) - 1]
    assert Document(BODY).line_of(container) is None


@pytest.mark.parametrize(
    "typed", ["no", "y", "10:30", "1e3", "0148", "010", "0x1F", "1_000", "1.10", "1.0", "+1", "2024-01-02", ".inf"]
)
def test_parameters_and_loop_items_stay_as_typed(typed):
    spec = read(f"""
kind: Workflow
spec:
  arguments:
    parameters:
    - name: p
      value: {typed}
  templates:
  - steps:
    - - withItems:
        - {typed}
        - key: {typed}
""").body["spec"]
    assert spec["arguments"]["parameters"][0]["value"] == typed
    assert spec["templates"][0]["steps"][0][0]["withItems"] == [typed, {"key": typed}]


@pytest.mark.parametrize("typed", ["3544790567247868102", "-0.000075", "0.1", "true", "9" * 5000])
def test_a_number_in_a_parameter_keeps_every_digit(typed):
    text = f'{{"kind": "Workflow", "spec": {{"arguments": {{"parameters": [{{"value": {typed}}}]}}}}}}'
    assert normalized(read(text).body)["spec"]["arguments"]["parameters"] == [{"value": typed}]


def test_numeric_and_boolean_fields_read_as_in_argo():
    [template] = read("""
kind: Workflow
spec:
  templates:
  - name: n
    daemon: yes
    parallelism: 1e1
    inputs: {artifacts: [{mode: 0755, optional: off}, {mode: 0o644, name: !!str 12}]}
""").body["spec"]["templates"]
    artifacts = [{"mode": 0o755, "optional": False}, {"mode": 0o644, "name": "12"}]
    assert template == {"name": "n", "daemon": True, "parallelism": 10, "inputs": {"artifacts": artifacts}}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
DEEP_BY_ALIAS = "a0: &a0 []\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 200))
REFUSALS = {
    "broken": ("a: 1\nb: [1, 2\nc: d: e\n", 3, "not valid YAML"),
    "tab": ("a:\n\tb: 1\n", 2, "not tabs"),
    "fence": ("```yaml\na: 1\n```\n", 1, "Markdown fence"),
    "comment": ('// note\n{\n"a": 1}', 3, "// comment"),
    "no-break space": ("a:\u00a01\nb: 2\n", 2, "no-break space"),
    "broken json": ('{\n"a": 1\n"b": 2}', 3, "not valid JSON"),
    "repeated key": ("a: 1\nb: 2\na: 3\n", 3, "given on line 1"),
    "repeated json key": ('{"a": 1,\n"\\u0061": 2}', 2, "repeated"),
    "bomb": (BOMB, 18, "Aliases expand"),
    "text bomb": (f"a: &a {'x' * 2**20}\nb: [{'*a, ' * 100}]", 2, "Aliases expand"),
    "recursive alias": ("a: &a\n  b: *a\n", 2, "inside the value"),
    "unknown alias": ("a: &a 1\n---\nb: *a\n", 3, "no anchor"),
    "merge of text": ("a:\n  <<: b\n", 2, "merge key"),
    "python tag": ("a: 1\nb: !!python/object:os.system {}\n", 2, "!!python/object"),
    "custom tag": ("a: !Ref b\n", 1, "!Ref"),
    "unquoted tag": ("a: 1\nb: {{item}}\n", 2, "quotes"),
    "nul": ("a: 1\nb: \0\n", 2, "NUL"),
    "escaped nul": ('{"a":\n"\\u0000"}', 2, "NUL"),
    "control": ("a: 训练\nb: 1\nc: \x1b\n", 3, "U+001B"),
    "surrogate": ('{"a":\n"\\ud83d"}', 2, "surrogate"),
    "latin-1": (b"a: 1\nb: caf\xe9\n", 2, "UTF-8"),
    "deep yaml": ("a: " + "[" * 200_000, 1, "nested"),
    "deep json": ('{"a":' * 200_000, 1, "nested"),
    "deep by alias": (DEEP_BY_ALIAS, 100, "nested"),
    "large": (b"#" * (limits.MAX_FILE_BYTES + 1), None, "16 MiB"),
    "empty": ("# nothing\n", 1, "no document"),
    "text": ("hello\n", 1, "mapping"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_bad_input_is_refused_with_its_line_and_cause(name):
    data, line, cause = REFUSALS[name]
    problem = refusal(data)
    assert problem.line == line
    assert cause in str(problem)


def test_too_many_values_are_refused():
    assert "1,000,000 values" in refusal('{"a": [' + "1," * limits.MAX_NODES + "1]}").message


def test_the_pure_python_parser_reads_alike(monkeypatch):
    monkeypatch.delattr(yaml, "CSafeLoader")
    assert read(CLEAN).body == BODY
    assert refusal("a: 1\nb: \x1b\n").line == 2


def test_a_file_that_cannot_be_opened_is_refused(tmp_path):
    with pytest.raises(InvalidDocumentError, match="No such file"):
        read_file(tmp_path / "absent.yaml")


def test_parse_value_takes_one_value():
    assert parse_value("volumes: [{defaultMode: 0644, name: no}]") == {"volumes": [{"defaultMode": 420, "name": "no"}]}
    assert parse_value(" ") is None
    with pytest.raises(InvalidDocumentError, match="second document"):
        parse_value("a: 1\n---\nb: 2")


seeded = partial(settings, derandomize=True, deadline=None, database=None)
texts = st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.text("01+-._:exbonyNaf~<= \n\t\r\x85#'")
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=8)


@seeded(max_examples=300)
@given(values, texts)
def test_what_is_written_reads_back_equal_here_and_in_yaml_1_1(value, text):
    body = workflow(dag(call("a", withItems=[value], arguments=parameters(p=text))), {"plugin": {"any": value}})
    written = to_yaml(body)
    assert read(written).body == body
    assert yaml.safe_load(written) == body


@pytest.mark.parametrize("text", ["y", "N", "1e3", "0148", "0o17", "0xFF", "10:30"])
def test_text_that_go_yaml_would_retype_is_quoted(text):
    assert to_yaml({"a": text}) == f"a: '{text}'\n"


@seeded(max_examples=300)
@given(st.binary() | st.text("ab1:-[]{},&*!<?|>\"'\\%#\n ").map(str.encode))
def test_any_bytes_give_plain_data_or_a_refusal(data):
    try:
        bodies = [document.body for document in read_documents(data)]
    except InvalidDocumentError:
        return
    assert json.loads(json.dumps(bodies)) == bodies
