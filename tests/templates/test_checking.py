import json
from pathlib import Path

import pytest

from myapp.templates import limits
from myapp.templates.builtins import builtin_templates, read_templates
from myapp.templates.checking import spec_problems
from myapp.templates.spec import Argument, TemplateSpec
from myapp.templates.values import problem_with

# The browser's rules are tested with the same cases.
VALUE_CASES = json.loads((Path(__file__).parents[2] / "frontend/src/templates/value-cases.json").read_bytes())
SECRET = [{"name": "a", "type": "secret"}]


def problems(severity="error", **fields):
    spec = TemplateSpec.model_validate({"name": "t", "image": "busybox", "command": ["run"], **fields})
    return {".".join(map(str, one.path)): str(one) for one in spec_problems(spec) if one.severity == severity}


def argument(**fields):
    return {"arguments": [{"name": "a", **fields}]}


def nested(depth):
    return {"concat": [nested(depth - 1)]} if depth else "a"


@pytest.mark.parametrize("case", VALUE_CASES, ids=lambda case: case["argument"]["type"])
def test_values_are_judged_exactly(case):
    declared = Argument(name="a", **case["argument"])
    assert [text for text in case["fit"] + case["unfit"] if problem_with(declared, text) is None] == case["fit"]


def test_extreme_values_get_an_answer():
    assert problem_with(Argument(name="a", type="json"), "9" * 10_000) is None
    assert "nested too deeply" in problem_with(Argument(name="a", type="json"), "[" * 200_000)
    assert "sk-123" not in problem_with(Argument(name="a", type="secret"), "sk-123")


@pytest.mark.parametrize(
    ("fields", "path", "words"),
    [
        ({"name": "a/b"}, "name", "slash"),
        ({"title": "x" * 201}, "title", "limit is 200"),
        ({"description": "\0"}, "description", "NUL"),
        ({"description": "x" * limits.MAX_SPEC_CHARACTERS}, "", "past the limit"),
        ({"image": ""}, "image", "no image"),
        ({"image": {"inputValue": "a"}, **argument()}, "image", "may be left empty"),
        ({"command": []}, "command", "names no program"),
        ({"command": ["a"] * limits.MAX_PARTS}, "command", "the limit is"),
        ({"command": [nested(11)]}, "command.0" + ".concat.0" * 11, "nested more than"),
        ({"arguments": [{"name": f"a{n}"} for n in range(201)]}, "arguments", "limit is 200"),
        (argument(name="学习率"), "arguments.0.name", "A label can be any text"),
        ({**argument(), "inputs": [{"name": "a"}]}, "inputs.0.name", "An argument is named 'a' already"),
        (argument(type="number", default="2", maximum="1"), "arguments.0.default", "at most 1"),
        (argument(type="number", default="2", minimum="3", maximum="1"), "arguments.0.maximum", "below the minimum"),
        (argument(type="number", minimum="low"), "arguments.0.minimum", "not a number"),
        (argument(minimum="1"), "arguments.0.minimum", "applies to the type number"),
        (argument(type="choice"), "arguments.0.choices", "nothing to choose"),
        (argument(type="choice", choices=["x", "x"]), "arguments.0.choices.1", "repeated"),
        (argument(type="choice", choices=["x"], default="y"), "arguments.0.default", "not one of the choices"),
        ({"command": [{"inputValue": "rte"}], **argument(name="rate")}, "command.0", "Did you mean 'rate'?"),
        ({"command": [{"inputValue": "d"}], "inputs": [{"name": "d"}]}, "command.0", "is a file"),
        ({"command": [{"if": {"cond": True, "else": [{"outputPath": "o"}]}}]}, "command.0.if.else.0", "not an output"),
        ({"command": [{"if": {"cond": {"inputValue": "a"}}}], **argument()}, "command.0.if.cond", "not a boolean"),
        ({"command": [{"inputValue": "a"}], "arguments": SECRET}, "command.0", "is a secret"),
        ({"environment": {"A": {"inputPath": "a"}}, "arguments": SECRET}, "environment.A", "is a secret"),
        ({"environment": {"A B": "x"}}, "environment.A B", "cannot name"),
        ({"outputs": [{"name": "o"}]}, "outputs.0", "never told where"),
        ({"outputs": [{"name": "o", "path": "/"}]}, "outputs.0.path", "not the path"),
        ({"resources": {"memory": "4 GB"}}, "resources.memory", "512Mi"),
        ({"resources": {"gpu": "0.5"}}, "resources.gpu", "whole"),
        ({"kind": "approval", "image": ""}, "command", "runs no program"),
    ],
)
def test_a_mistake_is_reported_once_at_its_field(fields, path, words):
    found = problems(**fields)
    assert list(found) == [path]
    assert words in found[path]


def test_a_secret_may_be_a_variable_and_an_unused_argument_is_only_a_warning():
    fields = {"arguments": [*SECRET, {"name": "b"}], "environment": {"TOKEN": {"inputValue": "a"}}}
    assert (problems(**fields), list(problems("warning", **fields))) == ({}, ["arguments.1"])


def test_a_whole_command_line_in_one_part_is_a_warning():
    assert "a part of its own" in problems("warning", command=["python train.py"])["command.0"]


def test_built_in_templates_are_sound_and_keep_every_version():
    assert {"shell", "python", "manual-approval"} <= builtin_templates().keys()
    for versions in builtin_templates().values():
        assert sorted(versions) == list(range(1, len(versions) + 1)), "pipelines pin the older ones"
        assert [problem for spec in versions.values() for problem in spec_problems(spec)] == []


def test_two_built_in_files_cannot_claim_one_version(tmp_path):
    for file in ("a.yaml", "b.yaml"):
        (tmp_path / file).write_text("{name: a, version: 1}")
    with pytest.raises(ValueError, match="repeats version 1 of a"):
        read_templates(tmp_path)
