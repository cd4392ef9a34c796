"""Parameters, loops, artifacts and tags."""

import json

import pytest

from tests.engine.simulation import Simulation, dag, do, steps


def looped(with_param, value="{{item}}"):
    task = {"name": "i", "template": "do", "withParam": with_param}
    task["arguments"] = {"parameters": [{"name": "it", "value": value}]}
    return Simulation({"templates": [{"name": "main", "dag": {"tasks": [task]}}]}).run()


@pytest.mark.parametrize(
    ("item", "name", "value"),
    [
        ("1.50", "1.50", "1.50"),
        ("12345678901234567890123", "12345678901234567890123", "12345678901234567890123"),
        ('"a, (b) ]"', "a, b ]", "a, (b) ]"),
        (r'"two\nlines"', r"two\nlines", "two\nlines"),
        (r'"\ud83d"', r"\ud83d", "\ufffd"),
        ('{"z": [1, {"k": 2.0}], "a": "x y"}', 'a:x y,z:[1,{"k":2.0}]', '{"a":"x y","z":[1,{"k":2.0}]}'),
        ('[1, "b"]', "[1 b]", '[1,"b"]'),
        ("{}", "", "{}"),
    ],
)
def test_an_item_reaches_the_task_as_it_was_written(item, name, value):
    assert looped(f"[ {item} ]").value(f".i(0:{name})") == value


@pytest.mark.parametrize(
    ("with_param", "value", "reason"),
    [
        ("['a']", "{{item}}", "BadLoop"),
        ('{"a": 1}', "{{item}}", "BadLoop"),
        ("[NaN]", "{{item}}", "BadLoop"),
        ("[" * 100_000, "{{item}}", "BadLoop"),
        (json.dumps([0] * 100_001), "{{item}}", "LoopTooWide"),
        ('[{"a": 1}]', "{{item.b}}", "UnresolvedReference"),
        ('["x"]', "{{=asInt(item)}}", "BadExpression"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_loop_names_its_cause_and_starts_nothing(with_param, value, reason):
    run = looped(with_param, value)
    assert (run.state.phase, run.state.diagnosis.reason, run.starts) == ("Error", reason, {})


def test_a_huge_sequence_is_refused_before_it_is_built(simulate):
    run = simulate(dag("name: i, template: ok, withSequence: {count: '999999999999999'}")).run()
    assert run.state.diagnosis.reason == "LoopTooWide"


def test_a_condition_on_the_item_is_judged_for_each_item(simulate):
    loop = f"name: i, {do('v={{item}}')}, withItems: [a, b], when: \"'{{{{item}}}}' == 'b'\""
    assert set(simulate(steps(loop)).run().starts) == {"[0].i(1:b)"}


@pytest.mark.parametrize("kind", ["tasks", "steps"])
def test_collected_outputs_are_those_of_the_successes_in_index_order(simulate, kind):
    items = "[{v: 1, x: takes=9}, {v: 2, x: exit=1}, {v: 3, x: takes=1}]"
    loop = f"name: i, {do('v={{item.v}}', '{{item.x}}')}, withItems: {items}, continueOn: {{failed: true}}"
    use = f"name: use, {do('{{%s.i.outputs.parameters.v}}' % kind, '{{%s.i.outputs.parameters}}' % kind)}"  # noqa: UP031
    run = simulate(dag(loop, f"{use}, dependencies: [i]") if kind == "tasks" else steps(loop, use)).run()
    name = ".use" if kind == "tasks" else "[1].use"
    assert (run.value(name), run.value(name, "also")) == ('["1","3"]', '[{"v":"1"},{"v":"3"}]')


def test_an_empty_loop_collects_an_empty_list(simulate):
    run = simulate(steps("name: i, template: do, withParam: '[]'", f"name: use, {do('{{steps.i.outputs.result}}')}"))
    assert run.run().value("[1].use") == "[]"


def test_a_loop_keeps_its_items_when_their_source_changes_before_a_restart(simulate):
    loop = "name: i, template: ok, withParam: '{{=toJson([now().Unix(), now().Unix() + 1, 0])}}'"
    assert len(simulate(dag(loop, spec="parallelism: 1,")).run().starts) == 3


SKIPPED = "name: b, template: do, when: 'false'"


def test_reading_a_skipped_task_gives_the_readers_default_or_a_fallback(simulate):
    reader = do("{{tasks.b.outputs.parameters.v}}", '{{=tasks.b.outputs.parameters.v ?? "none"}}')
    run = simulate(dag(SKIPPED, f"name: c, {reader}, depends: b")).run()
    assert (run.value(".c"), run.value(".c", "also")) == ("exit=0", "none")


@pytest.mark.parametrize(
    "tag", ["x{{tasks.b.outputs.parameters.v}}", "{{tasks.b.exitCode}}", "x{{tasks.b.outputs.result}}"]
)
def test_reading_a_skipped_task_without_a_default_is_an_error_and_never_a_hang(simulate, tag):
    run = simulate(dag(SKIPPED, f"name: c, {do(tag)}, depends: b")).run()
    assert run.state.phase == "Error"
    assert tag.strip("x{}") in run.state.diagnosis.cause


def test_standard_output_is_kept_only_where_it_is_read(simulate):
    reader = do('{{=steps["a-1"].outputs.result}}')
    run = simulate(steps([f"name: a-1, {do('result=7')}", "name: a, template: ok"], f"name: c, {reader}")).run()
    assert (run.pods["[0].a"].keep_result, run.value("[1].c")) == (False, "7")


def test_global_outputs_reach_later_templates_and_the_status(simulate):
    maker = (
        "{name: make, outputs: {parameters: [{name: v, globalName: best, valueFrom: {path: /v}}]}, "
        "container: {image: i, command: [c], args: [v=0.9]}}, "
        "{name: use, container: {image: i, command: [c], args: ['{{workflow.outputs.parameters.best}}']}}"
    )
    run = simulate(steps("name: a, template: make", "name: b, template: use", templates=maker)).run()
    assert run.pods["[1].b"].template["container"]["args"] == ["0.9"]
    assert run.state.outputs == {"parameters": [{"name": "best", "value": "0.9"}]}


def test_an_artifact_is_passed_by_its_location_with_the_sub_path_of_each_item(simulate):
    templates = (
        "{name: make, outputs: {artifacts: [{name: d, path: /out}]}, container: {image: i, command: [c]}}, "
        "{name: use, inputs: {artifacts: [{name: f, path: /in}]}, container: {image: i, command: [c]}}"
    )
    argument = "{name: f, from: '{{steps.a.outputs.artifacts.d}}', subPath: '{{item}}.csv'}"
    use = f"name: b, template: use, withItems: [x], arguments: {{artifacts: [{argument}]}}"
    run = simulate(steps("name: a, template: make", use, templates=templates)).run()
    given = run.pods["[1].b(0:x)"].template["inputs"]["artifacts"]
    assert given == [{"name": "f", "path": "/in", "s3": {"key": "[0].a/d/x.csv"}}]


def test_tags_may_nest_and_foreign_ones_stay(simulate):
    run = simulate("""
        arguments: {parameters: [{name: pick, value: b}, {name: b, value: found}]}
        workflowMetadata: {labels: {app.io/team: "{{workflow.parameters.b}}"}}
        templates:
        - name: main
          inputs: {parameters: [{name: pick}]}
          container:
            image: i
            command: [c]
            args: ["{{workflow.parameters.{{inputs.parameters.pick}}}}", "{{ .Values.x }}",
                   "{{workflow.labels.app.io/team}}", "{{workflow.creationTimestamp.Y}}", "{{inputs.parameters}}"]
    """).run()
    arguments = ["found", "{{ .Values.x }}", "found", "2026", '[{"name":"pick","value":"b"}]']
    assert run.pods[""].template["container"]["args"] == arguments


def test_an_expression_that_fails_inside_a_container_stays_as_in_argo_but_is_reported(simulate):
    run = simulate("templates: [{name: main, container: {image: i, command: [c], args: ['{{=asInt(\"x\")}}']}}]").run()
    assert run.pods[""].template["container"]["args"] == ['{{=asInt("x")}}']
    assert any('asInt("x")' in each.detail for each in run.transitions if each.step == "warning")


def test_a_parameter_from_a_config_map_or_the_name_of_what_is_missing(simulate):
    spec = """
        templates:
        - name: main
          inputs: {parameters: [{name: it, valueFrom: {configMapKeyRef: {name: settings, key: rate}}}]}
          container: {image: i, command: [c]}
    """
    assert simulate(spec, config_maps={"settings": {"rate": "0.1"}}).run().value("") == "0.1"
    assert "`settings`, which has no key `rate`" in simulate(spec, config_maps={"settings": {}}).run().state.message


def test_a_value_that_doubles_at_each_level_is_stopped():
    again = "name: again, template: main, arguments: {parameters: [{name: v, value: '%s'}]}" % (
        "{{inputs.parameters.v}}" * 16
    )
    run = Simulation(steps(again, template="inputs: {parameters: [{name: v, default: x}]},")).run()
    assert run.state.diagnosis.reason == "ValueTooLarge"


def test_pod_spec_patches_apply_in_order_and_a_malformed_one_is_an_error(simulate):
    spec = """
        podSpecPatch: '{"containers": [{"name": "main", "env": [{"name": "A", "value": "1"}], "workingDir": "/w"}]}'
        templates:
        - name: main
          podSpecPatch: '%s'
          container: {image: i, command: [c], env: [{name: B, value: "0"}]}
    """
    container = simulate(spec % "containers: [{name: main, workingDir: /own}]").run().pods[""].template["container"]
    assert (container["workingDir"], {each["name"] for each in container["env"]}) == ("/own", {"A", "B"})
    for broken in ("containers: [", "containers: 3", "containers: [{name: main, env: {A: 1}}]", "just text"):
        assert simulate(spec % broken).run().state.diagnosis.reason == "BadPodSpecPatch"


def test_an_item_knows_its_full_name(simulate):
    named = "{name: named, container: {image: i, command: [c], args: ['{{tasks.name}}']}}"
    run = simulate(dag("name: a, template: named, withItems: [v1.2]", templates=named)).run()
    assert run.pods[".a(0:v1.2)"].template["container"]["args"] == ["a(0:v1.2)"]


def test_a_chosen_display_name_goes_to_the_retry_and_not_its_attempts(simulate):
    named = (
        "{name: named, annotations: {workflows.argoproj.io/display-name: Training}, retryStrategy: {limit: 1}, "
        "container: {image: i, command: [c]}}"
    )
    run = simulate(dag("name: a, template: named", templates=named)).run()
    assert (run[".a"].display_name, run[".a(0)"].display_name) == ("Training", "a(0)")


def test_a_dag_leaves_the_global_output_of_the_task_written_last(simulate):
    make = (
        "{name: make, outputs: {parameters: [{name: v, globalName: best, valueFrom: {path: /v}}]}, "
        "container: {image: i, command: [c], args: ['v={{tasks.name}}']}}"
    )
    run = simulate(dag("name: late, template: make, depends: early", "name: early, template: make", templates=make))
    assert run.run().state.outputs["parameters"] == [{"name": "best", "value": "early"}]


def test_a_templates_output_must_name_an_output_or_be_an_expression(simulate):
    def run_with(output):
        declared = f"inputs: {{parameters: [{{name: p, value: x}}]}}, outputs: {{parameters: [{{name: o, {output}}}]}},"
        return simulate(steps("name: a, template: ok", template=declared)).run()

    assert run_with("value: x").state.diagnosis.reason == "BadOutput"
    assert (
        "valueFrom.expression"
        in run_with("valueFrom: {parameter: '{{inputs.parameters.p}}'}").state.diagnosis.next_step
    )
    fallback = run_with("valueFrom: {parameter: '{{inputs.parameters.p}}', default: d}")
    assert fallback[""].outputs["parameters"][0]["value"] == "d"
    assert run_with("valueFrom: {expression: inputs.parameters.p}")[""].outputs["parameters"][0]["value"] == "x"
