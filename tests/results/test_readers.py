"""Reading metrics and visualisations from their text."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from myapp.results.visualizations import charts
from myapp.results.visualizations.reading import parse_outputs, read_visualization
from myapp.results.visualizations.sources import Sources
from myapp.runs.metrics.reading import parse_metrics
from myapp.runs.unpacking import UnreadableError, unpacked
from tests.results.samples import ROC_SCHEMA, inline, metrics_file, tgz, zipped


def read(output):
    (parsed,) = parse_outputs(json.dumps({"outputs": [output]}).encode())
    return read_visualization(0, parsed, Sources(None, 1, ())).content


def test_a_metric_keeps_its_digits_in_either_spelling():
    text = """\ufeff{"metrics": [{"name": "seed", "numberValue": 3544790567247868102},
        {"name": "准确率", "number_value": "-7.5e-05", "format": "PERCENTAGE"}]}"""
    reading = parse_metrics(text.encode())
    assert [(each.name, each.text, each.format) for each in reading.metrics] == [
        ("seed", "3544790567247868102", "RAW"),
        ("准确率", "-7.5e-05", "PERCENTAGE"),
    ]
    assert (reading.metrics[1].value, reading.problem) == (-7.5e-05, None)


@pytest.mark.parametrize(
    ("value", "cause", "kept"),
    [
        (float("nan"), "bad is NaN", True),
        (float("-inf"), "bad is -Infinity", True),
        ("1e999", "bad is 1e999", True),
        ("high", "not a number: high", False),
        (True, "not a number", False),
        ([1], "not a number", False),
        (None, "has no `numberValue`", False),
    ],
)
def test_a_bad_metric_gives_a_cause_and_spoils_no_other(value, cause, kept):
    reading = parse_metrics(metrics_file(bad=value, good=0.5).encode())
    assert cause in reading.problem
    assert [(each.name, each.value) for each in reading.metrics] == [("bad", None)] * kept + [("good", 0.5)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"{'metrics': []}", "line 1, column 2"),
        (b'{"accuracy": 1}', "must have the form"),
        (b'{"metrics": ["\xff"]}', "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_gives_a_cause(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        parse_metrics(data)


def test_metrics_beyond_the_limit_are_counted():
    reading = parse_metrics(metrics_file(**{f"m{n}": n for n in range(250)}).encode())
    assert (len(reading.metrics), reading.problem) == (200, "Only the first 200 of 250 metrics are kept.")


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, lambda data: tgz({"a": data, "._a": b"x"}), lambda data: zipped({"a": data})]
)
def test_packing_is_undone_within_the_limit(pack):
    assert unpacked(pack(b"1,2"), 1 << 20) == b"1,2"
    with pytest.raises(UnreadableError, match="limit of 1 MiB"):
        unpacked(pack(bytes(3 << 20)), 1 << 20)


def test_an_archive_must_be_whole_and_hold_one_file():
    with pytest.raises(UnreadableError, match="archive of 2"):
        unpacked(tgz({"a": b"", "b": b""}), 1 << 20)
    with pytest.raises(UnreadableError, match="damaged"):
        unpacked(tgz({"a": b"1"})[:-12], 1 << 20)


def test_a_confusion_matrix_follows_its_labels_and_adds_repeated_cells():
    rows = 'target,predicted,count\r\n"a,b",1.0,2\r\n\r\n1.0, 1.0 ,5\r\n"a,b",1.0,1\r\n'
    matrix = read(inline("confusion_matrix", rows, labels=[1.0, "a,b", "猫"]))
    assert (matrix.labels, matrix.counts) == (["1.0", "a,b", "猫"], [[5, 0, 0], [3, 0, 0], [0, 0, 0]])


def test_the_columns_of_a_matrix_and_a_curve_are_found_by_name():
    schema = [{"name": name} for name in ("count", "predicted", "target")]
    assert read(inline("confusion_matrix", "7,b,a", schema=schema, labels=["a", "b"])).counts == [[0, 7], [0, 0]]
    (curve,) = read(inline("roc", "inf,0,0\n0.4,0.8,0.2", schema=ROC_SCHEMA[::-1])).curves
    assert [(point.fpr, point.tpr, point.threshold) for point in curve.points] == [(0, 0, "inf"), (0.2, 0.8, "0.4")]
    assert curve.auc == pytest.approx(0.8)


def test_a_column_named_series_makes_several_curves():
    rows = "0,1,0.5,perfect\n0.5,0.5,0.5,chance\n1,1,0,perfect"
    chart = read(inline("roc", rows, schema=[*ROC_SCHEMA, {"name": "series"}]))
    assert [(curve.name, curve.auc) for curve in chart.curves] == [("perfect", 1), ("chance", 0.5)]


def test_a_long_curve_is_thinned_but_its_area_is_not():
    rows = "\n".join(f"{(n / 20_000) ** 2},{n / 20_000},0" for n in range(20_001))
    (curve,) = read(inline("roc", rows, schema=ROC_SCHEMA)).curves
    assert charts.MAX_POINTS / 2 < len(curve.points) <= charts.MAX_POINTS
    assert (curve.points[0].fpr, curve.points[-1].fpr, curve.auc) == (0, 1, pytest.approx(2 / 3))


def test_a_table_keeps_text_as_it_is_and_counts_what_it_cuts():
    table = read(inline("table", '0148," <b>\n"\n' * 1001, header=["id", "note"], format="csv"))
    assert (table.rows[0], len(table.rows), table.total_rows) == (["0148", " <b>\n"], 1000, 1001)


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (inline("confusion_matrix", "a,c,1", labels=["a", "b"]), "line 1, 'c' is not among the `labels`"),
        (inline("confusion_matrix", "a,a,1\na,a,many"), "line 2, the count 'many'"),
        (inline("confusion_matrix", "a,a,1\nTotal,,1"), "line 2, a class has no name"),
        (inline("confusion_matrix", "a,a,-1"), "negative"),
        (inline("confusion_matrix", "a;a;1"), "has 1 value, and should have 3"),
        (inline("confusion_matrix", "\n".join(f"{n},{n},1" for n in range(201))), "201 classes"),
        (inline("roc", "0,nan,1"), "the tpr 'nan'"),
        (inline("roc", "0,85,1"), "not between 0 and 1"),
        (inline("roc", "0,1", schema=[{"name": "x"}, {"name": "y"}]), "`fpr` and `tpr`"),
        (inline("roc", ""), "no rows"),
        (inline("table", "1,2"), "needs a `header`"),
        (inline("table", '1,"2', header=["a", "b"]), "Line 1 is not CSV"),
        (inline("pie", ""), "`type` must be one of"),
        ({"type": "markdown", "storage": "inline"}, "needs a `source`"),
        ({"type": "markdown", "source": "/tmp/report.md"}, '"storage": "inline"'),
        ({"type": "markdown", "source": "file:///tmp/report.md"}, "is no http"),
        ("markdown", "must be an object"),
    ],
)
def test_a_malformed_visualisation_carries_its_cause(output, cause):
    assert cause in read(output).cause


texts = st.text('ab01.,"\n\r\0-e\ud800', max_size=12)
values = st.recursive(
    st.none() | st.booleans() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "numberValue"]), inner),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(["confusion_matrix", "roc", "table", "markdown"]), texts, values)
def test_whatever_a_task_writes_can_be_answered(kind, source, value):
    for field in ("labels", "schema", "header", "title"):
        assert json.loads(read(inline(kind, source, **{field: value})).model_dump_json())["type"] in (kind, "problem")
    reading = parse_metrics(json.dumps({"metrics": [value]}).encode())
    assert reading.metrics or reading.problem.encode()
