"""A version as Argo YAML, with its graph carried along so that the file can come back editable."""

import base64
import zlib
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel

from cubeyard.workflow.writing import to_yaml
from myapp.pipelines.content import MAX_GRAPH_BYTES, Content
from myapp.pipelines.graph import PipelineGraph
from myapp.pipelines.naming import GRAPH_ANNOTATION, run_name_prefix

MAX_ANNOTATION_BYTES = 200 * 1024
"""Kubernetes allows an object 256 KiB of annotations in all."""


class CarriedGraph(BaseModel):
    format: Literal[1]
    name: str
    graph: PipelineGraph


def named_workflow(pipeline_name: str, workflow: Mapping[str, Any]) -> dict[str, Any]:
    """A compiled Workflow is named when it is used, since its pipeline may have been renamed."""
    return {**workflow, "metadata": {**workflow["metadata"], "generateName": run_name_prefix(pipeline_name)}}


def export_yaml(pipeline_name: str, content: Content) -> str:
    workflow = content.require_workflow()
    if content.graph is not None:
        workflow = named_workflow(pipeline_name, workflow)
        carried = CarriedGraph(format=1, name=pipeline_name, graph=content.graph).model_dump_json()
        if len(packed := base64.b64encode(zlib.compress(carried.encode(), 9))) <= MAX_ANNOTATION_BYTES:
            annotations = workflow["metadata"]["annotations"]
            workflow["metadata"]["annotations"] = {**annotations, GRAPH_ANNOTATION: packed.decode()}
    return "---\n".join(map(to_yaml, [workflow, *content.library]))


def carried_graph(annotations: Mapping[str, Any]) -> CarriedGraph | None:
    """None also for one that is damaged, too large, or of a later format."""
    try:
        packed = base64.b64decode(str(annotations.get(GRAPH_ANNOTATION, "")))
        return CarriedGraph.model_validate_json(zlib.decompressobj().decompress(packed, MAX_GRAPH_BYTES))
    except (ValueError, zlib.error):
        return None
