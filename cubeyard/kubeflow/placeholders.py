"""The `{{$...}}` that the compiler leaves in commands and constants."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from cubeyard.dsl.names import OUTPUTS_FOLDER
from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.values import Constant, Dynamic, Value, concatenated, json_string, json_value
from cubeyard.workflow.validation.report import quote

WORKSPACE_PATH = "/kfp-workspace"
EXECUTOR_OUTPUT = f"{OUTPUTS_FOLDER}/executor--output.json"
_RUN_NAME = "pipelines.kubeflow.org/run_name"  # as a Kubeflow client called the run
RUN_VARIABLES = {
    "pipeline_job_name": "workflow.name",
    "pipeline_job_resource_name": "workflow.name",
    "pipeline_job_uuid": "workflow.uid",
    "pipeline_job_create_time_utc": "workflow.creationTimestamp.RFC3339",
}
"""Those for which Argo has a variable."""
OF_THE_RUN: dict[str, Value] = {
    **{name: Dynamic(variable) for name, variable in RUN_VARIABLES.items()},
    "pipeline_job_name": Dynamic(f"(fromJSON(workflow.annotations.json)?.['{_RUN_NAME}'] ?? workflow.name)"),
    "pipeline_job_schedule_time_utc": Dynamic("(workflow.scheduledTime ?? workflow.creationTimestamp.RFC3339)"),
    "pipeline_root": Dynamic("('minio://artifacts/' + workflow.name)", starts="minio://"),
}
_PLACEHOLDER = re.compile(r"\{\{\$(?:\.([^{}]*))?\}\}")
_SUBSCRIPT = re.compile(r"""\[(?:'([^']*)'|"([^"]*)")\]""")


class Placeholder(NamedTuple):
    written: str
    form: str
    """Such as `inputs.artifacts[].path`. That of `{{$}}` is empty."""
    keys: list[str]
    """What its brackets hold."""

    def refuse(self, at: Part) -> Value:
        at.refuse(f"The placeholder {quote(self.written)} is not supported here.", "Pass the value as a parameter.")
        return Constant("")


Resolver = Callable[[Placeholder, Part], Value]


def split(text: str) -> Iterator[str | Placeholder]:
    end = 0
    for match in _PLACEHOLDER.finditer(text):
        if match.start() > end:
            yield text[end : match.start()]
        inside, end = match[1] or "", match.end()
        form = _SUBSCRIPT.sub("[]", inside.replace("[]", "[?]"))
        yield Placeholder(match[0], form, list(map("".join, _SUBSCRIPT.findall(inside))))
    if end < len(text):
        yield text[end:]


def resolved(data: Any, at: Part, resolve: Resolver) -> Value:
    """Placeholders may stand in any string of the data."""

    def text(written: str) -> Value:
        values = [Constant(each) if isinstance(each, str) else resolve(each, at) for each in split(written)]
        return values[0] if len(values) == 1 and isinstance(values[0], Dynamic) else concatenated(values)

    def within(inner: Any) -> Any:
        if isinstance(inner, dict):
            return {within(key): within(member) for key, member in inner.items()}
        if isinstance(inner, list):
            return list(map(within, inner))
        return json_string(text(inner)) if isinstance(inner, str) else inner

    return text(data) if isinstance(data, str) else json_value(within(data))
