"""The `workflow.*` variables."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from cubeyard.workflow.expressions import STRFTIME_CHARACTERS, go_json, strftime
from cubeyard.workflow.models import Parameter, Workflow, WorkflowSpec
from myapp.engine.binding import from_config_map, parameter_variables
from myapp.engine.diagnosis import SetupError, excerpt
from myapp.engine.execution import ConfigMaps
from myapp.engine.scope import Branch, Scope
from myapp.engine.state import RunState
from myapp.engine.substitution import substitute
from myapp.engine.values import timestamp

SCHEDULED_TIME = "workflows.argoproj.io/scheduled-time"


def workflow_variables(
    workflow: Workflow, spec: WorkflowSpec, config_maps: ConfigMaps, state: RunState
) -> dict[str, Any]:
    """Those that never change while the workflow runs. The parameters that it reads are kept in the state."""
    metadata = workflow["metadata"]
    created = datetime.fromisoformat(metadata["creationTimestamp"])
    formats = {character: strftime(f"%{character}", created) for character in STRFTIME_CHARACTERS}
    formats |= {"s": str(int(created.timestamp())), "RFC3339": timestamp(created)}
    labels, annotations = dict(metadata.get("labels", {})), dict(metadata.get("annotations", {}))
    variables: dict[str, Any] = {
        "name": metadata["name"],
        "namespace": metadata.get("namespace", "default"),
        "uid": metadata["uid"],
        "mainEntrypoint": spec.get("entrypoint", ""),
        "serviceAccountName": spec.get("serviceAccountName", ""),
        "creationTimestamp": Branch(lambda: timestamp(created), formats),
        "labels": Metadata(labels),
        "annotations": Metadata(annotations),
    }
    if "priority" in spec:
        variables["priority"] = str(spec["priority"])
    if SCHEDULED_TIME in annotations:
        variables["scheduledTime"] = annotations[SCHEDULED_TIME]
    scope = Scope({"workflow": variables}, metadata["uid"], created)
    declared = spec.get("arguments", {}).get("parameters", [])
    listed = parameter_variables(declared).text
    unread = (each for each in declared if each["name"] not in state.parameters)
    state.parameters = state.parameters | {each["name"]: _value(each, scope, config_maps) for each in unread}
    # The state may hold a value as it was typed, where the document holds it escaped.
    values = state.parameters | {each["name"]: each["value"] for each in declared if "value" in each}
    variables["parameters"] = Branch(listed, {"json": listed(), **values})
    variables["parameters"].update(substitute(values, scope))
    added = substitute(spec.get("workflowMetadata", {}), scope)
    variables["annotations"] = Metadata(annotations | added.get("annotations", {}))
    variables["labels"] = Metadata(labels := labels | added.get("labels", {}))
    computed = {name: _label(name, source["expression"], scope) for name, source in added.get("labelsFrom", {}).items()}
    variables["labels"] = Metadata(labels | computed)
    return variables


class Metadata(Branch):
    """Labels or annotations. `entries` holds them without the `json` member."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        super().__init__(lambda: go_json(entries), {"json": go_json(entries), **entries})
        self.entries = entries


def _value(parameter: Parameter, scope: Scope, config_maps: ConfigMaps) -> str:
    name = parameter["name"]
    if "value" in parameter:
        return parameter["value"]
    if "configMapKeyRef" in parameter.get("valueFrom", {}):
        return from_config_map(name, substitute(parameter["valueFrom"], scope), config_maps)
    if "default" in parameter:
        return parameter["default"]
    raise SetupError("MissingInput", f"the workflow's parameter `{name}` has no value", f"Pass -p {name}=VALUE.")


def _label(name: str, expression: str, scope: Scope) -> str:
    value = scope.evaluate(expression)
    if not isinstance(value, str):
        cause = f"the label `{name}` would be {excerpt(repr(value))}, which is not text"
        raise SetupError("BadExpression", cause, "Wrap its expression in string().")
    return value
