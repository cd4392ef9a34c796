"""A model of the training templates. It takes a column for each feature, and answers as batch-predict does."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubeyard.jobs.errors import JobError
from cubeyard.jobs.features import category
from cubeyard.jobs.model import Model
from cubeyard.serving.formats.described import read_trained_folder
from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.interface import InputError, Tensors
from cubeyard.serving.runtimes.scikit_learn.estimators import check_lengths, decoded

_LARGEST = float(np.finfo(np.float32).max)  # trees compare in 32 bits


class Trained:
    platform, provider = "scikit-learn", "cpu"
    can_batch = takes_any_number = True

    def __init__(self, folder: Path) -> None:
        try:
            self._model = Model.load(folder)
        except JobError as error:
            raise ModelError(str(error)) from None
        if (signature := read_trained_folder(folder).signature) is None:
            raise ModelError("model.json does not describe the model's columns. Train the model again.")
        self.signature = signature
        self._classes = np.array([name.encode() for name in self._model.classes], object)

    def predict(self, inputs: Tensors, outputs: Sequence[str]) -> Tensors:
        check_lengths(inputs)
        matrix = np.column_stack([_cells(name, kind, inputs[name]) for name, kind in self._model.features])
        if not len(matrix):
            raise InputError("The model needs at least one row.")
        estimates = self._model.estimate(matrix)
        if not self._model.classes:
            return {"prediction": estimates}
        return {"prediction": self._classes[estimates.argmax(axis=1)], "probabilities": estimates}


def _cells(name: str, kind: str, column: NDArray[Any]) -> NDArray[np.object_]:
    if kind != "number":
        return np.array([category(cell) for cell in decoded(name, column)], object)
    if (np.abs(numbers := column.astype(np.float64)) > _LARGEST).any():
        raise InputError(f"The input {name!r} takes numbers up to {_LARGEST:.2g}, and NaN for a missing one.")
    return numbers.astype(object)
