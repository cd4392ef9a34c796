import typing

import pytest

from cubeyard.workflow import models
from myapp.compute.local import fields
from myapp.compute.local.support import check_pod_patch, check_support

TRUE = {"command": ["true"]}


def found(spec):
    return [(problem.severity, problem.path[1:]) for problem in check_support(spec)]


def unlisted_fields(hint, rules, seen):
    if not typing.is_typeddict(hint):
        return [name for inner in typing.get_args(hint) for name in unlisted_fields(inner, rules, seen)]
    if (hint, id(rules)) in seen:
        return []
    seen.add((hint, id(rules)))
    missing = []
    for name, inner in typing.get_type_hints(hint).items():
        if name not in rules:
            missing.append(f"{hint.__name__}.{name}")
        elif rules[name].fields is not None:
            missing += unlisted_fields(inner, rules[name].fields, seen)
    return missing


def test_every_field_of_the_document_has_a_rule():
    assert unlisted_fields(models.WorkflowSpec, fields.SPEC, set()) == []
    assert unlisted_fields(models.LifecycleHook, fields.HOOK, set()) == []


def test_a_field_is_warned_about_once_at_its_first_use():
    template = {"container": {"image": "x", **TRUE}, "nodeSelector": {"a": "b"}, "tolerations": []}
    assert found({"templates": [template, template], "ttlStrategy": {"secondsAfterCompletion": 0}}) == [
        ("warning", ("templates", 0, "container", "image")),
        ("warning", ("templates", 0, "nodeSelector")),
        ("warning", ("ttlStrategy",)),
    ]


@pytest.mark.parametrize(
    ("template", "path"),
    [
        ({"resource": {"action": "get"}}, ("resource",)),
        ({"plugin": {}}, ("plugin",)),
        ({"novelty": 1}, ("novelty",)),
        ({"container": {"args": ["x"]}}, ("container",)),
        ({"script": TRUE, "sidecars": [{"name": "db"}]}, ("sidecars", 0)),
        ({"containerSet": {"containers": [{"name": "a"}]}}, ("containerSet", "containers", 0)),
        ({"steps": [[{"name": "s", "inline": {"script": {"source": "x"}}}]]}, ("steps", 0, 0, "inline", "script")),
        ({"volumes": [{"name": "v", "nfs": {"server": "s"}}]}, ("volumes", 0, "nfs")),
        ({"inputs": {"artifacts": [{"s3": {"endpoint": "e"}}]}}, ("inputs", "artifacts", 0, "s3", "endpoint")),
        ({"outputs": {"artifacts": [{"http": {"url": "u"}}]}}, ("outputs", "artifacts", 0, "http")),
        (
            {"dag": {"tasks": [{"hooks": {"exit": {"arguments": {"artifacts": [{"hdfs": {"path": "/"}}]}}}}]}},
            ("dag", "tasks", 0, "hooks", "exit", "arguments", "artifacts", 0, "hdfs"),
        ),
    ],
)
def test_what_would_change_the_result_is_refused_at_every_use(template, path):
    assert found({"templates": [template] * 2}) == [("error", ("templates", index, *path)) for index in (0, 1)]


def test_the_command_may_come_from_the_defaults_or_a_patch():
    templates = [{"container": {"args": ["x"]}}]
    assert found({"templates": templates, "templateDefaults": {"container": TRUE}}) == []
    assert found({"templates": templates, "podSpecPatch": "containers: [{name: main, command: [x]}]"}) == []
    assert found({"templates": [{"container": TRUE}], "templateDefaults": {"container": {"args": ["x"]}}}) == []


def test_a_pod_patch_is_checked_by_the_same_rules():
    patch = {
        "containers": [{"name": "main", "resources": {"limits": {"cpu": 1}}, "$patch": "merge"}],
        "terminationGracePeriodSeconds": 0,
        "nodeName": "n",
        "hostAliases": [{"ip": "127.0.0.1"}],
    }
    assert [(each.severity, each.path) for each in check_pod_patch(patch)] == [
        ("warning", ("nodeName",)),
        ("error", ("hostAliases",)),
    ]
