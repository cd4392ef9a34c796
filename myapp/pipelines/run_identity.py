"""Kubeflow's server gives each run its name as an annotation, and each pod the run's id as a label."""

import json
from dataclasses import replace
from typing import Any

from cubeyard.workflow.document import Document
from myapp.runs.submitting import RUN_NAME_ANNOTATION

_RUN_ID_LABEL = "pipeline/runid"


def with_run_identity(document: Document) -> Document:
    """Declares those of the two that a Workflow reads. The name stays empty in a run that has none."""
    if document.kind != "Workflow":
        return document
    body, text = document.body, json.dumps(document.body)
    if f"workflow.annotations.{RUN_NAME_ANNOTATION}" in text:
        body = _with_default(body, ("metadata", "annotations", RUN_NAME_ANNOTATION), "")
    if f"metadata.labels['{_RUN_ID_LABEL}']" in text:
        body = _with_default(body, ("spec", "podMetadata", "labels", _RUN_ID_LABEL), "{{workflow.uid}}")
    return replace(document, body=body)


def _with_default(given: Any, path: tuple[str, ...], value: str) -> Any:
    """What is malformed stays so, for validation to report."""
    if not path:
        return value if given is None else given
    given = {} if given is None else given
    return {**given, path[0]: _with_default(given.get(path[0]), path[1:], value)} if isinstance(given, dict) else given
