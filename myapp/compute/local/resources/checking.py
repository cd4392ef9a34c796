"""Finds what local runs cannot do with a `resource` template, before it changes anything."""

from typing import Any

from cubeyard.workflow.models import Template
from cubeyard.workflow.tags import find_tags
from myapp.compute.local.resources.conditions import read_condition
from myapp.compute.local.resources.paths import output_parameters
from myapp.compute.local.resources.requests import Request, invalid, read_request, unsupported
from myapp.engine.diagnosis import SetupError

_COMPUTED = "computed0value"


def checked_request(template: Template) -> Request:
    """From a template whose tags are filled in. Raises SetupError."""
    resource = template["resource"]
    if field := next((name for name in ("initContainers", "sidecars") if template.get(name)), None):
        raise unsupported(f"local runs start no `{field}` for it")
    request = read_request(resource)
    conditions = read_condition(resource.get("successCondition", "")) + read_condition(
        resource.get("failureCondition", "")
    )
    if (output_parameters(template, {}) or conditions) and request.action == "delete":
        raise invalid("`delete` can have no conditions and no outputs", "Remove them.")
    return request


def check_beforehand(template: Template) -> None:
    """Raises SetupError for what no value of a tag can mend. The rest is judged when the task starts."""
    trial = _without_tags(template)
    try:
        checked_request(trial)
    except SetupError as error:
        is_computed = trial["resource"] != template["resource"]
        if _COMPUTED not in error.diagnosis.cause and (error.diagnosis.reason == "Unsupported" or not is_computed):
            raise


def _without_tags(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_tags(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_without_tags(entry) for entry in value]
    if not isinstance(value, str):
        return value
    pieces, done = [], 0
    for tag in find_tags(value):
        pieces += [value[done : tag.start], _COMPUTED]
        done = tag.end
    return "".join(pieces) + value[done:]
