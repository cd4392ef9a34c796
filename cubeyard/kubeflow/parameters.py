"""The types of parameters, and the values that a run gives them."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cubeyard.kubeflow.values import Constant
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.validation.report import quote

DESCRIPTION = "pipelines.kubeflow.org/pipeline_spec"
"""The Workflow's annotation that lists its parameters, in the form of KFP 1."""
ORIGIN = {"cubeyard/translated-from": "kfp-2"}
TYPE_NAMES = {
    "STRING": "String",
    "NUMBER_INTEGER": "Integer",
    "NUMBER_DOUBLE": "Float",
    "BOOLEAN": "Boolean",
    "LIST": "JsonArray",
    "STRUCT": "JsonObject",
    "TASK_FINAL_STATUS": "JsonObject",
}
_IN_WORDS = {
    "String": "text",
    "Integer": "a whole number",
    "Float": "a number",
    "Boolean": "true or false",
    "JsonArray": "a JSON list",
    "JsonObject": "a JSON object",
}
_INTEGER = re.compile(r"([-+]?[0-9]{1,4000})(?:\.0*)?")
_FLOAT = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def compiled_value(value: Any, type_name: str = "") -> Any:
    """A compiled file has only doubles. As in Kubeflow, the whole ones are integers, unless a float is declared."""
    if isinstance(value, dict):
        return {key: compiled_value(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(compiled_value, value))
    if type(value) not in (int, float) or not abs(value) < 1e308:
        return value
    if type_name == "Float":
        return float(value)
    return int(value) if value == int(value) and (type_name == "Integer" or abs(value) < 1e21) else value


def parsed(text: str, type_name: str) -> Any:
    """Raises ValueError, which says what was expected."""
    if type_name == "String":
        return text
    word = text.strip()
    if type_name == "Integer" and (whole := _INTEGER.fullmatch(word)):
        return int(whole[1])
    if type_name == "Float" and _FLOAT.fullmatch(word) and math.isfinite(float(word)):
        return float(word)
    if type_name == "Boolean" and word.lower() in ("true", "false"):
        return word.lower() == "true"
    with suppress(ValueError, RecursionError):
        value = json.loads(word)
        json.dumps(value, allow_nan=False)
        if type(value) is {"JsonArray": list, "JsonObject": dict}.get(type_name):
            return value
    raise ValueError(f"{_IN_WORDS[type_name]}, not {quote(text)}")


def checked(text: str, type_name: str, choices: list[str]) -> Any:
    """Raises ValueError, which says what was expected."""
    value = parsed(text, type_name)
    if choices and Constant(value).text not in choices:
        raise ValueError(f"one of {', '.join(map(quote, choices[:10]))}, not {quote(text)}")
    return value


def checked_texts(workflow: Mapping[str, Any], texts: Mapping[str, str]) -> dict[str, str]:
    """A run's parameters in the one spelling that a translated Workflow expects. Any other keeps them as they are."""
    declared, found, problems = _declared(workflow), dict(texts), []
    for name, text in texts.items():
        if (own := declared.get(name)) is None:
            continue
        if own.get("optional") and own["type"] != "String" and text.strip() in ("", "null", "None"):
            found[name] = ""
            continue
        try:
            found[name] = Constant(checked(text, own["type"], own.get("choices", []))).text
        except ValueError as error:
            problems.append(Problem(f"The parameter {quote(name)} takes {error}.", path=("body", "parameters", name)))
    if problems:
        raise InvalidDocumentError(problems)
    return found


def parameter_texts(workflow: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, str]:
    """A run's parameters for JSON values, of which None means the default. Raises InvalidDocumentError."""
    declared = _declared(workflow)
    texts = {
        name: Constant(compiled_value(value, _type_of(declared, name)) if isinstance(value, float) else value).text
        for name, value in values.items()
        if value is not None
    }
    return checked_texts(workflow, texts)


def parameter_values(workflow: Mapping[str, Any], texts: Mapping[str, str]) -> dict[str, Any]:
    """The JSON values of a run's parameters, without the optional ones that are empty."""
    declared, values = _declared(workflow), {}
    for name, text in texts.items():
        if text or not declared.get(name, {}).get("optional"):
            try:
                values[name] = parsed(text, _type_of(declared, name))
            except ValueError:
                values[name] = text
    return values


def _type_of(declared: Mapping[str, Mapping[str, Any]], name: str) -> str:
    return str(declared.get(name, {}).get("type", "String"))


def _declared(workflow: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """A user may have edited the Workflow, and it has not been validated yet."""
    with suppress(AttributeError, KeyError, TypeError, ValueError, RecursionError):
        annotations = workflow["metadata"]["annotations"]
        if ORIGIN.items() <= annotations.items():
            return {
                each["name"]: {**each, "choices": list(map(str, each.get("choices", [])))}
                for each in json.loads(annotations[DESCRIPTION])["inputs"]
                if each["type"] in _IN_WORDS
            }
    return {}
