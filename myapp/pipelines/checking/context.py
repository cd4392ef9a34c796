"""What the checks look at, and what they report."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from cubeyard.dsl.literals import escape
from cubeyard.workflow.scalars import unusable_character
from myapp.pipelines.graph import GraphTask, PipelineGraph
from myapp.templates.catalog import Entry
from myapp.templates.spec import Argument, TemplateRef, TemplateSpec

MAX_VALUE_BYTES = 120_000
"""Linux gives a process no single argument or variable above 128 KiB."""


class Finding(NamedTuple):
    field: str
    message: str
    fix: str = ""
    severity: Literal["error", "warning"] = "error"


@dataclass(frozen=True)
class Context:
    graph: PipelineGraph
    templates: Mapping[TemplateRef, Entry]
    secrets: Collection[str] = ()
    claims: Collection[str] = ()

    @cached_property
    def tasks(self) -> dict[str, GraphTask]:
        return {task.id: task for task in self.graph.tasks}

    @cached_property
    def parameters(self) -> dict[str, Argument]:
        return {parameter.name: parameter for parameter in self.graph.parameters}

    @cached_property
    def specs(self) -> dict[TemplateRef, TemplateSpec]:
        return {ref: entry.spec for ref, entry in self.templates.items()}


def why_undeliverable(text: str) -> str | None:
    if character := unusable_character(text):
        return f"The value holds {character}. Remove it."
    if len(text) > MAX_VALUE_BYTES // 20 and len(escape(text).encode()) > MAX_VALUE_BYTES:
        return f"The value is larger than the limit of {MAX_VALUE_BYTES:,} bytes. Put it in a workspace file."
    return None
