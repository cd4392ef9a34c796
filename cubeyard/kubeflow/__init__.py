"""Translates a pipeline that kfp 2.x compiled to a plain Argo Workflow. Internal."""

from collections.abc import Mapping, Sequence
from typing import Any

from cubeyard.workflow.document import Document
from cubeyard.workflow.problems import InvalidDocumentError, Problem

__all__ = ["is_pipeline_spec", "parameter_texts", "parameter_values", "translate", "translated"]


def is_pipeline_spec(body: Mapping[str, Any]) -> bool:
    """Also true of the wrappers `{pipelineSpec}` and `{pipeline_spec, platform_spec}`."""
    return "kind" not in body and any(key in body for key in ("pipelineInfo", "pipelineSpec", "pipeline_spec"))


def translate(documents: Sequence[Document]) -> dict[str, Any]:
    """The Workflow for a pipeline's document and its platform's. Raises InvalidDocumentError with every problem."""
    raise InvalidDocumentError([Problem("The file is in the format of KFP 2.", file=documents[0].file)])


def translated(documents: Sequence[Document]) -> list[Document]:
    """A file's documents, with a Workflow in the place of a KFP 2 pipeline."""
    return list(documents)


def parameter_texts(workflow: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, str]:
    """A run's parameters for JSON values, such as those of a `runtime_config`. Raises InvalidDocumentError."""
    raise NotImplementedError


def parameter_values(workflow: Mapping[str, Any], texts: Mapping[str, str]) -> dict[str, Any]:
    """The JSON values of a run's parameters."""
    raise NotImplementedError
