import json
from datetime import UTC, datetime
from random import Random

from hypothesis import example, given, settings
from hypothesis import strategies as st

from cubeyard.dsl import literals
from cubeyard.workflow.expressions import parse_expression
from myapp.compute.local.environment import expand
from tests.api.conftest import finished
from tests.pipelines.builders import AWKWARD, ITEM, echo, echoed, every_way, output, parameter
from tests.pipelines.conftest import ok

texts = st.lists(st.sampled_from([*AWKWARD, *"{}$()\\'\"\n"]), max_size=6).map("".join)


def delivered(escaped):
    assert "{{" not in escaped
    return expand(escaped, {literals.EMPTY_VARIABLE: "", "HOME": "/home"})


@given(texts, texts)
@settings(derandomize=True, max_examples=150, deadline=None, database=None)
def test_escaped_text_holds_no_tag_and_expands_to_itself(one, other):
    def evaluated(expression):
        assert "}}" not in expression
        return parse_expression(expression).evaluate({}, now=datetime.now(UTC), random=Random(0))

    assert delivered(literals.escape(one) + literals.escape(other)) == one + other
    assert literals.unescape(literals.escape(one)) == one
    assert delivered(evaluated(literals.escaping(literals.quoted(one)))) == one
    assert evaluated(literals.unescaping(literals.quoted(literals.escape(one)))) == one
    spelled = json.dumps([one, other]).replace("$", "\\u0024").replace("{", "\\u007b")
    escaped = evaluated(literals.escaping_json(literals.quoted(spelled)))
    assert escaped == literals.escape_json(spelled)
    assert [delivered(item) for item in json.loads(escaped)] == [one, other]


@given(st.lists(texts, min_size=1, max_size=2))
@example(["{", "".join(AWKWARD)])
@settings(derandomize=True, max_examples=4, deadline=None, database=None)
def test_values_arrive_byte_for_byte_by_every_way(studio, values):
    value, graph = values[-1], every_way(values)
    graph["parameters"][0]["default"] = "other"
    run = studio.run(studio.create(graph), parameters={"one": value})
    nodes = studio.nodes(run)

    def loop(prefix):
        return [node for name, node in sorted(nodes.items()) if name.startswith(prefix) and node["type"] == "Pod"]

    expected = [(nodes[name], value) for name in ("constant", "given", "read")]
    expected += [pair for name in ("listed.each(", "again.each(") for pair in zip(loop(name), values, strict=True)]
    expected += zip(loop("chosen("), [value] * values.count(value), strict=True)
    for node, sent in expected:
        assert studio.values(run, node) == {**echoed(sent), "shared": f"{value}|"}
        assert studio.values(run, node, "inputs") == {"text": sent}
    assert ok(studio.api.get(run))["parameters"]["one"] == value


def test_a_loop_over_an_output_keeps_digits_and_objects(studio):
    made = '[3544790567247868102, 2.50, {"a": "$$ {{x}}"}, "\\u007b\\u007bworkflow.name}}"]'
    tasks = [echo("make", made), echo("loop", ITEM, loop={"items": output("make", "same")})]
    run = studio.run(studio.create({"tasks": [*tasks, echo("all", output("loop", "same"))]}))
    collected = json.loads(studio.values(run, studio.nodes(run)["all"])["same"])
    assert collected == ["3544790567247868102", "2.50", '{"a":"$$ {{x}}"}', "{{workflow.name}}"]


def test_text_survives_export_import_and_a_clone(studio):
    values = ["10:30", "no", "1e3", "0148", "$$ {{workflow.name}}"]
    graph = {
        "parameters": [{"name": f"p{n}", "default": value} for n, value in enumerate(values)],
        "tasks": [echo(f"t{n}", parameter(f"p{n}")) for n in range(len(values))],
    }
    exported = studio.api.get(f"{studio.create(graph)}/versions/1/export").text
    edited = exported.replace("image: busybox", "image: alpine", 1)  # so that it is taken as it is written
    pipeline = f"{studio.path}/pipelines/{ok(studio.upload(edited, name='round trip'))['id']}"
    version = ok(studio.api.get(f"{pipeline}/versions/1"))
    assert (version["source"], [each["default"] for each in version["parameters"]]) == ("upload", values)

    clone = ok(studio.api.post(f"{studio.run(pipeline)}/resubmit", json={"parameters": {"p0": "{{=1}}$$"}}))
    run, values[0] = f"/runs/{clone['run']['id']}", "{{=1}}$$"
    assert list(finished(studio.api, run)["parameters"].values()) == values
    assert [studio.values(run, node)["same"] for _, node in sorted(studio.nodes(run).items())] == values
