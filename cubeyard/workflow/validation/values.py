"""Parameters and artifacts: as arguments, as inputs and as outputs."""

import posixpath
from collections.abc import Mapping
from typing import Any

from cubeyard.workflow.models import ARTIFACT_LOCATIONS, Arguments, Artifact, Inputs, Outputs, Parameter
from cubeyard.workflow.validation.catalog import Found
from cubeyard.workflow.validation.names import VALUE_NAME, check_name, check_names, is_computed
from cubeyard.workflow.validation.references import Scope, check_expression, check_tags
from cubeyard.workflow.validation.report import Place, quote

LEAF_TYPES = ("container", "containerSet", "script", "resource", "data", "http", "plugin")
_OUTPUT_SOURCES = ("path", "jqFilter", "jsonPath", "parameter", "expression", "supplied")
_OUTPUT_SOURCES_BY_TYPE = {
    **dict.fromkeys(("container", "containerSet", "script"), ("path",)),
    **dict.fromkeys(("dag", "steps"), ("parameter", "expression")),
    "resource": ("jsonPath", "jqFilter"),
}
_LOCATION_KEYS = ("key", "url", "repo", "blob", "path")


def check_value_names(at: Place, values: Arguments | Inputs | Outputs) -> None:
    for noun, entries in (("parameter", values.get("parameters")), ("artifact", values.get("artifacts"))):
        if entries:
            named = [(at / f"{noun}s" / index, entry["name"]) for index, entry in enumerate(entries)]
            check_names(named, noun, VALUE_NAME, allow_tags=at.path[-1] != "inputs")


def check_arguments(at: Place, arguments: Arguments) -> None:
    """The arguments of a step or a task."""
    check_value_names(at, arguments)
    for index, parameter in enumerate(arguments.get("parameters", [])):
        check_parameter_argument(at / "parameters" / index, parameter, missing_fix="Give it a value.")
    for index, artifact in enumerate(arguments.get("artifacts", [])):
        check_artifact_argument(at / "artifacts" / index, artifact)


def check_parameter_argument(at: Place, parameter: Parameter, *, missing_fix: str | None) -> None:
    """`missing_fix` is None where the value may still be given later."""
    name = quote(parameter["name"])
    if "valueFrom" in parameter:
        sources = parameter["valueFrom"].keys()
        if not sources & {"configMapKeyRef", "event", "supplied"} or sources & {
            "path",
            "jsonPath",
            "parameter",
            "expression",
        }:
            message = f"The argument {name} can take valueFrom only from a configMapKeyRef."
            (at / "valueFrom").error(message, "For anything else, use value: with a {{...}} tag.")
    if "value" not in parameter and missing_fix and ("valueFrom" not in parameter or "enum" in parameter):
        at.error(f"The parameter {name} has no value.", missing_fix)
    if "enum" in parameter:
        options, value = parameter["enum"], parameter.get("value")
        if not options:
            (at / "enum").error(f"The enum of parameter {name} is empty.", "List its values, or remove it.")
        elif value is not None and value not in options and not is_computed(value):
            fix = at.suggest(value, options, f"Choose from {', '.join(map(quote, options[:20]))}.")
            (at / "value").error(f"The value {quote(value)} of parameter {name} is not in its enum.", fix)


def check_artifact_argument(at: Place, artifact: Artifact) -> None:
    name = quote(artifact["name"])
    if not artifact.get("from") and not _has_location(artifact):
        at.error(f"The artifact {name} has no source.", "Give it from:, or a location such as raw, http or s3.")
    elif artifact.get("from") and artifact.get("fromExpression"):
        at.error(f"The artifact {name} has both from and fromExpression.", "Keep one.")


def check_inputs_supplied(at: Place, arguments: Arguments, callee: Found, how: str = "Pass it under arguments") -> None:
    inputs = callee.template.get("inputs")
    if not inputs or has_unreadable_arguments(at):
        return
    for noun, given, declared in (
        ("parameter", arguments.get("parameters", []), list(filter(_needs_value, inputs.get("parameters", [])))),
        ("artifact", arguments.get("artifacts", []), list(filter(_needs_artifact, inputs.get("artifacts", [])))),
    ):
        given_names = {entry["name"] for entry in given}
        unused = given_names - {entry["name"] for entry in declared}
        for name in [entry["name"] for entry in declared if entry["name"] and entry["name"] not in given_names]:
            misspelled = at.origin.report.nearest(name, unused)
            otherwise = "give the input a default" if noun == "parameter" else "make the input optional"
            fix = f"Did you mean {quote(name)} for {quote(misspelled)}?" if misspelled else f"{how}, or {otherwise}."
            at.error(f"The input {noun} {quote(name)} of {callee.label} is not supplied.", fix)


def has_unreadable_arguments(at: Place) -> bool:
    """Whether a fault of shape hides some of the arguments here, so that none can be called missing."""
    path = (*at.path, "arguments")
    return path in at.origin.dropped or path in at.origin.incomplete


def check_inputs(found: Found) -> None:
    at, inputs = found.at / "inputs", found.template.get("inputs", {})
    check_value_names(at, inputs)
    for index, artifact in enumerate(inputs.get("artifacts", [])):
        here = at / "artifacts" / index
        _check_artifact_path(here, artifact, found)
        check_location(here, artifact)
        if artifact.get("from"):
            (here / "from").error("An input artifact cannot have from.", "Move it to the caller's arguments.")


def check_outputs(found: Found, scope: Scope) -> None:
    at, outputs = found.at / "outputs", found.template.get("outputs", {})
    check_value_names(at, outputs)
    check_tags(at, outputs, scope)
    for index, artifact in enumerate(outputs.get("artifacts", [])):
        here = at / "artifacts" / index
        _check_artifact_path(here, artifact, found)
        _check_global_name(here, artifact.get("globalName"))
        check_expression(here / "fromExpression", artifact.get("fromExpression", ""), scope)
    for index, parameter in enumerate(outputs.get("parameters", [])):
        here = at / "parameters" / index
        _check_output_source(here, parameter, found)
        _check_global_name(here, parameter.get("globalName"))
        check_expression(here / "valueFrom" / "expression", parameter.get("valueFrom", {}).get("expression", ""), scope)


def check_location(at: Place, location: Mapping[str, Any]) -> None:
    if "git" in location and not location["git"]["repo"]:
        (at / "git" / "repo").error("The git artifact has no repo.", "Give the repository's address.")
    if (hdfs := location.get("hdfs")) is not None:
        needed = ["addresses", "path"]
        if "krbKeytabSecret" in hdfs:
            needed += ["krbServicePrincipalName", "krbConfigConfigMap", "krbUsername", "krbRealm"]
        else:
            needed += ["krbServicePrincipalName", "krbConfigConfigMap"] if "krbCCacheSecret" in hdfs else ["hdfsUser"]
        if missing := [name for name in needed if not hdfs.get(name)]:
            (at / "hdfs").error(f"The hdfs artifact has no {' or '.join(missing)}.", "Add what is missing.")
        if not hdfs.get("path", "/").startswith(("/", "{{")):
            (at / "hdfs" / "path").error("An hdfs path must be absolute.", "Start it with /.")


def _needs_value(parameter: Parameter) -> bool:
    return not ("value" in parameter or "default" in parameter or "configMapKeyRef" in parameter.get("valueFrom", {}))


def _needs_artifact(artifact: Artifact) -> bool:
    return not (artifact.get("optional") or _has_location(artifact))


def _has_location(artifact: Mapping[str, Any]) -> bool:
    places = [artifact[name] for name in ARTIFACT_LOCATIONS if name in artifact]
    return "raw" in artifact or any(place.get(key) for place in places for key in _LOCATION_KEYS)


def _check_artifact_path(at: Place, artifact: Artifact, found: Found) -> None:
    name, path = quote(artifact["name"]), artifact.get("path")
    if found.type not in LEAF_TYPES:
        if path and found.type:
            (at / "path").error(
                f"The artifact {name} has a path, but a {found.type} template has no files.", "Remove it."
            )
    elif not path:
        at.error(f"The artifact {name} has no path.", "Add path: with its place inside the task.")
    else:
        folder, dots, _ = f"{path}/".partition("/../")
        if dots and folder and not posixpath.normpath(path).startswith(f"{folder}/"):
            (at / "path").error(f"The path of artifact {name} climbs out of its folder.", "Write it without '..'.")


def _check_global_name(at: Place, name: str | None) -> None:
    if name:
        check_name(at / "globalName", name, "global output", VALUE_NAME, allow_tags=True)


def _check_output_source(at: Place, parameter: Parameter, found: Found) -> None:
    name = quote(parameter["name"])
    allowed = _OUTPUT_SOURCES_BY_TYPE.get(found.type, _OUTPUT_SOURCES)
    fix = f"In this template, give it a value, or valueFrom with {' or '.join(allowed)}."
    if "value" in parameter and "valueFrom" in parameter:
        at.error(f"The output parameter {name} has both value and valueFrom.", "Keep one.")
    elif "valueFrom" in parameter:
        sources = [source for source in _OUTPUT_SOURCES if parameter["valueFrom"].get(source, "") != ""]
        if len(sources) != 1 or sources[0] not in allowed:
            message = f"The output parameter {name} is taken from {' and '.join(sources) or 'nothing'}."
            (at / "valueFrom").error(message, fix)
    elif "value" not in parameter:
        at.error(f"The output parameter {name} has no source.", fix)
