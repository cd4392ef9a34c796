from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cubeyard.workflow.limits import MAX_LOOP_ITEMS, MAX_PROBLEMS
from cubeyard.workflow.reading import read_documents
from cubeyard.workflow.validation import validate

from .builders import call, cron, dag, leaf, parameters, problems, saying, steps, workflow

TAKE = leaf("take", inputs=parameters(v=None))
MAKE = leaf("make", outputs={"parameters": [{"name": "score", "valueFrom": {"path": "/s"}, "globalName": "best"}]})
SHARED = workflow(TAKE, kind="WorkflowTemplate", name="shared")


def taking(name, value, **fields):
    return call(name, "take", arguments=parameters(v=value), **fields)


def flow(main, **spec):
    return workflow(main, leaf(), TAKE, MAKE, **spec)


def container(**fields):
    return workflow(leaf(container={"image": "busybox", **fields}))


def container_set(*members, **fields):
    return workflow({"name": "set", "containerSet": {"containers": list(members)}, **fields})


def referring(name="shared", template="take", **fields):
    return workflow(steps({"name": "a", "templateRef": {"name": name, "template": template}, **fields}))


VALID = {
    "distant ancestor": flow(
        dag(taking("c", "{{tasks.a.outputs.parameters.score}}", depends="b"), call("b", depends="a"), call("a", "make"))
    ),
    "earlier step": flow(steps(call("a"), taking("b", "{{ steps.a.outputs.result }} {{steps.a.status}}"))),
    "own output in exit hook": flow(
        steps(call("a", hooks={"exit": {"template": "take", "arguments": parameters(v="{{steps.a.exitCode}}")}}))
    ),
    "loops": flow(
        steps(
            taking("a", "{{item.os}}", withItems=[{"os": "x"}]),
            taking("b", "{{item.anything}}", withParam="{{steps.a.outputs.parameters}}"),
            taking("c", "{{item}}", withSequence={"count": MAX_LOOP_ITEMS}),
        )
    ),
    "global output": flow(saying("{{workflow.outputs.parameters.best}} {{workflow.creationTimestamp.Y}}", "end")),
    "foreign tags": workflow(saying("{{name}} {{.Values.x}} {{")),
    "recursion": workflow(steps(call("again", "main", when="false"))),
    "inline": workflow(dag({"name": "a", "withItems": [1], "inline": saying("{{item}} {{pod.name}}")})),
    "image from defaults": workflow(leaf(container={}), templateDefaults={"container": {"image": "busybox"}}),
    "computed output name": workflow(
        steps(call("a"), taking("b", "{{steps.a.outputs.parameters.p-1}}")),
        leaf(inputs=parameters(n="1"), outputs={"parameters": [{"name": "p-{{inputs.parameters.n}}", "value": "x"}]}),
        TAKE,
    ),
    "argo 3": workflow(leaf(synchronization={"mutex": {"name": "m"}}), podPriority=1),
    "guarded expression": workflow(saying("{{= inputs.parameters.absent ?? 'x' }}")),
    "open template": workflow(
        saying("{{workflow.parameters.any}}", inputs=parameters(v=None)), kind="WorkflowTemplate"
    ),
    "schedules": cron(schedules=["@every 90s", "0 0 30 2 ?", "CRON_TZ=Asia/Tokyo 0 9 * JUL WED"], timezone="UTC"),
    "secret": {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": {"k": "YQ=="}},
}

ERRORS = {
    "Did you mean 'Workflow'?": workflow(leaf(), kind="workflow"),
    "has no kind": {"spec": {}},
    "has no spec": {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow"},
    "Did you mean 'container'?": workflow({"name": "a", "contianer": {}}),
    "Move it under container or script": workflow(leaf(image="busybox")),
    "Did you mean 'mountPath'?": container(volumeMounts=[{"name": "v", "mountpath": "/v"}]),
    "args[0] must be text, but it is the number 1": container(args=[1]),
    "must be a whole number, but it is '2'": workflow(leaf(), parallelism="2"),
    "'- - '": workflow({"name": "main", "steps": [call("a")]}),
    "must be a quantity": container(resources={"limits": {"memory": "4GB"}}),
    "NUL": container(args=["\0"]),
    "Did you mean 'OnFailure'?": workflow(leaf(retryStrategy={"retryPolicy": "onFailure"})),
    "not a valid Workflow name": workflow(leaf(), name="../up"),
    "may have 63": workflow(leaf(), name="a" * 64),
    "not a valid template name": workflow(leaf("my_task")),
    "name 'say' is already used": workflow(leaf(), leaf()),
    "no entrypoint": workflow(templates=[leaf()]),
    "Did you mean 'say'?": flow(steps(call("a", "sai"))),
    "no template 'gone'": flow(steps(call("a", onExit="gone"))),
    "names no template": flow(steps({"name": "a"})),
    "both container and suspend": workflow(leaf(suspend={})),
    "has no image": workflow(leaf(container={})),
    "'v' of template 'take' is not supplied": flow(dag(call("a", "take"))),
    "Pass it under spec.arguments": workflow(TAKE),
    "Did you mean 'inputs.parameters.rate'?": workflow(
        saying("{{inputs.parameters.rat}}", inputs=parameters(rate="1"))
    ),
    "no parameter 'x'": workflow(saying("{{workflow.parameters.x}}")),
    "never closed": workflow(saying("{{workflow.name}")),
    "Did you mean 'outputs.parameters.score'?": flow(
        steps(call("a", "make"), taking("b", "{{steps.a.outputs.parameters.scor}}"))
    ),
    "has not ended by then": flow(steps(taking("a", "{{steps.b.outputs.result}}"), call("b"))),
    "has tasks, not steps": flow(dag(call("a"), taking("b", "{{steps.a.id}}", depends="a"))),
    "does not depend on it": flow(dag(call("a"), taking("b", "{{tasks.a.outputs.result}}"))),
    "no loop here": flow(steps(taking("a", "{{item.arch}}", withItems=[{"os": "x"}]))),
    "a -> c -> b -> a": flow(dag(call("a", depends="c"), call("b", depends="a"), call("c", depends="b"))),
    "a -> a": flow(dag(call("a", dependencies=["a"]))),
    "Did you mean 'train'?": flow(dag(call("train"), call("b", depends="trian"))),
    "depends of task 'b' is not valid": flow(dag(call("a"), call("b", depends="a &&"))),
    "also uses depends": flow(dag(call("a"), call("b", depends="a"), call("c", dependencies=["a"]))),
    "uses continueOn": flow(dag(call("a", continueOn={"failed": True}), call("b", depends="a"))),
    "applies to a loop": flow(dag(call("a"), call("b", depends="a.AnySucceeded"))),
    "target 'z'": flow({"name": "main", "dag": {"tasks": [call("a")], "target": "a z"}}),
    "both withItems and withParam": flow(steps(call("a", withItems=[1], withParam="[1]"))),
    "both count and end": flow(steps(call("a", withSequence={"count": 1, "end": 2}))),
    "100,001 items": flow(steps(call("a", withSequence={"start": str(MAX_LOOP_ITEMS), "end": 0}))),
    "hook 'running' has no expression": flow(leaf("main"), hooks={"running": {"template": "say"}}),
    "'1d' is not a duration": workflow(leaf(retryStrategy={"backoff": {"duration": "1d"}})),
    "Did you mean '30s'?": workflow(leaf(timeout="30")),
    "parallelism does not apply": workflow(leaf(parallelism=2)),
    "not in its enum": workflow(leaf(), arguments={"parameters": [{"name": "p", "value": 3, "enum": [1, 2]}]}),
    "'1 +' is not valid": workflow(saying("{{= 1 + }}")),
    "nonesuch": workflow(leaf(retryStrategy={"expression": "nonesuch(1)"})),
    "'a' has no path": workflow(leaf(outputs={"artifacts": [{"name": "a"}]})),
    "climbs out": workflow(leaf(outputs={"artifacts": [{"name": "a", "path": "/tmp/../etc"}]})),
    "'a' has no source": flow(steps(call("a", arguments={"artifacts": [{"name": "a"}]}))),
    "valueFrom with path": workflow(leaf(outputs={"parameters": [{"name": "p", "valueFrom": {"parameter": "x"}}]})),
    "mounted at '/v'": container(volumeMounts=[{"name": name, "mountPath": "/v"} for name in "ab"]),
    "x -> y -> x": container_set({"name": "x", "dependencies": ["y"]}, {"name": "y", "dependencies": ["x"]}),
    "named 'main'": container_set({"name": "x"}, outputs=MAKE["outputs"]),
    "podSpecPatch cannot be read": workflow(leaf(podSpecPatch="a: [")),
    "has no help": workflow(leaf(metrics={"prometheus": [{"name": "m", "counter": {"value": "1"}}]})),
    "bad hour": cron(schedule="0 25 * * *"),
    "needs 5 fields": cron(schedules=["* * * * * *"]),
    "Did you mean 'Europe/Berlin'?": cron(schedule="@daily", timezone="Europe/Berln"),
    "not base64": VALID["secret"] | {"data": {"k": "plain text"}},
}
WARNINGS = {
    "name on a cluster": workflow(leaf(), name="Train"),
    "outside a loop": workflow(saying("{{item}}")),
    "does not depend on it": flow(dag(call("a"), call("b", when="{{tasks.a.outputs.result}} == 1"))),
    "has not ended by then": flow(steps([call("a"), taking("b", "{{steps.a.outputs.result}}")])),
    "has no input 'x'": workflow(saying("{{= inputs.parameters.x }}")),
    "reads it as empty": workflow(leaf(), arguments=parameters(p=[1])),
    "was not supplied": referring(),
}


@pytest.mark.parametrize("name", VALID)
def test_a_sound_document_has_no_problems(name):
    assert problems(VALID[name]) == []


@pytest.mark.parametrize(
    ("severity", "words"), [*(("error", words) for words in ERRORS), *(("warning", words) for words in WARNINGS)]
)
def test_one_mistake_gives_one_problem_with_a_fix(severity, words):
    [problem] = problems((ERRORS if severity == "error" else WARNINGS)[words])
    assert words in str(problem)
    assert problem.severity == severity
    assert problem.fix


def test_every_problem_is_found_at_once_with_its_line():
    [document] = read_documents(
        b"""apiVersion: argoproj.io/v1alpha1
kind: Workflow
spec:
  entrypoint: main
  templates:
  - name: main
    dag:
      tasks:
      - {name: a, template: sai, depends: b}
      - {name: b, template: say, depends: a}
  - name: say
    container:
      image: busybox
      comand: [echo]
      args:
      - 5
      - "{{inputs.parameters.x}}"
""",
        "w.yaml",
    )
    found = [(problem.file, problem.line, problem.path[-1]) for problem in validate(document)]
    assert found == [
        ("w.yaml", *place) for place in [(9, "template"), (9, "depends"), (14, "comand"), (16, 0), (17, 1)]
    ]


def test_submitting_needs_values_and_takes_overrides():
    body = workflow(TAKE, arguments={"parameters": [{"name": "v", "enum": ["a", "b"]}]})
    assert problems(body) == []
    assert "-p v=VALUE" in problems(body, submitting=True)[0].fix
    assert problems(body, submitting=True, parameters={"v": "a"}) == []
    assert "enum" in problems(body, submitting=True, parameters={"v": "c"})[0].message
    [unknown] = problems(body, submitting=True, parameters={"v": "a", "vv": "a"})
    assert (unknown.severity, unknown.fix) == ("error", "Did you mean 'v'?")


def test_a_referenced_template_is_checked_with_the_callers_arguments():
    assert problems(referring(arguments=parameters(v="1")), SHARED, submitting=True) == []
    assert "'v' of template 'take' is not supplied" in problems(referring(), SHARED)[0].message
    assert problems(referring(template="tak"), SHARED)[0].fix == "Did you mean 'take'?"
    [absent] = problems(referring("shard"), SHARED, submitting=True)
    assert (absent.severity, absent.fix) == ("error", "Did you mean 'shared'?")


def test_a_workflow_template_ref_brings_its_templates_and_arguments():
    template = workflow(saying("{{workflow.parameters.p}}"), kind="WorkflowTemplate", name="shared")
    body = workflow(workflowTemplateRef={"name": "shared"})
    [problem] = problems(body, template)
    assert problem.message.startswith("In the WorkflowTemplate 'shared': {{workflow.parameters.p}}")
    assert problems(body, template, parameters={"p": "1"})[0].severity == "warning"
    body["spec"]["arguments"] = parameters(p="1")
    assert problems(body, template, submitting=True) == []


def test_a_long_chain_is_checked_without_recursion():
    chain = [call("t0")] + [taking(f"t{n}", "{{tasks.t0.id}}", depends=f"t{n - 1}") for n in range(1, 10_000)]
    assert problems(flow(dag(*reversed(chain)))) == []
    chain[0]["depends"] = "t9999"
    [cycle] = problems(flow(dag(*chain)))
    assert "(9,980 more) -> t0" in cycle.message


def test_a_flood_of_problems_is_cut_short():
    found = problems(flow(dag(*(call(f"t{n}", "gone") for n in range(MAX_PROBLEMS + 50)))))
    assert len(found) == MAX_PROBLEMS + 1
    assert found[-1].message.startswith("50 more")


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.sets(st.integers(0, 7), max_size=2), st.integers(0, 7)), min_size=8, max_size=8))
def test_ancestry_agrees_with_a_plain_search(rows):
    parents = [{parent for parent in row[0] if parent < n} for n, row in enumerate(rows)]
    ancestors = []
    for own in parents:
        ancestors.append(own.union(*(ancestors[parent] for parent in own)))
    tasks = [
        taking(f"t{n}", f"{{{{tasks.t{read}.id}}}}", dependencies=[f"t{parent}" for parent in parents[n]])
        for n, (_, read) in enumerate(rows)
    ]
    refused = {problem.path[5] for problem in problems(flow(dag(*tasks)))}
    assert refused == {n for n, (_, read) in enumerate(rows) if read not in ancestors[n]}


def paths(value):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield (key,)
        if isinstance(child, dict | list):
            yield from ((key, *rest) for rest in paths(child))


@settings(derandomize=True, deadline=None, database=None, max_examples=1000)
@given(st.data())
def test_no_damage_crashes_the_checks(data):
    body = deepcopy(data.draw(st.sampled_from([*VALID.values(), *ERRORS.values()])))
    *way, last = data.draw(st.sampled_from(list(paths(body))))
    parent = body
    for key in way:
        parent = parent[key]
    parent[last] = data.draw(st.sampled_from([None, "", "{{", -1, 1.5, True, [], {}, [None], [[]], [{}], {"x": None}]))
    assert all(problem.message and problem.fix for problem in problems(body, SHARED, submitting=True))


def test_a_near_miss_of_a_tags_prefix_is_a_warning_and_a_foreign_tag_is_none():
    [slip] = problems(workflow(saying("{{workflows.parameters.x}} {{task.name}} {{.Values.parameters.x}}")))
    assert (slip.severity, slip.fix) == ("warning", "Did you mean {{workflow.parameters.x}}?")


def test_a_given_parameter_that_only_an_inner_template_declares_is_a_slip():
    body = flow(dag(taking("a", "1")))
    assert [problem.severity for problem in problems(body, submitting=True, parameters={"v": "2"})] == ["error"]
