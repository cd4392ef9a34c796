"""The tasks of a run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from cubeyard.client.artifacts import Artifact
from cubeyard.client.errors import ConflictError, InvalidInputError, NotFoundError
from cubeyard.client.logs import LogLine
from cubeyard.client.records import Field, Instant, Record
from cubeyard.client.results import INTERNAL, only_output, output_values
from cubeyard.client.transport import Json
from cubeyard.dsl.names import LOOP_SUFFIX

if TYPE_CHECKING:
    from cubeyard.client.run import Run

_GROUPS = ("DAG", "Steps")


@dataclass(frozen=True)
class GangMember:
    rank: int
    name: str
    """Such as `ps-0`. As the `container` of a log, it gives this member's lines alone."""
    phase: str
    """`Pending`, `Running`, `Succeeded`, `Failed` or `Stopped`."""
    exit_code: int | None
    message: str | None
    """Why it waits or failed."""
    pod: str | None


class Task(Record):
    """One task of a run, with all its tries. The attributes are as they were last read."""

    id = Field[str]()
    phase = Field[str]()
    """A run's phases, `Skipped` or `Omitted`."""
    reason = Field[str | None]()
    cause = Field[str | None]()
    next_step = Field[str | None]()
    cached = Field[bool]()
    started_at = Instant[datetime | None]()
    finished_at = Instant[datetime | None]()

    def __init__(self, run: "Run", view: Json) -> None:
        super().__init__(run._project, view)
        self._run = run

    @property
    def name(self) -> str:
        return str(self._view["label"])

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route(), attempt=self._view["attempt"])
        return self

    @property
    def outputs(self) -> dict[str, Any]:
        """Python values for a task of the SDK, and text for any other."""
        outputs = self._outputs()
        if self.finished_at is None:
            raise ConflictError(f"The task {self.name} has not ended, so it has no outputs yet.")
        return output_values(outputs, typed=self._is_typed())

    @property
    def output(self) -> Any:
        """Its only output."""
        return only_output(f"The task {self.name}", self.outputs)

    def artifacts(self) -> list[Artifact]:
        found = (each | {"task": self.name} for each in self._outputs()["artifacts"] if each["downloadable"])
        if any(INTERNAL in name for name in self._view["artifacts"]) and self._is_typed():
            found = (each for each in found if INTERNAL not in each["name"])
        query = {"attempt": self._view["attempt"]}
        return [Artifact(self._project, each, self._route("artifacts", each["name"]), query) for each in found]

    def artifact(self, name: str) -> Artifact:
        artifacts = {each.name: each for each in self.artifacts()}
        if name not in artifacts:
            raise NotFoundError(f"The task {self.name} has no artifact {name!r}. It has: {listed(artifacts)}.")
        return artifacts[name]

    def members(self) -> list[GangMember]:
        """Of a gang's last try, by rank and as they are now. Any other task has none."""
        if self._view["type"] == "Retry":
            nodes = self._connection.items(self._run._route("nodes"), attempt=self._view["attempt"])
            tries = [node for node in nodes if node["owner_id"] == self.id and not node["hook"]]
        else:
            tries = [self.refresh()._view]
        gang = tries[-1].get("gang") if tries else None
        names = [field.name for field in fields(GangMember)]
        return [GangMember(*map(member.get, names)) for member in gang["members"]] if gang else []

    def logs(self, *, container: str | None = None, tail: int | None = None) -> str:
        return self._run.logs(self.id, container=container, tail=tail)

    def stream_logs(self, *, container: str | None = None, tail: int | None = None) -> Iterator[LogLine]:
        return self._run.stream_logs(self.id, container=container, tail=tail)

    def __repr__(self) -> str:
        return f"Task(name={self.name!r}, phase={self.phase!r})"

    def _identity(self) -> object:
        return self._run, self._view["number"]

    def _is_typed(self) -> bool:
        return self._run._has_typed_outputs(self._view["template"])

    def _outputs(self) -> Json:
        if "outputs" not in self._view or self.finished_at is None:
            self.refresh()
        return dict(self._view["outputs"])

    def _route(self, *parts: str) -> str:
        return self._run._route("nodes", self.id, *parts)


def tasks_among(nodes: Sequence[Json], *, groups: bool) -> list[Json]:
    """A Retry node stands for its tries. `groups` keeps nested pipelines, and a pod's containers."""
    retries = {node["id"] for node in nodes if node["type"] == "Retry"}
    tries = [node for node in nodes if node["owner_id"] in retries and not node["hook"]]
    dropped = {node["id"] for node in tries}
    if not groups:
        dropped |= {node["owner_id"] for node in tries if node["type"] in _GROUPS}
    kinds = ("StepGroup",) if groups else ("StepGroup", "Container", *_GROUPS)
    return [node for node in nodes if not (node["id"] in dropped or node["type"] in kinds or holds_items(node))]


def holds_items(node: Json) -> bool:
    """As a loop's own node does, and the DAG that a pipeline puts around it."""
    return node["type"] == "TaskGroup" or (node["type"] == "DAG" and (node["template"] or "").endswith(LOOP_SUFFIX))


def maker_of(run: "Run", artifact: str) -> Task:
    nodes = list(run._connection.items(run._route("nodes")))
    root = [node for node in nodes if node["id"] == run.name and artifact in node["artifacts"]]
    makers = root or [node for node in tasks_among(nodes, groups=False) if artifact in node["artifacts"]]
    if not makers:
        others = listed(each for node in nodes for each in node["artifacts"])
        raise NotFoundError(f"No task of {run.name} has an artifact {artifact!r}. They have: {others}.")
    one_task_of([node["label"] for node in makers], f"have an artifact {artifact!r}")
    return Task(run, makers[0])


def one_task_of(names: Sequence[str], what: str) -> None:
    """Refuses a choice among several."""
    if len(names) > 1:
        raise InvalidInputError(f"{len(names)} tasks {what}. Name one, such as {listed(names, 3)}.")


def listed(names: Iterable[str], most: int = 20) -> str:
    return ", ".join(list(dict.fromkeys(names))[:most]) or "none"
