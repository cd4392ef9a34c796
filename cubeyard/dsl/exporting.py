"""A task's function as a component.yaml."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from cubeyard.dsl.functions import FunctionWork
from cubeyard.dsl.launching import DEFAULT_IMAGE, REPORTS, launch_command
from cubeyard.dsl.mistakes import place_of
from cubeyard.dsl.parameters import parameter_text
from cubeyard.dsl.runtime.launcher import MismatchError
from cubeyard.dsl.signatures import NO_DEFAULT, Input
from cubeyard.dsl.value_types import FILES, Type, kubeflow_name, without_none
from cubeyard.workflow.writing import to_yaml


def component_text(function: Callable[..., Any], work: FunctionWork, options: Mapping[str, Any]) -> str:
    """The format has no place for the options other than the name, image, packages and environment."""
    signature, place = work.signature, place_of(function.__code__)
    inputs, flags = [], list[Any]()
    for each in signature.inputs:
        try:
            inputs.append(_input(each))
        except MismatchError as error:
            place.report(f"{error}.")
        form = {"file": "input", FILES: "numbered"}.get(without_none(each.type), "text")
        words = [f"--{form}:{each.name}", {"inputValue" if form == "text" else "inputPath": each.name}]
        flags += [{"if": {"cond": {"isPresent": each.name}, "then": words}}] if each.default is None else words
    written: list[tuple[str, str, Type]] = [
        (f"--result:{name}", name, kind) for name, kind in signature.results.items()
    ]
    written += [(f"--output:{name}", name, "file") for name in signature.files]
    written += [(f"--report:{key}", name, "file") for key, name in REPORTS.items() if work.shipment.reports]
    flags += [word for flag, name, _ in written for word in (flag, {"outputPath": name})]
    arrival = {
        "texts": {each.name: each.type for each in signature.inputs},
        "defaults": {each.name: None for each in signature.inputs if each.default is None},
    }
    container = {
        "image": options.get("image") or DEFAULT_IMAGE,
        "command": launch_command(work, options.get("packages") or (), arrival, alone=True),
        "args": flags,
        "env": {name: value for name, value in (options.get("env") or {}).items() if isinstance(value, str)},
    }
    component = {
        "name": options.get("name") or function.__name__,
        "description": inspect.getdoc(function),
        "inputs": inputs,
        "outputs": [_typed(name, kind) for _, name, kind in written],
        "implementation": {"container": {key: value for key, value in container.items() if value}},
    }
    return to_yaml({key: value for key, value in component.items() if value})


def _typed(name: str, kind: Type) -> dict[str, Any]:
    return {"name": name, "type": spelled} if (spelled := kubeflow_name(kind)) else {"name": name}


def _input(given: Input) -> dict[str, Any]:
    fields = _typed(given.name, given.type)
    if given.default is None:
        return {**fields, "optional": True}
    if given.default is NO_DEFAULT:
        return fields
    return {**fields, "default": parameter_text(given.default, given.type, f"The default of {given.name}")}
