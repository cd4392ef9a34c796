from copy import deepcopy

import pytest

from cubeyard.workflow.library import Library, effective_spec, referenced_templates, strategic_merge, with_defaults
from cubeyard.workflow.problems import InvalidDocumentError

from .builders import call, dag, leaf, parameters, steps, workflow


def env(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def test_a_merge_joins_keyed_lists_and_replaces_others():
    base = {"containers": [{"name": "main", "args": ["a"], "tty": True, "env": env(A="1", B="2")}]}
    patch = {"containers": [{"name": "main", "args": ["b"], "tty": None, "env": env(C="3", B="4")}]}
    before = deepcopy((base, patch))
    assert strategic_merge(base, patch) == {
        "containers": [{"name": "main", "args": ["b"], "env": env(C="3", A="1", B="4")}]
    }
    assert (base, patch) == before


def test_a_merge_honours_directives():
    base = {"env": env(A="1", B="2"), "limits": {"cpu": 1}}
    patch = {"env": [{"name": "A", "$patch": "delete"}], "limits": {"$patch": "replace", "memory": 2}}
    assert strategic_merge(base, patch) == {"env": env(B="2"), "limits": {"memory": 2}}
    assert strategic_merge(base, {"env": [{"$patch": "replace"}, *env(C="3")]})["env"] == env(C="3")


def test_a_workflow_is_laid_over_its_template():
    declared = [{"name": "a", "valueFrom": {"configMapKeyRef": {"key": "k"}}}, {"name": "b", "value": "base"}]
    template = workflow(
        leaf(), kind="WorkflowTemplate", arguments={"parameters": declared}, parallelism=1, suspend=True
    )
    own = workflow(workflowTemplateRef={"name": "example"}, arguments=parameters(a="own", b=None), parallelism=2)
    spec = effective_spec(own, Library([template]))
    assert spec["arguments"] == parameters(a="own", b="base")
    assert (spec["entrypoint"], spec["templates"], spec["parallelism"]) == ("say", [leaf()], 2)
    assert "suspend" not in spec
    with pytest.raises(InvalidDocumentError, match="'example' was not found"):
        effective_spec(own, Library())


def test_defaults_of_other_template_types_do_not_apply():
    defaults = {"timeout": "1s", "container": {"image": "other", "tty": True}, "script": {"image": "other"}}
    assert with_defaults(leaf(), defaults) == leaf(timeout="1s", container=leaf()["container"] | {"tty": True})


def test_referenced_templates_are_followed_through_hooks_inline_templates_and_cycles():
    def ref(name, **more):
        return {"name": "s", "templateRef": {"name": name, "template": "main", **more}}

    first = workflow(
        dag({"name": "t", "inline": steps(ref("second", clusterScope=True))}), kind="WorkflowTemplate", name="first"
    )
    second = workflow(steps(ref("first")), kind="ClusterWorkflowTemplate", name="second")
    unused = workflow(leaf(), kind="WorkflowTemplate", name="second")
    library = Library([first, second, unused])
    assert referenced_templates(workflow(dag(call("a", hooks={"exit": ref("first")}))), library) == [first, second]
    assert unused in referenced_templates(workflow(dag(ref("{{item}}"))), library)
