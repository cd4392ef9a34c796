"""What the verbs need of an installation, whether it is the home folder or a server."""

from collections.abc import AsyncIterator, Generator, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from cubeyard.workflow.problems import InvalidDocumentError
from myapp.cli.runs.text import remark
from myapp.compute.workloads import Stdin
from myapp.errors import RefusedError
from myapp.runs.views import (
    Direction,
    EventView,
    NodeSummary,
    NodeView,
    RunSummary,
    RunUpdate,
    RunView,
    StreamQuery,
    SubmittedRun,
)
from myapp.settings import load_settings

Action = Literal["stop", "terminate", "suspend", "retry"]


class ServerError(Exception):
    """The server cannot be reached, or failed. The input may be sound."""


@dataclass(frozen=True)
class File:
    name: str
    data: bytes


@dataclass(frozen=True)
class RunRequest:
    workflow: File
    supplied: Sequence[File]
    parameters: Mapping[str, str]
    project: str
    cluster: str | None
    idempotency_key: str | None
    experiment: str | None = None
    groups: Sequence[str] = ()
    priority: int | None = None


@dataclass(frozen=True)
class RunFilter:
    project: str | None
    phase: Sequence[str]
    name: str
    creator: str | None
    experiment: str | None = None
    trials: bool = False


class Shell(Protocol):
    """A command that runs in a task."""

    exit_code: int | None

    async def write(self, data: bytes) -> None: ...

    async def end_input(self) -> None: ...

    async def resize(self, columns: int, rows: int) -> None: ...

    def output(self) -> AsyncIterator[tuple[int, bytes]]:
        """A file descriptor's number and bytes, until the command has ended."""


class Gateway(Protocol):
    """`run` is an id, the start of one, a name or `@latest`. Methods may be called from any thread."""

    def submit(self, request: RunRequest) -> SubmittedRun: ...

    def resubmit(self, run: str, parameters: Mapping[str, str], idempotency_key: str | None) -> SubmittedRun: ...

    def steer(self, run: str, action: Action) -> RunView: ...

    def resume(self, run: str, task: str | None, parameters: Mapping[str, str]) -> RunView: ...

    def runs(self, wanted: RunFilter, limit: int) -> list[RunSummary]: ...

    def run(self, run: str) -> RunView: ...

    def workflow(self, run: str) -> dict[str, Any]: ...

    def nodes(self, run: str, task: str | None = None, attempt: int | None = None) -> list[NodeSummary]: ...

    def node(self, run: str, node: NodeSummary) -> NodeView: ...

    def events(self, run: str, node_id: str | None) -> Iterator[EventView]: ...

    def follow(self, run: str, query: StreamQuery) -> Generator[RunUpdate, None, None]:
        """At least one update. If nobody else drives the run, this does for as long as it follows."""

    def is_unattended(self, run: str) -> bool:
        """Whether the run stands still unless this command follows it."""

    def artifact(
        self, run: str, node: NodeSummary | None, direction: Direction, name: str
    ) -> AbstractContextManager[tuple[str, Iterator[bytes]]]:
        """A name for the file, and its content."""

    def shell(
        self, run: str, node: NodeSummary, container: str | None, command: Sequence[str], *, tty: bool, stdin: Stdin
    ) -> AbstractAsyncContextManager[Shell]:
        """Without a command, the image's shell."""

    def apply(self, project: str, data: bytes) -> tuple[list[str], list[str]]:
        """`Kind/name` of each object that was stored, and warnings."""

    def close(self) -> None: ...


@contextmanager
def connect() -> Iterator[Gateway]:
    """Also reports refusals, since these may quote a user's text."""
    try:
        with closing(_open()) as gateway:
            yield gateway
    except (RefusedError, InvalidDocumentError, ServerError) as error:
        remark(*str(error).split("\n"))
        raise SystemExit(1 if isinstance(error, ServerError) else 2) from None


def _open() -> Gateway:
    settings = load_settings()
    if settings.url:
        from myapp.cli.runs.over_http import HttpGateway

        return HttpGateway(settings.url, settings.token.get_secret_value().strip() if settings.token else "")
    from myapp.cli.runs.at_home import HomeGateway

    return HomeGateway(settings)
