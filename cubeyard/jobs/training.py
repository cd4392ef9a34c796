"""The train-scikit-learn and train-XGBoost templates."""

import re
import time
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from cubeyard.jobs.errors import JobError, first_line, listed, quoted
from cubeyard.jobs.estimators import ALGORITHMS, build_pipeline
from cubeyard.jobs.features import category, choose_features, holds_amounts, present_cells
from cubeyard.jobs.model import Model, answered_rows, feature_matrix
from cubeyard.jobs.numerals import Numerals
from cubeyard.jobs.tables import Row, Table

_MOST_NUMBERED_CLASSES = 20
_MOST_CLASSES = 1000
_NATIVE_PREFIX = re.compile(r"^\[[\d:]+\] (?:WARNING: )?\S+:\d+:\s*")


class Training(TypedDict):
    data: Path
    encoding: str
    decimal: str
    target: str
    task: str
    features: Sequence[str]
    ignore: Sequence[str]
    categorical: Sequence[str]
    seed: int
    model_to: Path


def train_sklearn(algorithm: str, parameters: Mapping[str, object], **training: Unpack[Training]) -> None:
    if algorithm not in ALGORITHMS:
        raise JobError(f"There is no algorithm {quoted(algorithm)}; choose one of {listed(list(ALGORITHMS))}.")
    _train(algorithm, parameters, training)


def train_xgboost(
    rounds: int, max_depth: int, learning_rate: float, parameters: Mapping[str, object], **training: Unpack[Training]
) -> None:
    fields = {"n_estimators": rounds, "max_depth": max_depth, "learning_rate": parameters.get("eta", learning_rate)}
    _train("xgboost", fields | dict(parameters), training)


def _train(algorithm: str, parameters: Mapping[str, object], training: Training) -> None:
    table = Table(training["data"], training["encoding"])
    target = table.position(training["target"], "target")
    numerals, rows = Numerals(table, training["decimal"]), list(table.rows())
    numeric = training["task"] == "regression" or holds_amounts(present_cells(rows, target))
    rows = answered_rows(rows, target, numeric=numeric)
    classify = training["task"] == "classification" or not numeric
    if not classify:
        answers = np.array(numerals.column(rows, target, "correct it, or set Task to classification"))
        classify = training["task"] == "auto" and _are_class_numbers(answers)
    classes: list[str] = []
    if classify:
        classes, answers = _classes(table, rows, target, numbered=algorithm == "xgboost")
    features = choose_features(table, rows, target, training["features"], training["ignore"], training["categorical"])
    pipeline = build_pipeline(algorithm, features, parameters, training["seed"], classify=classify)
    matrix = feature_matrix(features, table, numerals, rows, training=True)
    goal = f"tell {len(classes)} classes of" if classify else "estimate"
    print(f"Training {algorithm} on {len(rows):,} rows to {goal} {quoted(table.names[target])}.")
    started = time.monotonic()
    model = Model(pipeline, algorithm, table.names[target], features, classes)
    _fit(model, matrix, answers, "Extra parameters and the data" if parameters else "the data")
    print(f"Trained in {time.monotonic() - started:.1f} s.")
    _report_importances(pipeline, [feature.name for feature in features])
    model.save(training["model_to"])


def _are_class_numbers(answers: NDArray[np.float64]) -> bool:
    return bool((answers % 1 == 0).all()) and len(np.unique(answers)) <= _MOST_NUMBERED_CLASSES


def _classes(
    table: Table, rows: Sequence[Row], target: int, *, numbered: bool
) -> tuple[list[str], NDArray[np.generic]]:
    labels = np.array([category(row.cells[target]) for row in rows], dtype=object)
    classes, numbers = np.unique(labels, return_inverse=True)
    name = quoted(table.names[target])
    if len(classes) < 2:
        raise JobError(f"The target {name} is {quoted(classes[0])} in every row, so there is nothing to learn.")
    if len(classes) > _MOST_CLASSES or len(classes) > max(_MOST_NUMBERED_CLASSES, len(rows) / 2):
        raise JobError(
            f"The target {name} has {len(classes):,} different values in {len(rows):,} rows, too many to be classes: "
            "name another column, or set Task to regression."
        )
    return list(classes), numbers if numbered else labels


def _fit(model: Model, matrix: NDArray[np.object_], answers: NDArray[np.generic], suspects: str) -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            model.pipeline.fit(matrix, answers)
            model.estimate(matrix[:1])  # some settings, such as more neighbours than rows, fail only here
        except (ValueError, TypeError, AttributeError, OverflowError) as error:
            raise JobError(f"Training failed: {_plain(error)}; check {suspects}.") from None
    for remark in dict.fromkeys(_plain(each.message) for each in caught):
        print(f"Warning: {remark}.")


def _plain(error: Warning | Exception | str) -> str:
    return first_line(Exception(_NATIVE_PREFIX.sub("", str(error)))).rstrip(":")


def _report_importances(pipeline: Pipeline, names: Sequence[str]) -> None:
    importances = getattr(pipeline["estimator"], "feature_importances_", None)
    if importances is None:
        return
    columns = [name.partition("__")[2] for name in pipeline["columns"].get_feature_names_out(names)]
    ranked = sorted(zip(importances, columns, strict=True), reverse=True)[:5]
    print("Most used: " + ", ".join(f"{quoted(name)} {share:.0%}" for share, name in ranked))
