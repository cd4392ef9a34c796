"""The gateway to a server."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, closing, contextmanager
from itertools import islice
from typing import Any

from cubeyard.client import errors
from cubeyard.client.connection import LARGEST_PAGE, RECONNECT_SECONDS, Connection
from cubeyard.client.sources import text_of
from cubeyard.client.transport import Transport, file_name_of, is_sendable, path_of
from cubeyard.workflow.problems import InvalidDocumentError
from myapp.cli.runs.gateway import Action, File, RunFilter, RunRequest, ServerError, Shell
from myapp.cli.runs.text import remark
from myapp.compute.workloads import Stdin
from myapp.errors import InvalidInputError, RefusedError, UnauthenticatedError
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

_REFUSALS = {error.code: error for error in RefusedError.__subclasses__()}


class HttpGateway:
    def __init__(self, url: str, token: str) -> None:
        if not is_sendable(token):
            raise UnauthenticatedError("CUBEYARD_URL needs a token in CUBEYARD_TOKEN. `cubeyard token` makes one.")
        self._transport = Transport(url, token)

    def submit(self, request: RunRequest) -> SubmittedRun:
        body: dict[str, object] = {
            "workflow": _text_of(request.workflow),
            "file": request.workflow.name,
            "supplied": [{"content": _text_of(file), "file": file.name} for file in request.supplied],
            "parameters": dict(request.parameters),
            "project": request.project,
        }
        options = {
            "cluster": request.cluster,
            "groups": list(request.groups) or None,
            "priority": request.priority,
            "experiment": request.experiment,
        }
        body |= {name: value for name, value in options.items() if value is not None}  # older servers know fewer
        return SubmittedRun(**self._json("POST", "/runs", json=body, headers=_key_header(request.idempotency_key)))

    def resubmit(self, run: str, parameters: Mapping[str, str], idempotency_key: str | None) -> SubmittedRun:
        body, headers = {"parameters": dict(parameters)}, _key_header(idempotency_key)
        return SubmittedRun(**self._json("POST", path_of("runs", run, "resubmit"), json=body, headers=headers))

    def steer(self, run: str, action: Action) -> RunView:
        return RunView(**self._json("POST", path_of("runs", run, action)))

    def resume(self, run: str, task: str | None, parameters: Mapping[str, str]) -> RunView:
        body = {"task": task, "parameters": dict(parameters)}
        return RunView(**self._json("POST", path_of("runs", run, "resume"), json=body))

    def runs(self, wanted: RunFilter, limit: int) -> list[RunSummary]:
        found = self._items("/runs", **vars(wanted), limit=min(limit, LARGEST_PAGE))
        return [RunSummary(**item) for item in islice(found, limit)]

    def run(self, run: str) -> RunView:
        return RunView(**self._json("GET", path_of("runs", run)))

    def workflow(self, run: str) -> dict[str, Any]:
        return self._json("GET", path_of("runs", run, "workflow"))

    def nodes(self, run: str, task: str | None = None, attempt: int | None = None) -> list[NodeSummary]:
        return [NodeSummary(**item) for item in self._items(path_of("runs", run, "nodes"), task=task, attempt=attempt)]

    def node(self, run: str, node: NodeSummary) -> NodeView:
        return NodeView(**self._json("GET", path_of("runs", run, "nodes", node.id), params={"attempt": node.attempt}))

    def events(self, run: str, node_id: str | None) -> Iterator[EventView]:
        return (EventView(**item) for item in self._items(path_of("runs", run, "events"), node_id=node_id))

    def follow(self, run: str, query: StreamQuery) -> Generator[RunUpdate, None, None]:
        connection = Connection(self._transport, RECONNECT_SECONDS, remark)
        updates = connection.updates(path_of("runs", run, "stream"), query.model_dump())
        with _translated(f" The run is not affected: `cubeyard wait {run}` follows it."), closing(updates):
            yield from map(RunUpdate.model_validate_json, updates)

    def is_unattended(self, run: str) -> bool:
        return False

    @contextmanager
    def artifact(
        self, run: str, node: NodeSummary | None, direction: Direction, name: str
    ) -> Iterator[tuple[str, Iterator[bytes]]]:
        path = path_of("runs", run, *(("nodes", node.id) if node else ()), "artifacts", name)
        parameters = {"attempt": node.attempt, "direction": direction} if node else {}
        with _translated(), self._transport.open("GET", path, params=parameters) as response:
            yield file_name_of(response) or name, response.iter_bytes()

    def shell(
        self, run: str, node: NodeSummary, container: str | None, command: Sequence[str], *, tty: bool, stdin: Stdin
    ) -> AbstractAsyncContextManager[Shell]:
        from myapp.cli.runs.remote_shell import remote_shell

        query = {"command": list(command), "tty": tty, "stdin": stdin, "container": container or None}
        url = self._transport.address(path_of("runs", run, "nodes", node.id, "terminal"), query)
        return remote_shell(str(url), self._transport.headers, use_proxy=self._transport.uses_proxy)

    def console(self, workload: str) -> AbstractAsyncContextManager[Shell]:
        from myapp.cli.runs.remote_shell import remote_shell

        url = self._transport.address(path_of("workloads", workload, "terminal"), {})
        return remote_shell(str(url), self._transport.headers, use_proxy=self._transport.uses_proxy)

    def apply(self, project: str, data: bytes) -> tuple[list[str], list[str]]:
        saved = self._json("POST", path_of("projects", project, "objects"), content=data)
        return [f"{item['kind']}/{item['name']}" for item in saved["items"]], saved["warnings"]

    def close(self) -> None:
        pass

    def _items(self, path: str, **query: Any) -> Iterator[dict[str, Any]]:
        with _translated():
            yield from Connection(self._transport, 0, remark).items(path, **query)

    def _json(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        with _translated():
            return self._transport.json(method, path, **options)


@contextmanager
def _translated(if_unreachable: str = "") -> Iterator[None]:
    """Raises the client's errors as those that the same request raises on a home."""
    try:
        yield
    except errors.RefusedError as error:
        if error.code == "invalid_document":
            raise InvalidDocumentError(error.problems) from None
        raise _REFUSALS.get(error.code or "", InvalidInputError)(error.message) from None
    except errors.ServerError as error:
        raise ServerError(f"{error}{if_unreachable if isinstance(error, errors.UnreachableError) else ''}") from None


def _key_header(key: str | None) -> dict[str, str]:
    return {} if key is None else {"Idempotency-Key": key}


def _text_of(file: File) -> str:
    with _translated():
        return text_of(file.data, file.name)
