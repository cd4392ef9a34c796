"""The evaluate template."""

import json
from pathlib import Path

import numpy as np

from cubeyard.jobs.errors import JobError, listed, quoted
from cubeyard.jobs.features import category
from cubeyard.jobs.model import Model, answered_rows, feature_matrix
from cubeyard.jobs.numerals import Numerals
from cubeyard.jobs.scoring import score_classifier, score_regressor
from cubeyard.jobs.tables import Table
from cubeyard.tables.numerals import is_number

_SHARES = ("accuracy", "precision", "recall")


def evaluate(
    model: Path,
    data: Path,
    encoding: str,
    decimal: str,
    metric: str,
    positive_class: str,
    score_to: Path,
    metrics_to: Path,
    visualizations_to: Path,
) -> None:
    trained, table = Model.load(model), Table(data, encoding)
    target, numerals = table.position(trained.target, "target"), Numerals(table, decimal)
    rows = answered_rows(list(table.rows()), target, numeric=all(map(is_number, trained.classes)))
    estimates = trained.estimate(feature_matrix(trained.features, table, numerals, rows))
    if trained.classes:
        scores = score_classifier(trained, [category(row.cells[target]) for row in rows], estimates, positive_class)
    else:
        actual = np.array(numerals.column(rows, target))
        scores = score_regressor(trained, [row.line for row in rows], actual, estimates)
    print(f"Scored {trained.algorithm} on {len(rows):,} rows.")
    for name, value in scores.metrics.items():
        print(f"  {name:<10}{value:.4f}")
    chosen = metric if metric != "auto" else "accuracy" if trained.classes else "r2"
    if chosen not in scores.metrics:
        raise JobError(
            f"This model and test set have no {quoted(chosen)}: set Score to one of {listed(list(scores.metrics))}."
        )
    # Without an exponent, which Argo's conditions cannot read.
    score_to.write_text(np.format_float_positional(scores.metrics[chosen], trim="-"))
    entries = [
        {"name": name, "numberValue": value, "format": "PERCENTAGE" if name in _SHARES else "RAW"}
        for name, value in scores.metrics.items()
    ]
    metrics_to.write_text(json.dumps({"metrics": entries}))
    visualizations_to.write_text(json.dumps({"outputs": scores.charts}, ensure_ascii=False), encoding="utf-8")
