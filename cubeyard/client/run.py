"""One run: following it, reading it and steering it."""

import json
import math
import time
import uuid
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from datetime import datetime
from typing import Any, Self

from cubeyard.client import notebook
from cubeyard.client.artifacts import Artifact
from cubeyard.client.errors import ConflictError, CubeyardError, NotFoundError, RunFailedError, WaitTimeoutError
from cubeyard.client.logs import LogLine, lines_of, whole_log
from cubeyard.client.metrics import Metric, last_value, last_values, series_of
from cubeyard.client.progress import Progress, progress_of
from cubeyard.client.records import Field, Instant, Project, Record
from cubeyard.client.results import Event, only_output, output_values, typed_templates
from cubeyard.client.sources import Parameters, texts_of
from cubeyard.client.tasks import Task, listed, maker_of, one_task_of, tasks_among
from cubeyard.client.transport import Json, path_of, problem_from
from cubeyard.workflow.problems import Problem

_FAILURE_LOG_LINES = 20
_FAILURE_LOG_SECONDS = 10


class Run(Record):
    """The attributes are as they were last read. `refresh`, `wait` and steering read them anew."""

    id = Field[str]()
    name = Field[str]()
    project = Field[str]()
    cluster = Field[str]()
    creator = Field[str | None]()
    experiment = Field[str | None]()
    labels = Field[dict[str, str]]()
    phase = Field[str]()
    """`Pending`, `Running`, `Succeeded`, `Failed` or `Error`."""
    reason = Field[str | None]()
    """A stable word for the cause."""
    cause = Field[str | None]()
    """Why it waits or failed."""
    next_step = Field[str | None]()
    attempt = Field[int]()
    created_at = Instant[datetime]()
    started_at = Instant[datetime | None]()
    finished_at = Instant[datetime | None]()

    def __init__(self, project: Project, view: Json) -> None:
        super().__init__(Project(project.connection, view["project"]), view)
        self.warnings: list[Problem] = []
        """What the server said when this client submitted it."""
        self._typed_templates: dict[str, bool] = {}

    @property
    def url(self) -> str:
        return self._project.page("runs", self.id)

    @property
    def finished(self) -> bool:
        return self.finished_at is not None

    @property
    def parameters(self) -> dict[str, str]:
        if "parameters" not in self._view:  # lists leave them out
            self.refresh()
        return dict(self._view["parameters"])

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route())
        return self

    def wait(
        self, timeout: float | None = None, *, progress: bool = True, logs: bool = False, check: bool = True
    ) -> Self:
        """Wait for its end, and unless `check` is false, raise RunFailedError if it has not succeeded.

        Neither a timeout, in seconds, nor an interrupt stops the run.
        """
        until = math.inf if timeout is None else time.monotonic() + timeout
        if not self._look(self._route(), until).finished or progress or logs:
            with closing(progress_of(self, status=progress, logs=logs)) as shown:
                self._follow(shown, until)
        if not self.finished:
            waiting = f"Run {self.name} is still {self.phase} after {timeout:g} s. {self.cause or ''}"
            raise WaitTimeoutError(waiting.strip())
        if check and self.phase != "Succeeded":
            raise RunFailedError(self, self._end_of_culprits_log())
        return self

    def events(self) -> list[Event]:
        """Its timeline, oldest first."""
        return list(map(Event._of, self._connection.items(self._route("events"))))

    def workflow(self) -> dict[str, Any]:
        """The Workflow, with Argo's `status`."""
        return self._connection.get(self._route("workflow"))

    def tasks(self, name: str | None = None) -> list[Task]:
        """Those made so far, in that order. A loop's name stands for its items."""
        nodes = list(self._connection.items(self._route("nodes"), task=name))
        return [Task(self, node) for node in tasks_among(nodes, groups=name is not None)]

    def task(self, name: str) -> Task:
        if not (found := self.tasks(name)):
            raise self._lack_of(name)
        one_task_of([each.name for each in found], f"are called {name!r}")
        return found[0]

    def logs(self, task: str | None = None, *, container: str | None = None, tail: int | None = None) -> str:
        """What has been printed so far. Each line starts with its task's name, unless `task` has just one log."""
        self._require(task)
        query = {"include": "logs", "follow": False, "task": task, "container": container, "tail": tail}
        return whole_log(self._updates(query), labelled=task is None)

    def stream_logs(
        self, task: str | None = None, *, container: str | None = None, tail: int | None = None
    ) -> Iterator[LogLine]:
        """Each line as it is printed, until the task or the run has ended. It waits for a task that has not begun."""
        query = {"include": ["logs", "events"], "task": task, "container": container, "tail": tail}
        with closing(self._updates(query)) as updates:
            yield from lines_of(updates)
        self._require(task)

    @property
    def outputs(self) -> dict[str, Any]:
        """The pipeline's results: Python values for one of the SDK, and text for any other."""
        if not (self.finished and "outputs" in self._view) and not self.refresh().finished:
            raise ConflictError(f"Run {self.name} has not ended, so it has no outputs yet. Call wait() first.")
        root = self._connection.get(self._route("nodes"), limit=1, task=self.name)["items"]  # none if it never began
        return output_values(self._view["outputs"], typed=False) | (Task(self, root[0]).outputs if root else {})

    @property
    def output(self) -> Any:
        """Its only output."""
        outputs = self.outputs
        return only_output(f"Run {self.name}, which ended as {self.phase},", outputs)

    def artifacts(self) -> list[Artifact]:
        """Those of all its tasks."""
        return [artifact for task in self.tasks() if task._view["artifacts"] for artifact in task.artifacts()]

    def artifact(self, name: str, task: str | None = None) -> Artifact:
        """`task` is needed if several have one of this name, and the pipeline gives none of them as its own."""
        if task is not None:
            return self.task(task).artifact(name)
        for each in self.refresh()._view["outputs"]["artifacts"]:
            if each["name"] == name:
                return Artifact(self._project, each | {"task": None}, self._route("artifacts", name), {})
        return maker_of(self, name).artifact(name)

    def metrics(self, task: str | None = None) -> list[Metric]:
        """The last value of each metric of each task that has ended."""
        return last_values(self, task)

    def metric(self, name: str, task: str | None = None) -> float:
        """`task` is needed if several have one of this name."""
        return last_value(self, name, task)

    def metric_series(self, name: str, task: str | None = None) -> dict[int, float]:
        """The values that have been logged with a step so far, by rising step."""
        return series_of(self, name, task)

    def stop(self) -> Self:
        """End its tasks and run its exit handlers. Like all steering, this returns once the wish is stored."""
        return self._steer("stop")

    def terminate(self) -> Self:
        """End its tasks, without exit handlers."""
        return self._steer("terminate")

    def suspend(self) -> Self:
        """Let running tasks end, and start no other."""
        return self._steer("suspend")

    def resume(self, task: str | None = None, parameters: Parameters | None = None) -> Self:
        """Lift a suspension, or let suspend steps go on: all, or the one named, with values for its outputs."""
        return self._steer("resume", json={"task": task, "parameters": texts_of(parameters)})

    def retry(self) -> Self:
        """Run again what failed, and keep what succeeded."""
        return self._steer("retry")

    def resubmit(self, parameters: Parameters | None = None, *, idempotency_key: str | None = None) -> "Run":
        """Start a new run of the same Workflow, with these parameters changed."""
        texts = texts_of(parameters, {name: [text] for name, text in self.parameters.items()})
        return submit(self._project, self._route("resubmit"), {"parameters": texts}, idempotency_key)

    def delete(self) -> None:
        """Delete it with its logs and artifacts. If it has not ended, it is terminated."""
        self._connection.send("DELETE", self._route())

    def __repr__(self) -> str:
        return f"Run(name={self.name!r}, phase={self.phase!r}, id={self.id!r})"

    def _repr_html_(self) -> str:
        return notebook.html_of(self)

    def _route(self, *parts: str) -> str:
        return path_of("runs", self.id, *parts)

    def _require(self, task: str | None) -> None:
        if task is not None and not self._connection.get(self._route("nodes"), task=task, limit=1)["items"]:
            raise self._lack_of(task)

    def _lack_of(self, task: str) -> NotFoundError:
        others = listed(each.name for each in self.tasks())
        return NotFoundError(f"Run {self.name} has no task {task!r}. It has: {others}.")

    def _steer(self, action: str, **options: Any) -> Self:
        self._view = self._connection.send("POST", self._route(action), **options)
        return self

    def _follow(self, shown: Progress, until: float) -> None:
        shown.open()
        while True:
            with closing(self._updates({"include": shown.parts, "attempt": self.attempt}, until)) as updates:
                for update in updates:
                    self._view = self._view | update["run"]
                    shown.show(update)
            if self._look(self._route(), until).finished or time.monotonic() >= until:
                return  # or else somebody has just retried it

    def _end_of_culprits_log(self) -> str:
        """The failure is told without it if the storage or the server is away."""
        query = {"include": "logs", "follow": False, "task": self._view["cause_node_id"], "tail": _FAILURE_LOG_LINES}
        if query["task"] is not None:
            with suppress(CubeyardError):
                return whole_log(self._updates(query, time.monotonic() + _FAILURE_LOG_SECONDS), labelled=False)
        return ""

    def _updates(self, query: Json, until: float = math.inf) -> Generator[Json, None, None]:
        with closing(self._connection.updates(self._route("stream"), query, until)) as updates:
            yield from map(json.loads, updates)

    def _has_typed_outputs(self, template: str | None) -> bool:
        # A template of another document joins the Workflow only when it is first used.
        if template is not None and template not in self._typed_templates:
            self._typed_templates = {template: False} | self._typed_templates | typed_templates(self.workflow())
        return template is not None and self._typed_templates[template]


def submit(project: Project, route: str, body: Json, idempotency_key: str | None) -> Run:
    """With a key the request can be repeated, so an answer that is lost makes no second run."""
    headers = {"Idempotency-Key": str(uuid.uuid4()) if idempotency_key is None else idempotency_key}
    answer = project.connection.send("POST", route, repeatable=True, json=body, headers=headers)
    run = Run(project, answer["run"])
    run.warnings = list(map(problem_from, answer["warnings"]))
    return run
