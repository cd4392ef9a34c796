"""The numbers that a run's tasks reported."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from cubeyard.client.errors import NotFoundError
from cubeyard.client.tasks import listed, one_task_of

if TYPE_CHECKING:
    from cubeyard.client.run import Run

_TASKS_A_PAGE = 100


@dataclass(frozen=True)
class Metric:
    task: str
    name: str
    value: float


def last_values(run: "Run", task: str | None) -> list[Metric]:
    return _read(run, task)[0]


def last_value(run: "Run", name: str, task: str | None) -> float:
    metrics, problems = _read(run, task)
    if not (found := [each for each in metrics if each.name == name]):
        others = listed(each.name for each in metrics)
        raise NotFoundError(
            " ".join([f"No task that has ended has a metric {name!r}. They have: {others}.", *problems[:3]])
        )
    one_task_of([each.task for each in found], f"have a metric {name!r}")
    return found[0].value


def series_of(run: "Run", name: str, task: str | None) -> dict[int, float]:
    node = None if task is None else run.task(task).id
    tasks = run._connection.items(run._route("series"), _TASKS_A_PAGE, name=name, node=node)
    if not (found := [each for each in tasks if each["series"]]):
        raise NotFoundError(f"No task of {run.name} has logged a metric {name!r} with a step.")
    one_task_of([each["task"] for each in found], f"have logged {name!r}")
    (series,) = found[0]["series"]
    return dict(zip(series["steps"], map(float, series["values"]), strict=True))


def _read(run: "Run", task: str | None) -> tuple[list[Metric], list[str]]:
    """With the causes of what could not be read."""
    route = run._route("metrics")
    run._require(task)
    if task is not None or (answers := [run._connection.get(route)])[0]["truncated"]:
        answers = [run._connection.get(route, node=each.id) for each in run.tasks(task) if each._view["artifacts"]]
    return (
        [Metric(each["task"], each["name"], float(each["text"])) for one in answers for each in one["metrics"]],
        [f"{each['task']}: {each['cause']}" for one in answers for each in one["problems"]],
    )
