"""The contract between the leader and the side, local or on Kubernetes, that keeps a workload's processes."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, Protocol, TypedDict

from cubeyard.workflow.models import Template, Volume
from myapp.engine.events import Report

TOKEN_VARIABLE = "CUBEYARD_WORKLOAD_TOKEN"
"""Every start has a new one. Its server must refuse whoever lacks it."""
LOG_TAIL_BYTES = 64 * 1024
STDOUT, STDERR = 1, 2
Stdin = Literal["closable", "open", "none"]
"""Of a command in a pod: `end_input` ends it, or it never ends, or it is empty."""


def literal(text: str) -> str:
    """For a container's command or variable, where either side would fill in $(NAME) and halve $$."""
    return text.replace("$", "$$")


class Spec(TypedDict):
    """What one start runs. The keys are stored data, and hold nothing secret."""

    template: Template
    """A container or a script, with no tags left. It is ready once it runs and has passed its `readinessProbe`."""
    volumes: NotRequired[list[Volume]]
    port: NotRequired[int]
    """Where it serves HTTP."""
    console: NotRequired[bool]
    """Its main process gets a terminal, which outlives those who attach to it."""
    workspaces: NotRequired[bool]
    """Whether it has its owner's and its project's. It does, unless this is false."""
    project_secrets: NotRequired[bool]
    """Whether those are among its variables. They are, unless this is false."""
    run_id: NotRequired[int]
    """The run whose own ConfigMaps, Secrets and claims its template may name."""
    claims: NotRequired[dict[str, str]]
    """On the local cluster, further claims that it may name, each with its folder among the home's volumes."""
    shares_gpu: NotRequired[bool]
    """On the local cluster, a fraction of a GPU leaves the rest to others that say so, and takes no whole one."""
    ready_seconds: NotRequired[int]
    """How long it may take from its program's start to its first answer, if that is not the usual."""


@dataclass(frozen=True)
class Launch:
    """One start of a workload. Its reports carry `uid` as their `run_id`, and `task_id`."""

    uid: str
    start: int
    project_id: int
    owner_id: int | None
    spec: Spec
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Variables for its main container. Their values must reach neither its log nor an object that members can read."""
    gpus: tuple[int, ...] = ()
    """On the local cluster, the indexes of those that it was granted."""
    terms: Mapping[str, Any] = field(default_factory=dict)
    """On Kubernetes, the `Terms` on which its group admitted it."""
    has_begun: bool = False
    """It was reported as started. So if it is not found, it was lost, and must not be started again."""

    @property
    def task_id(self) -> str:
        return str(self.start)


@dataclass(frozen=True)
class Noted(Report):
    """A step on the way up, such as the pull of its image."""

    text: str
    """A whole sentence."""


@dataclass(frozen=True)
class Placed(Report):
    host: str
    """The node that its pod was given."""


@dataclass(frozen=True)
class LogKept(Report):
    """Comes just before `Ended`."""

    tail: str
    """At most LOG_TAIL_BYTES, with secrets masked."""


class Side(Protocol):
    """Methods return at once, and each is safe to repeat, also in a new process.

    It reports, from any thread: `Held`, `Placed`, `Noted`, `Warned`, `InputsStaged`, `Started`, `Ready`, `LogKept`,
    and at last `Ended`, which means that no process is left. After a restart it may repeat them.
    """

    def keep(self, launch: Launch) -> None:
        """Start it, or follow it if it was started before."""

    def stop(self, launch: Launch) -> None:
        """Politely, then by force. `Ended` follows, even if it never began."""

    def release(self, launch: Launch) -> None:
        """Its end is stored, so whatever is left of it may go."""

    def close(self) -> None:
        """Let go of all, and leave them running."""


class Channel(Protocol):
    """To a command in a workload, or to its console."""

    exit_code: int | None
    """Set when `output` ends."""

    async def write(self, data: bytes) -> None: ...

    async def end_input(self) -> None: ...

    async def resize(self, columns: int, rows: int) -> None: ...

    def output(self) -> AsyncIterator[tuple[int, bytes]]:
        """STDOUT or STDERR, and bytes."""
