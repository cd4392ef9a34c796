"""What goes into a template and what comes out."""

from typing import Required, TypedDict

from cubeyard.workflow.models.artifacts import Artifact
from cubeyard.workflow.models.metadata import ConfigMapKeySelector
from cubeyard.workflow.models.scalars import AnyString, Empty


class ValueFrom(TypedDict, total=False):
    configMapKeyRef: ConfigMapKeySelector
    default: AnyString
    event: str
    expression: str
    jqFilter: str
    jsonPath: str
    parameter: str
    path: str
    supplied: Empty


class Parameter(TypedDict, total=False):
    name: Required[str]
    value: AnyString
    default: AnyString
    valueFrom: ValueFrom
    enum: list[AnyString]
    description: AnyString
    globalName: str


class Arguments(TypedDict, total=False):
    parameters: list[Parameter]
    artifacts: list[Artifact]


class Inputs(TypedDict, total=False):
    parameters: list[Parameter]
    artifacts: list[Artifact]


class Outputs(TypedDict, total=False):
    parameters: list[Parameter]
    artifacts: list[Artifact]
    result: str
    exitCode: str
