"""The names that a graph's parts have in Argo, and the labels and annotations that lead back from there."""

import re
from collections.abc import Mapping

from cubeyard.dsl.names import made_up, slug
from myapp.compute.tasks import PRIVATE_WORKSPACE, SHARED_WORKSPACE

PIPELINE_LABEL = "cubeyard/pipeline"
VERSION_LABEL = "cubeyard/pipeline-version"
PART_LABEL = "cubeyard/part"
SOURCE_RUN_LABEL = "cubeyard/source-run"
SCHEDULE_LABEL = "cubeyard/schedule"
SLOT_LABEL = "cubeyard/slot"

GRAPH_ANNOTATION = "cubeyard/graph"
TASK_ANNOTATION = "cubeyard/task"

ENTRYPOINT = "pipeline"
LOOP_TASK = "each"
WORKSPACES = (PRIVATE_WORKSPACE, SHARED_WORKSPACE)

# No name that is kept holds `--`, so those that are made here or by the compiler cannot clash with one.
_TASK_NAME = re.compile(r"(?=.{1,48}$)[a-z][a-z0-9]*(?:-[a-z0-9]+)*")


def task_name(task_id: str) -> str:
    """It depends on the id alone, so it is the same in every version."""
    return task_id if _TASK_NAME.fullmatch(task_id) and task_id != ENTRYPOINT else f"task-{made_up(task_id)}"


def run_name_prefix(pipeline_name: str) -> str:
    return f"{slug(pipeline_name) or 'pipeline'}-"


def number_in_label(labels: Mapping[str, object], name: str) -> int | None:
    text = str(labels.get(name, ""))
    return int(text) if text.isdecimal() and len(text) < 10 else None
