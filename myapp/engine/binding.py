"""Gives a template its inputs and fills in its tags."""

from collections.abc import Mapping
from typing import Any

from cubeyard.workflow.expressions import go_json
from cubeyard.workflow.models import Artifact, Inputs, Parameter, Template, ValueFrom
from myapp.engine.artifacts import has_location
from myapp.engine.diagnosis import SetupError
from myapp.engine.execution import Call, ConfigMaps
from myapp.engine.scope import Branch, Scope
from myapp.engine.substitution import absent_output, substitute

_PARAMETER_FIELDS = ("name", "default", "value", "valueFrom", "globalName", "enum", "description")
"""In the order in which Argo writes them."""


def bind_inputs(template: Template, call: Call, scope: Scope, config_maps: ConfigMaps) -> Inputs:
    declared, arguments = template.get("inputs", {}), call.step.get("arguments", {})
    inputs = Inputs()
    if parameters := declared.get("parameters"):
        given = {argument["name"]: argument for argument in arguments.get("parameters", [])}
        inputs["parameters"] = [
            _bind_parameter(each, given.get(each["name"]), call, scope, config_maps) for each in parameters
        ]
    if artifacts := declared.get("artifacts"):
        supplied = {argument["name"]: argument for argument in arguments.get("artifacts", [])}
        inputs["artifacts"] = [_bind_artifact(each, supplied.get(each["name"])) for each in artifacts]
    inputs = substitute(inputs, scope)
    return substitute(inputs, scope.with_variables(inputs=input_variables(inputs)))


def fill(template: Template, inputs: Inputs, scope: Scope) -> Template:
    """The template as it runs. Like Argo, this takes two passes, so a tag may be made of other tags."""
    body = template.copy()
    body.pop("inputs", None)
    for _ in range(2):
        scope = scope.with_variables(inputs=input_variables(inputs), outputs=_output_paths(body))
        filled = substitute(body, scope)
        if filled is body:
            break
        body = filled
    return {**body, "inputs": inputs} if inputs else body


def input_variables(inputs: Inputs) -> dict[str, Any]:
    return {
        "parameters": parameter_variables(inputs.get("parameters", [])),
        "artifacts": {artifact["name"]: artifact for artifact in inputs.get("artifacts", [])},
    }


def parameter_variables(parameters: list[Parameter]) -> Branch:
    def as_json() -> str:
        ordered = (
            ",".join(f'"{field}":{go_json(fields[field])}' for field in _PARAMETER_FIELDS if field in fields)
            for fields in map(dict, parameters)
        )
        return "[" + ",".join(f"{{{fields}}}" for fields in ordered) + "]" if parameters else "null"

    return Branch(as_json, {each["name"]: each["value"] for each in parameters if "value" in each})


def from_config_map(name: str, source: ValueFrom, config_maps: ConfigMaps) -> str:
    reference = source["configMapKeyRef"]
    config_map, key = reference.get("name", ""), reference.get("key", "")
    value = config_maps.get(config_map, {}).get(key, source.get("default"))
    if value is None:
        fault = f"has no key `{key}`" if config_map in config_maps else "does not exist"
        raise SetupError(
            "MissingConfigMap",
            f"parameter `{name}` comes from the ConfigMap `{config_map}`, which {fault}",
            "Pass the ConfigMap with --with, store it with `cubeyard apply`, or give a `valueFrom.default`.",
        )
    return value


def _bind_parameter(
    declared: Parameter, argument: Parameter | None, call: Call, scope: Scope, config_maps: ConfigMaps
) -> Parameter:
    name, bound = declared["name"], declared.copy()
    if argument and ("value" in argument or "valueFrom" in argument):
        bound.pop("valueFrom", None)
        if "value" in argument:
            return {**bound, "value": argument["value"]}
        bound["valueFrom"] = argument["valueFrom"]
    if "configMapKeyRef" in bound.get("valueFrom", {}):
        return {**bound, "value": from_config_map(name, substitute(bound["valueFrom"], scope), config_maps)}
    if (value := bound.get("value", bound.get("default"))) is not None:
        return {**bound, "value": value}
    if name in call.absent:
        raise absent_output(call.absent[name])
    raise SetupError("MissingInput", f"inputs.parameters.{name} was not supplied", "Pass it, or give it a default.")


def _bind_artifact(declared: Artifact, argument: Artifact | None) -> Artifact:
    if argument is None or not has_location(argument):
        if has_location(declared) or declared.get("optional"):
            return declared
        cause = f"inputs.artifacts.{declared['name']} was not supplied"
        raise SetupError("MissingInput", cause, "Pass it, or mark the input `optional: true`.")
    placement = ("path", "mode", "recurseMode")
    bound: Any = {field: value for field, value in argument.items() if field not in (*placement, "globalName")}
    bound |= {field: value for field, value in declared.items() if field in (*placement, "optional")}
    artifact: Artifact = bound
    return artifact


def _output_paths(template: Template) -> Mapping[str, Any]:
    outputs = template.get("outputs", {})
    return {
        "artifacts": {each["name"]: each for each in outputs.get("artifacts", [])},
        "parameters": {each["name"]: each.get("valueFrom", {}) for each in outputs.get("parameters", [])},
    }
