"""A run's logs as Argo's entries: whole lines, each with the name of its pod."""

from collections.abc import Iterator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field
from sqlalchemy.orm import Session

from cubeyard.workflow.expressions.errors import ExpressionError
from cubeyard.workflow.expressions.patterns import Pattern
from myapp.compat.argo.dialect import Json
from myapp.compat.argo.inputs import ArgoInput
from myapp.compat.argo.streaming import Batches
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, NotFoundError, UnsupportedError
from myapp.home import Installation
from myapp.rest import read_in_thread, wake_ups
from myapp.runs.following import LOG_POLL_SECONDS, RunFollower
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import nodes_of
from myapp.runs.views import LARGEST_NUMBER, LogChunk, StreamQuery
from myapp.wake import CHANGES

_LONGEST_LINE = 1024 * 1024
_LONGEST_POD_PREFIX = 242


class LogQuery(ArgoInput):
    pod_name: str = ""
    grep: str = ""
    selector: str = ""
    container: Annotated[str, Field(alias="logOptions.container")] = ""
    follow: Annotated[bool, Field(alias="logOptions.follow")] = False
    tail_lines: Annotated[int | None, Field(alias="logOptions.tailLines", ge=0, le=LARGEST_NUMBER)] = None
    limit_bytes: Annotated[int | None, Field(alias="logOptions.limitBytes", ge=1)] = None
    previous: Annotated[bool, Field(alias="logOptions.previous")] = False
    timestamps: Annotated[bool, Field(alias="logOptions.timestamps")] = False
    since_seconds: Annotated[str, Field(alias="logOptions.sinceSeconds")] = ""
    since_time: Annotated[str, Field(alias="logOptions.sinceTime")] = ""
    since_time_seconds: Annotated[str, Field(alias="logOptions.sinceTime.seconds")] = ""
    stream: Annotated[str, Field(alias="logOptions.stream")] = ""

    def refuse_what_is_unsupported(self) -> None:
        if self.timestamps or self.since_seconds or self.since_time or self.since_time_seconds:
            raise UnsupportedError("Logs are kept without times, so timestamps and since cannot work. Use tailLines.")
        if self.previous or self.stream not in ("", "All"):
            raise UnsupportedError("A container has one log of all its output. Leave previous and stream out.")
        if self.selector:
            raise UnsupportedError("Logs cannot be selected by their pods' labels. Give podName.")


@dataclass
class _Pod:
    name: str
    room: int | None
    unfinished_line: str = ""


class LogReader:
    def __init__(self, installation: Installation, session: Session, run: Run, query: LogQuery) -> None:
        query.refuse_what_is_unsupported()
        self._installation, self._run, self._query = installation, run, query
        self._pods: dict[str, _Pod] = {}
        try:
            self._pattern = Pattern(query.grep) if query.grep else None
        except ExpressionError as error:
            raise InvalidInputError(f"grep: {error}.") from None
        wanted = StreamQuery(
            include=["events", "logs"],
            follow=query.follow,
            task=_node_of_pod(session, run, query.pod_name).node_id if query.pod_name else None,
            container=query.container or "main",
            tail=query.tail_lines,
        )
        self._follower = RunFollower(installation, session, run, wanted)

    async def batches(self) -> Batches:
        async with aclosing(wake_ups(self._installation.wake, CHANGES, at_least=LOG_POLL_SECONDS)) as changes:
            while not self._follower.ended:
                if not self._follower.behind:
                    await anext(changes)
                yield await read_in_thread(self._installation.database, lambda session: list(self._advance(session)))

    def _advance(self, session: Session) -> Iterator[Json]:
        update = self._follower.advance(session)
        chunks = update.logs if update else []
        ended = {event.node_id for event in update.events if event.type == "ended"} if update else set()
        last_chunks = {chunk.node_id: chunk for chunk in chunks}
        for chunk in chunks:
            yield from self._take(session, chunk)
            if chunk.node_id in ended and chunk is last_chunks[chunk.node_id]:
                yield from self._close(chunk.node_id)
        for node_id in [each for each in self._pods if each in ended or self._follower.ended]:
            yield from self._close(node_id)

    def _take(self, session: Session, chunk: LogChunk) -> Iterator[Json]:
        if chunk.node_id not in self._pods:
            nodes = nodes_of(self._run, include_replaced=True).filter_by(node_id=chunk.node_id, attempt=chunk.attempt)
            name = _pod_name(self._run, session.scalars(nodes.limit(1)).one())
            self._pods[chunk.node_id] = _Pod(name, self._query.limit_bytes)
        pod, text = self._pods[chunk.node_id], chunk.text
        if pod.room is not None:
            data = text.encode()[: pod.room]
            text, pod.room = data.decode(errors="ignore"), pod.room - len(data)
        *lines, pod.unfinished_line = (pod.unfinished_line + text).split("\n")
        if len(pod.unfinished_line) > _LONGEST_LINE:
            lines, pod.unfinished_line = [*lines, pod.unfinished_line], ""
        return self._entries(pod, lines)

    def _close(self, node_id: str) -> Iterator[Json]:
        pod = self._pods.pop(node_id)
        return self._entries(pod, [pod.unfinished_line] if pod.unfinished_line else [])

    def _entries(self, pod: _Pod, lines: list[str]) -> Iterator[Json]:
        wanted = filter(self._pattern.matches, lines) if self._pattern else lines
        return ({"content": line, "podName": pod.name} for line in wanted)


def _pod_name(run: Run, node: RunNode) -> str:
    if node.name == run.name:
        return run.name
    template = node.details.get("template_name") or node.details.get("template_ref", {}).get("template")
    prefix = f"{run.name}-{template}" if template else run.name
    return f"{prefix[:_LONGEST_POD_PREFIX]}-{node.node_id.rpartition('-')[2]}"


def _node_of_pod(session: Session, run: Run, name: str) -> RunNode:
    """A node's id will do too, as it did before Argo put templates into the names of pods."""
    ids = (name, f"{run.name}-{name.rpartition('-')[2]}")
    for node in session.scalars(nodes_of(run).where(RunNode.node_id.in_(ids))):
        if name in (node.node_id, _pod_name(run, node)):
            return node
    raise NotFoundError(f"The workflow {run.name} has no pod {excerpt(name)!r}.")
