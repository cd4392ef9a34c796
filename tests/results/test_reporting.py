"""The helpers that run inside tasks, checked by the server's own readers."""

import math
import os
import subprocess
import sys
import textwrap
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cubeyard.dsl.runtime import reporting
from cubeyard.dsl.runtime.reporting import (
    log_confusion_matrix,
    log_html,
    log_markdown,
    log_metric,
    log_metrics,
    log_roc_curve,
    log_table,
    log_tensorboard,
)
from myapp.results.visualizations.reading import parse_outputs, read_visualization
from myapp.results.visualizations.sources import Sources
from myapp.runs.metrics.points import PointReader
from myapp.runs.metrics.reading import parse_metrics


class Task:
    def __init__(self, folder, storage):
        self.metrics, self.charts, self._storage = folder / "new" / "metrics", folder / "other" / "charts", storage

    def last(self):
        return {each.name: each for each in parse_metrics(self.metrics.read_bytes()).metrics}

    def shown(self):
        sources, outputs = Sources(self._storage, 1, []), parse_outputs(self.charts.read_bytes())
        return [read_visualization(0, output, sources) for output in outputs]


@pytest.fixture
def task(tmp_path, storage, monkeypatch):
    task = Task(tmp_path, storage)
    monkeypatch.setenv("CUBEYARD_METRICS_PATH", str(task.metrics))
    monkeypatch.setenv("CUBEYARD_VISUALIZATIONS_PATH", str(task.charts))
    return task


def points(printed):
    reader = PointReader()
    reader.feed(printed)
    series, problem = reader.points()
    assert problem is None
    return series


def run_alone(script):
    """With the one file, as in a task."""
    source = Path(reporting.__file__).read_text() + textwrap.dedent(script)
    return subprocess.run([sys.executable, "-I", "-S", "-c", source], capture_output=True, timeout=60)


@settings(
    max_examples=200, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    st.text(min_size=1, max_size=128).filter(lambda name: name.isprintable() and name.strip()),
    st.floats(),
    st.booleans(),
)
def test_any_name_and_number_arrive_as_a_point_and_as_the_last_value(task, capfdbinary, name, value, percentage):
    task.metrics.unlink(missing_ok=True)
    log_metric(name, -1.2345678901234567e-300, percentage=not percentage)
    log_metric(name, value, step=3, percentage=percentage)
    printed = capfdbinary.readouterr()
    series, last = points(printed.err)[name], task.last()[name]
    assert (list(series.steps), repr(series.values[0]), repr(float(last.text))) == ([3], repr(value), repr(value))
    assert series.is_percentage == (last.format == "PERCENTAGE") == percentage
    assert printed.out == b""


def test_numbers_of_other_types_are_taken_and_whole_ones_keep_every_digit(task, capfdbinary):
    values = {"a": np.float32(0.5), "b": np.array([2.5]), "c": np.int64(2**62 + 1), "d": Decimal("0.1"), "e": True}
    log_metrics(values, step=np.int32(4))
    assert [each.text for each in task.last().values()] == ["0.5", "2.5", "4611686018427387905", "0.1", "1"]
    assert list(points(capfdbinary.readouterr().err)) == list(values)


def test_threads_and_child_processes_lose_nothing_even_when_killed(task):
    done = run_alone("""
        import multiprocessing, signal, threading

        def work(name):
            for step in range(200):
                log_metrics({f"{name} {'long' * 25} {n}": step for n in range(10)}, step=step)
                if step % 20 == 0:
                    log_markdown(name)

        kinds = threading.Thread, multiprocessing.get_context("fork").Process
        workers = [kind(target=work, args=[f"{kind.__name__}{n}"]) for n in range(3) for kind in kinds]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        os.kill(os.getpid(), signal.SIGKILL)
    """)
    assert done.returncode == -9, done.stderr[-500:]
    assert [list(each.values) for each in points(done.stderr).values()] == [list(range(200))] * 60
    assert [each.value for each in task.last().values()] == [199] * 60
    assert len(task.shown()) == 60


def test_outside_a_task_nothing_is_printed_or_written(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    log_metric("loss", 1, step=0)
    log_markdown("hello")
    assert (capfd.readouterr(), os.listdir(tmp_path)) == (("", ""), [])
    monkeypatch.setenv("ARGO_CONTAINER_NAME", "main")  # a task, though not one of the SDK
    log_metric("loss", 1, step=0)
    assert capfd.readouterr().err == "::metrics:: step=0 loss=1\n"


def test_each_visualisation_is_read_as_it_was_meant(task):
    log_confusion_matrix(np.array([[50, 3], [4, 43]]), ["no, never", 1.0], title="Test set")
    log_roc_curve(np.array([0, 0.5, 1]), [0, 1, 1], np.array([np.inf, 0.4, 0.1]))
    log_markdown("# 结果\n\n{{x}}")
    log_html("<b>hi</b>")
    log_tensorboard(Path("/mnt/logs"))
    matrix, roc, notes, page, board = task.shown()
    assert (matrix.title, matrix.content.labels) == ("Test set", ["no, never", "1.0"])
    assert matrix.content.counts == [[50, 3], [4, 43]]
    assert roc.content.curves[0].auc == 0.75
    assert (notes.content.text, page.content.type, board.content.folder) == ("# 结果\n\n{{x}}", "web-app", "/mnt/logs")


@pytest.mark.parametrize(
    ("rows", "header", "expected"),
    [
        ([{"a": 'x,"y"\n', "b": None}, {"b": np.float32(0.1)}], None, [['x,"y"\n', ""], ["", "0.1"]]),
        ({"a": np.array([1, 2]), "b": ("p", "q")}, None, [["1", "p"], ["2", "q"]]),
        (np.array([[1.5, 2.0]]), "ab", [["1.5", "2.0"]]),
        ([["a", "b"]], "ab", [["a", "b"]]),
        ([], "ab", []),
    ],
)
def test_tables_come_in_many_shapes(task, rows, header, expected):
    log_table(rows, header=header and list(header))
    (table,) = task.shown()
    assert (table.content.header, table.content.rows) == (["a", "b"], expected)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: log_metric("loss", "0.5"), TypeError, "loss must be a number, not a value of type str"),
        (lambda: log_metric("loss", None), TypeError, "not None"),
        (lambda: log_metric("loss", np.ones((2, 3))), TypeError, r"not an array of shape \(2, 3\)"),
        (lambda: log_metric(0.5, "loss"), TypeError, "name of a metric must be a str"),
        (lambda: log_metric("a\nb", 1), ValueError, "printable"),
        (lambda: log_metric("a" * 129, 1), ValueError, "up to 128"),
        (lambda: log_metric("loss", 1, step=0.5), ValueError, "whole number"),
        (lambda: log_metric("loss", 1, step=-1), ValueError, "from 0"),
        (lambda: log_metric("loss", 1, step=math.nan), ValueError, "not nan"),
        (lambda: log_metrics({"good": 1, "bad": 1j}, step=1), TypeError, "bad must be a number"),
        (lambda: log_metrics([1]), TypeError, "takes a dict"),
        (lambda: log_table([[1, 2]]), ValueError, "`header`"),
        (lambda: log_table([[1, 2], [3]], header=["a", "b"]), ValueError, "Row 2 .* 1 values"),
        (lambda: log_confusion_matrix([[1, 2]]), ValueError, "square"),
        (lambda: log_confusion_matrix([[-1]]), ValueError, "negative"),
        (lambda: log_confusion_matrix([[1, 2], [3, 4]], ["a", "a"]), ValueError, "2 different labels"),
        (lambda: log_roc_curve([0, 1], [0, 100]), ValueError, "tpr must"),
        (lambda: log_roc_curve([0, 1], [0]), ValueError, "fpr has 2, tpr has 1"),
        (lambda: log_html(b"<b>"), TypeError, "must be a str"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(task, capfd, call, error, words):
    with pytest.raises(error, match=words):
        call()
    assert (task.metrics.exists(), task.charts.exists(), capfd.readouterr().err) == (False, False, "")


def test_what_exceeds_a_limit_or_cannot_be_saved_warns_the_caller_and_spoils_nothing(task, monkeypatch):
    with pytest.warns(RuntimeWarning, match="keeps 200 metrics") as metrics:
        log_metrics({f"m{n}": n for n in range(201)})
    with pytest.warns(RuntimeWarning, match="16 MiB") as large:
        log_html("x" * 2**24)
    for _ in range(100):
        log_markdown("fits")
    with pytest.warns(RuntimeWarning, match="100 visualisations"):
        log_markdown("does not")
    assert (len(task.last()), len(task.shown())) == (200, 100)
    monkeypatch.setenv("CUBEYARD_METRICS_PATH", str(task.metrics / "below-a-file"))
    with pytest.warns(RuntimeWarning, match="was not saved") as unsaved:
        log_metric("loss", 1)
    assert {caught[0].filename for caught in (metrics, large, unsaved)} == {__file__}
