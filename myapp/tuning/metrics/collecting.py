"""Gathers a trial's reports from its run's logs, metrics files and outputs."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy.orm import Session

from cubeyard.tuning.spec import StudySpec
from myapp.engine.diagnosis import excerpt
from myapp.home import Installation
from myapp.runs.artifacts import has_output
from myapp.runs.logs import Log
from myapp.runs.metrics.curves import TaskLogs, is_task, logs_of_tasks
from myapp.runs.metrics.points import MAX_LOG_BYTES
from myapp.runs.metrics.reading import METRICS, read_metrics
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import nodes_of
from myapp.runs.unpacking import UnreadableError, read_output
from myapp.tuning.metrics.lines import LineReader, number_in
from myapp.tuning.metrics.reports import Reports, wanted_metrics

FILE_OUTPUT = "trial-metrics"
"""The artifact as which a study's metrics file is saved."""
MAX_FILE_BYTES = 16 * 1024 * 1024


class Collector:
    """Follows one trial, and reads only what its logs have gained. Of several tasks, the last to report counts."""

    def __init__(self, installation: Installation, spec: StudySpec) -> None:
        self._installation, self._spec, self._metrics = installation, spec, spec.get("metrics", {})
        self._source = self._metrics.get("source", "log")
        self._readers: dict[str, LineReader] = {}

    def collect(self, session: Session, run: Run) -> Reports:
        stored, reports = session.scalars(nodes_of(run).order_by(RunNode.number)), Reports()
        nodes = [node for node in stored if not node.details.get("retried")]  # their Retry node speaks for them
        for task in logs_of_tasks(session, self._installation, run, list(filter(is_task, nodes))):
            self._read_logs(task, reports)
            if run.finished_at and has_output(outputs := task.node.details.get("outputs"), METRICS):
                reading = read_metrics(self._installation.storage, run.project_id, outputs)
                reports.finals |= {each.name: float(each.text) for each in reading.metrics}
                reports.names |= dict.fromkeys(reports.finals)
                reports.problem = reading.problem or reports.problem
        if run.finished_at and self._source != "log":
            try:
                self._read_file(self._content(run, nodes), reports)
            except UnreadableError as error:
                reports.problem = str(error)
        return reports

    def _read_logs(self, task: TaskLogs, reports: Reports) -> None:
        """The SDK's points count whatever the source, and go before a line that merely prints the same."""
        if self._source == "log" and task.attempts:
            logs, has_ended = task.attempts[-1]
            for log in reversed(logs):  # the main container's is first
                reader = self._caught_up(log, has_ended=has_ended)
                reports.take(reader.series, reader.names)
        points = task.points()
        reports.take(points.series)
        reports.problem = points.problem or reports.problem

    def _caught_up(self, log: Log, *, has_ended: bool) -> LineReader:
        if (reader := self._readers.get(log.key)) is None:
            reader = self._readers[log.key] = self._new_reader()
        size = log.size()
        reader.offset = max(reader.offset, size - MAX_LOG_BYTES)  # results come last
        for block in log.blocks(reader.offset, size):
            reader.feed(block)
        if has_ended:
            reader.finish()
        return reader

    def _content(self, run: Run, nodes: Sequence[RunNode]) -> bytes:
        """What the Workflow gives under that name goes before what its tasks, or its exit handler, do."""
        name = self._metrics["output"] if self._source == "output" else FILE_OUTPUT
        entrypoint = [node for node in nodes if node.name == run.name]
        for outputs in (run.outputs, *(node.details.get("outputs") for node in (*entrypoint, *reversed(nodes)))):
            if (text := _parameter(outputs or {}, name)) is not None:
                return text.encode(errors="replace")
            if has_output(outputs, name):
                return read_output(self._installation.storage, run.project_id, outputs, name, MAX_FILE_BYTES)
        if self._source == "output":
            raise UnreadableError(f"No task has the output {name!r}.")
        raise UnreadableError(f"The file {self._metrics['path']} was not written.")

    def _read_file(self, data: bytes, reports: Reports) -> None:
        """One that is a single number, or JSON as a whole, needs no format."""
        reader, objectives = self._new_reader(), self._spec["objectives"]
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
        if len(objectives) == 1 and (value := number_in(text)) is not None:
            reader.add(objectives[0]["metric"], value)
        elif self._metrics.get("filters") or not reader.take_json(text):
            reader.feed(text.encode())
            reader.finish()
            if reader.broken_line:  # or an earlier line would pass for the latest
                raise UnreadableError(f"A line of the metrics is not JSON: {excerpt(reader.broken_line, 80)!r}.")
            if not reader.names and text.strip():
                raise UnreadableError(f"No metric can be read from {excerpt(text.strip(), 80)!r}.")
        reports.take({name: each for name, each in reader.series.items() if len(each) > 1}, reader.names)
        reports.finals |= {name: each.values[-1] for name, each in reader.series.items()}

    def _new_reader(self) -> LineReader:
        filters, is_json = self._metrics.get("filters", ()), self._metrics.get("format") == "json"
        return LineReader(wanted_metrics(self._spec), filters, is_json=is_json)


def _parameter(outputs: Mapping[str, Any], name: str) -> str | None:
    values = {"result": outputs.get("result")} | {
        one["name"]: one.get("value") for one in outputs.get("parameters", [])
    }
    return values.get(name)
