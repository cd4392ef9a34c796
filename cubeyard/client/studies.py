"""Studies, which search for the best hyperparameters."""

import math
import os
import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Self, cast

from cubeyard.client.errors import InvalidInputError, NotFoundError, StudyFailedError, WaitTimeoutError
from cubeyard.client.records import Field, Instant, Project, Record
from cubeyard.client.run import Run, submit
from cubeyard.client.transport import Json, path_of
from cubeyard.tuning.spec import StudySpec
from cubeyard.tuning.values import typed_values
from cubeyard.workflow.problems import InvalidDocumentError, Problem

_SECONDS_BETWEEN_LOOKS = 0.5


class Trial(Record):
    number = Field[int]()
    state = Field[str]()
    """`pending`, `running`, `succeeded`, `pruned`, `failed` or `stopped`."""
    cause = Field[str | None]()
    """Why it waits, failed, or was pruned or stopped."""
    last_step = Field[int | None]()
    started_at = Instant[datetime]()
    finished_at = Instant[datetime | None]()

    def __init__(self, study: "Study", view: Json) -> None:
        super().__init__(study._project, view)
        self.study = study

    @property
    def parameters(self) -> dict[str, Any]:
        """With their types. Those of an outside study are texts."""
        return typed_values(cast(StudySpec, self.study.spec), self._view["parameters"])

    @property
    def metrics(self) -> dict[str, float]:
        return {name: float(value) for name, value in self._view["metrics"].items()}

    @property
    def value(self) -> float | None:
        """Of the first objective."""
        return None if (value := self._view["values"][0]) is None else float(value)

    def run(self) -> Run | None:
        """None once it is deleted, and in an outside study."""
        run_id = self._view["run_id"]
        return Run(self._project, self._connection.get(path_of("runs", run_id))) if run_id else None

    def rerun(self, *, idempotency_key: str | None = None) -> Run:
        """Start an ordinary run with its parameters."""
        return submit(self._project, self.study._route("trials", self.number, "rerun"), {}, idempotency_key)

    def __repr__(self) -> str:
        return f"Trial(number={self.number}, state={self.state!r}, value={self.value}, parameters={self.parameters})"

    def _identity(self) -> object:
        return self.study._identity(), self.number


class Study(Record):
    id = Field[int]()
    name = Field[str]()
    state = Field[str]()
    """`running`, `paused`, `stopping`, `succeeded`, `failed` or `stopped`."""
    cause = Field[str | None]()
    """Why it waits or ended."""
    next_step = Field[str | None]()
    counts = Field[dict[str, int]]()
    """Of its trials: by state, and `total`."""
    created_at = Instant[datetime]()
    finished_at = Instant[datetime | None]()
    warnings: Sequence[Problem] = ()
    """About its document, if this client made it."""

    @property
    def spec(self) -> dict[str, Any]:
        """Its document, with the seed that it uses."""
        return dict((self._view if "spec" in self._view else self.refresh()._view)["spec"])

    @property
    def best(self) -> Trial | None:
        """With several objectives, the trial of the Pareto front that is best in the first."""
        return Trial(self, view) if (view := self._view["best_trial"]) else None

    @property
    def url(self) -> str:
        return self._project.page("studies", self.id)

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route())
        return self

    def wait(self, timeout: float | None = None) -> Trial:
        """Gives the best trial. Raises StudyFailedError if the study failed, has no best, or cannot go on."""
        until = math.inf if timeout is None else time.monotonic() + timeout
        while self._look(self._route(), until).finished_at is None and self._view["reason"] != "cannot_start":
            if (left := until - time.monotonic()) <= 0:
                raise WaitTimeoutError(f"The study {self.name!r} is still {self.state} after {timeout:g} s.")
            time.sleep(min(left, _SECONDS_BETWEEN_LOOKS))
        if self.state not in ("succeeded", "stopped") or (best := self.best) is None:
            raise StudyFailedError(self)
        return best

    def trials(self, *, state: str | Sequence[str] = ()) -> Sequence[Trial]:
        """In the order of their numbers."""
        return self._project.listing(lambda _, view: Trial(self, view), self._route("trials"), state=state)

    def pareto_front(self) -> list[Trial]:
        """The trials that no other beats in every objective."""
        return [Trial(self, view) for view in self._connection.get(self._route("best"))["trials"]]

    def pause(self) -> Self:
        """Trials that are under way go on."""
        return self._steer("pause")

    def resume(self) -> Self:
        return self._steer("resume")

    def extend(
        self,
        *,
        trials: int | None = None,
        seconds: float | None = None,
        failures: int | None = None,
        parallelism: int | None = None,
    ) -> Self:
        """Each is the new total. A study that has ended goes on."""
        wanted = {"trials": trials, "seconds": seconds, "failures": failures, "parallelism": parallelism}
        return self._steer("extend", json=wanted)

    def stop(self) -> Self:
        return self._steer("stop")

    def delete(self, *, runs: bool = False) -> None:
        """With `runs`, also its trials' runs that are not pinned."""
        self._connection.send("DELETE", self._route(), params={"runs": "delete" if runs else "keep"})

    def __repr__(self) -> str:
        return f"Study(id={self.id}, name={self.name!r}, state={self.state!r})"

    def _steer(self, verb: str, **options: Any) -> Self:
        self._view = self._connection.send("POST", self._route(verb), **options)
        return self

    def _route(self, *parts: object) -> str:
        return path_of("studies", self.id, *parts)


class Studies:
    def __init__(self, project: Project) -> None:
        self._project = project

    def create(
        self,
        study: Mapping[str, Any] | str | os.PathLike[str],
        *,
        cluster: str | None = None,
        groups: Sequence[str] = (),
    ) -> Study:
        """Start a study, and return at once. It is a dict or the path of a file, and may be a Katib Experiment."""
        from cubeyard.tuning.reading import read_study, read_study_file
        from cubeyard.workflow.document import Document

        try:
            if isinstance(study, Mapping):
                read = read_study(Document({"kind": "Study", **study}), folder=Path())
            else:
                read = read_study_file(study)
            spec = {**read.required(), **({"cluster": cluster, "groups": list(groups)} if cluster or groups else {})}
        except InvalidDocumentError as error:
            raise InvalidInputError(str(error), problems=error.problems) from None
        view = self._project.connection.send("POST", self._project.path("studies"), json={"study": spec})
        made = Study(self._project, view)
        made.warnings = read.problems
        return made

    def get(self, study: int | str) -> Study:
        """By its id, or the newest of a name."""
        if isinstance(study, int):
            return Study(self._project, self._project.connection.get(path_of("studies", study)))
        if (found := next((each for each in self.list(search=study) if each.name == study), None)) is None:
            raise NotFoundError(f"The project {self._project.name!r} has no study {study!r}.")
        return found

    def list(self, *, search: str = "", state: str | Sequence[str] = (), run: Run | None = None) -> Sequence[Study]:
        """Newest first. `run` finds the studies of that run's tasks, or the study whose trial it is."""
        filters = {"search": search, "state": state, "run": run and run.id}
        return self._project.listing(Study, self._project.path("studies"), **filters)
