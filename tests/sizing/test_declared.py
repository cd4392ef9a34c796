from copy import deepcopy

import pytest

from myapp.sizing.amounts import GIB
from myapp.sizing.declared import Ask, declared_tasks, with_asks
from tests.sizing.bench import asking

SMALL = Ask(GIB, GIB)


def holder(name):
    return {**asking(), "kind": "WorkflowTemplate", "metadata": {"name": name}}


def memories(workflow, library=()):
    return {key: task.asks["memory"] for key, task in declared_tasks(workflow, library).items()}


@pytest.mark.parametrize(
    ("fields", "obstacle"),
    [
        ({"sidecars": [{"name": "db", "image": "i"}]}, "several_containers"),
        ({"podSpecPatch": '{"containers": [{"name": "main", "resources": {}}]}'}, "pod_level"),
        ({"podSpecPatch": "{{workflow.parameters.patch}}"}, "pod_level"),
        ({"podSpecPatch": "terminationGracePeriodSeconds: 1"}, None),
        ({"annotations": {"cubeyard/gang": "ray", "cubeyard/gang.head.memory": "1Gi"}}, "gang_roles"),
        (
            {"annotations": {"cubeyard/gang": "ray", "cubeyard/gang.head.memory": "", "cubeyard/gang.worker.gpu": "1"}},
            None,
        ),
        ({"container": {"resources": {"limits": {"memory": "{{inputs.parameters.size}}"}}}}, "computed"),
    ],
)
def test_a_size_that_comes_from_elsewhere_is_left_alone(fields, obstacle):
    workflow = asking()
    workflow["spec"]["templates"][0] |= fields
    assert declared_tasks(workflow, [])["main"].obstacle == obstacle


def test_templates_that_share_a_container_through_an_anchor_are_sized_apart():
    workflow = asking()
    workflow["spec"]["templates"].append({**workflow["spec"]["templates"][0], "name": "twin"})
    before = deepcopy(workflow)
    resized, _ = with_asks(workflow, [], {("twin", "memory"): SMALL})
    assert memories(resized) == {"main": Ask(2 * GIB, 2 * GIB), "twin": SMALL}
    assert workflow == before


def test_defaults_are_read_and_overridden():
    workflow = asking()
    resources = workflow["spec"]["templates"][0]["container"].pop("resources")
    workflow["spec"]["templateDefaults"] = {"container": {"resources": resources}}
    assert memories(workflow) == {"main": Ask(2 * GIB, 2 * GIB)}
    assert memories(*with_asks(workflow, [], {("main", "memory"): SMALL})) == {"main": SMALL}


def test_shared_templates_are_sized_in_the_runs_own_copies():
    resized = memories(*with_asks(asking(), [holder("shared")], {("shared/main", "memory"): SMALL}))
    assert resized == {"main": Ask(2 * GIB, 2 * GIB), "shared/main": SMALL}
    referring = {**asking(), "spec": {"workflowTemplateRef": {"name": "shared"}}}
    assert memories(*with_asks(referring, [holder("shared")], {("main", "memory"): SMALL}))["main"] == SMALL


@pytest.mark.parametrize(
    ("declared", "expected"), [(Ask(), Ask(3)), (Ask(5, 5), Ask(3, 3)), (Ask(1, 8), Ask(3, 8)), (Ask(1, 2), Ask(3, 3))]
)
def test_a_limit_follows_only_if_it_was_the_request_or_is_in_the_way(declared, expected):
    assert declared.resized(3) == expected
