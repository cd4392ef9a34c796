"""What the engine asks of its driver. After a restart it asks again, so each must be safe to repeat."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from cubeyard.workflow.models import Outputs, Template, Volume


@dataclass(frozen=True)
class Pod:
    """Everything that one task runs, with tags substituted and `podSpecPatch` applied."""

    name: str
    template: Template
    volumes: list[Volume]
    labels: Mapping[str, str]
    annotations: Mapping[str, str]
    keep_result: bool
    archive_logs: bool
    grace_seconds: float
    patch: Mapping[str, Any]
    """The parsed `podSpecPatch`, so that a backend can name the keys that it cannot honour."""


@dataclass(frozen=True)
class StartTask:
    task_id: str
    pod: Pod


@dataclass(frozen=True)
class StopTask:
    """End the task, or never start it. `Ended` must follow either way."""

    task_id: str
    pod: Pod


@dataclass(frozen=True)
class Lock:
    kind: Literal["mutex", "semaphore"]
    name: str
    """A mutex's name, or the ConfigMap that holds a semaphore's size."""
    key: str = ""


@dataclass(frozen=True)
class AcquireLocks:
    """Take all the locks or none."""

    holder: str
    locks: tuple[Lock, ...]


@dataclass(frozen=True)
class ReleaseLocks:
    """Give back the holder's locks, or its place in their queues."""

    holder: str


@dataclass(frozen=True)
class LookUpCache:
    node_id: str
    cache: str
    key: str
    max_age: timedelta | None


@dataclass(frozen=True)
class SaveCache:
    cache: str
    key: str
    outputs: Outputs


Action = StartTask | StopTask | AcquireLocks | ReleaseLocks | LookUpCache | SaveCache
