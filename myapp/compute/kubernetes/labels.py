"""The labels that tie an object in a cluster to a row. They hold only ids, and running objects depend on them."""

from myapp.compute.kubernetes.resources import KubeObject

CLUSTER = "cubeyard/cluster"
"""The registration's `uid`, so that several registrations and installations can share one Kubernetes."""
RUN = "cubeyard/run"
"""The run's `uid`."""
PROJECT = "cubeyard/project"
CREATOR = "cubeyard/creator"
"""The user who made the pipeline, or else the one who submitted the run."""
RUNNER = "cubeyard/runner"
"""The user who submitted the run, and whose private workspace it has. Of a workload, its owner."""
WORKLOAD = "cubeyard/workload"
"""The workload's `uid`."""
START = "cubeyard/start"
"""The number of the workload's start."""
REVISION = "cubeyard/revision"
"""The `uid` of a service's revision."""

ATTEMPT = "cubeyard/attempt"
"""An annotation on the Workflow. A retry uses the same object, whose earlier states must then be ignored."""
NODE_ID = "workflows.argoproj.io/node-id"
"""Argo's annotation on a task's pod."""


def label(item: KubeObject, name: str) -> str | None:
    value: str | None = (item["metadata"].get("labels") or {}).get(name)
    return value


def annotation(item: KubeObject, name: str) -> str | None:
    value: str | None = (item["metadata"].get("annotations") or {}).get(name)
    return value
