"""An output's `jsonPath`, in kubectl's dialect: text with paths in braces. Filters and ranges are left out."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from cubeyard.workflow.models import Parameter, Template
from myapp.compute.local.resources.requests import unsupported
from myapp.engine.diagnosis import excerpt
from myapp.engine.outputs import with_value

_BRACES = re.compile(r"\{([^{}]*)\}")
_STEP = re.compile(
    r"""(?P<all>\.\*|\[\*\]) | \[(?P<index>-?[0-9]{1,9})\]
      | \.(?P<field>(?:\\.|[\w/-])++) | \['(?P<quoted>(?:\\.|[\w/-])++)'\] | \.(?=\[|\Z)""",
    re.VERBOSE,
)


def output_parameters(template: Template, seen: Mapping[str, Any] | None) -> list[Parameter]:
    """Without an object, they have their defaults. Raises SetupError."""
    outputs = []
    for parameter in template.get("outputs", {}).get("parameters", []):
        source = parameter.get("valueFrom", {})
        if "jqFilter" in source:
            raise unsupported("local runs do not take `jqFilter`", "Use `jsonPath`, or run on a cluster.")
        value = source.get("default", "") if seen is None else evaluate(source.get("jsonPath", ""), seen)
        outputs.append(with_value(parameter, value) if source else parameter)
    return outputs


def evaluate(template: str, document: Mapping[str, Any]) -> str:
    """What is missing gives no text. Raises SetupError."""
    if re.search("[{}]", _BRACES.sub("", template)):
        raise unsupported(f"the braces of the `jsonPath` {excerpt(template)} do not match", "Correct it.")
    return _BRACES.sub(lambda match: " ".join(map(as_text, _select(match[1].strip(), document))), template)


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)


def _select(path: str, document: Mapping[str, Any]) -> list[object]:
    found: list[object] = [document]
    done = int(path.startswith(("$", "@")))
    while done < len(path):
        if not (step := _STEP.match(path, done)):
            cause = f"local runs read only fields, indexes and `*` in a `jsonPath`, not {{{excerpt(path)}}}"
            raise unsupported(cause, "Take the whole object with `{}`, or run on a cluster.")
        found, done = [child for value in found for child in _children(value, step)], step.end()
    return found


def _children(value: object, step: re.Match[str]) -> Iterator[object]:
    if step["all"]:
        if isinstance(value, Mapping | list):
            yield from (value[key] for key in sorted(value)) if isinstance(value, Mapping) else value
    elif step["index"]:
        if isinstance(value, list) and -len(value) <= int(step["index"]) < len(value):
            yield value[int(step["index"])]
    elif name := (step["field"] or step["quoted"] or "").replace("\\", ""):
        if isinstance(value, Mapping) and name in value:
            yield value[name]
    else:
        yield value
