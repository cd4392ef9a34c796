"""What each kind of task runs, before its options are applied."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from cubeyard.dsl import sources
from cubeyard.dsl.compiling.conversions import is_untyped
from cubeyard.dsl.compiling.inputs import Inputs
from cubeyard.dsl.compiling.scopes import output_name
from cubeyard.dsl.compiling.tidying import DIGEST
from cubeyard.dsl.functions import FunctionWork
from cubeyard.dsl.launching import DEFAULT_IMAGE, REPORTS, SOURCE_LINES, launch_command
from cubeyard.dsl.literals import escape
from cubeyard.dsl.names import OUTPUTS_FOLDER
from cubeyard.dsl.parameters import travelling
from cubeyard.dsl.plumbing import FOLDER, CollectingWork
from cubeyard.dsl.runtime.launcher import VALUE_SEPARATOR, encode_line
from cubeyard.dsl.sources import Source
from cubeyard.dsl.texts import Computed
from cubeyard.dsl.value_types import FILES, head, without_none

_VALUES = "arguments--json"


@dataclass
class Body:
    image: str
    command: list[str]
    uses_entrypoint: bool = False
    variables: list[dict[str, Any]] = field(default_factory=list)
    artifacts: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By output, further fields of its artifact. One that the task does not declare is added."""
    gang: dict[str, str] = field(default_factory=dict)
    """Its annotations."""


def output_path(name: str) -> str:
    return f"{OUTPUTS_FOLDER}/{output_name(name)}"


def function_body(work: FunctionWork, inputs: Inputs) -> Body:
    """The values arrive in a file, where neither Kubernetes nor the local backend rewrites them, at any size."""
    leaf, wanted = inputs.leaf, {each.name: each.type for each in work.signature.inputs}
    values: dict[str, dict[str, Any]] = {}
    texts, flags, paths = list[Computed](), list[str](), list[str]()
    for name, source in leaf.arguments.items():
        if isinstance(source, sources.Located):
            paths.append(name)
            source, wanted[name] = source.text, travelling(source.type)
        elif source.is_file:
            flags += _file_flags(name, source, without_none(wanted[name]) == FILES, inputs)
            continue
        values[name] = {"type": wanted[name]}
        if isinstance(source, sources.Field):
            values[name]["path"] = source.path
            texts.append(inputs.json(name, source.whole, structured=True))
        else:
            values[name] |= {"untyped": True} if is_untyped(source) else {}
            texts.append(inputs.json(name, source))
    if texts:
        data = VALUE_SEPARATOR.join(text.tag() for text in texts)
        flags += ["--values", inputs.file(_VALUES, raw={"data": data}, mode=0o644)]
    for name, declared in leaf.declared.items():
        form = "digest" if name.endswith(DIGEST) else "output" if Source(declared.type).is_file else "result"
        flags += [f"--{form}:{name.removesuffix(DIGEST)}", output_path(name)]
    body = Body(
        DEFAULT_IMAGE, [], variables=[{"name": SOURCE_LINES, "value": escape(json.dumps(work.shipment.origins))}]
    )
    for key, name in REPORTS.items() if work.shipment.reports else ():
        flags += [f"--report:{key}", output_path(name)]
        body.artifacts[name] = {"optional": True}
    if isinstance(work, CollectingWork):
        flags += _collecting(work, inputs, body)
    launch = launch_command(work, leaf.options.get("packages") or (), {"values": values, "paths": paths}, alone=False)
    body.command = [*launch, *flags]
    return body


def _file_flags(name: str, source: Source, as_list: bool, inputs: Inputs) -> Iterable[str]:
    if isinstance(source, sources.Listed):
        for index, each in enumerate(source.members):
            yield from (f"--inputs:{name}", inputs.artifact(f"{name}--{index}", each))
    else:
        form = "numbered" if as_list and source.type == FILES else "input"
        yield from (f"--{form}:{name}", inputs.artifact(name, source))


def _collecting(work: CollectingWork, inputs: Inputs, body: Body) -> list[str]:
    folder = Computed(f"fromJSON(inputs.parameters.{FOLDER})").tag()
    key = f"{{{{workflow.name}}}}/collected/{{{{workflow.uid}}}}-{folder}-{work.number}"
    if "packed" in inputs.leaf.declared:
        body.artifacts["packed"] = {"archive": {"none": {}}, "s3": {"key": f"{key}/{{{{pod.name}}}}.tar"}}
        return []
    return ["--input:parts", inputs.file("parts", optional=True, s3={"key": key})]


def manifest_text(source: Source, inputs: Inputs) -> str:
    """JSON in which only the values are tags, so that its kind can be judged before the run."""
    if isinstance(source, sources.Constant):
        return encode_line(source.value)
    if isinstance(source, sources.Keyed):
        pairs = zip(source.keys, source.members, strict=True)
        return "{ " + ", ".join(f"{encode_line(key)}: {manifest_text(each, inputs)}" for key, each in pairs) + " }"
    if isinstance(source, sources.Listed):
        return "[" + ", ".join(manifest_text(each, inputs) for each in source.members) + "]"
    name = f"value-{len(inputs.arguments) + 1}"
    if head(source.type) != "str" and not (is_untyped(source) and source.type == "any"):
        return inputs.json(name, source).tag()
    inside = f"trimSuffix(trimPrefix({inputs.converter.json(source).expression}, '\"'), '\"')"
    return f'"{inputs.parameter(name, Computed(inside).tag(), is_tame=False).tag()}"'
