"""What programs may import. A name can be added here, but never removed or given other required arguments."""

import inspect
from importlib import import_module

import pytest

PUBLIC = {
    "reading.read_file": ["path"],
    "reading.read_documents": ["data"],
    "reading.Document": ["body"],
    "writing.to_yaml": ["body"],
    "library.Library": [],
    "validation.validate": ["document"],
    "problems.Problem": ["message"],
    "problems.InvalidDocumentError": ["problems"],
    "expressions.parse_expression": ["text"],
    "expressions.evaluate_when": ["text"],
    "expressions.render": ["value"],
}


@pytest.mark.parametrize(("name", "required"), PUBLIC.items())
def test_a_public_name_keeps_its_place_and_its_arguments(name, required):
    module, _, attribute = f"cubeyard.workflow.{name}".rpartition(".")
    parameters = inspect.signature(getattr(import_module(module), attribute)).parameters.values()
    assert [each.name for each in parameters if each.default is each.empty] == required
