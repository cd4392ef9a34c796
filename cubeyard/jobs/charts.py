"""Entries of `mlpipeline-ui-metadata`, with their data inline."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

Chart = dict[str, object]

_MOST_POINTS = 300


def confusion_matrix(labels: Sequence[str], counts: NDArray[np.int64]) -> Chart:
    rows = ((labels[actual], labels[predicted], count) for (actual, predicted), count in np.ndenumerate(counts))
    schema = _schema(target="CATEGORY", predicted="CATEGORY", count="NUMBER")
    return _inline("confusion_matrix", "Confusion matrix", rows) | {"labels": list(labels), "schema": schema}


def roc(title: str, curves: Mapping[str, tuple[NDArray[np.bool_], NDArray[np.float64]]]) -> Chart:
    """Each curve is given as which rows are of its class, and the chance that the model gave each."""
    several = len(curves) > 1
    rows = [
        (*point, name) if several else point
        for name, (is_member, chances) in curves.items()
        for point in _roc_points(is_member, chances)
    ]
    schema = _schema(fpr="NUMBER", tpr="NUMBER", thresholds="NUMBER", **({"series": "CATEGORY"} if several else {}))
    return _inline("roc", title, rows) | {"schema": schema}


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Chart:
    return _inline("table", title, rows) | {"header": list(header)}


def markdown(title: str, text: str) -> Chart:
    return {"type": "markdown", "title": title, "storage": "inline", "source": text}


def literal(text: str) -> str:
    """A column's or class's name as Markdown that shows just that. A code span also keeps an address from linking."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}"


def _roc_points(is_member: NDArray[np.bool_], chances: NDArray[np.float64]) -> list[tuple[float, ...]]:
    false_rates, true_rates, thresholds = roc_curve(is_member, chances)
    points = np.column_stack([false_rates, true_rates, np.minimum(thresholds, 1)])  # the first is infinite
    if len(points) > _MOST_POINTS:  # evenly along the curve, so that its steep start keeps its shape
        kept = np.searchsorted(false_rates + true_rates, np.linspace(0, 2, _MOST_POINTS))
        points = points[np.unique(np.minimum(kept, len(points) - 1))]
    return [tuple(point) for point in points.round(6).tolist()]


def _schema(**types: str) -> list[dict[str, str]]:
    return [{"name": name, "type": kind} for name, kind in types.items()]


def _inline(kind: str, title: str, rows: Iterable[Sequence[object]]) -> Chart:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return {"type": kind, "title": title, "storage": "inline", "format": "csv", "source": text.getvalue()}
