"""Reads confusion matrices, ROC curves and tables."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from myapp.engine.diagnosis import excerpt
from myapp.results.visualizations.rows import check_width, column_names, number_in, rows_of, texts_in
from myapp.results.visualizations.views import ConfusionMatrix, ResultTable, RocChart, RocCurve, RocPoint
from myapp.runs.unpacking import UnreadableError

MAX_LABELS = 200
MAX_CURVES = 20
MAX_POINTS = 1000
MAX_TABLE_ROWS = 1000
MAX_TABLE_COLUMNS = 200
_MATRIX_COLUMNS = ["target", "predicted", "count"]
_LARGEST_COUNT = 2**53
_ROUNDING = 1e-6
_Point = tuple[float, float, str]


def read_confusion_matrix(output: Mapping[str, Any], text: str) -> ConfusionMatrix:
    names = column_names(output) or _MATRIX_COLUMNS
    if len(names) != len(_MATRIX_COLUMNS):
        raise UnreadableError("The `schema` of a confusion matrix has three columns: target, predicted and count.")
    order = [names.index(name) for name in _MATRIX_COLUMNS] if set(names) == set(_MATRIX_COLUMNS) else [0, 1, 2]
    declared = texts_in(output, "labels") or []
    labels = {label.strip(): label for label in declared}
    if len(labels) < len(declared):
        raise UnreadableError("`labels` names a class twice.")
    counts: dict[tuple[str, str], float] = defaultdict(float)
    for line, row in rows_of(text, names):
        check_width(row, line, names)
        target, predicted, written = (row[place].strip() for place in order)
        for label in (target, predicted):
            if declared and label not in labels:
                known = excerpt(", ".join(labels), 120)
                raise UnreadableError(f"On line {line}, {excerpt(label, 40)!r} is not among the `labels`: {known}.")
            if not declared and not label:
                raise UnreadableError(f"On line {line}, a class has no name.")
            labels.setdefault(label, label)
        if not 0 <= (count := number_in(written, line, "count")) <= _LARGEST_COUNT:
            raise UnreadableError(f"On line {line}, the count {excerpt(written, 40)} is negative or too large.")
        counts[target, predicted] += count
    if not counts:
        raise UnreadableError("The CSV has no rows.")
    if len(labels) > MAX_LABELS:
        raise UnreadableError(f"It has {len(labels):,} classes, and at most {MAX_LABELS} can be drawn.")
    matrix = [[counts[target, predicted] for predicted in labels] for target in labels]
    return ConfusionMatrix(labels=list(labels.values()), counts=matrix)


def read_roc(output: Mapping[str, Any], text: str) -> RocChart:
    names = [name.strip().lower() for name in column_names(output) or ("fpr", "tpr", "thresholds")]
    if "fpr" not in names or "tpr" not in names:
        raise UnreadableError("The `schema` of a ROC curve must name the columns `fpr` and `tpr`.")
    threshold = next((name for name in names if name.startswith("threshold")), "")
    curves: dict[str, list[_Point]] = defaultdict(list)
    for line, row in rows_of(text, names):
        check_width(row, line, names)
        cells = dict(zip(names, row, strict=True))
        rates = _rate(cells["fpr"], line, "fpr"), _rate(cells["tpr"], line, "tpr")
        curves[cells.get("series", "").strip()].append((*rates, excerpt(cells.get(threshold, "").strip(), 40)))
    if not curves:
        raise UnreadableError("The CSV has no rows.")
    if len(curves) > MAX_CURVES:
        raise UnreadableError(
            f"Its column `series` names {len(curves):,} curves, and at most {MAX_CURVES} can be drawn."
        )
    return RocChart(curves=[_curve(name, sorted(points)) for name, points in curves.items()])


def read_table(output: Mapping[str, Any], text: str) -> ResultTable:
    if str(output.get("format", "csv")).lower() != "csv":
        raise UnreadableError("The `format` of a table must be csv.")
    if not (header := texts_in(output, "header")):
        raise UnreadableError("A table needs a `header`: the list of its columns' names.")
    if len(header) > MAX_TABLE_COLUMNS:
        raise UnreadableError(f"It has {len(header):,} columns, and at most {MAX_TABLE_COLUMNS} can be shown.")
    rows, total = [], 0
    for line, row in rows_of(text, header):
        check_width(row, line, header)
        if (total := total + 1) <= MAX_TABLE_ROWS:
            rows.append(row)
    return ResultTable(header=header, rows=rows, total_rows=total)


def _curve(name: str, points: list[_Point]) -> RocCurve:
    whole = pairwise([(0.0, 0.0, ""), *points, (1.0, 1.0, "")])
    area = sum((right[0] - left[0]) * (left[1] + right[1]) / 2 for left, right in whole)
    shown = [RocPoint(fpr=fpr, tpr=tpr, threshold=written or None) for fpr, tpr, written in _thinned(points)]
    return RocCurve(name=excerpt(name) or None, points=shown, auc=area)


def _rate(cell: str, line: int, name: str) -> float:
    if not -_ROUNDING <= (rate := number_in(cell, line, name)) <= 1 + _ROUNDING:
        raise UnreadableError(f"On line {line}, the {name} {excerpt(cell.strip(), 40)} is not between 0 and 1.")
    return min(1.0, max(0.0, rate))


def _thinned(points: list[_Point]) -> list[_Point]:
    """Evenly along the curve, not by row, so that a sharp corner keeps its place."""
    if len(points) <= MAX_POINTS:
        return points
    length = sum(right[0] - left[0] + abs(right[1] - left[1]) for left, right in pairwise(points))
    kept, travelled = [points[0]], 0.0
    for left, right in pairwise(points[:-1]):
        travelled += right[0] - left[0] + abs(right[1] - left[1])
        if travelled > length / (MAX_POINTS - 2):
            kept.append(right)
            travelled = 0
    return [*kept, points[-1]]
