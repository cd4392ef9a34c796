"""Follows an artifact through its run: back to what it was made of, and on to the tasks that judged it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.wording import shortened
from myapp.engine.artifacts import BUCKET_KEYS, stored_key
from myapp.engine.diagnosis import excerpt
from myapp.engine.state import NodeType
from myapp.errors import InvalidInputError, NotFoundError
from myapp.pipelines.models import Pipeline
from myapp.pipelines.naming import PIPELINE_LABEL, VERSION_LABEL, number_in_label
from myapp.runs.artifacts import has_output
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import nodes_of
from myapp.runs.views import MetricView
from myapp.serving.registry.lineage import Lineage, LineageInput, LineagePipeline, LineageRun, LineageTask

MOST_TASKS = 50
_MOST_ITEMS = 200
_LONGEST_VALUE = 2000
Artifact = Mapping[str, Any]


@dataclass(frozen=True)
class Made:
    node: RunNode
    artifact: Artifact


class Trace:
    def __init__(self, session: Session, run: Run) -> None:
        self._session, self._run = session, run
        nodes = session.scalars(nodes_of(run).order_by(RunNode.number))
        self._tasks = [node for node in nodes if _did_work(node)]
        self._makers = {
            key: Made(node, each) for node in self._tasks for each in _artifacts(node, "outputs") if (key := _key(each))
        }

    def sole_maker(self, name: str) -> RunNode:
        makers = [node for node in self._tasks if has_output(node.details.get("outputs"), name)]
        if len(makers) > 1:
            tasks = ", ".join(node.label for node in makers[:5])
            raise InvalidInputError(f"{len(makers)} tasks have an output {name}, such as {tasks}. Name the task.")
        if not makers:
            there = ", ".join(sorted({made.artifact["name"] for made in self._makers.values()})[:20]) or "none"
            raise NotFoundError(f"No task of {self._run.name} has the output {excerpt(name)!r}. There are: {there}.")
        return makers[0]

    def maker_of(self, artifact: Artifact) -> Made | None:
        """Also of a part of an artifact, which `subPath` names."""
        key = _key(artifact)
        while key and key not in self._makers:
            key = key.rpartition("/")[0]
        return self._makers.get(key)

    def lineage(self, made: Made) -> Lineage:
        nodes = [made.node]
        for node in nodes:  # grows as it is walked
            for source in filter(None, map(self.maker_of, _artifacts(node, "inputs"))):
                if source.node not in nodes and len(nodes) < MOST_TASKS:
                    nodes.append(source.node)
        tasks = [self._task(node) for node in nodes]
        return Lineage(source="run", path=made.artifact["name"], run=run_origin(self._session, self._run), tasks=tasks)

    def metrics(self, made: Made, reported: Iterable[MetricView]) -> dict[str, float]:
        """Its task's and those of the tasks that used it. The run's others too, unless they may be another model's."""
        reached, related = {_key(made.artifact)}, {made.node.node_id}
        for node in self._tasks:  # a task is made after those whose outputs it takes
            sources = filter(None, map(self.maker_of, _artifacts(node, "inputs")))
            if any(_key(source.artifact) in reached for source in sources):
                related.add(node.node_id)
                reached.update(map(_key, _artifacts(node, "outputs")))
        has_rivals = any(
            other.node.node_id not in related and other.artifact["name"] == made.artifact["name"]
            for other in self._makers.values()
        )
        by_name: defaultdict[str, list[tuple[MetricView, float]]] = defaultdict(list)
        for metric in reported:
            if metric.value is not None and (metric.node_id in related or not has_rivals):
                by_name[metric.name].append((metric, metric.value))
        found: dict[str, float] = {}
        for name, given in by_name.items():
            given = [each for each in given if each[0].node_id in related] or given
            agree = len({value for _, value in given}) == 1
            found |= {name if agree else f"{metric.task}/{name}": value for metric, value in given}
        return found

    def _task(self, node: RunNode) -> LineageTask:
        given = (node.details.get("inputs") or {}).get("parameters", [])
        taken = [each for each in _artifacts(node, "inputs") if not _is_internal(each)]
        reference = node.details.get("template_ref") or {}
        return LineageTask(
            node_id=node.node_id,
            task=node.label,
            template=node.details.get("template_name") or reference.get("template"),
            parameters=_brief({each["name"]: each.get("value", "") for each in given}),
            inputs=[self._input(each) for each in taken[:_MOST_ITEMS]],
        )

    def _input(self, artifact: Artifact) -> LineageInput:
        found = LineageInput(name=artifact["name"], location=_location(artifact))
        if source := self.maker_of(artifact):
            found.node_id, found.output = source.node.node_id, source.artifact["name"]
        return found


def run_origin(session: Session, run: Run) -> LineageRun:
    pipeline_id, number = number_in_label(run.labels, PIPELINE_LABEL), number_in_label(run.labels, VERSION_LABEL)
    pipeline = session.scalar(select(Pipeline).filter_by(id=pipeline_id, project_id=run.project_id))
    return LineageRun(
        id=run.uid,
        name=run.name,
        display_name=run.display_name,
        cluster=run.cluster.name,
        creator=run.creator.username if run.creator else None,
        created_at=run.created_at,
        parameters=_brief(run.parameters),
        pipeline=LineagePipeline(id=pipeline.id, name=pipeline.name, version=number) if pipeline and number else None,
    )


def _did_work(node: RunNode) -> bool:
    """A Retry node speaks for its attempts, and a template of tasks only passes theirs on, unless it was cached."""
    is_cached = bool((node.details.get("memoization") or {}).get("hit"))
    return not node.details.get("retried") and (is_cached or node.type in (NodeType.POD, NodeType.RETRY))


def _is_internal(artifact: Artifact) -> bool:
    """The SDK hands a task its parameters in such a file, as in `arguments--json`."""
    return "raw" in artifact and "--" in artifact["name"]


def _artifacts(node: RunNode, direction: str) -> list[Artifact]:
    return list((node.details.get(direction) or {}).get("artifacts", []))


def _key(artifact: Artifact) -> str:
    return "/".join(name for name in (stored_key(artifact) or "").split("/") if name not in ("", "."))


def _location(artifact: Artifact) -> str | None:
    if key := _key(artifact):
        return key
    for kind, field in BUCKET_KEYS.items():
        if store := artifact.get(kind):
            return f"{kind}://{store.get('bucket') or store.get('container', '')}/{store.get(field, '')}"
    places = (
        artifact.get(kind, {}).get(field) for kind, field in (("http", "url"), ("artifactory", "url"), ("git", "repo"))
    )
    try:
        address = urlsplit(next(filter(None, places), ""))
    except ValueError:
        return None
    return address._replace(netloc=address.netloc.rpartition("@")[2], query="", fragment="").geturl() or None


def _brief(parameters: Mapping[str, object]) -> dict[str, str]:
    return {name: shortened(str(value), _LONGEST_VALUE) for name, value in list(parameters.items())[:_MOST_ITEMS]}
