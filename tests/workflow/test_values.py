from decimal import Decimal

import pytest

from cubeyard.workflow.normalizing import as_workflow, normalized
from cubeyard.workflow.problems import InvalidDocumentError
from cubeyard.workflow.quantities import parse_quantity
from cubeyard.workflow.tags import find_tags

from .builders import call, cron, dag, leaf, parameters, workflow


@pytest.mark.parametrize(
    ("text", "amount"),
    [("500m", "0.5"), ("1.5Gi", 3 * 2**29), ("2k", 2000), ("1e3", 1000), ("1E", 10**18), (0.1, "0.1"), (4, 4)],
)
def test_quantities_are_exact(text, amount):
    assert parse_quantity(text) == Decimal(amount)


@pytest.mark.parametrize("text", ["", "4GB", "1K", "Gi", "1e3Mi", "1 Gi", "nan", "1e999999999", True])
def test_other_text_is_no_quantity(text):
    with pytest.raises(ValueError, match="not a quantity"):
        parse_quantity(text)


def test_a_tag_runs_from_the_first_braces_to_the_next():
    text = "{{ a.b }} {{= 1 + 2}} {{x{{y}}}} {{open"
    found = [(text[tag.start : tag.end], tag.body, tag.is_expression) for tag in find_tags(text)]
    assert found == [("{{ a.b }}", "a.b", False), ("{{= 1 + 2}}", "1 + 2", True), ("{{x{{y}}", "x{{y", False)]


def test_normalizing_makes_parameters_text():
    body = workflow(arguments=parameters(a=3, b=True, c=2.0, d=1e-7, e={"k": [1, "é"]}, f=""))
    expected = parameters(a="3", b="true", c="2", d="0.0000001", e='{"k":[1,"é"]}', f="")
    assert normalized(body)["spec"]["arguments"] == expected
    assert body["spec"]["arguments"]["parameters"][0]["value"] == 3


def test_normalizing_makes_argo_3_fields_plural():
    locks = {"mutex": {"name": "a"}, "mutexes": [{"name": "b"}], "semaphore": {"database": {"key": "k"}}}
    assert normalized(workflow(synchronization=locks))["spec"]["synchronization"] == {
        "mutexes": [{"name": "b"}, {"name": "a"}],
        "semaphores": [{"database": {"key": "k"}}],
    }
    assert normalized(cron(schedule="@daily")) == cron(schedules=["@daily"])


def test_normalizing_drops_nulls_but_not_from_loop_items():
    items = [None, {"a": None}]
    assert normalized(workflow(dag(call("a", when=None, withItems=items)))) == workflow(dag(call("a", withItems=items)))


def test_templates_and_cron_workflows_become_workflows():
    plain = workflow(leaf())
    assert as_workflow(plain) == plain
    for body in (workflow(leaf(), kind="ClusterWorkflowTemplate"), cron(workflowMetadata={"labels": {"a": "b"}})):
        made = as_workflow(body)
        assert (made["kind"], made["metadata"]["generateName"], made["spec"]) == ("Workflow", "example-", plain["spec"])
    assert made["metadata"]["labels"] == {"workflows.argoproj.io/cron-workflow": "example", "a": "b"}
    with pytest.raises(InvalidDocumentError, match="Secret cannot be run"):
        as_workflow({"kind": "Secret"})
