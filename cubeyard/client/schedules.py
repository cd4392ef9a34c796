"""Schedules, which run a stored pipeline by the clock."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Self, TypedDict, Unpack

from cubeyard.client.errors import InvalidInputError, NotFoundError
from cubeyard.client.experiments import Experiment
from cubeyard.client.pipelines import PipelineVersion, StoredPipeline
from cubeyard.client.records import Field, Instant, Project, Record
from cubeyard.client.run import Run
from cubeyard.client.runs import RunFilters, find_runs
from cubeyard.client.slots import Backfill, Moment, Slot, moment_text
from cubeyard.client.sources import Parameters
from cubeyard.client.transport import Json


class ScheduleSettings(TypedDict, total=False):
    """They mean what the API's fields of these names mean."""

    description: str
    timezone: str
    start: Moment | None
    end: Moment | None
    experiment: str | Experiment | None
    cluster: str | None
    groups: Sequence[str]
    priority: int | None
    max_active_runs: int
    policy: Literal["run_all", "keep_newest", "skip", "replace"]
    keep_newest: int
    grace_seconds: int
    retries: int
    retry_delay_seconds: int
    depends_on_previous: bool
    dependencies: Sequence[Mapping[str, Any]]
    """Each has a `schedule`, which may be a Schedule, and optionally a `window` and an `offset`."""
    dependency_timeout_seconds: int | None


class Schedule(Record):
    id = Field[int]()
    name = Field[str]()
    description = Field[str]()
    cron = Field[str]()
    timezone = Field[str]()
    in_words = Field[str]()
    parameters = Field[dict[str, str]]()
    version = Field[int | None]()
    """None if each run takes the pipeline's newest."""
    state = Field[str]()
    """`active`, `paused` or `ended`."""
    problem = Field[str | None]()
    """Why it cannot start runs, if that is known beforehand."""
    next_at = Instant[datetime | None]()
    created_at = Instant[datetime]()

    @property
    def url(self) -> str:
        return self._project.page("schedules", self.id)

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route())
        return self

    def update(
        self,
        *,
        name: str | None = None,
        pipeline: StoredPipeline | PipelineVersion | None = None,
        parameters: Parameters | None = None,
        cron: str | None = None,
        **settings: Unpack[ScheduleSettings],
    ) -> Self:
        """Change what is named. `parameters` replaces all of them."""
        view = self.refresh()._view
        if pipeline is None and view["pipeline"] is None:
            raise InvalidInputError(f"The pipeline of the schedule {self.name!r} has been deleted. Give it another.")
        if pipeline is None:
            stored = StoredPipeline(self._project, view["pipeline"])
            pipeline = stored if self.version is None else stored.version(self.version)
        kept = {each: view[each] for each in ("name", "cron", *ScheduleSettings.__annotations__)}
        named = {each: value for each, value in (("name", name), ("cron", cron)) if value is not None}
        body = _body(pipeline, self.parameters if parameters is None else parameters, kept | named | dict(settings))
        self._view = self._connection.send("PUT", self._route(), repeatable=True, json=body)
        return self

    def pause(self) -> Self:
        self._view = self._connection.send("POST", self._route("pause"))
        return self

    def resume(self, *, catch_up: bool = False) -> Self:
        """With `catch_up`, the slots that the pause skipped are run."""
        self._view = self._connection.send("POST", self._route("resume"), json={"catch_up": catch_up})
        return self

    def run_now(self) -> Slot:
        """Add an extra slot. Its run starts as soon as the schedule's limit allows."""
        return Slot(self._project, self._connection.send("POST", self._route("run")), self._route())

    def backfill(
        self,
        start: Moment,
        end: Moment,
        *,
        order: Literal["oldest_first", "newest_first"] = "oldest_first",
        max_active_runs: int = 4,
        rerun: Literal["none", "failed", "all"] = "none",
    ) -> Backfill:
        """Run the slots of a past range. Both ends are included, and a date means its whole day."""
        body = {"start": moment_text(start), "end": moment_text(end)}
        options = {"order": order, "max_active_runs": max_active_runs, "rerun": rerun}
        made = self._connection.send("POST", self._route("backfills"), json=body | options)
        return Backfill(self._project, made, self._route())

    def backfills(self) -> Sequence[Backfill]:
        return self._project.listing(
            lambda project, view: Backfill(project, view, self._route()), self._route("backfills")
        )

    def slots(
        self, *, start: Moment | None = None, end: Moment | None = None, state: str | Sequence[str] = ()
    ) -> Sequence[Slot]:
        """Newest first."""
        return Slot._listing(self._project, self._route(), start=moment_text(start), end=moment_text(end), state=state)

    def runs(self, **filters: Unpack[RunFilters]) -> Sequence[Run]:
        return find_runs(self._project, filters, label=f"cubeyard/schedule={self.id}")

    def delete(self) -> None:
        """Delete it with its slots and backfills. Its runs stay, and go on."""
        self._connection.send("DELETE", self._route())

    def __repr__(self) -> str:
        return f"Schedule(name={self.name!r}, cron={self.cron!r}, state={self.state!r})"

    def _route(self, *parts: object) -> str:
        return self._project.path("schedules", self.id, *parts)


class Schedules:
    def __init__(self, project: Project) -> None:
        self._project = project

    def create(
        self,
        name: str,
        pipeline: StoredPipeline | PipelineVersion,
        parameters: Parameters | None = None,
        *,
        cron: str,
        paused: bool = False,
        **settings: Unpack[ScheduleSettings],
    ) -> Schedule:
        """A version is kept to. Of a pipeline, each run takes the version that is newest then."""
        body = _body(pipeline, parameters, {"name": name, "cron": cron, "paused": paused, **settings})
        return Schedule(
            self._project, self._project.connection.send("POST", self._project.path("schedules"), json=body)
        )

    def get(self, name: str) -> Schedule:
        if not (found := self._project.listing(Schedule, self._project.path("schedules"), name=name)):
            raise NotFoundError(f"The project {self._project.name!r} has no schedule {name!r}.")
        return found[0]

    def list(self, *, search: str = "") -> Sequence[Schedule]:
        """Newest first. `search` is a part of the name or the description."""
        return self._project.listing(Schedule, self._project.path("schedules"), search=search)


def _body(pipeline: object, parameters: Parameters | None, settings: Json) -> Json:
    if isinstance(pipeline, StoredPipeline):
        version, pinned = pipeline.version(), None
    elif isinstance(pipeline, PipelineVersion):
        version, pinned = pipeline, pipeline.number
    else:
        raise TypeError("A schedule runs a stored pipeline: give it what `pipelines.upload` or `pipelines.get` gives.")
    body: Json = dict(settings, pipeline=version.pipeline.id, version=pinned, parameters=version._texts_of(parameters))
    body |= {name: moment_text(body[name]) for name in ("start", "end") if name in body}
    if isinstance(body.get("experiment"), Experiment):
        body["experiment"] = body["experiment"].name
    return body | {"dependencies": list(map(_dependency, body.get("dependencies", ())))}


def _dependency(given: Mapping[str, Any]) -> Json:
    fields = {name: value for name, value in given.items() if name != "name"}  # the server's view adds it
    return fields | {"schedule": other.id} if isinstance(other := given.get("schedule"), Schedule) else fields
