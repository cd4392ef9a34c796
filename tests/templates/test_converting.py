import pytest

from cubeyard.workflow.problems import InvalidDocumentError
from myapp.templates.importing import convert_component
from tests.dsl.components import COUNT_WORDS, component, graph


def converted(*parts, **named):
    return convert_component(component(*parts, **named)).spec.model_dump(exclude_defaults=True)


def test_inputs_become_arguments_or_files_by_how_they_are_passed():
    spec = convert_component(COUNT_WORDS.encode()).spec
    assert (spec.name, spec.title) == ("count-words", "Count words")
    assert [(one.name, one.label, one.type, one.default) for one in spec.arguments] == [
        ("least_length", "Least length", "number", "010"),
        ("Language", "Language", "text", "no"),
        ("stop_word", "Stop word", "text", None),
    ]
    assert [(one.name, one.help, one.optional) for one in spec.inputs] == [("source_text", "What to count.", False)]
    assert [(one.name, one.kind) for one in spec.outputs] == [("word_count", "value")]


@pytest.mark.parametrize(
    ("declared", "form", "expected"),
    [
        ("type: Integer", "inputValue", {"type": "number", "integer": True, "required": True}),
        ("type: {Float: {min: 0}}, default: 1.10", "inputValue", {"type": "number", "default": "1.10"}),
        ("type: Integer, default: ''", "inputValue", {"default": ""}),
        ("type: Boolean, default: no", "inputValue", {"type": "boolean", "default": "false"}),
        ("type: Boolean, default: auto", "inputValue", {"default": "auto"}),
        ("type: JsonArray, default: [1, a]", "inputValue", {"type": "json", "default": '[1, "a"]'}),
        ("type: 'typing.Dict[str, int]', optional: true", "inputValue", {"type": "json"}),
        ("type: Model", "inputValue", {"required": True}),
        ('default: "a\\nb"', "inputPath", {"type": "code", "default": "a\nb"}),
    ],
)
def test_types_become_controls(declared, form, expected):
    [argument] = converted(f"[run, {{{form}: a}}]", f"[{{name: a, {declared}}}]")["arguments"]
    assert argument == {"name": "a", "label": "a", **expected}


def test_a_boolean_is_spelled_as_the_program_expects():
    def word(declared, program="run"):
        return converted(f"[{program}, {{inputValue: a}}]", f"[{{name: a, type: Boolean, {declared}}}]")["command"][1]

    capitalised = {"if": {"cond": {"inputValue": "a"}, "then": ["True"], "else": ["False"]}}
    assert word("default: 'False'") == word("default: false") == capitalised
    assert word("optional: true") == {"if": {"cond": {"isPresent": "a"}, "then": [capitalised]}}
    assert word("default: 'false'") == word("default: 'False'", "'def _deserialize_bool(s)'") == {"inputValue": "a"}


def test_names_that_would_clash_stay_apart():
    names = ["a b", "a_b", "A  B", "训练", "测试", "2nd", "campaña"]
    words = ", ".join(f"{{inputValue: {name}}}" for name in names)
    spec = converted(f"[{words}]", f"[{', '.join(f'{{name: {name}}}' for name in names)}]")
    made = ["a_b_2", "a_b", "a_b_3", "input", "input_2", "input_2nd", "campana"]
    assert [(one["name"], one["label"]) for one in spec["arguments"]] == list(zip(made, names, strict=True))
    assert spec["command"] == [{"inputValue": name} for name in made]


def test_fixed_and_rendered_outputs():
    outputs = "[{name: MLPipeline UI metadata, type: String}, {name: mlpipeline_metrics}, {name: lost}]"
    container = "fileOutputs: {MLPipeline UI metadata: /ui.json}"
    result = convert_component(component("[run, {outputPath: mlpipeline_metrics}]", "[]", outputs, container))
    assert [(one.name, one.kind, one.path) for one in result.spec.outputs] == [
        ("mlpipeline-ui-metadata", "file", "/ui.json"),
        ("mlpipeline-metrics", "file", None),
    ]
    assert [(one.line, "'lost'" in one.message) for one in result.warnings] == [(3, True)]


def test_what_works_differently_here_is_a_warning_at_its_line():
    result = convert_component(component("[]", "[{name: unused}]", container="args: [a, '{{pod.name}}']"))
    assert result.spec.use_entrypoint
    assert [warning.line for warning in result.warnings] == [2, 7, 8]


@pytest.mark.parametrize(
    ("data", "line", "words"),
    [
        (graph("{a: {componentRef: {url: u}}}"), 5, "is a graph of other components"),
        (component(container="env: {A B: x}"), 8, "cannot name an environment variable"),
        (component().replace(b"Sample", b"''"), 1, "has no name"),
    ],
)
def test_what_cannot_be_a_template_is_refused_at_its_line(data, line, words):
    with pytest.raises(InvalidDocumentError) as refusal:
        convert_component(data)
    assert [(one.line, words in one.message) for one in refusal.value.problems] == [(line, True)]
