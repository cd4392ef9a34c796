"""The contract between whoever drives a run and the backend that executes its tasks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from cubeyard.workflow.models import Template, Volume
from myapp.engine.events import Report

PRIVATE_WORKSPACE = "/workspaces/private"
SHARED_WORKSPACE = "/workspaces/shared"
WORKSPACE_VARIABLES = {PRIVATE_WORKSPACE: "CUBEYARD_PRIVATE_WORKSPACE", SHARED_WORKSPACE: "CUBEYARD_SHARED_WORKSPACE"}
UNPUBLISHED_IMAGES = ("cubeyard/runtime:", "cubeyard/notebook:")
"""How the names of Cubeyard's own images begin. No public registry has them."""


@dataclass(frozen=True)
class Login:
    """For a registry. Without a `username` it is used anonymously."""

    username: str
    password: str = field(repr=False)
    is_insecure: bool = False
    """It speaks plain HTTP, or its certificate is not checked."""
    ca_certificate: str = ""


@dataclass(frozen=True)
class WorkspaceMount:
    """One folder of the volume that holds all workspaces: a folder in the home, or on a cluster a claim."""

    path: str
    """A key of `WORKSPACE_VARIABLES`."""
    sub_path: str | None
    """Made of ids alone. None asks for an empty folder that goes with the task."""


@dataclass(frozen=True)
class Task:
    """One attempt at one container, script, containerSet or http template."""

    id: str
    """Unique within the run and safe as a file name. A backend never executes the same id twice."""
    run_id: str
    project_id: int
    pod_name: str
    template: Template
    """Tags are substituted, `podSpecPatch` is applied, and input artifacts carry their location."""
    volumes: list[Volume]
    """Every volume that the template mounts."""
    artifact_folder: str
    """The key under which outputs without a location of their own are saved."""
    keep_result: bool = False
    archive_logs: bool = False
    """Whether the logs also become `<container>-logs` output artifacts."""
    namespace: str = "default"
    labels: Mapping[str, str] = field(default_factory=dict)
    annotations: Mapping[str, str] = field(default_factory=dict)
    config_maps: Mapping[str, Mapping[str, bytes]] = field(default_factory=dict)
    secrets: Mapping[str, Mapping[str, bytes]] = field(default_factory=dict, repr=False)
    claims: Mapping[str, str] = field(default_factory=dict)
    """The backend's own name for each claim that the volumes mention, by claim name."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """Variables that the platform adds, such as the run's id."""
    workspaces: Sequence[WorkspaceMount] = ()
    """For every container, except where the template has a use of its own for the path."""
    secret_environment: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """Variables for every container. The template's own win."""
    masked: Sequence[bytes] = field(default=(), repr=False)
    """Values that must not reach the logs."""
    gpus: tuple[int, ...] = ()
    """The indexes of the GPUs that the task was granted."""
    grace_seconds: float = 30
    console: bool = False
    """Whether its main container gets a terminal, which outlives those who attach to it."""
    keeps_logs: bool = True
    """Otherwise no log goes to the project's storage, and the live ones are all there is until it is released."""
    is_awaited: bool = False
    """Somebody waits for this daemon, so its readiness is probed many times a second."""


Reporter = Callable[[Report], None]


class TaskBackend(Protocol):
    """Methods return at once. They are called on the event loop, and so is the backend's `Reporter`."""

    def start(self, task: Task) -> None:
        """Execute the task. If it was started before, by any process, adopt it and repeat its reports."""

    def adopt(self, task: Task) -> bool:
        """As `start`, but do nothing and return False if the task never began."""

    def stop(self, run_id: str, task_id: str) -> None:
        """End a started or adopted task: politely, then by force after its grace. `Ended` follows."""

    def release(self, run_id: str, task_id: str) -> None:
        """The task's end is stored, so its scratch files may go."""

    def close(self) -> None:
        """Let go of every task and leave them running."""
