"""Reads from an earlier run the outputs that a part of a graph needs."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.dsl.names import value_name
from cubeyard.workflow.duties import duty_of, staged_location
from cubeyard.workflow.expressions import go_json
from cubeyard.workflow.problems import Problem
from myapp.engine.artifacts import foreign_store, stored_key
from myapp.errors import InvalidInputError
from myapp.pipelines.naming import LOOP_TASK, SOURCE_RUN_LABEL, task_name
from myapp.pipelines.partial import Need, Part
from myapp.runs.documents import stored_document
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import nodes_of
from myapp.storage import Storage
from myapp.storage.keys import artifact_key

SOURCE_FIELD = ("body", "partial", "source_run")


class _MissingError(Exception):
    """Its text says why an output cannot be had."""


class EarlierRuns:
    """Reads outputs from runs of one pipeline. A partial run hands on what it was given itself."""

    def __init__(self, session: Session, storage: Storage, part: Part) -> None:
        self._session, self._storage, self._part = session, storage, part

    def outputs(self, run: Run) -> dict[Need, str]:
        found, problems = {}, []
        for need in self._part.needs:
            try:
                found[need] = self._output(run, need)
            except _MissingError as error:
                message = f"{run.name} cannot give {self._part.describe(need)}: {error}."
                problems.append(Problem(message, "Choose another run, or run the whole pipeline.", path=SOURCE_FIELD))
        if problems:
            raise InvalidInputError(" ".join(problem.message for problem in problems[:5]), problems)
        return found

    def suits(self, run: Run) -> bool:
        try:
            for need in self._part.needs:
                self._output(run, need)
        except _MissingError:
            return False
        return True

    def _output(self, run: Run, need: Need) -> str:
        name = task_name(need.task)
        while (node := self._node(run, name)) is None:
            run = self._source_of(run, name)
        if self._part.tasks[need.task].loop:
            return self._collected(run, node, need.output)
        if node.phase != "Succeeded":
            raise _MissingError(f"the task's phase is {node.phase}")
        if not need.is_file:
            return _value(node, need.output)
        artifacts = node.details.get("outputs", {}).get("artifacts", [])
        artifact: dict[str, Any] = next((each for each in artifacts if each["name"] == value_name(need.output)), {})
        if (duty := duty_of(node.details.get("inputs"))) and need.output in duty.staged:
            artifact = staged_location(_value(node, need.output))
        if foreign_store(artifact):
            raise _MissingError("the file lies in the cluster's own repository, not in the project's storage")
        if (key := stored_key(artifact)) is None:
            raise _MissingError("the task made no such file")
        if next(self._storage.list(artifact_key(run.project_id, key)), None) is None:
            raise _MissingError("the file has been deleted")
        return key

    def _node(self, run: Run, name: str) -> RunNode | None:
        return self._session.scalar(nodes_of(run).where(RunNode.name == f"{run.name}.{name}"))

    def _source_of(self, run: Run, name: str) -> Run:
        templates = stored_document(self._session, run).workflow["spec"].get("templates") or []
        if any(template.get("name") == name for template in templates):
            raise _MissingError("the task has not run")
        earlier = select(Run).where(Run.project_id == run.project_id, Run.id < run.id)
        source = self._session.scalar(earlier.where(Run.uid == str(run.labels.get(SOURCE_RUN_LABEL, ""))))
        if source is None:
            raise _MissingError("it has no such task")
        return source

    def _collected(self, run: Run, node: RunNode, output: str) -> str:
        if node.phase != "Succeeded":
            raise _MissingError(f"the task's phase is {node.phase}")
        if node.type not in ("DAG", "TaskGroup"):
            raise _MissingError("the task was no loop then")
        group = node if node.type == "TaskGroup" else self._node(run, f"{node.name[len(run.name) + 1 :]}.{LOOP_TASK}")
        if group is None:
            raise _MissingError("the task has not run")
        items = self._session.scalars(nodes_of(run).filter_by(owner_id=group.node_id, phase="Succeeded")).all()
        ordered = sorted(items, key=lambda item: int(item.name[len(group.name) + 1 :].partition(":")[0]))
        return go_json([_value(item, output) for item in ordered])


def _value(node: RunNode, output: str) -> str:
    for each in node.details.get("outputs", {}).get("parameters", []):
        if each["name"] == value_name(output) and "value" in each:
            return str(each["value"])
    raise _MissingError("the task made no such value")
