"""The series of a task: those of its attempts joined, or for a cached task those of the task that did the work."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from myapp.engine.state import NodeType, Phase
from myapp.home import Installation
from myapp.runs.artifacts import folder_of, keys_named
from myapp.runs.logs import Log, RunLogs, distinct_logs
from myapp.runs.metrics.points import Points, points_in
from myapp.runs.metrics.series import Series
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import nodes_of

_TASK_TYPES = (NodeType.POD, NodeType.RETRY)
_IDS_A_QUERY = 1000


@dataclass(frozen=True)
class TaskLogs:
    node: RunNode
    attempts: list[tuple[list[Log], bool]]
    """The logs of each attempt's containers, and whether it has ended."""

    def points(self) -> Points:
        """It needs no session, and may take a while at first."""
        joined: dict[str, Series] = {}
        problem = None
        for logs, ended in self.attempts:
            for log in logs:
                found = points_in(log, complete=ended)
                problem = found.problem or problem
                for name, series in found.series.items():
                    name = name if log is logs[0] else f"{log.container}/{name}"
                    joined[name] = joined[name].resumed_by(series) if name in joined else series
        return Points(joined, problem)


def tasks_among(nodes: Select[RunNode]) -> Select[RunNode]:
    return nodes.where(RunNode.type.in_([str(each) for each in _TASK_TYPES]))


def is_task(node: RunNode) -> bool:
    return node.type in _TASK_TYPES


def is_cached(node: RunNode) -> bool:
    return bool(node.details.get("memoization", {}).get("hit"))


def logs_of_tasks(session: Session, installation: Installation, run: Run, tasks: Sequence[RunNode]) -> list[TaskLogs]:
    """For each of these Pod and Retry nodes."""
    found = {task.number: TaskLogs(task, []) for task in tasks}
    origins = _Origins(session, run.project_id)
    by_run: dict[Run, dict[int, RunNode]] = defaultdict(dict)
    for task in tasks:
        if not is_cached(task):
            by_run[run][task.number] = task
        elif origin := origins.of(task):
            by_run[origin[0]][task.number] = origin[1]
    for source, workers in by_run.items():
        logs, attempts = RunLogs(installation, source), _attempts(session, source, workers.values())
        for number, worker in workers.items():
            for pod in attempts[worker.number]:
                if pod.task_id and (containers := sorted(distinct_logs(pod), key="main".__ne__)):
                    own = [logs.of(pod, name) for name in containers]
                    found[number].attempts.append((own, pod.finished_at is not None))
    return list(found.values())


def _attempts(session: Session, run: Run, tasks: Collection[RunNode]) -> dict[int, list[RunNode]]:
    """By each task's number, its Pod nodes in their order."""
    found = {task.number: [task] if task.type == NodeType.POD else [] for task in tasks}
    if retries := {task.node_id: task for task in tasks if task.type == NodeType.RETRY}:
        pods = nodes_of(run, include_replaced=True).filter_by(type=str(NodeType.POD))
        pods = pods.where(RunNode.owner_id.in_(retries)) if len(retries) <= _IDS_A_QUERY else pods
        for pod in session.scalars(pods.order_by(RunNode.number)):
            if (task := retries.get(pod.owner_id or "")) is None:
                continue
            is_own = pod.replaced and pod.attempt == task.attempt if task.replaced else not pod.replaced
            if is_own and pod.details.get("retried"):
                found[task.number].append(pod)
    return found


class _Origins:
    """A hit has the artifacts of the task that ran, and their keys name that run's folder."""

    def __init__(self, session: Session, project_id: int) -> None:
        self._session, self._project_id = session, project_id
        self._by_folder: dict[str, dict[str, tuple[Run, RunNode]]] = {}

    def of(self, cached: RunNode) -> tuple[Run, RunNode] | None:
        for key in sorted(keys_named(cached.details.get("outputs"))):
            if (folder := folder_of(key)) not in self._by_folder:
                self._by_folder[folder] = self._makers(folder)
            if origin := self._by_folder[folder].get(key):
                return origin
        return None

    def _makers(self, folder: str) -> dict[str, tuple[Run, RunNode]]:
        run = self._session.scalar(select(Run).filter_by(project_id=self._project_id, artifact_folder=folder))
        if run is None:
            return {}
        succeeded = tasks_among(nodes_of(run)).filter_by(phase=str(Phase.SUCCEEDED))
        return {
            key: (run, node)
            for node in self._session.scalars(succeeded)
            if not is_cached(node) and not node.details.get("retried")
            for key in keys_named(node.details.get("outputs"))
        }
