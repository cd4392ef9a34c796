"""A trained model's folder: a plain scikit-learn pipeline, and a description of the columns that it takes."""

import json
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Self

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from cubeyard.jobs.errors import JobError, first_line
from cubeyard.jobs.features import Feature, category
from cubeyard.jobs.numerals import Numerals
from cubeyard.jobs.tables import Row, Table
from cubeyard.tables.numerals import is_missing

_FORMAT = 1
_DESCRIPTION, _PIPELINE = "model.json", "model.joblib"


@dataclass(frozen=True)
class Model:
    pipeline: Pipeline
    algorithm: str
    target: str
    features: list[Feature]
    classes: list[str]
    """In the order of the pipeline's probabilities. A regressor has none."""

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        joblib.dump(self.pipeline, folder / _PIPELINE)
        description = {
            "format": _FORMAT,
            "task": "classification" if self.classes else "regression",
            "algorithm": self.algorithm,
            "target": self.target,
            "features": [feature._asdict() for feature in self.features],
            "classes": self.classes,
            "scikit_learn": version("scikit-learn"),
        }
        (folder / _DESCRIPTION).write_text(json.dumps(description, indent=2, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / _DESCRIPTION).is_file():
            raise JobError("The input Model is not a trained model: wire it to the Model output of a training task.")
        try:
            described = json.loads((folder / _DESCRIPTION).read_bytes())
            if described["format"] > _FORMAT:
                raise JobError("The model was made by a newer Cubeyard: upgrade this one, or train the model again.")
            features = [Feature(each["name"], each["kind"]) for each in described["features"]]
            pipeline = joblib.load(folder / _PIPELINE)
            return cls(pipeline, described["algorithm"], described["target"], features, described["classes"])
        except (ValueError, LookupError, TypeError, AttributeError, ImportError, EOFError, pickle.PickleError) as error:
            raise JobError(f"The model cannot be loaded ({first_line(error)}): train it again.") from None

    def estimate(self, matrix: NDArray[np.object_]) -> NDArray[np.float64]:
        """A regressor's values, or a classifier's probabilities with a column for each class."""
        if not self.classes:
            return np.asarray(self.pipeline.predict(matrix), dtype=np.float64)
        chances = np.asarray(self.pipeline.predict_proba(matrix), dtype=np.float64)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))  # XGBoost's 32 bits do not quite add up


def feature_matrix(
    features: Sequence[Feature], table: Table, numerals: Numerals, rows: Sequence[Row], *, training: bool = False
) -> NDArray[np.object_]:
    fix = "correct or empty that cell" + (", or list the column in Categorical columns" if training else "")
    matrix = np.empty((len(rows), len(features)), dtype=object)
    for index, feature in enumerate(features):
        position = table.position(feature.name, "feature")
        if feature.kind == "number":
            matrix[:, index] = numerals.column(rows, position, fix)
        else:
            categories = {cell: category(cell) for cell in {row.cells[position] for row in rows}}
            matrix[:, index] = [categories[row.cells[position]] for row in rows]
    return matrix


def answered_rows(rows: Sequence[Row], target: int, *, numeric: bool) -> list[Row]:
    """Among words, `None` or `NA` may well be a class, so there only an empty cell is a missing answer."""
    kept = [row for row in rows if row.cells[target].strip() and not (numeric and is_missing(row.cells[target]))]
    if not kept:
        raise JobError("The target column is empty in every row." if rows else "The table has a header but no rows.")
    if len(kept) < len(rows):
        print(f"Rows left out for lack of a target: {len(rows) - len(kept):,} of {len(rows):,}.")
    return kept
