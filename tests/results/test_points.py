"""Reading points out of logs, and keeping them out of what people read."""

import json
import math
from array import array
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from myapp.alerts.log_tails import last_lines
from myapp.compute.point_lines import without_points
from myapp.runs import logs
from myapp.runs.kubernetes.logs.pieces import LogAddress, RowKey
from myapp.runs.metrics import points
from myapp.runs.metrics.points import PointReader
from myapp.runs.metrics.series import Series

CASES = json.loads((Path(__file__).parents[2] / "frontend/src/runs/log/point-cases.json").read_text())
QUICK = settings(max_examples=150, derandomize=True, deadline=None)


def read(*blocks):
    reader = PointReader()
    for block in blocks:
        reader.feed(block.encode() if isinstance(block, str) else block)
        reader.points()
    series, problem = reader.points()
    return {name: list(zip(each.steps, each.values, strict=True)) for name, each in series.items()}, problem


def series_of(values, start=0):
    return Series(array("q", range(start, start + len(values))), array("d", values))


@pytest.fixture
def log(tmp_path, storage):
    file = tmp_path / "main.log"
    made = logs.Log(storage, LogAddress(1, "run", RowKey(1, "task", "main")), logs._LiveFile(file))
    made.file = file
    return made


def shown(log, offset=0, complete=True):
    text = ""
    while found := log.text(offset, complete=complete):
        text, offset = text + found.text, found.next_offset
    return text, offset


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_a_line_is_hidden_exactly_when_it_gives_points(case):
    is_point = case["shown"] is not None
    assert without_points(case["log"].encode()).decode() == (case["shown"] if is_point else case["log"])
    assert bool(read(case["log"])[0]) == is_point


def test_values_and_names_arrive_exactly():
    found, problem = read('::metrics:: step=7 a=-7.5e-05 "b \\"c\\"=\\\\"=7% 损失=-Inf\n')
    assert (found, problem) == ({"a": [(7, -7.5e-05)], 'b "c"=\\': [(7, 0.07)], "损失": [(7, -math.inf)]}, None)


@QUICK
@given(
    st.lists(st.tuples(st.integers(0, 20), st.floats(allow_nan=False), st.sampled_from(["", "训\n", "\r5%"]))),
    st.data(),
)
def test_each_step_has_its_newest_value_wherever_the_log_is_cut(logged, data):
    text = "".join(f"{noise}::metrics:: step={step} m={value}\n" for step, value, noise in logged).encode()
    cuts = [0, *sorted(data.draw(st.lists(st.integers(0, len(text))))), len(text)]
    found, problem = read(*(text[start:end] for start, end in pairwise(cuts)))
    assert found.get("m", []) == sorted({step: value for step, value, _ in logged}.items())
    assert problem is None


@pytest.mark.parametrize("before", ["", "text\n", "::metrics:: step=1 a=1\n"])
def test_a_malformed_line_is_named_and_costs_only_itself(before):
    found, problem = read(before + "::metrics:: step=2 a=", "0.***\n::metrics:: step=3 a=3\n")
    assert found["a"][-1] == (3, 3)
    assert "'::metrics:: step=2 a=0.***'" in problem


def test_the_mark_in_a_traceback_is_no_fault():
    assert read('    print(f"', '::metrics:: step={step} a={a}")\n') == ({}, None)


def test_each_limit_keeps_what_came_before_and_says_so(monkeypatch, log):
    found, problem = read(*(f"::metrics:: step=0 m{n}=1\n" for n in range(201)), f"::metrics:: step=0 {'n' * 129}=1\n")
    assert len(found) == 200
    assert problem == "Only the first 200 metrics are kept. A name of more than 128 characters is left out."
    lines = [f"::metrics:: step={n} a=1\n" for n in range(5)]
    monkeypatch.setattr(points, "MAX_POINTS", 3)
    assert read(*lines) == ({"a": [(0, 1), (1, 1), (2, 1)]}, "Only the first 3 points are kept.")
    monkeypatch.setattr(points, "MAX_LOG_BYTES", len(lines[0]) + 5)
    log.file.write_text("".join(lines))
    series, problem = PointReader().read(log, complete=True)
    assert len(series["a"]) == 1
    assert "of the log is read" in problem


def test_a_reader_that_was_forgotten_starts_again_and_gives_the_same(monkeypatch, log):
    readers = points._RecentReaders()
    log.file.write_text("::metrics:: step=0 a=1\n::metrics:: step=1 a=")
    assert list(readers.read(log, complete=False).series["a"].values) == [1]
    monkeypatch.setattr(points, "_REMEMBERED_POINTS", 0)
    with log.file.open("a") as file:
        file.write("25\n")
    assert [list(readers.read(log, complete=False).series["a"].values) for _ in range(2)] == [[1, 25]] * 2
    assert not readers._readers


@QUICK
@given(st.lists(st.floats(), min_size=1, max_size=300), st.integers(5, 60))
def test_thinning_keeps_both_ends_the_extremes_and_a_sign_of_nan(values, most):
    thinned = series_of(values).thinned(most)
    assert len(thinned) <= most
    assert (thinned.steps[0], thinned.steps[-1]) == (0, len(values) - 1)
    assert list(map(repr, thinned.values)) == [repr(values[step]) for step in thinned.steps]
    finite = list(filter(math.isfinite, values))
    assert not finite or {min(finite), max(finite)} <= set(thinned.values)
    assert all(map(math.isfinite, thinned.values)) == (len(finite) == len(values))


def test_thinning_keeps_a_small_spike_in_a_falling_curve():
    values = [1 - step / 100_000 for step in range(100_000)]
    values[77_777] += 0.05
    assert 77_777 in series_of(values).thinned(500).steps


def test_an_attempt_continues_a_curve_from_its_first_step():
    first = series_of([1, 2, 3, 4])
    assert list(first.resumed_by(series_of([30], start=2)).values) == [1, 2, 30]
    assert list(first.resumed_by(series_of([10])).values) == [10]


@pytest.mark.parametrize("block_bytes", [40, 41, 53, logs.BLOCK_BYTES])
def test_people_read_a_log_and_its_last_lines_without_the_points(monkeypatch, log, block_bytes):
    monkeypatch.setattr(logs, "BLOCK_BYTES", block_bytes)
    many = "".join(f"::metrics:: step={n} a=0.5\n" for n in range(30))
    log.file.write_text(f"one\n{many}训{many}练\nthree\n{many}")
    assert shown(log) == ("one\n训练\nthree\n", log.size())
    tails = [shown(log, log.start_of_last(lines))[0] for lines in range(5)]
    assert tails == ["", "three\n", "训练\nthree\n", *["one\n训练\nthree\n"] * 2]
    assert last_lines(log) == "one\n训练\nthree"


def test_half_a_line_of_points_waits_for_its_end_or_the_tasks(log):
    log.file.write_text("ready\n::metrics:: step=1 a=0.")
    assert shown(log, complete=False) == ("ready\n", 6)
    assert shown(log, 6)[0] == "::metrics:: step=1 a=0."
