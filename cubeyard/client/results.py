"""What a run reports: its events and its output values."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from cubeyard.client.errors import InvalidInputError, NotFoundError, ServerError
from cubeyard.client.transport import Json
from cubeyard.dsl.names import JSON_OUTPUTS

INTERNAL = "--"
"""What the names of the SDK's own outputs hold."""


@dataclass(frozen=True)
class Event:
    """A line of a run's timeline."""

    at: datetime
    type: str
    level: str
    message: str
    reason: str | None
    next_step: str | None
    node_id: str | None
    """The `id` of its task. None if it is about the run."""

    @classmethod
    def _of(cls, view: Json) -> Self:
        told = {name: view[name] for name in ("type", "level", "message", "reason", "next_step", "node_id")}
        return cls(datetime.fromisoformat(view["at"]), **told)


def typed_templates(workflow: Json) -> dict[str, bool]:
    """By name, whether a template's output parameters are JSON."""
    status = workflow.get("status", {})
    templates = [
        *status.get("storedTemplates", {}).values(),
        *status.get("storedWorkflowTemplateSpec", {}).get("templates", []),
        *workflow["spec"].get("templates", []),
    ]
    return {each.get("name"): JSON_OUTPUTS.items() <= (each.get("annotations") or {}).items() for each in templates}


def output_values(outputs: Json, *, typed: bool) -> dict[str, Any]:
    texts = {each["name"]: each["value"] for each in outputs["parameters"] if each["value"] is not None}
    if not typed:
        return texts if outputs["result"] is None else {"result": outputs["result"], **texts}
    return {name: _decoded(name, text) for name, text in texts.items() if INTERNAL not in name}


def _decoded(name: str, text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise ServerError(f"The output {name} should be JSON, but is not: {error}.") from None


def only_output(owner: str, outputs: Mapping[str, Any]) -> Any:
    if not outputs:
        raise NotFoundError(f"{owner} has no output value.")
    if len(outputs) > 1:
        raise InvalidInputError(f"{owner} has several outputs. Take one of `outputs`: {', '.join(outputs)}.")
    return next(iter(outputs.values()))
